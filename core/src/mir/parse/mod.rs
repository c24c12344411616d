//! Reads a MIR file.
//!
//! Where a pass could tell the difference, the result is what `llc` builds: the order of registers,
//! blocks, edges and operands, the ties, and the successors that the text leaves out. Unlike `llc`,
//! the parser goes on after an error, and keeps names that the tables do not have.
//!
//! An instruction with a known opcode always has as many operands as that opcode needs.

mod body;
mod cursor;
mod finish;
mod header;
mod inst;
mod operand;
mod registers;
mod sections;

use std::sync::Arc;

pub use inst::is_instruction_flag;
pub use operand::{is_suffix_keyword, register_flag};
pub use sections::Outline;
pub(super) use sections::Part;

use super::{Diagnostic, EmbeddedIr, Function, Header, Module, Notes, Texts, port};
use crate::target::Target;

/// Gives a function its target, which can depend on its attributes.
pub type ChooseTarget<'a> = dyn FnMut(&Header, &mut Notes) -> Arc<Target> + 'a;

/// `outline` is that of `source`, and `ir` is its IR module.
pub fn module(
    source: &Arc<String>,
    outline: &Outline<'_>,
    ir: Arc<EmbeddedIr>,
    choose_target: &mut ChooseTarget<'_>,
    notes: &mut Notes,
) -> Module {
    let functions =
        outline.parts.iter().map(|part| function(source, part, &ir, choose_target, notes)).collect();
    Module { ir, functions }
}

fn function(
    source: &Arc<String>,
    part: &Part<'_>,
    ir: &Arc<EmbeddedIr>,
    choose_target: &mut ChooseTarget<'_>,
    notes: &mut Notes,
) -> Function {
    let header = header::read(part, ir.clone(), notes);
    if !ir.is_empty() && !ir.defines(&header.name) {
        let cause = format!("the IR module does not define `{}`", header.name);
        notes.report(Diagnostic::warning(part.line, 1, cause));
    }
    let target = choose_target(&header, notes);
    let function = Function::new(header, target, Texts::new(source.clone()));
    let mut reader = body::Reader::new(function, part.body.text(), part.is_fragment, notes);
    reader.register_table(part.registers);
    reader.function_live_ins(part.line);
    reader.body(part.body);
    let (mut function, unlisted) = reader.finish();
    port::function(&mut function, part, notes);
    finish::apply_descriptors(&mut function);
    finish::add_edges(&mut function, unlisted);
    function
}
