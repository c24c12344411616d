//! Sets of register units.

use super::format::{Bits, set_bits};
use super::{LaneMask, PhysReg, RegUnit, Tables};

/// Registers go in and out as their units, so a tuple and its parts see each other.
#[doc(alias = "LiveRegUnits")]
#[derive(Clone)]
pub struct UnitSet {
    tables: &'static Tables,
    words: Vec<u32>,
}

impl UnitSet {
    pub fn new(tables: &'static Tables) -> UnitSet {
        UnitSet { tables, words: vec![0; tables.unit_count().div_ceil(32)] }
    }

    #[inline]
    pub fn has_unit(&self, unit: RegUnit) -> bool {
        Bits(&self.words).has(unit.index())
    }

    #[inline]
    pub fn overlaps(&self, reg: PhysReg) -> bool {
        self.tables.units(reg).any(|unit| self.has_unit(unit))
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    pub fn retain(&mut self, keeps: impl Fn(RegUnit) -> bool) {
        for (at, word) in self.words.iter_mut().enumerate() {
            let lost = set_bits([*word].into_iter()).filter(|bit| !keeps(RegUnit((at * 32 + bit) as u16)));
            lost.for_each(|bit| *word &= !(1 << bit));
        }
    }

    pub fn insert(&mut self, reg: PhysReg) {
        self.insert_lanes(reg, LaneMask::ALL);
    }

    pub fn insert_lanes(&mut self, reg: PhysReg, lanes: LaneMask) {
        for (unit, own) in self.tables.units_with_lanes(reg) {
            if own.overlaps(lanes) || own.is_empty() {
                self.words[unit.index() / 32] |= 1 << (unit.index() % 32);
            }
        }
    }

    pub fn remove(&mut self, reg: PhysReg) {
        for unit in self.tables.units(reg) {
            self.words[unit.index() / 32] &= !(1 << (unit.index() % 32));
        }
    }
}

impl Extend<PhysReg> for UnitSet {
    fn extend<I: IntoIterator<Item = PhysReg>>(&mut self, regs: I) {
        regs.into_iter().for_each(|reg| self.insert(reg));
    }
}
