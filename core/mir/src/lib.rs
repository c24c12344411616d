//! Machine code with its parser and printer, the tables that describe each target, and each target's hooks.

pub mod mir;
pub mod paged;
pub mod sorting;
pub mod tables;
pub mod target;
