//! The registers that selection sets aside. MIR names them in `machineFunctionInfo`, and a dump does not.

use super::registers::budgets;
use super::scratch::ScratchAccess;
use crate::mir::{Function, Yaml, print};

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
