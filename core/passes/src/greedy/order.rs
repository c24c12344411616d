//! The order in which physical registers are tried: a register's hints, and then its class's own order.

use std::sync::OnceLock;

use lanescope_mir::mir::{Function, RegOperand, VReg};
use lanescope_mir::tables::{PhysReg, RegClass, UnitSet};
use lanescope_mir::target::{self, ReservedRegs, allocation};
use smallvec::SmallVec;

use super::Allocator;
use super::options::{SGPRS, STRESS, VGPRS};
use super::setting::Setting;
use crate::{Failure, Settings};

#[doc(alias = "RegisterClassInfo")]
pub(super) struct Orders {
    reserved: ReservedRegs,
    over_budget: UnitSet,
    callee_saved: UnitSet,
    /// 0 for no limit.
    limit: usize,
    of_class: Vec<OnceLock<ClassOrder>>,
}

pub(super) struct ClassOrder {
    /// No reserved ones, and callee-saved ones last.
    pub regs: Box<[PhysReg]>,
    /// Where the last run of equal costs starts, were there no limit.
    pub last_cost_change: usize,
    pub has_cheap_reg: bool,
}

impl Orders {
    pub fn new(function: &Function, settings: &Settings) -> Result<Orders, Failure> {
        let (limit, over_budget) = (settings.number(&STRESS)? as usize, over_budget(function, settings)?);
        let mut callee_saved = UnitSet::new(function.tables());
        callee_saved.extend(allocation::callee_saved_regs(function).map_err(|cause| {
            Failure::new(format!("which registers a function with {cause} must save is not modelled"))
        })?);
        let of_class = (0..function.tables().class_count()).map(|_| OnceLock::new()).collect();
        Ok(Orders { reserved: target::reserved_regs(function), over_budget, callee_saved, limit, of_class })
    }

    pub fn of(&self, function: &Function, class: RegClass) -> &ClassOrder {
        self.of_class[class.index()].get_or_init(|| {
            let mut regs = self.reserved.order_left(&function.target, class).to_vec();
            if !self.over_budget.is_empty() {
                regs.retain(|&reg| !self.over_budget.overlaps(reg));
            }
            if !self.callee_saved.is_empty() {
                let saved: Vec<PhysReg> =
                    regs.extract_if(.., |reg| self.overlaps_callee_saved(*reg)).collect();
                regs.extend(saved);
            }
            let is_costly = |reg: PhysReg| function.target.is_costly(reg);
            let last_cost_change =
                regs.windows(2).rposition(|it| is_costly(it[0]) != is_costly(it[1])).map_or(0, |at| at + 1);
            let has_cheap_reg = !regs.iter().all(|&reg| is_costly(reg));
            regs.truncate(if self.limit == 0 { usize::MAX } else { self.limit });
            ClassOrder { regs: regs.into(), last_cost_change, has_cheap_reg }
        })
    }

    pub fn count(&self, function: &Function, class: RegClass) -> usize {
        self.of(function, class).regs.len()
    }

    /// Whether a legal superclass would give more choice.
    #[doc(alias = "isProperSubClass")]
    pub fn is_narrowed(&self, function: &Function, class: RegClass) -> bool {
        self.count(function, function.target.largest_legal_super_class(class)) > self.count(function, class)
    }

    pub fn overlaps_callee_saved(&self, reg: PhysReg) -> bool {
        self.callee_saved.overlaps(reg)
    }

    /// Whether all of `reg` is callee-saved.
    pub fn is_callee_saved(&self, function: &Function, reg: PhysReg) -> bool {
        function.tables().units(reg).all(|unit| self.callee_saved.has_unit(unit))
    }

    pub fn is_allocatable(&self, function: &Function, reg: PhysReg) -> bool {
        function.tables().is_in_allocatable_class(reg) && !self.reserved.contains(reg)
    }
}

fn over_budget(function: &Function, settings: &Settings) -> Result<UnitSet, Failure> {
    let (tables, mut units) = (function.tables(), UnitSet::new(function.tables()));
    for (option, class) in [(&VGPRS, "vgpr_32"), (&SGPRS, "sgpr_32")] {
        if settings.options.contains_key(option.name) {
            let only_amdgpu =
                || Failure::new(format!("-{} is for AMDGPU; use -stress-regalloc here", option.name));
            let class = tables.find_class(class).ok_or_else(only_amdgpu)?;
            units.extend(tables.class_members(class).skip(settings.number(option)? as usize));
        }
    }
    Ok(units)
}

#[doc(alias = "AllocationOrder")]
pub(super) struct Order<'a> {
    pub hints: SmallVec<[PhysReg; 4]>,
    pub class: &'a ClassOrder,
}

impl<'a> Order<'a> {
    /// `setting` is the allocator's own, held apart so that the allocator can change meanwhile.
    pub fn new(allocator: &Allocator, setting: &'a Setting, reg: VReg) -> Order<'a> {
        let (code, function) = (&allocator.code, &allocator.code.function);
        let class = setting.orders.of(function, allocator.class(reg));
        let mut hints = SmallVec::new();
        for hint in allocator.queue.hints(reg).iter().filter_map(|&hint| code.homes.of(hint)) {
            if !hints.contains(&hint) && class.regs.contains(&hint) {
                hints.push(hint);
            }
        }
        let mut shared = SmallVec::<[PhysReg; 8]>::new();
        for mention in code.mentions.of(reg) {
            let position = function.operand_position(mention.inst, mention.id);
            let home = |operand: RegOperand| code.homes.of(operand.reg);
            for hint in allocation::shared_register_hints(function, mention.inst, position, &home) {
                if !shared.contains(&hint) && !hints.contains(&hint) {
                    shared.push(hint);
                }
            }
        }
        if !shared.is_empty() {
            hints.extend(class.regs.iter().copied().filter(|reg| shared.contains(reg)));
        }
        Order { hints, class }
    }

    pub fn is_hint(&self, reg: PhysReg) -> bool {
        self.hints.contains(&reg)
    }

    pub fn iter(&self) -> impl Iterator<Item = PhysReg> {
        self.up_to(usize::MAX)
    }

    /// The hints, and the first `count` of the class.
    pub fn up_to(&self, count: usize) -> impl Iterator<Item = PhysReg> {
        let rest = self.class.regs.iter().take(count).filter(|&&reg| !self.is_hint(reg));
        self.hints.iter().chain(rest).copied()
    }
}
