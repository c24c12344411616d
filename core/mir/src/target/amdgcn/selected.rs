//! What MIR says of an AMDGPU function and a dump does not: the registers that selection sets aside, and hints.
//!
//! These are the usual values. A run that starts from them is compared with the next dump, which shows if they
//! were not the compile's.

use super::registers::budgets;
use super::scratch::ScratchAccess;
use crate::mir::{Function, Inst, Operand, Yaml, print};

/// Fills in the header of a dump whose IR gives its calling convention.
pub fn assume_function_info(function: &mut Function) {
    let convention = function.header.calling_convention();
    let is_callee = ["", "ccc", "fastcc", "coldcc", "amdgpu_gfx"].contains(&convention);
    let [sgprs, ..] = budgets(function);
    let tuple = |first: usize, count: usize| {
        let names: Vec<String> = (first..first + count).map(|number| format!("sgpr{number}")).collect();
        format!("${}", names.join("_"))
    };
    let highest = |count: usize| tuple((sgprs.min(1 << 10) / count).saturating_sub(1) * count, count);
    let has_descriptor = !ScratchAccess::is_flat(&function.target);
    let fields = [
        ("isEntryFunction", Some((!is_callee).to_string())),
        ("stackPtrOffsetReg", Some(tuple(32, 1))),
        ("frameOffsetReg", is_callee.then(|| tuple(33, 1))),
        ("scratchRSrcReg", has_descriptor.then(|| if is_callee { tuple(0, 4) } else { highest(4) })),
        (
            "sgprForEXECCopy",
            Some(highest(if function.target.has_feature("wavefrontsize64") { 2 } else { 1 })),
        ),
    ];
    // Once scalars are spilled to the lanes of a register, no other value may have it.
    let mut holders: Vec<Yaml> = Vec::new();
    for inst in function.all_insts().filter(|&inst| print::opcode(function, inst) == "SI_SPILL_S32_TO_VGPR") {
        let holder = function.reg_operands(inst).next().and_then(|def| def.reg.phys());
        let holder = holder.map(|reg| Yaml::Scalar(print::reg(function, reg)));
        holders.extend(holder.filter(|holder| holders.iter().all(|known| known.as_str() != holder.as_str())));
    }
    let header = function.header_mut();
    for (name, value) in fields.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
        header.set(&format!("machineFunctionInfo.{name}"), value);
    }
    header.fields.set("machineFunctionInfo.wwmReservedRegs", Yaml::List(holders));
}

/// An instruction has a shorter encoding if its mask is in `$vcc`, so `si-shrink-instructions` hints at that.
/// `shrunk` is the code after that pass, with the ids of `function`.
pub fn assume_vcc_hints(function: &mut Function, shrunk: &Function) {
    let vcc = if function.target.has_feature("wavefrontsize64") { "$vcc" } else { "$vcc_lo" };
    for inst in shrunk.all_insts() {
        let masks = masks_if_shrinkable(shrunk, inst).iter().filter_map(|&at| shrunk.operands(inst).get(at));
        for reg in masks.filter_map(|operand| operand.reg()?.reg.vreg()) {
            if function.vregs.is_valid(reg) {
                function
                    .header_mut()
                    .register_fields
                    .entry(reg)
                    .or_default()
                    .set("preferred-register", vcc.into());
            }
        }
    }
}

/// The positions of the masks. The short encoding has no modifiers, and its second source is a VGPR.
fn masks_if_shrinkable(function: &Function, inst: Inst) -> &'static [usize] {
    let (name, operands) = (print::opcode(function, inst), function.operands(inst));
    let count = operands.iter().filter(|operand| operand.reg().is_none_or(|reg| !reg.is_implicit())).count();
    let is = |stems: &[&str]| name.ends_with("_e64") && stems.iter().any(|stem| name.starts_with(stem));
    let has_short_carry = !function.target.has_feature("gfx10-insts");
    let (masks, second, modifiers): (&[usize], usize, &[usize]) = match count {
        3 if is(&["V_CMP_"]) => (&[0], 2, &[]),
        6 if is(&["V_CMP_"]) => (&[0], 4, &[1, 3, 5]),
        6 if is(&["V_CNDMASK_B32"]) => (&[5], 4, &[1, 3]),
        6 if is(&["V_ADDC_U32", "V_SUBB_U32", "V_SUBBREV_U32"]) => (&[1, 4], 3, &[5]),
        5 if is(&["V_ADD_CO_U32", "V_SUB_CO_U32", "V_SUBREV_CO_U32"]) && has_short_carry => (&[1], 3, &[4]),
        _ => return &[],
    };
    let class =
        operands[second].reg().and_then(|it| it.reg.vreg()).map_or("", |reg| print::class(function, reg));
    let is_plain = modifiers.iter().all(|&at| operands[at] == Operand::Imm(0));
    if is_plain && (class.starts_with("vgpr") || class.starts_with("vreg")) { masks } else { &[] }
}
