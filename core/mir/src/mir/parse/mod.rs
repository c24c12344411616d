//! Reads a MIR file.
//!
//! Where a pass could tell the difference, the result is what `llc` builds: the order of registers,
//! blocks, edges and operands, the ties, and the successors that the text leaves out. Unlike `llc`,
//! the parser goes on after an error, and keeps names that the tables do not have.
//!
//! An instruction with a known opcode always has as many operands as that opcode needs.

mod body;
mod cursor;
mod file;
mod finish;
mod header;
mod inline_asm;
mod inst;
mod operand;
mod registers;
mod sections;

use std::sync::Arc;

pub use file::{File, MOST_HELD, Spread, batches};
pub use inst::is_instruction_flag;
pub use operand::{is_suffix_keyword, register_flag};
pub use sections::Outline;
pub(super) use sections::Part;

use super::lines::Lines;
use super::{Function, Header, Notes, Texts, port};
use crate::target::Target;

/// Gives a function its target, which can depend on its attributes.
pub type ChooseTarget<'a> = dyn FnMut(&Header, &mut Notes) -> Arc<Target> + 'a;

/// The name of a function whose text gives it none.
pub const UNNAMED: &str = "pasted";

/// The repair for a block that a fragment names but does not show.
pub const ADDED_BLOCK: &str = "Added an empty block for each one that is named but not shown";

/// A body that comes without YAML. It may be cut out of a function, and so name blocks that it does not show.
#[derive(Default)]
pub struct Fragment<'a> {
    pub header: Header,
    pub body: Lines<'a>,
    /// A compiler printed this while it ran, so what is wrong with it is evidence and must stay.
    pub is_dump: bool,
    /// A block with no `successors:` line has none.
    pub lists_successors: bool,
}

/// `fragment.body` is part of `source`.
pub fn fragment(
    source: &Arc<String>,
    fragment: Fragment<'_>,
    target: Arc<Target>,
    notes: &mut Notes,
) -> Function {
    let Fragment { header, body, is_dump, lists_successors } = fragment;
    let part =
        Part { line: body.number(), body, is_fragment: true, is_dump, lists_successors, ..Part::default() };
    function(Function::new(header, target, Texts::new(source.clone())), &part, notes)
}

fn function(empty: Function, part: &Part<'_>, notes: &mut Notes) -> Function {
    let mut reader = body::Reader::new(empty, part.body.text(), part.is_fragment, notes);
    reader.register_table(part.registers);
    reader.function_live_ins(part.line);
    reader.body(part.body, part.line);
    let (mut function, unlisted) = reader.finish();
    port::function(&mut function, part, notes);
    finish::apply_descriptors(&mut function);
    finish::add_edges(&mut function, if part.lists_successors { Vec::new() } else { unlisted });
    function
}
