//! What a whole compile shows: where each instruction comes from, its source line, and the register pressure.

mod diff;
mod guilty;
mod listing;
mod location;
mod moves;
mod pressure;
mod reason;
mod report;
mod states;
mod trace;

pub use diff::{Comparison, Compile, FunctionPair, PassPair, Total, pair_functions};
pub use guilty::{Evidence, Guilty, Start};
pub(crate) use listing::named_lines;
pub use listing::{ListedLine, Listing, ListingRow, Place};
pub use location::{Location, Locations, file_name};
pub use moves::{MoveCounts, MoveKind, count_moves};
use pressure::bare_text;
pub use pressure::{
    FilePressure, Footprint, LiveValue, NextOccupancy, Occupancy, PARTS, PassPressure, Pressure,
    RegisterFiles,
};
pub use report::{Move, Report};
pub use trace::{Event, Trace, What};
