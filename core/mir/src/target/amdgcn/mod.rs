//! AMDGPU's hooks.

mod long_branch;
mod registers;
mod scratch;
mod selected;
mod spill;

pub(super) use registers::{budgets, callee_saved, reserve_beyond, set_aside, starts_the_stack};
pub use scratch::ScratchAccess;
pub use selected::{assume_function_info, assume_vcc_hints};

use super::late::{flagged, opposite};
use super::{
    BranchBits, BranchCode, Emitter, FarJump, LateHooks, LongBranch, Reach, Scavenger, Target, opcode_name,
    size,
};
use crate::mir::{Function, Inst, Operand, OtherKind, RegFlags};

const CONDITIONS: [[&str; 2]; 3] = [
    ["S_CBRANCH_SCC0", "S_CBRANCH_SCC1"],
    ["S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"],
    ["S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"],
];

pub(super) struct Hooks;

impl LateHooks for Hooks {
    fn size(&self, function: &Function, inst: Inst) -> Option<u64> {
        size::on_each_processor(function, |target| size_on(target, function, inst))
    }

    fn jump(&self) -> &'static str {
        "S_BRANCH"
    }

    fn reach(&self, function: &Function, branch: Inst, bits: &BranchBits) -> Option<Reach> {
        function.operands(branch).first()?.block().map(|_| Reach::of_field(bits.amdgpu, 4, 4))
    }

    fn inverted(&self, function: &Function, branch: Inst) -> Option<BranchCode> {
        let target = &function.target;
        let opcode = target.opcode(opposite(&CONDITIONS, opcode_name(function, branch))?);
        let tested = match target.desc(opcode).implicit_uses().next()? {
            reg if reg == target.reg("vcc") && !is_wave64(target) => target.reg("vcc_lo"),
            reg => reg,
        };
        let old = function.reg_operands(branch).next().map_or(RegFlags::empty(), |reg| reg.flags);
        let flags = RegFlags::IMPLICIT | old & (RegFlags::UNDEF | RegFlags::KILLED);
        Some((opcode, [*function.operands(branch).first()?, flagged(tested, flags)].into_iter().collect()))
    }

    fn only_marks_the_end(&self, function: &Function, inst: Inst) -> bool {
        opcode_name(function, inst).ends_with("_term")
    }

    fn long_branch(
        &self,
        code: &mut Emitter<'_>,
        _jump: FarJump,
        free: Scavenger<'_>,
    ) -> Result<LongBranch, String> {
        long_branch::emit(code, free)
    }
}

/// With no processor, LLVM sets neither size, and works as for 64 threads.
fn is_wave64(target: &Target) -> bool {
    !target.has_feature("wavefrontsize32")
}

/// However many operands are literals, they share the one word after the instruction.
fn size_on(target: &Target, function: &Function, inst: Inst) -> Option<u64> {
    let (behaviours, column) = (&function.tables().behaviours, target.column);
    let plain = behaviours.size(column, function.opcode(inst))?;
    if !plain.takes_literal {
        return Some(plain.bytes.into());
    }
    let desc = target.desc(function.opcode(inst));
    let mut costs = function.operands(inst).iter().enumerate().filter_map(|(position, operand)| {
        let value = match *operand {
            Operand::Imm(value) => Some(value),
            Operand::Reg(_) | Operand::Other(OtherKind::UnknownReg | OtherKind::UnknownDef, _) => {
                return None;
            }
            // A small number that the target spells out, such as `.id0_VALU_DEP_1`.
            Operand::Other(OtherKind::Rest, text) if function.text(text).starts_with('.') => return None,
            _ => None,
        };
        Some(behaviours.literal_cost(column, desc.operand(position)?.kind, value))
    });
    Some((plain.bytes + costs.find(|&cost| cost != 0).unwrap_or(0)).into())
}
