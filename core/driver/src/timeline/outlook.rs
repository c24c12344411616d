//! Parts of an explanation that only the steps before and after it can give.

use super::Timeline;
use crate::analysis::slots::Slot;
use crate::explain::{Line, Mark, Part, explain};
use crate::pass::Decision;
use crate::pass::coalescer::{self, Fate};
use crate::pass::greedy::{self, BUDGETS};

impl Timeline {
    /// What becomes of the copy that the current step refuses.
    pub(super) fn refusal_part(&self) -> Option<Part> {
        let Decision::Coalescer(decision) = self.decision()? else { return None };
        let coalescer::Decision::Copy(decision) = &**decision else { return None };
        let (Fate::Refused { retry }, copy) = (decision.fate, decision.turn.copy) else { return None };
        let stage = self.stage()?;
        let last =
            self.steps_on(copy).into_iter().rfind(|step| (self.step() + 1..stage.steps.end).contains(step));
        let survives = stage.output().and_then(|state| Some(state.machine()?.block_of(copy).is_some()));
        let text = match (last, survives) {
            (Some(step), _) => format!("The copy stays for now. Its last attempt is step {step}."),
            (None, Some(false)) => "The copy stays for now. It goes with another, in a later step.".into(),
            (None, None) if retry => "The copy stays for now. The run ends before it is tried again.".into(),
            (None, _) => "The copy stays.".into(),
        };
        let slot = self.before().pass().intervals().map(|live| live.slots.of(copy));
        let slot = slot.filter(|&slot| slot != Slot::INVALID).map(Slot::reg);
        let line = Line::new(text).marked(Mark { inst: Some(copy), slot, ..Mark::default() });
        Some(Part { title: "Result".into(), lines: vec![line] })
    }

    /// If the allocator gives up at the current step: how many registers it had, and what held each in the
    /// step before, which changed nothing.
    pub(super) fn shortage_parts(&self) -> Option<Vec<Part>> {
        let (stage, turn) = (self.stage_of(self.step())?, self.step() - 1);
        self.summary_of(turn).filter(|turn| turn.outcome == greedy::Fate::OutOfRegisters.outcome())?;
        let before = self.replay(stage, self.kept_state(stage, turn - 1).clone(), turn - 1);
        let after = self.replay(stage, before.clone(), turn);
        let decision = after.decision.as_ref()?;
        let Decision::Greedy(greedy) = decision else { return None };
        let greedy::Decision::Turn(turn) = &**greedy else { return None };
        let set = BUDGETS.iter().filter_map(|option| self.flags.settings.options.get_key_value(option.name));
        let set: Vec<_> = set.map(|(name, value)| format!("`-{name}={value}`")).collect();
        let source = if set.is_empty() { "the target's own limits".into() } else { set.join(" and ") };
        let text = format!("With {source}, its class has {} to hand out.", turn.standing.candidates.len());
        let budget = Part { title: "The budget".into(), lines: vec![Line::new(text)] };
        Some([budget].into_iter().chain(explain(decision, before.pass(), after.pass()).parts).collect())
    }
}
