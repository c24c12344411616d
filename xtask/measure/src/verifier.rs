//! Compares our verifier with `llc-22`'s, on generated functions with one slip in each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lanescope_core::check::Finding;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input};
use lanescope_testgen::{Case, registers};
use xshell::{Shell, cmd};

/// Text in a line of the body, and what takes its place.
const SLIPS: [(&str, &str); 9] = [
    (", %", ", killed %"),
    (", $", ", killed $"),
    ("COPY %", "COPY killed %"),
    ("implicit %", "implicit killed %"),
    ("    %", "    dead %"),
    ("    $", "    dead $"),
    ("undef ", ""),
    ("    %", "    ; %"),
    ("liveins:", "; "),
];

#[derive(clap::Args)]
pub struct Options {
    /// How many seeds to try. Each gives a function as generated and with a slip, before and after coalescing
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Where to save the functions on which the two disagree
    #[arg(long, default_value = "target/verifier")]
    out: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let (mut accepted, mut rejected) = (0, 0);
    let mut disagreements = BTreeMap::<String, Vec<PathBuf>>::new();
    for seed in (options.from..).take(options.count as usize) {
        // Even seeds give AMDGPU code that is rich in lanes, and odd ones code for any target.
        let whole =
            if seed.is_multiple_of(2) { registers::sample(seed) } else { registers::tabled::sample(seed) };
        // The tables do not say which immediates an opcode takes, and `llc` checks that too.
        if llc_verdict(shell, &unrun(&whole))? != Some(Ok(())) {
            continue;
        }
        let slipped = Case { document: with_slip(&whole.document, seed), ..whole.clone() };
        for (name, case) in [("whole", whole), ("unrun", unrun(&slipped)), ("slipped", slipped)] {
            let Some(verdicts) = our_verdict(&case)?.zip(llc_verdict(shell, &case)?) else { continue };
            let how = match verdicts {
                (Ok(()), Err(why)) => format!("only llc-22 rejects: {why}"),
                (Err(why), Ok(())) => format!("only lanescope rejects: {why}"),
                (both, _) => {
                    *if both.is_ok() { &mut accepted } else { &mut rejected } += 1;
                    continue;
                }
            };
            let path = options.out.join(format!("{seed}-{name}.mir"));
            shell.write_file(&path, format!("{}# {how}\n", case.file()))?;
            disagreements.entry(how).or_default().push(path);
        }
    }
    println!("Both verifiers accept {accepted} functions, and both reject {rejected}");
    for (how, paths) in &disagreements {
        println!("{}: {how}\n    {}", paths.len(), paths[0].display());
    }
    ensure!(disagreements.is_empty() && accepted > 0, "the verifiers do not agree");
    Ok(())
}

fn unrun(case: &Case) -> Case {
    Case { flags: case.flags.replace("-run-pass=register-coalescer", "-run-pass=none"), ..case.clone() }
}

fn with_slip(document: &str, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (right, wrong) = SLIPS[rng.usize(..SLIPS.len())];
    let body = document.find("body:").unwrap_or(0);
    let places: Vec<_> = document.match_indices(right).map(|(at, _)| at).filter(|&at| at > body).collect();
    let Some(at) = rng.choice(places) else { return document.to_owned() };
    format!("{}{wrong}{}", &document[..at], &document[at + right.len()..])
}

/// Acceptance, or the first complaint.
type Verdict = Result<(), String>;

/// `None` if `llc` cannot read the function, or crashes or hangs on it.
fn llc_verdict(shell: &Shell, case: &Case) -> Result<Option<Verdict>> {
    let flags = case.flags.split(' ');
    let command = cmd!(shell, "timeout 5 llc-22 {flags...} -verify-machineinstrs -x mir -filetype=null");
    let output = command
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(&case.document)
        .quiet()
        .ignore_status()
        .output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let complaint = printed.lines().find_map(|line| line.strip_prefix("*** Bad machine code: "));
    let complaint = complaint.map(|line| Err(line.trim_end_matches([' ', '*']).to_owned()));
    Ok(complaint.or(output.status.success().then_some(Ok(()))))
}

/// `None` if the pass refuses the function.
fn our_verdict(case: &Case) -> Result<Option<Verdict>> {
    let input = Input::read(&case.document, &Flags::parse(&case.flags)?, &Embedded)?;
    let mut timeline = input.timeline(0).context("the case holds no function")?;
    timeline.finish();
    timeline.check_ends(Checking::Verifier);
    Ok(match timeline.fault() {
        None => Some(Ok(())),
        Some(fault) => (fault.source == "verifier").then(|| Err(Finding::kind_of(&fault.message))),
    })
}
