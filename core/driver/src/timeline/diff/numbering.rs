//! Which of their names stands for which of ours, and their function under our names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::{self, Name};
use crate::mir::{Function, Operand, Suffix};

#[derive(Default)]
pub struct Correspondence {
    forth: FxHashMap<Name, Name>,
    back: FxHashMap<Name, Name>,
}

impl Correspondence {
    /// Pairs the two unless either has a partner, and says whether they are a pair.
    pub fn pair(&mut self, ours: Name, theirs: Name) -> bool {
        if !self.forth.contains_key(&ours) && !self.back.contains_key(&theirs) {
            self.forth.insert(ours, theirs);
            self.back.insert(theirs, ours);
        }
        self.forth.get(&ours) == Some(&theirs)
    }

    /// A name of theirs with no partner stays, unless ours of that spelling has a partner. Then it gets a number
    /// that neither function uses.
    pub fn in_our_names(&self, ours: &Function, theirs: &Function) -> Function {
        let paired = names(ours).into_iter().filter(|name| self.forth.contains_key(name));
        let taken: FxHashSet<String> = paired.map(|name| name.text(ours)).collect();
        let (mut renamed, mut entries) = (theirs.clone(), FxHashMap::default());
        let mut highest = FxHashMap::default();
        for function in [ours, theirs] {
            for name in names(function) {
                let known: &mut u32 = highest.entry(name.sigil()).or_default();
                *known = name.number(function).max(*known);
            }
        }
        for name in names(theirs) {
            let (number, text) = match self.back.get(&name) {
                Some(&Name::Reg(reg)) => (ours.vregs[reg].number, ours.text(ours.vregs[reg].name)),
                Some(partner) => (partner.number(ours), ""),
                None if taken.contains(&name.text(theirs)) => {
                    let number = highest.entry(name.sigil()).or_default();
                    *number = number.saturating_add(1);
                    (*number, "")
                }
                None => continue,
            };
            match name {
                Name::Reg(reg) => {
                    let text = if text.is_empty() { Default::default() } else { renamed.texts.add(text) };
                    (renamed.vregs[reg].number, renamed.vregs[reg].name) = (number, text);
                }
                Name::Block(block) => renamed.blocks[block].number = number,
                Name::Entry(table, _) => _ = entries.insert(name, format!("{table}{number}")),
            }
        }
        for id in theirs.all_insts().flat_map(|inst| theirs.operand_ids(inst)) {
            if let Operand::Other(kind, text) = *theirs.operand(id)
                && let Some((name, new)) =
                    Name::of(theirs, theirs.operand(id)).and_then(|it| entries.get_key_value(&it))
            {
                let text = theirs.text(text).replacen(&name.text(theirs), new, 1);
                *renamed.operand_mut(id) = Operand::Other(kind, renamed.texts.add(&text));
            }
        }
        // A memory operand would still have the slot's old number.
        for inst in theirs.all_insts() {
            if operands::names(theirs, inst)
                .any(|name| entries.get(&name).is_some_and(|new| *new != name.text(theirs)))
            {
                renamed.set_suffix(inst, &Suffix { memory: "", ..Suffix::of(theirs, inst) }.text());
            }
        }
        renamed
    }
}

/// Each once.
fn names(function: &Function) -> Vec<Name> {
    let blocks = function.layout.iter().map(|&block| Name::Block(block));
    let named = function.all_insts().flat_map(|inst| operands::names(function, inst));
    let mut seen = FxHashSet::default();
    blocks.chain(named).filter(|&name| seen.insert(name)).collect()
}
