//! Where the columns lie on the screen, and how an interval is drawn in one.

use std::ops::Range;

use super::columns::{Column, Columns};
use crate::analysis::live::{self, LiveFunction};
use crate::analysis::slots::Slot;
use crate::canvas::{Canvas, Ink, SMALL_CHAR, fitted};
use crate::mir::{Reg, VReg, print};
use crate::sheet::{ROW, Sheet, Side, Window};
use crate::subject::Subject;
use crate::tables::{PhysReg, Tables};
use crate::{Action, Point, Rect, Selection};

/// The sticky strip with the registers' names.
pub const HEADER: f64 = 76.0;
/// The narrow track.
const PROBE: f64 = 8.0;
/// A long bar repeats its label every so many rows, so that any window shows it.
const LABEL_ROWS: f64 = 8.0;
const LABEL_HEIGHT: f64 = 11.0;

const TENANTS: [&str; 7] =
    ["tenant v0", "tenant v1", "tenant v2", "tenant v3", "tenant v4", "tenant v5", "tenant v6"];
const STACKED: [&str; 7] =
    ["stacked v0", "stacked v1", "stacked v2", "stacked v3", "stacked v4", "stacked v5", "stacked v6"];

#[derive(Clone, Copy)]
pub struct Ruler {
    left: f64,
    /// Of one column, and of its wide track.
    pub width: f64,
    track: f64,
}

impl Ruler {
    /// Columns fit the highest register number of `code`. Zoomed out they have no labels, and each has
    /// its `share` of the pane.
    pub fn new(left: f64, code: &LiveFunction, window: &Window<'_>, share: f64) -> Ruler {
        if !window.is_detailed() {
            let width = share.clamp(2.0, 24.0).floor();
            return Ruler { left, width, track: (width * 0.7).round() };
        }
        let width = Ruler::pitch(code);
        Ruler { left, width, track: width - PROBE - 1.0 }
    }

    /// The width of a column with labels.
    pub fn pitch(code: &LiveFunction) -> f64 {
        let vregs = &code.function.vregs;
        let highest = vregs.keys().next_back().map_or(0, |last| vregs[last].number.max(last.as_u32()));
        ((highest.to_string().len().max(2) + 1) as f64 * SMALL_CHAR + 3.0).ceil() + PROBE + 1.0
    }

    pub fn x(self, column: usize) -> f64 {
        self.left + self.width * column as f64
    }

    pub fn columns_in(self, area: Rect, count: usize) -> Range<usize> {
        let column = |x: f64| (x - self.left) / self.width;
        (column(area.x) as usize).min(count)..(column(area.right()).ceil() as usize).min(count)
    }

    /// `span` gives the height.
    pub fn track(self, column: usize, span: Rect) -> Rect {
        Rect { x: self.x(column) + 1.0, width: self.track, ..span }
    }

    pub fn probe(self, column: usize, span: Rect) -> Rect {
        Rect { x: self.x(column) + 1.0 + self.track, width: (self.width - self.track - 2.0).max(1.0), ..span }
    }
}

/// The allocation on one side of the step, laid on the window.
pub struct State<'a> {
    pub code: &'a LiveFunction,
    pub sheet: Sheet<'a>,
}

impl<'a> State<'a> {
    pub fn new(code: &'a LiveFunction, window: &Window<'a>) -> State<'a> {
        State { code, sheet: Sheet::new(Side { function: &code.function, live: &code.live }, window.clone()) }
    }

    pub fn name(&self, reg: impl Into<Reg>) -> String {
        print::reg(&self.code.function, reg)
    }

    /// `$vgpr0…vgpr3` for a tuple.
    pub fn short_name(&self, phys: PhysReg) -> String {
        let name = self.name(phys);
        let ends = name.split_once('_').zip(name.rsplit_once('_')).filter(|_| name.matches('_').count() > 1);
        ends.map(|((first, _), (_, last))| format!("{first}…{last}")).unwrap_or(name)
    }

    /// The height between two slots, with no width yet.
    pub fn span(&self, start: Slot, end: Slot) -> Rect {
        let top = self.sheet.y(start);
        Rect::new(0.0, top, 0.0, (self.sheet.y(end) - top).max(1.0))
    }

    /// Where `range` is live in the window, with segments that touch as one.
    pub fn stretches(&self, range: &live::Range) -> Vec<(Slot, Slot)> {
        let runs = self.sheet.segments(range).chunk_by(|a, b| a.end == b.start);
        let all = runs.map(|run| (run[0].start, run[run.len() - 1].end));
        all.filter(|&(start, end)| !self.sheet.hides(start, end)).collect()
    }

    /// All parts of one register of the input have one colour.
    pub fn ink(&self, reg: VReg, is_on_stack: bool) -> Ink {
        let classes = if is_on_stack { STACKED } else { TENANTS };
        Ink(12, classes[self.code.homes.original(reg).as_u32() as usize % classes.len()])
    }

    /// `%12 vgpr_32 in $vgpr3, a part of %5`.
    pub fn title(&self, reg: VReg) -> String {
        let (homes, class) = (&self.code.homes, print::class(&self.code.function, reg));
        let home = homes.phys(reg).map(|phys| format!(" in {}", self.name(phys))).unwrap_or_default();
        let whole = Some(homes.original(reg)).filter(|&original| original != reg);
        let whole = whole.map(|original| format!(", a part of {}", self.name(original))).unwrap_or_default();
        format!("{} {class}{home}{whole}", self.name(reg))
    }

    /// The heights at which a bar has room for its label.
    pub fn label_places(&self, bar: Rect, within: Rect) -> Vec<f64> {
        let window = &self.sheet.window;
        if !window.is_detailed() || bar.height < LABEL_HEIGHT - 3.0 {
            return Vec::new();
        }
        let (first, pitch) = (bar.y + (bar.height / 2.0).min(ROW * 0.4), LABEL_ROWS * window.height);
        let from = ((first + 2.0 * ROW).max(within.y) - HEADER) / pitch;
        let later = (from.ceil() as usize..).map(|count| HEADER + pitch * count as f64);
        let last = bar.bottom() - ROW * 0.4;
        let later = later.take_while(|&y| y < (last - 2.0 * ROW).min(within.bottom()));
        std::iter::once(first).chain(later).chain((last - first > 3.0 * ROW).then_some(last)).collect()
    }
}

pub struct Grid<'a> {
    pub subject: Subject<'a>,
    pub columns: &'a Columns,
    /// The columns that lie in the window.
    pub drawn: Range<usize>,
    pub ruler: Ruler,
    pub before: &'a State<'a>,
    pub after: &'a State<'a>,
    /// One of those two.
    pub shown: &'a State<'a>,
}

impl Grid<'_> {
    pub fn tables(&self) -> &'static Tables {
        self.after.code.function.tables()
    }

    pub fn is_detailed(&self) -> bool {
        self.after.sheet.window.is_detailed()
    }

    pub fn is_selected(&self, reg: VReg) -> bool {
        self.subject.request.selection.reg == Some(reg.into())
    }

    /// Whether the column is a part of the selected physical register.
    pub fn is_chosen(&self, column: usize) -> bool {
        let chosen = self.subject.request.selection.reg.and_then(|reg| reg.phys());
        matches!((self.columns.all[column], chosen),
            (Column::Register(phys), Some(chosen)) if self.tables().regs_overlap(phys, chosen))
    }
}

pub fn select(reg: impl Into<Reg>) -> Action {
    Action::Select(Selection { reg: Some(reg.into()), ..Selection::default() })
}

/// Centres `text` in a track, and returns the room that it takes.
pub fn label(canvas: &mut Canvas, class: &'static str, track: Rect, y: f64, text: &str) -> Rect {
    canvas.text(class, Point::new(track.centre().x, y), &fitted(text, (track.width / SMALL_CHAR) as usize));
    Rect { y: y - LABEL_HEIGHT / 2.0, height: LABEL_HEIGHT, ..track }
}
