//! Facts about a machine function: slots, dominators, loops and live intervals.

pub mod assignment;
pub mod bug;
pub mod code;
pub mod constraints;
pub mod dominators;
pub mod frequency;
pub mod graph;
pub mod ids;
pub mod live;
pub mod live_variables;
pub mod loops;
pub mod mentions;
pub mod scratch;
pub mod slots;
pub mod union_find;

use lanescope_ir as ir;
use lanescope_mir::{mir, paged, sorting, tables, target};
