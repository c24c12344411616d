//! Trims ranges to the uses that are left, and flags the defs that this leaves dead.
//!
//! Unlike building afresh, shrinking keeps every value where it is and only drops segments.

use cranelift_entity::EntityRef;

use super::build::{Operands, tracks_lanes};
use super::per_block::PerBlock;
use super::{LiveFunction, Range, Segment, Value};
use crate::analysis::slots::Slot;
use crate::mir::{Inst, RegFlags, VReg};
use crate::tables::LaneMask;

#[derive(Clone, Default)]
pub(super) struct Shrinker {
    live_out: PerBlock<()>,
    /// For a block that a value enters: the position of its piece.
    entered: PerBlock<usize>,
    /// First one piece for each value, from its def; then one for each block that a value enters.
    pieces: Vec<Segment>,
    wanted: Vec<(Slot, Value)>,
}

impl Shrinker {
    fn shrink(&mut self, range: &mut Range, lanes: Option<LaneMask>, operands: Operands<'_>) {
        let Operands { function, slots, .. } = operands;
        self.live_out.clear();
        self.entered.clear();
        self.pieces.clear();
        self.pieces.extend(range.values().zip(&range.defs).map(|(value, &def)| Segment {
            start: def,
            end: def.dead(),
            value,
        }));
        for (mention, _) in operands.iter().filter(|&(_, operand)| operands.reads(operand, lanes)) {
            let slot = slots.of(mention.inst);
            let around = range.around(slot);
            // An early-clobber def takes over its tied use one slot early.
            let until = around.defined().map_or(slot.reg(), |defined| range.def(defined));
            self.wanted.extend(around.entering.map(|value| (until, value)));
        }
        while let Some((until, value)) = self.wanted.pop() {
            let block = slots.block_at(until.just_before());
            let (start, def) = (slots.block_start(block), range.def(value));
            let needs_predecessors = if start <= def && def < until {
                let piece = &mut self.pieces[value.index()];
                let first_use_of_phi = def == start && piece.end == def.dead();
                piece.end = piece.end.max(until);
                first_use_of_phi
            } else if let Some(piece) = self.entered.get(block) {
                self.pieces[piece].end = self.pieces[piece].end.max(until);
                false
            } else {
                self.entered.set(block, self.pieces.len());
                self.pieces.push(Segment { start, end: until, value });
                true
            };
            if needs_predecessors {
                for &pred in function.predecessors(block).iter().filter(|&&pred| self.live_out.set(pred, ()))
                {
                    let end = slots.block_end(pred);
                    let leaving =
                        range.value_before(end).map(|leaving| if def == start { leaving } else { value });
                    self.wanted.extend(leaving.map(|leaving| (end, leaving)));
                }
            }
        }
        self.pieces.sort_unstable_by_key(|piece| piece.start);
        range.segments.clear();
        range.segments.extend_from_slice(&self.pieces);
        range.fuse();
    }
}

/// Removes the PHI values that nothing reads. True if there was one.
fn drop_dead_phis(range: &mut Range) -> bool {
    let count = range.segments.len();
    let Range { segments, defs } = range;
    segments.retain(|segment| {
        let def = &mut defs[segment.value.index()];
        let is_dead_phi = def.is_block() && segment.start == *def && segment.end == def.dead();
        if is_dead_phi {
            *def = Slot::INVALID;
        }
        !is_dead_phi
    });
    segments.len() < count
}

impl LiveFunction {
    fn shrink_range(&mut self, reg: VReg, position: Option<usize>) {
        let interval = &mut self.live.intervals[reg];
        let lanes = position.map(|position| interval.subranges[position].lanes);
        let operands = Operands {
            function: &self.function,
            slots: &self.live.slots,
            mentions: &self.mentions,
            reg,
            bugs: self.bugs,
        };
        self.shrinker.shrink(interval.range_mut(position), lanes, operands);
    }

    /// Shrinks the subranges that overlap `lanes`. True if there was one.
    pub fn shrink_lanes(&mut self, reg: VReg, lanes: LaneMask) -> bool {
        let mut found = false;
        for position in 0..self.interval(reg).subranges.len() {
            if self.interval(reg).subranges[position].lanes.overlaps(lanes) {
                self.shrink_range(reg, Some(position));
                drop_dead_phis(&mut self.interval_mut(reg).subranges[position].range);
                found = true;
            }
        }
        self.interval_mut(reg).drop_empty_subranges();
        found
    }

    /// Shrinks every range of `reg`, and adds to `dead` the instructions left with no live def.
    /// True if a value died, so that the register may have fallen apart.
    pub fn shrink(&mut self, reg: VReg, dead: &mut Vec<Inst>) -> bool {
        self.shrink_lanes(reg, LaneMask::ALL);
        self.shrink_range(reg, None);
        self.flag_defs(reg, dead)
    }

    /// Sets `dead` on defs that nothing reads, and `undef` on partial defs that no value reaches.
    pub(super) fn flag_defs(&mut self, reg: VReg, dead: &mut Vec<Inst>) -> bool {
        let tracks_lanes = tracks_lanes(&self.function, reg);
        let mut value_died = drop_dead_phis(&mut self.interval_mut(reg).main);
        for value in self.interval(reg).main.values() {
            let main = &self.interval(reg).main;
            let def = main.def(value);
            let Some(segment) = main.segment_at(def).filter(|_| !def.is_block()) else { continue };
            let is_first = tracks_lanes && main.value_before(def).is_none();
            let is_dead = segment.end == def.dead();
            let Some(inst) = (is_first || is_dead).then(|| self.inst_at(def)).flatten() else { continue };
            for operand in self.defs_mut(inst, reg) {
                if is_first && operand.sub.is_some() {
                    operand.flags |= RegFlags::UNDEF;
                }
                if is_dead {
                    operand.flags |= RegFlags::DEAD;
                }
            }
            value_died |= is_dead;
            if is_dead && self.all_defs_dead(inst) {
                dead.push(inst);
            }
        }
        value_died
    }
}
