//! Live intervals, with value numbers and a subrange for each lane mask, as LLVM computes them.
//!
//! A range is a sorted list of segments, each holding one value. A value is one definition: an
//! instruction, or a PHI where several values meet. A register's main range is live wherever any
//! lane is, and has a value for every def; its subranges have disjoint masks and only the values
//! that write their lanes. Writing one lane reads the main range, but no subrange.
//!
//! `LiveIntervals::compute` only looks. A `LiveFunction` owns its code and keeps both in step.

mod build;
mod components;
mod dead;
mod extend;
mod function;
mod gates;
mod interval;
mod lane_components;
mod partial;
mod print;
mod prune;
mod range;
mod shrink;
pub(crate) mod table;
mod tight;
mod units;

pub use function::{LiveFunction, Pinned};
pub use interval::{Interval, Subrange};
pub use partial::PartialIntervals;
pub use print::print;
pub use range::{LiveQuery, Range, Segment, Value};

use super::mentions::Mentions;
use super::slots::{Slot, Slots};
use crate::bug::Bugs;
use crate::mir::{Block, Function, VReg};
use crate::paged::Paged;
use crate::scratch::{Scratch, Stamped};

type PerBlock<T> = Scratch<Stamped<Block, T>>;

/// A use that no def reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub reg: VReg,
    pub slot: Slot,
}

#[derive(Clone)]
pub struct LiveIntervals {
    pub slots: Slots,
    intervals: table::Table,
}

impl LiveIntervals {
    /// Unlike `LiveFunction::new`, this leaves a register whole even if its values are unrelated.
    pub fn compute(function: &Function, bugs: Bugs) -> Result<LiveIntervals, Unreached> {
        build::all(function, &Mentions::new(function), &mut extend::Extender::new(function), bugs)
    }

    /// For code that must be right rather than equal to LLVM, whose subranges can be too short.
    pub fn compute_sound(function: &Function, bugs: Bugs) -> Result<LiveIntervals, Unreached> {
        let mut extender = extend::Extender::new(function);
        extender.shares_llvm_fault = false;
        build::all(function, &Mentions::new(function), &mut extender, bugs)
    }

    /// Intervals as a dump states them.
    pub fn given(slots: Slots, intervals: impl IntoIterator<Item = (VReg, Interval)>) -> LiveIntervals {
        let mut live = LiveIntervals { slots, intervals: table::Table::default() };
        intervals.into_iter().for_each(|(reg, interval)| live.intervals[reg] = interval);
        live
    }

    /// Empty for a register that has no operands.
    pub fn of(&self, reg: VReg) -> &Interval {
        &self.intervals[reg]
    }

    pub fn of_mut(&mut self, reg: VReg) -> &mut Interval {
        &mut self.intervals[reg]
    }

    pub fn table(&self) -> &Paged<VReg, Interval> {
        &self.intervals.intervals
    }

    /// The registers that are live somewhere.
    pub fn iter(&self) -> impl Iterator<Item = (VReg, &Interval)> {
        self.table().iter().filter(|(_, interval)| !interval.main.is_empty())
    }

    /// Whether `reg` starts and ends inside one block.
    pub fn is_local(&self, reg: VReg) -> bool {
        let segments = &self.of(reg).main.segments;
        segments.first().zip(segments.last()).is_some_and(|(first, last)| {
            !first.start.is_block()
                && !last.end.is_block()
                && self.slots.block_at(first.start) == self.slots.block_at(last.end)
        })
    }
}
