//! Every register's interval, with a quick way to those that a renumbering of slots can touch.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;

use super::Interval;
use crate::mir::VReg;
use crate::paged::Paged;
use crate::slots::{Renumbering, Slot};

const ANYWHERE: (Slot, Slot) = (Slot(0), Slot::INVALID);

const NOWHERE: (Slot, Slot) = (Slot::INVALID, Slot(0));
/// Registers with close numbers are mostly live close together, so that a whole group can be passed over.
const GROUP: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub intervals: Paged<VReg, Interval>,
    /// From each interval's first slot to its last, if it has not changed since the last renumbering.
    extents: Vec<(Slot, Slot)>,
    /// The same for each group.
    groups: Vec<(Slot, Slot)>,
}

fn around(all: (Slot, Slot), own: (Slot, Slot)) -> (Slot, Slot) {
    (all.0.min(own.0), all.1.max(own.1))
}

impl Table {
    pub fn follow(&mut self, moved: &Renumbering) {
        let Some((first, last)) = moved.span() else { return };
        self.groups.resize(self.intervals.len().div_ceil(GROUP), ANYWHERE);
        self.extents.resize(self.groups.len() * GROUP, ANYWHERE);
        let is_near = |(start, end): (Slot, Slot)| start <= last && first <= end;
        for (number, group) in self.groups.iter_mut().enumerate().filter(|(_, group)| is_near(**group)) {
            *group = NOWHERE;
            for index in number * GROUP..(number + 1) * GROUP {
                let (reg, extent) = (VReg::new(index), &mut self.extents[index]);
                let is_moved = is_near(*extent)
                    && self.intervals[reg].ranges().any(|range| range.has_slot_between(first, last));
                if is_moved {
                    self.intervals[reg].ranges_mut().for_each(|range| range.follow(moved));
                }
                if is_moved || *extent == ANYWHERE {
                    *extent =
                        self.intervals[reg].ranges().filter_map(|range| range.extent()).fold(NOWHERE, around);
                }
                *group = around(*group, *extent);
            }
        }
    }
}

impl Index<VReg> for Table {
    type Output = Interval;

    #[inline]
    fn index(&self, reg: VReg) -> &Interval {
        &self.intervals[reg]
    }
}

impl IndexMut<VReg> for Table {
    #[inline]
    fn index_mut(&mut self, reg: VReg) -> &mut Interval {
        if let Some(extent) = self.extents.get_mut(reg.index()) {
            (*extent, self.groups[reg.index() / GROUP]) = (ANYWHERE, ANYWHERE);
        }
        &mut self.intervals[reg]
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::live::Segment;
    use crate::mir::{Function, Header, Inst, Place, Texts};
    use crate::slots::{Side, Slots};
    use crate::tables::Opcode;
    use crate::target::Target;

    #[test]
    fn every_interval_follows_each_renumbering() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut function = Function::new(Header::default(), Arc::new(Target::generic()), Texts::default());
        let block = function.new_block();
        function.layout.push(block);
        let insts: Vec<_> = (0..300).map(|_| function.build(Place::end(block), Opcode::KILL, &[])).collect();
        let (mut slots, mut table, mut spans) =
            (Slots::new(&function), Table::default(), Vec::<(usize, Inst, Inst)>::new());
        let mut renumberings = 0;
        for round in 0..1000 {
            let (index, first) = (rng.usize(..=round / 4), rng.usize(..20));
            let (start, end) = (insts[index + first], insts[index + first + rng.usize(1..20)]);
            let main = &mut table[VReg::new(index)].main;
            *main = Default::default();
            let value = main.new_value(slots.of(start).reg());
            main.add(Segment { start: slots.of(start).reg(), end: slots.of(end).reg(), value });
            spans.retain(|&(other, ..)| other != index);
            spans.push((index, start, end));

            let new = function.build(Place::before(&function, insts[rng.usize(..300)]), Opcode::KILL, &[]);
            let moved = slots.insert(&function, new, block, Side::Early);
            renumberings += usize::from(!moved.is_empty());
            table.follow(&moved);
            for &(index, start, end) in &spans {
                assert_eq!(
                    table[VReg::new(index)].main.extent(),
                    Some((slots.of(start).reg(), slots.of(end).reg()))
                );
            }
        }
        assert!(renumberings > 50, "only {renumberings} insertions moved slots");
    }
}
