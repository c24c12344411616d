//! What an operand says, whichever printer spelt it and however that numbered things.

use super::{Leniency, versions};
use crate::mir::{Block, Function, Inst, Operand, OtherKind, RegFlags, StackObject, VReg, print};

/// The tables that `llc` numbers afresh as it reads and prints. It even reverses the first.
const NUMBERED: [&str; 4] = ["%fixed-stack.", "%stack.", "%const.", "%jump-table."];

/// Something whose number does not count, so long as it is the same thing throughout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name {
    Reg(VReg),
    Block(Block),
    /// A table of `NUMBERED`, and a row of it.
    Entry(&'static str, u32),
}

impl Name {
    pub fn text(self, function: &Function) -> String {
        match self {
            Name::Reg(reg) => print::reg(function, reg),
            Name::Block(block) => print::block(function, block),
            Name::Entry(table, row) => format!("{table}{row}"),
        }
    }

    /// What its number follows.
    pub fn sigil(self) -> &'static str {
        match self {
            Name::Reg(_) => "%",
            Name::Block(_) => "%bb.",
            Name::Entry(table, _) => table,
        }
    }

    pub fn number(self, function: &Function) -> u32 {
        match self {
            Name::Reg(reg) => function.vregs[reg].number,
            Name::Block(block) => function.blocks[block].number,
            Name::Entry(_, row) => row,
        }
    }

    pub fn of(function: &Function, operand: &Operand) -> Option<Name> {
        match *operand {
            Operand::Block(block, _) => Some(Name::Block(block)),
            Operand::Other(_, text) => entry(function.text(text)).map(|(name, _)| name),
            _ => operand.reg()?.reg.vreg().map(Name::Reg),
        }
    }
}

pub fn names(function: &Function, inst: Inst) -> impl Iterator<Item = Name> {
    function.operands(inst).iter().filter_map(|operand| Name::of(function, operand))
}

/// A reference such as `%stack.0.name` or `target-flags(x) %const.1 + 4`, and its text without the row.
fn entry(text: &str) -> Option<(Name, String)> {
    let (table, (before, rest)) = NUMBERED.iter().find_map(|table| Some((table, text.split_once(table)?)))?;
    let (row, offset) = rest.split_once(' ').unwrap_or((rest, ""));
    Some((Name::Entry(table, row.split('.').next()?.parse().ok()?), format!("{before}{table}{offset}")))
}

/// Each stack object that the header describes. Only a fixed one has its offset from the start.
pub fn stack_objects(function: &Function) -> impl Iterator<Item = (Name, (i64, u64))> {
    let described =
        |table, offset, object: StackObject| (Name::Entry(table, object.id), (offset, object.size));
    let fixed = function.header.fixed_stack_objects().map(move |it| described(NUMBERED[0], it.offset, it));
    fixed.chain(function.header.stack_objects().map(move |it| described(NUMBERED[1], 0, it)))
}

/// The instruction with its names blanked out.
pub fn shape(function: &Function, inst: Inst, leniency: Leniency) -> String {
    // The source location of inline assembly is left out when a dump is read.
    let counts = |operand: &&Operand| {
        !(function.insts[inst].is_inline_asm() && matches!(operand, Operand::Other(OtherKind::Metadata, _)))
            && (leniency < Leniency::Version || versions::counts_operand(function, operand))
    };
    let operands = function
        .operands(inst)
        .iter()
        .filter(counts)
        .map(|operand| operand_shape(function, operand, leniency));
    let (opcode, implied) = match leniency {
        Leniency::Version => versions::opcode(function, inst),
        _ => (print::opcode(function, inst).to_owned(), ""),
    };
    operands.fold(opcode, |shape, operand| shape + " " + &operand) + implied
}

fn operand_shape(function: &Function, operand: &Operand, leniency: Leniency) -> String {
    match *operand {
        Operand::Reg(reg) => {
            let mut flags = reg.flags.difference(RegFlags::KILLED | RegFlags::DEBUG);
            if leniency == Leniency::Version {
                flags.remove(RegFlags::DEAD | RegFlags::RENAMABLE);
            }
            let name = match reg.reg.vreg() {
                Some(vreg) if reg.is_def() && leniency < Leniency::Version => {
                    print::class(function, vreg).to_owned()
                }
                Some(_) => String::new(),
                None if reg.is_implicit() => print::reg(function, reg.reg).replace("$vcc_lo", "$vcc"),
                None => print::reg(function, reg.reg),
            };
            format!("{name}.{}/{}", reg.sub.0, flags.bits())
        }
        Operand::Block(..) => "bb".to_owned(),
        Operand::SubRegIndex(index) => index.0.to_string(),
        Operand::Other(OtherKind::Symbol | OtherKind::Metadata, _) => String::new(),
        // Several names can stand for one mask, and a dump gives none of them.
        Operand::Other(OtherKind::RegMask, text) => {
            let (tables, name) = (function.tables(), function.text(text));
            let mask = tables.find_reg_mask(name);
            let first =
                tables.reg_mask_names().find(|other| mask.is_some() && tables.find_reg_mask(other) == mask);
            first.unwrap_or(name).to_owned()
        }
        Operand::Other(_, text) => {
            entry(function.text(text)).map_or_else(|| print::operand(function, operand), |(_, shape)| shape)
        }
        Operand::Imm(_) => print::operand(function, operand),
    }
}
