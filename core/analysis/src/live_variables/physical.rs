//! `killed` and `dead` on physical registers. In SSA form these leave a block only as a listed live-in.
//!
//! Where only a part of a register is read later, its flag stays as it is. LLVM adds implicit operands for
//! the parts there, which text that `llc` printed before PHI elimination has already.

use crate::mir::effects::mask_preserves;
use crate::mir::{Function, Inst, Operand, OtherKind, RegFlags};
use crate::tables::{PhysReg, Tables, UnitSet};
use lanescope_mir::target::{ReservedRegs, reserved_regs};

pub fn mark_physical(function: &mut Function) {
    let (reserved, mut live) = (reserved_regs(function), UnitSet::new(function.tables()));
    for block in function.layout.clone() {
        let normal = function.successors(block).filter(|&next| !function.blocks[next].is_landing_pad);
        let live_ins = normal.flat_map(|next| &function.blocks[next].live_ins);
        live.clear();
        live.extend(live_ins.map(|live| live.reg));
        let mut cursor = function.last_inst(block);
        while let Some(inst) = cursor {
            if !function.insts[inst].is_debug()
                && !function.insts[inst].inside_bundle
                && function.operands(inst).iter().any(is_physical)
            {
                step_back(function, inst, &reserved, &mut live);
            }
            cursor = function.prev_inst(inst);
        }
    }
}

fn is_physical(operand: &Operand) -> bool {
    matches!(operand, Operand::Other(OtherKind::RegMask, _))
        || operand.reg().is_some_and(|it| it.reg.phys().is_some())
}

/// `live` holds the units that are read after `inst`, and then those read from it on.
fn step_back(function: &mut Function, inst: Inst, reserved: &ReservedRegs, live: &mut UnitSet) {
    let tables = function.tables();
    for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut) {
        let reg = operand.reg.phys().filter(|&reg| operand.is_def() && !reserved.contains(reg));
        if let Some(is_dead) = reg.and_then(|reg| ends(tables, reg, live)) {
            operand.flags.set(RegFlags::DEAD, is_dead);
        }
    }
    for operand in function.operands(inst) {
        match *operand {
            Operand::Reg(def) if def.is_def() => def.reg.phys().into_iter().for_each(|reg| live.remove(reg)),
            Operand::Other(OtherKind::RegMask, mask) => live.retain(|unit| {
                tables.unit_roots(unit).all(|reg| mask_preserves(tables, function.text(mask), reg))
            }),
            _ => {}
        }
    }
    for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut) {
        let reg =
            operand.reg.phys().filter(|&reg| operand.is_use() && operand.reads() && !reserved.contains(reg));
        let Some(reg) = reg else { continue };
        if let Some(is_killed) = ends(tables, reg, live) {
            operand.flags.set(RegFlags::KILLED, is_killed && operand.tied.is_none());
        }
        live.insert(reg);
    }
}

/// `None` if only a part of `reg` is read later.
fn ends(tables: &Tables, reg: PhysReg, live: &UnitSet) -> Option<bool> {
    let mut read = tables.units(reg).map(|unit| live.has_unit(unit));
    read.next().filter(|&first| read.all(|other| other == first)).map(|is_read| !is_read)
}
