//! Live intervals: instructions run down the page, and each register is a column beside them.
//!
//! The rows are those after the step, with what it erased left in place. So the states before and after
//! it share their rows, and a join shows both registers and its result side by side.

mod choice;
mod columns;
mod intervals;
mod keys;
mod notes;
mod pressure;
mod rulers;
mod sections;
mod strand;
mod tally;

use super::canvas::{CHAR, CHOSEN_TINT, Canvas, counted};
use super::excerpt::{self, Excerpt};
use super::listing::{Listing, Row, position};
use super::margin;
use super::sheet::{LEAST_CODE, ROW, Sheet, Side, Window, is_detailed, target_rows};
use super::statement::Statement;
use super::subject::Subject;
use super::viewport::Viewport;
use super::{Aim, Anchor, Layer, Rect, Scene, Selection, rival};
use crate::analysis::live::LiveIntervals;
use crate::analysis::slots::Slots;
use crate::mir::{Function, VReg, print};
use crate::paste::{Difference, GivenIntervals};
use columns::Columns;
pub use intervals::Intervals;
use notes::Note;
use pressure::Pressure;
use sections::{Sections, StepRegs};
pub use tally::Tally;

/// The sticky strip with the registers' names.
const HEADER: f64 = 96.0;

/// What is worked out once for each step.
pub struct Lanes {
    /// Stands in for intervals that cannot be computed.
    bare: Option<LiveIntervals>,
    /// Empty unless a dump's intervals are drawn.
    dump_rows: Vec<Row>,
    differences: Vec<Difference>,
    /// From the other run of a comparison, in the intervals after the step and in the rows.
    rival: (Vec<Difference>, Vec<Selection>),
    pressure: Pressure,
    note: String,
}

impl Lanes {
    /// `None` for IR. `given` is drawn in place of computed intervals.
    pub fn new(
        subject: Subject<'_>,
        listing: &Listing,
        given: Option<&GivenIntervals>,
        tally: &mut Tally,
        intervals: &Intervals,
    ) -> Option<Lanes> {
        let function = subject.shown().machine()?;
        let (dump_rows, differences, pressure, note) = Default::default();
        let rival = (rival::intervals(subject), rival::rows(subject, &listing.rows));
        let mut lanes = Lanes { bare: None, dump_rows, differences, rival, pressure, note };
        if let Some(given) = given {
            lanes.dump_rows = Listing::rows_of_dump(subject.after(), &given.intervals, listing.lists_debug);
            lanes.note = "Intervals as the dump gives them. ".to_owned()
                + &match given.differences(function) {
                    Ok(found) if found.is_empty() => "They equal those computed from its code.".into(),
                    Ok(found) => {
                        lanes.differences = found;
                        format!(
                            "{} from those computed from its code.",
                            counted(lanes.differences.len(), "difference")
                        )
                    }
                    Err(why) => format!("They are not checked, as {why}."),
                };
        } else if intervals.is_partial() {
            lanes.note = "In a function this large, this pass shows no registers that only live through \
                these rows, and the pressure is as it was before the pass."
                .into();
        } else if let Err(unreached) = subject.shown().intervals()? {
            let reg = print::reg(function, unreached.reg);
            lanes.note =
                format!("There are no intervals, as no def reaches the use of {reg} at {}.", unreached.slot);
            lanes.bare = Some(LiveIntervals::given(Slots::new(function), []));
        } else if function.vregs.is_empty() {
            lanes.note = "This function has no virtual registers.".into();
        }
        let counted = match intervals::stand_in(subject) {
            Some(input) => Side { function: input.machine()?, live: input.intervals()?.ok()? },
            None => lanes.shown(subject, given, intervals)?,
        };
        tally.update(counted);
        lanes.pressure = Pressure::new(tally, &counted.live.slots, lanes.rows(listing));
        if intervals.is_partial() {
            lanes.pressure.spans = tally.spans.only_counted().into();
        }
        Some(lanes)
    }

    fn shown<'a>(
        &'a self,
        subject: Subject<'a>,
        given: Option<&'a GivenIntervals>,
        intervals: &'a Intervals,
    ) -> Option<Side<'a>> {
        match given.map(|given| &given.intervals).or(self.bare.as_ref()) {
            Some(live) => Some(Side { function: subject.shown().machine()?, live }),
            None => intervals.side(subject, subject.shown()),
        }
    }

    fn rows<'a>(&'a self, listing: &'a Listing) -> &'a [Row] {
        if self.dump_rows.is_empty() { &listing.rows } else { &self.dump_rows }
    }

    pub fn draw(
        &self,
        subject: Subject<'_>,
        listing: &Listing,
        given: Option<&GivenIntervals>,
        intervals: &mut Intervals,
    ) -> Option<Scene> {
        // Intervals have a say in which rows are in view, and those rows in which intervals are needed.
        loop {
            match self.try_to_draw(subject, listing, given, intervals)? {
                Ok(scene) => return Some(scene),
                Err(needed) => intervals.add(subject, &needed),
            }
        }
    }

    /// The error holds registers before and after the step, some of which `intervals` lacks.
    fn try_to_draw(
        &self,
        subject: Subject<'_>,
        listing: &Listing,
        given: Option<&GivenIntervals>,
        intervals: &Intervals,
    ) -> Option<Result<Scene, [Vec<VReg>; 2]>> {
        let (request, all, shown) =
            (subject.request, self.rows(listing), self.shown(subject, given, intervals)?);
        let side_of = |state| intervals.side(subject, state);
        let sides = subject
            .before()
            .and_then(|_| side_of(subject.timeline.before()).zip(side_of(subject.timeline.after())));
        let (before, after) = sides.unwrap_or((shown, shown));

        let gutter = margin::gutter(&shown.live.slots);
        let differing = self.differences.iter().chain(&self.rival.0);
        let regs =
            StepRegs::new(subject, (before, after), sides.is_some(), differing.clone().map(|it| it.reg));
        let code_width = match is_detailed(ROW * excerpt::space(all.len(), HEADER).zoom(request)) {
            true => code_width(subject, gutter, regs.least_width(before, after)),
            false => LEAST_CODE,
        };
        let statement = |row| Statement::new(subject, row);
        let difference =
            differing.take(1).map(|first| Selection { slot: Some(first.start), ..Selection::default() });
        let points = subject
            .lesson_places()
            .chain(subject.points())
            .chain(difference)
            .chain(self.rival.1.iter().copied());
        let points = points.filter_map(|point| excerpt::locate(all, &before.live.slots, &point)).collect();
        let room = (margin::text_width(&(gutter..code_width)), HEADER);
        let excerpt = Excerpt::new(subject, all, points, room, &statement);
        let rows = &*excerpt.rows;

        let target = excerpt
            .target(subject)
            .or_else(|| target_rows(subject, rows, before, &subject.target()?, HEADER));
        let mut viewport = Viewport::new(request, excerpt::space(rows.len(), HEADER), target);
        let height = ROW * viewport.zoom;
        let window = Window::new(&excerpt, &viewport);
        let sheets = [before, after].map(|side| Sheet::new(side, window.clone()));

        if intervals.is_partial() {
            let needed = choice::candidates(subject, &sheets);
            if !intervals.has(&needed) {
                return Some(Err(needed));
            }
        }

        let mut notes: Vec<Note<'_>> =
            subject.lines().filter_map(|line| Note::of_line(line, before)).collect();
        notes.extend(self.differences.iter().copied().map(Note::of_difference));
        let of_before = notes.len();
        notes.extend(self.rival.0.iter().copied().map(Note::of_rival));
        let notes = if sides.is_some() { notes.split_at(of_before).into() } else { [&notes[..], &[]] };
        let sections = Sections { subject, sheets: &sheets, has_changed: sides.is_some(), notes };
        let mut columns = sections.of_step(&regs, code_width);
        let visible = viewport.visible_rows(height, rows.len());
        let left_out = sections.add_others(&mut columns, &self.pressure, &visible);
        let left = columns.left;
        viewport.rulers.width = left;
        viewport.extent.width = columns.right;
        match columns.all().find(|column| request.selection.reg == Some(column.reg.into())) {
            Some(column) if matches!(request.aim, Aim::Start | Aim::Selection) => {
                viewport.show_across(column.x..column.x + column.width)
            }
            _ if request.aim == Aim::Step => viewport.visible.x = 0.0,
            _ => {}
        }
        let is_named = |reg: VReg| request.named.iter().any(|it| it.reg == Some(reg.into()));
        let named = columns.all().filter(|it| request.aim == Aim::Start && is_named(it.reg));
        if let Some(span) = named.map(|it| it.x..it.x + it.width).reduce(|first, next| first.start..next.end)
        {
            viewport.show_across(span);
        }
        viewport.keep_inside();

        let mut scene = viewport.scene();
        let (area, slots) = (viewport.drawn(), [shown, before, after].map(|side| &side.live.slots));
        let mut code = Canvas::opaque(Anchor::Left, Rect { x: 0.0, width: left, ..area });
        margin::code(&mut code, subject, &window, &slots, gutter..left, statement);
        scene.layers = vec![
            body(subject, &window, &columns, area),
            code.finish(),
            rulers::header(subject, &columns, area),
            rulers::corner(left, &self.captions(subject, shown.function, left_out)),
        ];
        let marked = [subject.focus(), request.selection].map(|it| position(rows, &it));
        scene.minimap = Some(self.pressure.minimap(all, &excerpt, &viewport, marked));
        excerpt.add_command(&mut scene, subject);
        scene.note.clone_from(&self.note);
        keys::describe(&mut scene, subject, rows, marked[1].ok_or(visible.start), &columns);
        Some(Ok(scene))
    }

    fn captions(
        &self,
        subject: Subject<'_>,
        function: &Function,
        left_out: usize,
    ) -> Vec<(&'static str, String)> {
        let mut lines = vec![("name", function.header.name.clone())];
        let more = if left_out > 0 { format!(", {left_out} more here than fit") } else { String::new() };
        lines.push(("muted", counted(self.pressure.spans.count, "live register") + &more));
        lines.extend(subject.looks_back().then(|| ("warn", "The code before this step".to_owned())));
        lines
    }
}

fn body(subject: Subject<'_>, window: &Window<'_>, columns: &Columns<'_>, area: Rect) -> Layer {
    let mut canvas = Canvas::new(Anchor::Body, area);
    margin::stripes(&mut canvas, subject, window);
    margin::row_spots(&mut canvas, window);
    rulers::dividers(&mut canvas, columns, area.y);
    for column in columns.all() {
        for strand in column.strands.iter().filter(|it| it.x < area.right() && area.x < it.x + it.width) {
            if column.is_chosen(strand, &subject.request.selection) {
                canvas.rect(CHOSEN_TINT, Rect { x: strand.x, width: strand.width, ..area });
            }
            strand::draw(&mut canvas, column, strand);
        }
    }
    canvas.finish()
}

/// The same wherever the pane is scrolled, so that the columns do not jump. The code gives up some of its
/// width to a step whose columns `need` it.
fn code_width(subject: Subject<'_>, gutter: f64, need: f64) -> f64 {
    let input = subject.timeline.stage().map_or(subject.timeline.input(), |stage| stage.input());
    let function = input.machine().filter(|function| function.insts.len() <= 200);
    let lengths = function.map(|it| it.all_insts().map(|inst| subject.inst_text(input.code(), inst).len()));
    let longest = lengths.map_or(usize::MAX, |lengths| lengths.max().unwrap_or(0)).clamp(16, 64);
    let pane = subject.request.size.width;
    // Allocated code has no intervals to stand beside it.
    let share = if input.machine().is_some_and(|function| function.vregs.is_empty()) { 0.85 } else { 0.48 };
    let usual = (gutter + (longest + 4) as f64 * CHAR).min((pane * share).max(220.0));
    let width = if usual + need <= pane { usual } else { usual.min((pane * 0.32).max(190.0)) };
    width.max(LEAST_CODE).round()
}
