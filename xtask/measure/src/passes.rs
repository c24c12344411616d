//! Compares with `llc-22` the passes that the parity judge has no suite for, on a folder of programs.
//!
//! As there, `llc` takes each program up to the pass, and a function that the pass leaves alone earns
//! nothing. Kill flags count too where a suite says so, and every check must pass.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use lanescope_core::mir::{Function, RegFlags, print};
use lanescope_core::pass::Code;
use lanescope_core::timeline::{Checking, Diff, Flags, Timeline};
use xshell::{Shell, cmd};

use crate::differ::compare::read;

struct Suite {
    name: &'static str,
    /// The input is what `llc` has before this pass.
    stop: &'static str,
    passes: &'static str,
    compares_kills: bool,
}

const SUITES: [Suite; 5] = [
    Suite {
        name: "dead-lanes",
        stop: "detect-dead-lanes",
        passes: "detect-dead-lanes",
        compares_kills: true,
    },
    Suite { name: "livevars", stop: "livevars", passes: "livevars", compares_kills: true },
    Suite {
        name: "kills",
        stop: "phi-node-elimination",
        passes: "livevars,machine-loops,phi-node-elimination,si-lower-control-flow,twoaddressinstruction",
        compares_kills: true,
    },
    Suite {
        name: "no-analyses",
        stop: "phi-node-elimination",
        passes: "phi-node-elimination,si-lower-control-flow,twoaddressinstruction",
        compares_kills: false,
    },
    Suite {
        name: "rename",
        stop: "rename-independent-subregs",
        passes: "rename-independent-subregs",
        compares_kills: true,
    },
];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of IR files, each with a `; FLAGS:` line for each way to compile it
    folder: PathBuf,
    /// Which to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = SUITES.map(|suite| suite.name))]
    suites: Vec<String>,
    /// Only the triples that start with one of these
    #[arg(long, value_delimiter = ',')]
    targets: Vec<String>,
    /// Compile the files that are marked for x86_64 with these flags instead
    #[arg(long, allow_hyphen_values = true)]
    port: Option<String>,
    /// How many differences to print for each suite and target, smallest first
    #[arg(long, default_value_t = 0)]
    show: usize,
    /// Fail if a smaller percentage of functions agrees in some suite and target
    #[arg(long, default_value_t = 0.0)]
    min: f64,
}

enum Verdict {
    Same,
    /// The pass says what it does not model.
    Refused(String),
    Differs(String),
}

/// By suite and architecture.
type Verdicts = BTreeMap<(&'static str, String), Vec<Verdict>>;

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let mut compiles = Vec::new();
    find_compiles(shell, &options.folder, options, &mut compiles)?;
    let (queue, verdicts) = (Mutex::new(compiles.iter()), Mutex::new(Verdicts::new()));
    let work = || -> Result<()> {
        let shell = Shell::new()?;
        while let Some((path, target)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            for suite in SUITES
                .iter()
                .filter(|it| options.suites.is_empty() || options.suites.contains(&it.name.into()))
            {
                let found =
                    compare(&shell, path, target, suite).with_context(|| path.display().to_string())?;
                let row = (suite.name, triple(target).split('-').next().unwrap_or_default().to_owned());
                verdicts.lock().ok().context("a thread panicked")?.entry(row).or_default().extend(found);
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().ok().context("a thread panicked")?)
    })?;
    report(verdicts.into_inner()?, options)
}

fn triple(flags: &str) -> &str {
    flags.split(' ').find_map(|flag| flag.strip_prefix("-mtriple=")).unwrap_or_default()
}

fn find_compiles(
    shell: &Shell,
    path: &Path,
    options: &Options,
    found: &mut Vec<(PathBuf, String)>,
) -> Result<()> {
    if shell.current_dir().join(path).is_dir() {
        return shell
            .read_dir(path)?
            .iter()
            .try_for_each(|entry| find_compiles(shell, entry, options, found));
    }
    if path.extension().is_some_and(|extension| extension == "ll") {
        let text = shell.read_binary_file(path)?;
        for flags in String::from_utf8_lossy(&text).lines().filter_map(|line| line.strip_prefix("; FLAGS: "))
        {
            let flags = match &options.port {
                Some(other) if flags == "-mtriple=x86_64" => other,
                Some(_) => continue,
                None => flags,
            };
            if options.targets.is_empty() || options.targets.iter().any(|it| triple(flags).starts_with(it)) {
                found.push((path.to_owned(), flags.to_owned()));
            }
        }
    }
    Ok(())
}

/// `None` if `llc` fails, which it does on some of what it prints.
fn llc(shell: &Shell, flags: &str, input: &[u8]) -> Option<String> {
    let words = flags.split(' ');
    let command = cmd!(shell, "llc-22 {words...} -o -").env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.stdin(input).quiet().ignore_stderr().read().ok().map(|text| text + "\n")
}

fn compare(shell: &Shell, path: &Path, target: &str, suite: &Suite) -> Result<Vec<Verdict>> {
    let is_amdgpu = triple(target).starts_with("amdgcn");
    let passes =
        if is_amdgpu { suite.passes.to_owned() } else { suite.passes.replace("si-lower-control-flow,", "") };
    let (stop, flags) =
        (format!("{target} -stop-before={}", suite.stop), format!("{target} -run-pass={passes}"));
    // `llc` prints the implicit operands of a 32-thread wavefront, but reads only those of 64.
    let readable = |mir: String| match is_amdgpu {
        true => ["implicit", "implicit-def", "implicit-def dead", "implicit killed", "implicit undef"]
            .iter()
            .fold(mir, |mir, flags| mir.replace(&format!("{flags} $vcc_lo"), &format!("{flags} $vcc"))),
        false => mir,
    };
    let Some(before) = llc(shell, &stop, &shell.read_binary_file(path)?).map(readable) else {
        return Ok(Vec::new());
    };
    let Some(after) = llc(shell, &format!("{flags} -x mir"), before.as_bytes()) else {
        return Ok(Vec::new());
    };
    let (input, wanted) = (read(&flags, &before)?, read(&flags, &after)?);
    let pairs = input.document.module.functions.iter().filter_map(|function| {
        Some((function, &wanted.document.module.functions[wanted.position(&function.header.name)?]))
    });
    let judge = |(function, wanted): (&Function, &Function)| {
        Some(match verdict(function, wanted, &input.flags, suite)? {
            Verdict::Differs(how) => {
                let (name, path) = (&function.header.name, path.display());
                Verdict::Differs(format!(
                    "{name}: llc-22 {stop} {path} -o - | lanescope run {flags} -\n{how}"
                ))
            }
            other => other,
        })
    };
    Ok(pairs.filter_map(judge).collect())
}

/// `None` if both leave the function alone.
fn verdict(function: &Function, wanted: &Function, flags: &Flags, suite: &Suite) -> Option<Verdict> {
    let mut timeline = Timeline::finished(Code::Machine(Box::new(function.clone())), flags);
    match timeline.failure() {
        Some(failure) if failure.message.contains("not modelled") => {
            return Some(Verdict::Refused(failure.message.clone()));
        }
        Some(failure) => return Some(Verdict::Differs(failure.message.clone())),
        None => {}
    }
    if let Some(how) = difference(timeline.output().machine()?, wanted, suite) {
        return Some(Verdict::Differs(how));
    }
    difference(function, wanted, suite)?;
    timeline.check_ends(Checking::All);
    let fault = timeline.fault().filter(|fault| fault.step > 0);
    Some(fault.map_or(Verdict::Same, |fault| Verdict::Differs(format!("a check fails: {}", fault.message))))
}

fn difference(ours: &Function, theirs: &Function, suite: &Suite) -> Option<String> {
    let diff = Diff::ignoring_spelling(ours, theirs, 30);
    if !diff.is_empty() {
        return Some(diff.to_string());
    }
    let kills = |function: &Function, inst| -> Vec<bool> {
        function.reg_operands(inst).map(|operand| operand.flags.contains(RegFlags::KILLED)).collect()
    };
    let mut pairs = ours.all_insts().zip(theirs.all_insts()).filter(|_| suite.compares_kills);
    let (a, b) = pairs.find(|&(a, b)| kills(ours, a) != kills(theirs, b))?;
    Some(format!("-  {}\n+  {}\n", print::inst(ours, a), print::inst(theirs, b)))
}

fn report(verdicts: Verdicts, options: &Options) -> Result<()> {
    let mut lowest = None;
    for ((suite, architecture), verdicts) in verdicts.iter().filter(|(_, verdicts)| !verdicts.is_empty()) {
        let (mut agreed, mut differences, mut refusals) = (0, Vec::new(), BTreeMap::<&str, usize>::new());
        for verdict in verdicts {
            match verdict {
                Verdict::Same => agreed += 1,
                Verdict::Refused(why) => *refusals.entry(why).or_default() += 1,
                Verdict::Differs(how) => differences.push(how),
            }
        }
        differences.sort_by_key(|how| (how.len(), *how));
        differences.iter().take(options.show).for_each(|how| println!("{how}"));
        let compared = agreed + differences.len();
        let percent = if compared == 0 { 100.0 } else { 100.0 * agreed as f64 / compared as f64 };
        println!("{suite}/{architecture} {agreed}/{compared} ({percent:.1}%)");
        refusals.iter().for_each(|(why, count)| println!("    and {count} refused: {why}"));
        lowest = Some(percent.min(lowest.unwrap_or(percent)));
    }
    ensure!(lowest.context("nothing was compared")? >= options.min, "a row is below {}%", options.min);
    Ok(())
}
