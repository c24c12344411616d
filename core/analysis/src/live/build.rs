//! Computes an interval from a register's operands: a dead value for each def, extended to each use.

use smallvec::SmallVec;

use super::extend::{Extender, Inputs};
use super::interval::Writers;
use super::{Interval, LiveIntervals, Range, Subrange, Unreached};
use crate::bug::{Bug, Bugs};
use crate::mentions::{Mention, Mentions};
use crate::mir::{Block, Function, Operand, RegOperand, VReg};
use crate::slots::{Slot, Slots};
use crate::tables::{LaneMask, Opcode, SubReg};

pub(super) fn all(
    function: &Function,
    mentions: &Mentions,
    extender: &mut Extender,
    bugs: Bugs,
) -> Result<LiveIntervals, Unreached> {
    let slots = Slots::new(function);
    let mut intervals = super::table::Table::default();
    for reg in function.vregs.keys() {
        Operands { function, slots: &slots, mentions, reg, bugs }.build(&mut intervals[reg], extender)?;
    }
    Ok(LiveIntervals { slots, intervals })
}

/// Whether the lanes of `reg` get subranges.
pub(super) fn tracks_lanes(function: &Function, reg: VReg) -> bool {
    function.target.tracks_subreg_liveness()
        && function.vregs[reg].class.is_some_and(|class| function.tables().has_disjunct_subregs(class))
}

/// In the order in which they extend a range, each with the lanes whose subranges it needs.
type Reads = SmallVec<[(Slot, LaneMask); 8]>;

/// One register's operands, in their setting.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub function: &'a Function,
    pub slots: &'a Slots,
    pub mentions: &'a Mentions,
    pub reg: VReg,
    pub bugs: Bugs,
}

impl<'a> Operands<'a> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = (Mention, RegOperand)> + Clone + use<'a> {
        self.mentions.operands(self.function, self.reg)
    }

    /// Defs from last to first, then uses. Values are numbered in this order, as in `llc`.
    #[inline]
    fn in_numbering_order(self, with_uses: bool, mut visit: impl FnMut(Mention, RegOperand)) {
        let all = self.mentions.of(self.reg);
        for step in 0..all.len() << u8::from(with_uses) {
            let is_turn_of_defs = step < all.len();
            let mention = all[if is_turn_of_defs { all.len() - 1 - step } else { step - all.len() }];
            let operand = mention.operand(self.function);
            if operand.is_def() == is_turn_of_defs {
                visit(mention, operand);
            }
        }
    }

    /// The lanes whose subranges a reading operand needs. A partial def needs only the main range.
    pub fn lanes_read(self, operand: RegOperand) -> LaneMask {
        let named = self.function.tables().subreg_lanes(operand.sub);
        match operand.is_def() {
            false => named,
            true if self.bugs.has(Bug::SubregDefReads) => !named,
            true => LaneMask::NONE,
        }
    }

    /// The sorted slots where an `undef` def of other lanes ends one of `lanes`.
    pub fn undefs(self, lanes: LaneMask) -> Vec<Slot> {
        let lanes = lanes & self.function.lanes_of(self.reg);
        let mut undefs: Vec<Slot> = self
            .iter()
            .filter(|(_, operand)| operand.is_def() && operand.is_undef())
            .filter(|(_, operand)| !self.function.tables().subreg_lanes(operand.sub).covers(lanes))
            .map(|(mention, operand)| self.slots.of(mention.inst).def(operand.is_early_clobber()))
            .collect();
        undefs.sort_unstable();
        undefs
    }

    #[doc(alias = "LiveIntervalCalc")]
    pub fn build(self, interval: &mut Interval, extender: &mut Extender) -> Result<(), Unreached> {
        let built = self.build_from_defs(interval, extender);
        if built.is_ok() || !self.function.header.is_cut() {
            return built;
        }
        // The def is in the part of the dump that is not shown, so the register is live-in.
        *interval = Interval::default();
        for &block in self.function.layout.iter().filter(|&&block| self.is_entered_unseen(block)) {
            interval.main.define(self.slots.block_start(block));
        }
        self.build_from_defs(interval, extender)
    }

    fn is_entered_unseen(self, block: Block) -> bool {
        self.function.header.is_cut()
            && (self.function.layout.first() == Some(&block) || self.function.predecessors(block).is_empty())
    }

    fn build_from_defs(self, interval: &mut Interval, extender: &mut Extender) -> Result<(), Unreached> {
        self.add_defs(interval);
        let reads = self.reads();
        if !interval.has_subranges() {
            return self.extend_to(&reads, &mut interval.main, None, &[], extender);
        }
        let mut reached = Ok(());
        for Subrange { lanes, range } in &mut interval.subranges {
            reached =
                reached.and(self.extend_to(&reads, range, Some(*lanes), &self.undefs(*lanes), extender));
        }
        reached.and(self.main_from_subranges(&reads, interval, extender))
    }

    pub fn build_main(self, interval: &mut Interval, extender: &mut Extender) -> Result<(), Unreached> {
        self.main_from_subranges(&self.reads(), interval, extender)
    }

    /// The main range gets a value for each instruction that defines one in a subrange.
    fn main_from_subranges(
        self,
        reads: &Reads,
        interval: &mut Interval,
        extender: &mut Extender,
    ) -> Result<(), Unreached> {
        interval.main = Range::default();
        let defs = interval.subranges.iter().flat_map(|subrange| subrange.range.live_defs());
        defs.filter(|&(_, def)| !def.is_block() || self.is_entered_unseen(self.slots.block_at(def)))
            .for_each(|(_, def)| interval.main.define(def));
        self.extend_to(reads, &mut interval.main, None, &self.undefs(LaneMask::ALL), extender)
    }

    /// Uses count too, since every subregister that is read gets its own subranges.
    fn add_defs(self, interval: &mut Interval) {
        let tracks_lanes = tracks_lanes(self.function, self.reg);
        let writers =
            Writers { function: self.function, slots: self.slots, reg: self.reg, within: SubReg::NONE };
        let counts_uses = tracks_lanes || interval.has_subranges();
        let mut whole_defs = SmallVec::<[Slot; 8]>::new();
        self.in_numbering_order(counts_uses, |mention, operand| {
            let def = operand.is_def().then(|| self.slots.of(mention.inst).def(operand.is_early_clobber()));
            let by_lane = interval.has_subranges() || (tracks_lanes && operand.sub.is_some());
            if !by_lane {
                def.into_iter().for_each(|def| whole_defs.push(def));
            } else if operand.is_def() || operand.reads() {
                let all = self.function.lanes_of(self.reg);
                interval.main.define_all(&whole_defs);
                whole_defs.clear();
                if !interval.has_subranges() && !interval.main.is_empty() {
                    interval.add_subrange_like_main(all);
                }
                let lanes = if operand.sub.is_some() {
                    self.function.tables().subreg_lanes(operand.sub)
                } else {
                    all
                };
                for position in interval.refine(lanes, writers) {
                    def.into_iter().for_each(|def| interval.subranges[position].range.define(def));
                }
            }
        });
        interval.main.define_all(&whole_defs);
        interval.drop_empty_subranges();
    }

    fn reads(self) -> Reads {
        let mut reads = Reads::new();
        self.in_numbering_order(true, |mention, operand| {
            if operand.reads() {
                reads.push((self.read_slot(mention, operand), self.lanes_read(operand)));
            }
        });
        reads
    }

    fn extend_to(
        self,
        reads: &Reads,
        range: &mut Range,
        lanes: Option<LaneMask>,
        undefs: &[Slot],
        extender: &mut Extender,
    ) -> Result<(), Unreached> {
        let inputs = Inputs { function: self.function, slots: self.slots, undefs };
        extender.forget();
        let mut reached = Ok(());
        for &(slot, _) in reads.iter().filter(|&&(_, read)| lanes.is_none_or(|lanes| lanes.overlaps(read))) {
            if !extender.extend(range, slot, inputs) {
                reached = reached.and(Err(Unreached { reg: self.reg, slot }));
            }
        }
        reached
    }

    fn read_slot(self, mention: Mention, operand: RegOperand) -> Slot {
        let operands = self.function.operands(mention.inst);
        if self.function.opcode(mention.inst) == Opcode::PHI {
            let position = self.function.operand_position(mention.inst, mention.id);
            if let Some(from) = operands.get(position + 1).and_then(|next| next.block()) {
                return self.slots.block_end(from);
            }
        }
        self.slots.of(mention.inst).def(reads_early(operands, operand))
    }
}

/// A read ends at the early-clobber slot if it belongs to an early-clobber def.
pub(super) fn reads_early(operands: &[Operand], operand: RegOperand) -> bool {
    let def = match operand.tied {
        Some(def) if operand.is_use() => operands.get(usize::from(def)).and_then(|def| def.reg()),
        _ => Some(operand).filter(|operand| operand.is_def()),
    };
    def.is_some_and(RegOperand::is_early_clobber)
}
