//! The numbers by which `DBG_INSTR_REF` finds an instruction's result.

use super::suffix::split_before;
use super::{Function, Inst, Reading, Suffix, Yaml};
use crate::tables::Opcode;

const SUBSTITUTIONS: &str = "debugValueSubstitutions";
const NUMBER: &str = "debug-instr-number ";

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Function {
    fn instr_number(&self, inst: Inst) -> Option<u32> {
        let suffix = Some(self.insts[inst].suffix).filter(|suffix| !suffix.is_empty())?;
        leading_number(split_before(self.text(suffix), NUMBER).1.strip_prefix(NUMBER)?)
    }

    /// Notes the highest number that LLVM has handed out, before a pass erases or replaces what bears it.
    pub fn count_instr_numbers(&mut self) {
        self.last_instr_number = self.last_instr_number.max(self.highest_instr_number());
    }

    /// `llc` reads only those on instructions; a compile has also counted those that only substitutions
    /// and `DBG_PHI`s still show.
    fn highest_instr_number(&self) -> u32 {
        let on_phi = |inst| {
            let number = self.operands(inst).get(1).filter(|_| self.opcode(inst) == Opcode::DBG_PHI);
            u32::try_from(number?.imm()?).ok()
        };
        let rows = self.header.node(SUBSTITUTIONS).map_or(&[][..], Yaml::items);
        let substituted =
            rows.iter().flat_map(|row| ["srcinst", "dstinst"].map(|key| row.get(key)?.parse().ok()));
        let hidden = substituted.flatten().chain(self.all_insts().filter_map(on_phi));
        let shown = self.all_insts().filter_map(|inst| self.instr_number(inst));
        shown.chain(hidden.filter(|_| self.reading == Reading::Compile)).max().unwrap_or(0)
    }

    /// If `inst` has a number, gives it a new one, and sends references to its first result there.
    #[doc(alias = "makeDebugValueSubstitution")]
    pub fn substitute_instr_number(&mut self, inst: Inst) {
        let Some(old) = self.instr_number(inst) else { return };
        let new = self.last_instr_number.saturating_add(1);
        self.last_instr_number = new;
        let number = format!("{NUMBER}{new}");
        let suffix = Suffix { number: &number, ..Suffix::of(self, inst) }.text();
        self.set_suffix(inst, &suffix);
        let fields = [("srcinst", old), ("srcop", 0), ("dstinst", new), ("dstop", 0), ("subreg", 0)];
        let row =
            Yaml::Map(fields.map(|(key, value)| (key.to_owned(), Yaml::Scalar(value.to_string()))).into());
        let fields = &mut self.header_mut().fields;
        if let Some(Yaml::List(rows)) = fields.node_mut(SUBSTITUTIONS) {
            rows.push(row);
        } else if let Yaml::Map(fields) = fields {
            fields.push((SUBSTITUTIONS.to_owned(), Yaml::List(vec![row])));
        }
    }
}
