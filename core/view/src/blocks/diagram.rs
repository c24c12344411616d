//! A function's graph as boxes and edges, and places for them that hold for a whole pass.

use cranelift_entity::SecondaryMap;

use super::lens::Lens;
use crate::analysis::dominators::Dominators;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::code::{self, Exit};
use crate::layout::{Layout, Link, Route};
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

pub struct Diagram {
    pub nodes: Vec<Node>,
    pub edges: Vec<(Block, Block, Exit)>,
    /// Over block ids, with no loop folded.
    pub loops: Loops,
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
        let mut edges = Vec::new();
        for (position, &(block, _)) in listing.blocks.iter().enumerate() {
            let next = listing.blocks.get(position + 1).map(|next| next.0);
            code::each_exit(code, block, next, |to, exit| edges.push((block, to, exit)));
        }
        let entry = listing.blocks.first().map_or(0, |first| first.0.as_u32());
        let loops =
            loops_of(code::block_limit(code), entry, edges.iter().map(|it| (it.0.as_u32(), it.1.as_u32())));

        let (mut hidden_in, mut members) = (SecondaryMap::new(), SecondaryMap::<Block, u32>::new());
        for &(block, _) in listing.blocks.iter().filter(|_| !state.folded.is_empty()) {
            let around = std::iter::successors(loops.header(block.as_u32()), |&inner| loops.outer(inner));
            hidden_in[block] =
                around.map(Block::from_u32).filter(|header| state.folded.contains(header)).last();
            hidden_in[block].into_iter().for_each(|header| members[header] += 1);
        }
        let snapshot = code.machine().filter(|_| state.folded.is_empty()).map(Snapshot::of);
        let mut diagram = Diagram { nodes: Vec::new(), edges: Vec::new(), loops, hidden_in, snapshot };
        for (position, (block, rows)) in listing.blocks.iter().cloned().enumerate() {
            let folded = Some(members[block]).filter(|&count| count > 0);
            let height = if folded.is_some() { TITLE } else { height(block, rows.len(), state) };
            if diagram.box_of(block) == block {
                diagram.nodes.push(Node { block, height, position, folded });
            }
        }
        let is_inside =
            |from, to| diagram.hidden_in[from].is_some() && diagram.hidden_in[from] == diagram.hidden_in[to];
        edges.retain(|&(from, to, _)| !is_inside(from, to));
        diagram.edges = edges
            .into_iter()
            .map(|(from, to, exit)| (diagram.box_of(from), diagram.box_of(to), exit))
            .collect();
        diagram
    }

    /// Becomes the diagram of `code` if only heights differ. Otherwise it is of no more use.
    pub fn resize(&mut self, code: CodeRef<'_>, listing: &Listing, state: &ViewState) -> bool {
        let Some((old, function)) = self.snapshot.as_ref().zip(code.machine()) else { return false };
        if !self.nodes.iter().map(|node| node.block).eq(function.layout.iter().copied()) {
            return false;
        }
        let (changed, mut edges, mut exits) = (old.changed_blocks(function), &self.edges[..], Vec::new());
        for (node, (block, rows)) in self.nodes.iter_mut().zip(&listing.blocks) {
            let own;
            (own, edges) = edges.split_at(edges.iter().take_while(|edge| edge.0 == *block).count());
            node.height = height(*block, rows.len(), state);
            if changed.contains(*block) {
                exits.clear();
                let next = function.layout.get(node.position + 1).copied();
                code::each_exit(code, *block, next, |to, exit| exits.push((*block, to, exit)));
                if exits != own {
                    return false;
                }
            }
        }
        self.snapshot = Some(Snapshot::of(function));
        true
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
        Places { layout: Layout::new(width, &room, &links, Some(&loops)), node_of, room }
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
    pub fn routes(&self, diagram: &Diagram) -> Vec<Route> {
        self.layout.route(&self.heights(diagram), &links_of(diagram, &self.node_of).collect::<Vec<_>>())
    }

    /// Turns the routes of a diagram with the same edges into those of `diagram`.
    pub fn refit(&self, routes: &mut [Route], diagram: &Diagram) {
        let heights = self.heights(diagram);
        for (route, link) in routes.iter_mut().zip(links_of(diagram, &self.node_of)) {
            route[0].y = self.layout.node(link.from, heights[link.from as usize]).bottom();
        }
    }

    fn heights(&self, diagram: &Diagram) -> Vec<f64> {
        let mut heights = vec![0.0; self.room.len()];
        for node in &diagram.nodes {
            heights[self.node_of[node.block].unwrap_or(0) as usize] = node.height;
        }
        heights
    }
}

fn links_of(diagram: &Diagram, node_of: &SecondaryMap<Block, Option<u32>>) -> impl Iterator<Item = Link> {
    diagram.edges.iter().map(|&(from, to, exit)| Link {
        from: node_of[from].unwrap_or(0),
        to: node_of[to].unwrap_or(0),
        inlet: u8::from(exit != Exit::FallsThrough),
    })
}
