//! Where the intervals on each side of a step come from.
//!
//! The passes that leave SSA keep none, and computing a large function's takes many times as long as a step
//! may. Then only those that get a column are computed, and the pressure is that of an earlier state.

use crate::analysis::live::PartialIntervals;
use crate::mir::VReg;
use crate::sheet::Side;
use crate::subject::Subject;
use crate::timeline::{Stage, State};

/// Up to this size all intervals are computed at each step.
const MOST_INSTS: usize = 15_000;

#[derive(Default)]
pub struct Intervals {
    /// By stage and step. One side of a step is often a side of the next too.
    partial: Vec<((usize, usize), PartialIntervals)>,
}

/// If the current step gets only some of its intervals: the input of the first of the passes up to it that keep none.
pub fn stand_in(subject: Subject<'_>) -> Option<&State> {
    let begun = &subject.timeline.stages()[..=subject.timeline.stage_of(subject.timeline.step())?];
    let lacks_them = |stage: &&Stage| {
        let is_large = stage.input().machine().is_some_and(|function| function.insts.len() > MOST_INSTS);
        is_large && stage.kind.is_some() && stage.start().pass().intervals().is_none()
    };
    begun.iter().rev().take_while(lacks_them).last().map(Stage::input)
}

/// The states that are drawn, each with its key in `Intervals::partial`.
fn states(subject: Subject<'_>) -> impl Iterator<Item = ((usize, usize), &State)> {
    let (timeline, step) = (subject.timeline, subject.timeline.step());
    let stage = timeline.stage_of(step).unwrap_or(0);
    let before = subject.before().map(|_| ((stage, step - 1), timeline.before()));
    before.into_iter().chain([((stage, step), timeline.after())])
}

impl Intervals {
    /// Must come first at each step.
    pub fn turn_to(&mut self, subject: Subject<'_>) {
        let mut old = std::mem::take(&mut self.partial);
        for (key, state) in states(subject).filter(|_| stand_in(subject).is_some()) {
            let new =
                || Some(PartialIntervals::new(state.machine()?, subject.timeline.flags().settings.bugs));
            let kept = old.extract_if(.., |(known, _)| *known == key).next().map(|(_, kept)| kept);
            self.partial.extend(kept.or_else(new).map(|partial| (key, partial)));
        }
    }

    /// `state` is before or after the step.
    pub fn side<'a>(&'a self, subject: Subject<'_>, state: &'a State) -> Option<Side<'a>> {
        let partial = states(subject).zip(&self.partial).find(|((_, own), _)| std::ptr::eq(*own, state));
        let live = match partial {
            Some((_, (_, partial))) => partial.intervals(),
            None => state.intervals()?.ok()?,
        };
        Some(Side { function: state.machine()?, live })
    }

    pub fn is_partial(&self) -> bool {
        !self.partial.is_empty()
    }

    /// `regs` are before and after the step. If that changes nothing, only the latter count.
    pub fn has(&self, regs: &[Vec<VReg>; 2]) -> bool {
        let mut sides = self.partial.iter().rev().zip(regs.iter().rev());
        sides.all(|((_, partial), regs)| regs.iter().all(|&reg| partial.has(reg)))
    }

    pub fn add(&mut self, subject: Subject<'_>, [before, after]: &[Vec<VReg>; 2]) {
        let sides = [(subject.timeline.after(), after), (subject.timeline.before(), before)];
        for ((_, partial), (state, regs)) in self.partial.iter_mut().rev().zip(sides) {
            state.machine().into_iter().for_each(|function| partial.add(function, regs));
        }
    }
}
