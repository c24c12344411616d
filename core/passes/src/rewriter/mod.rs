//! The virtual register rewriter: puts the allocator's choices into the code.
//!
//! ```text
//! %0 = COPY $edi                    $edi = COPY $edi is erased
//! %1 = LEA %0, 1              =>    renamable $eax = LEA renamable $edi, 1
//! ```
//!
//! The first step renames every operand, and lists each block's live-ins. Each later step looks at one copy:
//! if both ends got the same register it goes, and otherwise it is a move in the final code.

mod bundles;
mod debug_values;
mod kills;
mod live_ins;
mod operands;

use lanescope_analysis::live::LiveFunction;
use lanescope_mir::mir::{Function, Inst, Property, Reg, RegOperand};
use lanescope_mir::tables::Opcode;

use crate::{
    Code, CodeRef, Detail, Failure, Needs, Outcome, Pass, PassKind, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary,
};

#[doc(alias = "VirtRegRewriter")]
pub const KIND: PassKind = PassKind {
    name: "virtregrewriter",
    aliases: &["virt-reg-rewriter", "virt-reg-rewriter<no-clear-vregs>"],
    title: "Virtual register rewriter",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::Intervals,
    proof: Proof::Allocation,
    picture: Picture::Registers,
    options: &[],
    start,
};

pub enum Decision {
    /// So many operands now name physical registers.
    Renamed { operands: usize },
    /// `ends` are the copy's destination and source as they were.
    Copy { copy: Inst, ends: [RegOperand; 2], fate: CopyFate },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyFate {
    Erased,
    /// It moves nothing, but says that a wider register is live or that the source is undefined.
    Kill,
    Stays,
}

impl CopyFate {
    fn outcome(self) -> &'static Outcome {
        match self {
            CopyFate::Erased => &Outcome { name: "copy erased", changes_code: true },
            CopyFate::Kill => &Outcome { name: "copy becomes kill", changes_code: true },
            CopyFate::Stays => &Outcome { name: "copy stays", changes_code: false },
        }
    }
}

/// Each with its ends as they were.
type Copies = Vec<(Inst, [RegOperand; 2])>;

const RENAMED: Outcome = Outcome { name: "renamed", changes_code: true };

#[derive(Clone)]
enum Rewriter {
    Allocated(Box<LiveFunction>),
    /// The next copy is last.
    Renamed(Box<Function>, Copies),
}

fn start(code: Code, _: &Settings) -> Started {
    match code {
        Code::Live(code) if code.matrix.is_tracking() => Ok(Box::new(Rewriter::Allocated(code))),
        _ => Err(Failure::new(
            "`virtregrewriter` needs the choices of `greedy`, which MIR does not carry: run both",
        )),
    }
}

pub(crate) fn copy_ends(function: &Function, inst: Inst) -> Option<[RegOperand; 2]> {
    let operands = Some(function.operands(inst)).filter(|_| function.opcode(inst) == Opcode::COPY)?;
    Some([operands.first()?.reg()?, operands.get(1)?.reg()?])
}

/// Returns how many operands it renamed, and the copies whose ends are both physical now.
fn rename(code: &mut LiveFunction) -> Result<(usize, Copies), Failure> {
    // Another round of allocation takes those.
    let is_left = |reg| !code.mentions.of(reg).is_empty() && code.homes.phys(reg).is_none();
    let is_last_round = !code.function.vregs.keys().any(is_left);
    live_ins::add(code);
    debug_values::rename(code);
    let insts: Vec<Inst> =
        code.function.all_insts().filter(|&inst| !code.function.insts[inst].is_debug()).collect();
    let is_settled = |end: &RegOperand| code.homes.of(end.reg).is_some();
    let copies = insts.iter().rev().filter_map(|&inst| Some((inst, copy_ends(&code.function, inst)?)));
    let copies = copies.filter(|(_, ends)| ends.iter().all(is_settled)).collect();
    let renamed = insts.iter().map(|&inst| operands::rename(code, inst)).sum();
    insts.into_iter().try_for_each(|inst| bundles::expand(&mut code.function, inst))?;
    if is_last_round {
        code.function.forget_vregs();
        code.function.set_property(Property::NoVRegs, true);
    }
    Ok((renamed, copies))
}

/// All the steps in one. It marks no kills, so two registers with one value may share a physical one.
pub(crate) fn rewrite_at_once(mut code: LiveFunction) -> Result<Function, Failure> {
    for (copy, _) in rename(&mut code)?.1 {
        settle(&mut code.function, copy);
    }
    Ok(code.function)
}

#[doc(alias = "handleIdentityCopy")]
fn settle(function: &mut Function, copy: Inst) -> CopyFate {
    match copy_ends(function, copy) {
        Some([to, from]) if to.reg == from.reg && (from.is_undef() || function.operands(copy).len() > 2) => {
            function.insts[copy].opcode = Opcode::KILL;
            CopyFate::Kill
        }
        Some([to, from]) if to.reg == from.reg => {
            function.remove(copy);
            CopyFate::Erased
        }
        _ => CopyFate::Stays,
    }
}

impl Pass for Rewriter {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        let (summary, decision) = match self {
            Rewriter::Allocated(code) => {
                kills::mark(code);
                let (operands, copies) = rename(code)?;
                *self = Rewriter::Renamed(Box::new(code.function.clone()), copies);
                (
                    Summary { outcome: &RENAMED, inst: None, block: None, regs: [Reg::NONE; 2] },
                    Decision::Renamed { operands },
                )
            }
            Rewriter::Renamed(function, copies) => {
                let Some((copy, ends)) = copies.pop() else { return Ok(None) };
                let (block, regs) =
                    (function.block_of(copy), copy_ends(function, copy).unwrap_or(ends).map(|end| end.reg));
                let fate = settle(function, copy);
                (
                    Summary { outcome: fate.outcome(), inst: Some(copy), block, regs },
                    Decision::Copy { copy, ends, fate },
                )
            }
        };
        Ok(Some(Step {
            summary,
            decision: (detail == Detail::Full).then_some(crate::Decision::Rewriter(decision)),
        }))
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(match self {
            Rewriter::Allocated(code) => &code.function,
            Rewriter::Renamed(function, _) => function,
        })
    }

    fn allocation(&self) -> Option<&LiveFunction> {
        if let Rewriter::Allocated(code) = self { Some(code) } else { None }
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        match *self {
            Rewriter::Allocated(code) => Code::Live(code).bare(),
            Rewriter::Renamed(function, _) => Code::Machine(function),
        }
    }
}
