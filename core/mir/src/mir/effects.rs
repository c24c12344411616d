//! What an instruction does besides setting its register defs.

use std::iter::successors;

use super::suffix::split_before;
use crate::mir::{Function, Inst, Operand, OtherKind};
use crate::tables::{Opcode, OpcodeFlags, PhysReg, Tables};

fn memory_operands(function: &Function, inst: Inst) -> impl Iterator<Item = &str> {
    let listed = split_before(function.text(function.insts[inst].suffix), ":: (").1.strip_prefix(":: (");
    let first = |listed| split_before(listed, "), (");
    successors(listed.map(first), move |(_, rest)| rest.strip_prefix("), (").map(first))
        .map(|(access, _)| access)
}

fn says(memory_operand: &str, words: &[&str]) -> bool {
    let mut own = memory_operand.as_bytes().split(|byte| matches!(byte, b' ' | b',' | b')'));
    own.any(|own| words.iter().any(|word| word.as_bytes() == own))
}

/// With no memory operand, an access might be anything.
fn is_ordered(function: &Function, inst: Inst) -> bool {
    const ORDERED: &[&str] = &["volatile", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
    memory_operands(function, inst).next().is_none()
        || memory_operands(function, inst).any(|access| says(access, ORDERED))
}

/// Arguments on the stack are immutable unless the function writes them.
fn reads_an_immutable_slot(function: &Function, access: &str) -> bool {
    let id = access.split([' ', ',', ')']).find_map(|word| word.strip_prefix("%fixed-stack."));
    let mut rows = function.header.node("fixedStack").into_iter().flat_map(|list| list.items());
    id.is_some() && rows.any(|row| row.get("id") == id && row.get("isImmutable") == Some("true"))
}

/// Whether a load gives the same result anywhere in the function.
pub fn loads_a_constant(function: &Function, inst: Inst) -> bool {
    memory_operands(function, inst).all(|access| {
        says(access, &["constant-pool", "got", "jump-table"])
            || reads_an_immutable_slot(function, access)
            || (says(access, &["invariant"]) && says(access, &["dereferenceable"]))
    }) && !is_ordered(function, inst)
}

/// Whether the instruction has memory operands, and all of them read what never changes.
pub fn loads_invariant(function: &Function, inst: Inst) -> bool {
    memory_operands(function, inst).next().is_some()
        && memory_operands(function, inst)
            .all(|access| says(access, &["load"]) && says(access, &["invariant"]))
}

/// Whether the instruction could be dropped, or run elsewhere, if only its registers allowed.
#[doc(alias = "isSafeToMove")]
pub fn is_movable(function: &Function, inst: Inst) -> bool {
    const PINNED: OpcodeFlags = OpcodeFlags::MAY_STORE
        .union(OpcodeFlags::CALL)
        .union(OpcodeFlags::TERMINATOR)
        .union(OpcodeFlags::UNMODELED_SIDE_EFFECTS);
    let flags = function.desc(inst).flags;
    let may_trap = flags.contains(OpcodeFlags::MAY_RAISE_FPEXCEPTION)
        && !function.text(function.insts[inst].prefix).contains("nofpexcept");
    let is_ordered_load = flags.contains(OpcodeFlags::MAY_LOAD) && is_ordered(function, inst);
    !(matches!(function.opcode(inst), Opcode::PHI | Opcode::UNKNOWN)
        || flags.intersects(PINNED)
        || may_trap
        || is_ordered_load)
}

/// Whether a call's register mask, named or `CustomRegMask($a,$b)`, leaves `reg` alone.
pub fn mask_preserves(tables: &Tables, mask: &str, reg: PhysReg) -> bool {
    match tables.find_reg_mask(mask) {
        Some(words) => words.get(reg.index() / 32).is_some_and(|word| word >> (reg.index() % 32) & 1 != 0),
        None => mask.split(['(', ',', ')', '$', ' ']).any(|name| name == tables.reg_name(reg)),
    }
}

/// A dump's mask that matches none of the target's shows only its first few registers.
pub fn is_cut_mask(text: &str) -> bool {
    text.starts_with("<regmask")
}

/// For the checks, which blame no code for what is not known.
pub fn mask_may_preserve(tables: &Tables, mask: &str, reg: PhysReg) -> bool {
    is_cut_mask(mask) || mask_preserves(tables, mask, reg)
}

/// Why a pass cannot know what `inst` clobbers, if it cannot.
pub fn unknown_clobbers(function: &Function, inst: Inst) -> Option<String> {
    let is_cut = |operand: &Operand| match *operand {
        Operand::Other(OtherKind::RegMask, mask) => is_cut_mask(function.text(mask)),
        _ => false,
    };
    let why = "the dump cuts this call's register mask short; MIR from `llc -stop-before` has all of it";
    function.operands(inst).iter().any(is_cut).then(|| why.to_owned())
}

/// Whether the instruction defines some part of `reg`, or its register mask clobbers it.
pub fn writes(function: &Function, inst: Inst, reg: PhysReg) -> bool {
    let tables = function.tables();
    function.operands(inst).iter().any(|operand| match *operand {
        Operand::Reg(own) => own.is_def() && own.reg.phys().is_some_and(|own| tables.regs_overlap(own, reg)),
        Operand::Other(OtherKind::RegMask, mask) => !mask_preserves(tables, function.text(mask), reg),
        _ => false,
    })
}
