//! Edits to the graph. They change the layout and the branches, and `relink` makes the edges follow.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::graph::Graph;
use crate::mir::{Block, Function, Inst, Operand};
use crate::sorting::Sorting;
use crate::tables::{Opcode, OpcodeFlags};

/// What led to the removed blocks leads to the one after them, if there is one.
pub fn remove(function: &mut Function, run: Range<usize>) -> Option<()> {
    (run.len() < function.layout.len()).then_some(())?;
    let heir = function.layout.get(run.end).copied();
    let gone: Vec<Block> = function.layout.drain(run.clone()).collect();
    if let Some(heir) = heir.filter(|_| run.start == 0) {
        let arguments = function.blocks[gone[0]].live_ins.clone();
        let live_ins = &mut function.blocks[heir].live_ins;
        live_ins.extend(arguments);
        live_ins.order();
        live_ins.dedup();
    }
    redirect(function, &gone, heir);
    Some(())
}

/// Removes a block with one successor, and leads its predecessors there.
pub fn bypass(function: &mut Function, position: usize) -> Option<()> {
    let block = function.layout[position];
    let [exit] = function.blocks[block].successors[..] else { return None };
    (position > 0 && exit.block != block).then_some(())?;
    function.layout.remove(position);
    redirect(function, &[block], Some(exit.block));
    Some(())
}

/// Appends a block to its only predecessor, whose own branches go.
pub fn merge(function: &mut Function, position: usize) -> Option<()> {
    let block = function.layout[position];
    let [pred] = *function.predecessors(block) else { return None };
    let is_next = position > 0 && function.layout[position - 1] == pred;
    (position > 0 && pred != block && (is_next || !falls_through(function, block))).then_some(())?;
    remove_where(function, pred, |function, inst| function.has_flag(inst, OpcodeFlags::TERMINATOR));
    while let Some(inst) = function.first_inst(block) {
        function.remove(inst);
        function.insert(inst, pred, None);
    }
    function.blocks[pred].successors = function.blocks[block].successors.clone();
    function.layout.remove(position);
    Some(())
}

/// Replaces the jump that ends a block by moving its target, with the blocks that it falls into, behind it.
pub fn fall_into_target(function: &mut Function, position: usize) -> Option<()> {
    let block = function.layout[position];
    let jump = function.last_inst(block).filter(|_| !falls_through(function, block))?;
    let target = function.operands(jump).iter().find_map(Operand::block)?;
    let start = function.layout.iter().position(|&other| other == target).filter(|&start| start > 0)?;
    let last = start + function.layout[start..].iter().position(|&other| !falls_through(function, other))?;
    (!falls_through(function, function.layout[start - 1]) && !(start..=last).contains(&position))
        .then_some(())?;
    function.remove(jump);
    match position < start {
        true => function.layout[position + 1..=last].rotate_right(last + 1 - start),
        false => function.layout[start..=position].rotate_left(last + 1 - start),
    }
    Some(())
}

/// Ends the function in this block, with a return like the function's first.
pub fn cut_exits(function: &mut Function, position: usize) -> Option<()> {
    let block = function.layout[position];
    function.successors(block).next()?;
    let model = function.all_insts().find(|&inst| function.desc(inst).flags.contains(OpcodeFlags::RETURN))?;
    remove_where(function, block, |function, inst| function.has_flag(inst, OpcodeFlags::TERMINATOR));
    let operands = function.operands(model).to_vec();
    let exit = function.new_inst(function.opcode(model), &operands);
    function.insert(exit, block, None);
    function.blocks[block].successors.clear();
    Some(())
}

fn remove_where(function: &mut Function, block: Block, is_doomed: impl Fn(&Function, Inst) -> bool) {
    let doomed: Vec<Inst> = function.block_insts(block).filter(|&inst| is_doomed(function, inst)).collect();
    doomed.into_iter().for_each(|inst| function.remove(inst));
}

/// With no heir, the branches to the blocks go too.
fn redirect(function: &mut Function, gone: &[Block], heir: Option<Block>) {
    let mut is_gone = EntitySet::new();
    is_gone.extend(gone.iter().copied());
    let names_gone = |operand: &Operand| operand.block().is_some_and(|block| is_gone.contains(block));
    for inst in function.all_insts().filter(|&inst| function.opcode(inst) != Opcode::PHI).collect::<Vec<_>>()
    {
        let Some(position) = function.operands(inst).iter().position(names_gone) else { continue };
        match (heir, &mut function.operands_mut(inst)[position]) {
            (Some(heir), Operand::Block(target, _)) => *target = heir,
            _ => function.remove(inst),
        }
    }
}

fn falls_through(function: &Function, block: Block) -> bool {
    let ends_flow = OpcodeFlags::BARRIER | OpcodeFlags::RETURN;
    !function.block_insts_rev(block).any(|inst| function.desc(inst).flags.intersects(ends_flow))
}

pub fn reachable(function: &Function) -> EntitySet<Block> {
    let mut reached = EntitySet::new();
    reached.extend(Graph::of_blocks(function).postorder().into_iter().map(Block::from_u32));
    reached
}

/// Derives the edges from the branches and the layout. With `prune`, the blocks that nothing reaches go.
pub fn relink(function: &mut Function, prune: bool) {
    let mut positions: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
    function.layout.iter().enumerate().for_each(|(position, &block)| positions[block] = Some(position));
    for (position, block) in function.layout.clone().into_iter().enumerate() {
        let code = || function.block_insts(block).filter(|&inst| function.opcode(inst) != Opcode::PHI);
        let mut wanted: Vec<Block> =
            code().flat_map(|inst| function.operands(inst)).filter_map(Operand::block).collect();
        let goes_on =
            falls_through(function, block) && (function.successors(block).len() > 0 || !wanted.is_empty());
        wanted.extend(function.layout.get(position + 1).filter(|_| goes_on));
        let is_indirect = code().any(|inst| function.desc(inst).flags.contains(OpcodeFlags::INDIRECT_BRANCH));
        let is_hidden = |&to: &Block| is_indirect || function.blocks[to].is_landing_pad;
        wanted.extend(function.successors(block).filter(|&to| positions[to].is_some()).filter(is_hidden));

        // Edges that stay keep their order, on which a pass's choices can depend.
        function.blocks[block].successors.retain(|edge| wanted.contains(&edge.block));
        for to in wanted {
            if !function.successors(block).any(|known| known == to) {
                function.add_edge(block, to, None);
                function.blocks[block].successors.iter_mut().for_each(|edge| edge.probability = None);
            }
        }
    }
    let reached = reachable(function);
    function.layout.retain(|&block| !prune || reached.contains(block));
    function.blocks.values_mut().for_each(|data| data.predecessors.clear());
    for from in function.layout.clone() {
        for edge in function.blocks[from].successors.clone() {
            function.blocks[edge.block].predecessors.push(from);
        }
    }
}
