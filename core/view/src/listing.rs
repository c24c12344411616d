//! A function as a list of rows, so that a picture can start drawing anywhere in it.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::snapshot::Snapshot;
use super::{Selection, code};
use crate::analysis::live::LiveIntervals;
use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Block, Inst};
use crate::pass::CodeRef;
use crate::sorting::Sorting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    Label(Block),
    Inst(Inst),
    /// What the current step removed, where it stood.
    Erased(Inst),
    /// A slot that a dump's intervals mention, but whose instruction it does not show.
    Bare(Slot),
    /// A further line of the instruction above, counted from 1.
    Continued {
        inst: Inst,
        is_erased: bool,
        line: u8,
    },
    /// Stands for so many rows.
    Fold(u32),
}

impl Row {
    pub fn inst(self) -> Option<Inst> {
        match self {
            Row::Inst(inst) | Row::Erased(inst) => Some(inst),
            Row::Label(_) | Row::Bare(_) | Row::Continued { .. } | Row::Fold(_) => None,
        }
    }

    pub fn continued(self, line: u8) -> Option<Row> {
        Some(Row::Continued { inst: self.inst()?, is_erased: matches!(self, Row::Erased(_)), line })
    }

    /// The row in which its text begins, and which line of that text it has.
    pub fn head(self) -> (Row, usize) {
        match self {
            Row::Continued { inst, is_erased: true, line } => (Row::Erased(inst), line.into()),
            Row::Continued { inst, line, .. } => (Row::Inst(inst), line.into()),
            _ => (self, 0),
        }
    }

    pub fn slot(self, slots: &Slots) -> Option<Slot> {
        match self {
            Row::Label(block) => {
                Some(slots.block_start(block)).filter(|&start| start != slots.block_end(block))
            }
            Row::Inst(inst) | Row::Erased(inst) => Some(slots.of(inst)).filter(|&slot| slot != Slot::INVALID),
            Row::Bare(slot) => Some(slot),
            Row::Continued { .. } | Row::Fold(_) => None,
        }
    }

    pub fn selection(self) -> Selection {
        match self {
            Row::Label(block) => Selection::of_block(block),
            Row::Inst(inst) | Row::Erased(inst) | Row::Continued { inst, .. } => Selection::of_inst(inst),
            Row::Fold(_) => Selection::default(),
            Row::Bare(slot) => Selection { slot: Some(slot), ..Selection::default() },
        }
    }

    pub fn is_in(self, selection: &Selection) -> bool {
        match self {
            Row::Label(block) => selection.inst.is_none() && selection.block == Some(block),
            Row::Inst(inst) | Row::Erased(inst) => selection.inst == Some(inst),
            Row::Bare(slot) => selection.slot.is_some_and(|chosen| chosen.same_inst(slot)),
            Row::Continued { .. } | Row::Fold(_) => false,
        }
    }
}

/// The first of `rows` that is selected.
pub fn position(rows: &[Row], selection: &Selection) -> Option<usize> {
    match *selection {
        Selection { inst: None, block: None, slot: None, .. } => None,
        // The usual case, in a loop that is several times as fast.
        Selection { inst: inst @ Some(_), slot: None, .. } => rows.iter().position(|row| row.inst() == inst),
        _ => rows.iter().position(|row| row.is_in(selection)),
    }
}

#[derive(Default)]
pub struct Listing {
    pub rows: Vec<Row>,
    /// In layout order, each with the rows that follow its label.
    pub blocks: Vec<(Block, Range<usize>)>,
    /// For machine code: what was listed, and the blocks that show erased ones.
    basis: Option<(Snapshot, Vec<Block>)>,
    pub lists_debug: bool,
}

impl Listing {
    pub fn new(code: CodeRef<'_>, lists_debug: bool) -> Listing {
        Listing::default().updated(code, None, lists_debug)
    }

    /// Lists only the blocks anew that differ. `before` is the code that a step turned into `code`.
    pub fn updated(&self, code: CodeRef<'_>, before: Option<CodeRef<'_>>, lists_debug: bool) -> Listing {
        let shrunk = before.map(|before| code::shrunk_blocks(before, code)).unwrap_or_default();
        let erased =
            before.map(|before| erased_after(before, code, &shrunk, lists_debug)).unwrap_or_default();
        let mut kept =
            if lists_debug == self.lists_debug { self.unchanged_rows(code) } else { SecondaryMap::new() };
        shrunk.iter().for_each(|&block| kept[block] = None);
        let push = |rows: &mut Vec<Row>, row: Row| {
            rows.push(row);
            if let Some(erased) = erased.get(&row) {
                rows.extend(erased);
            }
        };
        let (mut rows, mut blocks) = (Vec::with_capacity(self.rows.len() + 16), Vec::new());
        for block in code::blocks(code) {
            let start = rows.len() + 1;
            push(&mut rows, Row::Label(block));
            match kept[block] {
                Some(kept) => rows.extend_from_slice(kept),
                None => each_listed(code, block, lists_debug, &mut |inst| push(&mut rows, Row::Inst(inst))),
            }
            blocks.push((block, start..rows.len()));
        }
        let basis = code.machine().map(|function| (Snapshot::of(function), shrunk));
        Listing { rows, blocks, basis, lists_debug }
    }

    /// Moves each erased row below the new ones that have earlier slots.
    pub fn order_by_slot(&mut self, before: &Slots, after: &Slots) {
        let shrunk = self.basis.as_ref().map_or(&[][..], |(_, shrunk)| shrunk);
        for (_, rows) in self.blocks.iter().filter(|(block, _)| shrunk.binary_search(block).is_ok()) {
            let rows = &mut self.rows[rows.clone()];
            for mut at in (0..rows.len()).rev() {
                while let [erased @ Row::Erased(_), next @ Row::Inst(_), ..] = rows[at..]
                    && next.slot(before).is_none()
                    && next.slot(after).is_some_and(|slot| Some(slot) < erased.slot(before))
                {
                    rows.swap(at, at + 1);
                    at += 1;
                }
            }
        }
    }

    /// For each block, its rows if they are also those of `code`.
    fn unchanged_rows(&self, code: CodeRef<'_>) -> SecondaryMap<Block, Option<&[Row]>> {
        let mut kept = SecondaryMap::new();
        let Some(((old, shrunk), function)) = self.basis.as_ref().zip(code.machine()) else {
            return kept;
        };
        let changed = old.changed_blocks(function);
        for (block, rows) in self.blocks.iter().filter(|(block, _)| !changed.contains(*block)) {
            kept[*block] = Some(&self.rows[rows.clone()]);
        }
        shrunk.iter().for_each(|&block| kept[block] = None);
        kept
    }

    /// The rows of `code`, with one more for each slot that only the intervals of its dump know.
    pub fn rows_of_dump(code: CodeRef<'_>, given: &LiveIntervals, lists_debug: bool) -> Vec<Row> {
        let subranges = given.iter().flat_map(|(_, interval)| &interval.subranges).map(|sub| &sub.range);
        let ranges = given.iter().map(|(_, interval)| &interval.main).chain(subranges);
        let segments = ranges.flat_map(|range| &range.segments);
        let mut bare: Vec<Slot> = segments.flat_map(|it| [it.start.base(), it.end.base()]).collect();
        bare.order();
        bare.dedup();
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for row in Listing::new(code, lists_debug).rows {
            shown.extend(row.slot(&given.slots));
            rows.push((shown.last().copied().unwrap_or(Slot(0)), row));
        }
        shown.order();
        bare.retain(|slot| shown.binary_search(slot).is_err());
        rows.extend(bare.into_iter().map(|slot| (slot, Row::Bare(slot))));
        rows.order_by_key(|&(slot, _)| slot);
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

fn each_listed(code: CodeRef<'_>, block: Block, lists_debug: bool, visit: &mut dyn FnMut(Inst)) {
    code::each_inst(code, block, |inst| {
        if lists_debug || !code::is_debug(code, inst) {
            visit(inst);
        }
    });
}

/// The erased instructions, by the row that they followed.
fn erased_after(
    before: CodeRef<'_>,
    after: CodeRef<'_>,
    blocks: &[Block],
    lists_debug: bool,
) -> FxHashMap<Row, Vec<Row>> {
    let mut erased: FxHashMap<Row, Vec<Row>> = FxHashMap::default();
    for &block in blocks {
        let mut survivor = Row::Label(block);
        each_listed(before, block, lists_debug, &mut |inst| match code::block_of(after, inst) {
            Some(now) if now == block => survivor = Row::Inst(inst),
            Some(_) => {}
            None => erased.entry(survivor).or_default().push(Row::Erased(inst)),
        });
    }
    erased
}
