//! Runs generated functions through `llc-22` and through the engine, and compares the results.

pub mod compare;
pub mod llc;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lanescope_core::reduce::{Goal, Reducer};
use lanescope_testgen::{self as generate, Case};
use xshell::Shell;

use self::compare::{Verdict, judge, read};

type Generator = fn(u64) -> Case;

const GENERATORS: &[(&str, Generator)] = &[
    ("coalescer", generate::registers::sample),
    ("targets", generate::registers::tabled::sample),
    ("rename", for_renaming),
    ("relax", generate::branches::sample),
];
const BATCH: usize = 50;

/// The coalescer's functions have partial defs and undefined lanes too.
fn for_renaming(seed: u64) -> Case {
    let case = generate::registers::sample(seed);
    Case { flags: case.flags.replace(compare::COALESCER, compare::RENAMING), ..case }
}

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "coalescer", value_parser = GENERATORS.iter().map(|row| row.0).collect::<Vec<_>>())]
    generator: String,
    /// How many functions to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many functions to reduce for each kind of verdict, smallest first
    #[arg(long, default_value_t = 2)]
    reduce: usize,
    /// Fail unless the seeds that differ are just those that this file lists, as lines of `GENERATOR SEED`
    #[arg(long)]
    known: Option<PathBuf>,
    /// Where to save the functions that do not simply agree
    #[arg(long, default_value = "target/differ")]
    out: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let generator = GENERATORS.iter().find(|row| row.0 == options.generator).context("no such generator")?.1;
    let mut by_flags: BTreeMap<String, Vec<(u64, Case)>> = BTreeMap::new();
    for seed in (options.from..).take(options.count as usize) {
        let case = generator(seed);
        by_flags.entry(case.flags.clone()).or_default().push((seed, case));
    }
    // A panic is a verdict here, and the saved function reproduces it.
    std::panic::set_hook(Box::new(|_| {}));
    let mut by_verdict: BTreeMap<Verdict, Vec<&(u64, Case)>> = BTreeMap::new();
    for batch in by_flags.values().flat_map(|cases| cases.chunks(BATCH)) {
        let documents: Vec<&str> = batch.iter().map(|(_, case)| case.document.as_str()).collect();
        let flags = &batch[0].1.flags;
        let verdicts =
            judge(flags, &documents).with_context(|| format!("with {flags}, from seed {}", batch[0].0))?;
        for (case, verdict) in batch.iter().zip(verdicts) {
            by_verdict.entry(verdict).or_default().push(case);
        }
    }

    let count = |wanted: fn(&Verdict) -> bool| -> usize {
        by_verdict.iter().filter(|(verdict, _)| wanted(verdict)).map(|(_, cases)| cases.len()).sum()
    };
    let (agreed, compared) = (count(Verdict::agrees), count(|verdict| *verdict != Verdict::LlcFails));
    let rate = 100.0 * agreed as f64 / compared.max(1) as f64;
    println!("{agreed} of {compared} functions agree with llc-22 ({rate:.2}%)");
    for (verdict, cases) in by_verdict.iter_mut().filter(|(verdict, _)| **verdict != Verdict::Same) {
        cases.sort_by_key(|(_, case)| case.document.len());
        println!("{}: {verdict}", cases.len());
        for (rank, (seed, case)) in cases.iter().enumerate() {
            let path = options.out.join(format!("{}-{seed}.mir", options.generator));
            shell.write_file(&path, format!("{}# {verdict}\n", case.file()))?;
            if rank < options.reduce {
                let path = path.with_extension("reduced.mir");
                shell.write_file(&path, reduced(case, verdict).unwrap_or_else(|| case.file()))?;
                println!("    {}", path.display());
            } else if rank == 0 {
                println!("    {}", path.display());
            }
        }
    }
    ensure!(compared > 0, "llc-22 failed on every function");
    if let Some(path) = &options.known {
        let differs =
            by_verdict.iter().filter(|(verdict, _)| !verdict.agrees() && **verdict != Verdict::LlcFails);
        let found: BTreeSet<u64> = differs.flat_map(|(_, cases)| cases).map(|(seed, _)| *seed).collect();
        let known = known_seeds(&shell.read_file(path)?, options);
        ensure!(found == known, "the seeds {found:?} differ, but {} lists {known:?}", path.display());
    }
    Ok(())
}

/// Those of this run's generator and range.
fn known_seeds(list: &str, options: &Options) -> BTreeSet<u64> {
    let seed = |line: &str| line.strip_prefix(&options.generator)?.split_whitespace().next()?.parse().ok();
    list.lines()
        .filter_map(seed)
        .filter(|seed| (options.from..options.from + options.count).contains(seed))
        .collect()
}

fn reduced(case: &Case, verdict: &Verdict) -> Option<String> {
    let input = read(&case.flags, &case.document).ok()?;
    let functions = &input.document.module.functions;
    let stays = |file: &str| judge(&case.flags, &[file]).is_ok_and(|verdicts| verdicts[0] == *verdict);
    let mut reducer = match verdict {
        Verdict::SameButFaulty { llc_objects: true, .. } => {
            Reducer::new(functions, &input.flags, &Goal::Fault).ok()?
        }
        _ => Reducer::with_test(functions, &input.flags, stays).ok()?,
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| reducer.finish())).ok();
    Some(reducer.best())
}
