//! The source lines of a function, each with the instructions that it became.

use serde::{Deserialize, Serialize};

use super::report::nearest_location;
use super::{Location, Locations, file_name};
use crate::mir::{Function, Inst, print};
use crate::paste::Source;
use crate::sorting::Sorting;

/// Shown on each side of a line that has code.
const CONTEXT_LINES: u32 = 3;
const SHOWN_INSTS: usize = 5;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub rows: Vec<ListingRow>,
    /// The row of the selected instruction.
    pub current: Option<usize>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ListingRow {
    File {
        name: String,
        has_text: bool,
    },
    Gap,
    Line(ListedLine),
    /// Below the line that is open.
    Inst {
        inst: Inst,
        text: String,
    },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedLine {
    pub place: Place,
    /// `file:line` if the source is not at hand.
    pub text: String,
    /// With those of the calls that were inlined here.
    pub insts: usize,
    pub first: Option<Inst>,
    /// The selected instruction comes from this line, or from a call that was inlined here.
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Counts the files of one listing. The function's own is first.
    pub file: u32,
    pub line: u32,
}

impl Listing {
    /// Of the lines that `selected` comes from, `preferred` is open, or else the innermost.
    pub fn of(
        function: &Function,
        sources: &[Source<'_>],
        selected: Option<Inst>,
        preferred: Option<Place>,
    ) -> Listing {
        let (locations, mut files) = (Locations::of(function), Vec::new());
        let mut places_of = |inst| locations.get(inst).map_or(Vec::new(), |it| places(&it, &mut files));
        let insts: Vec<Inst> = function.all_insts().collect();
        let mut located: Vec<(Place, usize)> = Vec::new();
        for (position, &inst) in insts.iter().enumerate() {
            located.extend(places_of(inst).into_iter().map(|place| (place, position)));
        }
        located.order();
        located.dedup();
        let valid = selected.filter(|&inst| function.insts.is_valid(inst));
        let location =
            valid.and_then(|inst| locations.get(inst).or_else(|| nearest_location(function, inst)));
        let marked = location.map_or(Vec::new(), |location| places(&location, &mut files));
        let open = preferred.filter(|place| marked.contains(place)).or(marked.last().copied());
        let mut listing = Listing::default();
        for in_file in located.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = in_file[0].0.file;
            let name = &files[file as usize];
            let parts = parts_of(sources, name);
            listing.rows.push(ListingRow::File { name: name.clone(), has_text: !parts.is_empty() });
            let mut last = 0;
            for code in in_file.iter().map(|(place, _)| place.line) {
                let around = code.saturating_sub(CONTEXT_LINES)..=code.saturating_add(CONTEXT_LINES);
                for line in around {
                    let (place, text) = (Place { file, line }, text_of(&parts, line));
                    let rest = &in_file[in_file.partition_point(|(own, _)| *own < place)..];
                    let own = &rest[..rest.partition_point(|(own, _)| *own == place)];
                    if line <= last || (text.is_none() && own.is_empty()) {
                        continue;
                    }
                    listing
                        .rows
                        .extend((last != 0 && line > last + 1 && text.is_some()).then_some(ListingRow::Gap));
                    last = line;
                    listing.rows.push(ListingRow::Line(ListedLine {
                        place,
                        text: text.map_or_else(|| format!("{}:{line}", file_name(name)), str::to_owned),
                        insts: own.len(),
                        first: own.first().map(|&(_, position)| insts[position]),
                        is_selected: marked.contains(&place),
                    }));
                    if let Some(selected) = selected.filter(|_| open == Some(place)) {
                        let own: Vec<Inst> = own.iter().map(|&(_, position)| insts[position]).collect();
                        listing.open(function, &own, selected);
                    }
                }
            }
        }
        listing
    }

    /// Lists those of `insts` that are near `selected`, so that their line stays in view.
    fn open(&mut self, function: &Function, insts: &[Inst], selected: Inst) {
        let row = |inst, text| ListingRow::Inst { inst, text };
        let Some(at) = insts.iter().position(|&inst| inst == selected) else {
            let why = if function.block_of(selected).is_some() { "Near here" } else { "Removed" };
            self.current = Some(self.rows.len());
            return self.rows.push(row(selected, format!("{why}: {}", print::inst(function, selected))));
        };
        let start = at.saturating_sub(SHOWN_INSTS / 2).min(insts.len().saturating_sub(SHOWN_INSTS));
        let end = insts.len().min(start + SHOWN_INSTS);
        self.rows.extend((start > 0).then(|| row(insts[start - 1], format!("⋯ {start} earlier"))));
        self.current = Some(self.rows.len() + at - start);
        self.rows.extend(insts[start..end].iter().map(|&inst| row(inst, print::inst(function, inst))));
        self.rows.extend(insts.get(end).map(|&next| row(next, format!("⋯ {} later", insts.len() - end))));
    }
}

/// From the outermost call inwards.
fn places(location: &Location, files: &mut Vec<String>) -> Vec<Place> {
    let frames: Vec<&Location> = location.frames().collect();
    let place = |frame: &Location| {
        let file = files.iter().position(|known| *known == frame.file).unwrap_or_else(|| {
            files.push(frame.file.clone());
            files.len() - 1
        });
        Place { file: file as u32, line: frame.line }
    };
    frames.into_iter().rev().map(place).collect()
}

/// What `sources` hold of the file at `path`. A source with no folder stands for any file of its name.
fn parts_of<'a>(sources: &'a [Source<'a>], path: &str) -> Vec<&'a Source<'a>> {
    let name = if sources.iter().any(|source| source.name == path) { path } else { file_name(path) };
    sources.iter().filter(|source| source.name == name).collect()
}

/// A file that was added later replaces an earlier one.
fn text_of<'a>(parts: &[&Source<'a>], line: u32) -> Option<&'a str> {
    parts.iter().rev().find_map(|part| part.lines.get(line.checked_sub(part.first_line)? as usize).copied())
}

/// Of `sources`, only the lines that `locations` name, and no folder.
pub(crate) fn named_lines(sources: &[Source<'_>], locations: Vec<Location>) -> String {
    let mut files = Vec::new();
    let mut named: Vec<Place> = locations.iter().flat_map(|location| places(location, &mut files)).collect();
    named.order();
    named.dedup();
    let mut text = String::new();
    for run in named.chunk_by(|a, b| a.file == b.file && b.line - a.line == 1) {
        let (name, first_line) = (file_name(&files[run[0].file as usize]), run[0].line);
        let parts: Vec<&Source<'_>> =
            sources.iter().filter(|source| file_name(source.name) == name).collect();
        // Without their folders, two files of one name could not be told apart.
        let is_sole = parts.iter().all(|part| part.name == parts[0].name);
        let lines: Vec<&str> = run.iter().map_while(|place| text_of(&parts, place.line)).collect();
        if is_sole && !lines.is_empty() {
            Source { name, first_line, lines }.append_to(&mut text);
        }
    }
    text
}
