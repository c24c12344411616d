//! The rows that a table shows at one step: those that the step is about are whole and on one screen.
//!
//! An instruction that is too long for its row goes on in the next. If the step's rows are too far apart,
//! those between them are folded into one.

use std::borrow::Cow;
use std::ops::Range;

use crate::analysis::slots::Slots;
use crate::listing::{Row, position};
use crate::sheet::{ROW, is_detailed};
use crate::sorting::Sorting;
use crate::statement::Statement;
use crate::subject::Subject;
use crate::viewport::{PADDING, Space};
use crate::{Action, Change, Rect, Scene, Selection, Size};

/// The rows that are brought into view above and below the step's, if there is room.
const CONTEXT: usize = 3;

pub struct Excerpt<'a> {
    pub rows: Cow<'a, [Row]>,
    /// The step's rows.
    pub points: Vec<Row>,
    /// From the first of those to the last, with some context.
    span: Range<usize>,
    /// Runs of the function's rows that are not folded, each with its position here.
    runs: Vec<(Range<usize>, usize)>,
    is_far_apart: bool,
}

/// The space of a table of code under a header of that height.
pub fn space(rows: usize, header: f64) -> Space {
    Space::table(Size::new(f64::MAX, ROW * rows as f64 + 4.0), Size::new(0.0, header), 0.002)
}

/// The row of a selection, or the first that reaches its slot.
pub fn locate(rows: &[Row], slots: &Slots, place: &Selection) -> Option<usize> {
    position(rows, place).or_else(|| {
        let slot = place.slot?;
        if let Some(found) = slots.inst_at(slot).and_then(|inst| position(rows, &Selection::of_inst(inst))) {
            return Some(found);
        }
        let found = rows.iter().position(|row| row.slot(slots).is_some_and(|own| own.dead() >= slot));
        found.or(rows.len().checked_sub(1).filter(|_| slot == slots.end()))
    })
}

/// `points` are sorted. A fold must save more than the context around it takes.
fn gaps(points: &[usize], context: usize) -> Vec<Range<usize>> {
    let between = points.windows(2).map(|pair| pair[0] + 1 + context..pair[1].saturating_sub(context));
    between.filter(|gap| gap.len() > context.max(1)).collect()
}

impl<'a> Excerpt<'a> {
    /// `points` are positions in `all`, the most telling first. `width` is that of the code.
    pub fn new<'s>(
        subject: Subject<'_>,
        all: &'a [Row],
        mut points: Vec<usize>,
        (width, header): (f64, f64),
        statement: &dyn Fn(Row) -> Option<Statement<'s>>,
    ) -> Excerpt<'a> {
        let request = subject.request;
        let height = ROW * space(all.len(), header).zoom(request);
        let room = ((request.size.height - header - PADDING) / height) as usize;
        let lines = |at: usize| {
            let most = match () {
                _ if !is_detailed(height) => 1,
                _ if all[at].is_in(&subject.focus()) => 12,
                _ => (room / 5).max(1),
            };
            statement(all[at]).map_or(1, |statement| statement.lines(width).len().min(most))
        };
        // The least telling are given up if even the bare rows do not fit.
        let (mut sorted, mut extra, mut folds);
        loop {
            sorted = points.clone();
            sorted.order();
            sorted.dedup();
            extra = sorted.iter().map(|&at| lines(at) - 1).collect::<Vec<_>>();
            let whole = sorted.last().map_or(0, |last| last + 1 - sorted[0]) + extra.iter().sum::<usize>();
            let fits =
                |gaps: &Vec<Range<usize>>| whole - gaps.iter().map(|it| it.len() - 1).sum::<usize>() <= room;
            let tries = [Vec::new()].into_iter().chain((0..=room / 4).rev().map(|rows| gaps(&sorted, rows)));
            folds = { tries }.find(fits);
            if folds.is_some() || points.len() <= 1 {
                break;
            }
            points.pop();
        }
        let mut folds = folds.unwrap_or_default();
        let is_far_apart = !folds.is_empty() && is_detailed(height);
        if !is_far_apart || request.state.unfolded == Some(subject.timeline.step()) {
            folds.clear();
        }
        // A selection is never hidden.
        if let Some(chosen) = position(all, &request.selection).filter(|_| !folds.is_empty())
            && let Some(at) = folds.iter().position(|fold| fold.contains(&chosen))
        {
            folds.insert(at, folds[at].start..chosen);
            folds[at + 1].start = chosen + 1;
            folds.retain(|fold| !fold.is_empty());
        }
        let mut excerpt = Excerpt::assemble(all, &sorted, &extra, &folds);
        excerpt.is_far_apart = is_far_apart;
        if let (Some(&first), Some(&last), Some(extra)) = (sorted.first(), sorted.last(), extra.last()) {
            let mut span = excerpt.place(first)..excerpt.place(last) + 1 + extra;
            if span.len() > room + 2 {
                span = excerpt.place(points[0])..excerpt.place(points[0] + 1);
            }
            let context = (room.saturating_sub(span.len()) / 2).min(CONTEXT);
            excerpt.span = span.start.saturating_sub(context)..span.end + context;
        }
        excerpt
    }

    /// Each of `points` is followed by its `extra` rows.
    fn assemble(all: &'a [Row], points: &[usize], extra: &[usize], folds: &[Range<usize>]) -> Excerpt<'a> {
        let mut excerpt = Excerpt {
            rows: Cow::Borrowed(all),
            points: points.iter().map(|&at| all[at]).collect(),
            span: 0..0,
            runs: vec![(0..all.len(), 0)],
            is_far_apart: false,
        };
        if folds.is_empty() && extra.iter().all(|&rows| rows == 0) {
            return excerpt;
        }
        let (mut rows, mut runs, mut done) = (Vec::with_capacity(all.len()), Vec::new(), 0);
        let mut copy = |rows: &mut Vec<Row>, end: usize, next: usize| {
            runs.push((done..end, rows.len()));
            rows.extend_from_slice(&all[done..end]);
            done = next;
        };
        let mut folds = folds.iter().peekable();
        for (&point, &extra) in points.iter().zip(extra) {
            while let Some(fold) = folds.next_if(|fold| fold.start < point) {
                copy(&mut rows, fold.start, fold.end);
                rows.push(Row::Fold(fold.len() as u32));
            }
            copy(&mut rows, point + 1, point + 1);
            rows.extend((1..=extra as u8).filter_map(|line| all[point].continued(line)));
        }
        copy(&mut rows, all.len(), all.len());
        (excerpt.rows, excerpt.runs) = (Cow::Owned(rows), runs);
        excerpt
    }

    /// Where a row of the function is here. A folded one is at its fold.
    pub fn place(&self, row: usize) -> usize {
        let (run, start) = &self.runs[self.runs.partition_point(|(run, _)| run.start <= row) - 1];
        start + row.min(run.end) - run.start
    }

    /// The step's rows, if the camera is to follow it and it has any.
    pub fn target(&self, subject: Subject<'_>) -> Option<Rect> {
        let Range { start, end } = self.span;
        (subject.follows_step() && start < end)
            .then(|| Rect::new(0.0, ROW * start as f64, 0.0, ROW * (end - start) as f64))
    }

    pub fn add_command(&self, scene: &mut Scene, subject: Subject<'_>) {
        let step = subject.timeline.step();
        if self.is_far_apart {
            let label =
                if subject.request.state.unfolded == Some(step) { "Fold rows" } else { "Unfold rows" };
            scene.command("u", label, Action::Change(Change::ToggleRows(step)));
        }
    }
}
