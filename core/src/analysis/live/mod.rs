//! Live intervals, with value numbers and a subrange for each lane mask, as LLVM computes them.

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::slots::{Slot, Slots};
use crate::bug::Bugs;
use crate::mir::{Function, VReg};
use crate::tables::LaneMask;

/// A value number: one definition within one range.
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub segments: SmallVec<[Segment; 2]>,
    /// Each value's def: a block slot for a PHI value, `Slot::INVALID` for one no longer used.
    pub defs: SmallVec<[Slot; 4]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subrange {
    pub lanes: LaneMask,
    pub range: Range,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub main: Range,
    pub subranges: Vec<Subrange>,
}

/// A use that some path reaches with no def.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub reg: VReg,
    pub slot: Slot,
}

#[derive(Clone)]
pub struct LiveIntervals {
    pub slots: Slots,
}

#[allow(unused_variables)]
impl LiveIntervals {
    pub fn compute(function: &Function, bugs: Bugs) -> Result<LiveIntervals, Unreached> {
        todo!()
    }
    /// Empty for a register that has no operands.
    pub fn of(&self, reg: VReg) -> &Interval {
        todo!()
    }
    /// The registers that are live somewhere.
    pub fn iter(&self) -> impl Iterator<Item = (VReg, &Interval)> {
        std::iter::empty()
    }
}
