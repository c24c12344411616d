//! A function's graph as boxes and edges, and places for them that hold for a whole pass.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use super::lens::Lens;
use super::routes::{Lasting, Routes};
use crate::analysis::dominators::Dominators;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::code::{self, Exit};
use crate::layout::{Layout, Link};
use crate::listing::Listing;
use crate::mir::Block;
use crate::pass::CodeRef;
use crate::snapshot::Snapshot;
use crate::{Rect, ViewState};

pub const TITLE: f64 = 22.0;
pub const LINE: f64 = 16.0;
pub const PADDING: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Node {
    pub block: Block,
    pub height: f64,
    /// The block's position in the listing.
    pub position: usize,
    /// For a folded loop: its number of blocks.
    pub folded: Option<u32>,
}

pub type Edge = (Block, Block, Exit);

pub struct Diagram {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Over block ids, with no loop folded.
    pub loops: Rc<Loops>,
    /// A position in `nodes`.
    node_of: SecondaryMap<Block, Option<u32>>,
    /// Where the edges of each listed block begin while no loop is folded, and where the last one's end.
    first_edges: Vec<u32>,
    /// For a block inside a folded loop: the header whose box stands for it.
    hidden_in: SecondaryMap<Block, Option<Block>>,
    /// For machine code with no loop folded.
    snapshot: Option<Snapshot>,
}

fn loops_of(len: usize, entry: u32, edges: impl Iterator<Item = (u32, u32)>) -> Loops {
    let graph = Graph::new(len, entry, &edges.collect::<Vec<_>>());
    Loops::new(&graph, &Dominators::new(&graph))
}

fn height(block: Block, lines: usize, state: &ViewState) -> f64 {
    TITLE + if state.is_collapsed(block) || lines == 0 { 0.0 } else { LINE * lines as f64 + 2.0 * PADDING }
}

impl Diagram {
    pub fn new(code: CodeRef<'_>, listing: &Listing, state: &ViewState) -> Diagram {
        Diagram::after(None, None, code, listing, state)
    }

    /// Takes from `old`, which is of another step of the pass, what still holds. `loops` spares finding them.
    pub fn after(
        old: Option<&Diagram>,
        loops: Option<&Rc<Loops>>,
        code: CodeRef<'_>,
        listing: &Listing,
        state: &ViewState,
    ) -> Diagram {
        let changed = old.and_then(|old| Some((old, old.snapshot.as_ref()?.changed_blocks(code.machine()?))));
        let mut edges = Vec::with_capacity(old.map_or(0, |old| old.edges.len() + 8));
        let mut first_edges = Vec::with_capacity(listing.blocks.len() + 1);
        for (position, &(block, _)) in listing.blocks.iter().enumerate() {
            first_edges.push(edges.len() as u32);
            let next = listing.blocks.get(position + 1).map(|next| next.0);
            let kept = changed.as_ref().filter(|(_, changed)| !changed.contains(block));
            match kept.and_then(|(old, _)| old.exits(block, next)) {
                Some(kept) => edges.extend(kept.iter().copied()),
                None => code::each_exit(code, block, next, |to, exit| edges.push((block, to, exit))),
            }
        }
        first_edges.push(edges.len() as u32);
        let entry = listing.blocks.first().map_or(0, |first| first.0.as_u32());
        let is_alike = |old: &&Diagram| old.nodes.len() == listing.blocks.len() && old.edges == edges;
        let old_loops = || Some(&changed.as_ref().map(|it| it.0).filter(is_alike)?.loops);
        let loops = loops.or_else(old_loops).cloned().unwrap_or_else(|| {
            let pairs = edges.iter().map(|it| (it.0.as_u32(), it.1.as_u32()));
            Rc::new(loops_of(code::block_limit(code), entry, pairs))
        });

        let (mut hidden_in, mut members) = (SecondaryMap::new(), SecondaryMap::<Block, u32>::new());
        for &(block, _) in listing.blocks.iter().filter(|_| !state.folded.is_empty()) {
            let around = std::iter::successors(loops.header(block.as_u32()), |&inner| loops.outer(inner));
            hidden_in[block] =
                around.map(Block::from_u32).filter(|header| state.folded.contains(header)).last();
            hidden_in[block].into_iter().for_each(|header| members[header] += 1);
        }
        let snapshot = code.machine().filter(|_| state.folded.is_empty()).map(Snapshot::of);
        let (nodes, node_of) = (Vec::with_capacity(listing.blocks.len()), SecondaryMap::new());
        let mut diagram = Diagram { nodes, edges, loops, node_of, first_edges, hidden_in, snapshot };
        diagram.node_of.resize(code::block_limit(code));
        for (position, (block, rows)) in listing.blocks.iter().cloned().enumerate() {
            let folded = Some(members[block]).filter(|&count| count > 0);
            let height = if folded.is_some() { TITLE } else { height(block, rows.len(), state) };
            if diagram.box_of(block) == block {
                diagram.node_of[block] = Some(diagram.nodes.len() as u32);
                diagram.nodes.push(Node { block, height, position, folded });
            }
        }
        if !state.folded.is_empty() {
            let is_outside = |&&(from, to, _): &&Edge| {
                diagram.hidden_in[from].is_none() || diagram.hidden_in[from] != diagram.hidden_in[to]
            };
            let between_boxes = |&(from, to, exit): &Edge| (diagram.box_of(from), diagram.box_of(to), exit);
            diagram.edges = diagram.edges.iter().filter(is_outside).map(between_boxes).collect();
        }
        diagram
    }

    /// The edges that leave `block`, if `next` follows it. No loop may be folded.
    fn exits(&self, block: Block, next: Option<Block>) -> Option<&[Edge]> {
        let at = self.position(block)?;
        (self.nodes.get(at + 1).map(|node| node.block) == next)
            .then(|| &self.edges[self.first_edges[at] as usize..self.first_edges[at + 1] as usize])
    }

    /// In `nodes`.
    pub fn position(&self, block: Block) -> Option<usize> {
        self.node_of[block].map(|at| at as usize)
    }

    pub fn node(&self, block: Block) -> Option<Node> {
        Some(self.nodes[self.position(block)?])
    }

    /// The block whose box holds `block`.
    pub fn box_of(&self, block: Block) -> Block {
        self.hidden_in[block].unwrap_or(block)
    }
}

pub struct Places {
    pub layout: Layout,
    node_of: SecondaryMap<Block, Option<u32>>,
    /// The most that each box may be high.
    room: Vec<f64>,
    pub lasting: Lasting,
}

impl Places {
    /// Leaves room for every box of every diagram. The edges of the first decide where they go.
    pub fn new(width: f64, diagrams: &[&Diagram]) -> Places {
        let (mut node_of, mut room, mut links) =
            (SecondaryMap::<Block, Option<u32>>::new(), Vec::new(), Vec::new());
        // A step shows what it replaces as well: one instruction, or a block's branches if it adds blocks.
        let adds_blocks = diagrams.windows(2).any(|pair| pair[0].nodes.len() != pair[1].nodes.len());
        let spare = if adds_blocks { 2.0 * LINE } else { LINE };
        for diagram in diagrams {
            let known = room.len() as u32;
            for node in &diagram.nodes {
                let index = *node_of[node.block].get_or_insert(room.len() as u32) as usize;
                room.resize(room.len().max(index + 1), 0.0f64);
                room[index] = room[index].max(node.height + if node.height > TITLE { spare } else { 0.0 });
            }
            links.extend(links_of(diagram, &node_of).filter(|link| link.from.max(link.to) >= known));
        }
        let loops = loops_of(room.len(), 0, links.iter().map(|link| (link.from, link.to)));
        Places {
            layout: Layout::new(width, &room, &links, Some(&loops)),
            node_of,
            room,
            lasting: Lasting::default(),
        }
    }

    pub fn route_once(&mut self, diagrams: &[Diagram]) {
        let links = diagrams.iter().flat_map(|diagram| links_of(diagram, &self.node_of));
        self.lasting = Lasting::new(&self.layout, links);
    }

    pub fn holds(&self, diagram: &Diagram) -> bool {
        let fits =
            |node: &Node| self.node_of[node.block].is_some_and(|at| node.height <= self.room[at as usize]);
        diagram.nodes.iter().all(fits)
    }

    pub fn rect(&self, node: Node) -> Rect {
        self.layout.node(self.node_of[node.block].unwrap_or(0), node.height)
    }

    pub fn cell(&self, node: Node) -> Rect {
        self.layout.cell(self.node_of[node.block].unwrap_or(0))
    }

    /// On the screen. In the graph's shape, every box fills its row.
    pub fn area(&self, node: Node, lens: Lens<'_>) -> Rect {
        let spare = self.layout.row_height(self.node_of[node.block].unwrap_or(0)) - node.height;
        lens.rect(Rect { height: node.height + spare * lens.evenness(), ..self.rect(node) })
    }

    /// One for each edge of a diagram that these places hold.
    pub fn routes(&self, diagram: &Diagram) -> Routes {
        Routes::new(&self.layout, &self.lasting, links_of(diagram, &self.node_of))
    }
}

fn links_of(diagram: &Diagram, node_of: &SecondaryMap<Block, Option<u32>>) -> impl Iterator<Item = Link> {
    diagram.edges.iter().map(|&(from, to, exit)| Link {
        from: node_of[from].unwrap_or(0),
        to: node_of[to].unwrap_or(0),
        inlet: u8::from(exit != Exit::FallsThrough),
    })
}
