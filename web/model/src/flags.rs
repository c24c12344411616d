//! Edits to a line of `llc` flags, which keep the user's other words as they are.

use lanescope_core::bug::Bug;
use lanescope_protocol::{Answer, Choices, PassOption};

const PASS_FLAGS: [&str; 6] =
    ["run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after"];

/// The value that `flags` gives to `-name`.
pub fn value(flags: &str, name: &str) -> Option<String> {
    take(flags, &[name]).1.pop()
}

/// An empty value leaves the flag out.
pub fn with(flags: &str, name: &str, value: &str) -> String {
    let (mut words, _) = take(flags, &overriding(name));
    let dashes = if matches!(name, "reading" | "run-line") { "--" } else { "-" };
    words.extend((!value.is_empty()).then(|| format!("{dashes}{name}={value}")));
    join(&words)
}

/// The flags that must go for `-name` to take effect.
fn overriding(name: &str) -> Vec<&str> {
    match name {
        _ if PASS_FLAGS.contains(&name) => PASS_FLAGS.into(),
        // A processor and its features belong to one target.
        "mtriple" | "march" => vec!["mtriple", "march", "mcpu", "mattr"],
        _ => vec![name],
    }
}

/// Changes one choice of a run and no other. Left to themselves, flags that name the passes would give
/// `llc`'s answer, and those that name the target too would ignore the `RUN:` line.
pub fn choose(flags: &str, choices: &Choices, name: &str, value: &str) -> String {
    let mut flags = with(flags, name, value);
    let answer = choices.answer.or(choices.is_dump.then_some(Answer::Compile));
    if let Some(answer) = answer.filter(|_| name == "run-pass") {
        flags = with_answer(&flags, answer);
    }
    choices.followed.map_or(flags.clone(), |line| following(&flags, line))
}

pub fn with_answer(flags: &str, answer: Answer) -> String {
    with(flags, "reading", if answer == Answer::Compile { "compile" } else { "run-pass" })
}

/// Those of the `RUN:` line at this position and no others, but for the bug switches.
pub fn of_run_line(flags: &str, line: usize) -> String {
    let bugs: Vec<Bug> = Bug::ALL.into_iter().filter(|&bug| has_bug(flags, bug)).collect();
    with_bugs(&following("", line), &bugs)
}

fn following(flags: &str, line: usize) -> String {
    with(flags, "run-line", &(line + 1).to_string())
}

/// The user's last word counts: what an edit changed in the `RUN:` line is no longer overridden.
pub(crate) fn after_edit(flags: &str, before: &Choices, after: &Choices) -> Option<String> {
    let line = before.followed.unwrap_or(0);
    let old = before.run_lines.get(line).map_or(&[][..], |line| &line.words);
    let new = &after.run_lines.get(line).filter(|new| new.words != old)?.words;
    let changed = old.iter().chain(new).filter(|word| !old.contains(word) || !new.contains(word));
    let names = changed.map(|word| word.trim_start_matches('-').split('=').next().unwrap_or_default());
    let rest = names.fold(flags.to_owned(), |flags, name| with(&flags, name, ""));
    (!flags.is_empty()).then(|| following(&rest, line)).filter(|obeying| obeying != flags)
}

pub fn with_bug(flags: &str, bug: Bug, is_on: bool) -> String {
    let (mut words, lists) = take(flags, &["bug"]);
    // **Take** names a node of the DAG, and this switch makes another DAG.
    if bug == Bug::EndcfUnchained && has_bug(flags, bug) != is_on {
        words = take(&join(&words), &["schedule-order"]).0;
    }
    let others = lists.iter().flat_map(|list| list.split(',')).filter(|&name| name != bug.name());
    words.extend(others.chain(is_on.then(|| bug.name())).map(|name| format!("--bug={name}")));
    join(&words)
}

pub fn with_bugs(flags: &str, bugs: &[Bug]) -> String {
    bugs.iter().fold(flags.to_owned(), |flags, &bug| with_bug(&flags, bug, true))
}

pub fn has_bug(flags: &str, bug: Bug) -> bool {
    take(flags, &["bug"]).1.iter().flat_map(|list| list.split(',')).any(|name| name == bug.name())
}

pub fn without_bugs(flags: &str) -> String {
    join(&take(&with_bug(flags, Bug::EndcfUnchained, false), &["bug"]).0)
}

/// Gives each of `ranges` so many bits, or its own width if that is less.
pub fn with_branch_bits<'a>(flags: &str, ranges: impl Iterator<Item = &'a PassOption>, bits: u32) -> String {
    ranges.fold(flags.to_owned(), |flags, range| {
        with(&flags, &range.name, &bits.min(range.default.parse().unwrap_or(bits)).to_string())
    })
}

/// The words without the flags of these names, and those flags' values.
fn take(flags: &str, names: &[&str]) -> (Vec<String>, Vec<String>) {
    let (mut rest, mut values) = (Vec::new(), Vec::new());
    let mut words = shlex::Shlex::new(flags).peekable();
    while let Some(word) = words.next() {
        let flag = word.trim_start_matches('-');
        match flag.split_once('=') {
            Some((name, value)) if names.contains(&name) => values.push(value.to_owned()),
            None if names.contains(&flag) => values.extend(words.next_if(|next| !next.starts_with('-'))),
            _ => rest.push(word),
        }
    }
    (rest, values)
}

fn join(words: &[String]) -> String {
    let is_plain = |word: &str| !word.contains(|c: char| c.is_whitespace() || "\"'\\#".contains(c));
    let quoted = words.iter().map(|word| match shlex::try_quote(word) {
        Ok(quoted) if !is_plain(word) => quoted,
        _ => word.into(),
    });
    quoted.collect::<Vec<_>>().join(" ")
}
