//! Regions and dominators, kept right while edges move.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::regions::Regions;
use crate::analysis::loops::Loops;
use crate::ir::{Block, Function};
use crate::pass::front::cfg::Cfg;

#[derive(Clone)]
pub struct Shape {
    pub regions: Regions,
    /// Each block's immediate dominator.
    pub parents: SecondaryMap<Block, Option<Block>>,
    /// The header of the outermost loop around each block of the input.
    outermost: SecondaryMap<Block, Option<Block>>,
}

impl Shape {
    pub fn new(f: &Function, cfg: &Cfg) -> Shape {
        let loops = Loops::new(&cfg.graph, &cfg.dominators);
        let (mut parents, mut outermost) = (SecondaryMap::new(), SecondaryMap::<_, Option<Block>>::new());
        for &node in cfg.dominators.preorder() {
            let block = Block::from_u32(node);
            parents[block] = cfg.dominators.immediate(node).map(Block::from_u32);
            let around =
                loops.header(node).map(|header| Block::from_u32(loops.outer(header).unwrap_or(header)));
            outermost[block] = around.map(|header| outermost[header].unwrap_or(header));
        }
        Shape { regions: Regions::new(f, cfg), parents, outermost }
    }

    /// For a block `below` in the planned region, or its exit.
    pub fn dominates(&self, plan: &Plan, above: Block, below: Block) -> bool {
        let is_inside = self.regions.contains(plan.region, above);
        // Dominators come earlier in the order, so the walk can stop once it is past `above`.
        let floor = plan.positions.get(&above).copied().unwrap_or(0);
        let mut at = Some(below);
        while let Some(block) = at.filter(|&block| block != above) {
            let is_past = plan.positions.get(&block).is_some_and(|&position| position <= floor);
            if is_inside && (is_past || block != below && !self.regions.contains(plan.region, block)) {
                return false;
            }
            at = self.parents[block];
        }
        at.is_some()
    }

    /// The lowest block that dominates both.
    pub fn common(&self, a: Block, b: Block) -> Block {
        let (mut seen, mut walkers) = (FxHashSet::default(), [Some(a), Some(b)]);
        while walkers != [None, None] {
            if let Some(block) = walkers[0] {
                if !seen.insert(block) {
                    return block;
                }
                walkers[0] = self.parents[block];
            }
            walkers.swap(0, 1);
        }
        a
    }

    /// A block that dominates the planned region, and to which nothing in the region leads back.
    pub fn horizon(&self, plan: &Plan) -> Option<Block> {
        self.parents[self.outermost[plan.entry].unwrap_or(plan.entry)]
    }
}
