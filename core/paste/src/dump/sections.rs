//! Finds each printed function in a log, with its title and the intervals listed for it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::trace;
use crate::mir::Notes;
use crate::shapes;
use crate::sheet::{Row, line_of};
use crate::states::{self, State};

#[derive(Default)]
pub struct Section {
    pub name: String,
    pub title: String,
    pub line: u32,
    /// What the banner says after the name, such as `NoPHIs, TracksLiveness`.
    pub properties: String,
    /// The lines between the banner and the first block.
    pub preamble: Vec<String>,
    pub rows: Range<usize>,
    /// It has no banner: the text is a few lines cut out of a dump.
    pub is_loose: bool,
    /// It runs from its banner to the line that ends it.
    pub is_complete: bool,
    pub intervals: Vec<IntervalLine>,
    /// The slot that each line starts with, in the order of the lines.
    pub slots: Vec<(u32, u32)>,
    /// The source location that each line ends with, in the order of the lines.
    pub locations: Vec<(u32, Arc<str>)>,
    /// The slot of each block header, and each block's predecessors, by the blocks' numbers.
    pub block_slots: Vec<(u32, u32)>,
    pub predecessors: Vec<(u32, Vec<u32>)>,
}

impl Section {
    pub fn slot_on(&self, line: u32) -> Option<u32> {
        let found = self.slots.binary_search_by_key(&line, |&(line, _)| line).ok()?;
        Some(self.slots[found].1)
    }

    pub fn location_on(&self, line: u32) -> Option<Arc<str>> {
        let found = self.locations.binary_search_by_key(&line, |&(line, _)| line).ok()?;
        Some(self.locations[found].1.clone())
    }
}

pub struct IntervalLine {
    pub line: u32,
    pub text: String,
}

/// Leaves only the sections' code in `rows`.
pub fn split(rows: &mut [Row<'_>], notes: &mut Notes) -> Vec<Section> {
    if !rows.iter().any(|row| shapes::function_banner(row.code()).is_some()) {
        let states = states::find(rows);
        let of_state = |state: State| Section {
            title: state.title,
            ..loose(&mut rows[state.rows.clone()], state.rows.start, notes)
        };
        return states.into_iter().map(of_state).collect();
    }
    let mut sections: Vec<Section> = Vec::new();
    let (mut title, mut intervals) = (String::new(), Vec::new());
    let (mut index, mut in_listing, mut has_listings) = (0, false, false);
    while let Some(row) = rows.get(index) {
        let code = row.code();
        if let Some(banner) = shapes::function_banner(code) {
            let (name, properties) = shapes::name_and_properties(banner);
            let mut section = Section {
                name: name.to_owned(),
                properties: properties.to_owned(),
                title: if title.is_empty() {
                    format!("Dump {}", sections.len() + 1)
                } else {
                    std::mem::take(&mut title)
                },
                line: line_of(index),
                intervals: std::mem::take(&mut intervals),
                ..Section::default()
            };
            index = function(rows, index, &mut section);
            sections.push(section);
            in_listing = false;
            continue;
        }
        if code.contains("** INTERVALS **") {
            (in_listing, has_listings) = (true, true);
            intervals.clear();
        } else if let Some(banner) = title_of(code) {
            title = banner.to_owned();
        } else if code.starts_with(['%', '-', '*', '`'])
            && shapes::interval(code).is_some()
            && (in_listing || !has_listings)
        {
            intervals.push(IntervalLine { line: line_of(index), text: code.to_owned() });
        } else if shapes::is_definition(code) {
            notes.repair(line_of(index), "Skipped the IR in the log");
        }
        rows[index].clear();
        index += 1;
    }
    // People also quote intervals below the code.
    if let Some(last) = sections.last_mut().filter(|last| last.intervals.is_empty() && !in_listing) {
        last.intervals = intervals;
    }
    sections
}

/// `After Register Coalescer (register-coalescer)`, from any of the banners that name a pass.
fn title_of(code: &str) -> Option<&str> {
    let code = code.trim_start_matches(['#', ';', ' ']);
    let title = code.trim_matches(['*', ':', ' ']);
    let is_banner = code.starts_with("***") || code.starts_with("After ") || code.starts_with("Before ");
    let is_other =
        ["MACHINEINSTRS", "Function", "Bad machine code"].iter().any(|start| title.starts_with(start));
    (is_banner && !is_other && !title.is_empty()).then(|| title.strip_prefix("IR Dump ").unwrap_or(title))
}

/// Reads from the banner at `start`. Returns the first row that is not the function's.
fn function(rows: &mut [Row<'_>], start: usize, section: &mut Section) -> usize {
    let ends = |code: &str| {
        code.starts_with("***") || code.starts_with("# ***") || code.contains("achine code for function ")
    };
    let is_end = |row: &Row<'_>| {
        matches!(row.text().as_bytes().first(), Some(b'#' | b'*' | b'E' | b'M' | b' ')) && ends(row.code())
    };
    let end = (start + 1..rows.len()).find(|&index| is_end(&rows[index])).unwrap_or(rows.len());
    // Above the code, the list of save and restore points also has lines that start with a block.
    let is_block = |row: &Row<'_>| {
        shapes::block_number(shapes::without_slot(row.code())).is_some_and(|(_, rest)| rest.contains(':'))
    };
    let first = (start + 1..end).find(|&index| is_block(&rows[index]));
    let first = first
        .or_else(|| (start + 1..end).find(|&index| shapes::is_statement(rows[index].code())))
        .unwrap_or(end);
    section.preamble = rows[start + 1..first].iter().map(|row| row.code().to_owned()).collect();
    rows[start..first].iter_mut().for_each(Row::clear);
    section.rows = first..end;
    let is_cut = |row: &Row<'_>| shapes::is_omission(row.code());
    section.is_complete = rows.get(end).is_some_and(|row| row.code().contains("End machine code"))
        && !rows[first..end].iter().any(is_cut);
    end
}

/// Such as `DIL [0B,16r:0) 0@0B-phi`, or the `RegMasks:` that ends a list of intervals.
fn is_unit_range(code: &str) -> bool {
    let (name, rest) = code.split_once(' ').unwrap_or((code, ""));
    name == "RegMasks:" || !name.ends_with([':', '=']) && shapes::starts_ranges(rest)
}

/// `rows` start at row `start` of the text.
fn loose(rows: &mut [Row<'_>], start: usize, notes: &mut Notes) -> Section {
    let mut section = Section {
        rows: start..start + rows.len(),
        line: line_of(start),
        is_loose: true,
        ..Section::default()
    };
    let has_code = rows.iter().any(|row| shapes::is_statement(row.code()));
    for (index, row) in rows.iter_mut().enumerate() {
        let code = row.code();
        if shapes::interval(code).is_some() {
            section.intervals.push(IntervalLine { line: line_of(start + index), text: code.to_owned() });
            row.clear();
        } else if is_unit_range(code) {
            row.clear();
            notes.repair(line_of(start + index), "Left out the ranges of physical registers");
        } else if let Some(name) = code.strip_prefix("- function:").filter(|_| section.name.is_empty()) {
            section.name = name.trim().to_owned();
        } else if code.starts_with("Function Live Ins:") {
            section.preamble.push(code.to_owned());
            row.clear();
        }
    }
    let mut shown = FxHashSet::default();
    // A report that comes with no code quotes some: its blocks and instructions.
    let mut block = None;
    let mut is_current = true;
    for row in rows.iter_mut().filter(|row| row.code().starts_with("- ") || row.code().starts_with("***")) {
        let (key, value) = row.code().split_once(':').map_or(("", ""), |(key, value)| (key, value.trim()));
        match (key, shapes::block_number(value)) {
            ("- basic block", Some((number, _))) if !has_code && block != Some(number) => {
                is_current = shown.insert(number.to_string());
                block = Some(number);
                row.rewrite(if is_current { format!("bb.{number}:") } else { String::new() });
            }
            ("- instruction", _) if !has_code && is_current && shown.insert(value.to_owned()) => {
                row.drop_start(row.text().len() - value.len());
            }
            _ => row.clear(),
        }
    }
    trace::without_commentary(rows, start, notes);
    section
}
