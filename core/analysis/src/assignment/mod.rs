//! Where the allocator has put each virtual register, and what each physical one holds.

mod in_use;
mod masks;
mod matrix;

pub use in_use::InUse;
pub use masks::{Crossed, RegMasks};
pub use matrix::{Matrix, Occupant};

use std::collections::BTreeMap;

use cranelift_entity::packed_option::PackedOption;

use crate::live::Interval;
use crate::live::table::Table;
use crate::mir::{Reg, VReg};
use crate::paged::Paged;
use crate::slots::Renumbering;
use crate::tables::PhysReg;
use crate::target::allocation::SpillSlot;

#[doc(alias = "VirtRegMap")]
#[derive(Clone, Default)]
pub struct Homes {
    homes: Paged<VReg, Home>,
    /// For each original register that has been split or spilled, its interval until then.
    former_intervals: Table,
    /// By original register: all its parts share one slot.
    stack_slots: BTreeMap<VReg, SpillSlot>,
}

#[derive(Clone, Copy, Default)]
struct Home {
    phys: PhysReg,
    cut_from: PackedOption<VReg>,
}

impl Homes {
    #[inline]
    pub fn phys(&self, reg: VReg) -> Option<PhysReg> {
        Some(self.homes[reg].phys).filter(|&phys| phys != PhysReg::NONE)
    }

    /// A physical register is its own home.
    pub fn of(&self, reg: Reg) -> Option<PhysReg> {
        reg.vreg().map_or(reg.phys(), |reg| self.phys(reg))
    }

    /// This leaves the matrix alone; `LiveFunction::assign` does both.
    pub fn set_phys(&mut self, reg: VReg, phys: Option<PhysReg>) {
        self.homes[reg].phys = phys.unwrap_or(PhysReg::NONE);
    }

    /// The register of the input that `reg` is a part of, or `reg` itself.
    pub fn original(&self, reg: VReg) -> VReg {
        self.homes[reg].cut_from.expand().unwrap_or(reg)
    }

    pub fn set_cut_from(&mut self, part: VReg, parent: VReg) {
        self.homes[part].cut_from = self.original(parent).into();
    }

    pub fn former_interval(&self, original: VReg) -> Option<&Interval> {
        Some(&self.former_intervals[original]).filter(|interval| !interval.main.is_empty())
    }

    /// Only an original's interval is kept, and only the first time.
    pub fn keep_former_interval(&mut self, reg: VReg, interval: Interval) {
        if self.original(reg) == reg && self.former_interval(reg).is_none() {
            self.former_intervals[reg] = interval;
        }
    }

    pub fn stack_slot(&self, reg: VReg) -> Option<SpillSlot> {
        self.stack_slots.get(&self.original(reg)).copied()
    }

    pub fn set_stack_slot(&mut self, reg: VReg, slot: SpillSlot) {
        self.stack_slots.insert(self.original(reg), slot);
    }

    /// Each spilled original register, with its slot.
    pub fn stack_slots(&self) -> impl Iterator<Item = (VReg, SpillSlot)> {
        self.stack_slots.iter().map(|(&reg, &slot)| (reg, slot))
    }

    pub(crate) fn follow(&mut self, moved: &Renumbering) {
        self.former_intervals.follow(moved);
    }
}
