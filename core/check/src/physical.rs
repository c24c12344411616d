//! Follows physical registers down each block, by its live-ins and its `killed` and `dead` flags.
//!
//! As in LLVM's verifier, a flag ends a register and its parts but not a wider one around it, and a
//! read needs only some part to hold a value.

use rustc_hash::FxHashSet;

use super::reads::{Cause, EmptyRead};
use crate::mir::effects::mask_may_preserve;
use crate::mir::{Block, Function, Inst, Operand, OtherKind, RegFlags, RegOperand};
use crate::tables::{Opcode, PhysReg, Tables, UnitSet};
use crate::target::{Family, ReservedRegs, reserved_regs, untouched_callee_saved};

#[derive(Default)]
pub struct Faults {
    pub reads: Vec<EmptyRead>,
    /// A block, one of its live-ins, and a predecessor that does not leave it live.
    pub live_ins: Vec<(Block, PhysReg, Block)>,
}

pub fn faults(function: &Function) -> Faults {
    let mut faults = Faults::default();
    let is_known = function.all_insts().all(|inst| function.opcode(inst) != Opcode::UNKNOWN);
    if !function.header.tracks_liveness || function.target.family == Family::Unknown || !is_known {
        return faults;
    }
    let tables = function.tables();
    let mut walk = Walk {
        function,
        reserved: reserved_regs(function),
        unlisted: unlisted(function),
        live: FxHashSet::default(),
    };
    for &block in &function.layout {
        walk.live.clear();
        walk.live.extend(function.blocks[block].live_ins.iter().flat_map(|listed| parts(tables, listed.reg)));
        for head in function.block_insts(block).filter(|&inst| !function.insts[inst].inside_bundle) {
            function.bundle(head).for_each(|inst| walk.read(inst, &mut faults.reads));
            walk.pass(head);
        }
        for next in function.successors(block) {
            let listed = function.blocks[next].live_ins.iter().map(|listed| listed.reg);
            let lost = listed.filter(|&reg| !walk.has_value(reg) && is_status_register(tables, reg));
            faults.live_ins.extend(lost.map(|reg| (next, reg, block)));
        }
    }
    faults
}

fn parts(tables: &Tables, reg: PhysReg) -> impl Iterator<Item = PhysReg> + use<> {
    tables.sub_regs(reg).map(|(_, part)| part).chain([reg])
}

/// Such as `$eflags`: never allocated, and no part of another. Only for these must a live-in list be exact.
fn is_status_register(tables: &Tables, reg: PhysReg) -> bool {
    let mut others = (1..tables.reg_count()).map(|other| PhysReg(other as u16)).filter(|&other| other != reg);
    !tables.is_in_allocatable_class(reg) && !others.any(|other| tables.regs_overlap(reg, other))
}

/// What may hold a value though no block lists it.
fn unlisted(function: &Function) -> UnitSet {
    if function.header.dump.is_none() {
        return untouched_callee_saved(function);
    }
    // A dump does not say what the prologue saved, nor whether there is a frame or base pointer, which
    // would be callee-saved too. Nor does it name the system, which may keep `$x18`.
    let tables = function.tables();
    let mut units = UnitSet::new(tables);
    units.extend(function.target.callee_saved());
    match function.target.family {
        Family::AArch64 => units.extend(tables.find_reg("x18")),
        Family::Amdgcn => units.extend(never_allocated(function)),
        _ => {}
    }
    units
}

/// Each AMDGPU function chooses registers for its stack, and during allocation more for its spills.
/// A dump does not name them, but they are never `renamable`.
fn never_allocated(function: &Function) -> impl Iterator<Item = PhysReg> {
    let tables = function.tables();
    let operands = function.all_insts().flat_map(|inst| function.reg_operands(inst));
    let renamable = operands.filter(|operand| operand.flags.contains(RegFlags::RENAMABLE));
    let mut allocated = UnitSet::new(tables);
    let mut has_begun = function.vregs.is_empty();
    for reg in renamable.filter_map(|operand| operand.reg.phys()) {
        allocated.insert(reg);
        has_begun = true;
    }
    let classes = ["sgpr_32", "vgpr_32", "agpr_32"].into_iter().take(if has_begun { 3 } else { 1 });
    let members =
        classes.filter_map(|name| tables.find_class(name)).flat_map(|all| tables.class_members(all));
    members.filter(move |&reg| !allocated.overlaps(reg))
}

struct Walk<'a> {
    function: &'a Function,
    reserved: ReservedRegs,
    unlisted: UnitSet,
    live: FxHashSet<PhysReg>,
}

impl Walk<'_> {
    fn has_value(&self, reg: PhysReg) -> bool {
        self.live.contains(&reg)
            || self.reserved.contains(reg)
            || self.unlisted.overlaps(reg)
            || parts(self.function.tables(), reg).any(|part| self.live.contains(&part))
    }

    fn read(&self, inst: Inst, reads: &mut Vec<EmptyRead>) {
        let (function, tables) = (self.function, self.function.tables());
        if function.insts[inst].is_debug() {
            return;
        }
        // An implicit operand for a wider register speaks for its parts.
        let is_covered = |reg: PhysReg| {
            let implicit = function.reg_operands(inst).filter(|operand| operand.is_implicit());
            implicit.filter_map(|operand| operand.reg.phys()).any(|wide| {
                wide != reg && tables.units(reg).all(|unit| tables.units(wide).any(|own| own == unit))
            })
        };
        for (position, operand) in function.operands(inst).iter().enumerate() {
            let read = operand.reg().filter(|own| own.reads()).and_then(|own| own.reg.phys());
            if read.is_some_and(|reg| !self.has_value(reg) && !is_covered(reg)) {
                reads.push(EmptyRead { inst, position, cause: Cause::NoValue });
            }
        }
    }

    /// Moves past an instruction, or a whole bundle.
    fn pass(&mut self, head: Inst) {
        let (function, tables) = (self.function, self.function.tables());
        let insts = function.bundle(head).filter(|&inst| !function.insts[inst].is_debug());
        let operands = insts.flat_map(|inst| function.operands(inst));
        for operand in operands.clone() {
            if let Operand::Other(OtherKind::RegMask, mask) = *operand {
                let mask = function.text(mask);
                self.live.retain(|&reg| mask_may_preserve(tables, mask, reg));
            }
        }
        let regs = |wanted: fn(&RegOperand) -> bool| {
            let named = operands.clone().filter_map(Operand::reg).filter(wanted);
            named.filter_map(|operand| operand.reg.phys()).flat_map(|reg| parts(tables, reg))
        };
        for reg in regs(|own| own.is_dead() || own.reads() && own.flags.contains(RegFlags::KILLED)) {
            self.live.remove(&reg);
        }
        self.live.extend(regs(|own| own.is_def() && !own.is_dead()));
    }
}
