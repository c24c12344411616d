//! Prints instructions and operands. This is the hot path, so nothing here uses `fmt`.

use super::body::Style;
use super::{block_label, class, plain, write_number};
use crate::mir::{Block, Function, Inst, Operand, OtherKind, Reg, RegFlags, RegOperand, VReg};
use crate::tables::{Opcode, SubReg};

/// How many operands stand before the `=`.
pub fn leading_defs(operands: &[Operand]) -> usize {
    let leads = |operand: &&Operand| match operand {
        Operand::Reg(reg) => reg.is_def() && !reg.is_implicit(),
        other => matches!(other, Operand::Other(OtherKind::UnknownDef, _)),
    };
    operands.iter().take_while(leads).count()
}

pub fn write(function: &Function, inst: Inst, style: &Style, out: &mut String) {
    if function.target.is_plain() {
        return plain::write_inst(function, inst, out);
    }
    let data = &function.insts[inst];
    let operands = function.operands(inst);
    let (defs, rest) = operands.split_at(leading_defs(operands));
    for (position, operand) in defs.iter().enumerate() {
        match *operand {
            Operand::Reg(def) => {
                write_flagged(function, def, out);
                def.reg.vreg().into_iter().for_each(|reg| write_class(function, reg, None, out));
            }
            _ => write_operand(function, operand, out),
        }
        out.push_str(if position + 1 == defs.len() { " = " } else { ", " });
    }
    if !data.prefix.is_empty() {
        out.push_str(function.text(data.prefix));
        if data.opcode != Opcode::UNKNOWN {
            out.push(' ');
        }
    }
    if data.opcode != Opcode::UNKNOWN {
        out.push_str(function.tables().opcode_name(data.opcode));
    }
    let shows_ties = std::cell::LazyCell::new(|| has_unusual_ties(function, inst));
    for (position, operand) in rest.iter().enumerate() {
        if style.enough_bytes.is_some_and(|enough| out.len() > enough) {
            return;
        }
        out.push_str(if position == 0 { " " } else { ", " });
        let Operand::Reg(mut reg) = *operand else {
            write_operand(function, operand, out);
            continue;
        };
        if let Some((whole, low)) = style.wave32_vcc
            && reg.reg == low
            && reg.is_implicit()
            && !data.is_inline_asm()
        {
            reg.reg = whole;
        }
        write_operand(function, &Operand::Reg(reg), out);
        let tie = reg.tied.filter(|_| reg.is_use() && *shows_ties);
        match reg.reg.vreg().filter(|&reg| style.classed_uses.contains(reg)) {
            Some(reg) => write_class(function, reg, tie, out),
            None => write_tie(tie, out),
        }
    }
    if !data.suffix.is_empty() {
        let suffix = function.text(data.suffix);
        out.push_str(if rest.is_empty() || suffix.starts_with(':') { " " } else { ", " });
        if style.lacks_ir_values { write_without_ir_values(suffix, out) } else { out.push_str(suffix) }
    }
}

/// Whether the ties differ from those that the opcode implies.
fn has_unusual_ties(function: &Function, inst: Inst) -> bool {
    let desc = function.desc(inst);
    function.operands(inst).iter().enumerate().any(|(position, operand)| {
        let implied = || desc.operand(position).and_then(|operand| operand.tied_to);
        operand.reg().is_some_and(|reg| reg.is_use() && reg.tied != implied())
    })
}

pub fn write_operand(function: &Function, operand: &Operand, out: &mut String) {
    match *operand {
        _ if function.target.is_plain() => plain::write_operand(function, operand, out),
        Operand::Reg(reg) => {
            out.push_str(match (reg.is_implicit(), reg.is_def()) {
                (true, true) => "implicit-def ",
                (true, false) => "implicit ",
                (false, true) => "def ",
                (false, false) => "",
            });
            write_flagged(function, reg, out);
        }
        Operand::Imm(value) => write_number(value, out),
        Operand::Block(block, flags) => {
            if !flags.is_empty() {
                out.extend([function.text(flags), " "]);
            }
            write_block(function, block, out);
        }
        Operand::SubRegIndex(SubReg::NONE) => out.push('0'),
        Operand::SubRegIndex(index) => out.extend(["%subreg.", function.tables().subreg_name(index)]),
        Operand::Other(OtherKind::Global | OtherKind::External | OtherKind::ConstantPool, text) => {
            write_address(function.text(text), out)
        }
        Operand::Other(_, text) => out.push_str(function.text(text)),
    }
}

/// `llc` puts spaces round the sign of an offset. A `-` with no space before it is part of the name.
fn write_address(text: &str, out: &mut String) {
    let signed = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let (offset, signed) = (&text[signed.len()..], signed.trim_end());
    match (signed.strip_suffix('+'), signed.strip_suffix(" -")) {
        (Some(name), _) => out.extend([name.trim_end(), " + ", offset]),
        (_, Some(name)) => out.extend([name.trim_end(), " - ", offset]),
        _ => out.push_str(text),
    }
}

fn write_flagged(function: &Function, reg: RegOperand, out: &mut String) {
    const WORDS: [(RegFlags, &str); 5] = [
        (RegFlags::INTERNAL, "internal "),
        (RegFlags::DEAD, "dead "),
        (RegFlags::KILLED, "killed "),
        (RegFlags::UNDEF, "undef "),
        (RegFlags::EARLY_CLOBBER, "early-clobber "),
    ];
    for (flag, word) in WORDS {
        if reg.flags.contains(flag) {
            out.push_str(word);
        }
    }
    if reg.flags.contains(RegFlags::RENAMABLE) && reg.reg.phys().is_some() {
        out.push_str("renamable ");
    }
    write_reg(function, reg.reg, out);
    if reg.sub.is_some() {
        out.push('.');
        out.push_str(function.tables().subreg_name(reg.sub));
    }
}

fn write_class(function: &Function, reg: VReg, tie: Option<u8>, out: &mut String) {
    let data = &function.vregs[reg];
    if data.class.is_some() || !data.class_text.is_empty() {
        out.push(':');
        out.push_str(class(function, reg));
    }
    write_tie(tie, out);
    if !data.low_level_type.is_empty() && tie.is_none() {
        out.extend(["(", function.text(data.low_level_type), ")"]);
    }
}

fn write_tie(tie: Option<u8>, out: &mut String) {
    if let Some(def) = tie {
        out.push_str("(tied-def ");
        write_number(def, out);
        out.push(')');
    }
}

pub fn write_reg(function: &Function, reg: Reg, out: &mut String) {
    let has_sigils = !function.target.is_plain();
    if let Some(reg) = reg.vreg() {
        let data = &function.vregs[reg];
        out.extend((has_sigils || data.name.is_empty()).then_some('%'));
        if data.name.is_empty() {
            write_number(data.number, out)
        } else {
            out.push_str(function.text(data.name))
        }
    } else {
        out.extend(has_sigils.then_some('$'));
        out.push_str(reg.phys().map_or("noreg", |reg| function.tables().reg_name(reg)));
    }
}

pub fn write_block(function: &Function, block: Block, out: &mut String) {
    if function.target.is_plain() {
        return out.push_str(&block_label(function, block));
    }
    out.push_str("%bb.");
    write_number(function.blocks[block].number, out);
}

/// Leaves out each `from %ir.x`, `into %ir.x` and `on %ir.x`, with its offset.
fn write_without_ir_values(mut suffix: &str, out: &mut String) {
    while let Some((before, after)) = suffix.split_once(" %ir.") {
        out.push_str(before.rsplit_once(' ').map_or(before, |(kept, _)| kept));
        let after =
            after.strip_prefix('"').and_then(|name| name.split_once('"')).map_or(after, |(_, rest)| rest);
        suffix = &after[after.find([',', ')']).unwrap_or(after.len())..];
    }
    out.push_str(suffix);
}
