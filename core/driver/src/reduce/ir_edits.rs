//! The ways in which an IR function can be made smaller. Each leaves it valid, and its numbers in order.

use std::ops::Range;

use super::edits::{Edit, in_runs, singly};
use crate::check::wavefront::{SEED, THREADS};
use crate::ir::interpret::{self, Inputs, StopCause};
use crate::ir::{BLOCK_HOLE, Block, Function, Op, Type, TypeKind, Value};

pub const EDITS: [Edit<Function>; 4] = [
    singly(|f| edges(f).len(), |f, item| keep_one_edge(f, item.start)),
    in_runs(|f| removable(f).len(), remove_instructions),
    singly(|f| operands(f).len(), |f, item| forward_operand(f, item.start)),
    singly(|f| f.layout().count(), |f, item| merge_with_next(f, item.start)),
];

/// Many edits leave a loop with no way out, on which the checks would spend their whole budget after each pass.
pub fn runs_long(f: &Function) -> bool {
    const BUDGET: usize = 2_000;
    let inputs = Inputs::seeded(f, SEED, THREADS);
    (0..THREADS).any(|thread| {
        interpret::run(f, &inputs, thread, BUDGET).is_err_and(|stop| stop.cause == StopCause::Budget)
    })
}

/// Those that a block chooses between.
fn edges(f: &Function) -> Vec<(Block, Block)> {
    let branching = f.layout().filter(|&block| f.condition(block).is_some());
    branching.flat_map(|from| f.successors(from).iter().map(move |&to| (from, to))).collect()
}

fn keep_one_edge(f: &mut Function, position: usize) -> Option<()> {
    let (from, kept) = edges(f)[position];
    let mut dropped = f.successors(from).to_vec();
    dropped.remove(dropped.iter().position(|&to| to == kept)?);
    dropped.into_iter().for_each(|to| forget_edge(f, from, to));
    f.erase(f.terminator(from)?);
    let jump = f.add_value(Op::Br, Type::VOID, "", &format!("br label {BLOCK_HOLE}"));
    f.values[jump].blocks.push(kept);
    f.insert(jump, from, f.blocks[from].insts.len());
    remove_unreachable(f);
    Some(())
}

fn forget_edge(f: &mut Function, from: Block, to: Block) {
    for phi in f.phis(to).to_vec() {
        f.remove_incoming(phi, from);
    }
}

fn remove_unreachable(f: &mut Function) {
    let (mut is_reached, mut pending) = (vec![false; f.blocks.len()], vec![f.entry()]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.as_u32() as usize], true) {
            pending.extend(f.successors(block));
        }
    }
    for block in f.layout().filter(|block| !is_reached[block.as_u32() as usize]).collect::<Vec<_>>() {
        f.successors(block).to_vec().into_iter().for_each(|to| forget_edge(f, block, to));
        f.erase_block(block);
    }
}

fn removable(f: &Function) -> Vec<Value> {
    f.all_insts().filter(|&inst| !f.op(inst).is_terminator()).collect()
}

/// Their users read zero instead, since checks say nothing of code that computes with `poison`.
fn remove_instructions(f: &mut Function, run: Range<usize>) -> Option<()> {
    for &inst in &removable(f)[run] {
        let ty = f.values[inst].ty;
        let zero = match f.types.kind(ty) {
            TypeKind::Int(1) => "false",
            TypeKind::Int(_) => "0",
            TypeKind::Float(32 | 64) => "0.0",
            TypeKind::Pointer { .. } => "null",
            _ => "zeroinitializer",
        };
        let zero = f.constant(ty, zero);
        f.replace_uses(inst, zero);
        f.erase(inst);
    }
    Some(())
}

/// Each instruction with each operand that could stand for it. A PHI's are not there on every path.
fn operands(f: &Function) -> Vec<(Value, Value)> {
    let can_stand_for = |&(inst, operand): &(Value, Value)| {
        let is_available =
            f.op(inst) != Op::Phi || f.values[operand].block.is_none() || f.operands(inst).len() == 1;
        is_available && operand != inst && f.values[operand].ty == f.values[inst].ty
    };
    let all = removable(f).into_iter().flat_map(|inst| f.operands(inst).iter().map(move |&it| (inst, it)));
    all.filter(can_stand_for).collect()
}

fn forward_operand(f: &mut Function, position: usize) -> Option<()> {
    let (inst, operand) = operands(f)[position];
    f.replace_uses(inst, operand);
    f.erase(inst);
    Some(())
}

fn merge_with_next(f: &mut Function, position: usize) -> Option<()> {
    let (block, next) = f.layout().zip(f.layout().skip(1)).nth(position)?;
    let jump = f.terminator(block).filter(|&last| f.op(last) == Op::Br)?;
    (f.successors(block) == [next] && f.predecessors(next) == [block] && f.phis(next).is_empty())
        .then_some(())?;
    f.erase(jump);
    for inst in f.blocks[next].insts.clone() {
        f.erase(inst);
        f.insert(inst, block, f.blocks[block].insts.len());
    }
    for phi in f.successors(block).iter().flat_map(|&to| f.phis(to)).copied().collect::<Vec<_>>() {
        f.values[phi].blocks.iter_mut().filter(|from| **from == next).for_each(|from| *from = block);
    }
    f.erase_block(next);
    Some(())
}
