//! Finding steps in the log.

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

use super::{Entity, Timeline};
use crate::mir::Inst;
use crate::pass::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// A step passes if it meets every condition that is set. The default lets all through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub changes_code: bool,
    /// Any of these, by name.
    pub outcomes: Vec<String>,
    pub touching: Option<Touching>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touching {
    pub entity: Entity,
    /// What it was called when the user chose it.
    pub name: String,
}

/// The steps on each instruction, as a list that ends in 0.
pub(super) struct Subjects {
    first: SecondaryMap<Inst, u32>,
    next: Vec<u32>,
}

impl Subjects {
    fn of(log: &[Summary]) -> Subjects {
        let (mut first, mut next) = (SecondaryMap::new(), vec![0; log.len() + 1]);
        for step in (1..=log.len()).rev() {
            if let Some(inst) = log[step - 1].inst {
                next[step] = std::mem::replace(&mut first[inst], step as u32);
            }
        }
        Subjects { first, next }
    }
}

impl Timeline {
    /// The numbers of the steps that pass `filter`, in order.
    pub fn matching(&self, filter: &Filter) -> impl DoubleEndedIterator<Item = usize> {
        (1..=self.last_step()).filter(self.test_for(filter))
    }

    /// The nearest step beyond `from` that passes `filter`.
    pub fn find(&self, from: usize, direction: Direction, filter: &Filter) -> Option<usize> {
        let (passes, end) = (self.test_for(filter), self.last_step() + 1);
        match direction {
            Direction::Forwards => (from.saturating_add(1)..end).find(passes),
            Direction::Backwards => (1..from.min(end)).rfind(passes),
        }
    }

    fn test_for(&self, filter: &Filter) -> impl Fn(&usize) -> bool {
        let trail = filter.touching.as_ref().map(|touching| self.steps_touching(touching.entity));
        move |step| {
            let outcome = self.log[step - 1].outcome;
            (!filter.changes_code || outcome.changes_code)
                && (filter.outcomes.is_empty() || filter.outcomes.iter().any(|name| name == outcome.name))
                && trail.as_ref().is_none_or(|trail| trail.binary_search(step).is_ok())
        }
    }

    /// The steps whose subject is `inst`, of IR or of machine code.
    pub(super) fn decisions_on(&self, inst: Inst, is_ir: bool) -> impl DoubleEndedIterator<Item = usize> {
        self.steps_on(inst).into_iter().filter(move |&step| self.is_about_ir(step) == is_ir)
    }

    /// A report asks this at every step, so a run that has ended keeps an index.
    pub(super) fn steps_on(&self, inst: Inst) -> Vec<usize> {
        if !self.is_finished() {
            return (1..=self.last_step()).filter(|&step| self.log[step - 1].inst == Some(inst)).collect();
        }
        let Subjects { first, next } = self.subjects.get_or_init(|| Subjects::of(&self.log));
        let steps = std::iter::successors(Some(first[inst]), |&step| next.get(step as usize).copied());
        steps.take_while(|&step| step > 0).map(|step| step as usize).collect()
    }

    /// The step that says why the machine instruction `inst` ended as it did. For a copy that outlived the
    /// coalescer, that is the coalescer's last word on it, whatever later passes did.
    pub fn last_decision_on(&self, inst: Inst) -> Option<usize> {
        let by_coalescer = |&step: &usize| {
            self.stage_of(step).is_some_and(|stage| self.stages[stage].name == super::flags::COALESCER)
        };
        let decisions = || self.decisions_on(inst, false);
        decisions().rfind(by_coalescer).or_else(|| decisions().next_back())
    }
}
