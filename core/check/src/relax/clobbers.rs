//! New code may overwrite a live register only between a spill and its restore block.
//!
//! A new block that stores is a spill, and one that loads is a restore block.

use cranelift_entity::SecondaryMap;

use super::Relaxed;
use super::paths::{Exit, Walker};
use crate::mir::{Block, Function, Inst, StackObject, print};
use crate::sorting::Sorting;
use crate::tables::{OpcodeFlags, PhysReg, UnitSet};
use crate::target::{terminators, untouched_callee_saved};
use crate::{Finding, Severity};

fn does(relaxed: Relaxed<'_>, block: Block, access: OpcodeFlags) -> bool {
    let function = relaxed.after;
    // Reading and setting the program counter count as both.
    let only = |inst| function.desc(inst).flags & (OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE) == access;
    relaxed.is_new(block) && function.block_insts(block).any(only)
}

fn every_exit(relaxed: Relaxed<'_>, walker: &Walker<'_>, block: Block) -> impl Iterator<Item = Block> {
    let function = relaxed.after;
    let named = terminators(function, block)
        .flat_map(|inst| function.operands(inst))
        .filter_map(|operand| operand.block());
    // With no successor, the block ends in `unreachable`.
    let last = match walker.exit(relaxed, block, &|_, _| Some(false)) {
        Exit::To(to) if function.successors(block).len() > 0 => Some(to),
        _ => None,
    };
    let mut all: Vec<_> = named.chain(last).collect();
    all.order();
    all.dedup();
    all.into_iter()
}

pub(super) fn restore_entries(relaxed: Relaxed<'_>, walker: &Walker<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut spill_of: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    for &from in &relaxed.after.layout {
        let spills = does(relaxed, from, OpcodeFlags::MAY_STORE);
        for to in every_exit(relaxed, walker, from) {
            let [source, destination] = [from, to].map(|block| move || relaxed.name(block));
            let message = match (spills, does(relaxed, to, OpcodeFlags::MAY_LOAD)) {
                (false, true) => format!(
                    "{} runs into the restore block {}, but has spilled nothing",
                    source(),
                    destination()
                ),
                (true, false) => {
                    format!("{} spills, but goes to {}, which restores nothing", source(), destination())
                }
                (true, true) if spill_of[to].replace(from).is_some() => {
                    format!("{} shares the restore block {} with another spill", source(), destination())
                }
                _ => continue,
            };
            findings.push(Finding::error("restore", message).in_block(from));
        }
    }
    findings
}

fn written(function: &Function, inst: Inst) -> impl Iterator<Item = PhysReg> + use<'_> {
    function.reg_operands(inst).filter(|reg| reg.is_def()).filter_map(|reg| reg.reg.phys())
}

pub(super) fn live_registers(relaxed: Relaxed<'_>, walker: &Walker<'_>) -> Vec<Finding> {
    let function = relaxed.after;
    let untouched = untouched_callee_saved(relaxed.before);
    let mut findings = Vec::new();
    let is_long = |&block: &Block| relaxed.is_new(block) && !does(relaxed, block, OpcodeFlags::MAY_LOAD);
    for block in function.layout.iter().copied().filter(is_long) {
        let Exit::To(to) = walker.run(relaxed, block, &|_, _| None) else { continue };
        let mut live = untouched.clone();
        relaxed.before.blocks[to].live_ins.iter().for_each(|it| live.insert_lanes(it.reg, it.lanes));
        let mut restored = UnitSet::new(function.tables());
        for next in
            every_exit(relaxed, walker, block).filter(|&next| does(relaxed, next, OpcodeFlags::MAY_LOAD))
        {
            restored.extend(function.block_insts(next).flat_map(|inst| written(function, inst)));
        }
        findings.extend(clobbers(relaxed, block, to, live, &restored));
    }
    findings
}

/// A live register is safe if the block reads it before it writes it, and the restore block writes it back.
fn clobbers(
    relaxed: Relaxed<'_>,
    block: Block,
    to: Block,
    mut live: UnitSet,
    restored: &UnitSet,
) -> Vec<Finding> {
    let (function, tables) = (relaxed.after, relaxed.after.tables());
    let mut findings = Vec::new();
    let mut saved = UnitSet::new(tables);
    for inst in function.block_insts(block) {
        saved.extend(function.reg_operands(inst).filter(|reg| reg.reads()).filter_map(|reg| reg.reg.phys()));
        for reg in written(function, inst) {
            if tables
                .units(reg)
                .any(|unit| live.has_unit(unit) && !(saved.has_unit(unit) && restored.has_unit(unit)))
            {
                findings.push(clobbered(relaxed, block, to, reg).at(inst).in_block(block).on(reg));
            }
            live.remove(reg);
        }
    }
    findings
}

fn clobbered(relaxed: Relaxed<'_>, block: Block, to: Block, reg: PhysReg) -> Finding {
    let (before, tables) = (relaxed.before, relaxed.before.tables());
    let is_live_in = before.blocks[to].live_ins.iter().any(|live| tables.regs_overlap(live.reg, reg));
    let set_aside = before.header.get("machineFunctionInfo.longBranchReservedReg");
    // LLVM's sequence never asks whether `$scc` is free, and its prologue does not save the pair that it sets aside.
    let is_llvms =
        if is_live_in { tables.reg_name(reg) == "scc" } else { set_aside == Some(&print::reg(before, reg)) };
    let why = if is_live_in {
        format!("is live into {}", relaxed.name(to))
    } else {
        "is the caller's and was not saved".to_owned()
    };
    let message = format!(
        "the long branch in {} overwrites `{}`, which {why}",
        relaxed.name(block),
        print::reg(before, reg)
    );
    Finding::new("clobber", if is_llvms { Severity::Llvm } else { Severity::Error }, message)
}

/// LLVM adds a missing spill slot at offset 0, whatever lies there.
pub(super) fn new_slots(relaxed: Relaxed<'_>) -> Vec<Finding> {
    let old: Vec<_> = relaxed.before.header.stack_objects().collect();
    let starts_in =
        |a: &StackObject, b: &StackObject| a.offset >= b.offset && a.offset.abs_diff(b.offset) < b.size;
    let overlap = |new: StackObject| {
        let other = old.iter().find(|other| starts_in(&new, other) || starts_in(other, &new))?;
        let message = format!(
            "the new spill slot `%stack.{}` overlaps `%stack.{}`, as the frame was already laid out",
            new.id, other.id
        );
        Some(Finding::new("clobber", Severity::Llvm, message))
    };
    relaxed.after.header.stack_objects().skip(old.len()).filter_map(overlap).collect()
}
