//! Brings MIR from LLVM 4 to 21 up to LLVM 22, and lists each change as a repair.
//!
//! What changed between versions is data, in the `.txt` files beside this one. A rule applies only
//! where the text cannot be today's, so nothing that `llc` accepts is touched.

mod fields;

pub(super) use fields::{is_function_key, remove_defaults};

use super::parse::Part;
use super::{Function, Notes};
use crate::tables::{PhysReg, RegClass};

pub(super) fn function(function: &mut Function, part: &Part<'_>, notes: &mut Notes) {
    fields::port(function, part, notes);
}

/// The rows of a data file, as words.
fn rows(data: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    data.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_whitespace().collect())
}

pub(super) fn register(function: &Function, name: &str, _line: u32, _notes: &mut Notes) -> Option<PhysReg> {
    function.tables().find_reg(&name.to_ascii_lowercase())
}

pub(super) fn class(function: &Function, name: &str, _line: u32, _notes: &mut Notes) -> Option<RegClass> {
    function.tables().find_class(&name.to_ascii_lowercase())
}

pub(super) fn register_mask(_function: &Function, _name: &str) -> Option<&'static str> {
    None
}
