//! Which instruction of a dump is which of the state before it. A dump does not say, so this is inferred.
//!
//! Blocks are paired first. Within a pair, instructions are aligned in rounds, from the surest likeness to the
//! weakest, and each round keeps what the earlier ones found. What moved to another block is looked for in
//! the whole function. `cargo xtask origins` measures the result against `llc`.

mod blocks;
mod likeness;

use blocks::{pair_up, paired_blocks};
use cranelift_entity::EntityRef;
use imara_diff::{Algorithm, Diff, Token};
use likeness::{
    Likeness, Side, copy_and_line, copy_from, copy_to, exact, hash, only_line, opcode_and_constants,
    opcode_and_def, opcode_and_line, physical_def, unnamed, virtual_def,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Block, Function, Inst, VReg};

/// Bounds searches that are otherwise quadratic.
const MOST_SEARCHED: usize = 256;

pub struct Lineage {
    /// For each instruction of the dump, the earlier one that it is.
    pub earlier: Vec<Option<Inst>>,
    /// New instructions, each with the earlier one that it duplicates or is a part of.
    pub parents: Vec<(Inst, Inst)>,
}

struct Matcher<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// The instructions of each pair of blocks that still has something to match.
    open: Vec<[Vec<Inst>; 2]>,
}

pub fn between(old: &Function, new: &Function, slots: Option<(&Slots, &Slots)>, pass: &str) -> Lineage {
    let [old, new] = [old, new].map(Side::of);
    let insts = |side: &Side<'_>, block| side.function.block_insts(block).collect();
    let blocks = paired_blocks(&old, &new);
    let open = blocks.iter().map(|&(a, b)| [insts(&old, a), insts(&new, b)]).collect();
    let mut matcher = Matcher { old, new, open };
    let is_rewriter = pass == "virtregrewriter" || pass == "Virtual Register Rewriter";
    if let Some((old, new)) = slots {
        matcher.by_slot(old, new, is_rewriter);
    }
    matcher.align(exact);
    matcher.moved(exact);
    matcher.align(unnamed);
    // Each round may tell the old name of a register that only copies mention.
    for _ in 0..2 {
        matcher.learn_names();
        matcher.align(exact);
        matcher.moved(exact);
        matcher.align(copy_to);
        matcher.align(copy_from);
    }
    matcher.moved(virtual_def);
    [opcode_and_constants, opcode_and_def, physical_def, opcode_and_line, only_line]
        .into_iter()
        .for_each(|round| matcher.align(round));
    if is_rewriter {
        matcher.align(copy_and_line);
    }
    let mut parents = matcher.parts(&blocks);
    if pass.contains("taildup") || pass.contains("Tail Dup") || pass == "block-placement" {
        parents.extend(matcher.duplicates());
    }
    Lineage { earlier: matcher.new.partners, parents }
}

impl Matcher<'_> {
    fn join(&mut self, pairs: Vec<(Inst, Inst)>) {
        for (old, new) in pairs {
            // Text that someone has edited may give two instructions one slot.
            if !self.old.is_open(old) || !self.new.is_open(new) {
                continue;
            }
            (self.old.partners[old.index()], self.new.partners[new.index()]) = (Some(new), Some(old));
        }
        let has_open = |side: &Side<'_>, insts: &[Inst]| insts.iter().any(|&inst| side.is_open(inst));
        self.open.retain(|[old, new]| has_open(&self.old, old) && has_open(&self.new, new));
    }

    /// Slots stay put through a pass that only rewrites and erases.
    /// The rewriter moves nothing, so there a slot counts even if others do not fit.
    fn by_slot(&mut self, old: &Slots, new: &Slots, is_rewriter: bool) {
        let function = self.new.function;
        let numbered = function.all_insts().filter(|&inst| !function.insts[inst].inside_bundle);
        let numbered =
            numbered.filter(|&inst| !function.insts[inst].is_debug() && new.of(inst) != Slot::INVALID);
        // A slot between two old ones is of an instruction that has moved.
        let at = |slot| old.inst_at(slot).filter(|&inst| old.of(inst) == slot);
        // The coalescer rematerialises a copy in its slot, and the rewriter makes a `KILL` of one.
        let fits = |&(old, new): &(Inst, Inst)| {
            let (was, is) = (self.old.opcode(old), self.new.opcode(new));
            let may_change = if is_rewriter { is == "KILL" } else { matches!(was, "COPY" | "SUBREG_TO_REG") };
            (was == is || may_change) && self.old.line(old) == self.new.line(new)
        };
        let pairs: Vec<Option<_>> =
            numbered.map(|inst| Some((at(new.of(inst))?, inst)).filter(fits)).collect();
        if is_rewriter || pairs.iter().all(Option::is_some) {
            let pairs = pairs.into_iter().flatten().collect();
            self.join(pairs);
        }
    }

    /// Matches what is alike and has kept its place among what is matched already.
    fn align(&mut self, likeness: Likeness) {
        let mut pairs = Vec::new();
        for [old, new] in &self.open {
            let mut tokens: FxHashMap<u64, Token> = FxHashMap::default();
            let mut token = |key: u64| {
                let next = Token(tokens.len() as u32);
                *tokens.entry(key).or_insert(next)
            };
            let old_key = |&inst: &Inst| {
                let key =
                    Some(inst).filter(|&inst| self.old.is_open(inst)).and_then(|it| likeness(&self.old, it));
                key.unwrap_or(hash((0, inst)))
            };
            let new_key = |&inst: &Inst| match self.new.partners[inst.index()] {
                Some(partner) => hash((0, partner)),
                None => likeness(&self.new, inst).unwrap_or(hash((1, inst))),
            };
            let before: Vec<Token> = old.iter().map(old_key).map(&mut token).collect();
            let after: Vec<Token> = new.iter().map(new_key).map(&mut token).collect();
            let mut diff = Diff::default();
            diff.compute_with(Algorithm::Myers, &before, &after, tokens.len() as u32);
            let kept_old = (0..).zip(old).filter(|&(at, _)| !diff.is_removed(at));
            let kept_new = (0..).zip(new).filter(|&(at, _)| !diff.is_added(at));
            let kept = kept_old.zip(kept_new).map(|((_, &old), (_, &new))| (old, new));
            pairs.extend(kept.filter(|&(old, new)| self.old.is_open(old) && self.new.is_open(new)));
        }
        self.join(pairs);
    }

    /// Matches what is alike and has moved: within its block, or else anywhere.
    fn moved(&mut self, likeness: Likeness) {
        let keyed = |side: &Side<'_>, insts: &mut dyn Iterator<Item = Inst>| {
            let open = insts.filter(|&inst| side.is_open(inst));
            open.filter_map(|inst| Some((inst, likeness(side, inst)?))).collect::<Vec<_>>()
        };
        let within = self.open.iter().flat_map(|[old, new]| {
            pair_up(&keyed(&self.old, &mut old.iter().copied()), &keyed(&self.new, &mut new.iter().copied()))
        });
        self.join(within.collect());
        let [old, new] = [&self.old, &self.new].map(|side| keyed(side, &mut side.function.all_insts()));
        self.join(pair_up(&old, &new));
    }

    /// A register that stands where an old one stood is that one, or a part that was split off it.
    fn learn_names(&mut self) {
        let mut learnt: Vec<(VReg, u64)> = Vec::new();
        for (new, old) in self
            .new
            .function
            .insts
            .keys()
            .zip(&self.new.partners)
            .filter_map(|(new, old)| Some((new, (*old)?)))
        {
            let regs = self.new.explicit(new).zip(self.old.explicit(old));
            let regs = regs
                .filter(|(_, was)| was.reg.vreg().is_some() && self.old.opcode(old) == self.new.opcode(new));
            learnt.extend(regs.filter_map(|(is, was)| Some((is.reg.vreg()?, self.old.name(was.reg)))));
        }
        // A register that the old code has is itself.
        let old_names: FxHashSet<u64> = self
            .old
            .function
            .all_insts()
            .flat_map(|inst| self.old.explicit(inst))
            .map(|it| self.old.name(it.reg))
            .collect();
        for (reg, name) in learnt {
            if !old_names.contains(&self.new.names[reg.index()]) {
                self.new.names[reg.index()] = name;
            }
        }
    }

    /// What an instruction on physical registers was expanded into: new ones at its place, with parts of
    /// its first register.
    fn parts(&self, blocks: &[(Block, Block)]) -> Vec<(Inst, Inst)> {
        let (old, new) = (self.old.function, self.new.function);
        let is_pseudo = |inst: Inst| {
            self.old.partners[inst.index()].is_none_or(|now| self.new.opcode(now) != self.old.opcode(inst))
        };
        let mut parts = Vec::new();
        for &(old_block, block) in blocks {
            // The last old instruction that is still what it was.
            let mut from = old.first_inst(old_block);
            for inst in new.block_insts(block) {
                if let Some(partner) = self.new.partners[inst.index()] {
                    from = if is_pseudo(partner) { from } else { Some(partner) };
                    continue;
                }
                let from =
                    from.and_then(|inst| if is_pseudo(inst) { Some(inst) } else { old.next_inst(inst) });
                let gone = std::iter::successors(from, |&inst| old.next_inst(inst))
                    .take_while(|&inst| is_pseudo(inst));
                let is_whole = |&whole: &Inst| {
                    let first = self.old.explicit(whole).next().and_then(|it| it.reg.phys());
                    let mut regs = self.new.explicit(inst).filter_map(|it| it.reg.phys());
                    first.is_some_and(|first| regs.any(|reg| new.tables().regs_overlap(first, reg)))
                };
                parts.extend(gone.take(MOST_SEARCHED).find(is_whole).map(|whole| (inst, whole)));
            }
        }
        parts
    }

    fn duplicates(&self) -> Vec<(Inst, Inst)> {
        let mut originals: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        let key = |side: &Side<'_>, inst| {
            let likeness = if side.function.vregs.is_empty() { exact } else { unnamed };
            Some(hash((likeness(side, inst)?, side.line(inst))))
        };
        for inst in self.old.function.all_insts() {
            key(&self.old, inst)
                .into_iter()
                .for_each(|key| originals.entry(key).or_default().push(inst.index()));
        }
        // A block is duplicated into its predecessors.
        let (old, new) = (self.old.function, self.new.function);
        let original = |inst: Inst| {
            let alike = originals.get(&key(&self.new, inst)?)?.iter().map(|&at| Inst::new(at));
            let number = new.blocks[new.block_of(inst)?].number;
            let is_successor = |&original: &Inst| {
                old.block_of(original).is_some_and(|it| {
                    old.predecessors(it).iter().any(|&from| old.blocks[from].number == number)
                })
            };
            Some((inst, alike.clone().take(MOST_SEARCHED).find(is_successor).or(alike.clone().next())?))
        };
        self.new.open_insts().filter_map(original).collect()
    }
}
