//! What the lanes and the register file share: the rows' backgrounds, and their slots and code at the left.

use std::ops::Range;

use crate::analysis::slots::Slots;
use crate::canvas::{Canvas, Ink, SMALL_CHAR, STRONG_RULE, TITLE_BAR, counted, fitted};
use crate::listing::Row;
use crate::sheet::Window;
use crate::statement::{Statement, tint};
use crate::subject::Subject;
use crate::{Action, Change, Point, Rect, Scene, Selection, code};

/// Bars show through it, so that each can be followed.
const FOLD: Ink = Ink(45, "fold");

/// The backgrounds of rows, which run under the code and the columns alike.
pub fn stripes(canvas: &mut Canvas, subject: Subject<'_>, window: &Window<'_>) {
    let across = canvas.area();
    for (at, row) in window.each() {
        let area = Rect { y: window.top(at), height: window.height.max(1.0), ..across };
        match row {
            Row::Label(_) if window.height >= 1.0 => canvas.rect(TITLE_BAR, area),
            Row::Fold(_) => canvas.rect(FOLD, area.grown(2.0, -2.0)),
            _ => {}
        }
        tint(subject, row).into_iter().for_each(|ink| canvas.rect(ink, area));
    }
}

/// A click between the marks selects the row.
pub fn row_spots(canvas: &mut Canvas, window: &Window<'_>) {
    for (at, row) in window.each().filter(|_| window.is_detailed()) {
        let area = Rect { y: window.top(at), height: window.height, ..canvas.area() };
        canvas.spot(area, Action::Select(row.selection()), String::new);
    }
}

/// Where the slots' numbers end.
pub fn gutter(slots: &Slots) -> f64 {
    ((slots.end().to_string().len().max(3) + 1) as f64 * SMALL_CHAR).ceil()
}

/// What is left for an instruction of the code that lies `across` from its gutter.
pub fn text_width(across: &Range<f64>) -> f64 {
    across.end - across.start - 4.0
}

/// `slots` holds the numberings to try for each row, in order. The code lies `across` from their gutter.
pub fn code<'a>(
    canvas: &mut Canvas,
    subject: Subject<'_>,
    window: &Window<'_>,
    slots: &[&Slots],
    across: Range<f64>,
    statement: impl Fn(Row) -> Option<Statement<'a>>,
) {
    let (gutter, area) = (across.start, Rect { width: across.end, ..canvas.area() });
    stripes(canvas, subject, window);
    let slot_of = |at: usize| slots.iter().find_map(|slots| window.rows.get(at)?.slot(slots));
    // An erased row has its old number, which a step that renumbers the others leaves behind.
    let is_in_order = |at: usize, slot| {
        slot_of(at.wrapping_sub(1)).is_none_or(|above| above <= slot)
            && slot_of(at + 1).is_none_or(|below| slot <= below)
    };
    let mut free_from = f64::MIN;
    for (at, row) in window.each() {
        let area = Rect { y: window.top(at), height: window.height, ..area };
        let middle = area.centre().y;
        let is_landmark = matches!(row, Row::Label(_)) || at % (80.0 / window.height).ceil() as usize == 0;
        if !window.is_detailed() && (!is_landmark || middle < free_from) {
            continue;
        }
        free_from = middle + 13.0;
        let is_point = window.is_detailed() && window.points.contains(&row.head().0);
        if let Some(slot) =
            slot_of(at).filter(|&slot| !matches!(row, Row::Erased(_)) || is_in_order(at, slot))
        {
            let class = if is_point { "small name end" } else { "small muted end" };
            canvas.text(class, Point::new(gutter, middle), &slot.to_string());
        }
        let rest = Rect { x: gutter + 2.0, width: text_width(&across), ..area };
        let (click, start) = (Action::Select(row.selection()), Point::new(gutter + 6.0, middle));
        match row {
            Row::Label(block) => {
                let name = code::block_name(subject.after(), block);
                canvas.text("name", start, &fitted(&name, (rest.width / canvas.char_width()) as usize - 1));
                canvas.spot(area, click, || name);
            }
            Row::Bare(slot) => {
                canvas.text("muted", start.moved(7.0, 0.0), "⋯");
                canvas.spot(area, click, || format!("{slot}\nThe dump does not show what is at this slot."));
            }
            Row::Fold(rows) => {
                canvas.text("muted", start.moved(7.0, 0.0), &format!("⋯ {}", counted(rows as usize, "row")));
                let unfold = Action::Change(Change::ToggleRows(subject.timeline.step()));
                canvas.spot(area, unfold, || "Unfold these rows".into());
            }
            _ if !window.is_detailed() => {}
            _ => statement(row.head().0).into_iter().for_each(|statement| {
                canvas.spot(area, click, || statement.hover());
                let is_last = !matches!(window.rows.get(at + 1), Some(Row::Continued { .. }));
                match is_point {
                    true => statement.draw_line(canvas, rest, row.head().1, is_last),
                    false => statement.draw(canvas, rest),
                }
            }),
        }
    }
    canvas.upright(STRONG_RULE, area.right() - 1.0);
}

/// Adds the keys that move between rows. `row` is the selected row, or else the first visible one.
pub fn describe_row<'a>(
    scene: &mut Scene,
    subject: Subject<'_>,
    rows: &[Row],
    row: Result<usize, usize>,
    statement: impl Fn(Row) -> Option<Statement<'a>>,
) {
    let Selection { reg, lanes, .. } = subject.request.selection;
    let (above, below) = row.map_or_else(|top| (top + 1, top), |row| (row, row + 1));
    let (above, below) = (&rows[..above.min(rows.len())], &rows[below.min(rows.len())..]);
    let is_own = |row: &&Row| !matches!(row, Row::Continued { .. } | Row::Fold(_));
    let (up, down) = (above.iter().rfind(is_own).or(rows.first()), below.iter().find(is_own).or(rows.last()));
    for (key, row) in [("ArrowUp", up), ("ArrowDown", down)] {
        if let Some(row) = row {
            scene.command(key, "", Action::Select(Selection { reg, lanes, ..row.selection() }));
        }
    }
    let row = row.ok().map(|row| rows[row]);
    if let Some(Row::Label(block)) = row {
        scene.description += &format!(" Block {}.", code::block_name(subject.after(), block));
    }
    if let Some(statement) = row.and_then(statement) {
        scene.description += &format!(" {}.", statement.hover());
    }
}
