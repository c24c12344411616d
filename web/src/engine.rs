//! The page's end of a worker: typed questions, answered in order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::EventListener;
use lanescope_web::{Question, Reply, Request, to_message};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::spawn_local;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};
use yew::prelude::*;

use crate::activity::Busy;

/// Why a question got no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Refused(String),
    /// The worker was stopped, or has crashed, which `on_crash` hears of.
    Stopped,
}

/// A worker. It ends with `stop`, with a crash, or when the last handle is dropped.
#[derive(Clone)]
pub struct Engine {
    line: Rc<Line>,
    _listeners: Rc<[EventListener; 2]>,
}

struct Line {
    worker: Worker,
    phase: RefCell<Phase>,
    waiting: RefCell<VecDeque<oneshot::Sender<Result<JsValue, Fault>>>>,
    on_crash: Callback<String>,
}

enum Phase {
    Starting { unsent: Vec<JsValue> },
    Listening,
    Stopped,
}

impl PartialEq for Engine {
    fn eq(&self, other: &Engine) -> bool {
        Rc::ptr_eq(&self.line, &other.line)
    }
}

impl Engine {
    pub fn start(url: &str, on_crash: Callback<String>) -> Engine {
        let worker = Worker::new(url).expect_throw("the browser refused to start a worker");
        let phase = RefCell::new(Phase::Starting { unsent: Vec::new() });
        let line = Rc::new(Line { worker, phase, waiting: RefCell::default(), on_crash });
        let listen = |name, handle: fn(&Line, &Event)| {
            let heard = line.clone();
            EventListener::new(&line.worker, name, move |event| handle(&heard, event))
        };
        let listeners = Rc::new([listen("message", Line::receive), listen("error", Line::fail)]);
        Engine { line, _listeners: listeners }
    }

    /// The question is posted at once, whether or not the answer is awaited.
    pub fn ask<Q: Question>(&self, question: Q) -> impl Future<Output = Result<Q::Answer, Fault>> + use<Q> {
        let answer = self.line.send(&question.into());
        async move {
            let value = answer.await.unwrap_or(Err(Fault::Stopped))?;
            serde_wasm_bindgen::from_value(value).map_err(|error| Fault::Refused(error.to_string()))
        }
    }

    pub fn stop(&self) {
        self.line.stop();
    }

    pub fn is_stopped(&self) -> bool {
        matches!(*self.line.phase.borrow(), Phase::Stopped)
    }
}

impl Line {
    fn send(&self, request: &Request) -> oneshot::Receiver<Result<JsValue, Fault>> {
        let (sender, receiver) = oneshot::channel();
        let message = to_message(request).expect_throw("requests are plain data");
        match &mut *self.phase.borrow_mut() {
            Phase::Starting { unsent } => unsent.push(message),
            Phase::Listening => self.post(&message),
            Phase::Stopped => return receiver,
        }
        self.waiting.borrow_mut().push_back(sender);
        receiver
    }

    fn post(&self, message: &JsValue) {
        self.worker.post_message(message).expect_throw("requests can be cloned");
    }

    fn receive(&self, event: &Event) {
        match serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data()) {
            Ok(Reply::Started) => {
                if let Phase::Starting { unsent } = self.phase.replace(Phase::Listening) {
                    unsent.iter().for_each(|message| self.post(message));
                }
            }
            Ok(Reply::Answer(value)) => self.settle(Ok(value)),
            Ok(Reply::Refusal(reason)) => self.settle(Err(Fault::Refused(reason))),
            Ok(Reply::Panic(message)) => self.crash(message),
            Err(error) => self.crash(error.to_string()),
        }
    }

    fn settle(&self, answer: Result<JsValue, Fault>) {
        if let Some(asker) = self.waiting.borrow_mut().pop_front() {
            asker.send(answer).ok();
        }
    }

    /// A trap, such as running out of memory, or a worker that could not be fetched.
    fn fail(&self, event: &Event) {
        let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
        self.crash(message.unwrap_or_else(|| "The engine could not be loaded.".into()));
    }

    fn crash(&self, message: String) {
        if self.stop() {
            self.on_crash.emit(message);
        }
    }

    /// False if it had stopped already.
    fn stop(&self) -> bool {
        self.worker.terminate();
        self.waiting.borrow_mut().clear();
        !matches!(self.phase.replace(Phase::Stopped), Phase::Stopped)
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// The latest answer to `question`, with the question that it answers.
///
/// One question is in flight at a time, and of those that come up meanwhile only the last is asked,
/// so that a held key or a fast scroll builds no queue. The page is `busy` until the answer is painted.
#[hook]
pub fn use_answer<Q>(engine: &Engine, question: Option<Q>) -> Option<Rc<(Q, Q::Answer)>>
where
    Q: Question + Clone + PartialEq + 'static,
{
    let answer = use_state(|| None);
    let next = use_mut_ref(|| None);
    let asking = use_mut_ref(|| false);
    let show = answer.setter();
    use_effect_with((engine.clone(), question), move |(engine, question)| {
        *next.borrow_mut() = question.clone().map(|question| (engine.clone(), question));
        if question.is_none() || asking.replace(true) {
            return;
        }
        let busy = Busy::begin();
        spawn_local(async move {
            while let Some((engine, question)) = next.take() {
                if let Ok(answer) = engine.ask(question.clone()).await {
                    show.set(Some(Rc::new((question, answer))));
                }
            }
            asking.replace(false);
            drop(busy);
        });
    });
    (*answer).clone()
}
