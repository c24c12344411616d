//! LLVM IR: data, parser, printer and a plain interpreter.
//!
//! Control flow, PHIs and the common instructions are understood. Of any other instruction only the
//! operands and the result type are known, which is enough to move it and to repair SSA around it.
//! Text outside functions is carried through as written.

mod address;
mod constant;
pub mod dag;
mod function;
pub mod interpret;
mod launch;
pub mod likeness;
mod op;
mod parse;
pub mod print;
mod types;

use lanescope_mir::{mir, sorting, target};

use std::ops::Range;

pub use address::Displacement;
pub use constant::Lanes;
pub use function::{BLOCK_HOLE, BlockData, Function, Header, VALUE_HOLE, ValueData, from_both_ends};
pub use launch::Launch;
pub use op::{FLOAT_PREDICATES, INT_PREDICATES, Op};
pub use parse::{MAX_TYPE_NESTING, ParseError, parse};
pub use types::{Scalar, Type, TypeKind, Types};

/// Steps and explanations point into either language with the same ids. Here an id names a
/// parameter, a constant or an instruction.
pub use crate::mir::{Block, Inst as Value};

#[derive(Clone, Default)]
pub struct Module {
    /// The definitions, in the order of the text. Replace one to print the module with it.
    pub functions: Vec<Function>,
    source: String,
    /// The text before each function, and after the last.
    gaps: Vec<Range<usize>>,
}

impl Module {
    pub fn triple(&self) -> Option<&str> {
        let mut lines = self.gaps.iter().flat_map(|gap| self.source[gap.clone()].lines());
        lines.find(|line| line.trim_start().starts_with("target triple"))?.split('"').nth(1)
    }
}
