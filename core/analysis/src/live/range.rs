//! One live range: where it is live, and which value it holds there.

use cranelift_entity::{EntityRef, entity_impl};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::slots::{Renumbering, Slot};

/// A value number: one definition within one range.
#[doc(alias = "VNInfo")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(u32);
entity_impl!(Value, "value");

/// Live from `start` up to, but not at, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: Slot,
    pub end: Slot,
    pub value: Value,
}

/// Segments are sorted and disjoint, and those that touch hold different values.
#[doc(alias = "LiveRange")]
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub segments: SmallVec<[Segment; 2]>,
    /// Each value's def: a block slot for a PHI value, `Slot::INVALID` for one no longer used.
    pub defs: SmallVec<[Slot; 4]>,
}

// The derived one would copy element by element.
impl Clone for Range {
    fn clone(&self) -> Range {
        Range { segments: SmallVec::from_slice(&self.segments), defs: SmallVec::from_slice(&self.defs) }
    }
}

/// What a range does at one instruction.
#[doc(alias = "LiveQueryResult")]
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveQuery {
    /// The value that reaches the instruction.
    pub entering: Option<Value>,
    /// The value that leaves it, or that it defines and nothing reads.
    pub leaving: Option<Value>,
    /// Where the later of the two stops being live.
    pub end: Slot,
    /// The entering value ends here.
    pub is_kill: bool,
}

impl LiveQuery {
    pub fn defined(self) -> Option<Value> {
        self.leaving.filter(|_| self.leaving != self.entering)
    }

    /// The leaving value, unless it is dead.
    pub fn live_after(self) -> Option<Value> {
        self.leaving.filter(|_| !self.end.is_dead())
    }
}

impl Range {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// Every value number, those no longer used included.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (0..self.defs.len()).map(Value::new)
    }

    /// The values in use, with their defs.
    pub fn live_defs(&self) -> impl Iterator<Item = (Value, Slot)> + use<'_> {
        self.values().zip(self.defs.iter().copied()).filter(|&(_, def)| def != Slot::INVALID)
    }

    #[inline]
    pub fn def(&self, value: Value) -> Slot {
        self.defs.get(value.index()).copied().unwrap_or(Slot::INVALID)
    }

    pub fn set_def(&mut self, value: Value, def: Slot) {
        if let Some(slot) = self.defs.get_mut(value.index()) {
            *slot = def;
        }
    }

    pub fn is_phi(&self, value: Value) -> bool {
        self.def(value).is_block()
    }

    /// The position of the first segment that ends after `slot`.
    #[inline]
    pub fn position(&self, slot: Slot) -> usize {
        match &self.segments[..] {
            [only] => usize::from(only.end <= slot),
            several => several.partition_point(|segment| segment.end <= slot),
        }
    }

    /// The segments that end after `slot`.
    pub fn segments_from(&self, slot: Slot) -> &[Segment] {
        &self.segments[self.position(slot)..]
    }

    pub fn segment_at(&self, slot: Slot) -> Option<Segment> {
        self.segments_from(slot).first().copied().filter(|segment| segment.start <= slot)
    }

    pub fn is_live_at(&self, slot: Slot) -> bool {
        self.segment_at(slot).is_some()
    }

    pub fn value_at(&self, slot: Slot) -> Option<Value> {
        self.segment_at(slot).map(|segment| segment.value)
    }

    /// With a block's end: the value that leaves the block.
    pub fn value_before(&self, slot: Slot) -> Option<Value> {
        self.value_at(slot.just_before())
    }

    /// `slot` is any slot of the instruction, or a block's start.
    pub fn query(&self, slot: Slot) -> LiveQuery {
        let base = slot.base();
        let mut query = LiveQuery::default();
        let mut rest = self.segments_from(base);
        if let Some(first) = rest.first().filter(|first| first.start <= base) {
            // A PHI value starts at its block's slot, but does not enter it.
            query.entering = Some(first.value).filter(|&value| self.def(value) != base);
            query.end = first.end;
            query.is_kill = first.end.same_inst(base);
            rest = &rest[usize::from(query.is_kill)..];
        }
        if let Some(next) = rest.first().filter(|next| next.start.base() <= base) {
            query.leaving = Some(next.value);
            query.end = next.end;
        }
        query
    }

    pub fn overlaps_span(&self, start: Slot, end: Slot) -> bool {
        self.segments_from(start).first().is_some_and(|segment| segment.start < end)
    }

    /// The first slot at which both are live.
    pub fn first_overlap(&self, other: &Range) -> Option<Slot> {
        let (few, many) =
            if self.segments.len() <= other.segments.len() { (self, other) } else { (other, self) };
        few.segments.iter().find_map(|mine| {
            let theirs = many.segments_from(mine.start).first().filter(|theirs| theirs.start < mine.end)?;
            Some(theirs.start.max(mine.start))
        })
    }

    /// The sum of the segments' lengths, in slot numbers.
    pub fn size(&self) -> u32 {
        self.segments.iter().map(|segment| segment.end.0 - segment.start.0).sum()
    }

    /// Where it starts, and where it ends.
    pub fn extent(&self) -> Option<(Slot, Slot)> {
        Some((self.segments.first()?.start, self.segments.last()?.end))
    }

    /// Whether a segment starts or ends in the span, which includes `last`, or a value is defined there. A PHI's
    /// def lies inside a segment if its own value also arrives from the block above.
    pub fn has_slot_between(&self, first: Slot, last: Slot) -> bool {
        let near = self.segments_from(first.just_before()).first();
        let is_inside = |slot: &Slot| (first..=last).contains(slot);
        near.is_some_and(|near| {
            near.end <= last
                || is_inside(&near.start)
                || self.defs.get(near.value.index()).is_some_and(is_inside)
        })
    }

    pub fn follow(&mut self, moved: &Renumbering) {
        let Some((first, last)) = moved.span() else { return };
        let position = self.position(first.just_before());
        for segment in self.segments[position..].iter_mut().take_while(|segment| segment.start <= last) {
            moved.apply(&mut segment.start);
            moved.apply(&mut segment.end);
        }
        self.defs.iter_mut().filter(|def| (first..=last).contains(def)).for_each(|def| moved.apply(def));
    }

    pub fn new_value(&mut self, def: Slot) -> Value {
        self.defs.push(def);
        Value::new(self.defs.len() - 1)
    }

    /// Adds a value that nothing reads yet, unless the instruction already defines one.
    pub fn define(&mut self, def: Slot) {
        let position = self.position(def);
        match self.segments.get_mut(position) {
            Some(same) if same.start.same_inst(def) => {
                same.start = same.start.min(def);
                self.defs[same.value.index()] = same.start;
            }
            Some(covering) if covering.start < def => {}
            _ => {
                let value = self.new_value(def);
                self.segments.insert(position, Segment { start: def, end: def.dead(), value });
            }
        }
    }

    /// `define` for each. Defs mostly come from last to first, and each would then move all the others.
    pub(super) fn define_all(&mut self, mut defs: &[Slot]) {
        if self.is_empty() {
            while let Some((&def, rest)) = defs.split_first()
                && self.segments.last().is_none_or(|later| def.is_before_inst(later.start))
            {
                let value = self.new_value(def);
                self.segments.push(Segment { start: def, end: def.dead(), value });
                defs = rest;
            }
            self.segments.reverse();
        }
        defs.iter().for_each(|&def| self.define(def));
    }

    /// Lengthens the segment at `position` to `end`, taking in the segments that it then reaches.
    pub(super) fn lengthen(&mut self, position: usize, end: Slot) {
        let mut grown = self.segments[position];
        grown.end = grown.end.max(end);
        let mut next = position + 1;
        while let Some(later) = self.segments.get(next) {
            if later.end > grown.end && (later.start > grown.end || later.value != grown.value) {
                grown.end = grown.end.min(later.start);
                break;
            }
            grown.end = grown.end.max(later.end);
            next += 1;
        }
        self.segments[position] = grown;
        if next > position + 1 {
            self.segments.drain(position + 1..next);
        }
    }

    /// Returns the segment that now holds `new`.
    pub fn add(&mut self, new: Segment) -> Segment {
        let mut position = self.segments.partition_point(|segment| segment.start <= new.start);
        match position.checked_sub(1).map(|before| &mut self.segments[before]) {
            Some(before) if before.value == new.value && before.end >= new.start => position -= 1,
            before => {
                if let Some(before) = before {
                    before.end = before.end.min(new.start);
                }
                self.segments.insert(position, new);
            }
        }
        self.lengthen(position, new.end);
        self.segments[position]
    }

    pub fn add_all(&mut self, new: &[Segment]) {
        // Below this, inserting one by one beats sorting.
        if new.len() <= 8 {
            for &segment in new {
                self.add(segment);
            }
        } else {
            self.segments.extend_from_slice(new);
            self.segments.sort_by_key(|segment| segment.start.0);
            self.fuse();
        }
    }

    /// Restores the invariant on segments that are sorted by start.
    pub fn fuse(&mut self) {
        self.segments.dedup_by(|next, kept| {
            let same = kept.value == next.value && kept.end >= next.start;
            kept.end = if same { kept.end.max(next.end) } else { kept.end.min(next.start) };
            same
        });
        self.segments.retain(|segment| segment.start < segment.end);
    }

    /// Removes a span that lies within one segment.
    pub fn cut(&mut self, start: Slot, end: Slot) {
        let position = self.position(start);
        let Some(whole) = self.segments.get_mut(position).filter(|whole| whole.start < end && start < end)
        else {
            return;
        };
        let tail = Segment { start: end, ..*whole };
        match (whole.start < start, end < whole.end) {
            (true, keeps_tail) => {
                whole.end = start;
                if keeps_tail {
                    self.segments.insert(position + 1, tail);
                }
            }
            (false, true) => *whole = tail,
            (false, false) => {
                self.segments.remove(position);
            }
        }
    }

    /// Removes a whole segment, and its value if that has no other.
    pub fn remove_segment(&mut self, segment: Segment) {
        self.cut(segment.start, segment.end);
        if self.segments.iter().all(|other| other.value != segment.value) {
            self.retire(segment.value);
        }
    }

    /// Removes the value, but keeps its number taken.
    pub fn abandon_value(&mut self, value: Value) {
        self.segments.retain(|segment| segment.value != value);
        self.set_def(value, Slot::INVALID);
    }

    pub fn remove_value(&mut self, value: Value) {
        self.abandon_value(value);
        self.retire(value);
    }

    /// Only numbers at the end are given back. LLVM's cut-offs count the others, so they stay.
    fn retire(&mut self, value: Value) {
        self.set_def(value, Slot::INVALID);
        if value.index() + 1 == self.defs.len() {
            let in_use = self.segments.iter().map(|segment| segment.value.index() + 1).max().unwrap_or(0);
            while self.defs.len() > in_use && self.defs.last() == Some(&Slot::INVALID) {
                self.defs.pop();
            }
        }
    }

    /// Makes `from` part of `into`. The result has the def of `into` and the smaller number.
    pub fn merge_values(&mut self, from: Value, into: Value) -> Value {
        let (kept, gone) = (from.min(into), from.max(into));
        if kept != gone {
            self.set_def(kept, self.def(into));
            self.segments
                .iter_mut()
                .filter(|segment| segment.value == gone)
                .for_each(|segment| segment.value = kept);
            self.fuse();
            self.retire(gone);
        }
        kept
    }

    /// Numbers the values in order of their first segment, and forgets those that have none.
    pub fn renumber(&mut self) {
        let old_defs = std::mem::take(&mut self.defs);
        let mut numbers: Vec<Option<Value>> = vec![None; old_defs.len()];
        for position in 0..self.segments.len() {
            let old = self.segments[position].value.index();
            self.segments[position].value =
                *numbers[old].get_or_insert_with(|| self.new_value(old_defs[old]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phi_inside_its_own_segment_counts_as_a_slot_of_the_range() {
        let mut range = Range::default();
        let value = range.new_value(Slot(320));
        range.segments.push(Segment { start: Slot(64), end: Slot(640), value });
        assert!(range.has_slot_between(Slot(304), Slot(336)));
        assert!(!range.has_slot_between(Slot(400), Slot(432)));
    }
}
