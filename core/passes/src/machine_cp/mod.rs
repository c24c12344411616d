//! Machine copy propagation: removes the copies that allocation left and that a block does not need.
//!
//! Each block is walked twice. Going up, an instruction whose result is only copied writes the copy's
//! destination itself. Going down, readers of a copy take its source instead, and a copy goes if it
//! repeats an earlier one or nothing reads it any more.
//!
//! ```text
//! $b = COPY $a
//! $c = ADD $b, 1    =>    $c = ADD $a, 1    =>    $d = ADD $a, 1
//! $d = COPY $c            $d = COPY $c
//! ```
//!
//! Nothing is known across blocks but their live-ins. Every copy ends in one step that removes or keeps it.

mod backward;
mod decision;
mod forward;
mod rules;
mod tracker;

use std::sync::Arc;

use backward::Upwards;
pub use decision::{Decision, Move, Need, Obstacle, Refusal};
use forward::Downwards;
use rules::Rules;

use super::{
    Code, CodeRef, Detail, Failure, Needs, Pass, PassKind, Picture, Pipelines, Proof, Settings, Started,
    Step, machine_code,
};
use crate::mir::{Function, Inst, Operand, effects, print};
use crate::tables::Opcode;
use crate::target::Family;

#[doc(alias = "MachineCopyPropagation")]
pub const KIND: PassKind = PassKind {
    name: "machine-cp",
    aliases: &[],
    title: "Copy propagation",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::MachineCode,
    proof: Proof::Copies,
    picture: Picture::Blocks,
    options: &[],
    start,
};

#[derive(Clone)]
struct Propagator {
    function: Function,
    rules: Arc<Rules>,
    /// How many blocks of the layout have been begun.
    begun: usize,
    walk: Walk,
}

#[derive(Clone)]
enum Walk {
    Skipping,
    BetweenBlocks,
    Up(Upwards),
    Down(Downwards),
}

fn start(code: Code, _: &Settings) -> Started {
    let function = machine_code(code)?;
    if !matches!(function.target.family, Family::Amdgcn | Family::AArch64 | Family::RiscV | Family::X86) {
        let triple = &function.target.spec.triple;
        let target = if triple.is_empty() { "an unknown target".into() } else { format!("`{triple}`") };
        return Err(Failure::new(format!(
            "`machine-cp` is modelled for AMDGPU, AArch64, RISC-V and X86, and not for {target}"
        )));
    }
    for inst in function.all_insts() {
        if let Some(problem) = problem_with(&function, inst) {
            return Err(Failure::new(problem).at(Some(inst)));
        }
    }
    let is_skipped = function.header.attribute("optnone").is_some();
    let walk = if is_skipped { Walk::Skipping } else { Walk::BetweenBlocks };
    Ok(Box::new(Propagator { rules: Arc::new(Rules::new(&function)), function, begun: 0, walk }))
}

fn problem_with(function: &Function, inst: Inst) -> Option<String> {
    if let Some(problem) = effects::unknown_clobbers(function, inst) {
        return Some(problem);
    }
    let mut regs = function.reg_operands(inst).filter(|_| !function.insts[inst].is_debug());
    if let Some(reg) = regs.find_map(|operand| operand.reg.vreg()) {
        let reg = print::reg(function, reg);
        Some(format!("`machine-cp` runs after allocation, and `{reg}` is still virtual"))
    } else if function.opcode(inst) == Opcode::UNKNOWN {
        Some(format!("`machine-cp` needs to know the opcode `{}`", print::opcode(function, inst)))
    } else {
        let unknown = function.operands(inst).iter().find(|it| Operand::is_unknown_reg(it))?;
        Some(format!("`machine-cp` needs to know the register `{}`", print::operand(function, unknown)))
    }
}

impl Propagator {
    fn decide(&mut self) -> Option<Decision> {
        let Propagator { function, rules, begun, walk } = self;
        loop {
            *walk = match walk {
                Walk::Skipping => {
                    (*begun, *walk) = (function.layout.len(), Walk::BetweenBlocks);
                    return Some(Decision::Skipped);
                }
                Walk::BetweenBlocks => {
                    let block = *function.layout.get(*begun)?;
                    *begun += 1;
                    Walk::Up(Upwards::new(function, block))
                }
                Walk::Up(up) => match up.decide(function, rules) {
                    None => Walk::Down(Downwards::new(function, up.block, std::mem::take(&mut up.refusals))),
                    decision => return decision,
                },
                Walk::Down(down) => match down.decide(function, rules) {
                    None => Walk::BetweenBlocks,
                    decision => return decision,
                },
            };
        }
    }
}

impl Pass for Propagator {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        let decision = self.decide();
        let block = self.begun.checked_sub(1).map(|position| self.function.layout[position]);
        Ok(decision.map(|decision| decision.into_step(block, detail)))
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.function)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.function))
    }
}
