//! What each register unit holds, and when: values that the code puts there itself, and virtual registers.
//!
//! A register with subranges takes each unit only while that unit's lanes are live, so a tuple's dead
//! lanes block nothing.

use triomphe::Arc;

use super::masks::{Crossed, RegMasks};
use crate::live::{Interval, Range, Segment};
use crate::mir::{Function, VReg};
use crate::slots::{Renumbering, Slot, Slots};
use crate::tables::{PhysReg, RegUnit, Tables};

/// A stretch in which a virtual register has a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupant {
    pub start: Slot,
    pub end: Slot,
    pub reg: VReg,
}

#[doc(alias = "LiveIntervalUnion")]
#[derive(Clone, Default)]
struct Row {
    fixed: Range,
    /// Sorted and disjoint.
    occupants: Vec<Occupant>,
    /// When it last changed, by the matrix's clock.
    changed: u64,
}

impl Row {
    fn change(row: &mut Arc<Row>, now: u64) -> &mut Row {
        let row = Arc::make_mut(row);
        row.changed = now;
        row
    }
}

#[doc(alias = "LiveRegMatrix")]
#[derive(Clone)]
pub struct Matrix {
    tables: &'static Tables,
    /// For each unit, its place in `rows`. The first row is empty, for the units that nothing has used.
    row_of: Vec<u16>,
    rows: Vec<Arc<Row>>,
    masks: RegMasks,
    masks_changed: u64,
    clock: u64,
}

impl Matrix {
    pub(crate) fn empty(tables: &'static Tables) -> Matrix {
        Matrix {
            tables,
            row_of: Vec::new(),
            rows: vec![Arc::default()],
            masks: RegMasks::default(),
            masks_changed: 0,
            clock: 0,
        }
    }

    pub(crate) fn new(function: &Function, slots: &Slots, units: Vec<(RegUnit, Range)>) -> Matrix {
        let tables = function.tables();
        let mut matrix = Matrix {
            row_of: vec![0; tables.unit_count()],
            masks: RegMasks::new(function, slots),
            ..Matrix::empty(tables)
        };
        units.into_iter().for_each(|(unit, range)| matrix.row_mut(unit).fixed = range);
        matrix
    }

    /// False until the allocator has started.
    pub fn is_tracking(&self) -> bool {
        !self.row_of.is_empty()
    }

    #[inline]
    fn row(&self, unit: RegUnit) -> &Row {
        &self.rows[self.row_of.get(unit.index()).map_or(0, |&row| row.into())]
    }

    fn row_mut(&mut self, unit: RegUnit) -> &mut Row {
        if self.row_of[unit.index()] == 0 {
            self.row_of[unit.index()] = self.rows.len() as u16;
            self.rows.push(Arc::default());
        }
        self.clock += 1;
        Row::change(&mut self.rows[usize::from(self.row_of[unit.index()])], self.clock)
    }

    /// Grows whenever anything changes that is in the way of `phys`.
    pub fn version(&self, phys: PhysReg) -> u64 {
        self.tables.units(phys).map(|unit| self.row(unit).changed).fold(self.masks_changed, u64::max)
    }

    /// Where the code itself keeps a value in `unit`.
    #[inline]
    pub fn fixed(&self, unit: RegUnit) -> &Range {
        &self.row(unit).fixed
    }

    #[inline]
    pub fn occupants(&self, unit: RegUnit) -> &[Occupant] {
        &self.row(unit).occupants
    }

    /// The occupants that overlap the span from `start` up to `end`.
    pub fn occupants_between(&self, unit: RegUnit, start: Slot, end: Slot) -> &[Occupant] {
        let all = self.occupants(unit);
        let rest = &all[all.partition_point(|occupant| occupant.end <= start)..];
        &rest[..count_leading(rest, |occupant| occupant.start < end)]
    }

    /// The same for what the code itself keeps in `unit`.
    pub fn fixed_between(&self, unit: RegUnit, start: Slot, end: Slot) -> &[Segment] {
        let rest = self.fixed(unit).segments_from(start);
        &rest[..count_leading(rest, |segment| segment.start < end)]
    }

    /// The occupants that overlap `range`, in order. One that overlaps several segments comes several times.
    #[inline]
    pub fn overlapping<'a>(&'a self, unit: RegUnit, range: &'a Range) -> impl Iterator<Item = Occupant> + 'a {
        let (mut occupants, mut segments) = (self.occupants(unit), &range.segments[..]);
        std::iter::from_fn(move || {
            loop {
                let (&occupant, segment) = (occupants.first()?, segments.first()?);
                if occupant.end <= segment.start {
                    occupants = &occupants[occupants.partition_point(|it| it.end <= segment.start)..];
                } else if segment.end <= occupant.start {
                    segments = &segments[count_leading(segments, |it| it.end <= occupant.start)..];
                } else {
                    occupants = &occupants[1..];
                    return Some(occupant);
                }
            }
        })
    }

    /// Each unit of `phys` that `interval` would take, with the range for which it would.
    #[inline]
    pub fn needs<'a>(
        &self,
        interval: &'a Interval,
        phys: PhysReg,
    ) -> impl Iterator<Item = (RegUnit, &'a Range)> + use<'a> {
        self.tables.units_with_lanes(phys).filter_map(|(unit, lanes)| match interval.has_subranges() {
            true => Some((unit, &interval.subranges_over(lanes).next()?.range)),
            false => Some((unit, &interval.main)),
        })
    }

    /// Whether some virtual register has a part of `phys`.
    pub fn is_used(&self, phys: PhysReg) -> bool {
        self.tables.units(phys).any(|unit| !self.occupants(unit).is_empty())
    }

    pub fn calls_crossed_by(&self, range: &Range) -> Crossed {
        self.masks.crossed_by(range)
    }

    #[inline]
    pub fn is_clobbered(&self, crossed: &Crossed, phys: PhysReg) -> bool {
        self.masks.any_clobbers(crossed, phys)
    }

    /// The register masks from `start` up to `end`; with a register, those that clobber it.
    pub fn calls_between(
        &self,
        start: Slot,
        end: Slot,
        phys: Option<PhysReg>,
    ) -> impl DoubleEndedIterator<Item = Slot> {
        self.masks.slots_between(start, end, phys)
    }

    pub(crate) fn add(&mut self, reg: VReg, interval: &Interval, phys: PhysReg) {
        for (unit, range) in self.needs(interval, phys) {
            let Some((start, end)) = range.extent() else { continue };
            let occupants = &mut self.row_mut(unit).occupants;
            let from = occupants.partition_point(|occupant| occupant.start < start);
            let to = from + occupants[from..].partition_point(|occupant| occupant.start < end);
            // Makes room, and then merges from the back.
            let (mut old, mut room) = (to, range.segments.len());
            occupants.resize(occupants.len() + room, Occupant { start, end, reg });
            let moved = to..occupants.len() - room;
            occupants.copy_within(moved, to + room);
            for &Segment { start, end, .. } in range.segments.iter().rev() {
                let stay = from + occupants[from..old].partition_point(|occupant| occupant.start <= start);
                occupants.copy_within(stay..old, stay + room);
                (old, room) = (stay, room - 1);
                occupants[old + room] = Occupant { start, end, reg };
            }
        }
    }

    pub(crate) fn remove(&mut self, reg: VReg, interval: &Interval, phys: PhysReg) {
        let Some((start, end)) = interval.main.extent() else { return };
        for unit in self.tables.units(phys) {
            let occupants = &mut self.row_mut(unit).occupants;
            let from = occupants.partition_point(|occupant| occupant.start < start);
            let to = from + occupants[from..].partition_point(|occupant| occupant.start < end);
            occupants.extract_if(from..to, |occupant| occupant.reg == reg).for_each(drop);
        }
    }

    /// The instruction at `def` is gone, and with it its def of `phys`.
    pub fn remove_fixed_def(&mut self, phys: PhysReg, def: Slot) {
        for unit in self.tables.units(phys) {
            if let Some(value) = self.fixed(unit).value_at(def) {
                self.row_mut(unit).fixed.remove_value(value);
            }
        }
    }

    pub(crate) fn follow(&mut self, moved: &Renumbering) {
        let Some((first, last)) = moved.span() else { return };
        self.clock += 1;
        if self.masks.follow(moved, first, last) {
            self.masks_changed = self.clock;
        }
        for row in &mut self.rows {
            let from = row.occupants.partition_point(|occupant| occupant.end < first);
            let near = row.occupants.get(from);
            if near.is_some_and(|near| near.end <= last || (first..=last).contains(&near.start)) {
                for occupant in Row::change(row, self.clock).occupants[from..]
                    .iter_mut()
                    .take_while(|it| it.start <= last)
                {
                    moved.apply(&mut occupant.start);
                    moved.apply(&mut occupant.end);
                }
            }
            if row.fixed.has_slot_between(first, last) {
                Row::change(row, self.clock).fixed.follow(moved);
            }
        }
    }
}

/// `partition_point` for an answer that is mostly small.
#[inline]
fn count_leading<T>(items: &[T], holds: impl Fn(&T) -> bool) -> usize {
    let mut bound = 1;
    while items.get(bound - 1).is_some_and(&holds) {
        bound *= 2;
    }
    bound / 2 + items[bound / 2..items.len().min(bound - 1)].partition_point(holds)
}
