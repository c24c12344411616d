//! The current step, and how its two states are reached.
//!
//! The states on either side of the current step are live passes, which a move forwards runs on in
//! place. A move backwards starts from a copy, so a long replay leaves states behind it, ever closer
//! together as it nears its end.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Stage, State, Timeline};
use crate::explain::{Explanation, Part, explain, explain_failure};
use crate::pass::{Decision, Detail, Summary};

/// How far replaying beats copying.
const NEAR_STEPS: usize = 16;
const MOST_BEHIND: usize = 8;

pub(super) struct Cursor {
    step: usize,
    before: Rc<State>,
    after: Rc<State>,
    /// In order of their steps.
    behind: Vec<Rc<State>>,
    explanation: OnceCell<Explanation>,
}

impl Cursor {
    pub fn on_input(input: &Rc<State>) -> Cursor {
        Cursor::new(0, input.clone(), input.clone(), Vec::new())
    }

    fn new(step: usize, before: Rc<State>, after: Rc<State>, behind: Vec<Rc<State>>) -> Cursor {
        Cursor { step, before, after, behind, explanation: OnceCell::new() }
    }
}

impl Timeline {
    pub fn step(&self) -> usize {
        self.cursor.step
    }

    /// The pass that made the current step; `None` on step 0.
    pub fn stage(&self) -> Option<&Stage> {
        self.stage_of(self.step()).map(|stage| &self.stages[stage])
    }

    /// On step 0 and on a failure, the same state as `after`.
    pub fn before(&self) -> &State {
        &self.cursor.before
    }

    pub fn after(&self) -> &State {
        &self.cursor.after
    }

    /// `None` on step 0.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary_of(self.step())
    }

    /// `None` on step 0, on a failure and in a pasted log.
    pub fn decision(&self) -> Option<&Decision> {
        self.after().decision.as_ref().filter(|_| self.after().step == self.step())
    }

    /// Rendered at the first call on each step.
    pub fn explanation(&self) -> &Explanation {
        self.cursor.explanation.get_or_init(|| match self.decision() {
            Some(decision) => {
                let mut explanation = explain(decision, self.before().pass(), self.after().pass());
                explanation.parts.extend(self.refusal_part());
                explanation.parts.extend(self.origin_part().or_else(|| self.queue_part()));
                explanation
            }
            None if self.is_from_log()
                && let Some(stage) = self.stage_of(self.step()) =>
            {
                self.explain_dump(stage)
            }
            None if let Some(explanation) = self.explain_ending() => explanation,
            None => Explanation {
                headline: self.headline_without_decision(),
                parts: self.shortage_parts().unwrap_or_else(|| Vec::from_iter(self.failure_part())),
            },
        })
    }

    fn failure_part(&self) -> Option<Part> {
        let failure = self.stage()?.failure.as_ref().filter(|_| self.step() == self.last_step())?;
        explain_failure(failure, self.after().pass())
    }

    /// For when more is known about the step.
    pub(super) fn forget_explanation(&mut self) {
        self.cursor.explanation.take();
    }

    fn headline_without_decision(&self) -> String {
        let Some((stage, summary)) = self.stage().zip(self.summary()) else {
            return "The input, before any pass.".to_owned();
        };
        match &stage.failure {
            Some(failure) if self.step() == self.last_step() => {
                format!("`{}` fails: {}", stage.name, failure.message)
            }
            _ => format!("`{}`: {}.", stage.name, summary.outcome.name),
        }
    }

    /// Moves to `step`, or to the last one if there are fewer.
    pub fn seek(&mut self, step: usize) {
        let step = step.min(self.last_step());
        if step == self.step() {
            return;
        }
        let old = std::mem::replace(&mut self.cursor, Cursor::on_input(&self.input));
        let Some(stage) = self.stage_of(step) else { return };
        self.cursor = match &self.stages[stage] {
            Stage { kind: None, start, end: Some(end), .. } => {
                Cursor::new(step, start.clone(), end.clone(), Vec::new())
            }
            _ if self.stage_of(old.step) == Some(stage) => {
                self.reach(stage, step, vec![old.before, old.after], old.behind)
            }
            _ => self.reach(stage, step, Vec::new(), Vec::new()),
        };
    }

    /// Like `seek`, for one of many steps that are visited in order. It runs the passes on in place.
    pub(crate) fn run_on_to(&mut self, step: usize) {
        while self.stage_of(step) == self.stage_of(self.step()) && self.step() + NEAR_STEPS < step {
            self.seek(self.step() + NEAR_STEPS);
        }
        self.seek(step);
    }

    /// `spare` holds states of `stage` that may be used up.
    fn reach(
        &self,
        stage: usize,
        step: usize,
        mut spare: Vec<Rc<State>>,
        mut behind: Vec<Rc<State>>,
    ) -> Cursor {
        behind.retain(|state| state.step < step);
        let kept = self.kept_state(stage, step - 1);
        let kept = behind.last().filter(|state| state.step > kept.step).unwrap_or(kept);
        let mut from = take_latest(&mut spare, |state| (kept.step..step).contains(&state.step))
            .unwrap_or_else(|| kept.clone());
        while step - from.step > if self.is_slow(from.step, step) { 2 } else { NEAR_STEPS } {
            let distance = step - from.step;
            let nearer = step - distance / if distance > NEAR_STEPS { 6 } else { 2 };
            from = self.replay(stage, from, nearer);
            behind.push(from.clone());
        }
        behind.drain(..behind.len().saturating_sub(MOST_BEHIND));
        let before = self.replay(stage, from, step - 1);
        if self.stages[stage].failure.is_some() && step == self.last_step() {
            return Cursor::new(step, before.clone(), before, behind);
        }
        let leads_here = |state: &State| match step.checked_sub(state.step) {
            Some(0) => state.decision.is_some(),
            Some(distance) => distance <= NEAR_STEPS && !self.is_slow(state.step, step - 1),
            None => false,
        };
        let from = take_latest(&mut spare, leads_here).unwrap_or_else(|| before.clone());
        Cursor::new(step, before, self.replay(stage, from, step), behind)
    }

    /// Whether a replay between these states may pass a slow step.
    fn is_slow(&self, from: usize, to: usize) -> bool {
        let next = self.slow.partition_point(|steps| steps.end <= from + 1);
        from < to && self.slow.get(next).is_some_and(|steps| steps.start <= to)
    }

    /// The latest state of `stage` at or before `step` that outlives any seek.
    pub(super) fn kept_state(&self, stage: usize, step: usize) -> &Rc<State> {
        self.checkpoints.by(stage, step).unwrap_or(&self.stages[stage].start)
    }

    /// Runs `from` on to `step`, which the log says that it reaches without failing.
    pub(super) fn replay(&self, stage: usize, from: Rc<State>, step: usize) -> Rc<State> {
        if from.step >= step {
            return from;
        }
        let skipped = step - from.step - 1;
        let mut state = State::new(from.resume(), step, self.flags.settings.bugs);
        for _ in 0..skipped {
            state.pass.step(Detail::Summary).ok();
        }
        state.decision = state.pass.step(Detail::Full).ok().flatten().and_then(|step| step.decision);
        if self.stages[stage].end.as_ref().is_some_and(|end| end.step == step) {
            // A pass may tidy up as it ends, and its last step should show its output.
            state.pass.step(Detail::Summary).ok();
        }
        Rc::new(state)
    }
}

fn take_latest(states: &mut Vec<Rc<State>>, fits: impl Fn(&State) -> bool) -> Option<Rc<State>> {
    let latest = (0..states.len()).filter(|&at| fits(&states[at])).max_by_key(|&at| states[at].step)?;
    Some(states.swap_remove(latest))
}
