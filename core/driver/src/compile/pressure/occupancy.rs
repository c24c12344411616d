//! How many waves of an AMDGPU function fit on one SIMD, and what stands in the way of one more.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::files::RegisterFiles;
use super::live::counts;
use crate::mir::{Function, effects};
use crate::tables::OpcodeFlags;
use crate::target::{Family, Target};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    pub waves: u32,
    /// What the processor can hold.
    pub most_waves: u32,
    /// Whether the counts are those of allocated code. If not, they are the peaks.
    pub is_allocated: bool,
    /// As `llc` counts them: up to the highest that is used, and the SGPRs with `$vcc` and the like.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// Each thing that allows no more waves.
    pub limited_by: Vec<String>,
    /// The fewest waves that `amdgpu-waves-per-eu` asks for.
    pub least_asked: Option<u32>,
    /// `None` if fewer registers would not help.
    pub next: Option<NextOccupancy>,
    /// The waves that would fit if the peaks before allocation were all kept in registers.
    pub waves_at_peak: u32,
    /// What could lower `waves`, and the text does not say.
    pub unknown: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextOccupancy {
    pub waves: u32,
    pub fewer_sgprs: u32,
    /// AGPRs count too, where they share the file.
    pub fewer_vgprs: u32,
}

const ADDRESSABLE_VGPRS: u32 = 256;
const LARGEST_WORK_GROUP: u32 = 1024;

struct Simd {
    most_waves: u32,
    lanes: u32,
    vgprs: u32,
    /// VGPRs are handed out in blocks of this many.
    granule: u32,
    /// AGPRs come out of the same file.
    is_unified: bool,
    /// The most SGPRs with which 10 waves fit, then 9, and so on. From gfx10 on there are always enough.
    sgpr_steps: &'static [u32],
    /// Of the unit whose LDS and barriers a work group shares.
    simds: u32,
    barriers: u32,
    lds_bytes: u32,
}

impl Simd {
    fn of(target: &Target) -> Simd {
        let has = |feature| target.has_feature(feature);
        let (is_rdna, is_unified) = (has("gfx10-insts"), has("gfx90a-insts") && !has("gfx10-insts"));
        let lanes = if has("wavefrontsize64") || !is_rdna { 64 } else { 32 };
        let (most_waves, vgprs, granule) = match () {
            _ if is_unified => (8, 512, 8),
            _ if !is_rdna => (10, 256, 4),
            _ if has("allocate1_5xvgprs") => (16, 768, 12),
            _ if has("gfx10-3-insts") => (16, 512, 8),
            _ => (20, 512, 4),
        };
        let sgpr_steps: &[u32] = match () {
            _ if is_rdna => &[],
            _ if has("gfx8-insts") => &[80, 88, 100],
            _ => &[48, 56, 64, 72, 80],
        };
        let is_paired = is_rdna && !has("cumode");
        let is_listed = |bytes: &u32| target.has_feature(&format!("addressablelocalmemorysize{bytes}"));
        let lds_bytes = [327_680, 163_840, 65_536].into_iter().find(is_listed).unwrap_or(32_768);
        Simd {
            most_waves,
            lanes,
            vgprs: vgprs * 64 / lanes,
            granule: granule * 64 / lanes,
            is_unified,
            sgpr_steps,
            simds: if is_rdna && !is_paired && !has("gfx1250-insts") { 2 } else { 4 },
            barriers: if is_paired { 32 } else { 16 },
            lds_bytes: if is_paired { 2 * lds_bytes } else { lds_bytes },
        }
    }

    fn vector_registers(&self, [_, vgprs, agprs]: [u32; 3]) -> u32 {
        if self.is_unified && agprs > 0 { vgprs.next_multiple_of(4) + agprs } else { vgprs.max(agprs) }
    }

    fn waves_by_vgprs(&self, counts: [u32; 3]) -> u32 {
        (self.vgprs / self.vector_registers(counts).max(1).next_multiple_of(self.granule)).max(1)
    }

    /// LLVM keeps to a maximum by claiming more VGPRs than one more wave could have, as far as a wave can.
    fn waves_if_padded(&self, most: Option<u32>) -> u32 {
        let Some(most) = most.filter(|&most| most < self.most_waves) else { return self.most_waves };
        let claimed = self.most_vgprs(most + 1) + 1;
        self.waves_by_vgprs([0, if self.is_unified { claimed } else { claimed.min(ADDRESSABLE_VGPRS) }, 0])
    }

    fn most_vgprs(&self, waves: u32) -> u32 {
        self.vgprs / waves / self.granule * self.granule
    }

    fn waves_by_sgprs(&self, [sgprs, ..]: [u32; 3]) -> u32 {
        let exceeded = self.sgpr_steps.iter().filter(|&&most| sgprs > most).count() as u32;
        if exceeded == 0 { self.most_waves } else { 10 - exceeded }
    }

    /// Work groups come whole, and each takes its LDS and a barrier. Of a range of sizes, the better end counts.
    fn waves_by_groups(&self, sizes: [u32; 2], lds_bytes: u32) -> u32 {
        let waves = sizes.map(|threads| {
            let each = threads.div_ceil(self.lanes).max(1);
            let groups = (self.most_waves * self.simds / each).min(self.lds_bytes / lds_bytes.max(1));
            each * if each == 1 { groups } else { groups.min(self.barriers) }
        });
        waves[0].max(waves[1]).div_ceil(self.simds).max(1)
    }
}

/// An attribute such as `"amdgpu-waves-per-eu"="2,4"`.
fn range(function: &Function, attribute: &str) -> [Option<u32>; 2] {
    let mut numbers = function.header.attribute(attribute).unwrap_or("").split(',');
    [(); 2].map(|()| numbers.next()?.trim().parse().ok())
}

fn has_call(function: &Function) -> bool {
    function.all_insts().any(|inst| function.desc(inst).flags.contains(OpcodeFlags::CALL))
}

/// The SGPRs that are set aside above the numbered ones.
fn special_sgprs(function: &Function) -> u32 {
    let (target, tables) = (&function.target, function.tables());
    let uses = |name| {
        let regs = function.all_insts().flat_map(|inst| function.reg_operands(inst));
        let special = tables.find_reg(name);
        regs.filter_map(|it| it.reg.phys().zip(special))
            .any(|(reg, special)| tables.regs_overlap(reg, special))
    };
    let sets_up_scratch = || {
        let is_written = |inst| {
            let scratch = tables.find_reg("flat_scr");
            scratch.is_some_and(|scratch| effects::writes(function, inst, scratch))
        };
        target.has_feature("architected-flat-scratch") || function.all_insts().any(is_written)
    };
    let may_replay = target.has_feature("xnack-support") && !target.spec.features.contains("-xnack");
    match () {
        _ if target.has_feature("gfx10-insts") => 2 * u32::from(uses("vcc")),
        _ if sets_up_scratch() => 4 + 2 * u32::from(target.has_feature("gfx8-insts")),
        _ if may_replay => 4,
        _ => 2 * u32::from(uses("vcc")),
    }
}

/// For each file, one more than the highest register that the code names.
fn highest(function: &Function, files: &RegisterFiles) -> [u32; 3] {
    let insts = function.all_insts().filter(|&inst| counts(function, inst));
    let named = insts.flat_map(|inst| function.reg_operands(inst)).filter_map(|operand| operand.reg.phys());
    let mut highest = [0; 3];
    for holder in named.flat_map(|reg| files.tables.units(reg)).filter_map(|unit| files.holder(unit)) {
        let register = files.registers[holder];
        highest[register.file] = highest[register.file].max(register.number + 1);
    }
    highest
}

impl Occupancy {
    /// `function` is the last state, and `peaks` are those before allocation. `None` unless the target is
    /// AMDGPU and its processor is known.
    pub(super) fn of(function: &Function, files: &RegisterFiles, peaks: &[u32]) -> Option<Occupancy> {
        let (target, header) = (&function.target, &function.header);
        if target.family != Family::Amdgcn || target.processor_is_unknown() || target.spec.cpu.is_empty() {
            return None;
        }
        let (simd, special) = (Simd::of(target), special_sgprs(function));
        let is_allocated = !super::has_vregs(function);
        let mut peaks: [u32; 3] = peaks.try_into().ok()?;
        let mut used = if is_allocated { highest(function, files) } else { peaks };
        peaks[0] += special;
        used[0] += special;

        let sizes = match range(function, "amdgpu-flat-work-group-size") {
            [Some(least), Some(most)] if least <= most && most <= LARGEST_WORK_GROUP => [least, most],
            _ => [1, LARGEST_WORK_GROUP],
        };
        let lds = header.get("machineFunctionInfo.ldsSize").and_then(|bytes| bytes.parse().ok());
        let lds = lds.or(range(function, "amdgpu-lds-size")[0]).unwrap_or(0);
        let by_groups = simd.waves_by_groups(sizes, 0);
        let limits = [
            ("the processor", simd.most_waves),
            ("the size of a work group", by_groups),
            ("LDS", simd.waves_by_groups(sizes, lds)),
            ("amdgpu-waves-per-eu", simd.waves_if_padded(range(function, "amdgpu-waves-per-eu")[1])),
            ("SGPRs", simd.waves_by_sgprs(used)),
            ("VGPRs", simd.waves_by_vgprs(used)),
        ];
        let ceiling = limits[..4].iter().fold(u32::MAX, |least, &(_, waves)| least.min(waves));
        let waves_with = |counts| ceiling.min(simd.waves_by_sgprs(counts)).min(simd.waves_by_vgprs(counts));
        let waves = waves_with(used);
        let binds = |&&(name, limit): &&(&str, u32)| {
            limit == waves && waves < simd.most_waves && (name != "LDS" || limit < by_groups)
        };
        let next = (waves < ceiling).then(|| {
            let sgprs = simd.sgpr_steps.get(9usize.wrapping_sub(waves as usize)).copied().unwrap_or(u32::MAX);
            let vgprs = simd.most_vgprs(waves + 1);
            let (fewer_sgprs, fewer_vgprs) =
                (used[0].saturating_sub(sgprs), simd.vector_registers(used).saturating_sub(vgprs));
            let left = [used[0] - fewer_sgprs, simd.vector_registers(used) - fewer_vgprs, 0];
            NextOccupancy { waves: waves_with(left), fewer_sgprs, fewer_vgprs }
        });
        let unknown = [
            (
                header.ir.signature(&header.name).is_none(),
                "the function's attributes (work group, LDS, waves per EU)",
            ),
            (has_call(function), "the registers of the functions that it calls"),
            (
                range(function, "amdgpu-lds-size")[1].is_some_and(|most| most > lds),
                "LDS that is sized at launch",
            ),
        ];
        Some(Occupancy {
            waves,
            most_waves: simd.most_waves,
            is_allocated,
            sgprs: used[0],
            vgprs: used[1],
            agprs: used[2],
            limited_by: limits.iter().filter(binds).map(|(name, _)| (*name).to_owned()).collect(),
            least_asked: range(function, "amdgpu-waves-per-eu")[0].filter(|&least| least > 1),
            next,
            waves_at_peak: waves_with(peaks),
            unknown: unknown
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, what)| (*what).to_owned())
                .collect(),
        })
    }
}

/// Such as `Occupancy 8 of 10 waves, with 32 VGPRs and 22 SGPRs; limited by VGPRs. 4 fewer VGPRs would give 9.`
impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Occupancy { waves, most_waves, sgprs, vgprs, agprs, .. } = *self;
        write!(f, "Occupancy {waves} of {most_waves} waves, with {vgprs} VGPRs")?;
        if agprs > 0 {
            write!(f, ", {agprs} AGPRs")?;
        }
        write!(f, " and {sgprs} SGPRs{}", if self.is_allocated { "" } else { " at the peak" })?;
        if !self.limited_by.is_empty() {
            write!(f, "; limited by {}", self.limited_by.join(" and "))?;
        }
        f.write_str(".")?;
        if let Some(least) = self.least_asked {
            write!(f, " `amdgpu-waves-per-eu` asks for {least}, which caps the registers.")?;
        }
        if let Some(next) = self.next {
            let fewer = [(next.fewer_vgprs, "VGPR"), (next.fewer_sgprs, "SGPR")].into_iter();
            let words = |(count, file)| format!("{count} fewer {file}{}", if count == 1 { "" } else { "s" });
            let fewer: Vec<_> = fewer.filter(|&(count, _)| count > 0).map(words).collect();
            write!(f, " {} would give {}.", fewer.join(" and "), next.waves)?;
        }
        if self.waves_at_peak < waves {
            write!(f, " Keeping the whole peak in registers would give {}.", self.waves_at_peak)?;
        }
        if !self.unknown.is_empty() {
            write!(f, " Not known, and could lower it: {}.", self.unknown.join("; "))?;
        }
        Ok(())
    }
}
