//! What a physical register holds: virtual registers, the code's own values, and the calls that clobber it.

use super::allocation::departures;
use super::grid::{Grid, State, label, select};
use crate::Rect;
use crate::analysis::slots::Slot;
use crate::canvas::{CHOSEN_FRAME, Canvas, Ink};
use crate::mir::VReg;
use crate::sorting::Sorting;
use crate::tables::PhysReg;

const FIXED: Ink = Ink(11, "fixed");
const CLOBBER: Ink = Ink(14, "clobber");
const VACATED: Ink = Ink(36, "vacated");
pub const PLACED: Ink = Ink(38, "placed");

/// A stretch in which some neighbouring units of a register hold one thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stay {
    /// `None` for a value that the code itself puts there.
    reg: Option<VReg>,
    start: Slot,
    end: Slot,
    /// Positions among the register's units.
    first_unit: usize,
    last_unit: usize,
}

fn stays(state: &State<'_>, phys: PhysReg) -> Vec<Stay> {
    let Some((first, last)) = state.sheet.ends() else { return Vec::new() };
    let (matrix, mut stays) = (&state.code.matrix, Vec::new());
    for (at, unit) in state.code.function.tables().units(phys).enumerate() {
        let stay = |reg, (start, end)| Stay { reg, start, end, first_unit: at, last_unit: at };
        stays.extend(state.stretches(matrix.fixed(unit)).into_iter().map(|span| stay(None, span)));
        let occupants = matrix.occupants_between(unit, first, last);
        let runs = occupants.chunk_by(|a, b| a.reg == b.reg && a.end == b.start);
        stays.extend(runs.map(|run| stay(Some(run[0].reg), (run[0].start, run[run.len() - 1].end))));
    }
    stays.retain(|stay| !state.sheet.hides(stay.start, stay.end));
    stays.order();
    stays.dedup_by(|next, kept| {
        let joins = (next.reg, next.start, next.end, next.first_unit)
            == (kept.reg, kept.start, kept.end, kept.last_unit + 1);
        kept.last_unit += usize::from(joins);
        joins
    });
    stays
}

/// `name` is the register that the column shows.
pub fn draw(canvas: &mut Canvas, grid: &Grid<'_>, column: usize, name: PhysReg, arrivals: &[VReg]) {
    let state = grid.shown;
    let units = grid.tables().units(name).count() as f64;
    for Stay { reg, start, end, first_unit, last_unit } in stays(state, name) {
        let track = grid.ruler.track(column, state.span(start, end));
        let part = track.width / units;
        let width = part * (last_unit + 1 - first_unit) as f64;
        let bar = Rect { x: track.x + part * first_unit as f64, width, ..track };
        let ink = reg.map_or(FIXED, |reg| state.ink(reg, false));
        canvas.rect(ink, bar);
        if reg.is_some_and(|reg| grid.is_selected(reg)) {
            canvas.rect(CHOSEN_FRAME, track);
        } else if reg.is_some_and(|reg| arrivals.contains(&reg)) {
            canvas.rect(PLACED, track);
        }
        if !grid.is_detailed() && track.height < 4.0 {
            continue;
        }
        let (class, text) = match reg {
            Some(reg) => ("small tenant-name", state.name(reg)),
            None => ("small middle muted", "fix".to_owned()),
        };
        for y in state.label_places(track, canvas.area()) {
            let room = label(canvas, class, track, y, &text);
            if width < track.width - 1.0 {
                canvas.rect(Ink(13, ink.1), room);
            }
        }
        match reg {
            Some(reg) => canvas.spot(bar, select(reg), || state.title(reg)),
            None => canvas.spot(bar, select(name), || {
                format!("{}\nThe code itself keeps a value here, from {start} to {end}.", state.name(name))
            }),
        }
    }
    draw_clobbers(canvas, grid, column, name);
}

fn draw_clobbers(canvas: &mut Canvas, grid: &Grid<'_>, column: usize, phys: PhysReg) {
    let state = grid.shown;
    let Some((first, last)) = state.sheet.ends().filter(|_| grid.is_detailed()) else { return };
    let calls = state.code.matrix.calls_between(first, last, Some(phys));
    for call in calls.filter(|&call| !state.sheet.hides(call, call)) {
        let track = grid.ruler.track(column, Rect::new(0.0, state.sheet.y(call) - 4.0, 0.0, 8.0));
        canvas.glyph(CLOBBER, track.centre(), "m-8-1q2-4 4 0t4 0t4 0t4 0m-16 3q2-4 4 0t4 0t4 0t4 0");
        canvas.spot(track, select(phys), || format!("{}\nThe call at {call} clobbers it.", state.name(phys)));
    }
}

/// Outlines the places that the step emptied, and names who left where nothing else is written.
pub fn draw_departures(canvas: &mut Canvas, grid: &Grid<'_>) {
    let (before, shown) = (grid.before, grid.shown);
    for (reg, phys) in departures(grid.subject) {
        if !before.code.function.vregs.is_valid(reg) {
            continue;
        }
        let needs = before.code.matrix.needs(before.code.interval(reg), phys);
        let mut needs: Vec<_> =
            needs.filter_map(|(unit, range)| Some((grid.columns.of_unit(unit)?, unit, range))).collect();
        needs.retain(|(column, ..)| grid.drawn.contains(column));
        needs.dedup_by_key(|&mut (column, ..)| column);
        for (column, unit, range) in needs {
            for (start, end) in before.stretches(range) {
                let track = grid.ruler.track(column, before.span(start, end));
                canvas.rect(VACATED, track);
                let (first, last) = shown.sheet.ends().unwrap_or((start, end));
                let held = shown.code.matrix.occupants_between(unit, first, last);
                for y in before.label_places(track, canvas.area()) {
                    let room = Rect { y: y - 6.0, height: 12.0, ..track };
                    let covers = |start, end| grid.ruler.track(column, shown.span(start, end)).meets(room);
                    if !held.iter().any(|it| covers(it.start, it.end)) {
                        label(canvas, "small middle struck", track, y, &before.name(reg));
                        canvas.spot(room, select(reg), || {
                            format!("{}\nIt leaves {} at this step.", before.name(reg), before.name(phys))
                        });
                    }
                }
            }
        }
    }
}
