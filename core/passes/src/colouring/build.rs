//! Builds the graph by Chaitin's rule: what an instruction writes interferes with all that is live after it, except
//! the source of a copy.
//!
//! Each block is walked backwards from what the intervals say is live at its end. A register with subregisters is one
//! node, which is live while any lane is.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use lanescope_mir::paged::Paged;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::graph::{Edge, Graph, Move, Node, Progress, Standing};
use super::palette::Palettes;
use crate::Failure;
use crate::analysis::live::LiveIntervals;
use crate::mir::effects::mask_preserves;
use crate::mir::{Block, Function, Inst, Operand, OtherKind, Reg, VReg};
use crate::rewriter::copy_ends;
use crate::sorting::Sorting;
use crate::tables::PhysReg;

/// Both directions count, and so does each instruction that finds an edge again.
const MOST_EDGES: usize = 8_000_000;

impl Graph {
    /// The nodes and moves of `function` with at most `k` colours each, and no edges yet.
    pub fn without_edges(function: &Function, k: usize) -> Graph {
        let palettes = Arc::new(Palettes::new(function, k));
        let (mut nodes, mut moves) = (Paged::<VReg, Node>::default(), Vec::new());
        for inst in function.all_insts().filter(|&inst| !function.insts[inst].is_debug()) {
            for reg in function.reg_operands(inst).filter_map(|it| it.reg.vreg()) {
                nodes[reg].standing = Standing::InGraph;
                nodes[reg].palette = palettes.position(function.vregs[reg].class);
            }
            if let Some(ends) =
                copy_ends(function, inst).filter(|ends| ends.iter().any(|it| it.reg.vreg().is_some()))
            {
                let is_whole = ends.iter().all(|end| end.sub.is_none());
                moves.push(Move {
                    copy: inst,
                    ends: ends.map(|end| end.reg),
                    is_whole,
                    progress: Progress::Untried,
                });
            }
        }
        Graph { nodes, moves, palettes }
    }

    /// Finds the edges afresh, between the nodes as they are joined now. With a `focus`, only its nodes get theirs.
    pub fn find_edges(
        &mut self,
        function: &Function,
        live: &LiveIntervals,
        focus: Option<&[VReg]>,
    ) -> Result<(), Failure> {
        let mut walk = Walk {
            graph: self,
            function,
            focus,
            edges: SecondaryMap::new(),
            count: 0,
            live: Vec::new(),
            places: SecondaryMap::new(),
            physical: Vec::new(),
            crossed: FxHashSet::default(),
        };
        let live_out = live_out(function, live);
        for &block in &function.layout {
            walk.block(block, &live_out[block])?;
        }
        let mut edges = walk.edges;
        for reg in self.nodes.keys() {
            let mut own = std::mem::take(&mut edges[reg]);
            own.order();
            own.dedup_by_key(|edge| edge.to);
            self.nodes[reg].degree = own.iter().map(|edge| self.weight(reg, edge.to)).sum();
            self.nodes[reg].edges = Arc::new(own);
        }
        Ok(())
    }
}

fn live_out(function: &Function, live: &LiveIntervals) -> SecondaryMap<Block, Vec<VReg>> {
    let (slots, mut found) = (&live.slots, SecondaryMap::<Block, Vec<VReg>>::new());
    for (reg, interval) in live.iter().filter(|&(reg, _)| function.vregs.is_valid(reg)) {
        for segment in &interval.main.segments {
            let mut at = segment.start;
            while at < segment.end {
                let block = slots.block_at(at);
                at = slots.block_end(block);
                found[block].extend((at <= segment.end).then_some(reg));
            }
        }
    }
    found
}

struct Walk<'a> {
    graph: &'a Graph,
    function: &'a Function,
    focus: Option<&'a [VReg]>,
    edges: SecondaryMap<VReg, Vec<Edge>>,
    count: usize,
    live: Vec<VReg>,
    /// For each of `live`, its position there.
    places: SecondaryMap<VReg, Option<u32>>,
    physical: Vec<PhysReg>,
    /// The nodes that have their edges for a register mask already.
    crossed: FxHashSet<(VReg, &'a str)>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: Block, live_out: &[VReg]) -> Result<(), Failure> {
        let function = self.function;
        self.live.drain(..).for_each(|reg| self.places[reg] = None);
        self.physical.clear();
        live_out.iter().for_each(|&reg| self.revive(reg.into()));
        let live_ins = function.successors(block).flat_map(|next| &function.blocks[next].live_ins);
        live_ins.for_each(|live_in| self.revive(live_in.reg.into()));
        for inst in function.block_insts_rev(block) {
            if !function.insts[inst].inside_bundle && !function.insts[inst].is_debug() {
                self.inst(inst);
            }
            if self.count > MOST_EDGES {
                let most = MOST_EDGES / 2_000_000;
                return Err(Failure::new(format!(
                    "the interference graph has more than {most} million edges"
                )));
            }
        }
        Ok(())
    }

    fn revive(&mut self, reg: Reg) {
        if let Some(reg) = reg.vreg().filter(|&reg| self.places[reg].is_none()) {
            self.places[reg] = Some(self.live.len() as u32);
            self.live.push(reg);
        }
        self.physical.extend(reg.phys().filter(|reg| !self.physical.contains(reg)));
    }

    fn end(&mut self, reg: Reg) {
        if let Some(place) = reg.vreg().and_then(|reg| self.places[reg].take()) {
            self.live.swap_remove(place as usize);
            self.live.get(place as usize).into_iter().for_each(|&moved| self.places[moved] = Some(place));
        } else if let Some(reg) = reg.phys() {
            let tables = self.function.tables();
            self.physical
                .retain(|&it| !tables.units(it).all(|unit| tables.units(reg).any(|own| own == unit)));
        }
    }

    /// `head` may start a bundle, whose parts may write before others have read.
    fn inst(&mut self, head: Inst) {
        let (function, graph) = (self.function, self.graph);
        let operands = function.bundle(head).flat_map(|inst| function.operands(inst));
        let regs = operands.clone().filter_map(Operand::reg);
        let (defs, reads) = (regs.clone().filter(|it| it.is_def()), regs.filter(|it| it.reads()));
        let is_bundle = function.bundle(head).nth(1).is_some();
        let copied =
            copy_ends(function, head).filter(|ends| !is_bundle && ends.iter().all(|it| it.sub.is_none()));
        defs.clone().for_each(|def| self.revive(def.reg));
        for def in defs.clone() {
            let node = graph.leader(def.reg);
            let source = copied.filter(|[to, _]| to.reg == def.reg).map(|[_, from]| graph.leader(from.reg));
            if source == Some(node) {
                continue;
            }
            let mut others = self.rivals(node);
            if def.is_early_clobber() || is_bundle {
                others.extend(reads.clone().map(|it| it.reg));
            }
            for other in others.into_iter().map(|other| graph.leader(other)) {
                self.connect(node, other, head, source == Some(other));
            }
        }
        defs.for_each(|def| self.end(def.reg));
        for operand in operands {
            if let Operand::Other(OtherKind::RegMask, mask) = *operand {
                self.clobber(function.text(mask), head);
            }
        }
        if !function.is_phi(function.opcode(head)) {
            reads.for_each(|read| self.revive(read.reg));
        }
    }

    fn is_wanted(&self, reg: VReg) -> bool {
        self.focus.is_none_or(|focus| focus.contains(&reg))
    }

    /// What is live, without what cannot make an edge with `node` that is wanted.
    fn rivals(&self, node: Reg) -> SmallVec<[Reg; 32]> {
        match self.focus.filter(|_| !node.vreg().is_some_and(|reg| self.is_wanted(reg))) {
            Some(focus) => {
                focus.iter().filter(|&&reg| self.places[reg].is_some()).map(|&reg| reg.into()).collect()
            }
            None => {
                let physical = self.physical.iter().map(|&reg| reg.into());
                self.live.iter().map(|&reg| reg.into()).chain(physical).collect()
            }
        }
    }

    fn clobber(&mut self, mask: &'a str, at: Inst) {
        let (graph, tables) = (self.graph, self.function.tables());
        for reg in self.rivals(Reg::NONE).into_iter().filter_map(|reg| graph.leader(reg).vreg()) {
            if self.crossed.insert((reg, mask)) {
                let lost = graph.palette(reg).colours.iter().filter(|&&it| !mask_preserves(tables, mask, it));
                lost.for_each(|&colour| self.add(reg, colour.into(), at));
            }
        }
    }

    /// The ends of a copy may share a colour, but must not share a part of one.
    fn connect(&mut self, a: Reg, b: Reg, at: Inst, are_copies: bool) {
        if let Some((a, b)) = a.vreg().zip(b.vreg()) {
            let relation = self.graph.relation(a, b);
            if a != b && relation.weight > 0 && !(are_copies && relation.is_aligned) {
                self.add(a, b.into(), at);
                self.add(b, a.into(), at);
            }
        } else if let Some((reg, fixed)) = a.vreg().or(b.vreg()).zip(a.phys().or(b.phys())) {
            let taken = self.graph.palette(reg).overlapping(fixed).into_iter();
            taken.filter(|&it| !(are_copies && it == fixed)).for_each(|it| self.add(reg, it.into(), at));
        }
    }

    fn add(&mut self, reg: VReg, to: Reg, at: Inst) {
        if self.is_wanted(reg) {
            self.edges[reg].push(Edge { to, at });
            self.count += 1;
        }
    }
}
