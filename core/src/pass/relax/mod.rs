//! Branch relaxation.

use super::PassKind;

pub const PASSES: &[PassKind] = &[];

pub struct Decision {}
