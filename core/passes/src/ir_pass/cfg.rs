//! An IR function's graph, and what the passes ask of its shape.

use crate::Failure;
use crate::analysis::dominators::Dominators;
use crate::analysis::graph::Graph;
use crate::ir::{Block, Function, Op, print};
use crate::sorting::Sorting;

/// The passes of `opt` that bring any function into the form that LLVM's structurizer expects.
pub const OPT_PASSES: &str = "unreachableblockelim,mergereturn,lower-switch,fix-irreducible,unify-loop-exits";

pub struct Cfg {
    pub graph: Graph,
    pub dominators: Dominators,
}

fn edges(f: &Function) -> impl Iterator<Item = (u32, u32)> + use<'_> {
    f.layout().flat_map(|from| f.successors(from).iter().map(move |to| (from.as_u32(), to.as_u32())))
}

impl Cfg {
    pub fn new(f: &Function) -> Cfg {
        let graph = Graph::new(f.blocks.len(), f.entry().as_u32(), &edges(f).collect::<Vec<_>>());
        Cfg { dominators: Dominators::new(&graph), graph }
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.dominators.dominates(above.as_u32(), below.as_u32())
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.dominators.immediate(block.as_u32()).map(Block::from_u32)
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.dominators.is_reachable(block.as_u32())
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn forward_order(&self) -> Vec<Block> {
        self.graph.postorder().into_iter().rev().map(Block::from_u32).collect()
    }

    /// Refuses a use that its definition does not dominate. The reader cannot see that.
    pub fn require_ssa(&self, f: &Function) -> Result<(), Failure> {
        let mut seen = vec![false; f.values.len()];
        for block in f.layout().filter(|&block| self.is_reachable(block)) {
            for &inst in &f.blocks[block].insts {
                let data = &f.values[inst];
                for (position, &operand) in data.operands.iter().enumerate() {
                    let Some(home) = f.values[operand].block else { continue };
                    let is_available = match data.op {
                        Op::Debug => true,
                        Op::Phi => self.dominates(home, data.blocks[position]),
                        _ if home == block => seen[operand.as_u32() as usize],
                        _ => self.dominates(home, block),
                    };
                    if !is_available {
                        let (name, user) = (f.name(operand), print::inst(f, inst));
                        let message = format!("`{name}` is not defined on every path to `{user}`");
                        return Err(Failure::new(message).at(Some(inst)));
                    }
                }
                seen[inst.as_u32() as usize] = true;
            }
        }
        Ok(())
    }

    /// Refuses a loop with several entries.
    pub fn require_reducible(&self, f: &Function) -> Result<(), Failure> {
        let mut passed = vec![false; f.blocks.len()];
        for from in self.forward_order() {
            passed[from.as_u32() as usize] = true;
            let enters_sideways = |to: &&Block| passed[to.as_u32() as usize] && !self.dominates(**to, from);
            if let Some(&to) = f.successors(from).iter().find(enters_sideways) {
                let name = f.block_name(to);
                let message = format!(
                    "the loop through `%{name}` has several entries; run `opt -S -passes={OPT_PASSES}` first"
                );
                return Err(Failure::new(message).at(f.terminator(from)));
            }
        }
        Ok(())
    }

    /// Each block's immediate post-dominator, by block number.
    pub fn post_dominators(&self, f: &Function) -> Vec<Option<Block>> {
        let end = f.blocks.len() as u32;
        let mut reversed: Vec<(u32, u32)> = edges(f).map(|(from, to)| (to, from)).collect();
        reversed.extend(last_blocks(f).iter().map(|last| (end, last.as_u32())));
        let tree = Dominators::new(&Graph::new(f.blocks.len() + 1, end, &reversed));
        (0..end)
            .map(|block| tree.immediate(block).filter(|&after| after != end).map(Block::from_u32))
            .collect()
    }
}

/// Where the function ends: blocks with no successor, and one block of each endless loop. Regions
/// depend on which one, so it is the one that LLVM takes: the last that a forward search finds.
fn last_blocks(f: &Function) -> Vec<Block> {
    let mut place = vec![0; f.blocks.len()];
    f.layout().enumerate().for_each(|(position, block)| place[block.as_u32() as usize] = position);
    let onward = |block| {
        let mut successors = f.successors(block).to_vec();
        successors.order_by_key(|next| place[next.as_u32() as usize]);
        successors
    };
    let mut last: Vec<Block> = f.layout().filter(|&block| f.successors(block).is_empty()).collect();
    let (mut ends, mut scratch) = (vec![false; place.len()], vec![false; place.len()]);
    let backward = |block| f.predecessors(block).to_vec();
    search(last.clone(), &mut ends, &backward);
    let mut reach = |from| {
        let found = search(vec![from], &mut scratch, &onward);
        found.iter().for_each(|block| scratch[block.as_u32() as usize] = false);
        found
    };
    let mut endless = Vec::new();
    for block in f.layout() {
        if !ends[block.as_u32() as usize] {
            let furthest = reach(block).pop().unwrap_or(block);
            search(vec![furthest], &mut ends, &backward);
            endless.push(furthest);
        }
    }
    // A loop that leads on to another endless loop does not end the function.
    last.extend(
        endless.iter().filter(|&&block| !reach(block)[1..].iter().any(|next| endless.contains(next))),
    );
    last
}

/// The blocks that are found from `stack` and were not `seen`, depth first.
pub fn search(mut stack: Vec<Block>, seen: &mut [bool], next: &dyn Fn(Block) -> Vec<Block>) -> Vec<Block> {
    let mut found = Vec::new();
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut seen[block.as_u32() as usize], true) {
            found.push(block);
            stack.extend(next(block));
        }
    }
    found
}
