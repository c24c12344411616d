//! Liveness of code in SSA form, written into the code as `killed` and `dead` flags.
//!
//! A register is live from its one def up to each read. A PHI reads at the end of the predecessor, so
//! its source is not live into the PHI's own block, and the PHI's operand is never `killed`.
//!
//! The flags are all that later passes need. PHI elimination also asks about edges, and only for the
//! sources of PHIs, so only their blocks are kept.

mod physical;

pub use physical::mark_physical;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ids::sort_distinct;
use super::mentions::{Mention, Mentions};
use crate::mir::{Block, Function, Inst, Operand, Reg, RegFlags, VReg};
use crate::tables::Opcode;

#[derive(Clone, Default)]
pub struct LiveVariables {
    /// For each source of a PHI, the blocks that it is live into, sorted.
    live_in: Arc<FxHashMap<VReg, Vec<Block>>>,
    /// For a block that was put on an edge: where it leads, and what the PHIs there read from it.
    on_edges: FxHashMap<Block, (Block, FxHashSet<VReg>)>,
}

impl LiveVariables {
    /// Sets the flags of virtual registers. One with several defs keeps those that it has.
    pub fn compute(function: &mut Function, mentions: &Mentions) -> LiveVariables {
        let (mut reach, mut live_in, mut last_reads) =
            (Reach::default(), FxHashMap::default(), Vec::<Inst>::new());
        for reg in function.vregs.keys() {
            if reach.trace(function, mentions, reg).is_none() {
                if mentions.operands(function, reg).all(|(_, operand)| operand.is_use()) {
                    mark(function, mentions, reg, &[]);
                }
                continue;
            }
            let mut feeds_phi = false;
            last_reads.clear();
            for &Mention { inst, .. } in reads(function, mentions, reg) {
                let block = function.block_of(inst);
                if function.opcode(inst) == Opcode::PHI {
                    feeds_phi = true;
                } else if block.is_some_and(|block| !reach.leaves(block)) {
                    last_reads.pop_if(|earlier| function.block_of(*earlier) == block);
                    last_reads.push(inst);
                }
            }
            mark(function, mentions, reg, &last_reads);
            if feeds_phi {
                sort_distinct(&mut reach.entered);
                live_in.insert(reg, reach.entered.clone());
            }
        }
        LiveVariables { live_in: Arc::new(live_in), on_edges: FxHashMap::default() }
    }

    /// Whether `reg` is a source of a PHI, with one def. The other questions are only about those.
    pub fn knows(&self, reg: VReg) -> bool {
        self.live_in.contains_key(&reg)
    }

    pub fn is_live_in(&self, reg: VReg, block: Block) -> bool {
        match self.on_edges.get(&block) {
            Some((next, sources)) => sources.contains(&reg) || self.is_live_in(reg, *next),
            None => self.live_in.get(&reg).is_some_and(|blocks| blocks.binary_search(&block).is_ok()),
        }
    }

    /// A successor of `block` that needs `reg` for something other than its PHIs.
    #[doc(alias = "isLiveOut", alias = "isLiveOutPastPHIs")]
    pub fn needed_after(&self, function: &Function, reg: VReg, block: Block) -> Option<Block> {
        function.successors(block).find(|&next| self.is_live_in(reg, next))
    }

    /// `block` is new, and leads to `next`, whose PHIs read `sources` from it.
    pub fn add_block_on_edge(&mut self, block: Block, next: Block, sources: FxHashSet<VReg>) {
        self.on_edges.insert(block, (next, sources));
    }
}

/// Sets the flags of one register again, after it has lost a read.
#[doc(alias = "recomputeForSingleDefVirtReg")]
pub fn refresh_flags(function: &mut Function, mentions: &Mentions, reg: VReg) {
    let mut reach = Reach::default();
    if reach.trace(function, mentions, reg).is_none() {
        return;
    }
    let blocks = reads(function, mentions, reg).filter_map(|read| function.block_of(read.inst));
    let last_read =
        |block| function.block_insts_rev(block).find(|&inst| reads_reg(function, inst, reg.into()));
    let last_reads: Vec<Inst> = blocks.filter(|&block| !reach.leaves(block)).filter_map(last_read).collect();
    mark(function, mentions, reg, &last_reads);
}

pub fn reads_reg(function: &Function, inst: Inst, reg: Reg) -> bool {
    !function.insts[inst].is_debug()
        && !function.insts[inst].inside_bundle
        && function.reg_operands(inst).any(|it| it.reg == reg && it.is_use() && it.reads())
}

pub fn kills(function: &Function, inst: Inst, reg: Reg) -> bool {
    function.reg_operands(inst).any(|it| it.reg == reg && it.flags.contains(RegFlags::KILLED))
}

/// Only the first operand that reads `reg` carries the flag.
pub fn set_killed(function: &mut Function, inst: Inst, reg: Reg, mut is_killed: bool) {
    for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut) {
        if operand.reg == reg && operand.is_use() && operand.reads() {
            operand.flags.set(RegFlags::KILLED, std::mem::take(&mut is_killed));
        }
    }
}

/// A bundle's head speaks for what is inside.
fn seen<'a>(function: &'a Function, mentions: &'a Mentions, reg: VReg) -> impl Iterator<Item = &'a Mention> {
    mentions.of(reg).iter().filter(|mention| !function.insts[mention.inst].inside_bundle)
}

fn reads<'a>(function: &'a Function, mentions: &'a Mentions, reg: VReg) -> impl Iterator<Item = &'a Mention> {
    seen(function, mentions, reg).filter(|mention| mention.operand(function).reads())
}

fn mark(function: &mut Function, mentions: &Mentions, reg: VReg, last_reads: &[Inst]) {
    let is_unread = reads(function, mentions, reg).next().is_none();
    for mention in mentions.of(reg) {
        if function.insts[mention.inst].inside_bundle {
            continue;
        }
        let operand = mention.operand_mut(function);
        operand.flags -= RegFlags::KILLED;
        operand.flags.set(RegFlags::DEAD, is_unread && operand.is_def());
    }
    last_reads.iter().for_each(|&inst| set_killed(function, inst, reg.into(), true));
}

/// Where the register last traced is live. Each trace has its own stamp, so nothing needs clearing.
#[derive(Default)]
struct Reach {
    stamp: u32,
    enters: SecondaryMap<Block, u32>,
    leaves: SecondaryMap<Block, u32>,
    /// The blocks that it is live into.
    entered: Vec<Block>,
}

impl Reach {
    fn leaves(&self, block: Block) -> bool {
        self.leaves[block] == self.stamp
    }

    /// `None` unless one operand defines all of it.
    fn trace(&mut self, function: &Function, mentions: &Mentions, reg: VReg) -> Option<()> {
        let mut defs = seen(function, mentions, reg).filter(|mention| mention.operand(function).is_def());
        let def = defs.next().filter(|def| def.operand(function).sub.is_none() && defs.next().is_none())?;
        let home = function.block_of(def.inst)?;
        self.stamp += 1;
        self.entered.clear();
        if self.enters.is_empty() {
            self.enters.resize(function.blocks.len());
            self.leaves.resize(function.blocks.len());
        }
        for read in reads(function, mentions, reg) {
            if function.opcode(read.inst) == Opcode::PHI {
                let position = function.operand_position(read.inst, read.id);
                let from = function.operands(read.inst).get(position + 1)?.block()?;
                self.leave(from, home);
            } else if let Some(block) = function.block_of(read.inst) {
                self.enter(block, home);
            }
        }
        let mut next = 0;
        while let Some(&block) = self.entered.get(next) {
            function.predecessors(block).iter().for_each(|&from| self.leave(from, home));
            next += 1;
        }
        Some(())
    }

    #[inline]
    fn leave(&mut self, block: Block, home: Block) {
        self.leaves[block] = self.stamp;
        self.enter(block, home);
    }

    #[inline]
    fn enter(&mut self, block: Block, home: Block) {
        if block != home && std::mem::replace(&mut self.enters[block], self.stamp) != self.stamp {
            self.entered.push(block);
        }
    }
}
