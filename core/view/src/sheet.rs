//! The rows in the viewport, and where on them each slot of one state lies.

use std::ops::Range;

use crate::analysis::live::{self, LiveIntervals, Segment};
use crate::analysis::slots::Slot;
use crate::excerpt::{Excerpt, locate};
use crate::listing::Row;
use crate::mir::{Function, Inst, RegOperand, VReg};
use crate::sorting::Sorting;
use crate::subject::Subject;
use crate::viewport::Viewport;
use crate::{Aim, Rect, Selection};

pub const ROW: f64 = 20.0;
/// The narrowest that the sticky strip with the code gets.
pub const LEAST_CODE: f64 = 150.0;

/// Whether rows of this height have room for text and marks.
pub fn is_detailed(height: f64) -> bool {
    height >= 13.0
}

/// The function on one side of a step.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub function: &'a Function,
    pub live: &'a LiveIntervals,
}

#[derive(Clone)]
pub struct Window<'a> {
    pub rows: &'a [Row],
    /// Those that the step is about.
    pub points: &'a [Row],
    pub drawn: Range<usize>,
    /// Of one row, on the screen.
    pub height: f64,
    header: f64,
}

impl<'a> Window<'a> {
    pub fn new(excerpt: &'a Excerpt<'a>, viewport: &Viewport) -> Window<'a> {
        let (rows, height) = (&*excerpt.rows, ROW * viewport.zoom);
        let drawn = viewport.rows(viewport.drawn(), height, rows.len());
        Window { rows, points: &excerpt.points, drawn, height, header: viewport.rulers.height }
    }

    pub fn top(&self, row: usize) -> f64 {
        self.header + self.height * row as f64
    }

    pub fn is_detailed(&self) -> bool {
        is_detailed(self.height)
    }

    pub fn each(&self) -> impl Iterator<Item = (usize, Row)> {
        self.drawn.clone().zip(self.rows[self.drawn.clone()].iter().copied())
    }
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub reg: VReg,
    pub row: usize,
    pub inst: Inst,
    pub operand: RegOperand,
}

/// One side, laid on the window.
pub struct Sheet<'a> {
    pub side: Side<'a>,
    pub window: Window<'a>,
    /// Sorted, each with its row.
    slots: Vec<(Slot, usize)>,
    /// Sorted by register, then by row.
    pub mentions: Vec<Mention>,
}

impl<'a> Sheet<'a> {
    pub fn new(side: Side<'a>, window: Window<'a>) -> Sheet<'a> {
        let slotted = |(at, row): (usize, Row)| Some((row.slot(&side.live.slots)?, at));
        // Debug instructions have no slot, and may fill the whole window.
        let above = window.rows[..window.drawn.start].iter().copied().enumerate().rev().find_map(slotted);
        let mut slots: Vec<_> = above.into_iter().chain(window.each().filter_map(slotted)).collect();
        slots.order();
        let mut mentions = Vec::new();
        for &(_, row) in &slots {
            let Some(inst) = window.rows[row].inst() else { continue };
            let mention =
                |operand: RegOperand| Some(Mention { reg: operand.reg.vreg()?, row, inst, operand });
            mentions.extend(side.function.reg_operands(inst).filter_map(mention));
        }
        mentions.order_by_key(|mention| mention.reg);
        slots.dedup_by_key(|&mut (slot, _)| slot);
        Sheet { side, window, slots, mentions }
    }

    pub fn mentions_of(&self, reg: VReg) -> &[Mention] {
        let rest = &self.mentions[self.mentions.partition_point(|mention| mention.reg < reg)..];
        &rest[..rest.partition_point(|mention| mention.reg == reg)]
    }

    /// `None` for a slot outside the window, or of an instruction that is long gone.
    pub fn row_of(&self, slot: Slot) -> Option<usize> {
        self.slots.binary_search_by_key(&slot.base(), |&(slot, _)| slot).ok().map(|found| self.slots[found].1)
    }

    /// The middle of the slot's row, where its marks go.
    pub fn middle(&self, slot: Slot) -> Option<f64> {
        Some(self.window.top(self.row_of(slot)?) + self.window.height / 2.0)
    }

    /// A slot that has no row lies on the edge of the next that has one.
    pub fn y(&self, slot: Slot) -> f64 {
        const INTO_ROW: [f64; 4] = [0.0, 0.2, 0.5, 0.92];
        match self.slots.binary_search_by_key(&slot.base(), |&(slot, _)| slot) {
            Ok(found) => {
                self.window.top(self.slots[found].1) + self.window.height * INTO_ROW[slot.0 as usize & 3]
            }
            Err(next) => self.window.top(self.slots.get(next).map_or(self.window.drawn.end, |next| next.1)),
        }
    }

    /// Whether all of a stretch lies in rows that are folded away.
    pub fn hides(&self, start: Slot, end: Slot) -> bool {
        let next = self.slots.partition_point(|&(slot, _)| slot < start.base());
        let Some(&[(_, above), (below, row)]) = self.slots.get(next.wrapping_sub(1)..=next) else {
            return false;
        };
        end <= below && self.window.rows[above..row].iter().any(|row| matches!(row, Row::Fold(_)))
    }

    /// The first and last slot of some of the window's rows.
    pub fn span(&self, rows: &Range<usize>) -> Option<(Slot, Slot)> {
        let first = self.slots.iter().take_while(|it| it.1 <= rows.start).last().or(self.slots.first())?;
        let last = self.slots.iter().rfind(|it| it.1 < rows.end)?;
        Some((first.0, last.0.dead()))
    }

    /// The first and last slot of the whole window.
    pub fn ends(&self) -> Option<(Slot, Slot)> {
        Some((self.slots.first()?.0, self.slots.last()?.0.dead()))
    }

    pub fn segments<'r>(&self, range: &'r live::Range) -> &'r [Segment] {
        let Some((first, last)) = self.ends() else { return &[] };
        let rest = range.segments_from(first);
        &rest[..rest.partition_point(|segment| segment.start <= last)]
    }
}

/// The row of `target` with a few around it. A register alone is found at its first def, unless it is in view.
pub fn target_rows(
    subject: Subject<'_>,
    rows: &[Row],
    side: Side<'_>,
    target: &Selection,
    header: f64,
) -> Option<Rect> {
    let row_at =
        |slot| locate(rows, &side.live.slots, &Selection { slot: Some(slot), ..Selection::default() });
    let of_reg = || {
        let range = &side.live.of(target.reg?.vreg()?).main;
        let (camera, height) = (subject.request.camera, subject.request.size.height - header);
        let top = ((camera.y / camera.zoom / ROW) as usize).min(rows.len());
        let visible = rows[top..].iter().take((height / camera.zoom / ROW) as usize);
        let mut slots = visible.filter_map(|row| row.slot(&side.live.slots));
        let is_in_view = slots.any(|slot| range.overlaps_span(slot, slot.dead()));
        row_at(range.segments.first().filter(|_| !is_in_view)?.start)
    };
    let row = locate(rows, &side.live.slots, target).or_else(of_reg)?;
    let context = if subject.request.aim == Aim::Selection { 0.0 } else { 3.0 * ROW };
    Some(Rect::new(0.0, ROW * row as f64, 0.0, ROW).grown(0.0, context))
}
