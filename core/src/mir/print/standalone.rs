//! Prints one function as the smallest file that means the same, for links and bug reports.

use cranelift_entity::EntityRef;

use super::body::{self, Style};
use super::{header, with_stub_ir, write_ir};
use crate::mir::{Function, port};

/// Fields that hold their default are left out, and so is the IR that the function does not need.
pub fn standalone(function: &Function) -> String {
    let mut fields = header::fields(function);
    port::remove_defaults(&mut fields);
    let listed = rows_needed(function);
    let mut mir = String::new();
    header::write(function, fields, listed, false, &mut mir);
    body::write(function, &Style::for_file(function, listed), "  ", &mut mir);
    mir.push_str("...\n");

    let header = &function.header;
    if !header.ir.defines(&header.name) {
        return with_stub_ir(&[function], mir);
    }
    let has_names = function.blocks.values().any(|block| !block.name.is_empty());
    let has_allocas = header.node("stack").is_some_and(|stack| {
        stack.items().iter().any(|object| object.get("name").is_some_and(|name| !name.is_empty()))
    });
    let keep_body = has_names || has_allocas || mir.contains("%ir");
    let mut out = String::new();
    write_ir(&header.ir.slice(&header.name, keep_body, &mir), &mut out);
    out + &mir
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
