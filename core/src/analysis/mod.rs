//! Facts about a machine function: slots, dominators, loops and live intervals.

pub mod constraints;
pub mod dominators;
pub mod effects;
pub mod graph;
pub mod live;
pub mod loops;
pub mod mentions;
pub mod slots;
