//! Which instruction of a dump is which of the state before it. A dump does not say, so this is inferred.
//!
//! Blocks are paired first. Within a pair, instructions are aligned in rounds, from the surest likeness to the
//! weakest, and each round keeps what the earlier ones found. What moved to another block is looked for in
//! the whole function. `cargo xtask origins` measures the result against `llc`.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::EntityRef;
use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Block, Function, Inst, Operand, OtherKind, Reg, RegOperand, VReg, print};
use crate::tables::Opcode;

pub struct Lineage {
    /// For each instruction of the dump, the earlier one that it is.
    pub earlier: Vec<Option<Inst>>,
    /// New instructions, each with the earlier one that it duplicates or is a part of.
    pub parents: Vec<(Inst, Inst)>,
}

/// What two instructions must have in common. `None` for one that the round leaves alone.
type Likeness = fn(&Side<'_>, Inst) -> Option<u64>;

struct Side<'a> {
    function: &'a Function,
    partners: Vec<Option<Inst>>,
    /// A name for each virtual register that both sides share: its old one, once that is known.
    names: Vec<u64>,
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
    if let Some((old, new)) = slots {
        matcher.by_slot(old, new);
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
    let mut parents = matcher.parts(&blocks);
    if pass.contains("taildup") || pass.contains("Tail Dup") || pass == "block-placement" {
        parents.extend(matcher.duplicates());
    }
    Lineage { earlier: matcher.new.partners, parents }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'a> Side<'a> {
    fn of(function: &'a Function) -> Side<'a> {
        let names = function.vregs.values().map(|data| hash((data.number, function.text(data.name))));
        Side { function, partners: vec![None; function.insts.len()], names: names.collect() }
    }

    fn is_open(&self, inst: Inst) -> bool {
        self.partners[inst.index()].is_none()
    }

    fn open_insts(&self) -> impl Iterator<Item = Inst> {
        self.function.all_insts().filter(|&inst| self.is_open(inst))
    }

    fn name(&self, reg: Reg) -> u64 {
        reg.vreg().map_or_else(|| hash(reg.phys().map(|reg| reg.0)), |reg| self.names[reg.index()])
    }

    /// Without flags, implicit operands and the numbers of blocks, which passes change in passing.
    fn operands(&self, inst: Inst, of_reg: impl Fn(RegOperand) -> u64, has_stack: bool) -> u64 {
        self.function.operands(inst).iter().fold(0, |all, operand| match *operand {
            Operand::Reg(reg) if reg.is_implicit() => all,
            Operand::Reg(reg) => hash((all, of_reg(reg))),
            Operand::Imm(value) => hash((all, value)),
            Operand::SubRegIndex(index) => hash((all, index.0)),
            Operand::Other(kind, text) if has_stack || kind != OtherKind::StackSlot => {
                hash((all, self.function.text(text)))
            }
            _ => all,
        })
    }

    fn opcode(&self, inst: Inst) -> &str {
        print::opcode(self.function, inst)
    }

    fn explicit(&self, inst: Inst) -> impl Iterator<Item = RegOperand> + Clone {
        self.function.reg_operands(inst).filter(|operand| !operand.is_implicit())
    }

    fn def(&self, inst: Inst) -> Option<RegOperand> {
        self.explicit(inst).next().filter(|operand| operand.is_def())
    }

    fn is_copy(&self, inst: Inst) -> bool {
        self.function.opcode(inst) == Opcode::COPY
    }

    fn is_virtual_copy(&self, inst: Inst) -> bool {
        self.is_copy(inst) && self.explicit(inst).all(|end| end.reg.vreg().is_some())
    }

    fn line(&self, inst: Inst) -> Option<&str> {
        self.function.header.dumped_location(inst)
    }

    /// A copy within one old register is a split's, and so is new.
    fn copy_end(&self, inst: Inst, end: usize) -> Option<u64> {
        let mut ends = self.explicit(inst).filter(|_| self.is_virtual_copy(inst));
        let ends = [ends.next()?, ends.next()?].map(|end| (self.name(end.reg), end.sub.0));
        (ends[0] != ends[1]).then(|| hash(ends[end]))
    }
}

/// Our own passes give what they make no location, so that does not count here.
fn exact(side: &Side<'_>, inst: Inst) -> Option<u64> {
    Some(hash((side.opcode(inst), side.operands(inst, |it| hash((side.name(it.reg), it.sub.0)), true))))
}

/// The same but for its virtual registers. Copies between those would all look alike.
fn unnamed(side: &Side<'_>, inst: Inst) -> Option<u64> {
    let of_reg = |operand: RegOperand| operand.reg.phys().map_or(0, |reg| hash(reg.0));
    let operands = side.operands(inst, of_reg, false);
    (!side.is_virtual_copy(inst)).then(|| hash((side.opcode(inst), operands, side.line(inst))))
}

fn copy_to(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.copy_end(inst, 0)
}

fn copy_from(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.copy_end(inst, 1)
}

fn virtual_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    let def = side.def(inst).filter(|def| def.reg.vreg().is_some())?;
    let is_split = side.is_virtual_copy(inst) && side.copy_end(inst, 0).is_none();
    (!is_split).then(|| hash((side.name(def.reg), def.sub.0)))
}

/// The same but for all of its registers.
fn opcode_and_constants(side: &Side<'_>, inst: Inst) -> Option<u64> {
    (!side.is_copy(inst))
        .then(|| hash((side.opcode(inst), side.operands(inst, |_| 0, false), side.line(inst))))
}

fn opcode_and_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    Some(hash((side.opcode(inst), physical_def(side, inst)?)))
}

fn physical_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.def(inst)?.reg.phys().map(hash_of_reg)
}

fn hash_of_reg(reg: crate::tables::PhysReg) -> u64 {
    hash(reg.0)
}

fn opcode_and_line(side: &Side<'_>, inst: Inst) -> Option<u64> {
    (!side.is_virtual_copy(inst)).then(|| hash((side.opcode(inst), side.line(inst))))
}

fn only_line(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.line(inst).filter(|_| !side.is_copy(inst)).map(hash)
}

/// In order, the items of `old` and `new` that have the same key.
fn pair_up<T: Copy>(old: &[(T, u64)], new: &[(T, u64)]) -> Vec<(T, T)> {
    let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    old.iter().enumerate().rev().for_each(|(at, &(_, key))| waiting.entry(key).or_default().push(at));
    new.iter().filter_map(|&(item, key)| Some((old[waiting.get_mut(&key)?.pop()?].0, item))).collect()
}

/// A pass may number all blocks afresh. Then only their names and their code say which is which.
fn paired_blocks(old: &Side<'_>, new: &Side<'_>) -> Vec<(Block, Block)> {
    let [mut olds, mut news] = [old, new].map(|side| {
        let function = side.function;
        let describe = |&block: &Block| {
            let data = &function.blocks[block];
            let of_ir = function.text(data.attributes).split(',').find(|it| it.contains("%ir-block."));
            let code = function.block_insts(block).fold(0, |all, inst| hash((all, exact(side, inst))));
            (block, [u64::from(data.number), hash((function.text(data.name), of_ir)), code])
        };
        function.layout.iter().map(describe).collect::<Vec<_>>()
    });
    let names: FxHashMap<u64, u64> = olds.iter().map(|(_, [number, name, _])| (*number, *name)).collect();
    let keeps_numbers =
        news.iter().all(|(_, [number, name, _])| names.get(number).is_none_or(|old| old == name));
    let rounds: &[&[usize]] = if keeps_numbers { &[&[0]] } else { &[&[0, 1, 2], &[1, 2], &[1], &[2]] };
    let mut pairs = Vec::new();
    for fields in rounds {
        let keyed = |blocks: &[(Block, [u64; 3])]| {
            let key = |facts: &[u64; 3]| fields.iter().fold(0, |all, &field| hash((all, facts[field])));
            blocks.iter().enumerate().map(|(at, (_, facts))| (at, key(facts))).collect::<Vec<_>>()
        };
        let mut is_paired = [vec![false; olds.len()], vec![false; news.len()]];
        for (a, b) in pair_up(&keyed(&olds), &keyed(&news)) {
            pairs.push((olds[a].0, news[b].0));
            (is_paired[0][a], is_paired[1][b]) = (true, true);
        }
        for (blocks, is_paired) in [&mut olds, &mut news].into_iter().zip(is_paired) {
            let mut is_paired = is_paired.into_iter();
            blocks.retain(|_| is_paired.next() == Some(false));
        }
    }
    pairs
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
    fn by_slot(&mut self, old: &Slots, new: &Slots) {
        let function = self.new.function;
        let numbered = function.all_insts().filter(|&inst| !function.insts[inst].inside_bundle);
        let numbered =
            numbered.filter(|&inst| !function.insts[inst].is_debug() && new.of(inst) != Slot::INVALID);
        // A slot between two old ones is of an instruction that has moved.
        let at = |slot| old.inst_at(slot).filter(|&inst| old.of(inst) == slot);
        let pairs: Option<Vec<_>> = numbered.map(|inst| Some((at(new.of(inst))?, inst))).collect();
        let Some(pairs) = pairs else { return };
        let others = pairs.iter().filter(|&&(old, new)| self.old.opcode(old) != self.new.opcode(new));
        // The coalescer rematerialises a copy in its slot, and the rewriter makes a `KILL` of one.
        if others.clone().all(|&(old, _)| self.old.is_copy(old) || self.old.opcode(old) == "SUBREG_TO_REG")
            && pairs.iter().all(|&(old, new)| self.old.line(old) == self.new.line(new))
        {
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
        let old_names: FxHashMap<u64, usize> = self
            .old
            .function
            .all_insts()
            .flat_map(|inst| self.old.explicit(inst))
            .map(|it| (self.old.name(it.reg), 0))
            .collect();
        for (reg, name) in learnt {
            if !old_names.contains_key(&self.new.names[reg.index()]) {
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
                parts.extend(gone.take(MOST_EXPANDED_IN_A_ROW).find(is_whole).map(|whole| (inst, whole)));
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
            Some((
                inst,
                alike.clone().take(MOST_EXPANDED_IN_A_ROW).find(is_successor).or(alike.clone().next())?,
            ))
        };
        self.new.open_insts().filter_map(original).collect()
    }
}

/// Bounds a search that is otherwise quadratic.
const MOST_EXPANDED_IN_A_ROW: usize = 256;
