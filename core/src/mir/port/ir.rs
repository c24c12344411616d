//! The few things in an old embedded IR module that `llc` no longer reads.

use crate::mir::Notes;

/// `line` is where the module starts.
pub fn ir(text: String, line: u32, notes: &mut Notes) -> String {
    let _ = (line, notes);
    text
}
