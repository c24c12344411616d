//! Trims a range to the reads that are left.
//!
//! Unlike building afresh, shrinking keeps every value where it is and only drops liveness. The range
//! is cut at block ends into pieces; a piece is kept up to its last read, or whole if a kept piece in
//! a successor needs what it passes on. That takes one walk, with no searching or sorting.

use super::PerBlock;
use super::build::Operands;
use super::tight::{Read, Tightness};
use super::{Range, Segment, Value};
use crate::graph::Graph;
use crate::mir::{Block, Function};
use crate::slots::Slot;
use crate::tables::LaneMask;

#[derive(Clone, Copy)]
struct Piece {
    /// Ends where the last read that is known so far needs it to.
    kept: Segment,
    old_end: Slot,
    /// Set until the predecessors are told that the piece, which starts with its block, is needed.
    enters: Option<Block>,
}

impl Piece {
    fn enter(&mut self) -> Option<(Block, Value)> {
        Some((self.enters.take()?, self.kept.value))
    }
}

#[derive(Clone)]
pub(super) struct Shrinker {
    tightness: Tightness,
    /// One register's reads, in order.
    reads: Vec<Read>,
    pieces: Vec<Piece>,
    /// The piece that leaves each block.
    exits: PerBlock<u32>,
    /// Blocks whose predecessors are still to be told, and the value that is needed of them.
    entered: Vec<(Block, Value)>,
}

impl Shrinker {
    pub fn new(function: &Function, graph: &Graph) -> Shrinker {
        Shrinker {
            tightness: Tightness::new(function, graph),
            reads: Vec::new(),
            pieces: Vec::new(),
            exits: PerBlock::default(),
            entered: Vec::new(),
        }
    }

    /// The register's mentions must be in layout order.
    pub fn prepare(&mut self, operands: Operands<'_>) {
        self.reads.clear();
        for (mention, operand) in operands.iter() {
            if let Some(block) = operands.function.block_of(mention.inst).filter(|_| operand.reads()) {
                let (slot, lanes) = (operands.slots.of(mention.inst), operands.lanes_read(operand));
                self.reads.push(Read { slot, lanes, place: self.tightness.place(block) });
            }
        }
    }

    /// `lanes` is `None` for the main range.
    pub fn shrink(&mut self, range: &mut Range, lanes: Option<LaneMask>, operands: Operands<'_>) {
        if !self.tightness.holds(range, lanes, &self.reads, operands.slots) {
            self.trim(range, lanes, operands);
        } else if cfg!(debug_assertions) {
            let mut trimmed = range.clone();
            self.trim(&mut trimmed, lanes, operands);
            assert_eq!(*range, trimmed, "the range was proved tight");
        }
    }

    fn trim(&mut self, range: &mut Range, lanes: Option<LaneMask>, operands: Operands<'_>) {
        let every_def_starts_a_piece = self.cut_into_pieces(range, lanes, operands);
        while let Some((block, needed)) = self.entered.pop() {
            let is_phi = range.def(needed) == operands.slots.block_start(block);
            for exit in operands.function.predecessors(block).iter().filter_map(|&pred| self.exits.get(pred))
            {
                let piece = &mut self.pieces[exit as usize];
                piece.kept.end = piece.old_end;
                // A join can leave the wrong value in a block that it only passes through.
                if !is_phi && piece.enters.is_some() && range.def(piece.kept.value) != piece.kept.start {
                    piece.kept.value = needed;
                }
                self.entered.extend(piece.enter());
            }
        }
        range.segments.clear();
        for Piece { kept, .. } in self.pieces.iter().filter(|piece| piece.kept.start < piece.kept.end) {
            match range.segments.last_mut() {
                Some(last) if last.end == kept.start && last.value == kept.value => last.end = kept.end,
                _ => range.segments.push(*kept),
            }
        }
        if !every_def_starts_a_piece {
            range.live_defs().collect::<Vec<_>>().into_iter().for_each(|(value, def)| {
                range.add(Segment { start: def, end: def.dead(), value });
            });
        }
    }

    fn cut_into_pieces(&mut self, range: &Range, lanes: Option<LaneMask>, operands: Operands<'_>) -> bool {
        let slots = operands.slots;
        self.pieces.clear();
        self.exits.clear();
        let (mut reads, mut defs_seen, mut current) = (&self.reads[..], 0, None);
        for segment in &range.segments {
            let (mut start, def) = (segment.start, range.def(segment.value));
            while start < segment.end {
                let block = *current.insert(slots.block_from(current, start));
                let old_end = segment.end.min(slots.block_end(block)).min(if def > start {
                    def
                } else {
                    Slot::INVALID
                });
                defs_seen += usize::from(start == def);
                let block_start = slots.block_start(block);
                // An erased copy can leave a value that resumes in mid-block. Its reads need the gap too.
                let resumes = start != def && start != block_start;
                let mut piece =
                    self.pieces.pop_if(|last| resumes && last.old_end > block_start).unwrap_or_else(|| {
                        let start = if resumes { block_start } else { start };
                        let end = if start == def { def.dead() } else { start };
                        let enters = (start == block_start).then_some(block);
                        Piece { kept: Segment { start, end, value: segment.value }, old_end, enters }
                    });
                piece.old_end = old_end;
                while let Some((&Read { slot, lanes: read, .. }, rest)) =
                    reads.split_first().filter(|(read, _)| read.slot < old_end)
                {
                    if slot >= start && lanes.is_none_or(|lanes| lanes.overlaps(read)) {
                        piece.kept.end = slot.reg().min(old_end);
                        self.entered.extend(piece.enter());
                    }
                    reads = rest;
                }

                if old_end == slots.block_end(block) {
                    self.exits.set(block, self.pieces.len() as u32);
                }
                self.pieces.push(piece);
                start = if old_end > start { old_end } else { segment.end };
            }
        }
        defs_seen == range.live_defs().count()
    }
}
