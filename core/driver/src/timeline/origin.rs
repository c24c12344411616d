//! Where an instruction came from, and where "Why?" leads.

use super::flags::COALESCER;
use super::{State, Timeline};
use crate::explain::{Line, Part};
use crate::mir::{Inst, Reg, print};
use crate::tables::Opcode;

impl Timeline {
    /// Where "Why?" leads from the current step, for a register, an instruction, or a register at one.
    pub fn why_selected(&self, reg: Option<Reg>, inst: Option<Inst>) -> Option<usize> {
        if self.after().machine().is_none() {
            return self.decisions_on(inst?, true).next_back();
        }
        self.why_ends_differ(inst).or_else(|| self.why_placed(reg, inst)).or_else(|| self.why(inst?))
    }

    /// The decision on `inst`. From that decision, and if there is none, the step that made it.
    pub fn why(&self, inst: Inst) -> Option<usize> {
        let decision = self.last_decision_on(inst);
        decision.filter(|&step| step != self.step()).or_else(|| self.origin_of(inst)).or(decision)
    }

    /// The step that added `inst` to machine code, or made a copy of it in place.
    pub fn origin_of(&self, inst: Inst) -> Option<usize> {
        let is_copy = |state: &State| Some(state.machine()?.insts.get(inst)?.opcode == Opcode::COPY);
        let makers = self.stages.iter().filter(|stage| {
            is_copy(stage.input()) == Some(false) && stage.output().and_then(is_copy) == Some(true)
        });
        let is_on_it = |&step: &usize| self.summary_of(step).is_some_and(|step| step.inst == Some(inst));
        self.birth_of(inst).or_else(|| makers.flat_map(|stage| stage.steps.clone()).find(is_on_it))
    }

    pub(crate) fn birth_of(&self, inst: Inst) -> Option<usize> {
        let step = 1 + self.inst_counts.partition_point(|&count| count <= inst.as_u32());
        let input = self.stages[self.stage_of(step)?].input().machine()?;
        Some(step).filter(|&step| step <= self.inst_counts.len() && !input.insts.is_valid(inst))
    }

    /// For a step of the coalescer on a copy that an earlier pass made.
    pub(super) fn origin_part(&self) -> Option<Part> {
        self.stage().filter(|stage| stage.name == COALESCER)?;
        let step = self.origin_of(self.summary()?.inst?)?;
        let stage = &self.stages[self.stage_of(step)?];
        let (function, cause) = (stage.input().machine()?, self.summary_of(step)?.inst?);
        function.insts.get(cause).filter(|_| stage.name != COALESCER)?;
        let text = format!(
            "`{}` made this copy in step {step}, for `{}`.",
            stage.name,
            print::inst_excerpt(function, cause)
        );
        Some(Part { title: "Origin".into(), lines: vec![Line::new(text)] })
    }
}
