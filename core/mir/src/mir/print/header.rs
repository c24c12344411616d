//! Prints a function's YAML, up to its body.

use super::{class, reg, write_number};
use crate::mir::{Function, Property, Yaml};

/// Every field but the name and the registers.
pub fn fields(function: &Function) -> Yaml {
    let header = &function.header;
    let mut fields = header.fields.clone();
    // `llc` refuses a property that a pass has since made false.
    for property in Property::ALL {
        if header.flag(property.key()) == Some(true) && !function.has_property(property) {
            fields.set(property.key(), "false".into());
        }
    }
    let known = header.live_ins.iter().map(|&(phys, receiver)| {
        let mut row = Yaml::default();
        row.set("reg", Yaml::Scalar(reg(function, phys)));
        if let Some(receiver) = receiver {
            row.set("virtual-reg", Yaml::Scalar(reg(function, receiver)));
        }
        row
    });
    let rows: Vec<Yaml> =
        known.chain(header.node("liveins").map_or(&[][..], Yaml::items).iter().cloned()).collect();
    if !rows.is_empty() {
        fields.set("liveins", Yaml::List(rows));
    }
    fields
}

/// Lists the first `listed` registers, with their empty fields if `is_full`.
pub fn write(function: &Function, fields: Yaml, listed: usize, is_full: bool, out: &mut String) {
    let header = &function.header;
    out.push_str("---\n");
    Yaml::from(header.name.as_str()).write_field("name", 0, out);
    if header.tracks_liveness {
        out.push_str("tracksRegLiveness: true\n");
    }
    let flags = fields.fields().iter().take_while(|field| field.1.as_str().is_some()).count();
    let (flags, tables) = fields.fields().split_at(flags);
    flags.iter().for_each(|(key, value)| value.write_field(key, 0, out));
    write_registers(function, listed, is_full, out);
    tables.iter().for_each(|(key, value)| value.write_field(key, 0, out));
    out.push_str("body:             |\n");
}

fn write_registers(function: &Function, listed: usize, is_full: bool, out: &mut String) {
    let mut rows = function.vregs.iter().take(listed).filter(|(_, data)| data.name.is_empty()).peekable();
    if rows.peek().is_some() {
        out.push_str("registers:\n");
    }
    for (reg, data) in rows {
        out.push_str("  - { id: ");
        write_number(data.number, out);
        out.push_str(", class: ");
        out.push_str(class(function, reg));
        match function.header.register_fields.get(&reg) {
            Some(extra) => {
                for (key, value) in extra.fields() {
                    out.extend([", ", key, ": "]);
                    value.write_inline(out);
                }
            }
            None if is_full => out.push_str(", preferred-register: ''"),
            None => {}
        }
        out.push_str(" }\n");
    }
}
