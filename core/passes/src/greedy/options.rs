//! The allocator's flags, with `llc`'s names and defaults.

use crate::PassOption;

pub(super) const ALL: &[PassOption] = &[STRESS, VGPRS, SGPRS, SPLIT];
/// Those that take registers away.
pub const BUDGETS: &[PassOption] = &[STRESS, VGPRS, SGPRS];

pub(super) const STRESS: PassOption = PassOption {
    name: "stress-regalloc",
    default: "0",
    help: "Hand out only the first so many registers of each class",
};

// These three are not `llc`'s.
pub(super) const VGPRS: PassOption =
    PassOption { name: "vgprs", default: "256", help: "On AMDGPU, allocate only this many vector registers" };
pub(super) const SGPRS: PassOption =
    PassOption { name: "sgprs", default: "106", help: "On AMDGPU, allocate only this many scalar registers" };
pub(super) const SPLIT: PassOption =
    PassOption { name: "split", default: "", help: "Split by hand first: [FUNCTION:]%REG@SLOT,..." };
