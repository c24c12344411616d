//! Questions about register classes whose answers depend on the processor.

use super::Target;
use crate::tables::{LaneMask, RegClass, SubReg};

/// Set in every entry of a `with_subreg` row that has an answer.
const HAS_SUBCLASS: u16 = 0x8000;

impl Target {
    #[inline]
    pub fn class_bits(&self, class: RegClass) -> u32 {
        self.numbers(self.profile.class_bits)[class.index()].into()
    }

    /// The largest subclass whose members all have subregister `index`.
    #[inline]
    pub fn subclass_with_subreg(&self, class: RegClass, index: SubReg) -> Option<RegClass> {
        let row = self.numbers(self.numbers(self.profile.with_subreg)[class.index()]);
        let entry = *row.get(index.index()).filter(|&&entry| entry != 0)?;
        Some(RegClass(class.0.wrapping_add(entry ^ HAS_SUBCLASS)))
    }

    /// The subregister of `class` that has exactly `lanes`.
    pub fn subreg_with_lanes(&self, class: RegClass, lanes: LaneMask) -> Option<SubReg> {
        (1..self.tables.subreg_count()).map(|index| SubReg(index as u16)).find(|&index| {
            self.tables.subreg_lanes(index) == lanes && self.subclass_with_subreg(class, index).is_some()
        })
    }

    pub fn largest_legal_super_class(&self, class: RegClass) -> RegClass {
        RegClass(class.0.wrapping_add(self.numbers(self.profile.largest_legal)[class.index()]))
    }

    /// The largest subclass of `a` whose subregisters `index` are all in `b`.
    pub fn matching_super_class(&self, a: RegClass, b: RegClass, index: SubReg) -> Option<RegClass> {
        let with_index = self.subclass_with_subreg(a, index)?;
        self.tables.subclasses(with_index).find(|&whole| self.tables.projects_into(whole, index, b))
    }

    /// The smallest class with indices `(x, y)` into `a` and `b` such that `x` then `in_a` equals `y` then `in_b`.
    pub fn common_super_class(
        &self,
        a: RegClass,
        in_a: SubReg,
        b: RegClass,
        in_b: SubReg,
    ) -> Option<(RegClass, SubReg, SubReg)> {
        // LLVM breaks ties by the wider class's index.
        if self.class_bits(a) < self.class_bits(b) {
            return self.common_super_class(b, in_b, a, in_a).map(|(class, y, x)| (class, x, y));
        }
        let tables = self.tables;
        let places = |class| std::iter::once(SubReg::NONE).chain(tables.indices_holding(class));
        let mut best: Option<(RegClass, SubReg, SubReg)> = None;
        for x in places(a) {
            let place = tables.compose(x, in_a);
            for y in places(b).filter(|&y| tables.compose(y, in_b) == place) {
                let holds_both = |&whole: &RegClass| {
                    tables.projects_into(whole, x, a) && tables.projects_into(whole, y, b)
                };
                let Some(whole) = (0..tables.class_count() as u16).map(RegClass).find(holds_both) else {
                    continue;
                };
                let bits = self.class_bits(whole);
                if bits == self.class_bits(a) {
                    return Some((whole, x, y));
                }
                if bits > self.class_bits(a) && best.is_none_or(|(class, ..)| bits < self.class_bits(class)) {
                    best = Some((whole, x, y));
                }
            }
        }
        best
    }
}
