//! The register coalescer.

use super::PassKind;

pub const PASSES: &[PassKind] = &[];

pub struct Decision {}
