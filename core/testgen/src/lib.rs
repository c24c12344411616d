//! Seeded generators of valid inputs. One seed always gives the same text.

pub mod branches;
pub mod large;
pub mod plain;
mod program;
pub mod registers;
pub mod slips;

use lanescope_driver::timeline;
use lanescope_mir::{mir, tables, target};

pub use program::{program, program_of_size};

/// One machine function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// `llc`'s flags for the target and the pass.
    pub flags: String,
    /// One YAML document. Its function is named after the seed, so cases can share a file.
    pub document: String,
}

impl Case {
    /// The case as a test file.
    pub fn file(&self) -> String {
        format!("# RUN: llc {} -o - %s\n{}", self.flags, self.document)
    }
}
