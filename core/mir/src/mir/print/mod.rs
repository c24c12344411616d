//! Prints MIR in the syntax of LLVM 22, with the user's own register names and block numbers.

mod body;
mod header;
mod inst;
mod plain;
mod standalone;

use std::borrow::Cow;
use std::collections::BTreeSet;

use body::Style;
pub(super) use inst::leading_defs;
pub use standalone::{standalone, unabridged, with_needed_ir};

use super::embedded::words;
use super::{Block, EmbeddedIr, Function, Inst, Module, Operand, Reg, VReg, Yaml};
use crate::tables::Opcode;

/// Is called between lines, and may take the text that has gathered.
type Drain<'a> = &'a mut dyn FnMut(&mut String);

/// How much text `stream` gathers before it hands it on.
const PIECE_BYTES: usize = 1 << 16;

pub fn module(module: &Module) -> String {
    written(|out| {
        write_file(module.ir.text(), &module.functions.iter().collect::<Vec<_>>(), &mut |_| {}, out)
    })
}

/// A file of functions that come from one module, with that module's IR.
pub fn functions<'a>(functions: impl IntoIterator<Item = &'a Function>) -> String {
    let functions: Vec<&Function> = functions.into_iter().collect();
    written(|out| write_file(&joined_ir(&functions), &functions, &mut |_| {}, out))
}

/// The text of `functions`, in pieces, so that a large file is never in memory as a whole.
pub fn stream(functions: &[Function], mut take: impl FnMut(&str)) {
    let functions: Vec<&Function> = functions.iter().collect();
    let mut drain = |out: &mut String| {
        if out.len() >= PIECE_BYTES {
            take(out);
            out.clear();
        }
    };
    let rest = written(|out| write_file(&joined_ir(&functions), &functions, &mut drain, out));
    take(&rest);
}

/// Functions read from MIR share one module, but selection gives each function its own.
fn joined_ir<'a>(functions: &[&'a Function]) -> Cow<'a, str> {
    let mut modules: Vec<&EmbeddedIr> = functions.iter().map(|function| &*function.header.ir).collect();
    modules.dedup_by(|a, b| std::ptr::eq(*a, *b) || a.text() == b.text());
    let mut ir = Cow::from(modules.first().map_or("", |first| first.text()));
    let later = modules.iter().skip(1).flat_map(|module| module.text().split_inclusive('\n'));
    later.filter(|line| !line.starts_with("target ")).for_each(|line| ir.to_mut().push_str(line));
    ir
}

fn write_file(ir: &str, functions: &[&Function], drain: Drain<'_>, out: &mut String) {
    if ir.is_empty() {
        functions.iter().for_each(|function| write_function(function, &mut |_| {}, out));
        *out = with_stub_ir(functions, std::mem::take(out));
    } else {
        write_ir(ir, drain, out);
        functions.iter().for_each(|function| write_function(function, drain, out));
    }
}

/// `llc` needs a declaration of each global that `mir`, the text of `functions`, names.
fn with_stub_ir(functions: &[&Function], mir: String) -> String {
    let lines = mir.lines().filter(|line| line.contains('@'));
    let globals = lines.flat_map(words).filter(|word| word.len() > 1 && word.starts_with('@'));
    let mut names: BTreeSet<&str> = globals.map(|word| word[1..].trim_matches('"')).collect();
    if names.is_empty() {
        return mir;
    }
    let mut ir = String::new();
    for function in functions {
        names.remove(&*function.header.name);
        ir.extend(["define void @\"", &function.header.name.replace('"', "\\22"), "\"() { unreachable }\n"]);
    }
    ir.extend(names.into_iter().flat_map(|name| ["@\"", name, "\" = external global i8\n"]));
    written(|out| write_ir(&ir, &mut |_| {}, out)) + &mir
}

/// One YAML document, without the IR.
pub fn function(function: &Function) -> String {
    written(|out| write_function(function, &mut |_| {}, out))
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
    written(|out| {
        body::write(function, &Style::for_file(function, function.vregs.len()), "", &mut |_| {}, out)
    })
}

/// Without indentation, or the braces of a bundle.
pub fn inst(function: &Function, inst: Inst) -> String {
    written(|out| inst::write(function, inst, &Style::default(), out))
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

fn write_ir(ir: &str, drain: Drain<'_>, out: &mut String) {
    if ir.is_empty() {
        return;
    }
    out.push_str("--- |\n");
    // The first line sets the block's indentation, so it must have none of its own.
    for line in super::lines::Lines::new(ir.trim_start()) {
        out.push_str("  ");
        out.push_str(line.text);
        out.push('\n');
        drain(out);
    }
    out.push_str("...\n");
}

fn write_function(function: &Function, drain: Drain<'_>, out: &mut String) {
    if function.target.is_plain() {
        return plain::write_body(function, out);
    }
    header::write(function, header::fields(function), function.vregs.len(), true, drain, out);
    body::write(function, &Style::for_file(function, function.vregs.len()), "  ", drain, out);
    out.push_str("...\n");
}
