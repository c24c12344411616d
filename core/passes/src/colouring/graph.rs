//! The interference graph, and the two things that are done to it: joining nodes, and taking one out.
//!
//! Only virtual registers have a `Node`. A physical one is precoloured: it is never taken out, and is known by the
//! edges that lead to it. Edges stay when a node is taken out, since choosing its colour needs them.

use std::sync::Arc;

use lanescope_mir::paged::Paged;

use super::palette::{Palette, Palettes, Relation};
use crate::mir::{Function, Inst, Reg, VReg, print};
use crate::tables::PhysReg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub to: Reg,
    /// An instruction that writes one end while the other is live.
    pub at: Inst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// No instruction names the register.
    #[default]
    Unused,
    InGraph,
    /// It is a part of this node, which is itself joined to no other.
    Joined(Reg),
    Stacked,
    Coloured(PhysReg),
    Spilled,
}

#[derive(Clone, Default)]
pub struct Node {
    pub standing: Standing,
    /// Sorted.
    pub edges: Arc<Vec<Edge>>,
    /// How many colours its neighbours in the graph can take. It stays as it was when the node is taken out.
    pub degree: u32,
    /// The other registers that it stands for.
    pub joined: Arc<Vec<VReg>>,
    pub(super) palette: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Untried,
    /// It failed a conservative test, and may pass later.
    Waiting,
    Joined,
    GivenUp,
}

/// A copy with a virtual register at one end or both.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub copy: Inst,
    /// Its destination and source, as the code names them.
    pub ends: [Reg; 2],
    /// Neither end is a subregister.
    pub is_whole: bool,
    pub progress: Progress,
}

#[derive(Clone)]
pub struct Graph {
    pub nodes: Paged<VReg, Node>,
    /// In the order of the code.
    pub moves: Vec<Move>,
    pub(super) palettes: Arc<Palettes>,
}

impl Graph {
    /// The node that `reg` is a part of.
    pub fn leader(&self, reg: Reg) -> Reg {
        match reg.vreg().map(|reg| self.nodes[reg].standing) {
            Some(Standing::Joined(leader)) => leader,
            _ => reg,
        }
    }

    /// The virtual registers that `node` stands for.
    pub fn members(&self, node: Reg) -> Vec<VReg> {
        match node.vreg() {
            Some(reg) => [reg].iter().chain(&*self.nodes[reg].joined).copied().collect(),
            None => self.with_standing(Standing::Joined(node)).collect(),
        }
    }

    pub fn with_standing(&self, standing: Standing) -> impl Iterator<Item = VReg> {
        self.nodes.iter().filter(move |(_, node)| node.standing == standing).map(|(reg, _)| reg)
    }

    /// As in Appel's book: `a`, or `a&e` after a join.
    pub fn name(&self, function: &Function, node: Reg) -> String {
        const MOST: usize = 3;
        let mut others = self.members(node);
        others.retain(|&member| node != member.into());
        let named = others.iter().take(MOST - 1).map(|&member| format!("&{}", print::reg(function, member)));
        print::reg(function, node) + &named.collect::<String>() + if others.len() < MOST { "" } else { "…" }
    }

    pub fn palette(&self, reg: VReg) -> &Palette {
        self.palettes.get(self.nodes[reg].palette)
    }

    /// How many colours `reg` has to choose from.
    pub fn k(&self, reg: VReg) -> u32 {
        self.palette(reg).colours.len() as u32
    }

    pub(super) fn relation(&self, own: VReg, other: VReg) -> Relation {
        self.palettes.relation(self.nodes[own].palette, self.nodes[other].palette)
    }

    /// What `neighbour` adds to the degree of `reg`.
    pub fn weight(&self, reg: VReg, neighbour: Reg) -> u32 {
        match (neighbour.vreg(), neighbour.phys()) {
            (Some(other), _) => self.relation(reg, other).weight,
            (_, colour) => colour.is_some_and(|colour| self.palette(reg).has(colour)).into(),
        }
    }

    /// Whether its neighbours might take every colour.
    pub fn is_significant(&self, reg: VReg) -> bool {
        self.nodes[reg].degree >= self.k(reg)
    }

    pub fn is_in(&self, node: Reg) -> bool {
        node.vreg().is_none_or(|reg| self.nodes[reg].standing == Standing::InGraph)
    }

    /// Those that are still in the graph.
    pub fn neighbours(&self, reg: VReg) -> impl Iterator<Item = Reg> {
        self.nodes[reg].edges.iter().map(|edge| edge.to).filter(|&to| self.is_in(to))
    }

    /// Where two nodes interfere, if they do.
    pub fn edge(&self, a: Reg, b: Reg) -> Option<Inst> {
        let (reg, other) = a.vreg().map(|reg| (reg, b)).or(b.vreg().map(|reg| (reg, a)))?;
        self.position(reg, other).ok().map(|found| self.nodes[reg].edges[found].at)
    }

    /// The colour of a node, if it has one yet.
    pub fn colour(&self, node: Reg) -> Option<PhysReg> {
        match node.vreg().map(|reg| self.nodes[reg].standing) {
            Some(Standing::Coloured(colour)) => Some(colour),
            _ => node.phys(),
        }
    }

    fn position(&self, reg: VReg, other: Reg) -> Result<usize, usize> {
        self.nodes[reg].edges.binary_search_by(|edge| edge.to.cmp(&other))
    }

    /// What `neighbour` adds to the degree of `reg` now.
    fn load(&self, reg: VReg, neighbour: Reg) -> u32 {
        if self.is_in(reg.into()) && self.is_in(neighbour) { self.weight(reg, neighbour) } else { 0 }
    }

    /// One direction of an edge. Registers that have no colour in common get none.
    fn link(&mut self, reg: VReg, edge: Edge) {
        if let (Err(place), 1..) = (self.position(reg, edge.to), self.weight(reg, edge.to)) {
            self.nodes[reg].degree += self.load(reg, edge.to);
            Arc::make_mut(&mut self.nodes[reg].edges).insert(place, edge);
        }
    }

    pub(super) fn join(&mut self, kept: Reg, gone: VReg) {
        for &Edge { to, at } in self.nodes[gone].edges.clone().iter() {
            kept.vreg().into_iter().for_each(|kept| self.link(kept, Edge { to, at }));
            let Some(neighbour) = to.vreg() else { continue };
            if let Ok(place) = self.position(neighbour, gone.into()) {
                self.nodes[neighbour].degree -= self.load(neighbour, gone.into());
                Arc::make_mut(&mut self.nodes[neighbour].edges).remove(place);
            }
            match kept.phys().map(|colour| self.palette(neighbour).overlapping(colour)) {
                Some(taken) => {
                    taken.into_iter().for_each(|it| self.link(neighbour, Edge { to: it.into(), at }))
                }
                None => self.link(neighbour, Edge { to: kept, at }),
            }
        }
        let members = self.members(gone.into());
        for &member in &members {
            let palette = self.nodes[member].palette;
            self.nodes[member] = Node { standing: Standing::Joined(kept), palette, ..Node::default() };
        }
        if let Some(kept) = kept.vreg() {
            Arc::make_mut(&mut self.nodes[kept].joined).extend(members);
        }
    }

    pub(super) fn take_out(&mut self, reg: VReg) {
        for neighbour in self.nodes[reg].edges.clone().iter().filter_map(|edge| edge.to.vreg()) {
            self.nodes[neighbour].degree -= self.load(neighbour, reg.into());
        }
        self.nodes[reg].standing = Standing::Stacked;
    }

    /// The colours that no neighbour of `reg` has.
    pub fn free_colours(&self, reg: VReg) -> Vec<PhysReg> {
        let (palette, mut taken) = (self.palette(reg), Vec::new());
        for edge in self.nodes[reg].edges.iter() {
            match edge.to.phys() {
                Some(colour) => taken.push(colour),
                None => taken.extend(self.colour(edge.to).into_iter().flat_map(|it| palette.overlapping(it))),
            }
        }
        palette.colours.iter().copied().filter(|colour| !taken.contains(colour)).collect()
    }
}
