//! The pressure on each register file, and the minimap that shows it.

use std::rc::Rc;

use super::HEADER;
use super::tally::{Bank, Spans, Tally};
use crate::analysis::slots::Slots;
use crate::canvas::{CHOSEN_FRAME, Canvas, Ink, PANEL, RULE, STEP_FRAME};
use crate::compile::PARTS;
use crate::excerpt::Excerpt;
use crate::listing::Row;
use crate::sheet::ROW;
use crate::sorting::Sorting;
use crate::viewport::Viewport;
use crate::{Action, Anchor, Layer, Point, Rect};

const WIDTH: f64 = 56.0;
const BUCKETS: usize = 256;
const INKS: [Ink; 4] = [Ink(10, "load v0"), Ink(10, "load v1"), Ink(10, "load v2"), Ink(10, "load v3")];

#[derive(Default)]
pub struct Pressure {
    pub spans: Rc<Spans>,
    /// For each bank, the most registers that are live after any row of each bucket.
    pub banks: Vec<(&'static str, Vec<u32>)>,
}

fn rows_per_bucket(rows: &[Row]) -> usize {
    rows.len().div_ceil(BUCKETS).max(1)
}

/// A bucket has its first and last index. One with no slot, such as an erased row, keeps the peak before it.
fn peaks(bank: &Bank, buckets: &[Option<(usize, usize)>]) -> Vec<u32> {
    let (mut summed, mut level, mut peak) = (0, 0, 0);
    let mut rise_to = |index: usize| {
        let mut highest = level;
        for change in bank.changes.get(summed..=index).unwrap_or_default() {
            level += change;
            highest = highest.max(level);
        }
        summed = summed.max(index + 1);
        highest
    };
    let of_bucket = |&bucket: &Option<(usize, usize)>| {
        if let Some((first, last)) = bucket {
            rise_to(first);
            peak = rise_to(last);
        }
        i32::unsigned_abs(peak).div_ceil(PARTS)
    };
    buckets.iter().map(of_bucket).collect()
}

impl Pressure {
    pub fn new(tally: &Tally, slots: &Slots, rows: &[Row]) -> Pressure {
        let ends = |rows: &[Row]| {
            let mut indices = rows.iter().filter_map(|row| row.slot(slots)).map(|slot| tally.index(slot));
            indices.next().map(|first| (first, indices.next_back().unwrap_or(first)))
        };
        let buckets: Vec<_> = rows.chunks(rows_per_bucket(rows)).map(ends).collect();
        let banks = tally.banks.iter().filter(|bank| bank.members > 0);
        let mut banks: Vec<_> = banks.map(|bank| (bank.name, peaks(bank, &buckets))).collect();
        banks.order_by_key(|&(name, _)| name);
        Pressure { spans: tally.spans.clone(), banks }
    }

    /// `marked` are the excerpt's rows of the step and of the selection.
    pub fn minimap(
        &self,
        rows: &[Row],
        excerpt: &Excerpt<'_>,
        viewport: &Viewport,
        marked: [Option<usize>; 2],
    ) -> Layer {
        let height = viewport.visible.height.min(viewport.extent.height);
        let scale = height / viewport.extent.height;
        let top = |row: usize| (HEADER + ROW * viewport.zoom * row as f64) * scale;
        let y = |row: usize| top(excerpt.place(row));
        let mut canvas = Canvas::new(Anchor::Corner, Rect::new(0.0, 0.0, WIDTH, height));
        canvas.rect(PANEL, canvas.area());
        let (width, per_bucket) = (WIDTH / self.banks.len() as f64, rows_per_bucket(rows));
        for (position, (bank, peaks)) in self.banks.iter().enumerate() {
            let (left, most) = (width * position as f64, peaks.iter().copied().max().unwrap_or(0));
            let mut outline = vec![Point::new(left, y(rows.len())), Point::new(left, y(0))];
            for (bucket, &peak) in peaks.iter().enumerate() {
                let x = left + (width - 2.0) * f64::from(peak) / f64::from(most.max(1));
                outline.extend([bucket, bucket + 1].map(|bucket| Point::new(x, y(bucket * per_bucket))));
            }
            canvas.polygon(INKS[position % INKS.len()], &outline);
            canvas.upright(RULE, left);
            canvas.turned_text(
                "small",
                Point::new(left + width / 2.0, HEADER - 4.0),
                &format!("{bank} ≤{most}"),
            );
        }
        for (bucket, first) in (0..rows.len()).step_by(per_bucket).enumerate() {
            let area = Rect::new(0.0, y(first), WIDTH, y(first + per_bucket) - y(first));
            canvas.spot(area, Action::Select(rows[first].selection()), || {
                let levels =
                    self.banks.iter().map(|(bank, peaks)| format!("\n{bank}: {} live", peaks[bucket]));
                "Register pressure".to_owned() + &levels.collect::<String>()
            });
        }
        for (row, ink) in marked.into_iter().zip([STEP_FRAME, CHOSEN_FRAME]) {
            row.into_iter().for_each(|row| canvas.level(ink, (top(row) + top(row + 1)) / 2.0));
        }
        canvas.finish()
    }
}
