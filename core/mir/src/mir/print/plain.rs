//! Prints code of the plain machine in the textbook notation, which `lanescope-paste` reads back.
//!
//! The notation has no flags: `killed`, `dead` and `undef` follow from the code.

use cranelift_entity::EntitySet;

use super::inst::{leading_defs, write_reg};
use super::{block_label, opcode, write_number};
use crate::mir::{Block, Function, Inst, Operand, OtherKind, VReg};
use crate::tables::plain::{self, Operators};
use crate::tables::{Opcode, OpcodeFlags};

pub fn write_body(function: &Function, out: &mut String) {
    let (mut named, mut pairs) = (EntitySet::<Block>::new(), EntitySet::<VReg>::new());
    let mut separator = "pair ";
    for operand in function.all_insts().flat_map(|inst| function.operands(inst)) {
        named.extend(operand.block());
        let reg = operand.reg().and_then(|it| it.reg.vreg());
        if let Some(reg) =
            reg.filter(|&reg| function.vregs[reg].class == Some(plain::PAIR) && pairs.insert(reg))
        {
            out.push_str(std::mem::replace(&mut separator, ", "));
            write_reg(function, reg.into(), out);
        }
    }
    out.push_str(if separator == ", " { "\n" } else { "" });
    let mut starts_anyway = true;
    for &block in &function.layout {
        if named.contains(block) || !function.blocks[block].name.is_empty() || !starts_anyway {
            out.extend([&block_label(function, block), ":\n"]);
        }
        for inst in function.block_insts(block) {
            out.push_str("    ");
            write_inst(function, inst, out);
            out.push('\n');
        }
        starts_anyway =
            function.last_inst(block).is_some_and(|it| function.has_flag(it, OpcodeFlags::TERMINATOR));
    }
}

pub fn write_inst(function: &Function, inst: Inst, out: &mut String) {
    let (code, all) = (function.opcode(inst), function.operands(inst));
    let explicit = all.iter().take_while(|it| !it.reg().is_some_and(|reg| reg.is_implicit())).count();
    let (defs, uses) = all[..explicit].split_at(leading_defs(all));
    let text = |operand: &Operand| super::written(|out| write_operand(function, operand, out));
    let list = |operands: &[Operand]| operands.iter().map(text).collect::<Vec<_>>().join(", ");
    let address = |base, offset: &Operand| match offset.imm() {
        Some(0) => format!("M[{}]", text(base)),
        Some(offset @ ..0) => format!("M[{} - {}]", text(base), offset.unsigned_abs()),
        _ => format!("M[{} + {}]", text(base), text(offset)),
    };
    if !defs.is_empty() && code != plain::INPUT {
        out.extend([&list(defs), " = "]);
    }
    out.push_str(&match (code, uses) {
        (plain::INPUT, []) => format!("input {}", list(defs)),
        (Opcode::KILL, _) if defs.is_empty() => format!("use {}", list(uses)),
        (Opcode::COPY | Opcode::KILL | plain::CONST | plain::RELOAD, [source]) => text(source),
        (Opcode::IMPLICIT_DEF, []) => "undefined".to_owned(),
        (Opcode::REG_SEQUENCE, [low, _, high, _]) => format!("({}, {})", text(low), text(high)),
        (Opcode::PHI, _) => {
            let sources =
                uses.as_chunks::<2>().0.iter().map(|[it, from]| format!("{}: {}", text(from), text(it)));
            format!("phi({})", sources.collect::<Vec<_>>().join(", "))
        }
        (plain::USE, _) => format!("use {}", list(uses)),
        (plain::LOAD, [base, offset]) => address(base, offset),
        (plain::STORE, [base, offset, value]) => format!("{} = {}", address(base, offset), text(value)),
        (plain::SPILL, [value, slot]) => format!("{} = {}", text(slot), text(value)),
        (plain::CALL, [callee, arguments @ .., _]) => format!("{}({})", text(callee), list(arguments)),
        (plain::GOTO, [to]) => format!("goto {}", text(to)),
        (plain::RETURN, []) => "return".to_owned(),
        (plain::RETURN, _) => format!("return {}", list(uses)),
        (_, [a]) if let Some(sign) = Operators::Unary.sign(code) => format!("{sign}{}", text(a)),
        (_, [a, b]) if let Some(sign) = Operators::Binary.sign(code) => {
            format!("{} {sign} {}", text(a), text(b))
        }
        (_, [a, b, to]) if let Some(sign) = Operators::Tests.sign(code) => {
            format!("if {} {sign} {} goto {}", text(a), text(b), text(to))
        }
        _ => format!("{} {}", opcode(function, inst), list(uses)),
    });
}

pub fn write_operand(function: &Function, operand: &Operand, out: &mut String) {
    match *operand {
        Operand::Reg(reg) => {
            write_reg(function, reg.reg, out);
            if reg.sub.is_some() {
                out.extend([".", function.tables().subreg_name(reg.sub)]);
            }
        }
        Operand::Imm(value) => write_number(value, out),
        Operand::Block(block, _) => out.push_str(&block_label(function, block)),
        Operand::SubRegIndex(index) => out.push_str(function.tables().subreg_name(index)),
        Operand::Other(OtherKind::StackSlot, slot) => {
            out.extend(["stack[", function.text(slot).trim_start_matches("%stack."), "]"])
        }
        Operand::Other(_, text) => out.push_str(function.text(text)),
    }
}
