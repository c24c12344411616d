//! The page's end of a worker: typed questions, answered in order.
//!
//! The questions of one render travel together, and so do their answers. All panes then change in one
//! frame, which costs the browser far less than a frame for each.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::EventListener;
use js_sys::Array;
use lanescope_protocol::{Question, Reply, Request, pack, unpack};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::spawn_local;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};
use yew::prelude::*;

use crate::activity::Busy;
use crate::glue;

const OUT_OF_MEMORY: &str = "The browser ran out of memory. Use the command line, or a smaller input: \
    `-filter-print-funcs=NAME` limits a log to one function.";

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
    is_stopped: Cell<bool>,
    unsent: Array,
    waiting: RefCell<VecDeque<oneshot::Sender<JsValue>>>,
    on_crash: Callback<String>,
}

impl PartialEq for Engine {
    fn eq(&self, other: &Engine) -> bool {
        Rc::ptr_eq(&self.line, &other.line)
    }
}

impl Engine {
    pub fn start(on_crash: Callback<String>) -> Engine {
        let (is_stopped, unsent, waiting) = Default::default();
        let line = Rc::new(Line { worker: glue::start_worker(), is_stopped, unsent, waiting, on_crash });
        let listen = |name, handle: fn(&Line, &Event)| {
            let heard = line.clone();
            EventListener::new(&line.worker, name, move |event| handle(&heard, event))
        };
        let listeners = Rc::new([listen("message", Line::receive), listen("error", Line::fail)]);
        Engine { line, _listeners: listeners }
    }

    /// The question is posted whether or not the answer is awaited.
    pub fn ask<Q: Question>(&self, question: Q) -> impl Future<Output = Result<Q::Answer, Fault>> + use<Q> {
        let answer = self.line.send(&question.into());
        async move {
            let answer: Option<Result<_, String>> = unpack(answer.await.map_err(|_| Fault::Stopped)?);
            answer.expect_throw("the worker is of this release").map_err(Fault::Refused)
        }
    }

    /// Without waiting for the other questions of this render.
    pub fn post_now(&self) {
        self.line.post();
    }

    pub fn stop(&self) {
        self.line.stop();
    }

    pub fn is_stopped(&self) -> bool {
        self.line.is_stopped.get()
    }
}

impl Line {
    fn send(self: &Rc<Line>, request: &Request) -> oneshot::Receiver<JsValue> {
        let (sender, receiver) = oneshot::channel();
        if !self.is_stopped.get() {
            self.waiting.borrow_mut().push_back(sender);
            self.unsent.push(&pack(request));
            let line = self.clone();
            spawn_local(async move { line.post() });
        }
        receiver
    }

    fn post(&self) {
        if self.unsent.length() > 0 {
            self.worker.post_message(&self.unsent).expect_throw("requests can be cloned");
            self.unsent.set_length(0);
        }
    }

    fn receive(&self, event: &Event) {
        match serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data()) {
            Ok(Reply::Answers(answers)) => {
                for answer in answers {
                    let asker = self.waiting.borrow_mut().pop_front();
                    asker.map(|asker| asker.send(answer));
                }
            }
            Ok(Reply::Incomplete) => self.crash(None),
            Ok(Reply::Panic(message)) => self.crash(Some(message)),
            Err(error) => self.crash(Some(error.to_string())),
        }
    }

    /// A trap, such as running out of memory, or a worker that could not be fetched.
    fn fail(&self, event: &Event) {
        self.crash(event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message));
    }

    /// Without a cause, it is a download that failed.
    fn crash(&self, cause: Option<String>) {
        if self.stop() {
            self.on_crash.emit(match cause {
                Some(cause) if is_lack_of_memory(&cause) => OUT_OF_MEMORY.to_owned(),
                Some(cause) => format!("The engine crashed, which is a bug in lanescope: {cause}"),
                None => {
                    "The engine could not be loaded. Check the connection, or reload the page.".to_owned()
                }
            });
        }
    }

    /// False if it had stopped already.
    fn stop(&self) -> bool {
        self.worker.terminate();
        self.waiting.borrow_mut().clear();
        !self.is_stopped.replace(true)
    }
}

/// A panic is reported before its trap, so the trap `unreachable` by itself is an allocation that failed.
fn is_lack_of_memory(cause: &str) -> bool {
    let signs = ["RuntimeError: unreachable", "allocation", "ut of memory", "string length"];
    let is_panic = cause.starts_with("panicked");
    if is_panic {
        cause.ends_with("capacity overflow")
    } else {
        signs.iter().any(|sign| cause.contains(sign))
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
