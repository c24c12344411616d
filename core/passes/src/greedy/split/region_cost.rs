//! Finds the region in which a value would stay in one physical register, and what its border costs.
//!
//! The blocks that use the value are its seed. It grows through the blocks that the value only passes, for as
//! long as some bundle at its edge wants the register. The cost is how often the copies would run.

use std::cell::OnceCell;

use lanescope_analysis::scratch::Stamped;
use lanescope_analysis::slots::Slot;
use lanescope_mir::mir::{Block, VReg};
use lanescope_mir::tables::{Opcode, PhysReg};
use smallvec::SmallVec;

use super::analysis::{Analysis, BlockUses, last_insertion_point};
use super::bundles::Bundle;
use super::placement::{Placement, Wish};
use super::taken::{self, Taken};
use crate::greedy::Allocator;
use crate::greedy::decision::NoRegion;

/// A search gives up after looking at so many blocks.
const BUDGET: usize = 10_000;
/// LLVM hands blocks to the placement in batches, and their order can decide a tie.
const BATCH: usize = 8;

#[doc(alias = "GlobalSplitCandidate")]
pub(super) struct Region {
    /// `None` for the compact region, which is what the uses need with no regard to any register.
    pub phys: Option<PhysReg>,
    pub bundles: Vec<Bundle>,
    /// The blocks without uses that it touches.
    pub through: Vec<Block>,
    pub cost: u64,
}

/// What one register's searches leave to the next's.
#[derive(Default)]
pub struct Workspace {
    placement: Placement,
    taken: taken::Cache,
    /// The blocks that the value only passes.
    passages: Stamped<Block, Passage>,
}

#[derive(Clone, Copy, Default)]
struct Passage {
    /// The last search that took it in.
    search: u32,
    /// The first and the last place for a copy, once they are needed.
    places: Option<Result<(Slot, Slot), NoRegion>>,
}

/// What all searches need to know of a block that names the value.
struct User {
    uses: BlockUses,
    /// Were the register free.
    wishes: [Wish; 2],
    is_used_in_prologue: OnceCell<bool>,
    last_place: OnceCell<Slot>,
}

/// The searches for one register.
pub(super) struct Survey<'a> {
    allocator: &'a Allocator,
    analysis: &'a Analysis,
    users: Vec<User>,
}

/// The search for one region.
struct Search<'a> {
    survey: &'a Survey<'a>,
    number: u32,
    placement: &'a mut Placement,
    passages: &'a mut Stamped<Block, Passage>,
    /// `None` for the compact region.
    taken: Option<Taken<'a>>,
}

impl<'a> Survey<'a> {
    pub fn new(allocator: &'a Allocator, analysis: &'a Analysis, workspace: &mut Workspace) -> Survey<'a> {
        workspace.passages.clear();
        analysis.through.iter().for_each(|&block| _ = workspace.passages.set(block, Passage::default()));
        let code = &allocator.code;
        let user = |&uses: &BlockUses| {
            let ends_undefined = code
                .inst_at(uses.last)
                .is_some_and(|inst| code.function.opcode(inst) == Opcode::IMPLICIT_DEF);
            let wishes = [uses.is_live_in, uses.is_live_out && !ends_undefined]
                .map(|it| if it { Wish::Register } else { Wish::None });
            User { uses, wishes, is_used_in_prologue: OnceCell::new(), last_place: OnceCell::new() }
        };
        Survey { allocator, analysis, users: analysis.blocks.iter().map(user).collect() }
    }

    /// Gives up early if the copies within the blocks that use the value reach `limit`.
    pub fn region(
        &self,
        workspace: &mut Workspace,
        phys: Option<PhysReg>,
        limit: u64,
    ) -> Result<Region, NoRegion> {
        let (code, setting) = (&self.allocator.code, &*self.allocator.setting);
        let times = |block: Block, copies: usize| setting.frequencies.of(block) * copies as u64;
        let Workspace { placement, taken, passages } = workspace;
        let (number, taken) = (placement.restart(setting), phys.map(|phys| taken.of(code, phys)));
        let mut search = Search { survey: self, number, placement, passages, taken };
        let (mut wishes, mut cost) = (SmallVec::<[[Wish; 2]; 32]>::new(), 0u64);
        for user in &self.users {
            let (own, copies) = self.wishes_of_user(user, search.taken(user.uses.block))?;
            cost = cost.saturating_add(times(user.uses.block, copies));
            wishes.push(own);
            // Only an explanation needs the whole cost, or another reason.
            if cost >= limit && self.allocator.notes.is_none() {
                return Err(NoRegion::TooCostly(setting.frequencies.per_call(cost)));
            }
        }
        for (user, &own) in self.users.iter().zip(&wishes) {
            search.placement.pull(setting, user.uses.block, own, 1);
        }
        let seed = search.placement.first_verdicts();
        if seed.is_empty() {
            return Err(NoRegion::Empty);
        } else if cost >= limit {
            return Err(NoRegion::TooCostly(setting.frequencies.per_call(cost)));
        }
        let through = search.grow(seed)?;
        let bundles = search.placement.in_register();
        if bundles.is_empty() {
            return Err(NoRegion::Empty);
        }

        // A border that did not get its wish takes one more copy.
        for (uses, wishes) in self.analysis.blocks.iter().zip(wishes) {
            let (is_live, got) = ([uses.is_live_in, uses.is_live_out], search.in_register(uses.block));
            let misses =
                |side: usize| usize::from(is_live[side] && got[side] != (wishes[side] == Wish::Register));
            cost = cost.saturating_add(times(uses.block, misses(0) + misses(1)));
        }
        for &block in &through {
            let copies = match search.in_register(block) {
                [true, true] => 2 * usize::from(search.taken(block).is_some()),
                [entry, exit] => usize::from(entry != exit),
            };
            cost = cost.saturating_add(times(block, copies));
        }
        Ok(Region { phys, bundles, through, cost })
    }

    /// What a block that names the value wants at its borders, and how many copies it needs even then.
    fn wishes_of_user(
        &self,
        user: &User,
        taken: Option<(Slot, Slot)>,
    ) -> Result<([Wish; 2], usize), NoRegion> {
        let (code, uses, mut wishes) = (&self.allocator.code, &user.uses, user.wishes);
        let Some((from, until)) = taken else { return Ok((wishes, 0)) };
        let mut copies = 0;
        if uses.is_live_in && from < uses.last.max(uses.first) {
            copies += 1;
            if from < uses.first {
                wishes[0] =
                    if from <= code.slots().block_start(uses.block) { Wish::MustSpill } else { Wish::Stack };
                let is_early =
                    || self.prologue_end(uses.block, None).is_some_and(|end| uses.first.is_before_inst(end));
                if *user.is_used_in_prologue.get_or_init(is_early) {
                    return Err(NoRegion::NoPlaceForCopy);
                }
            }
        }
        if uses.is_live_out {
            let is_late = until >= *user.last_place.get_or_init(|| self.last_place(uses.block));
            copies += usize::from(is_late || until > uses.first);
            if is_late || until > uses.last {
                wishes[1] = if is_late { Wish::MustSpill } else { Wish::Stack };
            }
        }
        Ok((wishes, copies))
    }

    fn places_in_passage(&self, block: Block) -> Result<(Slot, Slot), NoRegion> {
        let (code, function) = (&self.allocator.code, &self.allocator.code.function);
        let first = function.block_insts(block).find(|&inst| !function.insts[inst].is_debug());
        if first.zip(self.prologue_end(block, None)).is_some_and(|(first, end)| code.slot(first) < end) {
            return Err(NoRegion::NoPlaceForCopy);
        }
        let first_place =
            self.prologue_end(block, Some(self.analysis.reg)).unwrap_or(code.slots().block_end(block));
        Ok((first_place, self.last_place(block)))
    }

    fn prologue_end(&self, block: Block, reg: Option<VReg>) -> Option<Slot> {
        let code = &self.allocator.code;
        self.allocator.spills.first_place(code, block, reg).before.map(|inst| code.slot(inst))
    }

    fn last_place(&self, block: Block) -> Slot {
        let code = &self.allocator.code;
        last_insertion_point(code, &code.interval(self.analysis.reg).main, block).1
    }

    /// A loop's counter should stay in the compact region from the latch round to the header.
    fn is_loop_of_counter(&self, blocks: &[Block]) -> bool {
        let is_inside = |&block: &Block| self.allocator.setting.loop_of(block) == Some(blocks[0]);
        blocks.len() >= 2
            && blocks.iter().all(is_inside)
            && self.analysis.looks_like_a_counter(self.allocator)
    }
}

impl Search<'_> {
    #[inline]
    fn taken(&mut self, block: Block) -> Option<(Slot, Slot)> {
        self.taken.as_mut()?.within(block)
    }

    #[inline]
    fn in_register(&self, block: Block) -> [bool; 2] {
        let [entry, exit] = self.survey.allocator.setting.bundles.of(block);
        [self.placement.is_in_register(entry), self.placement.is_in_register(exit)]
    }

    /// Returns the blocks that it took in.
    #[doc(alias = "growRegion")]
    fn grow(&mut self, mut edge: Vec<Bundle>) -> Result<Vec<Block>, NoRegion> {
        let setting = &*self.survey.allocator.setting;
        let (mut through, mut looked_at) = (Vec::with_capacity(self.survey.analysis.through.len()), 0);
        loop {
            let known = through.len();
            for blocks in edge.iter().map(|&bundle| setting.bundles.blocks(bundle)) {
                looked_at += blocks.len();
                if looked_at >= BUDGET {
                    return Err(NoRegion::TooLarge);
                }
                for &block in blocks {
                    if let Some(passage) = self.passages.get_mut(block)
                        && std::mem::replace(&mut passage.search, self.number) != self.number
                    {
                        through.push(block);
                    }
                }
            }
            match &through[known..] {
                [] => return Ok(through),
                new if self.taken.is_some() => self.add_passages(new)?,
                new if self.survey.is_loop_of_counter(new) => {}
                new => new.iter().for_each(|&block| self.placement.pull(setting, block, [Wish::Stack; 2], 2)),
            }
            self.placement.settle(setting, &mut edge);
        }
    }

    fn add_passages(&mut self, blocks: &[Block]) -> Result<(), NoRegion> {
        let setting = &*self.survey.allocator.setting;
        let (mut free, mut blocked) = (SmallVec::<[_; BATCH]>::new(), SmallVec::<[_; BATCH]>::new());
        for (position, &block) in blocks.iter().enumerate() {
            match self.taken(block) {
                Some(span) => blocked.push((block, self.wishes_of_passage(block, span)?)),
                None => free.push(block),
            }
            if free.len() == BATCH {
                free.iter().for_each(|&block| self.placement.link(setting, block));
                free.clear();
            }
            if position + 1 == blocks.len() || blocked.len() == BATCH {
                blocked.iter().for_each(|&(block, wishes)| self.placement.pull(setting, block, wishes, 1));
                blocked.clear();
            }
        }
        free.iter().for_each(|&block| self.placement.link(setting, block));
        Ok(())
    }

    /// What a block wants that the value only passes, and in which the register is taken.
    fn wishes_of_passage(
        &mut self,
        block: Block,
        (from, until): (Slot, Slot),
    ) -> Result<[Wish; 2], NoRegion> {
        let Some(passage) = self.passages.get_mut(block) else { return Ok([Wish::None; 2]) };
        let (first, last) = (*passage.places.get_or_insert_with(|| self.survey.places_in_passage(block)))?;
        let wish = |is_forced| if is_forced { Wish::MustSpill } else { Wish::Stack };
        Ok([wish(from.is_before_inst(first)), wish(until >= last)])
    }
}
