//! Extends a range to a use, adding PHI values where different values meet.
//!
//! The search runs backwards from the use until each path ends in a value, or at a point where the
//! lanes become undefined (an `undef` def of other lanes). If one value is found, it fills the
//! blocks between. Otherwise values flow down the dominator tree until nothing changes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::PerBlock;
use super::gates::Gates;
use super::{Range, Segment, Value};
use crate::dominators::Dominators;
use crate::graph::Graph;
use crate::ids::sort_distinct;
use crate::mir::{Block, Function};
use crate::slots::{Slot, Slots};

/// What a range holds at the end of a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Exit {
    /// Whatever enters the block, which is not known yet.
    #[default]
    Passes,
    Undefined,
    Holds(Value),
}

/// What extension reads.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub function: &'a Function,
    pub slots: &'a Slots,
    /// Sorted slots at which the range's lanes become undefined.
    pub undefs: &'a [Slot],
}

/// A block that needs a value on entry, and how far into the block.
struct Needy {
    block: Block,
    /// The immediate one, or the top of the leap that ends here.
    dominator: Option<u32>,
    until: Option<Slot>,
    value: Option<Value>,
    has_phi: bool,
}

/// Remembers what it learnt of one range, until `forget`.
#[doc(alias = "LiveRangeCalc")]
#[derive(Clone)]
pub(super) struct Extender {
    pub graph: Arc<Graph>,
    pub dominators: Arc<Dominators>,
    gates: Arc<Gates>,
    /// The function's own predecessors, packed: a long search would miss the cache at each of its blocks.
    edges: Arc<Graph>,
    /// LLVM 22 takes a block that undefines the lanes anywhere to lack them on entry too, and so can
    /// miss a read earlier in that block. False mends that.
    pub shares_llvm_fault: bool,
    exits: PerBlock<Exit>,
    defined_on_entry: PerBlock<bool>,
    visited: PerBlock<()>,
    searched: Vec<Block>,
    /// The places in the layout of further blocks that need a value on entry, and have no `exits`.
    leaps: Vec<std::ops::Range<usize>>,
    /// False once a searched block is left without a value. Later searches stop at that block.
    may_leap: bool,
    filling: Vec<Segment>,
}

impl Inputs<'_> {
    fn undefines(self, start: Slot, end: Slot) -> bool {
        self.undefs.get(self.undefs.partition_point(|&undef| undef < start)).is_some_and(|&undef| undef < end)
    }

    /// From this slot on, the range is not live above `block`, and nothing undefines it there or in `block`.
    fn last_event(self, range: &Range, block: Block) -> Slot {
        let (start, end) = (self.slots.block_start(block), self.slots.block_end(block));
        let live =
            range.last_between(Slot(0), start).map_or(Slot(0), |position| range.segments[position].end);
        let undef = self.undefs[..self.undefs.partition_point(|&undef| undef < end)].last();
        undef.map_or(live, |undef| live.max(undef.dead()))
    }

    /// Lengthens the last segment in the block that starts at `start` so that it reaches `goal`.
    #[inline]
    fn reach_within(self, range: &mut Range, start: Slot, goal: Slot) -> Exit {
        if range.is_empty() {
            return Exit::Passes;
        }
        let Some(position) = range.last_between(start, goal) else {
            return if self.undefines(start, goal.just_before()) { Exit::Undefined } else { Exit::Passes };
        };
        let last = range.segments[position];
        if last.end < goal {
            if self.undefines(last.end, goal.just_before()) {
                return Exit::Undefined;
            }
            range.lengthen(position, goal);
        }
        Exit::Holds(last.value)
    }
}

impl Range {
    /// The position of the last segment that overlaps the span from `start` to `end`.
    fn last_between(&self, start: Slot, end: Slot) -> Option<usize> {
        let position = self.segments.partition_point(|segment| segment.start < end).checked_sub(1)?;
        (self.segments[position].end > start).then_some(position)
    }

    /// Lengthens the last segment between `block_start` and `goal`, if there is one, to `goal`.
    pub fn extend_in_block(&mut self, block_start: Slot, goal: Slot) {
        if let Some(position) = self.last_between(block_start, goal) {
            self.lengthen(position, goal);
        }
    }
}

impl Extender {
    pub fn new(function: &Function) -> Extender {
        let edges_to =
            |to: Block| function.predecessors(to).iter().map(move |from| (from.as_u32(), to.as_u32()));
        let edges: Vec<(u32, u32)> = function.blocks.keys().flat_map(edges_to).collect();
        let graph = Graph::of_blocks(function);
        let dominators = Dominators::new(&graph);
        Extender {
            edges: Arc::new(Graph::new(function.blocks.len(), 0, &edges)),
            gates: Arc::new(Gates::new(function, &dominators)),
            graph: Arc::new(graph),
            dominators: Arc::new(dominators),
            shares_llvm_fault: true,
            exits: PerBlock::default(),
            defined_on_entry: PerBlock::default(),
            visited: PerBlock::default(),
            searched: Vec::new(),
            leaps: Vec::new(),
            may_leap: true,
            filling: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        self.exits.clear();
        self.defined_on_entry.clear();
        self.may_leap = true;
    }

    /// False if nothing at all reaches `goal`.
    pub fn extend(&mut self, range: &mut Range, goal: Slot, inputs: Inputs<'_>) -> bool {
        let home = inputs.slots.block_at(goal.just_before());
        inputs.reach_within(range, inputs.slots.block_start(home), goal) != Exit::Passes
            || self.extend_from_above(range, home, goal, inputs)
    }

    fn extend_from_above(&mut self, range: &mut Range, home: Block, goal: Slot, inputs: Inputs<'_>) -> bool {
        let (only, loops_back) = self.search(range, home, inputs);
        let until = |block: Block| (block == home && !loops_back).then_some(goal);
        let mut searched = std::mem::take(&mut self.searched);
        let layout = &inputs.function.layout;
        // The order decides how new PHI values are numbered; LLVM sorts only longer lists.
        let is_sorted = searched.len() > 4 || !self.leaps.is_empty();
        // A leap's top stands for all its blocks. Where lanes can be undefined, it matters in which order blocks
        // are asked about that, and no other may come between them.
        let needs_no_gaps = only.is_none() && !inputs.undefs.is_empty();
        self.leaps.retain(|leap| {
            let stands = !needs_no_gaps
                || layout[leap.start..=leap.end].is_sorted_by(|a, b| a.as_u32() + 1 == b.as_u32());
            let listed = &layout[leap.start..if stands { leap.start + 1 } else { leap.end }];
            listed.iter().for_each(|&block| _ = self.exits.set(block, Exit::Passes));
            searched.extend_from_slice(listed);
            stands
        });
        if is_sorted {
            sort_distinct(&mut searched);
        }
        let mut reached = true;
        match only {
            Some(Exit::Holds(value)) => {
                searched.iter().for_each(|&block| self.fill(block, until(block), value, inputs.slots));
            }
            Some(_) => (reached, self.may_leap) = (false, false),
            None => {
                let count = searched.len();
                searched
                    .retain(|&block| inputs.undefs.is_empty() || self.ask_if_defined(range, block, inputs));
                let needy = |&block: &Block| {
                    let leap = self.leaps.iter().find(|leap| layout[leap.end] == block);
                    let dominator = leap
                        .map(|leap| layout[leap.start].as_u32())
                        .or(self.dominators.immediate(block.as_u32()));
                    Needy { block, dominator, until: until(block), value: None, has_phi: false }
                };
                let mut needy: Vec<Needy> = searched.iter().map(needy).collect();
                while self.flow_down(range, &mut needy, inputs) {}
                self.may_leap &= needy.iter().filter(|it| it.value.is_some()).count() == count;
                for Needy { block, until, value, .. } in needy {
                    value.into_iter().for_each(|value| self.fill(block, until, value, inputs.slots));
                }
            }
        }
        for leap in self.leaps.drain(..) {
            let (start, end) =
                (inputs.slots.block_end(layout[leap.start]), inputs.slots.block_start(layout[leap.end]));
            match self.exits.get(layout[leap.start]) {
                Some(Exit::Holds(value)) => self.filling.push(Segment { start, end, value }),
                _ => layout[leap].iter().for_each(|&block| _ = self.exits.set(block, Exit::Passes)),
            }
        }
        self.searched = searched;
        range.add_all(&self.filling);
        self.filling.clear();
        reached
    }

    fn fill(&mut self, block: Block, until: Option<Slot>, value: Value, slots: &Slots) {
        if until.is_none() {
            self.exits.set(block, Exit::Holds(value));
        }
        let (start, end) = (slots.block_start(block), until.unwrap_or(slots.block_end(block)));
        match self.filling.last_mut() {
            Some(last) if last.end == start && last.value == value => last.end = end,
            _ => self.filling.push(Segment { start, end, value }),
        }
    }

    /// Lists in `searched` the blocks that need a value on entry. Returns the one thing that all
    /// paths end in, if they agree, and whether a path leads back through the whole of `home`.
    fn search(&mut self, range: &mut Range, home: Block, inputs: Inputs<'_>) -> (Option<Exit>, bool) {
        self.searched.clear();
        self.searched.push(home);
        let (mut found, mut agree, mut meets_undefined, mut loops_back) = (Exit::Passes, true, false, false);
        let mut next = 0;
        while let Some(&block) = self.searched.get(next) {
            next += 1;
            let (layout, slots) = (&inputs.function.layout, inputs.slots);
            let mut predecessors = self.edges.predecessors(block.as_u32());
            let last_event = || inputs.last_event(range, block);
            let around: SmallVec<[u32; 8]>;
            if self.may_leap
                && let Some(leap) = self.gates.leap(block, layout, slots, last_event)
            {
                let (top, leapt) =
                    (layout[leap.start], slots.block_start(layout[leap.start])..slots.block_start(block));
                let into_top = self.edges.predecessors(top.as_u32());
                let is_outside = |pred: &u32| !leapt.contains(&slots.block_start(Block::from_u32(*pred)));
                meets_undefined |= into_top.is_empty();
                around = predecessors.iter().chain(into_top).copied().filter(is_outside).collect();
                predecessors = &around;
                self.leaps.push(leap);
            } else {
                meets_undefined |= predecessors.is_empty();
            }
            for pred in predecessors.iter().copied().map(Block::from_u32) {
                let exit = self.exits.get(pred).unwrap_or_else(|| {
                    let exit = inputs.reach_within(
                        range,
                        inputs.slots.block_start(pred),
                        inputs.slots.block_end(pred),
                    );
                    self.exits.set(pred, exit);
                    match exit {
                        Exit::Passes if pred == home => loops_back = true,
                        Exit::Passes => self.searched.push(pred),
                        _ => {}
                    }
                    exit
                });
                meets_undefined |= exit == Exit::Undefined;
                if matches!(exit, Exit::Holds(_)) {
                    agree &= found == Exit::Passes || found == exit;
                    found = exit;
                }
            }
        }
        agree &= inputs.undefs.is_empty() || !(meets_undefined || found == Exit::Passes);
        (agree.then_some(found), loops_back)
    }

    /// What is defined at the top of a leap is so at its end too.
    fn ask_if_defined(&mut self, range: &Range, block: Block, inputs: Inputs<'_>) -> bool {
        let (is_defined, layout) = (self.is_defined_on_entry(range, block, inputs), &inputs.function.layout);
        if let Some(leap) = self.leaps.iter().find(|leap| layout[leap.start] == block) {
            let known = if is_defined { leap.end..leap.end + 1 } else { leap.clone() };
            layout[known].iter().for_each(|&block| _ = self.defined_on_entry.set(block, is_defined));
        }
        is_defined
    }

    /// Whether some def reaches the start of `block` with no undefining point between.
    fn is_defined_on_entry(&mut self, range: &Range, block: Block, inputs: Inputs<'_>) -> bool {
        if let Some(known) = self.defined_on_entry.get(block) {
            return known;
        }
        self.visited.clear();
        let mut queue = vec![];
        let mut enqueue = |queue: &mut Vec<Block>, block: Block| {
            queue.extend(
                inputs.function.predecessors(block).iter().filter(|&&pred| self.visited.set(pred, ())),
            );
        };
        enqueue(&mut queue, block);
        let mut next = 0;
        while let Some(&above) = queue.get(next) {
            next += 1;
            let (start, end) = (inputs.slots.block_start(above), inputs.slots.block_end(above));

            let leaves_defined = match range.last_between(start, end).map(|position| range.segments[position])
            {
                _ if matches!(self.exits.get(above), Some(Exit::Holds(_))) => true,
                Some(last) => !inputs.undefines(last.end, end),
                None if inputs.undefines(start, end) => {
                    if self.shares_llvm_fault && self.defined_on_entry.get(above).is_none() {
                        self.defined_on_entry.set(above, false);
                    }
                    false
                }
                None => self.defined_on_entry.get(above).unwrap_or_else(|| {
                    enqueue(&mut queue, above);
                    false
                }),
            };
            if leaves_defined {
                for below in inputs.function.successors(above).chain([block]) {
                    self.defined_on_entry.set(below, true);
                }
                return true;
            }
        }
        self.defined_on_entry.set(block, false);
        false
    }

    /// One round of giving each block its dominator's value, or a PHI. True if another is needed.
    fn flow_down(&mut self, range: &mut Range, needy: &mut [Needy], inputs: Inputs<'_>) -> bool {
        let mut changed = false;
        for entry in needy.iter_mut().filter(|entry| !entry.has_phi) {
            let value = match self.inherited(range, entry, inputs) {
                Some(Exit::Holds(value)) => value,
                Some(_) => continue,
                None => {
                    (entry.has_phi, changed) = (true, true);
                    range.new_value(inputs.slots.block_start(entry.block))
                }
            };
            entry.value = Some(value);
            if entry.until.is_none() && self.exits.get(entry.block) != Some(Exit::Holds(value)) {
                self.exits.set(entry.block, Exit::Holds(value));
                changed = true;
            }
        }
        changed
    }

    /// What its dominator hands to the block; `None` if something else arrives too.
    fn inherited(&self, range: &Range, entry: &Needy, inputs: Inputs<'_>) -> Option<Exit> {
        let (block, dominator) = (entry.block, entry.dominator?);
        let handed = self.exits.get(Block::from_u32(dominator))?;
        // A different value from above the dominator is only one that has not been overtaken yet.
        let intrudes = |exit: Exit| match exit {
            Exit::Holds(value) => {
                self.dominators.dominates(dominator, inputs.slots.block_at(range.def(value)).as_u32())
            }
            _ => exit == Exit::Undefined,
        };
        let mut arriving =
            inputs.function.predecessors(block).iter().filter_map(|&pred| self.exits.get(pred));
        (!arriving.any(|exit| exit != handed && intrudes(exit))).then_some(handed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::{Header, Place, Texts};
    use crate::tables::Opcode;
    use crate::target::Target;

    /// Mostly a line of short branches and loops, with a few dead ends and blocks that nothing reaches.
    fn line_of_blocks(rng: &mut fastrand::Rng) -> Function {
        let mut function = Function::new(Header::default(), Arc::new(Target::generic()), Texts::default());
        let mut blocks: Vec<Block> = (0..rng.usize(20..90)).map(|_| function.new_block()).collect();
        for _ in 0..rng.usize(..3) {
            let [a, b] = [(); 2].map(|()| rng.usize(..blocks.len()));
            blocks.swap(a, b);
        }
        function.layout = blocks.clone();
        for (place, &block) in blocks.iter().enumerate() {
            (0..2).for_each(|_| _ = function.build(Place::end(block), Opcode::KILL, &[]));
            let next = (rng.u8(..60) != 0).then_some(place + 1);
            let other = (rng.u8(..4) == 0).then(|| (place + rng.usize(..7)).saturating_sub(2));
            for &to in next.into_iter().chain(other).filter_map(|to| blocks.get(to)) {
                function.add_edge(block, to, None);
            }
        }
        function
    }

    #[test]
    fn leaping_gives_the_range_that_walking_does() {
        let mut leapt = 0;
        for seed in 0..5000 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let function = line_of_blocks(rng);
            let (slots, insts) = (Slots::new(&function), function.all_insts().collect::<Vec<_>>());
            let counts = [rng.usize(..7), rng.usize(..4), 6];
            let [defs, mut undefs, goals] = counts.map(|count| {
                (0..count).map(|_| slots.of(insts[rng.usize(..insts.len())]).reg()).collect::<Vec<_>>()
            });
            undefs.sort_unstable();
            let leaping = Extender::new(&function);
            let walking = Extender { gates: Arc::default(), ..leaping.clone() };
            let [leaping, walking] = [leaping, walking].map(|mut extender| {
                let (mut range, inputs) =
                    (Range::default(), Inputs { function: &function, slots: &slots, undefs: &undefs });
                defs.iter().for_each(|&def| range.define(def));
                let reached: Vec<bool> =
                    goals.iter().map(|&goal| extender.extend(&mut range, goal, inputs)).collect();
                leapt += usize::from(extender.leaps.capacity() > 0);
                (range, reached)
            });
            assert_eq!(leaping, walking, "seed {seed}");
        }
        assert!(leapt > 1000, "only {leapt} functions had a leap");
    }
}
