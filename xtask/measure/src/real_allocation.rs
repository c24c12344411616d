//! Measures how often our allocation is that of the compile which printed its input.
//!
//! `llc -run-pass` is no yardstick for that: reading MIR, it numbers blocks and slots anew, and both decide ties.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lanescope_core::pass::Code;
use lanescope_core::timeline::{Diff, Timeline};
use xshell::{Shell, cmd};

use crate::differ::compare::read;

/// For each architecture, the runs of `greedy` and of `virtregrewriter` that come before the last.
const EARLIER_RUNS: [(&str, usize, usize); 4] =
    [("amdgcn", 2, 2), ("aarch64", 0, 0), ("riscv64", 1, 1), ("x86_64", 1, 0)];

/// A dump does not name these attributes, so whoever pastes one passes them as flags.
const ATTRIBUTE_FLAGS: [(&str, &str); 3] =
    [("target-cpu", "-mcpu"), ("target-features", "-mattr"), ("frame-pointer", "-frame-pointer")];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of IR files, each with a `; FLAGS:` line
    folder: PathBuf,
    /// Skip larger files
    #[arg(long, default_value_t = u64::MAX)]
    max_kib: u64,
    /// Fail if a smaller percentage of functions agrees in some row
    #[arg(long, default_value_t = 0.0)]
    min: f64,
}

/// The code before the last round of allocation and after it, in one of the forms that `llc` prints.
struct Pair {
    form: &'static str,
    flags: String,
    before: String,
    after: String,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let mut rows = BTreeMap::<(&str, &str), Vec<bool>>::new();
    for path in shell.read_dir(&options.folder)? {
        if path.extension().is_none_or(|it| it != "ll") || path.metadata()?.len() / 1024 > options.max_kib {
            continue;
        }
        let text = shell.read_file(&path)?;
        let flags = text.lines().find_map(|line| line.strip_prefix("; FLAGS: ")).unwrap_or_default();
        let Some(&(architecture, allocations, rewrites)) =
            EARLIER_RUNS.iter().find(|(name, ..)| flags.contains(&format!("-mtriple={name}")))
        else {
            continue;
        };
        // `llc` crashes on some programs.
        for pair in compile(shell, &path, &text, flags, (allocations, rewrites)).into_iter().flatten() {
            let agreements = compare(&pair).with_context(|| path.display().to_string())?;
            rows.entry((architecture, pair.form)).or_default().extend(agreements);
        }
    }
    ensure!(!rows.is_empty(), "nothing was compared");
    let mut is_low = false;
    for ((architecture, form), row) in rows {
        let agreed = row.iter().filter(|&&agrees| agrees).count();
        let percent = 100.0 * agreed as f64 / row.len() as f64;
        println!("{architecture} from {form}: {agreed}/{} ({percent:.1}%)", row.len());
        is_low |= percent < options.min;
    }
    ensure!(!is_low, "a row is below {}%", options.min);
    Ok(())
}

fn compile(
    shell: &Shell,
    path: &Path,
    text: &str,
    flags: &str,
    (allocations, rewrites): (usize, usize),
) -> Option<[Pair; 2]> {
    let llc = |more: String| {
        let words = flags.split(' ').chain(more.split(' '));
        let command = cmd!(shell, "llc-22 {words...} {path} -o -").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = command.quiet().output().ok()?;
        String::from_utf8(output.stdout).ok().zip(String::from_utf8(output.stderr).ok())
    };
    let (before, _) = llc(format!("-stop-before=greedy,{allocations}"))?;
    let (after, log) = llc(format!(
        "-stop-after=virtregrewriter,{rewrites} -print-before=greedy -print-after=virtregrewriter"
    ))?;
    let last_dumps = |side: &str, earlier: usize| -> String {
        let dumps = log.split("# *** IR Dump ").filter(|dump| dump.starts_with(side));
        dumps.skip(earlier).step_by(earlier + 1).map(|dump| format!("# *** IR Dump {dump}")).collect()
    };
    let attributes = text.lines().find(|line| line.starts_with("attributes #0"))?;
    let as_flag = |(attribute, flag): &(&str, &str)| {
        let (_, rest) = attributes.split_once(&format!("\"{attribute}\"=\""))?;
        Some(format!(" {flag}={}", rest.split('"').next()?))
    };
    let from_dump = Pair {
        form: "a dump",
        flags: flags.to_owned() + &ATTRIBUTE_FLAGS.iter().filter_map(as_flag).collect::<String>(),
        before: last_dumps("Before", allocations),
        after: last_dumps("After", rewrites),
    };
    Some([Pair { form: "MIR", flags: flags.to_owned(), before, after }, from_dump])
}

fn compare(pair: &Pair) -> Result<Vec<bool>> {
    let flags = format!("{} -run-pass=greedy,virtregrewriter --reading=compile", pair.flags);
    let (input, wanted) = (read(&flags, &pair.before)?, read(&flags, &pair.after)?);
    let pairs = input.document.module.functions.iter().zip(&wanted.document.module.functions);
    Ok(pairs
        .map(|(function, wanted)| {
            let timeline = Timeline::finished(Code::Machine(Box::new(function.clone())), &input.flags);
            let ours = timeline.output().machine().filter(|_| timeline.failure().is_none());
            ours.is_some_and(|ours| Diff::of_allocations(ours, wanted, 1).is_empty())
        })
        .collect())
}
