//! Edits to blocks and branches that keep the sizes exact.

use super::branches::Branches;
use super::offsets::own_size;
use super::{Offsets, Rules};
use crate::mir::{Block, Function, Inst, Operand, Text};
use crate::tables::OpcodeFlags;
use crate::target::{BranchCode, Emitter, compute_live_ins, section, terminators};

/// Lives for one fix.
pub(super) struct Editor<'a> {
    pub function: &'a mut Function,
    pub offsets: &'a mut Offsets,
    pub branches: &'a mut Branches,
    pub rules: &'a Rules,
    pub next_number: &'a mut u32,
    /// The place in the layout of the block whose branch is being fixed.
    pub position: &'a mut usize,
    pub last_hot: &'a mut Option<Block>,
    /// That branch's `debug-location`.
    pub location: Text,
}

impl Editor<'_> {
    pub fn block(&self) -> Block {
        self.function.layout[*self.position]
    }

    pub fn next_block(&self) -> Option<Block> {
        self.function.layout.get(*self.position + 1).copied()
    }

    pub fn take_number(&mut self) -> u32 {
        std::mem::replace(self.next_number, self.next_number.saturating_add(1))
    }

    /// An empty block right after the one being fixed, with the same name.
    pub fn add_next_block(&mut self) -> Block {
        self.add_block_at(*self.position + 1)
    }

    pub fn add_block_after(&mut self, previous: Block) -> Block {
        self.add_block_at(self.function.place_of(previous).unwrap_or(0) + 1)
    }

    /// It has the name and section of the block before it.
    fn add_block_at(&mut self, place: usize) -> Block {
        let number = self.take_number();
        let (old, new) = (self.function.layout[place - 1], self.function.add_block(number));
        self.function.blocks[new].name = self.function.blocks[old].name;
        self.insert_block(place, new, old);
        new
    }

    /// Puts `block` into the layout, and into the section of `neighbour`.
    pub fn insert_block(&mut self, place: usize, block: Block, neighbour: Block) {
        if section(self.function, block) != section(self.function, neighbour) {
            let attribute = format!("bbsections {}", section(self.function, neighbour));
            self.function.blocks[block].attributes = self.function.texts.add(&attribute);
        }
        self.function.insert_block(place, block);
        *self.position += usize::from(place <= *self.position);
    }

    pub fn emitter(&mut self, block: Block) -> Emitter<'_> {
        Emitter { function: self.function, block, location: self.location }
    }

    pub fn add_jump(&mut self, block: Block, to: Block) {
        let jump = self.rules.hooks.jump();
        let inst = self.emitter(block).emit(jump, &[Operand::Block(to, Text::EMPTY)]);
        self.grow(block, own_size(self.function, inst));
    }

    pub fn add_conditional(&mut self, block: Block, (opcode, mut operands): BranchCode, to: Block) {
        operands
            .iter_mut()
            .filter(|operand| operand.block().is_some())
            .for_each(|old| *old = Operand::Block(to, Text::EMPTY));
        let inst = self.emitter(block).append(opcode, &operands);
        self.grow(block, own_size(self.function, inst));
    }

    pub fn remove(&mut self, block: Block, inst: Inst) {
        self.offsets.sizes[block] -= own_size(self.function, inst);
        self.offsets.starts_are_exact = false;
        self.branches.forget(block);
        self.function.remove(inst);
    }

    pub fn remove_branches(&mut self, block: Block) {
        let is_branch = |&inst: &Inst| self.function.desc(inst).flags.contains(OpcodeFlags::BRANCH);
        for inst in terminators(self.function, block).filter(is_branch).collect::<Vec<_>>() {
            self.remove(block, inst);
        }
    }

    fn grow(&mut self, block: Block, bytes: u64) {
        self.offsets.sizes[block] += bytes;
        self.offsets.starts_are_exact = false;
        self.branches.forget(block);
    }

    /// Measures a new block, and gives it its offset behind `previous`.
    pub fn place(&mut self, previous: Block, block: Block) {
        self.offsets.sizes[block] =
            self.function.block_insts(block).map(|inst| own_size(self.function, inst)).sum();
        self.offsets.place(self.function, previous, block);
    }

    pub fn compute_live_ins(&mut self, block: Block) {
        self.function.blocks[block].live_ins = compute_live_ins(self.function, block, &self.rules.reserved);
    }

    /// Routes the edge from `from` to `to` through `via`, keeping its place and probability.
    pub fn reroute(&mut self, from: Block, via: Block, to: Block) {
        self.function.forget_predecessor(from, to);
        let blocks = &mut self.function.blocks;
        match blocks[from].successors.iter_mut().find(|edge| edge.block == to) {
            Some(edge) => {
                edge.block = via;
                blocks[via].predecessors.push(from);
            }
            None => self.function.add_edge(from, via, None),
        }
        self.function.add_edge(via, to, None);
    }
}
