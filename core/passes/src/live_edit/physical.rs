//! What a pass knows of physical registers: which are reserved, constant or left to allocate.

use std::iter::successors;

use cranelift_entity::EntitySet;

use crate::mir::{Function, Inst};
use crate::tables::{PhysReg, RegClass, RegUnit};
use crate::target;

#[derive(Clone)]
pub struct PhysRegs {
    reserved: target::ReservedRegs,
    /// For each register unit, the operands that define it.
    def_counts: Vec<u32>,
}

impl PhysRegs {
    pub fn new(function: &Function) -> PhysRegs {
        let tables = function.tables();
        let mut regs =
            PhysRegs { reserved: target::reserved_regs(function), def_counts: vec![0; tables.unit_count()] };
        function
            .all_insts()
            .flat_map(|inst| defined_units(function, inst))
            .for_each(|unit| regs.def_counts[unit.index()] += 1);
        regs
    }

    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        self.reserved.contains(reg)
    }

    /// Whether `reg` holds one value throughout: nothing writes it, and the allocator will not.
    pub fn is_constant(&self, function: &Function, reg: PhysReg) -> bool {
        let tables = function.tables();
        let is_allocatable = |reg: PhysReg| tables.is_in_allocatable_class(reg) && !self.is_reserved(reg);
        function.target.is_constant_reg(reg)
            || (tables.units(reg).all(|unit| self.def_counts[unit.index()] == 0)
                && !is_allocatable(reg)
                && !tables.sub_regs(reg).any(|(_, part)| is_allocatable(part)))
    }

    pub fn forget_defs(&mut self, function: &Function, inst: Inst) {
        for unit in defined_units(function, inst) {
            self.def_counts[unit.index()] = self.def_counts[unit.index()].saturating_sub(1);
        }
    }

    pub fn can_allocate(&self, function: &Function, class: RegClass) -> bool {
        self.allocatable_count(function, class) > 0
    }

    fn allocatable_count(&self, function: &Function, class: RegClass) -> usize {
        self.reserved.count_left(&function.target, class)
    }

    /// Whether a legal superclass would give the allocator more choice.
    pub fn is_narrowed(&self, function: &Function, class: RegClass) -> bool {
        let widest = function.target.largest_legal_super_class(class);
        let offered = function.target.allocated_part(widest);
        let own =
            if offered == widest { Some(class) } else { function.tables().common_subclass(class, offered) };
        widest != class
            && self.allocatable_count(function, offered)
                > own.map_or(0, |own| self.allocatable_count(function, own))
    }
}

fn defined_units(function: &Function, inst: Inst) -> impl Iterator<Item = RegUnit> {
    let defs = function
        .reg_operands(inst)
        .filter(|operand| operand.is_def())
        .filter_map(|operand| operand.reg.phys());
    defs.flat_map(|reg| function.tables().units(reg))
}

/// Whether `unit` is read at or after `from`, on some path, before it is written.
pub fn is_unit_needed(function: &Function, unit: RegUnit, from: Inst) -> bool {
    let has_unit = |reg: PhysReg| function.tables().units(reg).any(|own| own == unit);
    let mut seen = EntitySet::new();
    let mut paths: Vec<_> = function.block_of(from).map(|block| (block, Some(from))).into_iter().collect();
    'paths: while let Some((block, first)) = paths.pop() {
        for inst in successors(first, |&inst| function.next_inst(inst))
            .filter(|&inst| !function.insts[inst].is_debug())
        {
            let mut mentions =
                function.reg_operands(inst).filter(|operand| operand.reg.phys().is_some_and(has_unit));
            if mentions.clone().any(|operand| operand.reads()) {
                return true;
            }
            if mentions.any(|operand| operand.is_def()) {
                continue 'paths;
            }
        }
        let entered = function
            .successors(block)
            .filter(|&next| function.blocks[next].live_ins.iter().any(|live_in| has_unit(live_in.reg)));
        paths.extend(entered.filter(|&next| seen.insert(next)).map(|next| (next, function.first_inst(next))));
    }
    false
}
