//! What both `llc-22` and lanescope can do: four jobs, on real programs and on kernels.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use super::{Bench, words};
use crate::bench::inputs;
use crate::project::announce;

/// With `--short`: files of many functions and files with one large function, with and without debug information.
const SOME_PROGRAMS: [&str; 8] = [
    "lparser-x86_64",
    "lvm-x86_64",
    "containers-x86_64",
    "lstrlib-aarch64",
    "deflate-aarch64",
    "lgc-riscv64",
    "lgc-amdgcn",
    "lstrlib-amdgcn",
];
const LARGEST_KERNEL: usize = 1000;
/// As the judge's `speed` script calls them.
const JOBS: [&str; 4] = ["coalescer", "relax", "two-address", "greedy"];

pub struct Case {
    pub name: String,
    /// `llc`'s flags, and the file.
    pub words: Vec<String>,
}

pub fn all(bench: &Bench<'_>, shapes: &[inputs::Input]) -> Result<Vec<Case>> {
    let (mut cases, programs) = (Vec::new(), programs(bench)?);
    for job in JOBS {
        for path in &programs {
            cases.extend(of_program(bench, job, path)?);
        }
        for (name, kernels, statements) in [("small-kernels", 50, 2), ("kernel", 1, LARGEST_KERNEL)] {
            let path = kernel(bench, job, kernels, statements)?;
            let text = bench.shell.read_file(&path)?;
            let flags = text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or_default();
            cases.push(Case { name: format!("{job} {name}"), words: [words(flags), vec![path]].concat() });
        }
    }
    cases.extend(shapes.iter().filter(|shape| shape.has_peer()).map(|shape| Case {
        name: format!("{} {}", shape.family, shape.instructions),
        words: [shape.flags.words(), vec![shape.path.display().to_string()]].concat(),
    }));
    cases.retain(|case| bench.wants(&case.name));
    Ok(cases)
}

/// Its first line is a comment with the flags.
pub fn kernel(bench: &Bench<'_>, job: &str, kernels: usize, statements: usize) -> Result<String> {
    bench.cached(&format!("{job}-{kernels}x{statements}.mir"), || {
        let (judge, numbers) = (&bench.options.judge, [kernels, statements].map(|it| it.to_string()));
        let made = cmd!(bench.shell, "python3 xtask/bench/kernels.py {judge} {job} 1 {numbers...}").read()?;
        Ok(format!("# {made}\n"))
    })
}

fn programs(bench: &Bench<'_>) -> Result<Vec<PathBuf>> {
    let Some(folder) = bench.options.programs() else {
        announce("There is no --programs, so real programs are left out");
        return Ok(Vec::new());
    };
    Ok(match bench.options.is_short() {
        true => SOME_PROGRAMS.map(|name| folder.join(format!("{name}.ll"))).into(),
        false => bench.shell.read_dir(folder)?,
    })
}

/// From the first line, where the judge's `programs` script writes them.
pub fn flags_of_program(bench: &Bench<'_>, path: &Path) -> Result<Vec<String>> {
    let text = bench.shell.read_file(path)?;
    let flags = text.lines().next().and_then(|line| line.strip_prefix("; FLAGS: "));
    Ok(words(flags.with_context(|| format!("{} does not start with `; FLAGS:`", path.display()))?))
}

/// `None` if lanescope does not have the job for the program's target.
fn of_program(bench: &Bench<'_>, job: &str, path: &Path) -> Result<Option<Case>> {
    let (target, stem) = (flags_of_program(bench, path)?, path.file_stem().unwrap_or_default().display());
    let is =
        |architecture: &str| target.iter().any(|flag| flag.starts_with(&format!("-mtriple={architecture}")));
    let (stop, flags) = match job {
        "coalescer" => ("register-coalescer", "-run-pass=register-coalescer"),
        // Short branches give small functions something to relax.
        "relax" if is("amdgcn") => {
            ("branch-relaxation", "-run-pass=branch-relaxation -amdgpu-s-branch-bits=6")
        }
        "relax" if is("aarch64") => (
            "branch-relaxation",
            "-run-pass=branch-relaxation -aarch64-tbz-offset-bits=6 -aarch64-cbz-offset-bits=6 -aarch64-bcc-offset-bits=6",
        ),
        "relax" if is("riscv") => ("branch-relaxation", "-run-pass=branch-relaxation"),
        "two-address" if is("amdgcn") => (
            "phi-node-elimination",
            "-run-pass=livevars,machine-loops,phi-node-elimination,si-lower-control-flow,twoaddressinstruction",
        ),
        "two-address" => (
            "phi-node-elimination",
            "-run-pass=livevars,machine-loops,phi-node-elimination,twoaddressinstruction",
        ),
        "greedy" if is("amdgcn") => ("greedy,2", "-run-pass=greedy,virtregrewriter"),
        "greedy" if is("x86") || is("aarch64") || is("riscv") => {
            ("greedy", "-run-pass=greedy,virtregrewriter")
        }
        _ => return Ok(None),
    };
    let mir = bench.cached(&format!("{job}-{stem}.mir"), || {
        let (judge, target) = (&bench.options.judge, &target);
        let stopped = cmd!(
            bench.shell,
            "python3 xtask/bench/stopped.py {judge} {target...} -stop-before={stop} {path}"
        );
        Ok(stopped.read()? + "\n")
    })?;
    Ok(Some(Case { name: format!("{job} {stem}"), words: [target, words(flags), vec![mir]].concat() }))
}
