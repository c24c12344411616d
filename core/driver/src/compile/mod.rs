//! What a whole compile shows: where each instruction comes from, its source line, and the register pressure.

mod listing;
mod location;
mod pressure;
mod states;

pub(crate) use listing::named_lines;
pub use listing::{ListedLine, Listing, ListingRow, Place};
pub use location::{Location, Locations, file_name};
pub use pressure::{
    FilePressure, Footprint, LiveValue, NextOccupancy, Occupancy, PARTS, PassPressure, Pressure,
    RegisterFiles,
};
