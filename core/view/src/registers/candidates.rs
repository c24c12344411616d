//! The step's register against its candidates: where it would need each, and what is in the way.
//!
//! All of this is read from the state before the step, which is the one that the allocator weighed.

use super::grid::{Grid, select};
use crate::analysis::live::Range;
use crate::analysis::slots::Slot;
use crate::canvas::{Canvas, Ink};
use crate::mir::{Reg, VReg};
use crate::pass::greedy::{Blocker, Turn};
use crate::sorting::Sorting;
use crate::tables::{PhysReg, RegUnit};
use crate::{Point, Rect};

const NEED: Ink = Ink(15, "need");
const CLASH: Ink = Ink(16, "clash");
const HALO: Ink = Ink(41, "halo");
const CROSS: Ink = Ink(42, "dead");
const CROSS_SHAPE: &str = "m-3-3l6 6m0-6l-6 6";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    Call,
    Fixed,
    Virtual(VReg),
}

/// One lane of the step's register, on one unit of a candidate.
struct Trial<'a> {
    column: usize,
    unit: RegUnit,
    range: &'a Range,
    candidate: PhysReg,
}

/// Tuples overlap. A column of the selected or the chosen candidate shows only that, and others show all.
fn trials<'a>(grid: &Grid<'a>, turn: &Turn) -> Vec<Trial<'a>> {
    let (code, tables) = (grid.before.code, grid.tables());
    let all = turn.standing.candidates.iter().map(|&(phys, _)| phys);
    let selected = grid.subject.request.selection.reg.and_then(|reg| reg.phys());
    let sole = all.clone().find(|&phys| Some(phys) == selected).or(turn.fate.phys());
    let mut trials = Vec::new();
    for candidate in all {
        for (unit, range) in code.matrix.needs(code.interval(turn.reg), candidate) {
            let Some(column) = grid.columns.of_unit(unit).filter(|it| grid.drawn.contains(it)) else {
                continue;
            };
            if sole.is_none_or(|sole| sole == candidate || tables.units(sole).all(|own| own != unit)) {
                trials.push(Trial { column, unit, range, candidate });
            }
        }
    }
    let key = |trial: &Trial<'_>| (trial.column, std::ptr::from_ref(trial.range), trial.unit);
    trials.order_by_key(|trial| (trial.column, trial.unit));
    trials.dedup_by_key(|trial| key(trial));
    trials
}

/// Sorts spans, and makes one of those that overlap and have the same key.
fn merge<K: Ord + Copy>(spans: &mut Vec<(K, Slot, Slot)>) {
    spans.order();
    spans.dedup_by(|next, kept| {
        let joins = next.0 == kept.0 && next.1 <= kept.2;
        kept.2 = if joins { kept.2.max(next.2) } else { kept.2 };
        joins
    });
}

pub fn draw(canvas: &mut Canvas, grid: &Grid<'_>) {
    let Some(turn) = grid.subject.turn() else { return };
    let (state, matrix) = (grid.before, &grid.before.code.matrix);
    let Some((first, last)) = state.sheet.ends() else { return };
    for trials in trials(grid, turn).chunk_by(|a, b| a.column == b.column) {
        let (mut needs, mut clashes) = (Vec::new(), Vec::new());
        for &Trial { unit, range, candidate, .. } in trials {
            for (start, end) in state.stretches(range) {
                needs.push(((), start, end));
                let (from, to) = (start.max(first), end.min(last));
                let held = matrix.occupants_between(unit, from, to).iter();
                let held = held.map(|it| (Obstacle::Virtual(it.reg), it.start, it.end));
                let fixed = matrix.fixed(unit).segments_from(from).iter().take_while(|it| it.start < to);
                let all = held.chain(fixed.map(|it| (Obstacle::Fixed, it.start, it.end)));
                clashes.extend(all.map(|(what, from, to)| (what, from.max(start), to.min(end))));
                let calls = matrix.calls_between(from, to, Some(candidate));
                clashes.extend(calls.map(|call| (Obstacle::Call, call, call)));
            }
        }
        merge(&mut needs);
        clashes.retain(|&(_, start, end)| !state.sheet.hides(start, end));
        merge(&mut clashes);
        let probe = |start, end| grid.ruler.probe(trials[0].column, state.span(start, end));
        for ((), start, end) in needs.into_iter().filter(|_| grid.is_detailed()) {
            let area = probe(start, end);
            canvas.rect(NEED, Rect { x: area.centre().x - 0.5, width: 1.0, ..area });
        }
        for (obstacle, start, end) in clashes {
            draw_clash(canvas, grid, probe(start, end), (obstacle, start), (turn.reg, trials[0].candidate));
        }
    }
}

fn draw_clash(
    canvas: &mut Canvas,
    grid: &Grid<'_>,
    area: Rect,
    (obstacle, start): (Obstacle, Slot),
    (reg, candidate): (VReg, PhysReg),
) {
    if !grid.is_detailed() {
        return canvas.rect(CLASH, Rect { width: area.width.min(2.0), ..area });
    }
    canvas.rect(CLASH, Rect { x: area.centre().x - 1.5, width: 3.0, ..area });
    let at = Point::new(area.centre().x, area.y);
    canvas.glyph(HALO, at, CROSS_SHAPE);
    canvas.glyph(CROSS, at, CROSS_SHAPE);
    let name = |reg: Reg| grid.before.name(reg);
    let culprit = if let Obstacle::Virtual(other) = obstacle { other.into() } else { Reg::from(candidate) };
    canvas.spot(area.grown(0.0, 4.0), select(culprit), || {
        let what = match obstacle {
            Obstacle::Call => format!("the call at {start}"),
            Obstacle::Fixed => format!("the code's own use of the register from {start}"),
            Obstacle::Virtual(other) => format!("{} from {start}", name(other.into())),
        };
        format!("A conflict\n{} meets {what}.", name(reg.into()))
    });
}

pub fn slot_of(blocker: Blocker) -> Slot {
    match blocker {
        Blocker::Call(from) | Blocker::Fixed { from, .. } | Blocker::Virtual { from, .. } => from,
    }
}
