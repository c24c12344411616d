//! The register file: instructions run down the page, and each physical register and stack slot is a column.
//!
//! A column has a wide track for what it holds, and beside it a narrow one in which the step's register is
//! tried against it. The allocator keeps each unit's occupants sorted, so a window costs only what it shows.

mod aim;
mod allocation;
mod candidates;
mod columns;
mod grid;
mod header;
mod keys;
mod parts;
mod stack;
mod tenants;
mod waiting;

use crate::analysis::assignment::InUse;
use crate::analysis::live::LiveFunction;
use crate::canvas::{CHOSEN_TINT, Canvas, RULE, STRONG_RULE};
use crate::excerpt::{self, Excerpt};
use crate::listing::{Listing, Row, position};
use crate::pass::CodeRef;
use crate::sheet::{LEAST_CODE, ROW, Side, Window, is_detailed, target_rows};
use crate::statement::Statement;
use crate::subject::Subject;
use crate::timeline::Timeline;
use crate::viewport::Viewport;
use crate::{Anchor, Layer, Rect, Scene, margin, rival};
use allocation::Allocation;
use columns::{Column, Columns};
use grid::{Grid, HEADER, Ruler, State};
use parts::Wholes;

/// What is worked out once for each step.
pub struct Registers {
    /// The step, whether its pass has ended, and whether debug instructions are listed.
    basis: (usize, bool, bool),
    wholes: Wholes,
    columns: Columns,
    /// After the step, before it, and at the end of its pass.
    in_use: [InUse; 3],
    /// The rows of a borrowed allocation, with its stage.
    borrowed: Option<(usize, Listing)>,
}

pub fn has_allocation(timeline: &Timeline) -> bool {
    Allocation::at(timeline).is_some()
}

impl Registers {
    pub fn new(old: Option<Registers>, subject: Subject<'_>) -> Option<Registers> {
        let Allocation { before, after, last, borrowed_from } = Allocation::at(subject.timeline)?;
        let basis = (subject.timeline.step(), last.is_some(), subject.lists_debug());
        let (wholes, borrowed, mut in_use) = match old {
            Some(old) if old.basis == basis => return Some(old),
            Some(old) => (old.wholes, old.borrowed, old.in_use),
            None => (Wholes::new(after.function.tables()), None, Default::default()),
        };
        let borrowed = borrowed_from.map(|stage| {
            let kept = borrowed.filter(|(known, listing)| *known == stage && listing.lists_debug == basis.2);
            kept.unwrap_or_else(|| (stage, Listing::new(CodeRef::Machine(&after.function), basis.2)))
        });
        for (in_use, state) in in_use.iter_mut().zip([after, before, last.unwrap_or(after)]) {
            in_use.update(&state.homes);
        }
        let columns = Columns::new(&wholes, after, &in_use, subject.turn());
        Some(Registers { basis, columns, in_use, wholes, borrowed })
    }

    pub fn draw(&self, subject: Subject<'_>, listing: &Listing) -> Option<Scene> {
        let (request, allocation) = (subject.request, Allocation::at(subject.timeline)?);
        let all = &self.borrowed.as_ref().map_or(listing, |(_, own)| own).rows;
        let statement = |row: Row| match allocation.borrowed_from {
            Some(_) => Statement::of_earlier(subject, CodeRef::Machine(&allocation.after.function), row),
            None => Statement::new(subject, row),
        };

        let gutter = margin::gutter(allocation.after.slots());
        let widest = allocation.last.unwrap_or(allocation.after);
        let code_width = match is_detailed(ROW * excerpt::space(all.len(), HEADER).zoom(request)) {
            true => self.code_width(request.size.width, widest),
            false => LEAST_CODE,
        };
        let side = Side { function: &allocation.before.function, live: &allocation.before.live };
        let points = subject
            .lesson_places()
            .chain(aim::points(subject, allocation, all))
            .chain(rival::rows(subject, all));
        let points = points.filter_map(|point| excerpt::locate(all, &side.live.slots, &point)).collect();
        let room = (margin::text_width(&(gutter..code_width)), HEADER);
        let excerpt = Excerpt::new(subject, all, points, room, &statement);
        let rows = &*excerpt.rows;

        let target =
            excerpt.target(subject).or_else(|| target_rows(subject, rows, side, &subject.target()?, HEADER));
        let mut viewport = Viewport::new(request, excerpt::space(rows.len(), HEADER), target);
        let window = Window::new(&excerpt, &viewport);
        let left = code_width + waiting::WIDTH;
        let share = (request.size.width - left - 4.0) / self.columns.all.len().max(1) as f64;
        let ruler = Ruler::new(left, widest, &window, share);
        (viewport.rulers.width, viewport.extent.width) = (left, ruler.x(self.columns.all.len()) + 4.0);
        if let Some(columns) = aim::columns(subject, allocation, &self.columns) {
            viewport.show_across(ruler.x(columns.start)..ruler.x(columns.end));
        }
        viewport.keep_inside();

        let area = viewport.drawn();
        let [before, after] = [allocation.before, allocation.after].map(|code| State::new(code, &window));
        let grid = Grid {
            subject,
            columns: &self.columns,
            drawn: ruler.columns_in(area, self.columns.all.len()),
            ruler,
            shown: if request.part.is_some() { &before } else { &after },
            before: &before,
            after: &after,
        };
        let mut side = Canvas::opaque(Anchor::Left, Rect { x: 0.0, width: left, ..area });
        let slots = [grid.shown, &before, &after].map(|state| state.code.slots());
        margin::code(&mut side, subject, &window, &slots, gutter..code_width, statement);
        let waiting = waiting::choose(&grid);
        waiting::draw(&mut side, &grid, &waiting, code_width);

        let mut scene = viewport.scene();
        scene.layers = vec![
            body(&grid, &window, area),
            side.finish(),
            header::top(&grid, area, viewport.visible.x + left),
            header::corner(&grid, allocation, &waiting, code_width),
        ];
        let first_visible = viewport.visible_rows(window.height, rows.len()).start;
        let row = position(rows, &request.selection).ok_or(first_visible);
        scene.description = keys::summary(&grid);
        margin::describe_row(&mut scene, subject, rows, row, statement);
        keys::add(&mut scene, &grid, rows.get(row.unwrap_or(first_visible)).copied());
        excerpt.add_command(&mut scene, subject);
        Some(scene)
    }

    /// The code has what the registers leave of the pane, within limits. Stack slots come and go, and do not count.
    fn code_width(&self, pane: f64, code: &LiveFunction) -> f64 {
        let registers =
            self.columns.all.iter().filter(|column| matches!(column, Column::Register(_))).count();
        let spare = pane - waiting::WIDTH - Ruler::pitch(code) * registers.next_multiple_of(8) as f64;
        spare.clamp(pane * 0.4, pane * 0.6).clamp(LEAST_CODE, 560.0).round()
    }
}

fn body(grid: &Grid<'_>, window: &Window<'_>, area: Rect) -> Layer {
    let mut canvas = Canvas::new(Anchor::Body, area);
    margin::stripes(&mut canvas, grid.subject, window);
    margin::row_spots(&mut canvas, window);
    let arrivals = allocation::arrivals(grid.subject);
    let accesses = stack::accesses(grid);
    for at in grid.drawn.clone() {
        if grid.is_chosen(at) {
            canvas.rect(CHOSEN_TINT, Rect { x: grid.ruler.x(at), width: grid.ruler.width, ..area });
        }
        if window.is_detailed() {
            canvas.upright(RULE, grid.ruler.x(at + 1) - 1.0);
        }
        match grid.columns.all[at] {
            Column::Register(phys) => tenants::draw(&mut canvas, grid, at, phys, &arrivals),
            Column::Stack { original, slot } => {
                stack::draw(&mut canvas, grid, at, (original, slot), &accesses)
            }
        }
    }
    for (_, group) in &grid.columns.groups {
        canvas.upright(STRONG_RULE, grid.ruler.x(group.end) - 1.0);
    }
    tenants::draw_departures(&mut canvas, grid);
    candidates::draw(&mut canvas, grid);
    canvas.finish()
}
