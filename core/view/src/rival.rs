//! In a comparison: what differs from the other run at the same step.

use crate::analysis::live::LiveIntervals;
use crate::listing::Row;
use crate::mir::{Inst, VReg};
use crate::paste::Difference;
use crate::subject::Subject;
use crate::{Selection, code};

/// Once more than this many things differ the runs have parted, and no one of them is the point.
const FEW: usize = 4;

/// What the other run has for an instruction, if it is not the same: its text, or none.
pub fn other_text(subject: Subject<'_>, inst: Inst) -> Option<Option<String>> {
    let other = subject.other?.after().code();
    let text = |code| code::block_of(code, inst).map(|_| subject.inst_text(code, inst));
    let theirs = text(other);
    (code::is_same_language(other, subject.after()) && theirs != text(subject.after())).then_some(theirs)
}

/// The rows that differ, if they are few.
pub fn rows(subject: Subject<'_>, rows: &[Row]) -> Vec<Selection> {
    let other = subject.other.and_then(|other| other.after().machine());
    let Some(functions) = subject.after().machine().zip(other).map(<[_; 2]>::from) else { return Vec::new() };
    let differs = |&inst: &Inst| {
        let [ours, theirs] = functions.map(|function| {
            let is_there = function.has_inst(inst);
            is_there.then(|| (function.opcode(inst), function.operands(inst)))
        });
        ours != theirs
    };
    let found = rows.iter().filter_map(|row| row.inst()).filter(differs).take(FEW + 1);
    Some(found.map(Selection::of_inst).collect::<Vec<_>>())
        .filter(|found| found.len() <= FEW)
        .unwrap_or_default()
}

/// Where the intervals after the step differ: in all registers if those are few, and else in the step's.
pub fn intervals(subject: Subject<'_>) -> Vec<Difference> {
    let both = || -> Option<[&LiveIntervals; 2]> {
        let theirs = subject.other?.after().intervals()?.ok()?;
        Some([subject.timeline.after().intervals()?.ok()?, theirs])
            .filter(|[ours, _]| ours.slots.end() == theirs.slots.end())
    };
    let Some([ours, theirs]) = both() else { return Vec::new() };
    let differing = ours.iter().filter(|&(reg, own)| own != theirs.of(reg)).map(|(reg, _)| reg);
    let mut regs: Vec<VReg> = differing.collect();
    if regs.len() > FEW {
        let own = subject.timeline.summary().map(|step| step.regs);
        regs.retain(|&reg| own.is_some_and(|own| own.contains(&reg.into())));
    }
    regs.into_iter()
        .flat_map(|reg| Difference::between(reg, ours.of(reg), theirs.of(reg), &|slot| slot))
        .collect()
}
