//! Whole process against whole process.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::inputs::Input;
use super::table::{self, median};
use crate::project;

const LLC: &[&str] = &["llc-22"];

pub fn compare(shell: &Shell, inputs: &[Input], runs: u32) -> Result<()> {
    let lanescope = project::build_cli(shell, "release")?;
    let ours = &[&*lanescope.to_string_lossy(), "run"];
    let scratch = shell.create_temp_dir()?;
    let (our_file, their_file) = (scratch.path().join("ours.mir"), scratch.path().join("theirs.mir"));
    let columns =
        ["input", "instructions", "llc-22 ms", "ms", "times as fast", "llc-22 MB", "MB", "same output"];
    table::head("lanescope run, whole process", &columns);
    for input in inputs.iter().filter(|input| input.has_peer()) {
        let mut pairs = Vec::new();
        for _ in 0..runs {
            pairs.push((llc_ms(input, &their_file)?, time_ms(ours, input, &our_file)?));
            // It may take a minute and many gigabytes to fail.
            if pairs.iter().any(|(llc, _)| llc.is_none()) {
                break;
            }
        }
        let (theirs, own) = pairs[0];
        let Some(pairs) = pairs.into_iter().map(|(llc, ours)| llc.zip(ours)).collect::<Option<Vec<_>>>()
        else {
            table::row(input, [theirs, own].map(|ms| ms.map_or("fails".to_owned(), table::cell)));
            continue;
        };
        let path = &input.path;
        let is_same = cmd!(shell, "{lanescope} run {path} --against {their_file}").output().is_ok();
        let figures = [
            median(pairs.iter().map(|&(llc, _)| llc)),
            median(pairs.iter().map(|&(_, ours)| ours)),
            median(pairs.iter().map(|(llc, ours)| llc / ours)),
            peak_megabytes(shell, LLC, input)?,
            peak_megabytes(shell, ours, input)?,
        ];
        let same = if is_same { "yes" } else { "NO" }.to_owned();
        table::row(input, figures.into_iter().map(table::cell).chain([same]));
    }
    Ok(())
}

pub fn llc_ms(input: &Input, output: &Path) -> Result<Option<f64>> {
    time_ms(LLC, input, output)
}

/// `None` if the program fails.
fn time_ms(program: &[&str], input: &Input, output: &Path) -> Result<Option<f64>> {
    let mut command = Command::new(program[0]);
    command.args(&program[1..]).args(input.flags.words()).arg(&input.path).args(["-o", "-"]);
    command.stdout(File::create(output)?).stderr(Stdio::null());
    let began = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {}", program[0]))?;
    Ok(status.success().then(|| table::elapsed_ms(began)))
}

/// Through GNU time, since on Linux a child of this process would inherit its peak.
fn peak_megabytes(shell: &Shell, program: &[&str], input: &Input) -> Result<f64> {
    let (flags, path) = (input.flags.words(), &input.path);
    let report = cmd!(shell, "time -f %M {program...} {flags...} {path} -o /dev/null").read_stderr()?;
    Ok(report.lines().next_back().unwrap_or("").parse::<f64>()? * 1024.0 / 1e6)
}

/// What `llc-22 -time-passes` gives for the input's pass itself, without the analyses that it needs.
pub fn llc_pass_ms(shell: &Shell, input: &Input) -> Option<f64> {
    let (flags, path) = (input.flags.words(), &input.path);
    let report = cmd!(shell, "llc-22 {flags...} {path} -time-passes -o /dev/null").read_stderr().ok()?;
    let is_pass = |line: &&str| {
        ["Register Coalescer", "Branch relaxation pass"].iter().any(|name| line.ends_with(name))
    };
    // Wall time is the last figure that a percentage follows.
    let (before_percentage, _) = report.lines().find(is_pass)?.rsplit_once('(')?;
    Some(before_percentage.split_whitespace().next_back()?.parse::<f64>().ok()? * 1e3)
}
