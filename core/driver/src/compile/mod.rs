//! What a whole compile shows: where each instruction comes from, its source line, and the register pressure.

mod location;

pub use location::{Location, Locations, file_name};
