//! Everything that reading a text gives.

use std::cell::LazyCell;
use std::sync::Arc;

use super::sheet::Moves;
use super::snapshot::is_titled;
use super::{Complaint, Crash, Form, GivenIntervals, Offer, RunLine, Snapshot};
use crate::bug::Bugs;
use crate::mir::{Diagnostic, EmbeddedIr, Module, Notes, Repair, Severity, Unlisted};
use crate::sorting::Sorting;
use crate::target::TargetSpec;

#[derive(Clone, Default)]
pub struct Document {
    pub form: Form,
    pub module: Module,
    /// The text without markers and prose, line for line. IR and DAG dumps are parsed from this.
    /// Only in a MIR file can a line still end in white space.
    pub text: Arc<String>,
    /// From the flags, else the `RUN:` line, else the IR module, else the names in the code.
    pub target: TargetSpec,
    /// Tables that the source could not get. Without them, nothing else here is of use.
    pub tables_needed: Option<&'static str>,
    /// Each call of `llc` or `opt` on a `RUN:` line, in the order of the text.
    pub run_lines: Vec<RunLine>,
    /// An LLVM other than 22 wrote the text, as far as it shows.
    pub is_other_version: bool,
    pub repairs: Vec<Repair>,
    /// Errors, then warnings, each in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    pub unlisted: Unlisted,
    /// Every state in a log of several passes, function by function.
    pub snapshots: Vec<Snapshot>,
    /// The signatures and attributes of a log's IR.
    pub logged_ir: Arc<EmbeddedIr>,
    /// The title of each function that is dumped only once.
    pub(super) titles: Vec<String>,
    pub given: Vec<GivenIntervals>,
    pub complaints: Vec<Complaint>,
    /// Of a log whose compile failed.
    pub crash: Option<Crash>,
    pub(super) offer: Option<Offer>,
    pub(super) moves: Moves,
}

impl Document {
    /// Whether the text is a dump whose titles say that `pass` is next. See `Snapshot::follows`.
    pub fn precedes(&self, pass: &str) -> bool {
        !self.titles.is_empty() && self.titles.iter().all(|title| is_titled(title, "before", pass))
    }

    /// Of the function at this position in `module.functions`.
    pub fn snapshots_of(&self, function: usize) -> &[Snapshot] {
        let [start, end] = [function, function + 1]
            .map(|at| self.snapshots.partition_point(|snapshot| snapshot.function < at));
        &self.snapshots[start..end]
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The bug switches that the text says it needs, unless all of them are `on`.
    pub fn offered_bugs(&self, on: Bugs) -> Option<Offer> {
        self.offer.filter(|offer| offer.bugs.iter().any(|bug| !on.has(bug)))
    }

    /// Moves a position in `text` to the user's text.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.moves.locate(diagnostic)
    }

    /// For a piece of a larger text.
    pub(super) fn pass_on_notes(&self, notes: &mut Notes) {
        self.diagnostics.iter().for_each(|note| notes.report(note.clone()));
        self.repairs.iter().for_each(|repair| notes.repair(repair.line, &repair.what));
        notes.has_ported |= self.is_other_version;
    }

    pub(super) fn take_notes(&mut self, notes: Notes) {
        self.unlisted = notes.unlisted();
        // A note about code that is missing can point past the end.
        let lines = LazyCell::new(|| self.text.lines().count().max(1) as u32);
        self.diagnostics = notes
            .errors
            .into_iter()
            .chain(notes.warnings)
            .map(|note| self.moves.locate(Diagnostic { line: note.line.min(*lines), ..note }))
            .collect();
        self.diagnostics.order_by_key(|note| (note.severity != Severity::Error, note.line, note.column));
        self.is_other_version = notes.has_ported
            || super::version::is_other(&self.module)
            || super::version::has_old_pass(&self.snapshots);
        self.repairs = notes.repairs;
        self.repairs.order_by_key(|repair| repair.line);
    }
}
