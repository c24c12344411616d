//! Whether the blocks between an entry and an exit are a region.
//!
//! A block's domain is the blocks that it dominates. Those between are the entry's domain without the
//! exit's, so counts of the edges that leave each domain answer the question, with no list of its blocks.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function};
use crate::ir_pass::cfg::Cfg;
use crate::sorting::Sorting;

pub enum Boundary {
    Closed,
    /// An edge from beyond the exit comes back to a block between, other than the entry.
    Reentered,
    /// An edge from a block between goes elsewhere than to the exit.
    Leaks,
}

#[derive(Clone, Default)]
struct Domain {
    /// The places of its blocks in a preorder of the dominator tree.
    places: Range<usize>,
    edges_out: isize,
    /// Of the immediate dominators of those edges' targets, the lowest.
    nearest_landing: Option<Block>,
    /// The sorted places of the block's own predecessors.
    sources: Vec<usize>,
}

pub struct RegionTest<'a> {
    cfg: &'a Cfg,
    domains: SecondaryMap<Block, Domain>,
}

impl<'a> RegionTest<'a> {
    pub fn new(f: &Function, cfg: &'a Cfg) -> RegionTest<'a> {
        let mut region_test = RegionTest { cfg, domains: SecondaryMap::new() };
        let blocks = cfg.dominators.preorder().iter().map(|&block| Block::from_u32(block));
        for (place, block) in blocks.clone().enumerate() {
            region_test.domains[block].places = place..place + 1;
        }
        // Each target after its immediate dominator, lowest dominator first.
        let mut targets: Vec<_> = blocks.clone().filter_map(|to| Some((cfg.parent(to)?, to))).collect();
        targets.order_by_key(|&(parent, _)| !region_test.domains[parent].places.start);
        let mut shortcuts = SecondaryMap::new();
        for (parent, to) in targets {
            for &from in f.predecessors(to).iter().filter(|&&from| cfg.is_reachable(from)) {
                region_test.add_edge(from, to, parent, &mut shortcuts);
            }
            region_test.domains[to].sources.order();
        }
        for block in blocks.rev() {
            let Some(parent) = cfg.parent(block) else { continue };
            let (end, edges_out) =
                (region_test.domains[block].places.end, region_test.domains[block].edges_out);
            let parent = &mut region_test.domains[parent];
            (parent.places.end, parent.edges_out) =
                (parent.places.end.max(end), parent.edges_out + edges_out);
        }
        region_test
    }

    /// `shortcuts` lead up past the blocks that have their nearest landing.
    fn add_edge(
        &mut self,
        from: Block,
        to: Block,
        landing: Block,
        shortcuts: &mut SecondaryMap<Block, Option<Block>>,
    ) {
        let cfg = self.cfg;
        let place = self.domains[from].places.start;
        self.domains[to].sources.push(place);
        // The edge leaves the domains from that of `from` up to, but not including, the first that holds `to`.
        let holder = if cfg.dominates(to, from) { to } else { landing };
        self.domains[from].edges_out += 1;
        self.domains[holder].edges_out -= 1;
        let is_left = |block: &Block| !cfg.dominates(*block, holder);
        let mut at = Some(from).filter(is_left);
        while let Some(block) = at {
            self.domains[block].nearest_landing.get_or_insert(landing);
            at = shortcuts[block].or(cfg.parent(block)).filter(is_left);
            if at.is_some() {
                shortcuts[block] = Some(holder);
            }
        }
    }

    /// `exit` post-dominates `entry`.
    pub fn between(&self, entry: Block, exit: Block) -> Boundary {
        let (outer, inner) = (&self.domains[entry], &self.domains[exit]);
        let allowed = if !self.cfg.dominates(entry, exit) {
            self.edges(outer, exit)
        } else if inner.nearest_landing.is_some_and(|landing| self.cfg.dominates(entry, landing)) {
            return Boundary::Reentered;
        } else {
            inner.edges_out - self.edges(inner, entry)
        };
        if outer.edges_out == allowed { Boundary::Closed } else { Boundary::Leaks }
    }

    fn edges(&self, from: &Domain, to: Block) -> isize {
        let before = |end| self.domains[to].sources.partition_point(|&place| place < end) as isize;
        before(from.places.end) - before(from.places.start)
    }
}
