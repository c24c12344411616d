//! What a whole compile shows: where each instruction comes from, its source line, and the register pressure.

mod diff;
mod listing;
mod location;
mod pressure;
mod states;

pub use diff::{Comparison, Compile, FunctionPair, PassPair, Total, pair_functions};
pub(crate) use listing::named_lines;
pub use listing::{ListedLine, Listing, ListingRow, Place};
pub use location::{Location, Locations, file_name};
pub use pressure::{
    FilePressure, Footprint, LiveValue, NextOccupancy, Occupancy, PARTS, PassPressure, Pressure,
    RegisterFiles,
};
