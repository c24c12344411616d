//! Prints MIR in the syntax of LLVM 22, with the user's own register names and block numbers.

mod body;
mod file;
mod header;
mod inst;
mod plain;
mod standalone;

use body::Style;
pub use file::{Documents, top_of_file};
pub(super) use inst::leading_defs;
pub use standalone::{standalone, unabridged, with_needed_ir};

use super::{Block, Function, Inst, Module, Operand, Reg, VReg, Yaml};
use crate::tables::Opcode;

pub fn module(module: &Module) -> String {
    let mut documents = Documents::default();
    (0..module.count())
        .filter_map(|index| module.function(index))
        .for_each(|function| documents.add(&function));
    documents.under(module.ir.clone()).into_file()
}

/// A file of functions that come from one module, with that module's IR.
pub fn functions<'a>(functions: impl IntoIterator<Item = &'a Function>) -> String {
    let mut documents = Documents::default();
    functions.into_iter().for_each(|function| documents.add(function));
    documents.into_file()
}

/// One YAML document, without the IR.
pub fn function(function: &Function) -> String {
    written(|out| write_function(function, out))
}

/// The YAML document of a function with no blocks.
pub fn empty_function(name: &str) -> String {
    written(|out| {
        out.push_str("---\n");
        Yaml::from(name).write_field("name", 0, out);
        out.push_str("body:             |\n...\n");
    })
}

/// Only the blocks.
pub fn body(function: &Function) -> String {
    written(|out| body::write(function, &Style::for_file(function, function.vregs.len()), "", out))
}

/// Without indentation, or the braces of a bundle.
pub fn inst(function: &Function, inst: Inst) -> String {
    written(|out| inst::write(function, inst, &Style::default(), out))
}

/// Only the start of a long instruction. A PHI may have thousands of sources.
pub fn inst_excerpt(function: &Function, inst: Inst) -> String {
    const MOST_BYTES: usize = 160;
    let style = Style { enough_bytes: Some(MOST_BYTES), ..Style::default() };
    let mut text = written(|out| inst::write(function, inst, &style, out));
    if text.len() > MOST_BYTES {
        text.replace_range(text.floor_char_boundary(MOST_BYTES).., "…");
    }
    text
}

/// With its flags, as it would stand after the opcode.
pub fn operand(function: &Function, operand: &Operand) -> String {
    written(|out| inst::write_operand(function, operand, out))
}

/// `%5`, `%name` or `$vgpr0`.
pub fn reg(function: &Function, reg: impl Into<Reg>) -> String {
    written(|out| inst::write_reg(function, reg.into(), out))
}

/// `%bb.3`.
pub fn block(function: &Function, block: Block) -> String {
    written(|out| inst::write_block(function, block, out))
}

/// `bb.3` or `bb.3.entry`; on the plain machine, a label as it was written.
pub fn block_label(function: &Function, block: Block) -> String {
    let data = &function.blocks[block];
    match function.text(data.name) {
        "" => format!("bb.{}", data.number),
        name if function.target.is_plain() => name.to_owned(),
        name => format!("bb.{}.{name}", data.number),
    }
}

/// The opcode's name, also if the tables do not have it.
pub fn opcode(function: &Function, inst: Inst) -> &str {
    match function.opcode(inst) {
        Opcode::UNKNOWN => {
            function.text(function.insts[inst].prefix).rsplit(char::is_whitespace).next().unwrap_or("")
        }
        opcode => function.tables().opcode_name(opcode),
    }
}

/// The register's class or bank, or `_`.
pub fn class(function: &Function, reg: VReg) -> &str {
    let data = &function.vregs[reg];
    match data.class {
        Some(class) => function.tables().class_name(class),
        None if data.class_text.is_empty() => "_",
        None => function.text(data.class_text),
    }
}

fn written(write: impl FnOnce(&mut String)) -> String {
    let mut out = String::new();
    write(&mut out);
    out
}

fn write_number(number: impl itoa::Integer, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(number));
}

fn write_function(function: &Function, out: &mut String) {
    if function.target.is_plain() {
        return plain::write_body(function, out);
    }
    header::write(function, header::fields(function), function.vregs.len(), true, out);
    body::write(function, &Style::for_file(function, function.vregs.len()), "  ", out);
    out.push_str("...\n");
}
