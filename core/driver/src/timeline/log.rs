//! What dumps give to check.

use std::collections::BTreeMap;

use super::{Checking, State, Timeline};
use crate::analysis::live::LiveIntervals;
use crate::analysis::slots::Slots;
use crate::check::{self, Dumped, Finding, Freedom, Listed, Pairing, Severity};
use crate::mir::{Diagnostic, Function};
use crate::pass::CodeRef;
use crate::paste::{Complaint, Document, Snapshot};
use crate::sorting::Sorting;

// Passes, as the two pass managers title their dumps.
const REWRITER: &[&str] = &["virtregrewriter"];
const PROPAGATION: &[&str] = &["machinecp", "machinecopypropagation"];
const EXPANSION: &[&str] = &["postrapseudo"];

/// What a dump says besides its code.
#[derive(Default)]
pub(super) struct Evidence {
    /// The intervals that LLVM had for the input, if all of its code is shown.
    pub listed: Option<LiveIntervals>,
    /// What LLVM itself said of the input.
    pub reported: Vec<Finding>,
    /// LLVM verifies nothing from a SelectionDAG until selection is finalised, which is this step.
    first_verified: usize,
    pub is_from_a_dag: bool,
    /// What could not be read, with the position of its stage.
    errors: Vec<(usize, Diagnostic)>,
    /// For each stage that is the coalescer, the slots of the dumps before and after it.
    coalescers: BTreeMap<usize, [Option<Box<Slots>>; 2]>,
}

impl Evidence {
    /// `slots` are those of the dump before it, and its own.
    pub fn add_dump(&mut self, dump: &Snapshot, stage: usize, step: usize, slots: [Option<&Slots>; 2]) {
        if self.is_from_a_dag && self.first_verified == 0 && Snapshot::follows(&dump.title, "finalizeisel") {
            self.first_verified = step;
        }
        if Snapshot::follows_coalescer(&dump.title) {
            self.coalescers.insert(stage, slots.map(|slots| slots.cloned().map(Box::new)));
        }
    }

    pub fn add_errors(&mut self, stage: usize, errors: Vec<Diagnostic>) {
        self.errors.extend(errors.into_iter().map(|error| (stage, error)));
    }

    /// Turns into notes what LLVM's verifier would not have seen at `step`.
    pub fn excuse(&self, step: usize, findings: &mut [Finding]) {
        for finding in findings.iter_mut().filter(|_| step < self.first_verified) {
            finding.severity = Severity::Note;
        }
    }
}

impl Timeline {
    /// `function` is a position in the document's module.
    pub(super) fn with_evidence(mut self, document: &Document, function: usize) -> Timeline {
        // Beside a MIR file, a report is about the code after some pass.
        if self.input.machine().is_none_or(|code| code.header.dump.is_none()) {
            return self;
        }
        let given = document.given.iter().find(|given| given.function == function && given.has_all_code);
        self.checks.evidence.listed = given.map(|given| given.intervals.clone());
        let mut reported = Listed::default();
        for complaint in document.complaints.iter().filter(|complaint| complaint.function == function) {
            let &Complaint { block, inst, reg, lanes, .. } = complaint;
            let message = || format!("LLVM reported: {}", complaint.message);
            reported.add(|| Finding { block, inst, reg, lanes, ..Finding::error("report", message()) });
        }
        self.checks.evidence.reported = reported.finish();
        self
    }

    /// The first line of a log's dumps that could not be read. Only a run reads them.
    pub fn unreadable_line(&self) -> Option<&Diagnostic> {
        self.checks.evidence.errors.first().map(|(_, error)| error)
    }

    /// Checks the dump that ends the stage at `index`.
    pub(crate) fn check_dump(&self, index: usize, checking: Checking) -> Vec<Finding> {
        let stage = &self.stages[index];
        let Some(after) = stage.output().and_then(State::machine) else { return Vec::new() };
        if let Some((_, error)) = self.checks.evidence.errors.iter().find(|&&(stage, _)| stage == index) {
            let Diagnostic { line, column, cause, .. } = error;
            return vec![Finding::error("reader", format!("line {line}, column {column}: {cause}"))];
        }
        let before = stage.input.machine().unwrap_or(after);
        // Most passes change nothing, and the dump before has passed.
        let has_same_rules = (before.header.dump, before.header.tracks_liveness, &before.header.fields)
            == (after.header.dump, after.header.tracks_liveness, &after.header.fields);
        let (evidence, step) = (&self.checks.evidence, stage.steps.start);
        if has_same_rules && step != evidence.first_verified && !self.log[step - 1].outcome.changes_code {
            return Vec::new();
        }
        let mut findings = check::verify(check::State::bare(CodeRef::Machine(after)));
        evidence.excuse(step, &mut findings);
        if let Some(slots) = evidence.coalescers.get(&index).filter(|_| checking == Checking::All) {
            let [before, after] = [(before, &slots[0]), (after, &slots[1])]
                .map(|(function, slots)| Dumped { function, slots: slots.as_deref() });
            findings.extend(check::coalesced_dumps(before, after));
        }
        if checking == Checking::All {
            findings.extend(self.compare_registers(index, after).unwrap_or_default());
        }
        findings.order_by_key(|finding| finding.severity);
        findings
    }

    /// Compares the dump after a round of allocation, or after copy propagation, with the one before that.
    fn compare_registers(&self, index: usize, after: &Function) -> Option<Vec<Finding>> {
        let follows = |index: usize, names: &[&str]| {
            names.iter().any(|name| Snapshot::follows(&self.stages[index].name, name))
        };
        let has_run = |names| (0..index).any(|earlier| follows(earlier, names));
        let (first, freedom) = if follows(index, REWRITER) {
            let round = (0..index).rev().take_while(|&earlier| !follows(earlier, REWRITER));
            (
                round.filter(|&earlier| follows(earlier, &["greedy"])).last().unwrap_or(index),
                Freedom::Allocation,
            )
        } else {
            // A run after copies have become real moves takes those for copies, and the check does not.
            (follows(index, PROPAGATION) && !has_run(EXPANSION)).then_some((index, Freedom::Renaming))?
        };
        let mut findings =
            check::registers(self.stages[first].input.machine()?, after, freedom, Pairing::ByOrder);
        if !self.shows_every_pass() {
            for finding in findings.iter_mut().filter(|finding| finding.is_error()) {
                finding.message.insert_str(0, "if no other pass ran between the dumps, ");
                finding.severity = Severity::Note;
            }
        }
        Some(findings)
    }
}
