//! The inputs: real compiler output, and generated functions of awkward shapes. Each is made once.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{self, Flags};
use lanescope_testgen::registers::{self, FunctionKind};
use lanescope_testgen::{Case, program_of_size};
use xshell::{Shell, cmd};

use super::Options;
use crate::project::{self, announce};

const INSTRUCTIONS_PER_UNIT: usize = 200;
/// What `clang` makes of one statement of a kernel, by the time that it reaches the coalescer.
const INSTRUCTIONS_PER_STATEMENT: usize = 129;

pub struct Input {
    /// Inputs of one family differ only in size.
    pub family: String,
    /// It needs no flags.
    pub path: PathBuf,
    pub flags: Flags,
    pub instructions: usize,
}

#[derive(Clone, Copy)]
enum Recipe {
    Kernel {
        job: &'static str,
        seed: u64,
    },
    /// One small kernel for each two units of size.
    ManyKernels {
        job: &'static str,
    },
    Function(FunctionKind),
    Cascade,
    /// IR of one block for each unit of size, through the whole pipeline.
    Program,
}

impl Input {
    /// Whether `llc` can do the same.
    pub fn has_peer(&self) -> bool {
        self.flags.passes().all(|kind| kind.matches_llvm)
    }
}

pub fn all(shell: &Shell, options: &Options) -> Result<Vec<Input>> {
    let mut recipes = Vec::new();
    if shell.path_exists(options.judge.join("speed")) {
        for job in ["coalescer", "relax"] {
            recipes.extend((1..=options.seeds).map(|seed| Recipe::Kernel { job, seed }));
            recipes.push(Recipe::ManyKernels { job });
        }
    } else {
        announce(&format!("There is no judge in {}, so the kernels are left out", options.judge.display()));
    }
    recipes.extend(
        FunctionKind::ALL.map(Recipe::Function).into_iter().chain([Recipe::Cascade, Recipe::Program]),
    );
    let mut inputs = Vec::new();
    for recipe in recipes.into_iter().filter(|recipe| recipe.family().contains(&options.only)) {
        for &size in &options.sizes {
            let extension = if matches!(recipe, Recipe::Program) { "ll" } else { "mir" };
            let path = project::target().join(format!("bench/{}-{size}.{extension}", recipe.family()));
            if !path.exists() {
                announce(&format!("Making {}", path.display()));
                shell.write_file(&path, recipe.text(shell, options, size)?)?;
            }
            let read = timeline::Input::read(&shell.read_file(&path)?, &Flags::default(), &Embedded)?;
            let machine = read.document.module.functions.iter().map(|function| function.insts.len());
            let instructions = machine.chain(read.ir.functions.iter().map(|ir| ir.all_insts().count())).sum();
            inputs.push(Input { family: recipe.family(), path, flags: read.flags, instructions });
        }
    }
    Ok(inputs)
}

impl Recipe {
    fn family(self) -> String {
        match self {
            Recipe::Kernel { job, seed } => format!("{job}-kernel{seed}"),
            Recipe::ManyKernels { job } => format!("{job}-many-functions"),
            Recipe::Function(shape) => format!("coalescer-{}", shape.name()),
            Recipe::Program => "pipeline-program".to_owned(),
            Recipe::Cascade => "relax-cascade".to_owned(),
        }
    }

    fn text(self, shell: &Shell, options: &Options, size: usize) -> Result<String> {
        let instructions = size * INSTRUCTIONS_PER_UNIT;
        let (job, seed, kernels, statements) = match self {
            Recipe::Function(shape) => {
                return Ok(registers::function(1, shape, instructions).file());
            }
            Recipe::Cascade => return Ok(cascade(instructions).file()),
            Recipe::Program => return Ok(program_of_size(1, size)),
            Recipe::Kernel { job, seed } => (job, seed, 1, instructions / INSTRUCTIONS_PER_STATEMENT),
            Recipe::ManyKernels { job } => (job, 1, size.div_ceil(2), 2),
        };
        let (judge, numbers) = (&options.judge, [seed as usize, kernels, statements].map(|n| n.to_string()));
        let made = cmd!(shell, "python3 xtask/bench/kernels.py {judge} {job} {numbers...}").read()?;
        let (flags, document) = made.split_once('\n').unwrap_or_default();
        Ok(Case { flags: flags.to_owned(), document: format!("{document}\n") }.file())
    }
}

/// Each branch just reaches over the next two blocks, and the last does not. Relaxing one pushes those
/// before it out of range, so the pass needs a round for every few blocks.
fn cascade(instructions: usize) -> Case {
    const FILLER: usize = 126;
    let branching = (instructions / (FILLER + 1)).max(2);
    let mut document = "---\nname: cascade\ntracksRegLiveness: true\nbody: |\n".to_owned();
    for block in 0..branching + 4 {
        let filler = if block == branching + 1 { 2 * FILLER } else { FILLER };
        let _ = write!(document, "  bb.{block}:\n{}", "    S_NOP 0\n".repeat(filler));
        if block < branching {
            let _ = writeln!(document, "    S_CBRANCH_EXECZ %bb.{}, implicit $exec", block + 3);
        }
    }
    let flags = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=branch-relaxation -amdgpu-s-branch-bits=9";
    Case { flags: flags.to_owned(), document: document + "    S_ENDPGM 0\n...\n" }
}
