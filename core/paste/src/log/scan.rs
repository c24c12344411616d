//! Finds the dumps of a log by their titles, and reads none of their code.

use std::ops::Range;

use memchr::memmem;

use crate::shapes;

pub const TITLE_START: &str = "*** IR Dump ";
/// How `-print-changed` ends the title of a pass that did nothing.
pub const OMITTED: &str = " omitted because no change";
pub const MODULE: &str = "[module]";

pub struct Entry<'a> {
    /// Such as `After Machine code sinking (machine-sink)`.
    pub title: &'a str,
    /// Of the title.
    pub line: u32,
    /// From the title to the next one.
    pub all: Range<usize>,
    /// The dump itself. What follows it in `all` is whatever else the compiler printed.
    pub code: Range<usize>,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind<'a> {
    Machine(&'a str),
    /// Of this function, or of the `MODULE`.
    Omitted(&'a str),
    Module,
    Definitions,
    /// A loop or a region.
    Part,
    Other,
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    let line_start = |at: usize| {
        let before = &text[..at];
        let start = before.strip_suffix("# ").or(before.strip_suffix("; ")).unwrap_or(before);
        (start.is_empty() || start.ends_with('\n')).then_some(start.len())
    };
    let starts: Vec<usize> = memmem::find_iter(text.as_bytes(), TITLE_START).filter_map(line_start).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let (mut line, mut counted) = (1, 0);
    let end_of_code = memmem::Finder::new("\n# End machine code for function ");
    let entry = |(start, end): (usize, usize)| {
        line += lines_in(&text[counted..start]);
        counted = start;
        let (heading, rest) = text[start..end].split_once('\n').unwrap_or((&text[start..end], ""));
        let mut code = end - rest.len()..end;
        let (title, kind) = classify(heading, rest);
        if let Some(at) =
            matches!(kind, Kind::Machine(_)).then(|| end_of_code.find(rest.as_bytes())).flatten()
        {
            code.end = rest[at + 1..].find('\n').map_or(end, |length| code.start + at + length + 2);
        }
        Entry { title, line, all: start..end, code, kind }
    };
    starts.iter().copied().zip(ends).map(entry).collect()
}

pub fn lines_in(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

fn classify<'a>(heading: &'a str, rest: &'a str) -> (&'a str, Kind<'a>) {
    let title = heading.split_once(TITLE_START).map_or("", |(_, title)| title);
    let title = title.trim_end().trim_end_matches(['*', ':', ' ']);
    if let Some((title, unit)) = title.strip_suffix(OMITTED).and_then(|title| title.rsplit_once(" on ")) {
        return (title, Kind::Omitted(unit));
    }
    // `-print-changed` and the new pass manager name what the pass ran on.
    let title = title.rsplit_once(" on ").filter(|(_, unit)| !unit.contains(" (")).map_or(title, |it| it.0);
    let first = rest.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
    let kind = match shapes::function_banner(first) {
        Some(banner) => Kind::Machine(shapes::name_and_properties(banner).0),
        None if ["; ModuleID", "source_filename", "target "].iter().any(|it| first.starts_with(it)) => {
            Kind::Module
        }
        None if rest.starts_with("define ") || rest.contains("\ndefine ") => Kind::Definitions,
        None if rest.contains("\n  ") => Kind::Part,
        None => Kind::Other,
    };
    (title, kind)
}
