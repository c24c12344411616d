//! Inputs of one function. The page runs one at a time, so only on these do it and `llc` do equal work.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanescope_core::timeline::Flags;
use lanescope_testgen::Case;
use xshell::{Shell, cmd};

use super::inputs::Input;
use crate::project::{self, announce};

/// The judge's jobs, each with the instructions that one statement of a kernel has become by then.
const JOBS: [(&str, usize); 4] = [("two-address", 43), ("coalescer", 61), ("greedy", 27), ("relax", 27)];
/// Files that the judge's `programs` script writes, each with its largest function.
const PROGRAMS: [(&str, &str); 3] =
    [("lvm-x86_64", "luaV_execute"), ("lstrlib-amdgcn", "match"), ("inflate-aarch64", "inflate")];

/// A kernel of about so many instructions, before each of the passes.
pub fn kernels(shell: &Shell, judge: &Path, instructions: usize) -> Result<Vec<Input>> {
    let kernel = |(job, per_statement): (&str, usize)| {
        let statements = (instructions / per_statement).to_string();
        kept(shell, format!("{job}-kernel"), &format!("alone-{instructions}"), || {
            let made = cmd!(shell, "python3 xtask/bench/kernels.py {judge} {job} 1 0 {statements}").read()?;
            let (flags, document) = made.split_once('\n').unwrap_or_default();
            Ok(Case { flags: flags.to_owned(), document: format!("{document}\n") })
        })
    };
    JOBS.into_iter().map(kernel).collect()
}

/// Real functions, before the coalescer.
pub fn programs(shell: &Shell, folder: &Path) -> Result<Vec<Input>> {
    let program = |(name, function): (&str, &str)| {
        kept(shell, format!("coalescer-{name}"), function, || {
            let ir = extracted(shell, folder, name, function)?;
            let document = cmd!(shell, "llc-22 -stop-before=register-coalescer -o -").stdin(ir).read()?;
            Ok(Case { flags: "-run-pass=register-coalescer".to_owned(), document: document + "\n" })
        })
    };
    PROGRAMS.into_iter().map(program).collect()
}

/// What `llc` prints after each pass on the first of the real functions.
pub fn log(shell: &Shell, folder: &Path) -> Result<PathBuf> {
    let (name, function) = PROGRAMS[0];
    let path = project::target().join(format!("bench/{name}-{function}.log"));
    if !path.exists() {
        let ir = extracted(shell, folder, name, function)?;
        let compile = cmd!(shell, "llc-22 -print-after-all -o -").stdin(ir);
        shell.write_file(&path, compile.output()?.stderr)?;
    }
    Ok(path)
}

fn extracted(shell: &Shell, folder: &Path, name: &str, function: &str) -> Result<String> {
    Ok(cmd!(shell, "llvm-extract-22 -S --func={function} {folder}/{name}.ll -o -").read()?)
}

/// The page counts the instructions.
fn kept(shell: &Shell, family: String, name: &str, make: impl FnOnce() -> Result<Case>) -> Result<Input> {
    let path = project::target().join(format!("bench/{family}-{name}.mir"));
    if !path.exists() {
        announce(&format!("Making {}", path.display()));
        shell.write_file(&path, make()?.file())?;
    }
    let text = shell.read_file(&path)?;
    let command = text.strip_prefix("# RUN: llc ").and_then(|rest| rest.split_once(" -o - %s\n"));
    let flags = Flags::parse(command.context("an input has no RUN line")?.0)?;
    Ok(Input { family, path, flags, instructions: 0 })
}
