//! Questions about a whole compile.

use lanescope_core::compile::{Listing, Place};
use lanescope_core::mir::Inst;
use lanescope_core::view::Selection;
use serde::{Deserialize, Serialize};

use crate::Frame;

/// Without `selected`, it opens on the instruction that the step is about.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListProgram {
    pub frame: Frame,
    pub selected: Option<Inst>,
    pub preferred: Option<Place>,
}

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub listing: Listing,
    /// The step whose code is listed.
    pub step: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListReport {
    pub run: u32,
}

/// A part of the report.
#[derive(Serialize, Deserialize)]
pub struct Table {
    /// With its main figure.
    pub title: String,
    /// What stands above the table.
    pub lead: Vec<Entry>,
    pub heads: Vec<String>,
    pub rows: Vec<Entry>,
}

/// Code in its texts stands between backticks.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    pub cells: Vec<String>,
    pub reason: String,
    /// The step that it leads to, and what is selected there.
    pub target: Option<(usize, Selection)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceInst {
    pub run: u32,
    pub inst: Inst,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Life {
    /// The cells are what happened, the pass, and the instruction.
    pub events: Vec<Entry>,
    pub cost: String,
}

/// How a compile failed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    /// The guilty pass and the function.
    pub words: String,
    /// What the check or the compiler said.
    pub message: Option<String>,
    /// The function's label, and the guilty pass's dump or else the last. `None` if the log lacks its passes.
    pub step: Option<(String, usize)>,
    /// Where the log has the message.
    pub line: Option<u32>,
}
