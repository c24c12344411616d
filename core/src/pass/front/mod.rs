//! From IR to machine code: structurizer, annotation and selection.

use super::PassKind;

pub const PASSES: &[PassKind] = &[];

pub struct Decision {}
