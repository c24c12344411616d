//! Prints one function as the smallest file that means the same, for links and bug reports.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::body::{self, Style};
use super::file::{Documents, write_ir};
use super::header;
use crate::mir::{Function, Operand, Yaml, port};

/// Fields that hold their default are left out, and so is the IR that the function does not need.
pub fn standalone(function: &Function) -> String {
    if function.target.is_plain() {
        return super::body(function);
    }
    let mut fields = header::fields(function);
    port::remove_defaults(&mut fields);
    let listed = rows_needed(function);
    let mut mir = String::new();
    header::write(function, fields, listed, false, &mut mir);
    let style = Style::for_file(function, listed);
    if style.lacks_ir_names {
        body::write(function, &style, "  ", &mut mir);
        return Documents::with_stub_ir(function, mir + "...\n");
    }
    let new_body = (!needs_ir_body(function)).then(|| labels(function));
    body::write(function, &Style { lacks_ir_values: new_body.is_some(), ..style }, "  ", &mut mir);
    under_ir(function, new_body.as_deref(), &mir)
}

/// `function` as `functions` prints it, under only the IR that it refers to.
pub fn unabridged(function: &Function) -> String {
    if function.header.ir.text().is_empty() {
        return super::functions([function]);
    }
    let mut mir = String::new();
    super::write_function(function, &mut mir);
    under_ir(function, None, mir.strip_suffix("...\n").unwrap_or(&mir))
}

/// `fields`, the YAML of `function` as it was written, as a file.
pub fn with_needed_ir(function: &Function, fields: &str) -> String {
    under_ir(function, None, &format!("---\n{fields}"))
}

fn under_ir(function: &Function, new_body: Option<&str>, mir: &str) -> String {
    let mut out = String::new();
    write_ir(&function.header.ir.slice(&function.header.name, new_body, mir), &mut |piece| {
        out.push_str(piece)
    });
    out + mir + "...\n"
}

/// Whether anything but block names and memory operands refers to the IR function's insides.
fn needs_ir_body(function: &Function) -> bool {
    let objects = function.header.node("stack").map_or(&[][..], Yaml::items);
    let names_ir = |operand: &Operand| matches!(*operand, Operand::Other(_, text) if function.text(text).contains("%ir"));
    objects.iter().any(|object| object.get("name").is_some_and(|name| !name.is_empty()))
        || function
            .blocks
            .values()
            .any(|block| function.text(block.attributes).contains("ir-block-address-taken"))
        || function.all_insts().any(|inst| function.operands(inst).iter().any(names_ir))
}

/// An IR body that has nothing but the blocks' names.
fn labels(function: &Function) -> String {
    let mut seen = FxHashSet::default();
    let names = function.blocks.values().map(|block| function.text(block.name));
    let labels: String = names
        .filter(|name| !name.is_empty() && seen.insert(*name))
        .flat_map(|name| ["\"", name, "\": unreachable "])
        .collect();
    if labels.is_empty() { "unreachable".to_owned() } else { labels }
}

/// How many registers the table has to list, for the body to create the rest in their order.
fn rows_needed(function: &Function) -> usize {
    let mut first_mentions = vec![None; function.vregs.len()];
    let mentions =
        function.all_insts().flat_map(|inst| function.reg_operands(inst)).filter_map(|reg| reg.reg.vreg());
    for (position, reg) in mentions.enumerate() {
        first_mentions[reg.index()].get_or_insert(position);
    }
    let receivers = function.header.live_ins.iter().filter_map(|&(_, receiver)| receiver);
    for reg in receivers.chain(function.header.register_fields.keys().copied()) {
        first_mentions[reg.index()] = None;
    }
    let mut next = usize::MAX;
    let in_order = first_mentions
        .iter()
        .rev()
        .map_while(|mention| *mention)
        .take_while(|&at| at < std::mem::replace(&mut next, at));
    // A named register cannot be in the table, and a row after it would change the order of the two.
    let numbered = function.vregs.values().take_while(|data| data.name.is_empty()).count();
    numbered.min(function.vregs.len() - in_order.count())
}
