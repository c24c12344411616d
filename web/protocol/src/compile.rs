//! Questions about a whole compile.

use lanescope_core::compile::Place;
use lanescope_core::mir::Inst;
use serde::{Deserialize, Serialize};

use crate::Frame;

/// Without `selected`, it opens on the instruction that the step is about.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListProgram {
    pub frame: Frame,
    pub selected: Option<Inst>,
    pub preferred: Option<Place>,
}
