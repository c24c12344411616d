//! Where each register lives, and how much of each register file is live at each slot.
//!
//! Looking at every interval takes longer than a step may, so only those that changed are counted anew.

use std::rc::Rc;

use crate::analysis::live::Interval;
use crate::analysis::slots::Slot;
use crate::compile::RegisterFiles;
use crate::mir::{VReg, VRegData};
use crate::paged::Paged;
use crate::sheet::Side;
use crate::tables::LaneMask;

#[derive(Clone, Copy)]
pub struct Span {
    pub reg: VReg,
    pub start: Slot,
    pub end: Slot,
}

#[derive(Clone, Default)]
pub struct Spans {
    by_reg: Vec<Option<Span>>,
    /// Of the registers that are live somewhere.
    pub count: usize,
}

impl Spans {
    pub fn only_counted(&self) -> Spans {
        Spans { by_reg: Vec::new(), count: self.count }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Span> {
        self.by_reg.iter().flatten()
    }

    fn set(&mut self, reg: usize, span: Option<Span>) {
        self.by_reg.resize(self.by_reg.len().max(reg + 1), None);
        let old = std::mem::replace(&mut self.by_reg[reg], span);
        self.count = self.count + usize::from(span.is_some()) - usize::from(old.is_some());
    }
}

pub struct Bank {
    pub name: &'static str,
    /// By how many `PARTS` the pressure changes at each index.
    pub changes: Vec<i32>,
    /// The number of live registers that are counted.
    pub members: i32,
}

#[derive(Default)]
pub struct Tally {
    pub spans: Rc<Spans>,
    pub banks: Vec<Bank>,
    /// Slots are 4 or more apart. Those of a dump may lie far apart, and then share an index.
    shift: u32,
    last_index: usize,
    files: Option<RegisterFiles>,
    /// What is counted.
    intervals: Paged<VReg, Interval>,
    vregs: Paged<VReg, VRegData>,
}

impl Tally {
    pub fn update(&mut self, Side { function, live }: Side<'_>) {
        let (end, room) = (live.slots.end().0, 16 * (function.insts.len() + function.blocks.len()) + 65_536);
        let shift = (2..31).find(|shift| (end >> shift) as usize <= room).unwrap_or(31);
        let last_index = (end >> shift) as usize;
        let files = self.files.take().filter(|files| std::ptr::eq(files.tables, function.tables()));
        if (shift, last_index) != (self.shift, self.last_index) || files.is_none() {
            *self = Tally { shift, last_index, ..Tally::default() };
        }
        let files = files.unwrap_or_else(|| RegisterFiles::new(&function.target));
        let (intervals, vregs) = (live.table(), &function.vregs);
        let old_intervals = std::mem::replace(&mut self.intervals, intervals.clone());
        let old_vregs = std::mem::replace(&mut self.vregs, vregs.clone());
        let mut is_done = vec![false; old_intervals.len().max(intervals.len())];
        for reg in intervals.unshared_keys(&old_intervals).chain(vregs.unshared_keys(&old_vregs)) {
            let at = reg.as_u32() as usize;
            // Most of a page that is not shared is still the same, and comparing is faster than counting twice.
            let is_same = || old_vregs[reg].class == vregs[reg].class && old_intervals[reg] == intervals[reg];
            if is_done.get_mut(at).is_some_and(|is_done| !std::mem::replace(is_done, true)) && !is_same() {
                self.count(&files, &old_vregs[reg], &old_intervals[reg], -1);
                self.count(&files, &vregs[reg], &intervals[reg], 1);
                let segments = &intervals[reg].main.segments;
                let ends = segments.first().zip(segments.last());
                let span = ends.map(|(first, last)| Span { reg, start: first.start, end: last.end });
                Rc::make_mut(&mut self.spans).set(at, span);
            }
        }
        self.files = Some(files);
    }

    pub fn index(&self, slot: Slot) -> usize {
        ((slot.0 >> self.shift) as usize).min(self.last_index)
    }

    fn count(&mut self, files: &RegisterFiles, reg: &VRegData, interval: &Interval, sign: i32) {
        let Some(class) = reg.class.filter(|_| !interval.main.is_empty()) else { return };
        let Some(footprint) = files.footprint(class) else { return };
        let name = files.names[footprint.file];
        let bank = self.banks.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.banks.push(Bank { name, changes: vec![0; self.last_index + 1], members: 0 });
            self.banks.len() - 1
        });
        self.banks[bank].members += sign;
        let (whole, all) = (sign * footprint.parts(LaneMask::ALL) as i32, files.tables.class_lanes(class).0);
        let share = |lanes: u64| whole * (lanes & all).count_ones() as i32 / all.count_ones().max(1) as i32;
        let parts = interval.subranges.iter().map(|sub| (&sub.range, share(sub.lanes.0)));
        for (range, weight) in parts.chain((!interval.has_subranges()).then_some((&interval.main, whole))) {
            for segment in &range.segments {
                let (start, end) = (self.index(segment.start), self.index(segment.end));
                self.banks[bank].changes[start] += weight;
                self.banks[bank].changes[end] -= weight;
            }
        }
    }
}
