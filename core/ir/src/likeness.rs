//! What two functions have in common if they differ only in names, and in the order of PHIs and their entries.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxBuildHasher;

use crate::sorting::Sorting;
use crate::{Block, Function, Op, Value};

fn positions(f: &Function) -> SecondaryMap<Block, usize> {
    let mut positions = SecondaryMap::new();
    f.layout().zip(0..).for_each(|(block, position)| positions[block] = position);
    positions
}

/// The successors of each block, by their positions.
pub fn graph(f: &Function) -> Vec<Vec<usize>> {
    let positions = positions(f);
    f.layout().map(|block| f.successors(block).iter().map(|&next| positions[next]).collect()).collect()
}

fn hash(value: impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// One for each instruction, sorted. Each round folds in those of the operands, until none tells more apart.
pub fn fingerprints(f: &Function) -> Vec<u32> {
    let (positions, graph) = (positions(f), graph(f));
    let mut prints: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    for block in f.layout() {
        let phis = f.phis(block).len();
        for (index, &inst) in f.blocks[block].insts.iter().enumerate() {
            let text = if matches!(f.op(inst), Op::Phi | Op::Br) { "" } else { f.text(inst) };
            let place = positions[block];
            prints[inst] = Some(hash((place, index.checked_sub(phis), text, &graph[place])));
        }
    }
    let mut distinct = Vec::new();
    loop {
        let refine = |inst: Value| {
            let data = &f.values[inst];
            let operand = |(at, &value): (usize, &Value)| {
                let from = data.blocks.get(at).filter(|_| data.op == Op::Phi);
                hash((
                    from.map_or(at, |&from| positions[from]),
                    prints[value].unwrap_or_else(|| hash(f.name(value))),
                ))
            };
            let mut operands: Vec<u32> = data.operands.iter().enumerate().map(operand).collect();
            operands.order();
            hash((prints[inst], operands))
        };
        let mut all: Vec<u32> = f.all_insts().map(refine).collect();
        f.all_insts().zip(&all).for_each(|(inst, &print)| prints[inst] = Some(print));
        all.order();
        let count = all.chunk_by(|a, b| a == b).count();
        if distinct.contains(&count) {
            return all;
        }
        distinct.push(count);
    }
}
