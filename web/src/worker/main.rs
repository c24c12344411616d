//! The worker that owns the engine. It answers the page's questions one at a time, in order.

mod choices;
mod comparing;
mod compile;
mod export;
mod fetch;
mod jobs;
mod opening;
mod outline;
mod reading;
mod report;
mod session;
mod steps;
mod tables;
mod text;

use gloo::events::EventListener;
use js_sys::Array;
use lanescope_core::lesson;
use lanescope_core::timeline::Query;
use lanescope_protocol::{
    Check, Draw, Frame, Inspect, Question, Reply, Request, TryBug, Why, pack, to_object, unpack,
};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageEvent, Performance};

use session::Sessions;
use text::{input_of, string_of};

/// The error is a sentence for the user.
type Answer<T> = Result<T, String>;

fn main() {
    std::panic::set_hook(Box::new(|panic| post(&Reply::Panic(panic.to_string()))));
    let mut sessions = Sessions::default();
    let serve = move |event: &Event| {
        let answers = Array::new();
        for parcel in Array::from(&event.unchecked_ref::<MessageEvent>().data()) {
            answers.push(&answer(&mut sessions, unpack(parcel).expect("the page sends only requests")));
        }
        post(&Reply::Answers(answers));
    };
    EventListener::new(&scope(), "message", serve).forget();
}

fn answer(sessions: &mut Sessions, request: Request) -> JsValue {
    match request {
        Request::Open(open) => reply(open, |open| sessions.open(&open)?.advance(false)),
        Request::Advance(advance) => reply(advance, |advance| sessions.latest()?.advance(advance.stop)),
        Request::Check(check) => reply(check, |Check { run, side }| sessions.of(run)?.check(side)),
        Request::CompareFunction(asked) => {
            reply(asked, |asked| sessions.of(asked.run)?.compare_function(asked.position))
        }
        Request::TryBug(trial) => reply(trial, |TryBug { run, bug }| sessions.of(run)?.try_bug(bug)),
        Request::Reduce(asked) => reply(asked, |asked| sessions.of(asked.run)?.reduce(asked)),
        Request::Draw(draw) => reply(draw, |Draw { frame, request }| sessions.draw(frame, &request)),
        Request::Describe(asked) => reply(asked, |asked| sessions.describe(asked.0)),
        Request::Inspect(asked) => {
            reply(asked, |asked| Ok(steps::inspect(sessions.at(asked.frame)?, &asked.selection)))
        }
        Request::Locate(asked) => {
            reply(asked, |asked| Ok(steps::locate(sessions.at(asked.frame)?, asked.line)))
        }
        Request::Find(asked) => {
            reply(asked, |asked| Ok(steps::find(sessions.timeline(asked.frame)?, &asked)))
        }
        Request::LookUp(asked) => {
            reply(asked, |asked| Ok(sessions.at(asked.frame)?.look_up(&Query::new(&asked.words), asked.most)))
        }
        Request::Why(asked) => reply(asked, |Why(Inspect { frame, selection })| {
            Ok(sessions.at(frame)?.why_selected(selection.reg, selection.inst))
        }),
        Request::StepHistogram(asked) => {
            reply(asked, |asked| Ok(steps::histogram(sessions.of(asked.run)?.first()?, &asked)))
        }
        Request::ListSteps(asked) => {
            reply(asked, |asked| Ok(steps::list(sessions.timeline(asked.frame)?, &asked)))
        }
        Request::CompareCopies(asked) => {
            reply(asked, |asked| match &mut sessions.of(asked.run)?.timelines[..] {
                [first, second] => Ok(first.compare_copies(second)),
                _ => Ok(Err("There is no second run.".to_owned())),
            })
        }
        Request::Predict(asked) => reply(asked, |asked| {
            let next = Frame { step: asked.0.step + 1, ..asked.0 };
            Ok(Some(sessions.at(next)?).filter(|it| it.step() == next.step).and_then(|it| it.question()))
        }),
        Request::ListChanges(asked) => reply(asked, |asked| sessions.changes(&asked)),
        Request::ListProgram(asked) => reply(asked, |asked| compile::program(sessions, &asked)),
        Request::ListReport(asked) => {
            reply(asked, |asked| Ok(report::tables(sessions.of(asked.run)?.first()?)))
        }
        Request::TraceInst(asked) => {
            reply(asked, |asked| Ok(report::life(sessions.of(asked.run)?.first()?, asked.inst)))
        }
        Request::Share(share) => reply(share, |share| export::share(sessions.of(share.frame.run)?, &share)),
        Request::Export(asked) => {
            reply(asked, |asked| export::export(sessions.of(asked.share.frame.run)?, &asked))
        }
        Request::FindLink(text) => reply(text, |text| opening::find(&input_of(&text.0)?)),
        Request::VetExport(asked) => {
            reply(asked, |asked| export::obstacle(sessions.of(asked.0.run)?, asked.0))
        }
        Request::PlayLesson(text) => {
            reply(text, |text| Ok(lesson::play(&input_of(&text.0)?, &tables::Fetched)))
        }
        Request::ListTerms(asked) => reply(asked, |_| Ok(lesson::Glossary::with(Vec::new()).terms)),
        Request::ReadLink(link) => reply(link, |link| opening::read(&string_of(&link.0))),
    }
}

#[expect(clippy::boxed_local, reason = "requests hold their questions boxed")]
fn reply<Q: Question>(question: Box<Q>, answer: impl FnOnce(Q) -> Answer<Q::Answer>) -> JsValue {
    pack(&answer(*question))
}

fn post(reply: &Reply) {
    scope().post_message(&to_object(reply)).expect_throw("replies can be cloned");
}

/// In milliseconds.
fn now() -> f64 {
    thread_local! {
        static CLOCK: Performance = scope().performance().expect_throw("a worker has a clock");
    }
    CLOCK.with(Performance::now)
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
