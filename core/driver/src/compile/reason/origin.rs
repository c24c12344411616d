//! Why a pass before or after allocation made a copy or a spill.

use super::{Reasons, Sentence, describe, excerpt, is_call, named};
use crate::compile::moves::MoveKind;
use crate::mir::{Function, Inst, print};
use crate::tables::{OpcodeFlags, PhysReg};

/// The uses and defs of a fixed register lie near its copy, but a call may have many arguments.
const MOST_SEARCHED: usize = 400;

/// The one purpose for which each of these passes makes copies.
const PURPOSES: [(&str, &str); 17] = [
    ("phi-node-elimination", "It brings a value to a PHI, or takes it from there."),
    (
        "twoaddressinstruction",
        "An instruction overwrites a tied operand, or builds a register of parts, so the value is copied first.",
    ),
    ("si-fix-sgpr-copies", "An operand had to change between scalar and vector registers."),
    ("si-i1-copies", "It carries a condition as a mask of lanes."),
    (
        "si-lower-control-flow",
        "It saves `$exec`, so that the lanes can be brought back after a divergent branch.",
    ),
    (
        "si-optimize-exec-masking",
        "It saves or sets `$exec` around a divergent branch, and could not be fused with the operation on it.",
    ),
    ("si-load-store-opt", "Neighbouring memory accesses were merged, and it takes one part of the result."),
    ("si-fold-operands", "Folding a constant reduced an instruction to a copy."),
    ("si-wqm", "It saves or sets `$exec` around code that runs in other lanes than the active ones."),
    ("si-lower-wwm-copies", "It copies a register in all lanes, whether or not they are active."),
    ("finalize-isel", "The target expanded a pseudo-instruction into code with this copy."),
    (
        "early-tailduplication",
        "A block was duplicated into a predecessor, where this copy stands for one of its PHIs.",
    ),
    ("peephole-opt", "A peephole rewrote the source of a copy, or replaced an instruction by one."),
    ("machine-sink", "An instruction was sunk and folded into the copy that used it."),
    ("x86-flags-copy-lowering", "The flags cannot be copied, so a condition is kept in a register."),
    ("x86-cmov-conversion", "A conditional move became a branch."),
    ("register-coalescer", "The coalescer moved a copy into the one predecessor that needs it."),
];

impl Reasons<'_> {
    pub(super) fn why_made(
        &self,
        state: usize,
        inst: Inst,
        kind: MoveKind,
        decision: Option<usize>,
    ) -> Option<Sentence> {
        let (history, function) = (self.history, self.history.function(state));
        let pass = &*history.states[state].pass;
        let before = state.checked_sub(1).map(|before| history.function(before));
        if kind != MoveKind::Move {
            return why_saved(function, inst, kind, pass).map(Sentence::Text);
        }
        let Some(before) = before else { return why_selected(function, inst).map(Sentence::Text) };
        let cause = decision.and_then(|step| history.timeline.summary_of(step)?.inst);
        let cause = cause.or(Some(inst)).filter(|&cause| before.has_inst(cause));
        let purpose = PURPOSES.iter().find(|(name, _)| *name == pass).map(|&(_, purpose)| purpose);
        let text = match (cause.map(|cause| (print::opcode(before, cause), describe(before, cause))), purpose)
        {
            (Some(("PHI", phi)), _) => format!("It carries a value of {phi}."),
            (Some(("REG_SEQUENCE" | "INSERT_SUBREG" | "EXTRACT_SUBREG", whole)), _)
                if pass == "twoaddressinstruction" =>
            {
                format!("It moves one part for {whole}.")
            }
            (Some((_, tied)), _) if pass == "twoaddressinstruction" => {
                format!("The result of {tied} is tied to an operand, which is copied first.")
            }
            (_, Some(purpose)) => purpose.to_owned(),
            (Some((_, old)), None) => format!("The pass reduced {old} to this copy."),
            (None, None) => why_selected(function, inst)
                .filter(|_| !history.timeline.shows_every_pass())
                .or_else(|| why_fixed(function, inst))?,
        };
        Some(Sentence::Text(text))
    }
}

/// Spill code that the allocator did not make.
fn why_saved(function: &Function, inst: Inst, kind: MoveKind, pass: &str) -> Option<String> {
    let verb = if kind == MoveKind::Spill { "saves" } else { "restores" };
    let prefix = function.text(function.insts[inst].prefix);
    let is_at_an_end = function.block_of(inst).is_some_and(|block| {
        function.layout.first() == Some(&block) || function.successors(block).len() == 0
    });
    match pass {
        "prologepilog" | "si-lower-sgpr-spills" if prefix.contains("frame-") || is_at_an_end => {
            Some(format!("It {verb} a register that the function uses and that its caller expects back."))
        }
        "prologepilog" => {
            Some(format!("It {verb} a register that is callee-saved, or is borrowed to reach the frame."))
        }
        "si-lower-sgpr-spills" => Some(format!("It {verb} a callee-saved scalar register.")),
        _ => None,
    }
}

/// A copy of instruction selection.
fn why_selected(function: &Function, inst: Inst) -> Option<String> {
    why_fixed(function, inst).or_else(|| {
        let mut ends = function.reg_operands(inst);
        let (to, from) = (ends.next()?, ends.next()?);
        let [to_class, from_class] = [to.reg.vreg()?, from.reg.vreg()?].map(|reg| print::class(function, reg));
        let (to_name, from_name) = (named(function, to.reg), named(function, from.reg));
        Some(if from.sub.is_some() {
            format!("Selection takes `{}` of {from_name} with a copy.", function.tables().subreg_name(from.sub))
        } else if to_class != from_class {
            format!("The value is in class `{from_class}`, and its user needs `{to_class}`.")
        } else {
            format!("Selection passes {from_name} on as {to_name}, the register by which other blocks know the value.")
        })
    })
}

/// A copy to or from a physical register.
fn why_fixed(function: &Function, inst: Inst) -> Option<String> {
    let mut ends = function.reg_operands(inst);
    let (to, from) = (ends.next()?.reg, ends.next()?.reg);
    let touches = |other: Inst, reg: PhysReg, is_def: bool| {
        let mut operands = function.reg_operands(other).filter(|operand| operand.is_def() == is_def);
        operands.any(|operand| operand.reg.phys().is_some_and(|own| function.tables().regs_overlap(own, reg)))
    };
    let nearest = |next: fn(&Function, Inst) -> Option<Inst>, reg, is_def| {
        let others = std::iter::successors(next(function, inst), |&other| next(function, other));
        let others = others.filter(|&other| !function.insts[other].is_debug());
        others.take(MOST_SEARCHED).find(|&other| touches(other, reg, is_def))
    };
    if let Some(reg) = to.phys() {
        let name = named(function, reg);
        return Some(match nearest(Function::next_inst, reg, false) {
            Some(user) if is_call(function, user) => {
                format!(
                    "The calling convention wants an argument in {name} for {}.",
                    describe(function, user)
                )
            }
            Some(user) if function.has_flag(user, OpcodeFlags::RETURN) => {
                format!("The calling convention returns the value in {name}.")
            }
            Some(user) => format!("{name} is a fixed operand of {}.", describe(function, user)),
            None => format!("The code sets {name} itself."),
        });
    }
    let reg = from.phys()?;
    let (name, is_argument) =
        (named(function, reg), function.header.live_ins.iter().any(|&(own, _)| own == reg));
    Some(match nearest(Function::prev_inst, reg, true) {
        _ if is_argument
            && function.block_of(inst) == function.layout.first().copied()
            && nearest(Function::prev_inst, reg, true).is_none() =>
        {
            format!("The calling convention delivers an argument in {name}.")
        }
        Some(maker) if is_call(function, maker) => {
            format!("The calling convention delivers the result of {} in {name}.", describe(function, maker))
        }
        Some(maker) if !print::opcode(function, maker).starts_with("ADJCALLSTACK") => {
            format!("`{}` leaves its result in {name}.", excerpt(function, maker))
        }
        _ => format!("The value is what {name} holds, such as zero or the stack pointer."),
    })
}
