//! One look at every interval of a state: where each register lives, and the pressure on each bank.

use super::sheet::{HEADER, Side};
use crate::analysis::slots::Slot;
use crate::mir::VReg;
use crate::order::Order;
use crate::view::canvas::{CHOSEN_FRAME, Canvas, Ink, PANEL, RULE, STEP_FRAME};
use crate::view::listing::Row;
use crate::view::viewport::Viewport;
use crate::view::{Action, Anchor, Layer, Point, Rect};

const WIDTH: f64 = 56.0;
const BUCKETS: usize = 256;
/// Pressure is summed in parts of a register, since a subrange may hold half of one.
const PARTS: i32 = 16;
const INKS: [Ink; 4] = [Ink(10, "load v0"), Ink(10, "load v1"), Ink(10, "load v2"), Ink(10, "load v3")];

#[derive(Clone, Copy)]
pub struct Span {
    pub reg: VReg,
    pub start: Slot,
    pub end: Slot,
}

#[derive(Default)]
pub struct Survey {
    /// One for each register that is live somewhere.
    pub spans: Vec<Span>,
    /// For each bank, the most registers that are live after any row of each bucket.
    pub banks: Vec<(&'static str, Vec<u32>)>,
}

fn rows_per_bucket(rows: &[Row]) -> usize {
    rows.len().div_ceil(BUCKETS).max(1)
}

impl Survey {
    pub fn new(Side { function, live }: Side<'_>, rows: &[Row]) -> Survey {
        // Slots are 4 or more apart. Those of a dump may lie far apart, and then share an index.
        let shift = (2..31)
            .find(|shift| (live.slots.end().0 >> shift) as usize <= 16 * rows.len() + 65_536)
            .unwrap_or(31);
        let last = (live.slots.end().0 >> shift) as usize;
        let index = |slot: Slot| ((slot.0 >> shift) as usize).min(last);
        let tables = function.tables();
        let (mut spans, mut changes) = (Vec::new(), Vec::<(&'static str, Vec<i32>)>::new());
        for (reg, interval) in live.iter() {
            let segments = &interval.main.segments;
            spans.push(Span { reg, start: segments[0].start, end: segments[segments.len() - 1].end });
            let Some(pressure) = function.vregs[reg].class.and_then(|class| tables.class_pressure(class))
            else {
                continue;
            };
            let bank = changes.iter().position(|known| known.0 == pressure.bank).unwrap_or_else(|| {
                changes.push((pressure.bank, vec![0; last + 1]));
                changes.len() - 1
            });
            let (whole, all) = (i32::from(pressure.weight) * PARTS, function.lanes_of(reg));
            let share =
                |lanes: u64| whole * (lanes & all.0).count_ones() as i32 / all.0.count_ones().max(1) as i32;
            let parts = interval.subranges.iter().map(|sub| (&sub.range, share(sub.lanes.0)));
            for (range, weight) in parts.chain((!interval.has_subranges()).then_some((&interval.main, whole)))
            {
                for segment in &range.segments {
                    changes[bank].1[index(segment.start)] += weight;
                    changes[bank].1[index(segment.end)] -= weight;
                }
            }
        }
        changes.order_by(|&(bank, _)| bank);
        let peaks = |(bank, mut levels): (&'static str, Vec<i32>)| {
            (1..levels.len()).for_each(|at| levels[at] += levels[at - 1]);
            let peak = |rows: &[Row]| {
                rows.iter().filter_map(|row| row.slot(&live.slots)).map(|slot| levels[index(slot)]).max()
            };
            // A bucket with no slot, such as an erased row, keeps the level before it.
            let mut level = 0;
            let registers = |rows| {
                level = peak(rows).unwrap_or(level);
                level.unsigned_abs().div_ceil(PARTS as u32)
            };
            (bank, rows.chunks(rows_per_bucket(rows)).map(registers).collect())
        };
        Survey { spans, banks: changes.into_iter().map(peaks).collect() }
    }

    /// `marked` are the rows of the step and of the selection.
    pub fn minimap(
        &self,
        rows: &[Row],
        row_height: f64,
        viewport: &Viewport,
        marked: [Option<usize>; 2],
    ) -> Layer {
        let height = viewport.visible.height.min(viewport.extent.height);
        let scale = height / viewport.extent.height;
        let y = |row: usize| (HEADER + row_height * row.min(rows.len()) as f64) * scale;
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
            row.into_iter().for_each(|row| canvas.level(ink, (y(row) + y(row + 1)) / 2.0));
        }
        canvas.finish()
    }
}
