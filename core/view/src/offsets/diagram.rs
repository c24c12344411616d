//! Blocks as bars on one scale of bytes, with an arc for each branch.

use std::ops::Range;

use super::{HEADER, Measured, Sheet};
use crate::canvas::{CHOSEN_FRAME, Canvas, FRAME, GOOD_TINT, Ink, PANEL, STEP_FRAME, STRONG_RULE, TITLE_BAR};
use crate::pass::relax::{BlockSpan, BranchSpan};
use crate::sorting::Sorting;
use crate::{Action, Anchor, Layer, Point, Rect, Selection};

const ARCS: f64 = 58.0;
const BAR: f64 = 48.0;
const BETWEEN: f64 = 26.0;
const MARGIN: f64 = 10.0;
const RIBBON: Ink = Ink(3, "ribbon");
const GROWN: Ink = Ink(4, "step-tint");
const REACH: Ink = Ink(3, "reach");

pub fn width(sheet: &Sheet<'_>) -> f64 {
    ARCS + BAR + if sheet.before.is_some() { BETWEEN + BAR + ARCS } else { 52.0 }
}

/// One state's bar.
struct Bar<'a> {
    measured: &'a Measured,
    blocks: &'a [BlockSpan],
    x: f64,
    /// -1 if its arcs lie to the left, and 1 if to the right.
    outwards: f64,
    /// In pixels for each byte.
    scale: f64,
}

impl Bar<'_> {
    fn bytes(&self) -> Range<u64> {
        self.blocks
            .first()
            .zip(self.blocks.last())
            .map_or(0..0, |(first, last)| first.offset..last.offset + last.size)
    }

    fn y(&self, offset: i64) -> f64 {
        HEADER + MARGIN + (offset - self.bytes().start as i64) as f64 * self.scale
    }

    fn rect(&self, span: BlockSpan) -> Rect {
        Rect::new(self.x, self.y(span.offset as i64), BAR, span.size as f64 * self.scale)
    }
}

/// The visible rows and, if the step's or the selected block is among them, those that it branches to.
fn rows_shown(sheet: &Sheet<'_>, visible: Range<usize>) -> Range<usize> {
    let is_visible = |block: &_| sheet.now.rows[*block].is_some_and(|row| visible.contains(&row));
    let block = sheet.chosen.filter(is_visible).or(sheet.focus.filter(is_visible));
    let states = sheet.before.into_iter().chain([sheet.now]);
    let branches =
        block.into_iter().flat_map(|block| states.clone().flat_map(move |state| state.branches_from(block)));
    let targets = branches.filter_map(|branch| sheet.now.rows[branch.to]);
    targets.fold(visible.clone(), |rows, row| rows.start.min(row)..rows.end.max(row + 1))
}

pub fn draw(sheet: &Sheet<'_>, visible: Range<usize>, height: f64) -> Layer {
    let mut canvas = Canvas::opaque(Anchor::Top, Rect::new(0.0, 0.0, width(sheet), height));
    let blocks = &sheet.now.layout.blocks[rows_shown(sheet, visible)];
    let (x, outwards) = if sheet.before.is_some() { (ARCS + BAR + BETWEEN, 1.0) } else { (ARCS, -1.0) };
    let mut now = Bar { measured: sheet.now, blocks, x, outwards, scale: 0.0 };
    let mut before = sheet.before.map(|measured| {
        let rows = || blocks.iter().filter_map(|span| measured.rows[span.block]);
        let blocks = rows()
            .min()
            .zip(rows().max())
            .map_or(&[][..], |(first, last)| &measured.layout.blocks[first..=last]);
        Bar { measured, blocks, x: ARCS, outwards: -1.0, scale: 0.0 }
    });
    let longest =
        before.iter().chain([&now]).map(|bar| bar.bytes().end - bar.bytes().start).max().unwrap_or(0);
    now.scale = (height - HEADER - 2.0 * MARGIN).max(0.0) / longest.max(1) as f64;
    before.iter_mut().for_each(|before| before.scale = now.scale);

    for bar in before.iter().chain([&now]) {
        draw_blocks(&mut canvas, sheet, bar);
        draw_branches(&mut canvas, sheet, bar);
    }
    match &before {
        Some(before) => ribbons(&mut canvas, before, &now),
        None => ruler(&mut canvas, &now),
    }
    canvas.rect(Ink(50, PANEL.1), Rect { height: HEADER, ..canvas.area() });
    for (bar, title) in before
        .iter()
        .map(|bar| (bar, "before"))
        .chain([(&now, if before.is_some() { "after" } else { "to scale" })])
    {
        canvas.text("small heading middle", Point::new(bar.x + BAR / 2.0, 11.0), title);
        canvas.text(
            "small muted middle",
            Point::new(bar.x + BAR / 2.0, 27.0),
            &format!("{:#x}", bar.bytes().start),
        );
    }
    canvas.level(Ink(51, STRONG_RULE.1), HEADER - 1.0);
    canvas.upright(Ink(51, STRONG_RULE.1), width(sheet) - 1.0);
    canvas.finish()
}

fn draw_blocks(canvas: &mut Canvas, sheet: &Sheet<'_>, bar: &Bar<'_>) {
    for &span in bar.blocks {
        let (area, block) = (bar.rect(span), span.block);
        let ink = match sheet.before.map(|before| before.span(block)) {
            Some(None) => GOOD_TINT,
            Some(Some(old)) if old.size != span.size => GROWN,
            _ => TITLE_BAR,
        };
        canvas.rect(ink, area);
        if area.height >= 2.0 {
            canvas.rect(FRAME, area);
            canvas.spot(area, Action::Select(Selection::of_block(block)), || sheet.about(block));
        }
        if area.height >= 10.0 {
            canvas.text("small middle", area.centre(), &sheet.name(block));
        }
        for (marked, ink) in [(sheet.focus, STEP_FRAME), (sheet.chosen, CHOSEN_FRAME)] {
            if marked == Some(block) {
                canvas.rect(ink, area);
            }
        }
    }
}

/// Joins each block's place before to its place now.
fn ribbons(canvas: &mut Canvas, before: &Bar<'_>, now: &Bar<'_>) {
    for &old in before.blocks.iter().filter(|old| old.size as f64 * now.scale >= 2.0) {
        let Some(new) = now.measured.span(old.block) else { continue };
        let (from, to) = (before.rect(old), now.rect(new));
        let (from, to) =
            ((Point::new(from.right(), from.y), from.height), (Point::new(to.x, to.y), to.height));
        canvas.polygon(RIBBON, &[from.0, to.0, to.0.moved(0.0, to.1), from.0.moved(0.0, from.1)]);
    }
}

fn ruler(canvas: &mut Canvas, bar: &Bar<'_>) {
    let mut free_from = 0.0;
    for span in bar.blocks {
        let y = bar.y(span.offset as i64);
        if y >= free_from {
            canvas.text("small muted", Point::new(bar.x + BAR + 4.0, y), &format!("{:#x}", span.offset));
            free_from = y + 12.0;
        }
    }
}

fn draw_branches(canvas: &mut Canvas, sheet: &Sheet<'_>, bar: &Bar<'_>) {
    let bytes = bar.bytes();
    let is_marked = |branch: &BranchSpan| Some(branch.from) == sheet.chosen.or(sheet.focus);
    let ends_here = |branch: &&BranchSpan| {
        bytes.contains(&branch.offset)
            || bytes.contains(&branch.offset.saturating_add_signed(branch.displacement))
    };
    let branches: Vec<&BranchSpan> = bar.measured.layout.branches.iter().filter(ends_here).collect();
    // Longer arcs lie further out, in even steps, so that few of them coincide.
    let mut lengths: Vec<u64> = branches.iter().map(|branch| branch.displacement.unsigned_abs()).collect();
    lengths.order();
    // Hundreds of arcs are a solid band, so then only the marked ones are drawn.
    let is_crowded = branches.len() > 200;
    let edge = if bar.outwards < 0.0 { bar.x } else { bar.x + BAR };
    for branch in branches.iter().filter(|branch| !is_crowded || is_marked(branch)) {
        let rank = lengths.partition_point(|&length| length < branch.displacement.unsigned_abs());
        let x =
            edge + bar.outwards * (12.0 + (ARCS - 18.0) * (rank + 1) as f64 / lengths.len().max(4) as f64);
        let (from, to) = (bar.y(branch.offset as i64), bar.y(branch.offset as i64 + branch.displacement));
        let (line, head) = match branch.reach {
            _ if !branch.is_in_range() => ("edge bad dashed", "head bad"),
            None => ("edge violet thick", "head violet"),
            Some(_) if is_marked(branch) => ("edge chosen", "head chosen"),
            Some(_) => ("edge", "head"),
        };
        let tip = Point::new(edge, to);
        canvas.route(
            Ink(21, line),
            &[Point::new(edge, from), Point::new(x, from), Point::new(x, to), tip],
            10.0,
        );
        canvas.glyph(Ink(22, head), tip, if bar.outwards < 0.0 { "l-6-3v6z" } else { "l6 3v-6z" });
        if let Some(reach) = branch.reach {
            let [back, forward] =
                [reach.back, reach.forward].map(|limit| bar.y(branch.offset as i64 + limit));
            if is_marked(branch) {
                let band = Rect::between(
                    Point::new(edge, back),
                    Point::new(edge + bar.outwards * (ARCS - 2.0), forward),
                );
                canvas.rect(REACH, band);
            }
            if !branch.is_in_range() {
                canvas.glyph(
                    Ink(23, "dead"),
                    Point::new(x, if to < from { back } else { forward }),
                    "m-4 0h8",
                );
            }
        }
        let choice = Selection { block: Some(branch.from), ..Selection::of_inst(branch.inst) };
        let upright = Rect::between(Point::new(x, from), Point::new(x, to)).grown(3.0, 2.0);
        canvas.spot(upright, Action::Select(choice), || sheet.about_branch(branch));
    }
}
