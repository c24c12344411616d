//! Prints one function as the smallest file that means the same, for links and bug reports.

use super::body::{self, Style};
use super::{header, write_ir};
use crate::mir::{Function, port};

/// Fields that hold their default are left out, and so is the IR that the function does not need.
pub fn standalone(function: &Function) -> String {
    let mut fields = header::fields(function);
    port::remove_defaults(&mut fields);
    // A named register cannot be in the table, and a row after it would change the order of the two.
    let listed = function.vregs.values().take_while(|data| data.name.is_empty()).count();
    let mut mir = String::new();
    header::write(function, fields, listed, false, &mut mir);
    body::write(function, &Style::for_file(function, listed), " ", &mut mir);
    mir.push_str("...\n");

    let header = &function.header;
    if !header.ir.defines(&header.name) {
        return mir;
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
