//! Plants a difference in a compile, and asks whether `lanescope diff` finds it at the right pass.

mod edit;
mod oracle;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lanescope_core::mir::EmbeddedIr;
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::project;

/// A flag of `llc`, and the one pass that it turns off or alters.
const PLANTS: [(&str, &str); 6] = [
    ("-disable-machine-cse", "machine-cse"),
    ("-disable-machine-licm", "early-machinelicm"),
    ("-disable-machine-sink", "machine-sink"),
    ("-join-liveintervals=false", "register-coalescer"),
    ("-enable-misched=false", "machine-scheduler"),
    ("-disable-copyprop", "machine-cp"),
];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of `.ll` files
    folder: PathBuf,
    /// Take the files whose names hold one of these
    #[arg(long, value_delimiter = ',', default_value = "x86_64,aarch64,riscv64,amdgcn")]
    targets: Vec<String>,
    /// How many files to take for each, the smallest first
    #[arg(long, default_value_t = 2)]
    files: usize,
    /// How many functions to take from each file
    #[arg(long, default_value_t = 4)]
    functions: usize,
    /// Skip the functions that have more lines of IR
    #[arg(long, default_value_t = 300)]
    max_lines: usize,
    /// Plant nothing, and count what lines up with this older llc, which must be able to read the files
    #[arg(long, value_name = "LLC")]
    against: Option<String>,
    /// The `lanescope` to run, in place of a release build
    #[arg(long)]
    tool: Option<PathBuf>,
}

/// A pass and which of its runs, from 1; `None` if the compiles do not part.
type Parting = Option<(String, u64)>;

struct Trial<'a> {
    shell: &'a Shell,
    tool: PathBuf,
    scratch: &'a Path,
    /// By what is counted: how many were right or lined up, and how many there were.
    scores: BTreeMap<String, [usize; 2]>,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let tool = options.tool.clone().map_or_else(|| project::build_cli(shell, "release"), Ok)?;
    let scratch = shell.create_temp_dir()?;
    let mut trial = Trial { shell, tool, scratch: scratch.path(), scores: BTreeMap::new() };
    let mut programs = shell.read_dir(&options.folder)?;
    programs.retain(|path| path.extension().is_some_and(|ending| ending == "ll"));
    programs.sort_by_key(|path| path.metadata().map_or(0, |file| file.len()));
    for target in &options.targets {
        let is_for_target =
            |path: &&PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().contains(target));
        for program in programs.iter().filter(is_for_target).take(options.files) {
            let Some(sample) = trial.sample(program, options)? else { continue };
            match &options.against {
                Some(older) => trial.line_up(target, &sample, older),
                None => trial.plant(target, &sample),
            }
            .with_context(|| program.display().to_string())?;
        }
    }
    trial.scores.iter().for_each(|(what, [good, all])| println!("{good:6} of {all:6}  {what}"));
    ensure!(!trial.scores.is_empty(), "nothing was compared");
    let is_right = trial.scores.values().all(|[good, all]| good == all);
    ensure!(is_right || options.against.is_some(), "`lanescope diff` names a wrong pass");
    Ok(())
}

impl Trial<'_> {
    /// A module with the largest functions of `program` that are small enough.
    fn sample(&self, program: &Path, options: &Options) -> Result<Option<PathBuf>> {
        let ir = EmbeddedIr::new(self.shell.read_file(program)?);
        let lines = |name: &str| {
            let body = ir.signature(name).and_then(|signature| ir.text().split_once(signature));
            body.map_or(0, |(_, body)| body.lines().take_while(|&line| line != "}").count())
        };
        let mut names: Vec<_> = ir.defined_names().into_iter().map(|name| (lines(name), name)).collect();
        names.retain(|&(lines, _)| lines <= options.max_lines);
        names.sort_unstable();
        let chosen = names.iter().rev().take(options.functions).map(|(_, name)| format!("--func={name}"));
        let version = options.against.as_deref().and_then(|llc| llc.rsplit_once('-')).map_or("22", |it| it.1);
        let (extract, sample) = (format!("llvm-extract-{version}"), self.scratch.join("sample.ll"));
        if !names.is_empty() {
            cmd!(self.shell, "{extract} -S {chosen...} {program} -o {sample}").quiet().run()?;
        }
        Ok(Some(sample).filter(|_| !names.is_empty()))
    }

    fn log(&self, llc: &str, sample: &Path, flag: Option<&str>) -> Result<String> {
        Ok(cmd!(self.shell, "{llc} {flag...} -print-after-all -filetype=null {sample}")
            .quiet()
            .read_stderr()?)
    }

    /// What `lanescope diff` says of each function.
    fn diff(&self, logs: [&str; 2]) -> Result<Vec<Value>> {
        let (tool, [a, b]) = (&self.tool, ["a.log", "b.log"].map(|name| self.scratch.join(name)));
        self.shell.write_file(&a, logs[0])?;
        self.shell.write_file(&b, logs[1])?;
        let done = cmd!(self.shell, "{tool} diff {a} {b} --json").quiet().ignore_status().output()?;
        let report = serde_json::from_slice::<Value>(&done.stdout).ok();
        let functions = report.and_then(|report| report["functions"].as_array().cloned());
        functions.with_context(|| String::from_utf8_lossy(&done.stderr).into_owned())
    }

    fn score(&mut self, what: String, is_good: bool) {
        let [good, all] = self.scores.entry(what).or_default();
        (*good, *all) = (*good + usize::from(is_good), *all + 1);
    }

    fn plant(&mut self, target: &str, sample: &Path) -> Result<()> {
        let plain = self.log("llc-22", sample, None)?;
        for (flag, pass) in PLANTS {
            let found = self.diff([&plain, &self.log("llc-22", sample, Some(flag))?])?;
            self.judge(target, flag, &found, &oracle::partings(self.shell, sample, flag, pass)?);
        }
        let (edited, expected) = edit::one_dump_of_each_function(&plain);
        self.judge(target, "an edited dump", &self.diff([&plain, &edited])?, &expected);
        Ok(())
    }

    fn judge(&mut self, target: &str, plant: &str, found: &[Value], expected: &BTreeMap<String, Parting>) {
        for (name, expected) in expected {
            let first = found.iter().find(|function| function["name"] == **name).map(|it| &it["first"]);
            let found =
                first.map(|first| first["pass"].as_str().map(str::to_owned).zip(first["run"].as_u64()));
            let is_right = found.as_ref() == Some(expected);
            if !is_right {
                println!("{target}, {plant}, {name}: expected {expected:?}, and found {found:?}");
            }
            if expected.is_none() {
                self.score("called the same, where the flag changes nothing".to_owned(), is_right);
                continue;
            }
            for group in [target, plant] {
                self.score(format!("found at the right pass: {group}"), is_right);
            }
        }
    }

    fn line_up(&mut self, target: &str, sample: &Path, older: &str) -> Result<()> {
        let assembly =
            [oracle::assembly(self.shell, older, sample)?, oracle::assembly(self.shell, "llc-22", sample)?];
        for function in self.diff([&self.log(older, sample, None)?, &self.log("llc-22", sample, None)?])? {
            let passes = function["passes"].as_array();
            self.score(format!("{target}: functions line up"), passes.is_some());
            for pass in passes.into_iter().flatten().filter(|pass| pass["names"][0].is_string()) {
                let is_paired = pass["names"][1].is_string();
                self.score(format!("{target}: passes of {older} line up"), is_paired);
                if pass["changes_code"][0] == true {
                    self.score(format!("{target}: of those that change the code"), is_paired);
                }
            }
            let name = function["name"].as_str().unwrap_or_default();
            let (is_same, ends_same) =
                (assembly[0].get(name) == assembly[1].get(name), function["lasting"].is_null());
            let what = if is_same {
                "end the same, as their assembly does"
            } else {
                "end apart, as their assembly does"
            };
            self.score(format!("functions {what}"), is_same == ends_same);
            if is_same != ends_same {
                println!("{target}, {name}: should {what}. {}", function["headline"]);
            }
        }
        Ok(())
    }
}
