//! Which step of the allocator put a value where it is, and which step before that sent it to the queue.

use super::{Stage, State, Timeline};
use crate::analysis::live::LiveFunction;
use crate::explain::{Line, Part};
use crate::mir::{Function, Inst, Reg, VReg, print};
use crate::pass::greedy::{self, Fate};
use crate::pass::rewriter::{self, CopyFate};
use crate::pass::{Decision, Proof, Summary};
use crate::tables::PhysReg;

impl Stage {
    /// Whether it is a round of `greedy`.
    pub(crate) fn assigns_registers(&self) -> bool {
        self.kind.is_some_and(|kind| kind.proof == Proof::Allocation && kind.name != crate::check::REWRITER)
    }
}

impl Timeline {
    /// The decision that made `inst`, if it is spill code or a split's copy, or else the one that placed `reg`.
    /// From there, and from each step on the way, the one before it, as far as an eviction.
    pub(super) fn why_placed(&self, reg: Option<Reg>, inst: Option<Inst>) -> Option<usize> {
        let birth =
            inst.and_then(|inst| self.birth_of(inst)).filter(|&step| self.allocator_at(step).is_some());
        // Before the allocator has run, "Why?" is about the pass at hand.
        let mut begun = self.stages.iter().filter(|stage| stage.steps.start <= self.step());
        let folded =
            || begun.find_map(|stage| self.spill_folded_into(stage, inst.filter(|_| reg.is_none())?));
        let decision = birth.or_else(folded).or_else(|| self.decision_on_reg(reg?, inst))?;
        let is_on_the_way =
            self.step() == decision || self.step() < decision && self.shares_original(decision);
        self.step_that_queued().filter(|_| is_on_the_way).or(Some(decision))
    }

    /// If this round of allocation made `inst` access a stack slot in place of a register: the spill of that.
    pub(crate) fn spill_folded_into(&self, round: &Stage, inst: Inst) -> Option<usize> {
        let (old, end) = (round.input().machine()?, round.output()?.pass().allocation()?);
        if !round.assigns_registers()
            || !old.has_inst(inst)
            || !end.function.has_inst(inst)
            || old.opcode(inst) == end.function.opcode(inst)
        {
            return None;
        }
        let originals = |function: &Function| {
            let regs = function.reg_operands(inst).filter_map(|operand| operand.reg.vreg());
            regs.map(|reg| end.homes.original(reg)).collect::<Vec<_>>()
        };
        let left = originals(&end.function);
        let gone = originals(old).into_iter().find(|reg| !left.contains(reg))?;
        let spills_it = |step: &Summary| {
            step.outcome == Fate::Spilled.outcome()
                && step.regs[0].vreg().is_some_and(|reg| end.homes.original(reg) == gone)
        };
        round.steps.clone().find(|&step| self.summary_of(step).is_some_and(spills_it))
    }

    /// From the step in which the rewriter keeps the copy `inst`: the later of the decisions on its ends,
    /// which could have followed the other.
    pub(super) fn why_ends_differ(&self, inst: Option<Inst>) -> Option<usize> {
        match *self.decision()? {
            Decision::Rewriter(rewriter::Decision::Copy { copy, ends, fate: CopyFate::Stays })
                if inst == Some(copy) =>
            {
                ends.iter().filter_map(|end| self.decision_on_reg(end.reg, None)).max()
            }
            _ => None,
        }
    }

    /// For a step of the allocator on a register that an earlier step sent to the queue.
    pub(super) fn queue_part(&self) -> Option<Part> {
        let step = self.step_that_queued()?;
        let (cause, function) = (self.summary_of(step)?, self.before().machine()?);
        let [other, phys] = cause.regs.map(|reg| print::reg(function, reg));
        let is = |fate: Fate| cause.outcome == fate.outcome();
        let text = match () {
            _ if is(Fate::Evicts(PhysReg::NONE)) => {
                format!("`{other}` evicted it in step {step}, to take `{phys}`.")
            }
            _ if is(Fate::Deferred) => format!("It was deferred in step {step}."),
            _ => format!("It joined the queue in step {step}, when `{other}` was {}.", cause.outcome.name),
        };
        Some(Part { title: "Origin".into(), lines: vec![Line::new(text)] })
    }

    fn allocator_at(&self, step: usize) -> Option<&Stage> {
        Some(&self.stages[self.stage_of(step)?]).filter(|stage| stage.assigns_registers())
    }

    fn step_that_queued(&self) -> Option<usize> {
        let greedy::Decision::Turn(turn) = greedy_decision(self.decision()?)? else { return None };
        Some(self.stage()?.steps.start + turn.standing.queued_in.checked_sub(1)? as usize)
    }

    /// Whether the current step and the `later` one are about parts of one register.
    fn shares_original(&self, later: usize) -> bool {
        let original = |step: usize| {
            let homes = &self.allocator_at(later)?.output()?.pass().allocation()?.homes;
            Some(homes.original(self.summary_of(step)?.regs[0].vreg()?))
        };
        self.stage_of(later) == self.stage_of(self.step()) && original(later) == original(self.step())
    }

    /// Before allocation has begun, "Why?" is about the pass at hand.
    fn decision_on_reg(&self, reg: Reg, inst: Option<Inst>) -> Option<usize> {
        let begun = 0..=self.stage_of(self.step())?;
        begun.rev().filter(|&stage| self.stages[stage].assigns_registers()).find_map(|stage| {
            let state = self.stages[stage].output().unwrap_or(self.after());
            let reg = reg.vreg().or_else(|| holder(state.pass().allocation()?, reg.phys()?, inst?))?;
            self.last_move(stage, reg, state)
        })
    }

    /// The last turn of `reg`, unless a recolouring moved it after that.
    fn last_move(&self, stage: usize, reg: VReg, end: &State) -> Option<usize> {
        let steps = self.stages[stage].steps.clone();
        let is_turn = |&step: &usize| {
            self.summary_of(step).is_some_and(|it| it.regs[0] == reg.into() && !is_late(it.outcome))
        };
        let turn = steps.clone().rfind(is_turn)?;
        let home = |state: &State| state.pass().allocation()?.homes.phys(reg);
        if home(end) == self.summary_of(turn)?.regs[1].phys() {
            return Some(turn);
        }
        let (mut state, last) = (self.kept_state(stage, turn).clone(), home(end));
        let has_arrived = |&step: &usize| {
            state = self.replay(stage, std::mem::replace(&mut state, self.input.clone()), step);
            home(&state) == last
        };
        (turn..=end.step).find(has_arrived).or(Some(turn))
    }
}

fn greedy_decision(decision: &Decision) -> Option<&greedy::Decision> {
    if let Decision::Greedy(decision) = decision { Some(decision) } else { None }
}

fn is_late(outcome: &crate::pass::Outcome) -> bool {
    [&greedy::Decision::RECOLOURED, &greedy::Decision::HOISTED].contains(&outcome)
}

/// The virtual register that is in `phys` at `inst`: one of its operands, or else one that is live across it.
fn holder(code: &LiveFunction, phys: PhysReg, inst: Inst) -> Option<VReg> {
    let (function, tables) = (&code.function, code.function.tables());
    function.insts.get(inst).filter(|data| !data.is_debug())?;
    function.block_of(inst)?;
    let is_there = |&reg: &VReg| code.homes.phys(reg).is_some_and(|home| tables.regs_overlap(home, phys));
    let named = function.reg_operands(inst).filter_map(|operand| operand.reg.vreg()).find(is_there);
    let slot = code.slots().of(inst);
    let across = |unit| Some(code.matrix.occupants_between(unit, slot, slot.dead()).first()?.reg);
    named.or_else(|| tables.units(phys).find_map(across))
}
