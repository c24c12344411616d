//! Where a flag first changes each function, by the MIR that `llc` prints when it stops there. This reads no log,
//! and shares no code with lanescope.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::Parting;

/// A function is left out if the flag changes only what `lanescope diff` does not count, such as a kill flag.
/// Later passes may or may not notice that.
pub fn partings(shell: &Shell, module: &Path, flag: &str, pass: &str) -> Result<BTreeMap<String, Parting>> {
    let runs = |flag: Option<&str>| -> Result<usize> {
        let listing = cmd!(shell, "llc-22 {flag...} -debug-pass=Arguments -filetype=null {module}").quiet();
        Ok(listing
            .read_stderr()?
            .split_whitespace()
            .filter(|word| word.strip_prefix('-') == Some(pass))
            .count())
    };
    let stop = |flag: Option<&str>, place: &str, run: usize| -> Result<_> {
        let stop = format!("-stop-{place}={pass},{run}");
        Ok(bodies(&cmd!(shell, "llc-22 {flag...} {stop} {module} -o -").quiet().ignore_stderr().read()?))
    };
    let all = runs(None)?;
    // A run that the target itself adds, later on, stays.
    let dropped = all - runs(Some(flag))?;
    let (mut partings, mut doubtful) = (BTreeMap::new(), Vec::new());
    for run in 0..if dropped > 0 { dropped } else { all } {
        let other = if dropped > 0 { stop(None, "before", run)? } else { stop(Some(flag), "after", run)? };
        for (name, body) in stop(None, "after", run)? {
            let parting: &mut Parting = partings.entry(name.clone()).or_default();
            if parting.is_none() && essence(&body) != essence(&other[&name]) {
                *parting = Some((pass.to_owned(), run as u64 + 1));
            } else if parting.is_none() && body != other[&name] {
                doubtful.push(name);
            }
        }
    }
    partings.retain(|name, _| !doubtful.contains(name));
    Ok(partings)
}

/// Each function's instructions, without directives, labels and comments.
pub fn assembly(shell: &Shell, llc: &str, module: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let text = cmd!(shell, "{llc} -asm-verbose=false {module} -o -").quiet().ignore_stderr().read()?;
    let (mut functions, mut name) = (BTreeMap::<String, Vec<String>>::new(), "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['.', ';', '#'])) {
        match line.strip_suffix(':') {
            Some(label) => name = label,
            // Labels are numbered through the file.
            None => {
                functions.entry(name.to_owned()).or_default().extend(line.split(".L").next().map(Into::into))
            }
        }
    }
    Ok(functions)
}

fn bodies(mir: &str) -> BTreeMap<String, String> {
    let body = |document: &str| {
        let (name, rest) = document.split_once('\n')?;
        Some((name.trim().to_owned(), rest.split_once("\nbody:")?.1.to_owned()))
    };
    mir.split("\nname:").skip(1).filter_map(body).collect()
}

/// The words that count, with virtual registers numbered as they come.
fn essence(body: &str) -> Vec<String> {
    let lines = body.lines().filter(|line| !line.trim_start().starts_with("DBG_"));
    let code = lines.filter_map(|line| line.split(" :: ").next()?.split(" debug-").next());
    let mut numbers = BTreeMap::new();
    let words = code.flat_map(|line| line.split([' ', ','])).filter(|word| !["", "killed"].contains(word));
    let renumbered = words.map(|word| match word.strip_prefix('%') {
        Some(name) if name.starts_with(|c: char| c.is_ascii_digit()) => {
            let (rest, next) = (name.trim_start_matches(|c: char| c.is_ascii_digit()), numbers.len());
            format!("%{}{rest}", numbers.entry(&name[..name.len() - rest.len()]).or_insert(next))
        }
        _ => word.to_owned(),
    });
    renumbered.collect()
}
