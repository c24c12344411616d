//! Runs `--check` on the `-print-after-all` log of each real program.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::project;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of `.ll` files, each with `llc`'s flags on a first line `; FLAGS: ...`
    folder: PathBuf,
    /// Skip the files that are larger than this many KiB
    #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
    max_kib: u64,
    /// The `lanescope` to run, in place of a release build
    #[arg(long)]
    tool: Option<PathBuf>,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let tool = options.tool.clone().map_or_else(|| project::build_cli(shell, "release"), Ok)?;
    let mut programs = shell.read_dir(&options.folder)?;
    programs.retain(|path| {
        path.extension().is_some_and(|ending| ending == "ll")
            && path.metadata().is_ok_and(|file| file.len() >> 10 <= options.max_kib)
    });
    let scratch = shell.create_temp_dir()?;
    let log = scratch.path().join("llc.log");
    let (mut agreed, mut bytes, mut spent) = (0, 0, Duration::ZERO);
    for program in &programs {
        let text = shell.read_file(program)?;
        let flags = text.lines().next().and_then(|line| line.strip_prefix("; FLAGS:"));
        let flags: Vec<_> = flags
            .with_context(|| format!("{} names no flags", program.display()))?
            .split_whitespace()
            .collect();
        // If this crashes, so does the run with the verifier.
        compile(program, &flags, "-print-after-all", &log)?;
        bytes += log.metadata()?.len();

        let (began, given) = (Instant::now(), &flags);
        let checked = cmd!(shell, "{tool} run {given...} --check --filetype null {log}")
            .quiet()
            .ignore_status()
            .output()?;
        spent += began.elapsed();
        if checked.status.success() || !compile(program, &flags, "-verify-machineinstrs", &log)? {
            agreed += 1;
        } else {
            let said = String::from_utf8_lossy(&checked.stderr);
            let error = said.lines().find(|line| line.starts_with("error")).unwrap_or("no message");
            println!("{}: {error}", program.display());
        }
    }
    let (count, mib, seconds) = (programs.len(), bytes >> 20, spent.as_secs());
    println!("{agreed} of {count} logs pass, or fail llc's verifier too ({mib} MiB, checked in {seconds} s)");
    ensure!(count > 0 && agreed == count, "a check fails on a log of code that llc-22 verifies");
    Ok(())
}

/// Whether `llc` succeeds. A log can have gigabytes, so it goes straight to its file.
fn compile(program: &Path, flags: &[&str], asked: &str, log: &Path) -> Result<bool> {
    let mut llc = Command::new("llc-22");
    llc.args(flags).args([asked, "-filetype=null"]).arg(program).stderr(File::create(log)?);
    Ok(llc.status().context("cannot run llc-22")?.success())
}
