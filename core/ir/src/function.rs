//! An IR function, and the edits that keep its predecessors and users up to date.
//!
//! Every block ends in one terminator, and its PHIs come first. An instruction keeps its own text, with
//! a hole for each operand, so one that we do not understand is printed back with new operands.

use std::hash::BuildHasher;
use std::iter::successors;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Block, Op, Type, Types, Value};
use crate::mir::{Text, Texts};
use crate::target::Target;

/// In an instruction's text, the place of its next operand.
pub const VALUE_HOLE: char = '\u{1}';
/// The place of its next block. In a PHI, the place of the whole list.
pub const BLOCK_HOLE: char = '\u{2}';

#[derive(Clone, Debug, Default)]
pub struct Header {
    /// Without `@` and quotes.
    pub name: String,
    /// From `define` to the opening brace.
    pub text: String,
    pub line: u32,
    pub has_entry_label: bool,
    pub is_kernel: bool,
    pub params: Vec<Value>,
    /// In order.
    pub(super) uniform_params: Vec<Value>,
}

impl Header {
    /// Whether all threads share the parameter: a kernel's, or one marked `inreg`.
    pub fn is_uniform(&self, param: Value) -> bool {
        self.uniform_params.binary_search(&param).is_ok()
    }
}

#[derive(Clone, Default)]
pub struct Function {
    pub header: Arc<Header>,
    pub types: Arc<Types>,
    /// The processor to select instructions for. Whoever loads the function for selection sets it.
    pub target: Option<Arc<Target>>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, ValueData>,
    /// While a pass wants to know, the values that have gained a use.
    pub newly_used: Option<Vec<Value>>,
    texts: Texts,
    last_block: Option<Block>,
    constants: FxHashMap<(Type, String), Value>,
    /// Hashes are enough: a collision only gives a new name a needless number.
    taken_names: FxHashSet<u64>,
    name_counter: u32,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    name: Text,
    pub insts: Vec<Value>,
    /// One entry for each edge.
    pub predecessors: SmallVec<[Block; 4]>,
    prev: Option<Block>,
    next: Option<Block>,
}

#[derive(Clone, Debug)]
pub struct ValueData {
    pub op: Op,
    pub ty: Type,
    pub operands: SmallVec<[Value; 4]>,
    /// A terminator's successors, or the blocks that a PHI's operands come from.
    pub blocks: SmallVec<[Block; 4]>,
    /// `None` for a parameter, a constant and an erased instruction.
    pub block: Option<Block>,
    /// The line of the source, from 1; 0 for what a pass made.
    pub line: u32,
    name: Text,
    text: Text,
    /// One entry for each use, those of erased instructions included.
    users: SmallVec<[Value; 4]>,
}

impl Function {
    pub fn entry(&self) -> Block {
        Block::from_u32(0)
    }

    /// The blocks in the order of the text.
    pub fn layout(&self) -> impl Iterator<Item = Block> + use<'_> {
        successors(Some(self.entry()), |&block| self.blocks[block].next)
    }

    /// Every instruction, in the order of the text.
    pub fn all_insts(&self) -> impl Iterator<Item = Value> + use<'_> {
        self.layout().flat_map(|block| self.blocks[block].insts.iter().copied())
    }

    /// Without `%`.
    pub fn block_name(&self, block: Block) -> &str {
        self.texts.get(self.blocks[block].name)
    }

    /// How an operand is written: `%x`, `1.0`, `@g`. Empty for an instruction with no result.
    pub fn name(&self, value: Value) -> &str {
        self.texts.get(self.values[value].name)
    }

    /// What follows the `=`, with holes.
    pub fn text(&self, inst: Value) -> &str {
        self.texts.get(self.values[inst].text)
    }

    /// Whether the instruction is written with a keyword such as `volatile`.
    pub fn has_word(&self, inst: Value, word: &str) -> bool {
        self.text(inst).split(' ').any(|part| part == word)
    }

    /// Whether a division's flags, or OpenCL's loose accuracy, allow a multiplication by the reciprocal instead.
    pub fn may_use_reciprocal(&self, division: Value) -> bool {
        ["arcp", "afn", "fast", "!fpmath"].iter().any(|flag| self.has_word(division, flag))
    }

    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    pub fn operands(&self, inst: Value) -> &[Value] {
        &self.values[inst].operands
    }

    /// `None` only while a pass rewires the block.
    pub fn terminator(&self, block: Block) -> Option<Value> {
        self.blocks[block].insts.last().copied().filter(|&last| self.op(last).is_terminator())
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |last| &self.values[last].blocks)
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    /// What the block's `br` or `switch` decides on.
    pub fn condition(&self, block: Block) -> Option<Value> {
        let last = self.terminator(block).filter(|&last| matches!(self.op(last), Op::Br | Op::Switch))?;
        self.operands(last).first().copied()
    }

    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = &self.blocks[block].insts;
        &insts[..insts.partition_point(|&inst| self.op(inst) == Op::Phi)]
    }

    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Value)> + use<'_> {
        let data = &self.values[phi];
        data.blocks.iter().copied().zip(data.operands.iter().copied())
    }

    pub fn incoming_from(&self, phi: Value, from: Block) -> Option<Value> {
        self.incoming(phi).find(|&(block, _)| block == from).map(|(_, value)| value)
    }

    /// The instructions that use `value`, each once. Constants keep no list.
    pub fn users(&self, value: Value) -> Vec<Value> {
        let mut users = self.user_of_each_use(value);
        users.dedup();
        users
    }

    /// Each user of `value` with the operand's position, in order.
    pub fn uses(&self, value: Value) -> Vec<(Value, usize)> {
        let mut uses = Vec::new();
        for repeats in self.user_of_each_use(value).chunk_by(|a, b| a == b) {
            let operands = self.operands(repeats[0]);
            let positions = from_both_ends(operands.len()).filter(|&at| operands[at] == value);
            uses.extend(positions.take(repeats.len()).map(|at| (repeats[0], at)));
        }
        uses.sort_unstable();
        uses
    }

    fn user_of_each_use(&self, value: Value) -> Vec<Value> {
        let mut users = self.values[value].users.to_vec();
        users.retain(|&user| self.values[user].block.is_some());
        users.sort_unstable();
        users
    }

    /// A name that nothing has yet: `base`, or `base` and a number.
    pub fn fresh_name(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        while !self.taken_names.insert(FxBuildHasher.hash_one(&name)) {
            self.name_counter += 1;
            name = format!("{base}{}", self.name_counter);
        }
        name
    }

    /// A block that is not in the layout yet.
    pub fn add_block(&mut self, name: &str) -> Block {
        self.taken_names.insert(FxBuildHasher.hash_one(name));
        self.blocks.push(BlockData { name: self.texts.add(name), ..BlockData::default() })
    }

    /// Puts `block` before `before`, which is not the entry, or else at the end.
    pub fn place_block(&mut self, block: Block, before: Option<Block>) {
        let prev = match before {
            Some(next) => self.blocks[next].prev.replace(block),
            None => self.last_block.replace(block),
        };
        if let Some(prev) = prev {
            self.blocks[prev].next = Some(block);
        }
        (self.blocks[block].prev, self.blocks[block].next) = (prev, before);
    }

    /// Erases a block other than the entry, with its instructions.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(&last) = self.blocks[block].insts.last() {
            self.erase(last);
        }
        let (prev, next) = (self.blocks[block].prev.take(), self.blocks[block].next.take());
        if let Some(prev) = prev {
            self.blocks[prev].next = next;
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.last_block = prev,
        }
    }

    /// A value with no operands, in no block. `name` includes its `%`.
    pub fn add_value(&mut self, op: Op, ty: Type, name: &str, text: &str) -> Value {
        if let Some(bare) = name.strip_prefix('%') {
            self.taken_names.insert(FxBuildHasher.hash_one(bare));
        }
        let (name, text) = (self.texts.add(name), self.texts.add(text));
        let (operands, blocks, users) = Default::default();
        self.values.push(ValueData { op, ty, operands, blocks, block: None, line: 0, name, text, users })
    }

    pub fn constant(&mut self, ty: Type, text: &str) -> Value {
        let key = (ty, text.to_owned());
        if let Some(&known) = self.constants.get(&key) {
            return known;
        }
        let value = self.add_value(Op::Const, ty, text, "");
        self.constants.insert(key, value);
        value
    }

    pub fn set_text(&mut self, inst: Value, text: &str) {
        self.values[inst].text = self.texts.add(text);
    }

    /// Places `inst` at `position` in `block`. A terminator must have its blocks by now.
    pub fn insert(&mut self, inst: Value, block: Block, position: usize) {
        self.blocks[block].insts.insert(position, inst);
        self.values[inst].block = Some(block);
        if self.op(inst).is_terminator() {
            for &successor in &self.values[inst].blocks {
                self.blocks[successor].predecessors.push(block);
            }
        }
    }

    pub fn erase(&mut self, inst: Value) {
        let Some(block) = self.values[inst].block.take() else { return };
        let insts = &mut self.blocks[block].insts;
        if let Some(position) = insts.iter().rposition(|&other| other == inst) {
            insts.remove(position);
        }
        if self.op(inst).is_terminator() {
            for &successor in &self.values[inst].blocks {
                remove_one(&mut self.blocks[successor].predecessors, block);
            }
        }
    }

    /// Sets operand `position`, or adds one if that is the number of operands.
    pub fn set_operand(&mut self, inst: Value, position: usize, value: Value) {
        match self.values[inst].operands.get_mut(position) {
            Some(operand) => {
                let old = std::mem::replace(operand, value);
                remove_one(&mut self.values[old].users, inst);
            }
            None => self.values[inst].operands.push(value),
        }
        if self.op(value) != Op::Const {
            self.values[value].users.push(inst);
            self.newly_used.iter_mut().for_each(|log| log.push(value));
        }
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        for (user, position) in self.uses(old) {
            self.set_operand(user, position, new);
        }
    }

    /// Sends the edges from `from` to `old` to `new` instead. PHIs are left to the caller.
    pub fn redirect(&mut self, from: Block, old: Block, new: Block) {
        let Some(last) = self.terminator(from) else { return };
        for target in self.values[last].blocks.iter_mut().filter(|target| **target == old) {
            *target = new;
            remove_one(&mut self.blocks[old].predecessors, from);
            self.blocks[new].predecessors.push(from);
        }
    }

    pub fn add_incoming(&mut self, phi: Value, from: Block, value: Value) {
        self.values[phi].blocks.push(from);
        self.set_operand(phi, self.operands(phi).len(), value);
    }

    pub fn set_incoming(&mut self, phi: Value, from: Block, value: Value) {
        if let Some(position) = position_of(&self.values[phi].blocks, from) {
            self.set_operand(phi, position, value);
        }
    }

    /// Removes the entry for one edge from `from`, and returns its value.
    pub fn remove_incoming(&mut self, phi: Value, from: Block) -> Option<Value> {
        let position = remove_one(&mut self.values[phi].blocks, from)?;
        let value = self.values[phi].operands.remove(position);
        remove_one(&mut self.values[value].users, phi);
        Some(value)
    }
}

/// The positions of a list: last, first, last but one, and so on. Passes mostly go through a block's edges
/// forwards or backwards, so among thousands the one that they look for is near an end.
pub fn from_both_ends(len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |turn| if turn % 2 == 0 { len - 1 - turn / 2 } else { turn / 2 })
}

fn position_of<T: PartialEq>(list: &[T], item: T) -> Option<usize> {
    from_both_ends(list.len()).find(|&at| list[at] == item)
}

/// Returns where the item was.
fn remove_one<T: PartialEq>(list: &mut SmallVec<[T; 4]>, item: T) -> Option<usize> {
    let position = position_of(list, item)?;
    list.remove(position);
    Some(position)
}
