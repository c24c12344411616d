//! Which allocation a step shows, and what the step did to it.

use crate::analysis::live::LiveFunction;
use crate::mir::VReg;
use crate::pass::greedy::{Cut, Decision, Fate, Turn};
use crate::subject::Subject;
use crate::tables::PhysReg;
use crate::timeline::Timeline;

#[derive(Clone, Copy)]
pub struct Allocation<'a> {
    pub before: &'a LiveFunction,
    pub after: &'a LiveFunction,
    /// What its pass ends with, once that is known.
    pub last: Option<&'a LiveFunction>,
    /// If the step's own code has no allocation: the stage that begins with this one.
    pub borrowed_from: Option<usize>,
}

impl<'a> Allocation<'a> {
    pub fn at(timeline: &'a Timeline) -> Option<Allocation<'a>> {
        let (stages, stage) = (timeline.stages(), timeline.stage_of(timeline.step()).unwrap_or(0));
        let last = |stage: usize| stages[stage].output()?.pass().allocation();
        let sides = timeline.before().pass().allocation().zip(timeline.after().pass().allocation());
        if let Some((before, after)) = sides {
            return Some(Allocation { before, after, last: last(stage), borrowed_from: None });
        }
        let mut earlier = stages.iter().enumerate().take(stage + 1).rev();
        let (stage, code) = earlier.find_map(|(at, stage)| Some((at, stage.start().pass().allocation()?)))?;
        Some(Allocation { before: code, after: code, last: last(stage), borrowed_from: Some(stage) })
    }

    /// The parts of a decision speak of the state before it.
    pub fn shown(self, subject: Subject<'_>) -> &'a LiveFunction {
        if subject.request.part.is_some() { self.before } else { self.after }
    }
}

/// The registers that the step put somewhere.
pub fn arrivals(subject: Subject<'_>) -> Vec<VReg> {
    match subject.allocator_decision() {
        Some(Decision::Turn(turn)) => vec![turn.reg],
        Some(Decision::Recoloured { moves, .. }) => moves.iter().map(|it| it.reg).collect(),
        _ => copy_ends(subject),
    }
}

/// The virtual registers of the copy that a later pass looks at, which are marked as arrivals are.
fn copy_ends(subject: Subject<'_>) -> Vec<VReg> {
    let ends = Allocation::at(subject.timeline).zip(subject.focus().inst).map(|(allocation, inst)| {
        let function = &allocation.after.function;
        let operands = function.insts.is_valid(inst).then(|| function.reg_operands(inst));
        operands.into_iter().flatten().filter_map(|it| it.reg.vreg()).collect()
    });
    ends.unwrap_or_default()
}

/// The registers that the step evicted or moved, each with the place that it had.
pub fn departures(subject: Subject<'_>) -> Vec<(VReg, PhysReg)> {
    match subject.allocator_decision() {
        Some(Decision::Turn(turn)) => turn.notes.evicted.clone(),
        Some(Decision::Recoloured { moves, .. }) => moves.iter().map(|it| (it.reg, it.from)).collect(),
        _ => Vec::new(),
    }
}

/// The candidate to look at first: the one that won, or else the one that was tried first.
pub fn favourite(turn: &Turn) -> Option<PhysReg> {
    turn.fate.phys().or(turn.standing.candidates.first().map(|&(phys, _)| phys))
}

/// The register that a part of a split is meant for.
pub fn split_for(turn: &Turn) -> Option<PhysReg> {
    match turn.fate {
        Fate::Split(Cut::Region(phys)) => phys,
        Fate::Split(Cut::ForHint(phys) | Cut::ToSpareCalleeSaved(phys) | Cut::Local(phys)) => Some(phys),
        _ => None,
    }
}
