//! A quick proof that a range is as short as its reads allow.
//!
//! A join asks for every range of a register to be shrunk, and nearly all of them have nothing to lose.
//! Such a range is needed up to each end: by a read, or by a successor that needs it in turn. A sweep
//! over its blocks in postorder shows that, with few branches to mispredict. A failed proof means nothing.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::Range;
use crate::graph::Graph;
use crate::mir::{Block, Function};
use crate::slots::{Slot, Slots};
use crate::tables::LaneMask;

/// Each sweep gets round one more loop. Beyond so many, shrinking is quicker.
const MOST_SWEEPS: usize = 8;

/// In place of a value's number: the block takes whatever arrives, since it has a PHI or no use for it.
const ANY: u32 = u32::MAX;
/// In place of a value's number: nothing is known to suit the block.
const UNKNOWN: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub slot: Slot,
    /// Those whose subranges it needs.
    pub lanes: LaneMask,
    /// Of its block, in the layout.
    pub place: u32,
}

/// The edges between places in the layout. Two made-up places come last: one stands for a missing
/// successor, and one for more than two.
struct Edges {
    places: SecondaryMap<Block, u32>,
    successors: Vec<[u32; 2]>,
    /// The places in postorder, and the rank of each in that.
    postorder: Vec<u32>,
    ranks: Vec<u32>,
}

/// What the range holds at the start of a block.
#[derive(Clone, Copy)]
struct Entry {
    value: u32,
    is_needed: bool,
    /// The same segment also leaves the block.
    passes: bool,
}

const NOT_LIVE: Entry = Entry { value: ANY, is_needed: false, passes: false };

/// The places of the blocks that a segment touches.
#[derive(Clone)]
struct Span {
    value: u32,
    entered: std::ops::Range<usize>,
    left: std::ops::Range<usize>,
}

#[derive(Clone)]
pub(super) struct Tightness {
    edges: Arc<Edges>,
    entries: Vec<Entry>,
    spans: Vec<Span>,
    /// A bit for the rank of each block that the range leaves, until a need for that is shown.
    waiting: Vec<u64>,
}

impl Tightness {
    pub fn new(function: &Function, graph: &Graph) -> Tightness {
        let (mut places, count) = (SecondaryMap::new(), function.layout.len() as u32);
        function.layout.iter().zip(0..).for_each(|(&block, place)| places[block] = place);
        let successors_of = |&block: &Block| match function.blocks[block].successors[..] {
            [] => [count; 2],
            [only] => [places[only.block], count],
            [first, second] => [places[first.block], places[second.block]],
            _ => [count + 1; 2],
        };
        let successors = function.layout.iter().map(successors_of).collect();
        let mut ranks = vec![count; function.layout.len()];
        let mut postorder = graph.postorder();
        postorder.iter_mut().for_each(|node| *node = places[Block::from_u32(*node)]);
        postorder.iter().for_each(|&place| ranks[place as usize] = 0);
        postorder.extend((0..count).filter(|&place| ranks[place as usize] != 0));
        postorder.iter().zip(0..).for_each(|(&place, rank)| ranks[place as usize] = rank);
        let mut entries = vec![NOT_LIVE; function.layout.len() + 1];
        entries.push(Entry { value: UNKNOWN, ..NOT_LIVE });
        Tightness {
            edges: Arc::new(Edges { places, successors, postorder, ranks }),
            entries,
            spans: Vec::new(),
            waiting: vec![0; function.layout.len() / 64 + 1],
        }
    }

    pub fn place(&self, block: Block) -> u32 {
        self.edges.places[block]
    }

    /// True only if shrinking would change nothing. `reads` are in order, and `lanes` is `None` for the
    /// main range.
    pub fn holds(&mut self, range: &Range, lanes: Option<LaneMask>, reads: &[Read], slots: &Slots) -> bool {
        let (is_main, lanes) = (lanes.is_none(), lanes.unwrap_or(LaneMask::ALL));
        let counts = |read: &Read| is_main | lanes.overlaps(read.lanes);
        let mut holds = self.ends_are_needed(range, reads, counts, slots);
        if holds && self.spans.iter().any(|span| !span.left.is_empty()) {
            for read in reads {
                let entry = &mut self.entries[read.place as usize];
                entry.is_needed |= entry.passes & counts(read);
            }
            holds = self.exits_are_needed();
        }
        for span in self.spans.drain(..) {
            self.entries[span.entered].fill(NOT_LIVE);
        }
        holds
    }

    /// Checks the ends that lie inside blocks, and fills in `entries` and `spans`.
    fn ends_are_needed(
        &mut self,
        range: &Range,
        mut reads: &[Read],
        counts: impl Fn(&Read) -> bool,
        slots: &Slots,
    ) -> bool {
        let places = &self.edges.places;
        let (mut defs_seen, mut previous) = (0, None);
        for segment in &range.segments {
            let (start, end, value) = (segment.start, segment.end, segment.value.as_u32());
            let (def, first, last) =
                (range.def(segment.value), slots.block_at(start), slots.block_at(end.just_before()));
            let (enters, leaves) = (start == slots.block_start(first), end == slots.block_end(last));
            // A PHI value can flow backwards, into the blocks laid out just before its own.
            let holds_def = (start..end).contains(&def);
            let phi = (holds_def && def.is_block())
                .then(|| slots.block_at(def))
                .filter(|&home| slots.block_start(home) == def);
            let starts_well = start == def || (enters && (!holds_def || phi.is_some()));
            if !starts_well || start >= end || previous.replace((end, value)) == Some((start, value)) {
                return false;
            }
            defs_seen += usize::from(holds_def);

            let ends_at_read = !leaves && start <= end.base() && !end.is_block() && !end.is_dead() && {
                reads = &reads[reads.iter().take_while(|read| read.slot < end.base()).count()..];
                reads.iter().take_while(|read| read.slot == end.base()).any(&counts)
            };
            let is_dead_def = start == def && end == def.dead();
            if !(leaves || ends_at_read || is_dead_def) {
                return false;
            }

            let (first, last) = (places[first] as usize, places[last] as usize);
            let entered = first + usize::from(!enters)..last + 1;
            self.entries[entered.clone()].fill(Entry { value, is_needed: false, passes: true });
            if !leaves && !entered.is_empty() {
                self.entries[last] = Entry { value, is_needed: ends_at_read, passes: false };
            }
            if let Some(home) = phi {
                self.entries[places[home] as usize].value = ANY;
            }
            self.spans.push(Span { value, entered, left: first..last + usize::from(leaves) });
        }
        defs_seen == range.live_defs().count()
    }

    fn exits_are_needed(&mut self) -> bool {
        let Edges { successors, postorder, ranks, .. } = &*self.edges;
        let (entries, waiting) = (&mut self.entries[..], &mut self.waiting[..]);
        let (mut all_suit, mut first_word, mut last_word) = (true, waiting.len(), 0);
        for span in &self.spans {
            for place in span.left.clone() {
                let [a, b] = successors[place];
                let (a, b) = (entries[a as usize].value, entries[b as usize].value);
                all_suit &= ((a == span.value) | (a == ANY)) & ((b == span.value) | (b == ANY));
                let rank = ranks[place] as usize;
                waiting[rank / 64] |= 1 << (rank % 64);
                (first_word, last_word) = (first_word.min(rank / 64), last_word.max(rank / 64));
            }
        }
        let words = first_word.min(last_word)..last_word + 1;
        for _ in 0..MOST_SWEEPS {
            let mut unproved = 0;
            for word in words.clone() {
                let (mut bits, mut left) = (waiting[word], 0);
                while bits != 0 {
                    let bit = bits.trailing_zeros();
                    let place = postorder[word * 64 + bit as usize] as usize;
                    let [a, b] = successors[place];
                    let is_needed = entries[a as usize].is_needed | entries[b as usize].is_needed;
                    let entry = &mut entries[place];
                    entry.is_needed |= is_needed & entry.passes;
                    (bits, left) = (bits & (bits - 1), left | u64::from(!is_needed) << bit);
                }
                (waiting[word], unproved) = (left, unproved | left);
            }
            if unproved == 0 {
                return all_suit;
            }
        }
        waiting[words].fill(0);
        false
    }
}
