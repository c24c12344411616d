//! The IR in a log, as text.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashSet;

/// Each function that `text[within]` defines whole, with its name. A line break comes before `within`.
pub fn definitions(text: &str, within: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    let (mut from, end) = (within.start.saturating_sub(1), within.end);
    let find = move |from: usize, what: &str| {
        Some(from + memmem::find(&text.as_bytes()[from..end], what.as_bytes())?)
    };
    std::iter::from_fn(move || {
        let start = find(from, "\ndefine ")? + 1;
        from = find(start, "\n}")? + 2;
        let name = text[start..from].split_once('@').map_or("", |(_, rest)| match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next().unwrap_or(""),
            None => rest.split('(').next().unwrap_or(""),
        });
        Some((name, start..from))
    })
}

/// A function and its module number metadata and attribute groups differently, so two dumps of the same
/// code are equal only without them.
pub fn without_metadata(ir: &str) -> String {
    let mut plain = String::with_capacity(ir.len());
    for line in ir.lines().filter(|line| !is_debug_record(line)) {
        let is_reference = |word: &&str| word.starts_with('!') || word.starts_with('#');
        if line.contains(['!', '#']) && !line.contains('"') && !line.contains("metadata ")
            || line.starts_with("define ")
        {
            let words: Vec<&str> = line.trim_end().split(' ').filter(|word| !is_reference(word)).collect();
            let (joined, had_comma) = (words.join(" "), line.trim_end().ends_with(','));
            plain += if had_comma { &joined } else { joined.trim_end_matches(',') };
        } else {
            plain += line.split(", !dbg ").next().unwrap_or(line).trim_end();
        }
        plain.push('\n');
    }
    plain
}

fn is_debug_record(line: &str) -> bool {
    line.trim_start().starts_with("#dbg_") || line.contains("call void @llvm.dbg.")
}

/// Whether `function` has every instruction that the dumps of its `parts` show.
pub fn has_parts<'a>(function: &str, mut parts: impl Iterator<Item = &'a str>) -> bool {
    let known: FxHashSet<&str> = function.lines().collect();
    parts
        .all(|dump| without_metadata(dump).lines().all(|line| !line.starts_with(' ') || known.contains(line)))
}
