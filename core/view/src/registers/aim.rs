//! Which rows and columns a step or a selection brings into view.

use std::ops::Range;

use super::allocation::{Allocation, arrivals, favourite, split_for};
use super::candidates::slot_of;
use super::columns::Columns;
use crate::analysis::live::LiveFunction;
use crate::analysis::slots::Slot;
use crate::listing::{Row, position};
use crate::mir::Reg;
use crate::pass::greedy::{Fate, Turn};
use crate::subject::Subject;
use crate::{Aim, Selection};

/// Where the trouble begins: at the first conflict with the favourite candidate, or with a hint that lost.
fn conflict(turn: &Turn) -> Option<Slot> {
    let (candidates, favourite) = (&turn.standing.candidates, favourite(turn)?);
    let own = candidates.iter().find(|(phys, _)| *phys == favourite)?.1;
    own.or(candidates.first()?.1).map(slot_of)
}

/// The most telling first.
pub fn points(subject: Subject<'_>, allocation: Allocation<'_>, rows: &[Row]) -> Vec<Selection> {
    let Some(turn) = subject.turn().filter(|_| subject.request.part.is_none()) else {
        return subject.points();
    };
    let (code, at) = (allocation.before, |slot| Selection { slot: Some(slot), ..Selection::default() });
    // "Why?" comes here from spill code or a copy that the step makes.
    let made = subject.request.selection.inst.filter(|&inst| !code.function.insts.is_valid(inst));
    let cuts = turn.notes.cuts.iter().take(8).filter_map(|&cut| position(rows, &Selection::of_inst(cut)));
    let trouble = cuts.min().map(|row| rows[row].selection()).or_else(|| conflict(turn).map(at));
    let def = code.interval(turn.reg).main.segments.first().map(|first| at(first.start));
    [made.map(Selection::of_inst), trouble, def].into_iter().flatten().collect()
}

fn place(code: &LiveFunction, columns: &Columns, reg: Reg) -> Option<Range<usize>> {
    match reg.vreg() {
        Some(reg) => columns.of_home(code, Some(reg).filter(|&reg| code.function.vregs.is_valid(reg))?),
        None => columns.of_reg(code.function.tables(), reg.phys()?),
    }
}

pub fn columns(subject: Subject<'_>, allocation: Allocation<'_>, columns: &Columns) -> Option<Range<usize>> {
    let (code, request) = (allocation.shown(subject), subject.request);
    let place = |reg: Reg| place(code, columns, reg);
    if !subject.follows_step() {
        return place(request.selection.reg.filter(|_| matches!(request.aim, Aim::Start | Aim::Selection))?);
    }
    let of_part = subject.lines().filter(|_| request.part.is_some()).find_map(|line| place(line.mark.reg?));
    of_part.or_else(|| match subject.turn() {
        Some(turn) if turn.fate == Fate::Spilled => columns.of_home(allocation.after, turn.reg),
        Some(turn) if let Some(won) = turn.fate.phys().or(split_for(turn)) => place(won.into()),
        // From the first candidate on, as many as fit.
        Some(turn) => {
            let all = turn.standing.candidates.iter().filter_map(|&(phys, _)| place(phys.into()));
            all.reduce(|first, next| first.start..first.end.max(next.end))
        }
        None => {
            let places = arrivals(subject).into_iter().filter_map(|reg| place(reg.into()));
            places.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        }
    })
}
