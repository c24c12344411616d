//! Regions and dominators, kept right while edges move.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::regions::{Region, Regions};
use crate::analysis::loops::Loops;
use crate::ir::{Block, Function, from_both_ends};
use crate::ir_pass::cfg::Cfg;
use crate::sorting::Sorting;

#[derive(Clone)]
pub struct Analyses {
    pub regions: Regions,
    /// Each block's immediate dominator.
    pub parents: SecondaryMap<Block, Option<Block>>,
    /// How many edges lead from each finished region to its exit.
    pub ways_out: SecondaryMap<Region, usize>,
    /// The header of the outermost loop around each block of the input.
    outermost: SecondaryMap<Block, Option<Block>>,
}

impl Analyses {
    pub fn new(f: &Function, cfg: &Cfg) -> Analyses {
        let loops = Loops::new(&cfg.graph, &cfg.dominators);
        let (mut parents, mut outermost) = (SecondaryMap::new(), SecondaryMap::<_, Option<Block>>::new());
        for &node in cfg.dominators.preorder() {
            let block = Block::from_u32(node);
            parents[block] = cfg.parent(block);
            let around =
                loops.header(node).map(|header| Block::from_u32(loops.outer(header).unwrap_or(header)));
            outermost[block] = around.map(|header| outermost[header].unwrap_or(header));
        }
        Analyses { regions: Regions::new(f, cfg), parents, ways_out: SecondaryMap::new(), outermost }
    }

    /// For a block `below` in the planned region, or its exit.
    pub fn dominates(&self, plan: &Plan, above: Block, below: Block) -> bool {
        let is_inside = self.regions.contains(plan.region, above);
        // Dominators joined the chain earlier, so the walk can stop once it is past `above`.
        let climb = |from, goal| successors(Some(from), move |&block| self.step_up(block, goal));
        let mut inside =
            climb(above, plan.entry).take_while(|&block| self.regions.contains(plan.region, block));
        let floor = inside.find_map(|block| plan.ranks.get(&block).copied()).unwrap_or(0);
        let is_past = |block| {
            plan.ranks.get(&block).is_some_and(|&rank| rank <= floor)
                || block != below && !self.regions.contains(plan.region, block)
        };
        climb(below, above).find(|&block| block == above || is_inside && is_past(block)) == Some(above)
    }

    /// The next dominator of `block`, or its region's entry if that does not pass over `goal`.
    fn step_up(&self, block: Block, goal: Block) -> Option<Block> {
        let entry = self.regions.owner[block].and_then(|region| {
            let entry = self.regions.all[region].entry;
            (entry != block && (entry == goal || !self.regions.contains(region, goal))).then_some(entry)
        });
        entry.or(self.parents[block])
    }

    /// Those of `blocks` that none of `tops` dominates. All are in the planned region.
    pub fn not_under(&self, plan: &Plan, tops: &[Block], blocks: &[Block]) -> Vec<Block> {
        let (mut under, mut clear) = (FxHashSet::from_iter(tops.iter().copied()), FxHashSet::default());
        let mut found = Vec::new();
        for &block in blocks {
            let (mut path, mut at) = (Vec::new(), Some(block).filter(|_| !tops.is_empty()));
            while let Some(next) = at.filter(|next| {
                !under.contains(next) && !clear.contains(next) && self.regions.contains(plan.region, *next)
            }) {
                path.push(next);
                at = self.parents[next];
            }
            let is_under = at.is_some_and(|end| under.contains(&end));
            (if is_under { &mut under } else { &mut clear }).extend(path);
            found.extend((!is_under).then_some(block));
        }
        found
    }

    /// The blocks of a finished region that branch to its exit, in the order of the exit's predecessors.
    pub fn leaving(&self, f: &Function, region: Region) -> Vec<Block> {
        let arriving = f.predecessors(self.regions.all[region].exit);
        let own = from_both_ends(arriving.len()).filter(|&at| self.regions.contains(region, arriving[at]));
        let mut positions: Vec<usize> = own.take(self.ways_out[region]).collect();
        positions.order();
        positions.into_iter().map(|at| arriving[at]).collect()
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
