//! RISC-V: an instruction is cheap if its operands make it a move or a small constant.

use super::{Hooks, is_reg_named, opcode_name};
use crate::mir::{Function, Inst, Operand};
use crate::tables::OpcodeFlags;

pub(super) struct RiscV;

impl Hooks for RiscV {
    fn is_cheap(&self, function: &Function, inst: Inst) -> bool {
        match (opcode_name(function, inst), function.operands(inst)) {
            ("ADDI" | "ORI" | "XORI", [_, source, constant, ..]) => {
                source.reg().is_some_and(|source| is_reg_named(function, source, "x0"))
                    || constant.imm() == Some(0)
            }
            (name, [_, Operand::Reg(a), Operand::Reg(b), ..]) if name.starts_with("FSGNJ_") => a.reg == b.reg,
            _ => function.desc(inst).flags.contains(OpcodeFlags::CHEAP_AS_AMOVE),
        }
    }
}
