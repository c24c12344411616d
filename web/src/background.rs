//! Jobs that go on while the user steps: the checks, bug trials and the reducer.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use lanescope_protocol::{Advance, Goal, Open, Progress};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::activity::{self, PAUSE_MS};
use crate::engine::Engine;
use crate::screen::Screen;
use lanescope_model::Notice;

/// Up to this size a job takes a few milliseconds, and so needs no worker of its own.
const MOST_ITEMS_TO_SHARE: usize = 1_500;

type Work = Pin<Box<dyn Future<Output = ()>>>;

/// Dropping it ends the job's own worker.
pub struct Job(Rc<Shared>);

#[derive(Default)]
struct Shared {
    is_dropped: Cell<bool>,
    own: RefCell<Option<Engine>>,
}

/// Gives `work` a worker that holds the model's run. `None` if there is no run.
pub fn start(screen: &Screen, work: impl AsyncFnOnce(Engine) + 'static) -> Option<Job> {
    start_boxed(screen, Box::new(|engine| Box::pin(work(engine))))
}

fn start_boxed(screen: &Screen, work: Box<dyn FnOnce(Engine) -> Work>) -> Option<Job> {
    let (run, screen, job) = (screen.model.run.clone()?, screen.clone(), Rc::<Shared>::default());
    let handle = Job(job.clone());
    spawn_local(async move {
        let setup = screen.model.document.setup.clone();
        let is_small =
            run.reading.items <= MOST_ITEMS_TO_SHARE && setup.compare_text.len() <= setup.text.len() * 2;
        activity::pause(if is_small { 30 } else { PAUSE_MS }).await;
        if job.is_dropped.get() {
            return;
        }
        // A worker of its own would hold a second copy of a large log.
        if is_small || setup.text.large_log().or(setup.compare_text.large_log()).is_some() {
            return work(screen.engine.clone()).await;
        }
        let engine = Engine::start(Callback::from(move |cause| {
            screen.tell(Notice::Warning(format!("The result of a background job is missing. {cause}")));
        }));
        job.own.replace(Some(engine.clone()));
        let open = Open { run: run.id, setup, goal: Goal::START, old_selection: None };
        let mut progress = activity::giving_way(engine.ask(open)).await;
        while let Ok(Progress::Running { .. }) = progress {
            progress = activity::giving_way(engine.ask(Advance { stop: false })).await;
        }
        work(engine.clone()).await;
        engine.stop();
    });
    Some(handle)
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.is_dropped.set(true);
        self.0.own.take().iter().for_each(Engine::stop);
    }
}
