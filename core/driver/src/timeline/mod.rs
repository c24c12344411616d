//! Runs a pipeline on one function, and seeks to any step.
//!
//! Step 0 is the input, and each later step is one decision of one pass. A run leaves a log with one
//! `Summary` for each step and a few checkpoints; any other state is replayed from the checkpoint
//! before it. A failure is the last step, and leaves the code as the step before it did.
//!
//! `Flags` describes a run. `run` is the same pipeline without a log, for when nobody looks.

mod checkpoints;
mod checks;
mod compare;
mod copies;
mod diff;
mod dumps;
mod ending;
mod export;
mod flags;
mod hand_splits;
mod inherited;
mod input;
mod log;
mod lookup;
mod name;
pub mod names;
mod origin;
mod outlook;
mod placement;
mod plan;
mod processor;
mod record;
mod run;
mod search;
mod seek;
mod state;
mod totals;
mod trail;
mod verdict;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub use checks::{Checking, Fault, StepFinding, state_of};
pub use compare::{BugEffect, BugTrial};
pub use copies::{Contrast, Copies, CopyFate, CopyRow};
pub use diff::{Against, Diff, DiffLine, Leniency, LineKind};
pub use dumps::Agreement;
pub use export::Test;
pub(crate) use export::{REPORT_DIFF_LINES, REPORT_LINK_LABEL, fenced};
pub use flags::{Boundary, FlagError, Flags, Refusal, Task};
pub use hand_splits::HandSplit;
pub use input::Input;
pub use lookup::{Hit, Place, Query};
pub use name::{Found, StepName};
pub use run::{Phase, Report, run, run_watched};
pub use search::{Direction, Filter, Touching};
pub use state::State;
pub use totals::Totals;
pub use trail::Entity;
pub use verdict::Verdict;

use crate::pass::{Code, Failure, Outcome, PassKind, Summary};
use crate::paste::Snapshot;

/// The outcome of the step at which a pass gave up.
pub static FAILED: Outcome = Outcome { name: "failed", changes_code: false };

pub struct Timeline {
    flags: Flags,
    /// Another version of LLVM wrote the input.
    is_other_version: bool,
    input: Rc<State>,
    stages: Vec<Stage>,
    /// Step `n` is at `n - 1`.
    log: Vec<Summary>,
    /// Likewise, how many machine instructions have ever been made. Ids count up, so this dates each one.
    inst_counts: Vec<u32>,
    subjects: OnceCell<search::Subjects>,
    /// `None` once the run has ended.
    recorder: Option<record::Recorder>,
    checkpoints: checkpoints::Checkpoints,
    /// The runs of a few steps that took longer than copying a state does, in order.
    slow: Vec<Range<usize>>,
    cursor: seek::Cursor,
    checks: checks::Progress,
    /// `None` unless the steps are those of a log.
    logged: Option<dumps::Logged>,
    /// The latest first.
    trails: RefCell<Vec<trail::Trail>>,
    /// `None` unless the log is of a compile that failed.
    ending: Option<Box<ending::Ending>>,
}

/// One pass of the pipeline that has begun.
pub struct Stage {
    pub name: String,
    /// `None` for a pass that is known only from a pasted log.
    pub kind: Option<&'static PassKind>,
    /// The numbers of its steps; empty if it had nothing to decide.
    pub steps: Range<usize>,
    pub failure: Option<Failure>,
    /// For the dump of a pass that we model, how our run of it compares.
    pub agreement: Option<Agreement>,
    input: Rc<State>,
    start: Rc<State>,
    end: Option<Rc<State>>,
}

impl Stage {
    pub fn title(&self) -> &str {
        self.kind.map_or(&self.name, |kind| kind.title)
    }

    /// `llc`'s name for the pass.
    pub fn pass_name(&self) -> &str {
        Snapshot::pass_of(&self.name)
    }

    pub fn input(&self) -> &State {
        &self.input
    }

    /// The pass before its first step.
    pub fn start(&self) -> &State {
        &self.start
    }

    /// `None` while the pass runs, and if it failed.
    pub fn output(&self) -> Option<&State> {
        self.end.as_deref()
    }
}

impl Timeline {
    /// A timeline on step 0. Nothing runs before `advance` or `finish`.
    pub fn new(code: Code, flags: &Flags) -> Timeline {
        let flags = flags.for_code(&code).into_owned();
        Timeline::of_state(Rc::new(State::still(code, flags.settings.bugs)), flags)
    }

    fn of_state(input: Rc<State>, flags: Flags) -> Timeline {
        Timeline {
            logged: None,
            ending: None,
            flags,
            is_other_version: false,
            stages: Vec::new(),
            log: Vec::new(),
            inst_counts: Vec::new(),
            subjects: OnceCell::new(),
            recorder: Some(record::Recorder::default()),
            checkpoints: checkpoints::Checkpoints::default(),
            slow: Vec::new(),
            cursor: seek::Cursor::on_input(&input),
            checks: checks::Progress::default(),
            trails: RefCell::default(),
            input,
        }
    }

    /// A timeline that has run to its end, and is on step 0.
    pub fn finished(code: Code, flags: &Flags) -> Timeline {
        let mut timeline = Timeline::new(code, flags);
        timeline.finish();
        timeline
    }

    pub fn flags(&self) -> &Flags {
        &self.flags
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The position in `stages` of the pass that made `step`; `None` for step 0.
    pub fn stage_of(&self, step: usize) -> Option<usize> {
        let at = self.stages.partition_point(|stage| stage.steps.end <= step);
        self.stages.get(at).filter(|stage| stage.steps.contains(&step)).map(|_| at)
    }

    /// Step `n` is at `n - 1`.
    pub fn log(&self) -> &[Summary] {
        &self.log[..self.last_step()]
    }

    /// `None` for step 0.
    pub fn summary_of(&self, step: usize) -> Option<&Summary> {
        self.log().get(step.checked_sub(1)?)
    }

    /// While a run goes on, its newest step is held back: the pass may yet end on it, and tidy up.
    pub fn last_step(&self) -> usize {
        self.log.len().saturating_sub(self.recorder.is_some().into())
    }

    pub fn is_finished(&self) -> bool {
        self.recorder.is_none()
    }

    pub fn input(&self) -> &State {
        &self.input
    }

    /// What the last pass that ended left.
    pub fn output(&self) -> &State {
        self.newest_output()
    }

    fn newest_output(&self) -> &Rc<State> {
        self.stages.iter().rev().find_map(|stage| stage.end.as_ref()).unwrap_or(&self.input)
    }

    /// Why the run ended early.
    pub fn failure(&self) -> Option<&Failure> {
        self.stages.last()?.failure.as_ref()
    }
}
