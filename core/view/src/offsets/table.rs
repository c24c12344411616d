//! The table of offsets, sizes and changes.

use super::{HEADER, ROW, Sheet};
use crate::canvas::{CHAR, CHOSEN_TINT, Canvas, GOOD_TINT, PANEL, RULE, STEP_TINT, STRONG_RULE};
use crate::pass::relax::{BlockSpan, BranchSpan};
use crate::viewport::Viewport;
use crate::{Action, Anchor, Layer, Point, Rect, Selection};

const BRANCH_CHARS: usize = 48;

/// The widths of the name and of each number.
fn cells(sheet: &Sheet<'_>) -> (f64, f64) {
    let digits = |text: String| text.len() as f64 * CHAR + 12.0;
    let name = digits(format!("bb.{}", sheet.function.blocks.len())).max(48.0);
    (name.ceil(), digits(format!("{:#x}", sheet.now.layout.size())).max(48.0).ceil())
}

fn headings(sheet: &Sheet<'_>) -> &'static [(&'static str, &'static str)] {
    match sheet.before {
        Some(_) => &[("before", "offset"), ("", "size"), ("after", "offset"), ("", "size"), ("", "change")],
        None => &[("", "offset"), ("", "size")],
    }
}

pub fn width(sheet: &Sheet<'_>) -> f64 {
    let (name, number) = cells(sheet);
    name + number * headings(sheet).len() as f64 + 16.0 + BRANCH_CHARS as f64 * CHAR * 0.8
}

fn across(viewport: &Viewport, left: f64) -> Rect {
    Rect { x: left, width: viewport.extent.width.max(viewport.visible.width) - left, ..viewport.drawn() }
}

pub fn header(sheet: &Sheet<'_>, viewport: &Viewport, left: f64) -> Layer {
    let mut canvas = Canvas::new(Anchor::Top, Rect { y: 0.0, height: HEADER, ..across(viewport, left) });
    canvas.rect(PANEL, canvas.area());
    let (name, number) = cells(sheet);
    canvas.text("small muted", Point::new(left + 6.0, 27.0), "block");
    let mut x = left + name;
    for &(group, heading) in headings(sheet) {
        if !group.is_empty() {
            canvas.upright(RULE, x + 4.0);
            canvas.text("small heading", Point::new(x + 10.0, 11.0), group);
        }
        x += number;
        canvas.text("small muted end", Point::new(x, 27.0), heading);
    }
    canvas.text("small muted", Point::new(x + 14.0, 27.0), "branches");
    canvas.level(STRONG_RULE, HEADER - 1.0);
    canvas.finish()
}

pub fn rows(sheet: &Sheet<'_>, viewport: &Viewport, left: f64) -> Layer {
    let mut canvas = Canvas::new(Anchor::Body, across(viewport, left));
    let ((name, number), height, blocks) = (cells(sheet), ROW * viewport.zoom, &sheet.now.layout.blocks);
    for row in viewport.rows(canvas.area(), height, blocks.len()) {
        let (span, area) = (blocks[row], Rect { y: HEADER + height * row as f64, height, ..canvas.area() });
        let old = sheet.before.map(|before| before.span(span.block));
        match Some(span.block) {
            block if block == sheet.chosen => canvas.rect(CHOSEN_TINT, area),
            block if block == sheet.focus => canvas.rect(STEP_TINT, area),
            _ if old == Some(None) => canvas.rect(GOOD_TINT, area),
            _ => {}
        }
        // Zoomed out, only every so many rows have room for their text.
        if row % (13.0 / height).ceil() as usize != 0 {
            continue;
        }
        if height >= 13.0 {
            canvas.level(RULE, area.bottom() - 1.0);
        }
        canvas.spot(area, Action::Select(Selection::of_block(span.block)), || sheet.about(span.block));
        let mut at = Point::new(left + name, area.centre().y);
        canvas.text("name", at.moved(6.0 - name, 0.0), &sheet.name(span.block));
        for (class, text) in numbers(span, old) {
            at.x += number;
            canvas.text(class, at, &text);
        }
        let cell =
            |branch: &BranchSpan| (if branch.is_in_range() { "" } else { "bad" }, branch_cell(sheet, branch));
        let branches: Vec<_> = sheet.now.branches_from(span.block).iter().map(cell).collect();
        canvas.runs(
            "small muted",
            at.moved(14.0, 0.0),
            branches.iter().map(|(class, text)| (*class, text.as_str())),
        );
    }
    canvas.finish()
}

/// `old` is `Some(None)` for a block that relaxation made.
fn numbers(now: BlockSpan, old: Option<Option<BlockSpan>>) -> Vec<(&'static str, String)> {
    let pair =
        |class, span: BlockSpan| [span.offset, span.size].map(|number| (class, format!("{number:#x}")));
    let Some(old) = old else { return pair("end", now).into() };
    let change = match old.map(|old| now.size as i64 - old.size as i64) {
        None => ("good end", "new".into()),
        Some(0) => ("end", String::new()),
        Some(growth) => ("warn end", format!("{}{:#x}", if growth < 0 { '-' } else { '+' }, growth.abs())),
    };
    let absent = || [(); 2].map(|()| ("muted end", "–".into()));
    old.map_or_else(absent, |old| pair("muted end", old))
        .into_iter()
        .chain(pair("end", now))
        .chain([change])
        .collect()
}

fn branch_cell(sheet: &Sheet<'_>, branch: &BranchSpan) -> String {
    let remark = match branch.reach {
        None => " long",
        Some(_) if branch.is_in_range() => "",
        Some(_) => " too far",
    };
    format!("{} {:+}{remark}  ", sheet.name(branch.to), branch.displacement)
}
