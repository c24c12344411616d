//! Decides for each value of two ranges whether, and how, it can share a register with the other.
//!
//! Two values overlap only if one is live at the other's def, so each def is judged against what the
//! other register holds there. Overlap is not yet interference: the def may copy that very value,
//! or write only lanes that hold nothing.

use smallvec::SmallVec;

use super::overlap::Overlap;
use super::verdicts::{Entry, Id, Progress, Verdicts};
use crate::analysis::live::{LiveFunction, LiveQuery, Range};
use crate::analysis::slots::Slot;
use crate::coalescer::decision::{Conflict, RangeVerdicts, Reason, Trace, ValueVerdict, Verdict};
use crate::coalescer::pair::{Move, Pair};
use crate::mir::{Inst, Operand};
use crate::tables::{LaneMask, Opcode};

/// Within one lane mask, all lanes behave alike.
const THE_LANES: LaneMask = LaneMask(1);

/// Two ranges to be joined. Judging changes nothing.
#[doc(alias("JoinVals", "analyzeValue"))]
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub code: &'a LiveFunction,
    pub pair: &'a Pair,
    pub ranges: [&'a Range; 2],
    /// `None` for the main ranges.
    pub lanes: Option<LaneMask>,
}

/// What the other register has where a value is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    Nothing,
    /// A value that starts at the same instruction, or at the same block's entry.
    Twin(Id),
    /// A value that the instruction has yet to read when its early clobber is written.
    Input(Id),
    /// A value from before. `overlap` has the rules for it.
    Held(Id),
}

impl Meeting {
    fn value(self) -> Option<Id> {
        match self {
            Meeting::Nothing => None,
            Meeting::Twin(id) | Meeting::Input(id) | Meeting::Held(id) => Some(id),
        }
    }
}

/// Asks for `needed` to be judged first, unless that has begun.
fn require(needed: Id, verdicts: &Verdicts) -> Result<(), Id> {
    if verdicts[needed].progress == Progress::Untouched { Err(needed) } else { Ok(()) }
}

impl Judge<'_> {
    #[inline(always)]
    pub fn def(&self, id: Id) -> Slot {
        self.ranges[id.side].def(id.value)
    }

    pub fn verdicts(&self, trace: &mut Trace) -> Result<Verdicts, Conflict> {
        let mut verdicts = Verdicts::new(self.ranges);
        let outcome = self.judge_all(&mut verdicts);
        trace.note(|notes| notes.ranges.push(self.report(&verdicts)));
        outcome.map(|()| verdicts)
    }

    fn judge_all(&self, verdicts: &mut Verdicts) -> Result<(), Conflict> {
        // A value depends on values above it in the dominator tree, in chains too long to recurse over.
        let mut waiting: SmallVec<[Id; 8]> = SmallVec::new();
        let extents = self.ranges.map(|range| range.extent().unwrap_or((Slot::INVALID, Slot(0))));
        for first in verdicts.ids() {
            // Most values of a large register lie beyond all of a small one.
            let (def, (start, end)) = (self.def(first), extents[1 - first.side]);
            if (def.is_before_inst(start) || end <= def.base()) && self.keeps_at_once(first, verdicts) {
                continue;
            }
            let mut next = Some(first).filter(|&id| verdicts[id].progress == Progress::Untouched);
            while let Some(id) = next {
                match self.judge(id, verdicts) {
                    Ok(reason) => {
                        verdicts.settle(id, reason);
                        if reason.verdict() == Verdict::Impossible {
                            return Err(self.conflict(id, verdicts, None));
                        }
                        next = waiting.pop();
                    }
                    Err(needed) => {
                        waiting.push(id);
                        next = Some(needed);
                    }
                }
            }
        }
        verdicts.find_notable();
        verdicts.notable().try_for_each(|id| match verdicts[id].verdict() {
            Verdict::Unresolved => self.resolve_taint(id, verdicts),
            _ => Ok(()),
        })
    }

    /// For a value that meets nothing. False if it has to wait for the value that it builds on.
    #[inline]
    fn keeps_at_once(&self, id: Id, verdicts: &mut Verdicts) -> bool {
        let is_ready = verdicts[id].progress == Progress::Untouched
            && (self.lanes.is_some()
                || self.def(id) == Slot::INVALID
                || self.count_valid_lanes(id, verdicts).is_ok());
        if is_ready {
            verdicts.settle(id, Reason::NoOverlap);
        }
        is_ready
    }

    fn meeting(&self, id: Id, other: LiveQuery) -> Meeting {
        let twin = other.defined().map(|value| id.across(value));
        match (twin, other.entering.map(|value| id.across(value))) {
            (Some(twin), Some(input)) if self.def(id) < self.def(twin) => Meeting::Input(input),
            (Some(twin), _) => Meeting::Twin(twin),
            (None, Some(held)) => Meeting::Held(held),
            (None, None) => Meeting::Nothing,
        }
    }

    /// The reason for the verdict on `id`, or else a value that has to be judged first.
    fn judge(&self, id: Id, verdicts: &mut Verdicts) -> Result<Reason, Id> {
        let def = self.def(id);
        let other = self.ranges[1 - id.side].query(def);
        let meeting = self.meeting(id, other);
        // In a subrange no value builds on another, so one that meets nothing needs no look at its def.
        if def == Slot::INVALID || (self.lanes.is_some() && meeting == Meeting::Nothing) {
            return Ok(Reason::NoOverlap);
        }
        if verdicts[id].meets.is_none() {
            verdicts[id].progress = Progress::Waiting;
            self.count_valid_lanes(id, verdicts)?;
            verdicts[id].meets = meeting.value().map(|met| met.value).into();
        }
        Ok(match meeting {
            Meeting::Nothing => Reason::NoOverlap,
            Meeting::Input(_) => Reason::EarlyClobber,
            Meeting::Twin(twin) => self.judge_twins(id, twin, verdicts)?,
            Meeting::Held(held) => {
                require(held, verdicts)?;
                let inst = self.code.inst_at(def);
                self.describe(held, verdicts);
                self.weigh_undef(held, inst, verdicts);
                let Some(inst) = inst else { return Ok(Reason::PhiOverOther) };
                Overlap { judge: self, id, held, inst, other }.judge(verdicts)
            }
        })
    }

    /// The lanes that hold something after a def are those it writes, and those of the value it builds on.
    #[inline]
    fn count_valid_lanes(&self, id: Id, verdicts: &mut Verdicts) -> Result<(), Id> {
        self.describe(id, verdicts);
        if let Some(base) = verdicts[id].builds_on.map(|value| Id { value, ..id }) {
            require(base, verdicts)?;
            verdicts[id].valid = verdicts[id].valid | verdicts[base].valid;
        }
        Ok(())
    }

    /// Of two values that start together, the one judged first is kept and the other merges into it. An
    /// early clobber goes first. Two PHIs always can merge; two results only if they fill other lanes.
    fn judge_twins(&self, id: Id, twin: Id, verdicts: &mut Verdicts) -> Result<Reason, Id> {
        if self.def(twin) < self.def(id) {
            require(twin, verdicts)?;
        }
        self.describe(twin, verdicts);
        let share_a_lane = verdicts[id].valid.overlaps(verdicts[twin].valid);
        Ok(match (verdicts[twin].progress, self.def(id).is_block(), share_a_lane) {
            (Progress::Untouched | Progress::Waiting, ..) => Reason::FirstOfTwo,
            (Progress::Judged, true, _) => Reason::SamePhi,
            (Progress::Judged, false, false) => Reason::SameInstOtherLanes,
            (Progress::Judged, false, true) => Reason::SameInstSameLanes,
        })
    }

    /// Fills in what the def does, whatever the other register holds.
    #[inline]
    fn describe(&self, id: Id, verdicts: &mut Verdicts) {
        let (entry, def) = (&mut verdicts[id], self.def(id));
        if std::mem::replace(&mut entry.is_described, true) || def == Slot::INVALID {
            return;
        }
        match Some(def).filter(|def| !def.is_block()).and_then(|def| self.code.inst_at(def)) {
            Some(inst) => self.describe_inst(id, inst, entry),
            None if self.lanes.is_some() => entry.written = THE_LANES,
            None => entry.written = self.code.function.tables().subreg_lanes(self.pair.sides[id.side].sub),
        }
        entry.valid =
            if self.lanes.is_some() && entry.is_spare_undef { LaneMask::NONE } else { entry.written };
    }

    fn describe_inst(&self, id: Id, inst: Inst, entry: &mut Entry) {
        let (function, side) = (&self.code.function, self.pair.sides[id.side]);
        entry.is_spare_undef = function.opcode(inst) == Opcode::IMPLICIT_DEF;
        if self.lanes.is_some() {
            entry.written = THE_LANES;
            return;
        }
        for operand in function.operands(inst) {
            if let Operand::Reg(def) = operand
                && def.reg == side.reg.into()
                && def.is_def()
            {
                entry.written |= function.tables().subreg_lanes(function.tables().compose(side.sub, def.sub));
                if def.reads() {
                    entry.builds_on = self.ranges[id.side].query(self.def(id)).entering.into();
                }
            }
        }
    }

    /// The lanes of an `IMPLICIT_DEF` may be overwritten within its own block. They count as a real value
    /// if the def that meets them is in another block, if that def's register is live into this block, or if
    /// this block can throw.
    fn weigh_undef(&self, undef: Id, meeting: Option<Inst>, verdicts: &mut Verdicts) {
        let function = &self.code.function;
        let def = self.def(undef);
        let Some(inst) = verdicts[undef].is_spare_undef.then(|| self.code.inst_at(def)).flatten() else {
            return;
        };
        let home = self.code.slots().block_at(def);
        let other_enters_home =
            || self.ranges[1 - undef.side].is_live_at(self.code.slots().block_start(home));
        let must_stay = meeting
            .is_some_and(|meeting| function.block_of(meeting) != Some(home) || other_enters_home())
            || function.successors(home).any(|next| function.blocks[next].is_landing_pad);
        let entry = &mut verdicts[undef];
        if must_stay {
            entry.is_spare_undef = false;
            let named = function.reg_operands(inst).next().map(|operand| operand.sub).unwrap_or_default();
            entry.valid = function.tables().subreg_lanes(named);
        } else {
            entry.valid &= !entry.written;
        }
    }

    pub fn compares_origins(&self, inst: Inst) -> bool {
        !self.pair.is_partial && Move::whole(&self.code.function, inst).is_some()
    }

    /// The lanes of the joined register in which one side's old value outlives the def at `def`.
    pub fn live_lanes(&self, side: usize, def: Slot) -> LaneMask {
        let (side, tables) = (self.pair.sides[side], self.code.function.tables());
        let interval = self.code.interval(side.reg);
        if !interval.has_subranges() {
            return tables.subreg_lanes(side.sub);
        }
        let outlives = |query: LiveQuery| query.entering.is_some() && query.end > def;
        let live = interval.subranges.iter().filter(|subrange| outlives(subrange.range.query(def)));
        live.fold(LaneMask::NONE, |all, subrange| all | tables.compose_lanes(side.sub, subrange.lanes))
    }

    pub fn conflict(&self, id: Id, verdicts: &Verdicts, needed_at: Option<Slot>) -> Conflict {
        let (def, entry) = (self.def(id), &verdicts[id]);
        let live = self.live_lanes(1 - id.side, def);
        let lanes = if entry.written.overlaps(live) { entry.written & live } else { entry.written };
        Conflict {
            reg: self.pair.sides[id.side].reg,
            def,
            other_def: verdicts.met_by(id).map_or(def, |met| self.def(met)),
            lanes: self.lanes.unwrap_or(lanes & self.code.function.tables().class_lanes(self.pair.class)),
            reason: entry.reason,
            needed_at: needed_at
                .unwrap_or_else(|| self.ranges[1 - id.side].segment_at(def).map_or(def, |live| live.end)),
        }
    }

    fn report(&self, verdicts: &Verdicts) -> RangeVerdicts {
        let judged = verdicts
            .ids()
            .filter(|&id| verdicts[id].progress == Progress::Judged && self.def(id) != Slot::INVALID);
        let report = |id: Id| {
            let (reason, met) = (verdicts[id].reason, verdicts.met_by(id));
            let got_that_far = reason == Reason::SameOrigin
                || !matches!(reason.verdict(), Verdict::Keep | Verdict::Erase | Verdict::Merge);
            let compared = got_that_far
                && self.code.inst_at(self.def(id)).is_some_and(|inst| self.compares_origins(inst));
            ValueVerdict {
                reg: self.pair.sides[id.side].reg,
                def: self.def(id),
                reason,
                other_def: met.map(|met| self.def(met)),
                chains: met.filter(|_| compared).map(|met| [id, met].map(|id| self.chain(id))),
            }
        };
        let mut values: Vec<ValueVerdict> = judged.map(report).collect();
        values.sort_by_key(|value| value.def);
        RangeVerdicts { lanes: self.lanes, values }
    }
}
