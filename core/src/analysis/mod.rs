//! Facts about a machine function: slots, dominators, loops and live intervals.

pub mod live;
pub mod slots;
