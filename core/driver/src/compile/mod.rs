//! What a whole compile shows: where each instruction comes from, its source line, and the register pressure.

mod location;
mod pressure;
mod states;

pub use location::{Location, Locations, file_name};
pub use pressure::{
    FilePressure, Footprint, LiveValue, NextOccupancy, Occupancy, PARTS, PassPressure, Pressure,
    RegisterFiles,
};
