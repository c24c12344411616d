//! What each target's spill code looks like, and which instructions mean the same with an operand in memory.

use super::roles::{Positions, positions};
use crate::mir::effects::loads_a_constant;
use crate::mir::{Function, Inst, Operand, OtherKind, Suffix, print};
use crate::tables::OpcodeFlags;
use crate::target::Family;

/// Base, scale, index, displacement and segment.
pub const X86_ADDRESS: usize = 5;
pub const ZEROS: &str = "all zeros";
pub const ONES: &str = "all ones";

/// An x86 opcode without the letters that say where its operands are.
pub fn stem(name: &str) -> &str {
    name.split(|letter: char| letter.is_ascii_lowercase()).next().unwrap_or(name)
}

/// Whether the form with a memory operand may have another `stem`: after commuting, or as another move.
pub fn changes_name_when_folded(stem: &str) -> bool {
    const STARTS: [&str; 16] = [
        "MOV",
        "FM",
        "FNM",
        "SHLD",
        "SHRD",
        "UNPCK",
        "BLEND",
        "INSERT",
        "PERM",
        "SHUF",
        "ALIGN",
        "PTERN",
        "PCMP",
        "PBROADCAST",
        "BROADCAST",
        "TCRETURN",
    ];
    STARTS.iter().any(|start| stem.strip_prefix('V').unwrap_or(stem).starts_with(start))
}

/// An instruction that only moves bits between registers, so that with a slot it becomes a spill or reload.
pub fn is_move(function: &Function, inst: Inst) -> bool {
    let (desc, name) = (function.desc(inst), print::opcode(function, inst));
    match function.target.family {
        Family::X86 => {
            desc.operand_count == 2 && desc.flags.intersects(OpcodeFlags::MOVE_REG | OpcodeFlags::BITCAST)
        }
        Family::Amdgcn => name == "WWM_COPY",
        Family::RiscV => name.starts_with("PseudoMV_FPR"),
        _ => false,
    }
}

/// The registers of a plain spill or reload, whose slot is at position `slot`. Rule out an `extension` first.
pub fn data_operands(function: &Function, inst: Inst, slot: u16) -> Option<Positions> {
    let (name, operands) = (print::opcode(function, inst), function.operands(inst));
    let starts = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem));
    let is_plain = match function.target.family {
        Family::Amdgcn => starts(&["SI_SPILL_"]),
        Family::AArch64 => starts(&["LDR", "STR", "LDP", "STP", "LD1", "ST1"]),
        Family::RiscV | Family::Plain => true,
        _ => is_whole_x86_move(name),
    };
    let has_no_offset = match function.target.family {
        Family::X86 => operands.get(usize::from(slot) + 3) == Some(&Operand::Imm(0)),
        _ => operands.iter().skip(slot.into()).filter_map(Operand::imm).all(|offset| offset == 0),
    };
    let mut data = positions(function, inst, |operand| operand.reg().is_some_and(|it| !it.is_implicit()));
    let is_stored_last = function.target.family == Family::X86 && slot == 0;
    data.retain(|at| if is_stored_last { usize::from(*at) == X86_ADDRESS } else { *at < slot });
    (is_plain && has_no_offset && !data.is_empty()).then_some(data)
}

fn is_whole_x86_move(name: &str) -> bool {
    const FAMILIES: [&str; 14] = [
        "MOVAP",
        "MOVUP",
        "MOVDQA",
        "MOVDQU",
        "MOVSS",
        "MOVSD",
        "MOVSHP",
        "MOVSHZ",
        "KMOV",
        "MASKPAIR",
        "LD_Fp",
        "ST_Fp",
        "MMX_MOVQ64",
        "PTILE",
    ];
    let plain = name.strip_prefix('V').unwrap_or(name);
    matches!(stem(name), "MOV8" | "MOV16" | "MOV32" | "MOV64") && !name.contains("to")
        || FAMILIES.iter().any(|family| plain.starts_with(family))
}

/// A name for the constant that an x86 instruction makes, whether in a register or in memory.
pub fn constant(function: &Function, inst: Inst) -> Option<String> {
    (function.target.family == Family::X86).then_some(())?;
    let name = print::opcode(function, inst);
    let at = match name {
        "MOV32r0" => return Some("0".into()),
        "MOV32r1" => return Some("1".into()),
        "MOV32r_1" => return Some("-1".into()),
        _ if name.ends_with("SET0") || name.contains("FsFLD0") => return Some(ZEROS.into()),
        _ if name.ends_with("SETALLONES") => return Some(ONES.into()),
        "MOV8ri" | "MOV16ri" | "MOV32ri" | "MOV64ri32" => 1,
        "MOV8mi" | "MOV16mi" | "MOV32mi" | "MOV64mi32" => X86_ADDRESS,
        _ => return None,
    };
    Some(print::operand(function, function.operands(inst).get(at)?))
}

/// `ZEROS` or `ONES`, if the constant pool entry in `address` may be that. A dump does not show its value.
pub fn pooled(function: &Function, address: &[Operand]) -> &'static [&'static str] {
    let Some(&Operand::Other(OtherKind::ConstantPool, text)) = address.get(3) else { return &[] };
    let id = function.text(text).rsplit("%const.").next();
    let mut rows = function.header.node("constants").into_iter().flat_map(|list| list.items());
    match rows.find(|row| row.get("id") == id).and_then(|row| row.get("value")?.rsplit(' ').next()) {
        None => &[ZEROS, ONES],
        Some("zeroinitializer" | "0.000000e+00" | "0xH0000" | "0xL00000000000000000000000000000000") => {
            &[ZEROS]
        }
        Some("-1)") => &[ONES],
        Some(_) => &[],
    }
}

/// RISC-V extends a spilled value, or takes a spilled vector's first element, with a scalar load. Both
/// forms get the name of that load.
pub fn extension(function: &Function, inst: Inst, is_from_a_vector: bool) -> Option<&'static str> {
    (function.target.family == Family::RiscV && function.operands(inst).len() > 1).then_some(())?;
    let last = function.operands(inst).get(2);
    let is_zero = |reg| function.target.is_constant_reg(reg);
    Some(match (print::opcode(function, inst), last.and_then(Operand::imm)) {
        ("LB", Some(0)) | ("SEXT_B", _) | ("PseudoVMV_X_S", Some(3)) => "LB",
        ("LH", Some(0)) | ("SEXT_H", _) | ("PseudoVMV_X_S", Some(4)) => "LH",
        ("LW", Some(0)) if function.target.has_feature("64bit") || is_from_a_vector => "LW",
        ("ADDIW", Some(0)) | ("PseudoVMV_X_S", Some(5)) => "LW",
        ("LBU", Some(0)) | ("ANDI", Some(255)) => "LBU",
        ("LHU", Some(0)) | ("ZEXT_H_RV32" | "ZEXT_H_RV64", _) => "LHU",
        ("LWU", Some(0)) => "LWU",
        ("ADD_UW", _) if last?.reg()?.reg.phys().is_some_and(is_zero) => "LWU",
        ("LD" | "FLH" | "FLW" | "FLD", Some(0)) if is_from_a_vector => {
            function.tables().opcode_name(function.opcode(inst))
        }
        ("PseudoVMV_X_S", Some(6)) => "LD",
        ("PseudoVFMV_FPR16_S", _) => "FLH",
        ("PseudoVFMV_FPR32_S", _) => "FLW",
        ("PseudoVFMV_FPR64_S", _) => "FLD",
        _ => return None,
    })
}

/// Whether a load gives the same result wherever it runs.
pub fn is_invariant(function: &Function, inst: Inst) -> bool {
    let memory = Suffix::of(function, inst).memory;
    // A dump does not say which arguments on the stack are immutable.
    let loads_an_argument = function.header.dump.is_some() && memory.contains("from %fixed-stack.");
    let is_scalar_load = function.target.family == Family::Amdgcn && memory.contains("invariant load");
    loads_a_constant(function, inst) || loads_an_argument || is_scalar_load
}

/// The offset of an AMDGPU load that may be rematerialised as a narrower one, further on.
pub fn narrowable_offset(function: &Function, inst: Inst) -> Option<u16> {
    let name = print::opcode(function, inst);
    (name.starts_with("S_LOAD_DWORDX") && name.ends_with("_IMM") && !name.contains("SGPR")).then_some(())?;
    let offset = function.operands(inst).get(2)?.imm()?;
    u16::try_from(offset).ok().filter(|&offset| offset < u16::MAX - 128)
}
