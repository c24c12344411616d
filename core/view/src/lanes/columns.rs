//! Lays registers out from left to right: sections hold columns, and a column holds one strand for its
//! main range and, if it is open, one for each subrange.

use super::notes::Note;
use crate::analysis::live::Range;
use crate::canvas::{CHAR, SMALL_CHAR, fitted};
use crate::explain::Tone;
use crate::mir::{VReg, print};
use crate::sheet::Sheet;
use crate::sorting::Sorting;
use crate::tables::LaneMask;
use crate::{Selection, ViewState};

/// The room for a strand's bar and marks. Its notes come on top.
pub const STRAND: f64 = 24.0;
pub const THIN_STRAND: f64 = 7.0;
const SECTION_GAP: f64 = 8.0;

pub struct Section<'a> {
    pub title: &'static str,
    pub x: f64,
    pub width: f64,
    pub columns: Vec<Column<'a>>,
}

pub struct Column<'a> {
    pub sheet: &'a Sheet<'a>,
    pub reg: VReg,
    pub name: String,
    /// `None` if there are no subranges to open.
    pub is_open: Option<bool>,
    /// A bar with no name and no marks.
    pub is_thin: bool,
    pub x: f64,
    pub width: f64,
    pub strands: Vec<Strand<'a>>,
}

pub struct Strand<'a> {
    /// `None` for the main range.
    pub lanes: Option<LaneMask>,
    /// `None` for the lanes that no subrange has, which are never defined.
    pub range: Option<&'a Range>,
    pub x: f64,
    pub width: f64,
    /// Where its bar runs.
    pub axis: f64,
    /// The notes of each row, with their words joined.
    pub notes: Vec<(String, Vec<&'a Note<'a>>)>,
}

impl Column<'_> {
    pub fn selection(&self, strand: &Strand<'_>) -> Selection {
        Selection { reg: Some(self.reg.into()), lanes: strand.lanes, ..Selection::default() }
    }

    pub fn is_chosen(&self, strand: &Strand<'_>, selection: &Selection) -> bool {
        let has_lanes = match (selection.lanes, strand.lanes) {
            (Some(chosen), Some(own)) => chosen.overlaps(own),
            (Some(_), None) => self.strands.len() == 1,
            (None, _) => true,
        };
        selection.reg == Some(self.reg.into()) && has_lanes
    }
}

pub fn pill_width(words: &str) -> f64 {
    words.chars().count() as f64 * SMALL_CHAR + 6.0
}

/// How the registers of one section are drawn.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub state: &'a ViewState,
    /// Unless the user says otherwise, a register with up to this many subranges is open.
    pub opens_up_to: usize,
    /// The width of a bar with no name and no marks.
    pub thin: Option<f64>,
    pub notes: &'a [Note<'a>],
    /// Cuts a note's word to its first letter, unless it is bad news or a register's name.
    pub is_terse: bool,
}

pub struct Columns<'a> {
    pub sections: Vec<Section<'a>>,
    /// Where the first section starts, and where the next one will.
    pub left: f64,
    pub right: f64,
}

impl<'a> Columns<'a> {
    pub fn starting_at(x: f64) -> Columns<'a> {
        Columns { sections: Vec::new(), left: x, right: x }
    }

    pub fn all(&self) -> impl Iterator<Item = &Column<'a>> {
        self.sections.iter().flat_map(|section| &section.columns)
    }

    pub fn add(&mut self, title: &'static str, sheet: &'a Sheet<'a>, regs: &[VReg], style: Style<'a>) {
        if regs.is_empty() {
            return;
        }
        let (x, mut columns) = (self.right, Vec::new());
        for &reg in regs {
            let column = column(sheet, reg, self.right, style);
            self.right += column.width;
            columns.push(column);
        }
        let width = (self.right - x).max(pill_width(title) + 4.0).ceil();
        self.right = x + width + SECTION_GAP;
        self.sections.push(Section { title, x, width, columns });
    }
}

fn column<'a>(sheet: &'a Sheet<'a>, reg: VReg, x: f64, style: Style<'a>) -> Column<'a> {
    let (function, interval) = (sheet.side.function, sheet.side.live.of(reg));
    let asked = style.state.opened.get(&reg.into()).copied().or(style.state.all_opened);
    let is_open = interval.has_subranges() && style.thin.is_none();
    let is_open = is_open.then(|| asked.unwrap_or(interval.subranges.len() <= style.opens_up_to));
    let mut ranges = vec![(None, Some(&interval.main))];
    if is_open == Some(true) {
        ranges.extend(interval.subranges.iter().map(|sub| (Some(sub.lanes), Some(&sub.range))));
        let all = function.vregs[reg].class.map_or(LaneMask::NONE, |_| function.lanes_of(reg));
        let undefined = interval.subranges.iter().fold(all, |rest, sub| rest & !sub.lanes);
        ranges.extend(undefined.any().then_some((Some(undefined), None)));
        ranges.order_by_key(|(lanes, _)| lanes.map(|lanes| lanes.0.trailing_zeros()));
    }

    let (mut right, is_alone) = (x, ranges.len() == 1);
    let bar = style.thin.unwrap_or(STRAND);
    let strand = |(lanes, range)| {
        let notes = notes_on(sheet, reg, lanes, is_alone, style);
        let words = notes.iter().filter(|(words, _)| !words.is_empty());
        let width = bar + words.map(|(words, _)| pill_width(words)).fold(0.0, f64::max).ceil();
        right += width;
        Strand { lanes, range, x: right - width, width, axis: right - width + bar / 2.0, notes }
    };
    let mut strands: Vec<Strand<'a>> = ranges.into_iter().map(strand).collect();
    let name = fitted(&print::reg(function, reg), 14);
    let label = name.chars().count() as f64 * CHAR + if is_open.is_some() { 18.0 } else { 6.0 };
    let width = if style.thin.is_some() { right - x } else { (right - x).max(label.ceil()) };
    let spare = ((x + width - right) / 2.0).floor();
    strands.iter_mut().for_each(|strand| (strand.x, strand.axis) = (strand.x + spare, strand.axis + spare));
    Column { sheet, reg, name, is_open, is_thin: style.thin.is_some(), x, width, strands }
}

fn notes_on<'a>(
    sheet: &Sheet<'_>,
    reg: VReg,
    lanes: Option<LaneMask>,
    is_alone: bool,
    style: Style<'a>,
) -> Vec<(String, Vec<&'a Note<'a>>)> {
    let applies = |note: &&Note<'_>| match (note.lanes, lanes) {
        (Some(theirs), Some(own)) => theirs.overlaps(own),
        (theirs, own) => theirs == own || is_alone,
    };
    let is_near = |note: &&Note<'_>| match note.end {
        Some(end) => sheet.y(note.slot) < sheet.y(end),
        None => sheet.row_of(note.slot).is_some(),
    };
    let mut notes: Vec<&Note<'_>> =
        style.notes.iter().filter(|note| note.reg == reg).filter(applies).filter(is_near).collect();
    notes.order_by_key(|note| note.slot.base());
    let join = |row: &[&'a Note<'a>]| {
        let mut words: Vec<String> = Vec::new();
        // A conflict says more than the verdict that it led to.
        let bad = row.iter().find(|note| note.tone == Tone::Bad && !note.word.is_empty());
        for note in bad.map_or(row, std::slice::from_ref).iter().filter(|note| !note.word.is_empty()) {
            let initial = || note.word.chars().take(1).map(|letter| letter.to_ascii_uppercase()).collect();
            let is_cut =
                style.is_terse && note.tone != Tone::Bad && note.word.chars().all(char::is_alphabetic);
            let word = if is_cut { initial() } else { note.word.to_owned() };
            if !words.contains(&word) {
                words.push(word);
            }
        }
        (words.join("/"), row.to_vec())
    };
    notes.chunk_by(|a, b| a.slot.same_inst(b.slot)).map(join).collect()
}
