//! What `llc` prints but cannot read back.

use rustc_hash::FxHashMap;

use crate::mir::{Function, Notes, Operand, OtherKind, Yaml};

const SCAVENGING_SLOT: &str = "machineFunctionInfo.scavengeFI";
const UNNAMED: &str = "<mcsymbol >";

pub fn mend(function: &mut Function, line: u32, notes: &mut Notes) {
    close_stack_gaps(function, line, notes);
    let mut symbols = 0;
    for inst in function.insts.keys() {
        let data = function.insts[inst];
        let suffix = function.text(data.suffix);
        if !suffix.starts_with(':')
            && let Some((before, after)) = suffix.split_once("mmra !")
        {
            let after = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let kept = format!("{}{after}", before.trim_end_matches([',', ' ']));
            function.insts[inst].suffix = function.texts.add(kept.trim_start_matches([',', ' ']));
            notes.repair(data.line, "Dropped `mmra`, which llc prints but cannot read");
        }
        let is_symbol = |operand: &Operand| matches!(operand, Operand::Other(OtherKind::Symbol, _));
        if !function.text(function.insts[inst].suffix).starts_with("post")
            && !function.operands(inst).iter().any(is_symbol)
        {
            continue;
        }
        rewrite_texts(function, inst, |function, text| {
            text.contains(UNNAMED).then(|| {
                symbols += 1;
                notes.repair(data.line, "Named a label that llc prints without a name");
                let name: String = function.header.name.chars().filter(char::is_ascii_alphanumeric).collect();
                text.replace(UNNAMED, &format!("<mcsymbol .L{name}_{line}_{symbols}>"))
            })
        });
    }
}

/// Changes the suffix, and the operands that are kept as text.
fn rewrite_texts(
    function: &mut Function,
    inst: crate::mir::Inst,
    mut rewrite: impl FnMut(&Function, &str) -> Option<String>,
) {
    if let Some(new) = rewrite(function, function.text(function.insts[inst].suffix)) {
        function.insts[inst].suffix = function.texts.add(&new);
    }
    for id in function.operand_ids(inst) {
        if let Operand::Other(kind, text) = *function.operand(id)
            && let Some(new) = rewrite(function, function.text(text))
        {
            *function.operand_mut(id) = Operand::Other(kind, function.texts.add(&new));
        }
    }
}

/// `llc` reads the scavenging slot's id as a position, so the two have to be the same.
fn close_stack_gaps(function: &mut Function, line: u32, notes: &mut Notes) {
    let ids = || function.header.stack_objects().map(|object| object.id).zip(0..);
    if function.header.get(SCAVENGING_SLOT).is_none() || ids().all(|(id, position)| id == position) {
        return;
    }
    let positions: FxHashMap<u32, u32> = ids().collect();
    let renumber = |text: &str| {
        let mut parts = text.split("%stack.");
        let mut new = parts.next()?.to_owned();
        for part in parts {
            let (id, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            new += &format!("%stack.{}{rest}", positions.get(&id.parse().ok()?)?);
        }
        (new != text).then_some(new)
    };
    let header = function.header_mut();
    for path in [SCAVENGING_SLOT, "frameInfo.stackProtector", "frameInfo.functionContext"] {
        if let Some(new) = header.get(path).and_then(renumber) {
            header.set(path, &new);
        }
    }
    if let Some(Yaml::List(rows)) = header.fields.node_mut("stack") {
        for row in rows {
            if let Some(position) = row.get("id").and_then(|id| positions.get(&id.parse().ok()?)) {
                row.set("id", Yaml::Scalar(position.to_string()));
            }
        }
    }
    for inst in function.insts.keys() {
        rewrite_texts(function, inst, |_, text| renumber(text));
    }
    notes.repair(line, "Numbered the stack objects without gaps, since llc reads `scavengeFI` as a position");
}
