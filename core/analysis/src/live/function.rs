//! A function together with its intervals, and the edits that keep slots and operand lists in step.
//!
//! Edits to the code leave the intervals alone: the pass knows best how they change.

use smallvec::SmallVec;

use super::build::{self, Operands};
use super::extend::{Extender, Inputs};
use super::interval::Writers;
use super::shrink::Shrinker;
use super::{Interval, LiveIntervals, Range, Unreached, units};
use crate::assignment::{Homes, Matrix};
use crate::bug::Bugs;
use crate::dominators::Dominators;
use crate::graph::Graph;
use crate::mentions::{Mention, Mentions};
use crate::mir::{Block, Function, Inst, Operand, Reading, Reg, RegFlags, RegOperand, VReg};
use crate::slots::{Renumbering, Side, Slot, Slots};
use crate::tables::{LaneMask, PhysReg, SubReg};

/// A slot that follows the renumberings which insertions cause.
#[derive(Clone, Copy, Debug)]
pub struct Pinned {
    slot: Slot,
    /// How many there had been.
    renumberings: usize,
}

#[derive(Clone)]
pub struct LiveFunction {
    pub function: Function,
    pub live: LiveIntervals,
    pub mentions: Mentions,
    pub bugs: Bugs,
    /// Both are empty until registers are allocated.
    pub homes: Homes,
    pub matrix: Matrix,
    renumberings: Vec<Renumbering>,
    extender: Extender,
    pub(super) shrinker: Shrinker,
}

impl LiveFunction {
    /// Changes the code as LLVM's analysis does: it drops kill flags, adds `dead` and `undef`, and
    /// splits a register that has a dead value into its unrelated parts. On failure the function
    /// comes back unchanged.
    pub fn new(mut function: Function, bugs: Bugs) -> Result<LiveFunction, (Unreached, Box<Function>)> {
        let mentions = Mentions::new(&function);
        let mut extender = Extender::new(&function);
        let live = match build::all(&function, &mentions, &mut extender, bugs) {
            Ok(live) => live,
            Err(unreached) => return Err((unreached, Box::new(function))),
        };
        for reg in function.vregs.keys() {
            mentions
                .of(reg)
                .iter()
                .for_each(|mention| mention.set_flag(&mut function, RegFlags::KILLED, false));
        }
        let shrinker = Shrinker::new(&function, &extender.graph);
        let mut code = LiveFunction {
            homes: Homes::default(),
            matrix: Matrix::empty(function.tables()),
            renumberings: Vec::new(),
            function,
            live,
            mentions,
            bugs,
            extender,
            shrinker,
        };
        for reg in code.function.vregs.keys() {
            if code.flag_defs(reg, &mut Vec::new()) {
                code.split_components(reg);
            }
        }
        Ok(code)
    }

    pub fn graph(&self) -> &Graph {
        &self.extender.graph
    }

    pub fn dominators(&self) -> &Dominators {
        &self.extender.dominators
    }

    pub fn slots(&self) -> &Slots {
        &self.live.slots
    }

    pub fn slot(&self, inst: Inst) -> Slot {
        self.live.slots.of(inst)
    }

    /// For a debug instruction, the slot of what precedes it.
    pub fn slot_near(&self, inst: Inst) -> Slot {
        match self.function.block_of(inst) {
            Some(block) if self.function.insts[inst].is_debug() => {
                self.slots().before(&self.function, inst, block)
            }
            _ => self.slot(inst),
        }
    }

    pub fn inst_at(&self, slot: Slot) -> Option<Inst> {
        self.live.slots.inst_at(slot)
    }

    pub fn interval(&self, reg: VReg) -> &Interval {
        self.live.of(reg)
    }

    pub fn interval_mut(&mut self, reg: VReg) -> &mut Interval {
        self.live.of_mut(reg)
    }

    /// Whether the lanes of `reg` get subranges.
    pub fn tracks_lanes(&self, reg: VReg) -> bool {
        build::tracks_lanes(&self.function, reg)
    }

    /// The uses of `reg`, debug ones apart.
    pub fn uses(&self, reg: VReg) -> impl Iterator<Item = (Mention, RegOperand)> + use<'_> {
        self.mentions.uses(&self.function, reg)
    }

    pub fn all_defs_dead(&self, inst: Inst) -> bool {
        self.function.reg_operands(inst).all(|operand| operand.is_use() || operand.is_dead())
    }

    pub fn defs_mut(&mut self, inst: Inst, reg: VReg) -> impl Iterator<Item = &mut RegOperand> {
        let operands = self.function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut);
        operands.filter(move |operand| operand.is_def() && operand.reg == reg.into())
    }

    /// Makes the subranges of `reg` cover exactly `lanes`, and returns the positions of those that do.
    /// While `reg` is being widened, `within` says which part of the masks its operands name.
    pub fn refine(&mut self, reg: VReg, lanes: LaneMask, within: SubReg) -> SmallVec<[usize; 8]> {
        let writers = Writers { function: &self.function, slots: &self.live.slots, reg, within };
        self.live.intervals[reg].refine(lanes, writers)
    }

    /// Where an `undef` def of other lanes ends one of `lanes`.
    pub fn undefs(&self, reg: VReg, lanes: LaneMask) -> Vec<Slot> {
        Operands {
            function: &self.function,
            slots: self.slots(),
            mentions: &self.mentions,
            reg,
            bugs: self.bugs,
        }
        .undefs(lanes)
    }

    /// Extends a subrange of `reg`, or with `None` its main range, to each goal that a value reaches.
    #[doc(alias = "extendToIndices")]
    pub fn extend(&mut self, reg: VReg, position: Option<usize>, goals: &[Slot], undefs: &[Slot]) {
        let inputs = Inputs { function: &self.function, slots: &self.live.slots, undefs };
        let range = self.live.intervals[reg].range_mut(position);
        self.extender.forget();
        for &goal in goals {
            self.extender.extend(range, goal, inputs);
        }
    }

    #[doc(alias = "constructMainRangeFromSubranges")]
    pub fn rebuild_main_range(&mut self, reg: VReg) -> Result<(), Unreached> {
        let (function, slots, bugs) = (&self.function, &self.live.slots, self.bugs);
        self.mentions.sort(reg, slots);
        let operands = Operands { function, slots, mentions: &self.mentions, reg, bugs };
        operands.build_main(&mut self.live.intervals[reg], &mut self.extender)
    }

    /// `Range::prune`, on a subrange of `reg` or with `None` its main range.
    pub fn prune(&mut self, reg: VReg, position: Option<usize>, from: Slot, ends: &mut Vec<Slot>) {
        self.live.intervals[reg].range_mut(position).prune(from, &self.function, &self.live.slots, ends);
    }

    /// Places a new instruction before `before`, or else at the end of `block`. This may move later
    /// slots; the intervals follow, but a slot held anywhere else is stale unless it is pinned.
    pub fn insert(&mut self, inst: Inst, block: Block, before: Option<Inst>) -> Slot {
        self.function.insert(inst, block, before);
        self.adopt(inst, Side::Early)
    }

    /// The second half of `insert`, for an instruction that is in its block already.
    pub fn adopt(&mut self, inst: Inst, side: Side) -> Slot {
        self.mentions.add_inst(&self.function, inst);
        match (
            self.function.insts[inst].inside_bundle,
            self.function.prev_inst(inst),
            self.function.block_of(inst),
        ) {
            (true, Some(before), _) => self.live.slots.share(inst, before),
            (_, _, Some(block)) => {
                let moved = self.live.slots.insert(&self.function, inst, block, side);
                self.follow(moved);
            }
            _ => {}
        }
        self.slot(inst)
    }

    /// Spaces the slots evenly again. A dump of this very code adds the gaps that its own slots show.
    pub fn pack_slots(&mut self) {
        let shown = &self.function.header.erased_before;
        let applies = self.function.reading == Reading::Compile && shown.len() == self.slots().entry_count();
        let moved = self.live.slots.pack(&self.function, if applies { shown } else { &[] });
        self.follow(moved);
    }

    fn follow(&mut self, moved: Renumbering) {
        if moved.is_empty() {
            return;
        }
        self.live.intervals.follow(&moved);
        self.homes.follow(&moved);
        self.matrix.follow(&moved);
        self.renumberings.push(moved);
    }

    /// Keeps `slot` true across insertions, until `unpin_all`.
    pub fn pin(&self, slot: Slot) -> Pinned {
        Pinned { slot, renumberings: self.renumberings.len() }
    }

    /// Where a pinned slot is now.
    pub fn now(&self, Pinned { mut slot, renumberings }: Pinned) -> Slot {
        self.renumberings[renumberings..].iter().for_each(|moved| moved.apply(&mut slot));
        slot
    }

    pub fn unpin_all(&mut self) {
        self.renumberings.clear();
    }

    /// Computes the interval of `reg` from its operands. It keeps the lanes of the subranges that it has.
    pub fn compute_interval(&mut self, reg: VReg) {
        let (slots, interval) = (&self.live.slots, &mut self.live.intervals[reg]);
        self.mentions.sort(reg, slots);
        interval.ranges_mut().for_each(|range| *range = Range::default());
        let operands =
            Operands { function: &self.function, slots, mentions: &self.mentions, reg, bugs: self.bugs };
        // Lanes that no def reaches are simply not live.
        operands.build(interval, &mut self.extender).ok();
    }

    /// The same for a new register, whose defs may need their `dead` and `undef` flags too.
    pub fn compute_and_flag(&mut self, reg: VReg) {
        self.compute_interval(reg);
        self.flag_defs(reg, &mut Vec::new());
    }

    /// Fills the matrix with what physical registers hold, and what calls clobber.
    pub fn track_physical(&mut self) {
        let units = units::ranges(&self.function, &self.live.slots, &mut self.extender);
        self.matrix = Matrix::new(&self.function, &self.live.slots, units);
    }

    pub fn assign(&mut self, reg: VReg, phys: PhysReg) {
        self.homes.set_phys(reg, Some(phys));
        self.matrix.add(reg, self.live.of(reg), phys);
    }

    pub fn unassign(&mut self, reg: VReg) {
        if let Some(phys) = self.homes.phys(reg) {
            self.matrix.remove(reg, self.live.of(reg), phys);
            self.homes.set_phys(reg, None);
        }
    }

    /// The main range that the register which `reg` was cut from had when it was whole.
    pub fn original_interval(&self, reg: VReg) -> &Interval {
        let original = self.homes.original(reg);
        self.homes.former_interval(original).unwrap_or(self.interval(original))
    }

    pub fn original_range(&self, reg: VReg) -> &Range {
        &self.original_interval(reg).main
    }

    /// Empties the interval of a register that has been replaced by others.
    pub fn retire(&mut self, reg: VReg) {
        let interval = std::mem::take(self.interval_mut(reg));
        self.homes.keep_former_interval(reg, interval);
    }

    /// Puts a new instruction in the place and slot of `old`.
    pub fn replace(&mut self, old: Inst, new: Inst) {
        let Some(block) = self.function.block_of(old) else { return };
        self.function.insert(new, block, Some(old));
        self.live.slots.replace(old, new);
        self.mentions.remove_inst(&self.function, old);
        self.mentions.add_inst(&self.function, new);
        self.function.remove(old);
    }

    /// Erases an instruction, or a whole bundle.
    pub fn erase(&mut self, head: Inst) {
        for inst in self.function.bundle(head).collect::<SmallVec<[Inst; 2]>>() {
            self.live.slots.remove(inst);
            self.mentions.remove_inst(&self.function, inst);
            self.function.remove(inst);
        }
    }

    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        self.mentions.remove_inst(&self.function, inst);
        self.function.set_operands(inst, operands);
        self.mentions.add_inst(&self.function, inst);
    }

    /// The operands of the bundle at `head` that name `reg`.
    pub fn mentions_in(&self, head: Inst, reg: VReg) -> impl Iterator<Item = Mention> + use<'_> {
        let named = self.function.operands_naming(head, reg.into());
        named.filter_map(|(inst, position, _)| {
            Some(Mention { inst, id: self.function.operand_ids(inst).nth(position)? })
        })
    }

    pub fn rename_in(&mut self, head: Inst, old: VReg, new: VReg) {
        let mentions: SmallVec<[Mention; 4]> = self.mentions_in(head, old).collect();
        mentions.into_iter().for_each(|mention| self.set_reg(mention, new.into()));
    }

    /// Those of `insts` that another comes before on every path.
    pub fn dominated(&self, insts: &[Inst]) -> Vec<Inst> {
        let placed = insts.iter().filter_map(|&inst| Some((self.function.block_of(inst)?.as_u32(), inst)));
        let mut placed: Vec<(u32, Inst)> = placed.collect();
        placed.sort_by_key(|&(block, inst)| (self.dominators().preorder_position(block), self.slot(inst)));
        let mut above = None;
        let is_dominated = |&(block, _): &(u32, Inst)| {
            let is_dominated = above.is_some_and(|above| self.dominators().dominates(above, block));
            above = above.filter(|_| is_dominated).or(Some(block));
            is_dominated
        };
        placed.into_iter().filter(is_dominated).map(|(_, inst)| inst).collect()
    }

    pub fn set_reg(&mut self, mention: Mention, reg: Reg) {
        self.mentions.remove(&self.function, mention);
        mention.operand_mut(&mut self.function).reg = reg;
        self.mentions.add(&self.function, mention);
    }
}
