//! Reads the intervals that a dump lists, and numbers the code with the dump's own slots.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::{self, Numbers};
use super::sections::Section;
use crate::analysis::live::{Interval, Range, Segment, Subrange, Value};
use crate::analysis::slots::{SPACING, Slot, Slots};
use crate::mir::{Block, Diagnostic, Function, Inst, Notes, VReg, VRegData};
use crate::shapes;
use crate::sorting::Sorting;
use crate::tables::LaneMask;
use crate::target::{Family, Target};

/// Registers that the code does not show are added to `function`, and all to `numbers`. Of two intervals
/// of one register the later is kept, unless it has a label: a trace goes on to intervals of later code.
pub fn read(
    function: &mut Function,
    section: &Section,
    numbers: &mut Numbers,
    notes: &mut Notes,
) -> Vec<(VReg, Interval)> {
    let has_names = function.vregs.values().any(|data| !data.name.is_empty());
    let code_slots = has_names.then(|| slots(function, section, &[]));
    let (mut intervals, mut named) = (BTreeMap::new(), FxHashSet::default());
    for listed in &section.intervals {
        let Some((number, ranges)) = shapes::interval(&listed.text) else { continue };
        match interval(ranges, &function.target) {
            Ok(interval) => {
                let reg = *numbers.entry(number).or_insert_with(|| {
                    let found =
                        code_slots.as_ref().and_then(|at| numbers::named(function, at, &interval, &named));
                    named.extend(found);
                    found.unwrap_or_else(|| function.add_vreg(VRegData { number, ..VRegData::default() }))
                });
                if !listed.text.starts_with(char::is_alphabetic) || !intervals.contains_key(&reg) {
                    intervals.insert(reg, interval);
                }
            }
            Err((word, cause)) => {
                let column = word.as_ptr().addr() - listed.text.as_ptr().addr();
                notes.report(Diagnostic::error(
                    listed.line,
                    column as u32 + 1,
                    format!("{cause}, not `{word}`"),
                ));
            }
        }
        if ranges
            .split(' ')
            .any(|word| word.strip_prefix('L').is_some_and(|mask| is_narrow(mask, &function.target)))
        {
            notes.repair(
                listed.line,
                "Widened old lane masks, which had one bit for each 32 bits and now have two",
            );
        }
    }
    if function.layout.is_empty() && !intervals.is_empty() {
        let block = function.add_block(0);
        function.layout.push(block);
    }
    intervals.into_iter().collect()
}

/// Masks had eight digits until AMDGPU's registers gained their 16-bit halves.
fn is_narrow(digits: &str, target: &Target) -> bool {
    digits.len() == 8 && target.family == Family::Amdgcn
}

pub fn lane_mask(digits: &str, target: &Target) -> Option<LaneMask> {
    let mask = u64::from_str_radix(digits, 16).ok()?;
    let widened = || (0..32).filter(|bit| mask >> bit & 1 == 1).map(|bit| 3 << (2 * bit)).sum();
    Some(LaneMask(if is_narrow(digits, target) { widened() } else { mask }))
}

pub fn slot(text: &str) -> Option<Slot> {
    let (number, kind) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let number = number.parse::<u32>().ok().filter(|number| number % 4 == 0 && *number < 1 << 31)?;
    Some(Slot(number + "Berd".find(kind)? as u32))
}

/// On failure, the word that is wrong and what should have stood there.
fn interval<'a>(text: &'a str, target: &Target) -> Result<Interval, (&'a str, &'static str)> {
    let mut interval = Interval::default();
    for word in text.split_whitespace().flat_map(|word| word.split_inclusive(')')) {
        let range = interval.subranges.last_mut().map_or(&mut interval.main, |last| &mut last.range);
        if let Some(lanes) = word.strip_prefix('L').and_then(|digits| lane_mask(digits, target)) {
            interval.subranges.push(Subrange { lanes, range: Range::default() });
        } else if word.starts_with('[') {
            range.segments.push(segment(word).ok_or((word, "expected a segment such as `[16r,32r:0)`"))?);
        } else if let Some((number, def)) = word.split_once('@') {
            let def = if def == "x" { Some(Slot::INVALID) } else { slot(def.trim_end_matches("-phi")) };
            let def = def.filter(|_| number.parse() == Ok(range.defs.len()));
            range.defs.push(def.ok_or((word, "expected the next value, such as `0@16r`"))?);
        } else if word != "EMPTY" {
            // A weight, or someone's remark.
            break;
        }
    }
    interval.ranges_mut().for_each(complete);
    Ok(interval)
}

fn segment(word: &str) -> Option<Segment> {
    let mut parts = word.strip_prefix('[')?.trim_end_matches(')').split([',', ':']);
    let (start, end) = (slot(parts.next()?)?, slot(parts.next()?)?);
    let value = parts.next()?.parse().ok().filter(|&value| value < u32::MAX).map(Value::from_u32)?;
    (start < end).then_some(Segment { start, end, value })
}

/// Sorts the segments. A value that the text does not list starts at its first segment.
fn complete(range: &mut Range) {
    range.segments.order_by_key(|segment| segment.start);
    let listed = range.defs.len();
    let mut added = FxHashMap::default();
    for segment in &mut range.segments {
        if range.defs[..listed].get(segment.value.index()).is_none_or(|&def| def == Slot::INVALID) {
            segment.value = *added.entry(segment.value).or_insert_with(|| {
                range.defs.push(segment.start);
                Value::new(range.defs.len() - 1)
            });
        }
    }
}

/// Has an entry for each slot that the dump mentions, whether or not it shows code there.
pub fn slots(function: &Function, section: &Section, given: &[(VReg, Interval)]) -> Slots {
    if section.slots.is_empty() && section.is_complete {
        return Slots::new(function);
    }
    let Some(&first) = function.layout.first() else { return Slots::default() };
    let mut entries: BTreeMap<Slot, (Option<Inst>, Option<Block>)> = BTreeMap::new();
    let blocks: FxHashMap<u32, Block> =
        function.blocks.iter().map(|(block, data)| (data.number, block)).collect();
    let base = |number: u32| Slot(number.min(1 << 31)).base();
    for (number, slot) in &section.block_slots {
        entries.insert(base(*slot), (None, blocks.get(number).copied()));
    }
    for (inst, data) in function.insts.iter().filter(|(_, data)| !data.inside_bundle) {
        if let Some(slot) = section.slot_on(data.line) {
            entries.insert(base(slot), (Some(inst), function.block_of(inst)));
        }
    }
    let last_code = entries.last_key_value().map(|(&slot, _)| slot);
    let ranges = given
        .iter()
        .flat_map(|(_, interval)| interval.subranges.iter().map(|sub| &sub.range).chain([&interval.main]));
    let mut last_end = Slot(0);
    for range in ranges {
        let defs = range.defs.iter().copied().filter(|&def| def != Slot::INVALID);
        for slot in range.segments.iter().flat_map(|segment| [segment.start, segment.end]).chain(defs) {
            entries.entry(slot.base()).or_default();
            last_end = last_end.max(slot);
        }
    }
    entries.entry(Slot(0)).or_default();
    // The function ends where a range that is live out of it ends, or else after the last entry.
    if !last_end.is_block() || Some(last_end) <= last_code || entries.len() == 1 {
        entries.insert(Slot(last_end.max(last_code.unwrap_or_default()).base().0 + 16), (None, None));
    }
    let mut current = entries.values().find_map(|entry| entry.1).unwrap_or(first);
    let placed = entries.into_iter().map(|(slot, (inst, block))| {
        current = block.unwrap_or(current);
        (slot, inst, current)
    });
    Slots::numbered(placed.collect())
}

/// Instructions were first numbered 16 apart, so each such number that a whole dump skips was one's.
pub fn erased_before(section: &Section) -> Vec<u32> {
    /// More is not what a compiler printed.
    const MOST_FOR_EACH_SHOWN: u64 = 64;
    let mut shown: Vec<u32> =
        section.slots.iter().chain(&section.block_slots).map(|&(_, slot)| slot).collect();
    shown.order();
    let skipped = |pair: &[u32]| pair[1].div_ceil(SPACING).saturating_sub(pair[0] / SPACING + 1);
    let counts: Vec<u32> = std::iter::once(0).chain(shown.windows(2).map(skipped)).collect();
    let total: u64 = counts.iter().copied().map(u64::from).sum();
    if section.is_complete && total <= MOST_FOR_EACH_SHOWN * shown.len() as u64 { counts } else { Vec::new() }
}
