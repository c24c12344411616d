//! Starting a run, and what is known of it once it has ended.

use lanescope_core::bug::Bug;
use lanescope_core::mir::Inst;
use lanescope_core::reduce;
use lanescope_core::timeline::{StepName, Verdict};
use lanescope_core::view::{Picture, Selection};
use serde::{Deserialize, Serialize};

use crate::{Choices, Failure, Side, Sides, Text};

/// Everything that decides what a run does.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub text: Text,
    /// In `llc`'s words. What they leave open comes from the text.
    pub flags: String,
    /// The flags of a second run.
    pub compare: Option<String>,
    /// Its input; empty if that is `text`.
    #[serde(default)]
    pub compare_text: Text,
    /// `None` for the first.
    pub function: Option<String>,
}

/// The step to open on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    /// Or the last, if there are fewer.
    Step(usize),
    Named(#[serde(with = "crate::wire::attached")] StepName),
    FirstDifference,
    /// Step 0 of the function that failed to compile, or else of the first.
    FailedFunction,
}

impl Goal {
    pub const START: Goal = Goal::Step(0);
    pub const END: Goal = Goal::Step(u32::MAX as usize);
}

/// Reads the text and runs a first slice.
#[derive(Clone, Serialize, Deserialize)]
pub struct Open {
    pub run: u32,
    pub setup: Setup,
    pub goal: Goal,
    /// A selection that lacks `Look::has_lasting_ids`.
    pub old_selection: Option<Selection>,
}

/// Runs another slice, or with `stop` makes do with the steps so far.
#[derive(Serialize, Deserialize)]
pub struct Advance {
    pub stop: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Progress {
    Running { pass: String, steps: usize },
    Ended(Box<Run>),
}

/// Runs one slice of the checks. The answer is `None` until all are done.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub run: u32,
    pub side: Side,
}

#[derive(Serialize, Deserialize)]
pub struct TryBug {
    pub run: u32,
    pub bug: Bug,
}

/// What the reducer must keep.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Keep {
    Fault,
    Difference,
    Refusal(Inst),
}

/// Starts to reduce, or goes on for another slice if the last question was the same.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reduce {
    pub run: u32,
    pub keep: Keep,
    /// The switches of the run to differ from.
    pub other_bugs: Vec<Bug>,
}

#[derive(Serialize, Deserialize)]
pub struct Reduced {
    pub progress: reduce::Progress,
    pub text: Text,
    pub is_ir: bool,
    pub flags: String,
    /// The step of `text` that shows the failure.
    pub step: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    pub id: u32,
    pub reading: Reading,
    pub choices: Choices,
    /// One for each side; none if the text holds no function.
    pub tracks: Vec<Track>,
    /// On the first side.
    pub verdict: Option<Verdict>,
    pub first_difference: Option<usize>,
    pub sides: Option<Sides>,
    /// If the text is the log of a compile that failed, in whichever function.
    pub failure: Option<Failure>,
    pub is_complete: bool,
    /// Where the goal led.
    pub step: usize,
    /// False if a named step is gone, and `step` is the nearest.
    pub is_exact: bool,
    pub selection: Option<Selection>,
    /// Those of that step, so that the panes need not wait to hear of them.
    pub pictures: Vec<Picture>,
}

/// What the text turned out to be.
#[derive(Default, Serialize, Deserialize)]
pub struct Reading {
    pub form: String,
    /// Instructions or intervals, in all functions.
    pub items: usize,
    /// Which of the two.
    pub item: String,
    /// No two are the same.
    pub functions: Vec<String>,
    pub function: usize,
    /// Of that function's first instruction.
    pub line: Option<u32>,
    pub problems: Vec<Problem>,
    pub repairs: Vec<Remark>,
    /// What a pasted verifier report says of this function.
    pub complaints: Vec<Remark>,
    /// The switches that the text says it needs, unless they are on.
    pub offered_bugs: Vec<Bug>,
    /// For IR: the commands that make LLVM's own MIR of it.
    pub llc_commands: Vec<String>,
    /// The target's tables, as a path in the site.
    pub tables: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub line: u32,
    pub column: u32,
    pub is_error: bool,
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
pub struct Remark {
    pub line: u32,
    pub text: String,
    pub selection: Selection,
}

/// The steps of one side.
#[derive(Default, Serialize, Deserialize)]
pub struct Track {
    pub flags: String,
    pub bugs: Vec<Bug>,
    pub last_step: usize,
    /// How many steps leave IR, counting the input.
    pub ir_steps: usize,
    pub stages: Vec<Stage>,
    /// Each outcome with its number of steps.
    pub outcomes: Vec<(String, usize)>,
    pub has_locations: bool,
    pub allocates: bool,
    /// It runs on the machine of the plain notation, whose instructions have no size.
    pub is_plain: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub title: String,
    /// `llc`'s name for it.
    pub pass: String,
    /// Its one step is a dump of a log.
    pub is_dump: bool,
    pub changes_code: bool,
    /// On the run up to and including this pass.
    pub verdict: Verdict,
    pub first_step: usize,
    pub steps: usize,
    pub summary: String,
    pub failure: Option<String>,
}

impl Run {
    pub fn last_step(&self) -> usize {
        let counted = if self.sides.as_ref().is_some_and(|sides| sides.have_own_inputs) { 1 } else { 2 };
        self.tracks.iter().take(counted).map(|track| track.last_step).max().unwrap_or(0)
    }

    pub fn first_error(&self) -> Option<&Problem> {
        self.reading.problems.iter().find(|problem| problem.is_error)
    }
}

impl Track {
    pub fn is_log(&self) -> bool {
        self.stages.iter().any(|stage| stage.is_dump)
    }

    /// Whether it is the log of a compile, and not just a few dumps.
    pub fn is_compile(&self) -> bool {
        const MOST_STAGES_OF_EXCERPT: usize = 10;
        self.is_log() && self.stages.len() > MOST_STAGES_OF_EXCERPT
    }

    /// Each dump of a log, after our own run of its pass if there is one.
    pub fn passes(&self) -> impl DoubleEndedIterator<Item = (Option<&Stage>, &Stage)> {
        let ours = |index: usize| self.stages.get(index.checked_sub(1)?).filter(|stage| !stage.is_dump);
        self.stages
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_dump)
            .map(move |(index, dump)| (ours(index), dump))
    }

    pub fn stage_at(&self, step: usize) -> Option<&Stage> {
        self.stages.iter().find(|stage| (stage.first_step..stage.first_step + stage.steps).contains(&step))
    }
}
