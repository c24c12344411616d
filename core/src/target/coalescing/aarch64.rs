//! AArch64: which constants are cheap, and two copies that must stay.

use super::{Hooks, Veto, is_cheap_by_table, opcode_name};
use crate::analysis::mentions::Mentions;
use crate::mir::{Function, Inst, Operand, RegOperand};
use crate::tables::Opcode;

pub(super) struct AArch64;

impl Hooks for AArch64 {
    fn is_cheap(&self, function: &Function, inst: Inst) -> bool {
        match (opcode_name(function, inst), function.operands(inst)) {
            ("MOVi64imm", [_, Operand::Imm(value), ..])
                if !function.target.has_feature("exynos-cheap-as-move") =>
            {
                takes_two_instructions_at_most(*value as u64)
            }
            ("ADDWrs" | "ADDXrs" | "SUBWrs" | "SUBXrs", [_, _, _, Operand::Imm(5..), ..]) => false,
            _ => is_cheap_by_table(function, inst),
        }
    }

    fn veto(&self, function: &Function, mentions: &Mentions, copy: Inst) -> Option<Veto> {
        let (Opcode::COPY, &[Operand::Reg(to), Operand::Reg(from), ..]) =
            (function.opcode(copy), function.operands(copy))
        else {
            return None;
        };
        let tables = function.tables();
        let class = |operand: RegOperand| function.vregs[operand.reg.vreg()?].class;
        if to.sub.is_some()
            && from.sub.is_some()
            && matches!(tables.class_name(class(to)?), "gpr64" | "gpr64common")
        {
            return Some(Veto::ZeroExtends);
        }
        let scalable = tables.find_class("zpr").filter(|_| to.sub != from.sub)?;
        let is_barrier = |inst: Inst| opcode_name(function, inst).starts_with("COALESCER_BARRIER_");
        let mut defs = mentions.operands(function, from.reg.vreg()?).filter(|(_, operand)| operand.is_def());
        let mut uses = mentions.uses(function, to.reg.vreg()?);
        let has_barrier = (tables.is_subclass(class(to)?, scalable)
            || tables.is_subclass(class(from)?, scalable))
            && (defs.any(|(def, _)| is_barrier(def.inst)) || uses.any(|(reader, _)| is_barrier(reader.inst)));
        has_barrier.then_some(Veto::Barrier)
    }
}

/// A constant is built from 16-bit pieces on a background of zeros or ones, or from bit patterns.
fn takes_two_instructions_at_most(value: u64) -> bool {
    let pieces = [0, 16, 32, 48].map(|shift| 0xFFFF_u64 << shift);
    let is_half_blank = |value: u64| pieces.iter().filter(|&&piece| value & piece == 0).count() >= 2;
    let is_patched_pattern = |piece: u64| {
        [0, u64::MAX, value.rotate_left(32)].iter().any(|fill| is_pattern(value & !piece | fill & piece))
    };
    is_half_blank(value)
        || is_half_blank(!value)
        || pieces.into_iter().any(is_patched_pattern)
        || is_union_of_patterns(value)
        || is_union_of_patterns(!value)
        || patterns().any(|pattern| is_pattern(value ^ pattern))
}

/// What a logical instruction can hold: one rotated run of ones, repeated every 2 to 64 bits.
fn patterns() -> impl Iterator<Item = u64> {
    (1..=6).map(|log| 1u32 << log).flat_map(|width| {
        let ones = u64::MAX / (u64::MAX >> (64 - width));
        (1..width)
            .flat_map(move |run| (0..width).map(move |turn| (ones * ((1 << run) - 1)).rotate_left(turn)))
    })
}

fn is_pattern(value: u64) -> bool {
    let runs = (value & !value.rotate_left(1)).count_ones();
    runs.is_power_of_two() && value == value.rotate_left(64 / runs)
}

fn is_union_of_patterns(value: u64) -> bool {
    let parts: Vec<u64> = patterns().filter(|pattern| pattern & !value == 0).collect();
    parts.iter().any(|first| parts.iter().any(|second| first | second == value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_architecture_has_5334_patterns() {
        assert_eq!(patterns().filter(|&pattern| is_pattern(pattern)).count(), 5334);
        assert!(![0, u64::MAX, 0b101].into_iter().any(is_pattern));
    }

    #[test]
    fn only_regular_constants_are_cheap() {
        assert!(takes_two_instructions_at_most(0x1234_0000_5678_0000));
        assert!(takes_two_instructions_at_most(0x5555_5555_1234_5555));
        assert!(!takes_two_instructions_at_most(0x1234_5678_9ABC_0000));
    }
}
