//! Gives each node a row and a column.

use std::cmp::Reverse;

use super::Link;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::sorting::Sorting;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

pub fn place(len: usize, links: &[Link], loops: Option<&Loops>) -> Vec<Cell> {
    let edges = downward_edges(len, links);
    let downward = Graph::new(len, 0, &edges);
    let mut rows = rows(len, edges, loops);
    // A node that nothing leads to belongs just above its first user, not in the top row.
    for node in (1..len as u32).filter(|&node| downward.predecessors(node).is_empty()) {
        let first_use = downward.successors(node).iter().map(|&user| rows[user as usize]).min();
        rows[node as usize] = first_use.map_or(0, |row| row - 1);
    }
    columns(&downward, &rows)
}

/// A postorder of all nodes, also of those that node 0 does not reach.
fn postorder(len: usize, edges: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let root = len as u32;
    let edges: Vec<_> = edges.chain((0..root).map(|node| (root, node))).collect();
    let mut order = Graph::new(len + 1, root, &edges).postorder();
    order.pop();
    order
}

/// Leaves out the edges that close a cycle, whether or not the cycle is a natural loop.
fn downward_edges(len: usize, links: &[Link]) -> Vec<(u32, u32)> {
    let edges = links.iter().map(|link| (link.from, link.to));
    let mut finish = vec![0; len];
    for (time, node) in postorder(len, edges.clone()).into_iter().enumerate() {
        finish[node as usize] = time;
    }
    edges.filter(|&(from, to)| finish[from as usize] > finish[to as usize]).collect()
}

/// The header of the outermost loop that the edge leaves.
fn loop_left(loops: &Loops, from: u32, to: u32) -> Option<u32> {
    let depth = |header: Option<u32>| header.map_or(0, |header| loops.depth(header));
    let (mut source, mut target, mut left) = (loops.header(from), loops.header(to), None);
    while source != target {
        if depth(source) >= depth(target) {
            left = source;
            source = loops.outer(source?);
        } else {
            target = loops.outer(target?);
        }
    }
    left
}

/// The longest path to each node. Helper node `len + header` stands for the bottom of a loop: it follows
/// each block of the loop, takes no row, and comes before each exit.
fn rows(len: usize, mut edges: Vec<(u32, u32)>, loops: Option<&Loops>) -> Vec<u32> {
    let bottom = |header: u32| len as u32 + header;
    if let Some(loops) = loops {
        let exit = |&(from, to): &(u32, u32)| Some((bottom(loop_left(loops, from, to)?), to));
        let exits: Vec<_> = edges.iter().filter_map(exit).collect();
        edges.extend(exits);
        for node in 0..len as u32 {
            edges.extend(loops.header(node).map(|header| (node, bottom(header))));
            edges.extend(loops.outer(node).map(|outer| (bottom(node), bottom(outer))));
        }
    }
    let graph = Graph::new(2 * len, 0, &edges);
    let mut rows = vec![0; 2 * len];
    for node in postorder(2 * len, edges.into_iter()).into_iter().rev() {
        let below = rows[node as usize] + u32::from((node as usize) < len);
        for &next in graph.successors(node) {
            rows[next as usize] = rows[next as usize].max(below);
        }
    }
    rows.truncate(len);
    rows
}

/// A node goes under its leftmost predecessor. Where several want one column, the one with the longest
/// way down gets it, so the main path stays straight and the graph does not drift to the right.
fn columns(downward: &Graph, rows: &[u32]) -> Vec<Cell> {
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    order.order_by_key(|&node| rows[node as usize]);
    let mut way_down = vec![0u32; rows.len()];
    for &node in order.iter().rev() {
        let longest = downward.successors(node).iter().map(|&next| way_down[next as usize] + 1).max();
        way_down[node as usize] = longest.unwrap_or(0);
    }
    let mut cells = vec![Cell::default(); rows.len()];
    let mut wishes = Vec::new();
    for row in order.chunk_by(|&a, &b| rows[a as usize] == rows[b as usize]) {
        wishes.extend(row.iter().map(|&node| {
            let above = downward.predecessors(node).iter().map(|&pred| cells[pred as usize].column).min();
            (above.is_none() && node != 0, above.unwrap_or(0), Reverse(way_down[node as usize]), node)
        }));
        wishes.order();
        let mut free = 0;
        for (_, wish, _, node) in wishes.drain(..) {
            cells[node as usize] = Cell { row: rows[node as usize], column: wish.max(free) };
            free = wish.max(free) + 1;
        }
    }
    cells
}
