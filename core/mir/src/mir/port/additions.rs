//! What `llc` now insists on, and older versions let a text leave out.

use super::rules;
use crate::mir::{Function, Inst, Notes, Property, Reg, RegFlags, RegOperand, print};
use crate::tables::{Opcode, OpcodeFlags};

pub fn implicit_and_memory_operands(function: &mut Function, notes: &mut Notes) {
    let vcc = function.wave32_vcc();
    for inst in function.insts.keys() {
        add_implicit(function, inst, vcc, notes);
        if function.insts[inst].suffix.is_empty()
            && function.desc(inst).flags.intersects(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
        {
            add_memory(function, inst, notes);
        }
    }
}

fn add_implicit(function: &mut Function, inst: Inst, vcc: Option<(Reg, Reg)>, notes: &mut Notes) {
    let desc = function.desc(inst);
    if desc.flags.contains(OpcodeFlags::CALL) {
        return;
    }
    let defs = desc.implicit_defs().map(|reg| RegOperand::new(reg, RegFlags::IMPLICIT | RegFlags::DEF));
    for wanted in defs.chain(desc.implicit_uses().map(|reg| RegOperand::new(reg, RegFlags::IMPLICIT))) {
        let is_it = |reg: RegOperand| {
            reg.is_def() == wanted.is_def() && (reg.reg == wanted.reg || vcc == Some((wanted.reg, reg.reg)))
        };
        if !function.reg_operands(inst).rev().any(is_it) {
            let added = print::operand(function, &wanted.into());
            notes.repair(function.insts[inst].line, &format!("Added `{added}` where the opcode has it"));
            function.set_operands(inst, &[function.operands(inst), &[wanted.into()]].concat());
        }
    }
}

fn add_memory(function: &mut Function, inst: Inst, notes: &mut Notes) {
    let applies = |rule: &&[&str]| rules::matched(rule[0], print::opcode(function, inst)).is_some();
    if let Some(rule) = rules::of(function.target.family, "memory").find(applies) {
        function.insts[inst].suffix = function.texts.add(&format!(":: ({})", rule[1..].join(" ")));
        notes.repair(function.insts[inst].line, "Added a memory operand where the opcode now needs one");
    }
}

pub fn adjusts_stack(function: &mut Function, line: u32, notes: &mut Notes) {
    const FIELD: &str = "frameInfo.adjustsStack";
    let names = rules::of(function.target.family, "frame").flatten();
    let opcodes: Vec<Opcode> = names.filter_map(|name| function.tables().find_opcode(name)).collect();
    if function.header.flag(FIELD) != Some(true)
        && function.insts.values().any(|inst| opcodes.contains(&inst.opcode))
        && !function.has_property(Property::IsSsa)
    {
        function.header_mut().set(FIELD, "true");
        // No dump has the field, so there it is no repair.
        if function.header.dump.is_none() {
            notes.repair(line, "Set `adjustsStack`, since the function sets up calls");
        }
    }
}
