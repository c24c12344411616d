//! Keeps a worker running the model's setup.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use lanescope_protocol::{Advance, Open, Progress, Run, Text};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::activity::Busy;
use crate::engine::{Engine, Fault};
use lanescope_model::{Action, Status};

pub struct Runner {
    engine: RefCell<Engine>,
    phase: Cell<Phase>,
    /// The number and the text of the latest run.
    latest: RefCell<(u32, Text)>,
    dispatch: Callback<Action>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Reading,
    Running,
    Stopping,
}

impl Runner {
    pub fn new(dispatch: Callback<Action>) -> Runner {
        let engine = RefCell::new(start_main(&dispatch));
        Runner { engine, phase: Cell::new(Phase::Idle), latest: RefCell::default(), dispatch }
    }

    /// The worker of the latest run. It may have stopped.
    pub fn engine(&self) -> Engine {
        self.engine.borrow().clone()
    }

    /// Any run under way is given up. Waiting for its slice to end is quicker than reading a large log again.
    fn free_engine(&self, open: &Open) -> Engine {
        let (_, earlier) = self.latest.replace((open.run, open.setup.text.clone()));
        let has_log = earlier.large_log().is_some() && earlier == open.setup.text;
        if self.phase.replace(Phase::Idle) != Phase::Idle && !has_log {
            self.engine().stop();
        }
        if self.engine().is_stopped() {
            self.engine.replace(start_main(&self.dispatch));
        }
        self.engine()
    }

    pub fn start(self: Rc<Runner>, open: Open) {
        let (engine, run, busy) = (self.free_engine(&open), open.run, Busy::begin());
        self.phase.set(Phase::Reading);
        let opened = engine.ask(open);
        engine.post_now();
        spawn_local(async move {
            let action = match self.follow(&engine, run, opened.await).await {
                Ok(run) => Action::Ended(run.into()),
                Err(Fault::Refused(reason)) => Action::Report(Status::Refused(reason)),
                Err(Fault::Stopped) => return,
            };
            self.phase.set(Phase::Idle);
            self.dispatch.emit(action);
            drop(busy);
        });
    }

    async fn follow(
        &self,
        engine: &Engine,
        run: u32,
        mut progress: Result<Progress, Fault>,
    ) -> Result<Box<Run>, Fault> {
        loop {
            if engine.is_stopped() || self.latest.borrow().0 != run {
                return Err(Fault::Stopped);
            }
            match progress? {
                Progress::Ended(run) => return Ok(run),
                Progress::Running { pass, steps } => {
                    self.dispatch.emit(Action::Report(Status::Running { pass, steps }));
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
                self.dispatch.emit(Action::Report(Status::Cancelled));
            }
        }
    }
}

fn start_main(dispatch: &Callback<Action>) -> Engine {
    let dispatch = dispatch.clone();
    Engine::start(Callback::from(move |cause| dispatch.emit(Action::Report(Status::Crashed(cause)))))
}
