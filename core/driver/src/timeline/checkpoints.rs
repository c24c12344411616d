//! States kept from inside passes, so that a seek replays little.
//!
//! They are spaced by running time, since steps differ in cost by orders of magnitude. When they
//! outgrow the budget, the one that saves the least time goes, and later ones are spaced as widely.

use std::rc::Rc;

use cranelift_entity::EntityRef;

use super::State;
use crate::paged::Paged;
use crate::pass::CodeRef;

const BUDGET_BYTES: usize = 512 << 20;
const CLOSEST_SPACING_MS: f64 = 50.0;

struct Checkpoint {
    state: Rc<State>,
    stage: usize,
    /// The time of a replay from the checkpoint before it, or from the start of its pass.
    replay_ms: f64,
    /// Those that it does not share with the checkpoint before it.
    bytes: usize,
}

pub(super) struct Checkpoints {
    /// In order of their steps.
    kept: Vec<Checkpoint>,
    spacing_ms: f64,
    budget_bytes: usize,
}

impl Default for Checkpoints {
    fn default() -> Checkpoints {
        Checkpoints { kept: Vec::new(), spacing_ms: CLOSEST_SPACING_MS, budget_bytes: BUDGET_BYTES }
    }
}

impl Checkpoints {
    pub fn is_due(&self, replay_ms: f64) -> bool {
        replay_ms >= self.spacing_ms
    }

    pub fn add(&mut self, state: Rc<State>, stage: usize, replay_ms: f64) {
        self.kept.push(Checkpoint { state, stage, replay_ms, bytes: 0 });
        self.weigh(self.kept.len() - 1);
        while self.kept.len() > 2 && self.kept.iter().map(|it| it.bytes).sum::<usize>() > self.budget_bytes {
            self.drop_least_useful();
        }
    }

    pub fn forget_stage(&mut self, stage: usize) {
        self.kept.retain(|checkpoint| checkpoint.stage != stage);
    }

    fn weigh(&mut self, at: usize) {
        let earlier = self.kept[..at].last().map(|earlier| &*earlier.state);
        self.kept[at].bytes = estimated_bytes(&self.kept[at].state, earlier);
    }

    fn drop_least_useful(&mut self) {
        let gaps = self.kept.windows(2).map(|pair| pair[0].replay_ms + pair[1].replay_ms);
        let Some((at, gap)) = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        self.kept.remove(at);
        self.kept[at].replay_ms = gap;
        self.weigh(at);
        self.spacing_ms = self.spacing_ms.max(gap);
    }

    /// The last checkpoint of `stage` at or before `step`.
    pub fn by(&self, stage: usize, step: usize) -> Option<&Rc<State>> {
        let count = self.kept.partition_point(|checkpoint| checkpoint.state.step <= step);
        self.kept[..count].last().filter(|last| last.stage == stage).map(|last| &last.state)
    }
}

/// The function and what a pass keeps beside it, without the pages that `earlier` has too.
fn estimated_bytes(state: &State, earlier: Option<&State>) -> usize {
    fn own<K: EntityRef, V: Clone>(table: &Paged<K, V>, earlier: Option<&Paged<K, V>>) -> usize {
        earlier.map_or(table.len(), |earlier| table.unshared_keys(earlier).count())
    }
    4096 + match state.code() {
        CodeRef::Ir(function) => 256 * (function.values.len() + function.blocks.len()),
        CodeRef::Machine(function) => {
            let old = earlier.and_then(State::machine);
            let old_intervals = earlier.and_then(|earlier| earlier.pass().intervals()).map(|it| it.table());
            let intervals = state.pass().intervals().map_or(0, |live| own(live.table(), old_intervals));
            let flat =
                24 * function.operand_pool_len() + 16 * function.insts.len() + 32 * function.blocks.len();
            flat + 48 * own(&function.insts, old.map(|old| &old.insts))
                + 224 * own(&function.blocks, old.map(|old| &old.blocks))
                + 160 * intervals.max(own(&function.vregs, old.map(|old| &old.vregs)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bug::Bugs;
    use crate::pass::Code;

    #[test]
    fn a_long_run_keeps_to_the_budget_and_stays_evenly_covered() {
        let state = |step| {
            let mut state = State::still(Code::Ir(Box::default()), Bugs::default());
            state.step = step;
            Rc::new(state)
        };
        let mut checkpoints =
            Checkpoints { budget_bytes: 8 * estimated_bytes(&state(0), None), ..Checkpoints::default() };
        let mut replay_ms = 0.0;
        for step in 1..=100_000 {
            replay_ms += 1.0;
            if checkpoints.is_due(replay_ms) {
                checkpoints.add(state(step), 0, std::mem::take(&mut replay_ms));
            }
        }
        assert_eq!(checkpoints.kept.len(), 8);
        let replayed = |step: usize| step - checkpoints.by(0, step).map_or(0, |state| state.step);
        assert!((1..=100_000).map(replayed).max().unwrap() < 100_000 / 4);
        assert!(checkpoints.by(1, 100_000).is_none(), "another pass cannot start from these");
    }
}
