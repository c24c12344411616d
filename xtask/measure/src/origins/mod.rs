//! Measures the report on real programs: how many moves and spills have a reason, and how many have the
//! pass that `tagger.cpp` finds inside LLVM itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lanescope_core::compile::{Move, Report};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Agreement, Flags, Input, Timeline};
use xshell::{Shell, cmd};

use crate::project;

const ARCHITECTURES: [&str; 4] = ["x86_64", "aarch64", "riscv64", "amdgcn"];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of IR files, each with a `; FLAGS:` line
    folder: PathBuf,
    /// Skip larger files
    #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
    max_kib: u64,
    /// Only the files that have this in their names
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
    /// List each move with no reason or the wrong pass, and each run of ours that is not the compile's
    #[arg(long)]
    verbose: bool,
}

#[derive(Default)]
struct Tally {
    moves: usize,
    explained: usize,
    right: usize,
    /// For each pass that we model: how many runs were equal, and how many the compile has.
    runs: BTreeMap<String, [usize; 2]>,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let tagger = project::build_with_llvm(shell, "xtask/measure/src/origins/tagger.cpp", "tagger")?;
    let mut tallies = BTreeMap::<&str, Tally>::new();
    for path in shell.read_dir(&options.folder)? {
        let is_chosen =
            path.extension().is_some_and(|it| it == "ll") && path.to_string_lossy().contains(&options.only);
        if !is_chosen || path.metadata()?.len() / 1024 > options.max_kib {
            continue;
        }
        let text = shell.read_file(&path)?;
        let flags = text.lines().find_map(|line| line.strip_prefix("; FLAGS: ")).unwrap_or_default();
        if let Some(architecture) =
            ARCHITECTURES.iter().find(|name| flags.contains(&format!("-mtriple={name}")))
        {
            measure(shell, &tagger, &path, flags, options, tallies.entry(architecture).or_default())
                .with_context(|| path.display().to_string())?;
        }
    }
    ensure!(!tallies.is_empty(), "there is no program for {}", ARCHITECTURES.join(", "));
    let mut is_enough = true;
    for (architecture, Tally { moves, explained, right, runs }) in &tallies {
        let [with_reason, with_pass] = [explained, right].map(|&count| 100.0 * count as f64 / *moves as f64);
        println!(
            "{architecture}: {moves} moves and spills; {explained} ({with_reason:.2}%) have a reason, {right} ({with_pass:.2}%) the right pass"
        );
        let runs: Vec<String> =
            runs.iter().map(|(pass, [equal, all])| format!("{pass} {equal}/{all}")).collect();
        println!("  equal to the compile: {}", runs.join(", "));
        is_enough &= with_reason >= 95.0 && with_pass >= 99.0;
    }
    ensure!(is_enough, "under 95% have a reason, or under 99% the right pass");
    Ok(())
}

fn measure(
    shell: &Shell,
    tagger: &Path,
    path: &Path,
    flags: &str,
    options: &Options,
    tally: &mut Tally,
) -> Result<()> {
    let flags: Vec<&str> = flags.split_whitespace().chain(["-stop-before=postrapseudos"]).collect();
    let words = &flags;
    let log = cmd!(shell, "llc-22 {words...} -print-after-all -filetype=null {path}")
        .quiet()
        .ignore_status()
        .output()?;
    if !log.status.success() {
        println!("{}: llc-22 fails on it", path.display());
        return Ok(());
    }
    let tagged = cmd!(shell, "{tagger} {words...} {path}").quiet().read()?;
    let mut truth = BTreeMap::<&str, Vec<[&str; 3]>>::new();
    for line in tagged.lines() {
        if let [function, kind, opcode, pass] = line.split('\t').collect::<Vec<_>>()[..] {
            truth.entry(function).or_default().push([kind, opcode, pass]);
        }
    }
    let input = Input::read_shared(&Arc::new(String::from_utf8(log.stderr)?), &Flags::default(), &Embedded)?;
    for mut timeline in (0..input.names().len()).filter_map(|index| input.timeline(index)) {
        timeline.finish();
        let mut report = Report::of(&mut timeline);
        let tell =
            |what: String| options.verbose.then(|| println!("{} {}: {what}", path.display(), report.name));
        count_runs(&timeline, tally, &tell);
        let code = timeline.output().machine().context("the log ends in IR")?;
        let places: BTreeMap<_, usize> = code.all_insts().zip(0..).collect();
        report.moves.sort_by_key(|found| places.get(&found.inst).copied());
        let truth = truth.remove(&*report.name).unwrap_or_default();
        let is_same = |(found, [kind, opcode, _]): (&Move, &[&str; 3])| {
            found.kind.to_string() == *kind && found.instruction.contains(opcode)
        };
        tally.moves += truth.len().max(report.moves.len());
        // Every move of a function whose list is another counts as wrong.
        if truth.len() != report.moves.len() || !report.moves.iter().zip(&truth).all(is_same) {
            tell(format!("we list {} and LLVM {}, or others", report.moves.len(), truth.len()));
            continue;
        }
        for (found, [.., pass]) in report.moves.iter().zip(truth) {
            tally.explained += usize::from(!found.reason.is_empty());
            tally.right += usize::from(found.created_by == pass);
            if found.reason.is_empty() || found.created_by != pass {
                tell(format!(
                    "{pass}, we say {}: {} in {}. {}",
                    found.created_by, found.instruction, found.block, found.reason
                ));
            }
        }
    }
    tally.moves += truth.values().map(Vec::len).sum::<usize>();
    Ok(())
}

fn count_runs(timeline: &Timeline, tally: &mut Tally, tell: &dyn Fn(String) -> Option<()>) {
    for (dump, agreement) in timeline.dumps().filter_map(|(_, dump)| Some((dump, dump.agreement.as_ref()?))) {
        let [equal, all] = tally.runs.entry(dump.pass_name().to_owned()).or_default();
        *all += 1;
        match agreement {
            Agreement::Equal => *equal += 1,
            Agreement::Differs(diff) => _ = tell(format!("{} differs\n{diff}", dump.pass_name())),
            Agreement::NotRun(cause) => _ = tell(format!("{} is not run: {cause}", dump.pass_name())),
        }
    }
}
