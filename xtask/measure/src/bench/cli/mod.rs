//! The command line, timed from outside. So this needs no optimised build of its own.

mod cases;
mod features;
mod growth;
mod peer;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::{Shell, TempDir};

use super::table::{self, median};
use super::{Part, inputs};
use crate::project::{self, announce};

/// With `--short`, a command that takes longer runs once.
const LONG_MS: f64 = 700.0;

#[derive(clap::Args)]
#[group(id = "cli-options")]
pub struct Options {
    /// A binary that is already built
    #[arg(long)]
    lanescope: Option<PathBuf>,
    /// Where the command line's inputs are kept [default: target/bench]
    #[arg(long)]
    cache: Option<PathBuf>,
    /// Only make those inputs
    #[arg(long)]
    prepare: bool,
}

struct Bench<'a> {
    shell: &'a Shell,
    options: &'a super::Options,
    lanescope: PathBuf,
    scratch: TempDir,
}

#[derive(Clone, Copy)]
struct Cost {
    ms: f64,
    megabytes: f64,
    output_megabytes: f64,
    /// `None` after a signal.
    status: Option<i32>,
}

pub fn run(shell: &Shell, options: &super::Options, part: Part, shapes: &[inputs::Input]) -> Result<()> {
    let lanescope = options.cli.lanescope.clone().map_or_else(|| project::build_cli(shell, "release"), Ok)?;
    let bench = Bench { shell, options, lanescope, scratch: shell.create_temp_dir()? };
    match part {
        Part::Growth => growth::measure(&bench),
        Part::Features => features::measure(&bench),
        Part::Passes => peer::passes(&bench, &cases::all(&bench, shapes)?),
        _ => peer::processes(&bench, &cases::all(&bench, shapes)?),
    }
}

impl Bench<'_> {
    /// The file `name` in the cache, which `make` gives if it is not there yet.
    fn cached(&self, name: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
        let folder = self.options.cli.cache.clone().unwrap_or_else(|| project::target().join("bench"));
        let path = std::path::absolute(folder.join(name))?;
        if !path.exists() {
            announce(&format!("Making {}", path.display()));
            self.shell.write_file(&path, make()?)?;
        }
        Ok(path.display().to_string())
    }

    /// Whether the row of this name is measured.
    fn wants(&self, name: &str) -> bool {
        !self.options.cli.prepare && name.contains(&self.options.only)
    }

    /// Where the last command's standard output is.
    fn output(&self) -> PathBuf {
        self.scratch.path().join("output")
    }

    fn runs_after(&self, first_ms: f64) -> u32 {
        if self.options.is_short() && first_ms > LONG_MS { 0 } else { self.options.runs }
    }

    fn ours(&self, words: &[impl AsRef<OsStr>]) -> Result<Cost> {
        self.cost(&self.lanescope, words)
    }

    /// The first run warms the caches and gives the memory. It goes through GNU time, since on Linux a child of
    /// this process would inherit its peak.
    fn cost(&self, program: &Path, words: &[impl AsRef<OsStr>]) -> Result<Cost> {
        let report = self.scratch.path().join("memory");
        let mut time = Command::new("time");
        let (first_ms, status) =
            self.time(time.args(["-f", "%M", "-o"]).arg(&report).arg(program).args(words))?;
        let report = self.shell.read_file(report)?;
        let status = status.filter(|_| !report.contains("signal"));
        let megabytes = report.lines().next_back().unwrap_or("").parse::<f64>()? * 1024.0 / 1e6;
        let runs = if status.is_some() { self.runs_after(first_ms) } else { 0 };
        let times = (0..runs).map(|_| Ok(self.time(Command::new(program).args(words))?.0));
        let ms = if runs == 0 { first_ms } else { median(times.collect::<Result<Vec<_>>>()?) };
        Ok(Cost { ms, megabytes, output_megabytes: self.output().metadata()?.len() as f64 / 1e6, status })
    }

    fn time(&self, command: &mut Command) -> Result<(f64, Option<i32>)> {
        command.stdout(File::create(self.output())?).stderr(Stdio::null());
        let began = Instant::now();
        let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
        Ok((table::elapsed_ms(began), status.code()))
    }
}

impl Cost {
    /// The time, with the status if that is not the `expected` one.
    fn cell(&self, expected: i32) -> String {
        match self.status {
            Some(status) if status == expected => table::cell(self.ms),
            Some(status) => format!("{} (status {status})", table::cell(self.ms)),
            None => "crashes".to_owned(),
        }
    }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}
