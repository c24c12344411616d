//! From SSA machine code to physical registers.

use super::PassKind;

pub const PASSES: &[PassKind] = &[];

pub struct Decision {}
