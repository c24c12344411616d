//! How many bytes an instruction takes, as `getInstSizeInBytes` estimates it.
//!
//! These are upper bounds for branch relaxation, not what the assembler emits.

use super::{inline_asm, late_hooks};
use crate::mir::{Function, Inst};
use crate::tables::Opcode;

/// A bundle's head counts for the whole bundle. `None` for an unknown opcode, and on a target whose
/// sizes are not modelled.
pub fn inst_size(function: &Function, inst: Inst) -> Option<u64> {
    let hooks = late_hooks(&function.target)?;
    match function.opcode(inst) {
        Opcode::INLINEASM | Opcode::INLINEASM_BR => inline_asm::size(function, inst),
        Opcode::BUNDLE => {
            let parts = function.bundle(inst).skip(1).filter(|&part| function.opcode(part) != Opcode::BUNDLE);
            parts.map(|part| inst_size(function, part)).sum()
        }
        _ => hooks.size(function, inst),
    }
}

/// What the tables say of the opcode alone.
pub(super) fn plain_size(function: &Function, inst: Inst) -> Option<u64> {
    let target = &function.target;
    target.tables.behaviours.size(target.column, function.opcode(inst)).map(|size| size.bytes.into())
}

/// The room that a stack map, patch point or statepoint asks for: the operand after its id.
pub(super) fn patch_bytes(function: &Function, inst: Inst) -> Option<u64> {
    let mut numbers = function.operands(inst).iter().filter_map(|operand| operand.imm());
    numbers.nth(1).map(|bytes| u64::from(bytes as u32))
}

/// How many no-ops the function's attribute puts at its start.
pub(super) fn entry_nops(function: &Function) -> Option<u64> {
    function.header.attribute("patchable-function-entry")?.parse::<u32>().ok().map(u64::from)
}
