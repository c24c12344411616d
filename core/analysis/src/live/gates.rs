//! Lets a search for a value leap over a long run of blocks in which the register is not named.
//!
//! A gate is a block that every edge from above it in the layout to it or below leads to, and over which no edge
//! leads back. Most blocks between two statements outside loops are gates. If every block between two gates leads
//! to the second, a value that is needed there and not defined between them is needed in all those blocks.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::dominators::Dominators;
use crate::mir::{Block, Function};
use crate::slots::{Slot, Slots};

/// Walking so few blocks is as quick. Their order in a search would also matter, were they under five.
const SHORTEST_LEAP: usize = 8;

#[derive(Default)]
pub(super) struct Gates {
    /// Of the gates, in the layout.
    places: Vec<usize>,
    /// For a gate, which of `places` a leap from it may end at.
    landings: SecondaryMap<Block, Range<u32>>,
}

impl Gates {
    pub fn new(function: &Function, dominators: &Dominators) -> Gates {
        let (layout, mut gates) = (&function.layout, Gates::default());
        if layout.len() <= SHORTEST_LEAP {
            return gates;
        }
        let mut place_of = SecondaryMap::<Block, usize>::with_capacity(function.blocks.len());
        layout.iter().enumerate().for_each(|(place, &block)| place_of[block] = place);
        // By how much the number of edges that rule a place out differs from that of the place above.
        let mut changes = vec![0i32; layout.len() + 1];
        for (to, &block) in layout.iter().enumerate() {
            for from in function.predecessors(block).iter().map(|&from| place_of[from]) {
                let (first, end) = if from < to { (from + 1, to) } else { (to + 1, from + 1) };
                changes[first] += 1;
                changes[end] -= 1;
            }
        }
        let (mut spanning, mut first) = (0, 0);
        let (mut leads_on, mut work) = (vec![false; layout.len()], Vec::new());
        for (place, &gate) in layout.iter().enumerate() {
            spanning += changes[place];
            if spanning != 0 {
                continue;
            }
            let (between, own) =
                (gates.places.last().copied().unwrap_or(0)..place, gates.places.len() as u32);
            work.push(gate);
            while let Some(block) = work.pop() {
                work.extend(function.predecessors(block).iter().filter(|&&from| {
                    between.contains(&place_of[from])
                        && !std::mem::replace(&mut leads_on[place_of[from]], true)
                }));
            }
            if !between
                .into_iter()
                .all(|place| leads_on[place] && dominators.is_reachable(layout[place].as_u32()))
            {
                first = own;
            }
            gates.landings[gate] = first..own;
            gates.places.push(place);
        }
        gates
    }

    /// The places from the highest gate that a search can leap to from `block`, up to `block`. `last_event` gives
    /// the slot from which on nothing happens to the register.
    #[inline]
    pub fn leap(
        &self,
        block: Block,
        layout: &[Block],
        slots: &Slots,
        last_event: impl FnOnce() -> Slot,
    ) -> Option<Range<usize>> {
        let Range { start, end } = Some(self.landings[block].clone()).filter(|it| !it.is_empty())?;
        let (landings, own, quiet_from) =
            (&self.places[start as usize..end as usize], self.places[end as usize], last_event());
        let &top =
            landings.get(landings.partition_point(|&place| slots.block_start(layout[place]) < quiet_from))?;
        Some(top..own).filter(|leap| leap.len() >= SHORTEST_LEAP)
    }
}
