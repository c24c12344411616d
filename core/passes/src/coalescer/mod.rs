//! The register coalescer: removes copies by giving both ends one register.
//!
//! ```text
//! %a = V_MOV_B32_e32 1                 %b = V_MOV_B32_e32 1
//! %b = COPY %a                  =>
//! S_NOP 0, implicit %b                 S_NOP 0, implicit %b
//! ```
//!
//! A step takes the next copy from the `queue` and makes one `attempt` on it. The intervals are kept
//! up to date by each technique, never computed again, so they show what LLVM's would, slack included.
//! A refused copy changes nothing.

mod attempt;
mod commute;
mod copy_back;
mod decision;
mod hoist;
mod identity;
mod input;
mod join;
mod large;
mod late_update;
mod options;
mod pair;
mod queue;
mod remat;
mod reserved;
mod rewrite;
mod terminal;
mod trim;
mod undef_copy;
mod veto;

use std::collections::BTreeSet;

pub use decision::*;
pub use pair::{Mismatch, Move, Pair, Pairing, PhysPair, Side};

use super::{
    Code, CodeRef, Detail, Failure, Needs, Outcome, Pass, PassKind, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary,
};
use crate::analysis::live::{LiveFunction, LiveIntervals};
use crate::live_edit::{self, inflate, physical};
use crate::mir::{Inst, Property, Reg, VReg, print};
use crate::target::coalescing::JoinedWeights;
use options::{LARGE_ATTEMPTS, LARGE_SIZE, LATE_UPDATE};
use queue::Task;

pub const KIND: PassKind = PassKind {
    name: "register-coalescer",
    aliases: &[],
    title: "Register coalescer",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::MachineCode,
    proof: Proof::Values,
    picture: Picture::Lanes,
    options: options::ALL,
    start: Coalescer::start,
};

#[doc(alias = "RegisterCoalescer")]
#[derive(Clone)]
struct Coalescer {
    code: LiveFunction,
    queue: queue::Queue,
    regs: physical::PhysRegs,
    joined_weights: JoinedWeights,
    cut_off: large::CutOff,
    late_updates: late_update::LateUpdates,
    debug_values: join::DebugValues,
    /// Joined registers whose class may be narrower than their operands need.
    narrowed: BTreeSet<VReg>,
}

impl Coalescer {
    fn start(code: Code, settings: &Settings) -> Started {
        let mut code = live_edit::input::prepare(code, settings.bugs, input::problem_with)?;
        code.function.set_property(Property::IsSsa, false);
        Ok(Box::new(Coalescer {
            queue: queue::Queue::new(&code, settings)?,
            regs: physical::PhysRegs::new(&code.function),
            cut_off: large::CutOff::new(settings.number(&LARGE_SIZE)?, settings.number(&LARGE_ATTEMPTS)?),
            late_updates: late_update::LateUpdates::new(settings.number(&LATE_UPDATE)?),
            debug_values: join::DebugValues::new(&code),
            joined_weights: JoinedWeights::new(),
            narrowed: BTreeSet::new(),
            code,
        }))
    }

    fn take_turn(&mut self, turn: Turn, ends: Move, detail: Detail) -> Result<Step, Failure> {
        let block = self.code.function.block_of(turn.copy);
        let mut trace = Trace((detail == Detail::Full).then(Notes::default));
        let fate = self.attempt(turn.copy, ends, &mut trace)?;
        self.queue.report(turn, fate);
        let summary = Summary {
            outcome: fate.outcome(),
            inst: Some(turn.copy),
            block,
            regs: [ends.to.reg, ends.from.reg],
        };
        Ok(step(summary, trace.0.map(|notes| Decision::Copy(Box::new(CopyDecision { turn, fate, notes })))))
    }

    fn subrange_failure(&self, conflict: Conflict, pair: &Pair, ends: Move, copy: Inst) -> Failure {
        let [to, from, reg] =
            [ends.to.reg, ends.from.reg, conflict.reg.into()].map(|reg| print::reg(&self.code.function, reg));
        let Conflict { lanes, def, other_def, .. } = conflict;
        let switched = match self.code.bugs.loses_copy_chains() {
            true => {
                ". The bug switch changes two decisions: the copy chain is lost at an undefined lane, and the \
                 subrange then does not take the main ranges' verdict, as it does in LLVM 22"
            }
            false => "",
        };
        let values = pair.sides.map(|side| {
            let own = self.code.function.tables().reverse_compose_lanes(side.sub, lanes);
            (side.reg, own, if side.reg == conflict.reg { def } else { other_def })
        });
        let failure = Failure::new(format!(
            "couldn't join subrange {lanes} of `{to}` and `{from}`: their main ranges fit, but in these lanes \
             the value of `{reg}` at {def} conflicts with the one at {other_def}{switched}"
        ));
        Failure { values: values.into(), ..failure.at(Some(copy)) }
    }

    fn inflate_next(&mut self, detail: Detail) -> Option<Step> {
        let mut candidates = std::iter::from_fn(|| self.narrowed.pop_first());
        let (reg, (from, to)) =
            candidates.find_map(|reg| Some((reg, inflate::apply(&mut self.code, reg)?)))?;
        Some(register_step(&Decision::INFLATED, reg, Decision::Inflated { reg, from, to }, detail))
    }
}

fn step(summary: Summary, decision: Option<Decision>) -> Step {
    Step { summary, decision: decision.map(|decision| super::Decision::Coalescer(Box::new(decision))) }
}

fn register_step(outcome: &'static Outcome, reg: VReg, decision: Decision, detail: Detail) -> Step {
    let summary = Summary { outcome, inst: None, block: None, regs: [reg.into(), Reg::NONE] };
    step(summary, (detail == Detail::Full).then_some(decision))
}

impl Pass for Coalescer {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        loop {
            match self.queue.next(&self.code) {
                Task::Copy(turn, ends) => return self.take_turn(turn, ends, detail).map(Some),
                Task::LateUpdate => match self.late_updates.catch_up(&mut self.code, &mut self.regs)? {
                    Some(reg) => {
                        return Ok(Some(register_step(
                            &Decision::LATE_UPDATE,
                            reg,
                            Decision::LateUpdate(reg),
                            detail,
                        )));
                    }
                    None => self.queue.advance(),
                },
                Task::Inflate => return Ok(self.inflate_next(detail)),
            }
        }
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.code.function)
    }

    fn intervals(&self) -> Option<&LiveIntervals> {
        Some(&self.code.live)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn hand_over(self: Box<Self>) -> Code {
        Code::Live(Box::new(self.code))
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.code.function))
    }
}
