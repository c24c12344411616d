//! Some passes go on with the intervals of the pass before, which has been judged for them already.
//!
//! A join can put a value into a lane that a use found undefined, and that the subranges therefore leave out. To
//! a later pass's checks, which see only the joined code, the use then seems to need that value.

use super::{Stage, State, Timeline, state_of};
use crate::check::{self, Change, Finding, Severity};
use crate::mir::VReg;
use crate::pass::{Needs, Proof};
use crate::sorting::Sorting;

pub(super) fn inherits_intervals(stage: &Stage) -> bool {
    stage.kind.is_some_and(|kind| kind.needs == Needs::Intervals) && stage.input.pass().intervals().is_some()
}

/// The registers that are handed to `stage` with a subrange that is too short.
pub(super) fn short_at_start(stage: &Stage) -> Vec<VReg> {
    let start =
        Some(stage.start.pass()).filter(|pass| inherits_intervals(stage) && pass.intervals().is_some());
    let findings = start.map_or(Vec::new(), |pass| check::state(state_of(pass)));
    findings.iter().filter_map(Finding::short_subrange).collect()
}

impl Timeline {
    /// `findings` are about `state`, which is one of `stage`'s.
    pub(super) fn excuse_inherited(
        &self,
        stage: &Stage,
        state: &State,
        change: &Change<'_>,
        findings: &mut Vec<Finding>,
    ) {
        for found in findings.iter_mut() {
            if found.short_subrange().is_some_and(|reg| self.was_short_before(reg, stage, state)) {
                found.severity = Severity::Llvm;
            }
        }
        let is_wrong_value = |found: &Finding| found.is_error() && found.check == check::VALUES;
        if findings.iter().any(is_wrong_value) && self.agrees_with_first_holder(stage, change) == Some(true) {
            findings.retain(|found| !is_wrong_value(found));
        }
        findings.order_by_key(|finding| finding.severity);
    }

    /// Only the allocator says what it has cut from what.
    fn was_short_before(&self, reg: VReg, stage: &Stage, state: &State) -> bool {
        let short = &self.checks.short_before;
        let is_new = stage.input.machine().is_some_and(|input| !input.vregs.is_valid(reg));
        match state.pass().allocation() {
            Some(code) => short.contains(&code.homes.original(reg)),
            None => short.contains(&reg) || is_new && !short.is_empty(),
        }
    }

    /// Whether the code reads the same values as the input of the pass that computed the intervals.
    fn agrees_with_first_holder(&self, stage: &Stage, change: &Change<'_>) -> Option<bool> {
        let position = self.stages.iter().position(|other| std::ptr::eq(other, stage))?;
        let first = self.stages[..=position].iter().rfind(|earlier| !inherits_intervals(earlier))?;
        first.kind.filter(|kind| kind.proof == Proof::Values && !std::ptr::eq(first, stage))?;
        let findings = check::change(&Change { before: first.input.code(), ..*change });
        Some(findings.iter().all(|found| found.check != check::VALUES))
    }
}
