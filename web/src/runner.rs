//! Keeps a worker running the model's setup, and lends workers to jobs that go on in the background.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use lanescope_web::{Advance, Goal, Open, Progress, Run, Setup};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::activity::Busy;
use crate::engine::{Engine, Fault};
use crate::glue::asset_url;
use crate::model::{Action, Model, Notice, Status};

/// Up to this size a background job takes a few milliseconds, and so needs no worker of its own.
const MOST_ITEMS_TO_SHARE: usize = 1_500;

pub struct Runner {
    engine: RefCell<Engine>,
    phase: Cell<Phase>,
    dispatcher: UseReducerDispatcher<Model>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Reading,
    Running,
    Stopping,
}

impl Runner {
    pub fn new(dispatcher: UseReducerDispatcher<Model>) -> Runner {
        Runner { engine: RefCell::new(start_main(&dispatcher)), phase: Cell::new(Phase::Idle), dispatcher }
    }

    /// The worker of the latest run. It may have stopped.
    pub fn engine(&self) -> Engine {
        self.engine.borrow().clone()
    }

    /// A worker that can take a question now. Any run under way is given up.
    fn free_engine(&self) -> Engine {
        if self.phase.replace(Phase::Idle) != Phase::Idle {
            self.engine().stop();
        }
        if self.engine().is_stopped() {
            self.engine.replace(start_main(&self.dispatcher));
        }
        self.engine()
    }

    pub fn start(self: Rc<Runner>, open: Open) {
        let (engine, busy) = (self.free_engine(), Busy::begin());
        self.phase.set(Phase::Reading);
        let opened = engine.ask(open);
        spawn_local(async move {
            let action = match self.follow(&engine, opened.await).await {
                Ok(run) => Action::Ended(run.into()),
                Err(Fault::Refused(reason)) => Action::Report(Status::Refused(reason)),
                Err(Fault::Stopped) => return,
            };
            self.phase.set(Phase::Idle);
            self.dispatcher.dispatch(action);
            drop(busy);
        });
    }

    async fn follow(
        &self,
        engine: &Engine,
        mut progress: Result<Progress, Fault>,
    ) -> Result<Box<Run>, Fault> {
        loop {
            match progress? {
                _ if engine.is_stopped() => return Err(Fault::Stopped),
                Progress::Ended(run) => return Ok(run),
                Progress::Running { pass, steps } => {
                    self.dispatcher.dispatch(Action::Report(Status::Running { pass, steps }));
                }
            }
            let stop = self.phase.get() == Phase::Stopping;
            self.phase.set(if stop { Phase::Stopping } else { Phase::Running });
            progress = engine.ask(Advance { stop }).await;
        }
    }

    /// Keeps the steps made so far. While the text is being read, or if asked twice, ends the worker.
    pub fn cancel(&self) {
        match self.phase.get() {
            Phase::Idle => {}
            Phase::Running => self.phase.set(Phase::Stopping),
            Phase::Reading | Phase::Stopping => {
                self.phase.set(Phase::Idle);
                self.engine().stop();
                self.dispatcher.dispatch(Action::Report(Status::Cancelled));
            }
        }
    }

    /// Gives `work` a worker that holds `run`, once the run has been painted.
    pub fn in_background(
        &self,
        run: &Run,
        setup: &Setup,
        work: impl FnOnce(Engine) -> Work + 'static,
    ) -> Job {
        if run.reading.items <= MOST_ITEMS_TO_SHARE {
            let engine = self.engine();
            return Job { _start: Timeout::new(30, move || spawn_local(work(engine))), own: Rc::default() };
        }
        let setup = Setup { compare: None, ..setup.clone() };
        let open = Open { run: run.id, setup, goal: Goal::START, select: None };
        let (own, dispatcher) = (Rc::new(Cell::new(None)), self.dispatcher.clone());
        let slot = own.clone();
        let start = Timeout::new(400, move || {
            let engine = start_engine(Callback::from(move |cause| {
                let text = format!("A background job crashed, so its result is missing: {cause}");
                dispatcher.dispatch(Action::Notify(Some(Notice::Warning(text))));
            }));
            slot.set(Some(engine.clone()));
            spawn_local(async move {
                let mut progress = engine.ask(open).await;
                while let Ok(Progress::Running { .. }) = progress {
                    progress = engine.ask(Advance { stop: false }).await;
                }
                work(engine.clone()).await;
                engine.stop();
            });
        });
        Job { _start: start, own }
    }
}

pub type Work = Pin<Box<dyn Future<Output = ()>>>;

/// Dropping it ends the job's own worker.
pub struct Job {
    _start: Timeout,
    own: Rc<Cell<Option<Engine>>>,
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(engine) = self.own.take() {
            engine.stop();
        }
    }
}

pub fn start_engine(on_crash: Callback<String>) -> Engine {
    Engine::start(&asset_url("worker.js"), on_crash)
}

fn start_main(dispatcher: &UseReducerDispatcher<Model>) -> Engine {
    let dispatcher = dispatcher.clone();
    start_engine(Callback::from(move |cause| dispatcher.dispatch(Action::Report(Status::Crashed(cause)))))
}
