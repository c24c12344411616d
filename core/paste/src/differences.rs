//! Compares the intervals that a dump lists with those that its code implies.
//!
//! That is how a corrupt range is found: the verifier accepts one that is too long.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::live::{Interval, LiveIntervals, Range};
use crate::analysis::slots::{Slot, Slots};
use crate::bug::Bugs;
use crate::mir::{Function, VReg, print};
use crate::sorting::Sorting;
use crate::tables::LaneMask;

/// The intervals that a dump lists, with the dump's own slot numbers.
#[derive(Clone)]
pub struct GivenIntervals {
    /// A position in `module.functions`.
    pub function: usize,
    pub intervals: LiveIntervals,
    /// Whether the dump shows the whole function, without which nothing can be computed.
    pub has_all_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mismatch {
    /// Live in the dump, but the code does not need it.
    Extra,
    /// Needed by the code, but not live in the dump.
    Missing,
    /// Live in both, with values that are defined in different places.
    OtherValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub reg: VReg,
    /// `None` for the main range.
    pub lanes: Option<LaneMask>,
    /// In the dump's numbering.
    pub start: Slot,
    pub end: Slot,
    pub kind: Mismatch,
}

/// Start, end, and the def of the value.
type Span = (Slot, Slot, Slot);

impl GivenIntervals {
    /// For each register that the dump lists, in order. The error says why there is nothing to compare with.
    pub fn differences(&self, function: &Function) -> Result<Vec<Difference>, String> {
        if !self.has_all_code {
            return Err("the dump does not show the whole function".to_owned());
        }
        let computed = LiveIntervals::compute(function, Bugs::default()).map_err(|unreached| {
            format!("no def reaches a use of {}", print::reg(function, unreached.reg))
        })?;
        let renumber = |slot| renumbered(slot, &computed.slots, &self.intervals.slots);
        let of_reg = |(reg, given)| Difference::between(reg, given, computed.of(reg), &renumber);
        Ok(self.intervals.iter().flat_map(of_reg).collect())
    }
}

impl Difference {
    /// Where `given` differs from `own`. `renumber` turns the slots of `own` into those of `given`.
    pub fn between(
        reg: VReg,
        given: &Interval,
        own: &Interval,
        renumber: &dyn Fn(Slot) -> Slot,
    ) -> Vec<Difference> {
        let differ = |given, own| compare(&spans(given, &|slot| slot), &spans(own, renumber));
        let in_lanes = |(start, end, kind), lanes| Difference { reg, lanes, start, end, kind };
        let mut found: BTreeMap<(Slot, Slot, Mismatch), LaneMask> = BTreeMap::new();
        if given.has_subranges() && own.has_subranges() {
            for lanes in common_pieces(given, own) {
                for key in differ(range_of(given, lanes), range_of(own, lanes)) {
                    *found.entry(key).or_default() |= lanes;
                }
            }
        }
        let main = differ(Some(&given.main), Some(&own.main)).into_iter().map(|key| in_lanes(key, None));
        main.chain(found.into_iter().map(|(key, lanes)| in_lanes(key, Some(lanes)))).collect()
    }
}

fn renumbered(slot: Slot, own: &Slots, given: &Slots) -> Slot {
    match own.inst_at(slot) {
        Some(inst) => Slot(given.of(inst).base().0 | slot.0 & 3),
        None if slot >= own.end() => given.end(),
        None => Slot(given.block_start(own.block_at(slot)).0 | slot.0 & 3),
    }
}

/// The largest sets of lanes that no subrange of either interval divides.
fn common_pieces(a: &Interval, b: &Interval) -> Vec<LaneMask> {
    let masks = || a.subranges.iter().chain(&b.subranges).map(|sub| sub.lanes);
    let all = masks().fold(LaneMask::NONE, |all, lanes| all | lanes);
    masks().fold(vec![all], |pieces, lanes| {
        pieces
            .into_iter()
            .flat_map(|piece| [piece & lanes, piece & !lanes])
            .filter(|piece| piece.any())
            .collect()
    })
}

fn range_of(interval: &Interval, lanes: LaneMask) -> Option<&Range> {
    interval.subranges_over(lanes).next().map(|sub| &sub.range)
}

fn spans(range: Option<&Range>, renumber: &dyn Fn(Slot) -> Slot) -> Vec<Span> {
    let spans = range.into_iter().flat_map(|range| {
        range.segments.iter().map(|segment| (segment.start, segment.end, range.def(segment.value)))
    });
    spans.map(|(start, end, def)| (renumber(start), renumber(end), renumber(def))).collect()
}

fn compare(given: &[Span], own: &[Span]) -> Vec<(Slot, Slot, Mismatch)> {
    let mut points: Vec<Slot> = given.iter().chain(own).flat_map(|&(start, end, _)| [start, end]).collect();
    points.order();
    points.dedup();
    let def_at = |spans: &[Span], slot: Slot| {
        spans[..spans.partition_point(|span| span.0 <= slot)]
            .last()
            .filter(|span| slot < span.1)
            .map(|span| span.2)
    };
    let mut found: Vec<(Slot, Slot, Mismatch)> = Vec::new();
    for pair in points.windows(2) {
        let kind = match (def_at(given, pair[0]), def_at(own, pair[0])) {
            (a, b) if a == b => continue,
            (_, None) => Mismatch::Extra,
            (None, _) => Mismatch::Missing,
            _ => Mismatch::OtherValue,
        };
        match found.last_mut().filter(|last| last.1 == pair[0] && last.2 == kind) {
            Some(last) => last.1 = pair[1],
            None => found.push((pair[0], pair[1], kind)),
        }
    }
    found
}
