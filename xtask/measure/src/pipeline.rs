//! Takes programs from IR to relaxed code, under several register budgets.
//!
//! Our checks run after every pass, the wavefront among them, and `llc-22` verifies what they print.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lanescope_core::check::wavefront::{self, Verdict};
use lanescope_core::ir::interpret::Inputs;
use lanescope_core::mir::print;
use lanescope_core::pass::CodeRef;
use lanescope_core::timeline::{Checking, Timeline};
use lanescope_testgen as generate;
use xshell::{Shell, cmd};

use crate::differ::{compare::read, llc};

const TARGET: &str = "-mtriple=amdgcn-amd-amdpal -mcpu=gfx900";
const VERIFY: &str = "-run-pass=none -verify-machineinstrs";
/// The last also has short branches, so that relaxation has work.
const BUDGETS: [&str; 3] = ["", "-vgprs=12 -sgprs=10", "-vgprs=10 -sgprs=6 -amdgpu-s-branch-bits=5"];
const VERIFIED: [&str; 5] =
    ["amdgpu-isel", "register-coalescer", "virtregrewriter", "machine-cp", "postrapseudos"];
const COUNTED: [&str; 3] = ["evicts", "split", "spilled"];
const BATCH: usize = 100;
/// Where generated programs go, so that a failure can be opened.
const SAVED: &str = "target/pipeline";

#[derive(clap::Args)]
pub struct Options {
    /// IR files to run in place of generated programs
    files: Vec<PathBuf>,
    /// How many programs to generate
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Let llc-22 select the files, for the target on their `FLAGS:` line, and start from its SSA
    #[arg(long, requires = "files")]
    from_ssa: bool,
}

#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    failures: usize,
}

impl Tally {
    fn add(&mut self, what: impl Into<String>, count: usize) {
        *self.counts.entry(what.into()).or_default() += count;
    }

    fn fail(&mut self, name: &str, why: &str) {
        println!("{name}: {why}");
        self.failures += 1;
    }

    fn add_steps(&mut self, timeline: &Timeline) {
        let steps =
            timeline.stages().iter().filter(|stage| stage.name == "greedy").flat_map(|it| it.steps.clone());
        let outcomes: Vec<&str> =
            steps.filter_map(|step| Some(timeline.summary_of(step)?.outcome.name)).collect();
        for counted in COUNTED {
            self.add(counted, outcomes.iter().filter(|&&outcome| outcome == counted).count());
        }
    }

    fn report(self, title: &str) -> usize {
        println!("{title}: {} failures", self.failures);
        self.counts.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
        self.failures
    }
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let mut programs = Vec::new();
    for path in &options.files {
        programs.push((path.display().to_string(), shell.read_file(path)?));
    }
    if programs.is_empty() {
        let seeds = (options.from..).take(options.count as usize);
        for seed in seeds {
            let (path, text) = (format!("{SAVED}/{seed}.ll"), generate::program(seed));
            shell.write_file(&path, &text)?;
            programs.push((path, text));
        }
    }
    let mut failures = 0;
    if options.from_ssa {
        let mut tally = Tally::default();
        programs.iter().try_for_each(|(path, text)| from_ssa(shell, path, text, &mut tally))?;
        ensure!(tally.counts.keys().any(|what| what.contains("verified")), "no file could be used");
        failures += tally.report("From llc's SSA");
    } else {
        for budget in BUDGETS {
            let mut tally = Tally::default();
            programs.chunks(BATCH).try_for_each(|batch| from_ir(batch, budget, &mut tally))?;
            failures += tally.report(if budget.is_empty() { "No budget" } else { budget });
        }
    }
    ensure!(failures == 0, "{failures} failures");
    Ok(())
}

/// For each document, whether `llc` reads and verifies it.
fn verified(target: &str, documents: &[&str]) -> Result<Vec<bool>> {
    let functions = |output: llc::Output| Ok(vec![(); output.stdout.matches("\nname: ").count()]);
    Ok(llc::run(&format!("{target} {VERIFY}"), documents, &functions)?.iter().map(Option::is_some).collect())
}

fn from_ir(programs: &[(String, String)], budget: &str, tally: &mut Tally) -> Result<()> {
    let mut printed = Vec::new();
    for (name, text) in programs {
        let input = read(&format!("{TARGET} -passes=pipeline {budget}"), text)?;
        let mut timeline = Timeline::finished(input.code(0).context("no function")?, &input.flags);
        timeline.check_ends(Checking::All);
        tally.add_steps(&timeline);
        let CodeRef::Ir(original) = timeline.input().code() else { continue };
        if let Some(fault) = timeline.fault() {
            let stage =
                timeline.stage_of(fault.step).map_or("the input", |stage| &timeline.stages()[stage].name);
            let why = format!("[{}] in {stage}: {}", fault.source, fault.message);
            // The coalescer follows LLVM even there.
            if (stage, &*fault.source) == ("register-coalescer", "liveness") {
                println!("{name}: {why}");
                tally.add("programs whose checks stop at a range that the coalescer leaves too short", 1);
            } else if !budget.is_empty() && fault.message.starts_with("ran out of registers") {
                // LLVM spills a tuple whole, so an instruction can need more than the budget.
                tally.add("programs that run out of registers", 1);
            } else {
                tally.fail(name, &why);
            }
        }
        // The check's inputs again, since it only notes a run that it cannot judge; then a full wavefront.
        let verdicts =
            [(wavefront::SEED, wavefront::THREADS), (1, Inputs::MAX_THREADS)].map(|(seed, threads)| {
                let inputs = Inputs::seeded(original, seed, threads);
                wavefront::compare(original, timeline.output().code(), &inputs, wavefront::BUDGET).verdict
            });
        match verdicts.iter().find(|&verdict| *verdict != Verdict::Same) {
            Some(verdict) => tally.fail(name, &format!("{verdict:?}")),
            None if timeline.failure().is_some() => {}
            None => tally.add("programs in which every thread equals the interpreter", 1),
        }
        for stage in timeline.stages().iter().filter(|stage| VERIFIED.contains(&&*stage.name)) {
            let Some(mut function) = stage.output().and_then(|state| state.machine()).cloned() else {
                continue;
            };
            function.header_mut().name = format!("f{}", printed.len());
            printed.push((name, stage.name.clone(), print::function(&function)));
        }
    }
    let documents: Vec<&str> = printed.iter().map(|(.., document)| &**document).collect();
    for ((name, stage, _), accepted) in printed.iter().zip(verified(TARGET, &documents)?) {
        match accepted {
            true => tally.add(format!("verified by llc-22 after {stage}"), 1),
            false => tally.fail(name, &format!("llc-22 rejects the code after {stage}")),
        }
    }
    Ok(())
}

fn from_ssa(shell: &Shell, path: &str, text: &str, tally: &mut Tally) -> Result<()> {
    let Some((_, target)) = text.lines().find_map(|line| line.split_once("FLAGS: ")) else { return Ok(()) };
    let words = target.split(' ').collect::<Vec<_>>();
    let accepts = |text: &str| {
        let (words, verify) = (&words, VERIFY.split(' '));
        let command = cmd!(shell, "llc-22 {words...} {verify...} -x mir -filetype=null");
        command
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(text)
            .quiet()
            .ignore_stdout()
            .ignore_stderr()
            .run()
            .is_ok()
    };
    let selected = &words;
    let ssa = cmd!(shell, "llc-22 {selected...} -stop-before=phi-node-elimination {path} -o -")
        .ignore_stderr()
        .read();
    let Some(ssa) = ssa.ok().map(|ssa| ssa + "\n").filter(|ssa| accepts(ssa)) else {
        tally.add("files skipped, since llc-22 cannot select them or read its own output", 1);
        return Ok(());
    };
    let lowering = "-run-pass=livevars,machine-loops,phi-node-elimination,twoaddressinstruction";
    let runs = [
        lowering,
        "-passes=pipeline -stop-after=postrapseudos",
        "-passes=pipeline -stop-after=postrapseudos -vgprs=48 -sgprs=40",
    ];
    for flags in &runs[..if target.contains("amdgcn") { runs.len() } else { 1 }] {
        let mut input = read(&format!("{target} {flags}"), &ssa)?;
        let mut done = 0;
        for index in 0..input.names().len() {
            let mut timeline = Timeline::finished(input.code(index).context("no function")?, &input.flags);
            timeline.check_ends(Checking::All);
            tally.add_steps(&timeline);
            match (timeline.fault(), timeline.output().machine()) {
                (Some(fault), _)
                    if timeline.failure().is_some_and(|failure| failure.message == fault.message) =>
                {
                    println!("{path}: refused by {}: {}", fault.source, fault.message);
                    tally.add(format!("functions refused by {flags}"), 1);
                }
                (Some(fault), _) => tally.fail(path, &format!("{flags}: {}", fault.message)),
                (None, function) => {
                    input.document.module.functions[index] = function.context("no machine code")?.clone();
                    done += 1;
                }
            }
        }
        match accepts(&print::module(&input.document.module)) {
            true => tally.add(format!("functions verified by llc-22 after {flags}"), done),
            false => tally.fail(path, &format!("llc-22 rejects the code after {target} {flags}")),
        }
    }
    Ok(())
}
