//! Runs `llc-22` on many functions at once.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// What `timeout` returns if it cannot find its command.
const NOT_FOUND: i32 = 127;

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

/// Calls `split` on the output for some of `documents`, which returns a result for each of those.
/// A function on which `llc` crashes or hangs gets `None`. It is the one that the stack trace names, or is
/// found by halving.
pub fn run<T>(
    flags: &str,
    documents: &[&str],
    split: &impl Fn(Output) -> Result<Vec<T>>,
) -> Result<Vec<Option<T>>> {
    let (shell, words) = (Shell::new()?, flags.split(' '));
    let command =
        cmd!(shell, "timeout 5 llc-22 {words...} -x mir -o -").env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = command.stdin(documents.concat()).quiet().ignore_status().output()?;
    ensure!(output.status.code() != Some(NOT_FOUND), "llc-22 is not installed");
    if output.status.success() {
        let text = |bytes| without_comments(&String::from_utf8_lossy(bytes));
        let results = split(Output { stdout: text(&output.stdout), stderr: text(&output.stderr) })?;
        ensure!(
            results.len() == documents.len(),
            "llc-22 printed {} of {} functions",
            results.len(),
            documents.len()
        );
        return Ok(results.into_iter().map(Some).collect());
    }
    if documents.len() == 1 {
        return Ok(vec![None]);
    }
    let trace = String::from_utf8_lossy(&output.stderr);
    let culprit = trace
        .rsplit_once("on function")
        .and_then(|(_, rest)| rest.split(['\'', '"', '@']).find(|word| word.starts_with('f')));
    let is_culprit = |text: &&str| {
        text.lines().any(|line| line.strip_prefix("name:").is_some_and(|name| Some(name.trim()) == culprit))
    };
    if let Some(position) = documents.iter().position(is_culprit) {
        let mut results = run(flags, &[&documents[..position], &documents[position + 1..]].concat(), split)?;
        results.insert(position, None);
        return Ok(results);
    }
    let (first, second) = documents.split_at(documents.len() / 2);
    Ok(run(flags, first, split)?.into_iter().chain(run(flags, second, split)?).collect())
}

/// `llc` comments on an immediate that has no meaning with whatever bytes it finds.
fn without_comments(text: &str) -> String {
    let mut parts = text.split(" /* ");
    let first = parts.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(parts.map(|part| part.split_once("*/").map_or(part, |(_, rest)| rest)))
        .collect()
}
