//! Questions about the steps of a run.

use lanescope_core::explain::Explanation;
use lanescope_core::mir::Inst;
use lanescope_core::timeline::{Direction, Filter, Touching};
use lanescope_core::view::{Picture, Selection};
use serde::{Deserialize, Serialize};

use crate::{Frame, Scope, Text};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Describe(pub Frame);

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub outcome: Option<Outcome>,
    pub explanation: Explanation,
    pub is_machine_code: bool,
    /// The line of the source that the step is about.
    pub line: Option<u32>,
    /// The pictures that show something at this step, the most telling first.
    pub pictures: Vec<Picture>,
    /// A copy of the input that this step left in place.
    pub refused_copy: Option<Inst>,
    pub offers: Vec<Offer>,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    pub changes_code: bool,
}

/// A decision that the user may make instead of the pass, and the option that makes it.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub label: String,
    pub option: String,
    pub value: String,
    /// The step that will make it, if that is not the current one.
    pub step: Option<usize>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Inspect {
    pub frame: Frame,
    pub selection: Selection,
}

#[derive(Serialize, Deserialize)]
pub struct Selected {
    pub label: String,
    pub line: Option<u32>,
    /// Where in the source program the instruction comes from.
    pub location: Option<String>,
    /// What there is to follow through the steps.
    pub touching: Option<Touching>,
    /// The step that "Why?" leads to, and how it ended.
    pub why: Option<(usize, Outcome)>,
    pub offers: Vec<Offer>,
}

/// The instruction that was read from a line of the source.
#[derive(Serialize, Deserialize)]
pub struct Locate {
    pub frame: Frame,
    pub line: u32,
}

/// The step that lies `count` such steps on, or the furthest if there are fewer.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub frame: Frame,
    pub direction: Direction,
    pub among: Among,
    pub count: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Among {
    Passing(Filter),
    Touching(Selection),
}

/// Up to `most` of each kind of thing whose text holds the words.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LookUp {
    pub frame: Frame,
    pub words: String,
    pub most: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Why(pub Inspect);

/// Sums up the steps that pass `filter`, in at most `buckets` equal runs of steps.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StepHistogram {
    pub run: u32,
    pub filter: Filter,
    pub buckets: usize,
}

/// How many steps changed the code, and how many did not.
pub type Bucket = (usize, usize);

/// A window on the steps that pass `filter`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListSteps {
    pub frame: Frame,
    pub filter: Filter,
    /// `None` to have the frame's step in the middle.
    pub first: Option<usize>,
    pub count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct StepRows {
    pub total: usize,
    /// The row of the frame's step, or of the next that is listed.
    pub current: usize,
    /// The position of the first of `rows`.
    pub first: usize,
    pub rows: Vec<(usize, Outcome, String)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListChanges {
    pub frame: Frame,
    pub scope: Scope,
    /// For `Scope::Sides`, the step of run B.
    pub beside: usize,
    pub llc_output: Text,
    pub limit: usize,
}

/// What the two sides' coalescers made of each copy.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CompareCopies {
    pub run: u32,
}

/// Asks for a question on the step after this one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Predict(pub Frame);
