//! Compares the occupancy and the register counts of generated kernels with those in `llc-22`'s assembly.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use lanescope_core::compile::Pressure;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};
use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "gfx900,gfx90a,gfx1030,gfx1100")]
    processors: Vec<String>,
    /// Kernels for each processor
    #[arg(long, default_value_t = 100)]
    count: usize,
}

/// Kernels that use registers up to some number, with some LDS and some of the attributes that bear on occupancy.
fn kernels(processor: &str, count: usize) -> String {
    let (mut random, mut ir) = (fastrand::Rng::with_seed(1), String::new());
    for number in 0..count {
        let mut clobbers =
            format!("~{{v{}}},~{{s{}}}", random.u32(..200) >> random.u32(..3), random.u32(..96));
        if random.bool() {
            clobbers += ",~{vcc}";
        }
        if ["gfx908", "gfx90a", "gfx942", "gfx950"].contains(&processor) && random.bool() {
            let _ = write!(clobbers, ",~{{a{}}}", random.u32(..100));
        }
        let threads = [64, 96, 256, 384, 768, 1024][random.usize(..6)];
        let attributes = match random.u32(..4) {
            0 => String::new(),
            1 => format!(r#""amdgpu-flat-work-group-size"="{threads},{threads}""#),
            2 => format!(r#""amdgpu-flat-work-group-size"="1,{threads}""#),
            _ => format!(
                r#""amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="1,{}""#,
                random.u32(1..9)
            ),
        };
        let store = match random.u32(..3) {
            0 => format!("store volatile i8 0, ptr addrspace(3) @lds{number}"),
            _ => String::new(),
        };
        let _ = writeln!(
            ir,
            "@lds{number} = internal addrspace(3) global [{} x i8] poison\n\
             define amdgpu_kernel void @kernel{number}() \"target-cpu\"=\"{processor}\" {attributes} {{\n  \
             call void asm sideeffect \"\", \"{clobbers}\"()\n  {store}\n  ret void\n}}",
            random.u32(1..32_768)
        );
    }
    ir
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let mut is_right = true;
    for processor in &options.processors {
        let ir = kernels(processor, options.count);
        let llc = |stop: Option<&str>| {
            let llc = cmd!(shell, "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={processor} {stop...}");
            llc.stdin(&ir).quiet().ignore_stderr().read()
        };
        let (assembly, mir) = (llc(None)?, llc(Some("-stop-after=branch-relaxation"))?);
        let input = Input::read(&mir, &Flags::parse("-run-pass=none")?, &Embedded)?;
        let mut agreed = [0; 3];
        for (index, remarks) in assembly.split("; Kernel info:").skip(1).enumerate() {
            let said = |key: &str| remarks.split_once(key)?.1.lines().next()?.trim().parse::<u32>().ok();
            let theirs = ["; Occupancy:", "; NumVgprs:", "; TotalNumSgprs:"].map(said);
            let mut timeline = input.timeline(index).context("a kernel is missing")?;
            timeline.finish();
            let found = Pressure::of(&timeline).occupancy.context("no occupancy")?;
            let ours = [found.waves, found.vgprs, found.sgprs].map(Some);
            (0..3).for_each(|at| agreed[at] += usize::from(ours[at] == theirs[at]));
            if ours != theirs {
                println!("{processor}, kernel{index}: llc has {theirs:?}. {found}");
            }
        }
        let [waves, vgprs, sgprs] = agreed;
        println!(
            "{processor}: of {}, {waves} agree in occupancy, {vgprs} in VGPRs, {sgprs} in SGPRs",
            options.count
        );
        is_right &= agreed == [options.count; 3];
    }
    ensure!(is_right, "lanescope and llc-22 disagree");
    Ok(())
}
