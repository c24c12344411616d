//! The registers that an AMDGPU function sets aside, and its budget of the others.

use crate::mir::Function;
use crate::tables::format::set_bits;
use crate::tables::{LaneMask, PhysReg, Tables, UnitSet};
use crate::target::Target;
use crate::target::frame::Frame;

const SINGLE_REGS: [&str; 6] = [
    "machineFunctionInfo.scratchRSrcReg",
    "machineFunctionInfo.stackPtrOffsetReg",
    "machineFunctionInfo.frameOffsetReg",
    "machineFunctionInfo.longBranchReservedReg",
    "machineFunctionInfo.sgprForEXECCopy",
    "machineFunctionInfo.vgprForAGPRCopy",
];
const SHADERS: [&str; 6] = ["amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps"];
const LARGEST_WORK_GROUP: usize = 1024;
/// How many registers of one kind an instruction can name.
const ADDRESSABLE: usize = 256;
const ADDRESSABLE_SGPRS: usize = 102;

/// Kernels, shaders and chain functions have no caller's frame below theirs.
pub(in crate::target) fn starts_the_stack(frame: Frame<'_>) -> bool {
    frame.is("machineFunctionInfo.isEntryFunction")
        || frame.0.header.calling_convention().starts_with("amdgpu_cs_chain")
}

pub(in crate::target) fn set_aside(frame: Frame<'_>) -> impl Iterator<Item = PhysReg> {
    let base_pointer = frame.0.tables().find_reg("sgpr34").filter(|_| frame.has_base_pointer());
    let single = SINGLE_REGS.into_iter().filter_map(move |path| frame.reg(path));
    single.chain(frame.regs("machineFunctionInfo.wwmReservedRegs")).chain(base_pointer)
}

pub(in crate::target) fn reserve_beyond(budgets: [usize; 3], tables: &Tables, reserved: &mut UnitSet) {
    // LLVM goes by classes here, and the high half of an SGPR or AGPR is in none.
    let low_half = tables.find_subreg("lo16").map_or(LaneMask::ALL, |half| tables.subreg_lanes(half));
    let files = [("sgpr_32", low_half), ("vgpr_32", LaneMask::ALL), ("agpr_32", low_half)];
    for ((class, lanes), budget) in files.into_iter().zip(budgets) {
        let over =
            tables.find_class(class).into_iter().flat_map(|class| tables.class_members(class).skip(budget));
        over.for_each(|reg| reserved.insert_lanes(reg, lanes));
    }
}

/// An attribute such as `"amdgpu-waves-per-eu"="2,4"`.
fn range(function: &Function, attribute: &str) -> (Option<usize>, Option<usize>) {
    let mut numbers =
        function.header.attribute(attribute).unwrap_or("").split(',').map(|text| text.trim().parse().ok());
    (numbers.next().flatten(), numbers.next().flatten())
}

/// How many waves must fit on one execution unit: a whole work group's share, or more if asked.
fn fewest_waves(function: &Function) -> usize {
    let target = &function.target;
    let wave = if target.has_feature("wavefrontsize64") { 64 } else { 32 };
    let default =
        if SHADERS.contains(&function.header.calling_convention()) { wave } else { LARGEST_WORK_GROUP };
    let threads = range(function, "amdgpu-flat-work-group-size").1.filter(|&size| size <= LARGEST_WORK_GROUP);
    let is_half_unit = target.has_feature("cumode")
        && target.has_feature("gfx10-insts")
        && !target.has_feature("gfx1250-insts");
    let share = threads.unwrap_or(default).div_ceil(wave).div_ceil(if is_half_unit { 2 } else { 4 });
    range(function, "amdgpu-waves-per-eu").0.unwrap_or(0).max(share).max(1)
}

fn initialises_flat_scratch(function: &Function) -> bool {
    let (target, header) = (&function.target, &function.header);
    let is_kernel = matches!(header.calling_convention(), "amdgpu_kernel" | "spir_kernel");
    let is_hosted = ["amdhsa", "mesa3d"].iter().any(|system| target.spec.triple.contains(system));
    is_kernel && is_hosted && header.attribute("amdgpu-no-flat-scratch-init").is_none()
}

/// How many SGPRs of the budget go to `$vcc`, XNACK and flat scratch.
fn special_sgprs(target: &Target, flat_scratch: bool) -> usize {
    let flat_scratch = flat_scratch || target.has_feature("architected-flat-scratch");
    match () {
        _ if target.has_feature("gfx10-insts") => 2,
        _ if flat_scratch && target.has_feature("gfx8-insts") => 6,
        _ if flat_scratch && target.has_feature("ci-insts") || target.has_feature("xnack-support") => 4,
        _ => 2,
    }
}

/// How many SGPRs, VGPRs and AGPRs the function may use.
pub(in crate::target) fn budgets(function: &Function) -> [usize; 3] {
    let target = &function.target;
    let (rows, _) = target.numbers(target.profile.budgets).as_chunks::<3>();
    let row = rows.get(fewest_waves(function) - 1).or(rows.first());
    let [mut sgprs, mut vgprs, mut agprs] = row.map_or([usize::MAX; 3], |row| row.map(usize::from));

    // gfx908 copies AGPRs through its last VGPR, which the budget leaves out, unless the header names another.
    vgprs = vgprs.saturating_add(function.header.get("machineFunctionInfo.vgprForAGPRCopy").is_some().into());
    let special = special_sgprs(target, initialises_flat_scratch(function));
    // From gfx8 on, the special registers lie beyond the last one that an instruction can name.
    if sgprs < ADDRESSABLE_SGPRS || !target.has_feature("gfx8-insts") {
        sgprs -= special - special_sgprs(target, false);
    }
    if let Some(asked) = range(function, "amdgpu-num-sgpr").0.filter(|&asked| asked > special) {
        sgprs = sgprs.min(asked - special);
    }
    if let Some(asked) = range(function, "amdgpu-num-vgpr").0.filter(|&asked| asked > 0) {
        (vgprs, agprs) = (vgprs.min(asked), agprs.min(asked));
    }
    // From gfx90a on the two kinds share one file, split evenly unless the function says otherwise.
    if let (true, (Some(least), most)) =
        (target.has_feature("gfx90a-insts"), range(function, "amdgpu-agpr-alloc"))
    {
        let file = vgprs.saturating_add(agprs);
        let least = least.min(ADDRESSABLE).next_multiple_of(4);
        vgprs = file.saturating_sub(least).min(ADDRESSABLE);
        agprs = (file - vgprs).min(most.unwrap_or(ADDRESSABLE).max(least));
    }
    [sgprs, vgprs, agprs]
}

/// What the function's calling convention has it preserve. Kernels and shaders preserve nothing.
pub(in crate::target) fn callee_saved(function: &Function) -> Vec<PhysReg> {
    let target = &function.target;
    match function.header.calling_convention() {
        "" | "ccc" | "fastcc" | "coldcc" => target.callee_saved().collect(),
        "amdgpu_gfx" | "amdgpu_gfx_whole_wave" => {
            let suffix = if target.has_feature("gfx90a-insts") { "_gfx90ainsts" } else { "" };
            let mask = target.tables.find_reg_mask(&format!("csr_amdgpu_si_gfx{suffix}")).unwrap_or(&[]);
            set_bits(mask.iter().copied()).map(|reg| PhysReg(reg as u16)).collect()
        }
        _ => Vec::new(),
    }
}
