//! Draws one live range: a bar for each segment, and a mark wherever something happens to it.

use super::columns::{Column, Strand, pill_width};
use super::rulers::strand_title;
use crate::analysis::live::{Range, Segment, Value};
use crate::analysis::slots::Slot;
use crate::canvas::{Canvas, Ink};
use crate::explain::Tone;
use crate::listing::Row;
use crate::mir::print;
use crate::tables::{LaneMask, Opcode};
use crate::{Action, Point, Rect, Selection};

const BARS: [&str; 7] = ["bar v0", "bar v1", "bar v2", "bar v3", "bar v4", "bar v5", "bar v6"];
const DEFS: [&str; 7] = ["def v0", "def v1", "def v2", "def v3", "def v4", "def v5", "def v6"];
const GUIDE: Ink = Ink(10, "guide");
const USE: Ink = Ink(22, "use");
const KEPT_LANES: Ink = Ink(22, "use hollow");
const UNDEFINED: Ink = Ink(23, "undefined");
const DEAD: Ink = Ink(23, "dead");
const CONFLICT: Ink = Ink(19, "conflict");
const WRONG_STRETCH: Ink = Ink(19, "wrong-stretch");
const POINTER: Ink = Ink(24, "pointer");

const CIRCLE: &str = "m-7 0a7 7 0 1 1 14 0a7 7 0 1 1-14 0z";
const DIAMOND: &str = "m0-9.5l9.5 9.5l-9.5 9.5l-9.5-9.5z";
const ARROW: &str = "m-11.5 0l6.5-4v8z";
const CROSS: &str = "m4.5 3.5l6 6m0-6l-6 6";
const EMPTY_SET: &str = "m-4.5 0a4.5 4.5 0 1 1 9 0a4.5 4.5 0 1 1-9 0m-1 5.5l11-11";
const RING: &str = "m-9.5 0a9.5 9.5 0 1 1 19 0a9.5 9.5 0 1 1-19 0z";

/// A bar repeats its value number after this many rows, so that colour is never the only sign.
const NUMBER_EVERY: usize = 12;

pub fn draw(canvas: &mut Canvas, column: &Column<'_>, strand: &Strand<'_>) {
    let has_marks = column.sheet.window.is_detailed() && !column.is_thin;
    let title = strand_title(column, strand);
    let mut pen = Pen { canvas, column, strand, title };
    if has_marks {
        let window = &column.sheet.window;
        let ends = [window.drawn.start, window.drawn.end].map(|row| Point::new(strand.axis, window.top(row)));
        pen.canvas.route(GUIDE, &ends, 0.0);
    }
    if let Some(range) = strand.range {
        let segments = column.sheet.segments(range);
        let seen = segments.iter().filter(|segment| !column.sheet.hides(segment.start, segment.end));
        seen.for_each(|&segment| pen.bar(range, segment, has_marks));
        segments.iter().filter(|_| has_marks).for_each(|&segment| pen.def(range, segment));
    }
    if has_marks {
        pen.uses();
    }
    pen.notes();
}

struct Pen<'a> {
    canvas: &'a mut Canvas,
    column: &'a Column<'a>,
    strand: &'a Strand<'a>,
    title: String,
}

fn ink(depth: u8, classes: [&'static str; 7], value: Value) -> Ink {
    Ink(depth, classes[value.as_u32() as usize % classes.len()])
}

/// As in a dump: `1@48r`, or `2@64B-phi`.
fn value_name(range: &Range, value: Value) -> String {
    match range.def(value) {
        Slot::INVALID => format!("{}@x", value.as_u32()),
        def => format!("{}@{def}{}", value.as_u32(), if def.is_block() { "-phi" } else { "" }),
    }
}

impl Pen<'_> {
    fn spot(&mut self, area: Rect, slot: Slot, meaning: impl FnOnce() -> String) {
        let sheet = self.column.sheet;
        let row = sheet.row_of(slot).map(|row| sheet.window.rows[row].selection()).unwrap_or_default();
        let choice = Selection {
            inst: row.inst,
            block: row.block,
            slot: Some(slot),
            ..self.column.selection(self.strand)
        };
        self.canvas.spot(area, Action::Select(choice), || format!("{}\n{}", self.title, meaning()));
    }

    fn at(&self, y: f64) -> Point {
        Point::new(self.strand.axis, y)
    }

    fn number(&mut self, y: f64, value: Value) {
        let class = if value.as_u32() < 100 { "small value" } else { "small value tiny" };
        self.canvas.text(class, self.at(y), &value.as_u32().to_string());
    }

    fn bar(&mut self, range: &Range, Segment { start, end, value }: Segment, has_marks: bool) {
        let (sheet, window) = (self.column.sheet, &self.column.sheet.window);
        let width = if self.column.is_thin { (self.strand.width * 0.75).min(5.0) } else { 10.0 };
        let is_phi_def = has_marks && start.is_block() && range.def(value) == start;
        let top = sheet.middle(start).filter(|_| is_phi_def).unwrap_or(sheet.y(start));
        let bar = Rect::new(self.strand.axis - width / 2.0, top, width, (sheet.y(end) - top).max(1.0));
        self.canvas.rect(ink(16, BARS, value), bar);
        let hover =
            || format!("{}\nValue {} is live in [{start},{end}).", self.title, value_name(range, value));
        if has_marks || bar.height >= 3.0 {
            self.canvas.spot(bar.grown(2.0, 0.0), Action::Select(self.column.selection(self.strand)), hover);
        }
        if !has_marks {
            return;
        }
        let first = sheet.row_of(start).unwrap_or(window.drawn.start);
        let enters = range.def(value) != start && sheet.row_of(start).is_some();
        let repeats = ((first + 3).next_multiple_of(NUMBER_EVERY)..window.drawn.end).step_by(NUMBER_EVERY);
        let middles = enters
            .then_some(first)
            .into_iter()
            .chain(
                repeats.filter(|&row| window.top(row) >= bar.y && !matches!(window.rows[row], Row::Fold(_))),
            )
            .map(|row| window.top(row) + window.height / 2.0);
        middles.take_while(|&y| y + 5.0 < bar.bottom()).for_each(|y| self.number(y, value));
    }

    fn def(&mut self, range: &Range, Segment { start, end, value }: Segment) {
        let sheet = self.column.sheet;
        let Some(y) = sheet.middle(start).filter(|_| range.def(value) == start) else { return };
        let (at, is_dead) = (self.at(y), end == start.dead());
        let function = sheet.side.function;
        let opcode = sheet.side.live.slots.inst_at(start).map(|inst| function.opcode(inst));
        let is_implicit = opcode == Some(Opcode::IMPLICIT_DEF) && !start.is_block();
        let fill = if is_implicit { Ink(20, "def implicit") } else { ink(20, DEFS, value) };
        self.canvas.glyph(fill, at, if start.is_block() { DIAMOND } else { CIRCLE });
        self.number(y, value);
        if is_dead {
            self.canvas.glyph(DEAD, at, CROSS);
        }
        self.spot(Rect::between(at, at).grown(8.0, 8.0), start, || {
            let kind = match () {
                _ if start.is_block() => "a PHI value: different values meet at the start of this block",
                _ if is_implicit => "an IMPLICIT_DEF: any contents will do",
                _ if start.is_early_clobber() => "an early-clobber def: written before the operands are read",
                _ => "defined here",
            };
            let dead = if is_dead { " It is dead: nothing reads it." } else { "" };
            format!("Value {} is {kind}.{dead}", value_name(range, value))
        });
    }

    fn uses(&mut self) {
        let (sheet, strand) = (self.column.sheet, self.strand);
        let function = sheet.side.function;
        for mention in sheet.mentions_of(self.column.reg) {
            let operand = mention.operand;
            let touches =
                function.tables().subreg_lanes(operand.sub).overlaps(strand.lanes.unwrap_or(LaneMask::ALL));
            let keeps_lanes = operand.is_def() && operand.reads() && strand.lanes.is_none();
            if !(operand.is_use() && touches || keeps_lanes) {
                continue;
            }
            let slot = sheet.side.live.slots.of(mention.inst).reg();
            let at = self.at(sheet.window.top(mention.row) + sheet.window.height / 2.0);
            let query = strand.range.map(|range| range.query(slot)).unwrap_or_default();
            let opcode = print::opcode(function, mention.inst);
            let beside = Rect::new(at.x - 12.0, at.y - 6.0, 7.0, 12.0);
            // A PHI reads at the end of a predecessor, and a bundle may read what it defines itself.
            let reads_elsewhere = function.opcode(mention.inst) == Opcode::PHI || !operand.reads();
            match strand.range.zip(query.entering).filter(|_| !operand.is_undef()) {
                Some((range, value)) => {
                    self.canvas.glyph(if keeps_lanes { KEPT_LANES } else { USE }, at, ARROW);
                    self.spot(beside, slot, || match (keeps_lanes, query.is_kill, value_name(range, value)) {
                        (true, _, value) => format!("{opcode} writes some lanes and keeps the others of value {value}. Only the main range counts that as a read."),
                        (_, true, value) => format!("{opcode} reads value {value} at {slot}, for the last time."),
                        (_, _, value) => format!("{opcode} reads value {value} at {slot}."),
                    });
                }
                None if reads_elsewhere && !operand.is_undef() => {
                    self.canvas.glyph(KEPT_LANES, at, ARROW);
                    self.spot(beside, slot, || {
                        format!("{opcode} reads it in a predecessor, or inside its bundle.")
                    });
                }
                None => {
                    let at = if query.leaving.is_some() { at.moved(-8.0, -4.0) } else { at };
                    self.canvas.glyph(UNDEFINED, at, EMPTY_SET);
                    let why = if operand.is_undef() {
                        "its operand is marked undef"
                    } else {
                        "no value is live here"
                    };
                    let area = Rect::between(at, at).grown(6.0, 6.0);
                    self.spot(area, slot, || format!("{opcode} reads undefined lanes at {slot}: {why}."));
                }
            }
        }
    }

    fn notes(&mut self) {
        let (sheet, strand) = (self.column.sheet, self.strand);
        for (words, notes) in &strand.notes {
            let slot = notes[0].slot;
            let at = self.at(sheet.middle(slot).unwrap_or(sheet.y(slot)));
            let has = |tone| notes.iter().any(|note| note.tone == tone);
            let (pill, class) = match () {
                _ if has(Tone::Bad) => (Ink(25, "pill bad"), "small bad"),
                _ if has(Tone::Good) => (Ink(25, "pill good"), "small good"),
                _ => (Ink(25, "pill"), "small"),
            };
            let mut area = Rect::between(at, at).grown(10.0, 8.0);
            match notes.iter().filter_map(|note| note.end).max() {
                Some(end) => {
                    let stretch = Rect::between(self.at(sheet.y(slot)), self.at(sheet.y(end)));
                    self.canvas.rect(WRONG_STRETCH, stretch.grown(8.5, 0.0));
                }
                None if has(Tone::Bad) => {
                    self.canvas.level(CONFLICT, at.y);
                    self.canvas.glyph(Ink(24, "pointer bad"), at, RING);
                }
                None if words.is_empty() => self.canvas.glyph(POINTER, at, RING),
                None => {}
            }
            if !words.is_empty() {
                area = Rect::new(at.x + 10.0, at.y - 7.0, pill_width(words), 14.0);
                self.canvas.rect(pill, area);
                self.canvas.text(class, at.moved(13.0, 0.0), words);
            }
            self.spot(area, slot, || {
                notes.iter().map(|note| note.text.replace('`', "")).collect::<Vec<_>>().join("\n")
            });
        }
    }
}
