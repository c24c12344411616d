//! Two compiles side by side.

use lanescope_core::compile::Comparison;
use serde::{Deserialize, Serialize};

/// What is known of two runs together.
#[derive(Default, Serialize, Deserialize)]
pub struct Sides {
    /// If so, steps go together pass by pass. If not, they go together by number.
    pub have_own_inputs: bool,
    /// Each function's label in A and in B.
    pub functions: Vec<[Option<String>; 2]>,
    /// `None` unless both have the function, and have run to their ends.
    pub comparison: Option<Comparison>,
}

/// Runs the function at `position` in `Sides::functions` on both sides. The answer says where they part.
#[derive(Serialize, Deserialize)]
pub struct CompareFunction {
    pub run: u32,
    pub position: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parting {
    pub differs: bool,
    pub words: String,
}
