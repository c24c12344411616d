//! Lays out a directed graph on a grid, top to bottom, with right-angled edges.
//!
//! All nodes have one width. Between the rows run channels and between the columns gutters, and an edge
//! uses only those and empty cells, so it never crosses a node. A long edge has no helper node in each
//! row, which keeps the time near linear. Placing and routing are separate: the edges of any step can be
//! drawn on the places of one graph, and then no node moves.

mod place;
mod route;
#[cfg(test)]
mod tests;
mod tracks;

pub use route::Route;

use super::{Point, Rect, Size};
use crate::analysis::loops::Loops;
use place::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    /// Links that share a node and an inlet may share their last stretch.
    pub inlet: u8,
}

/// Rows or columns. Gap `n` comes before band `n`, and one more follows the last band.
struct Axis {
    /// The start and end of each gap.
    gaps: Vec<(f64, f64)>,
}

impl Axis {
    /// `tracks` holds the number of parallel lines in each gap.
    fn new(bands: impl Iterator<Item = f64>, tracks: &[u32]) -> Axis {
        const TRACK: f64 = 7.0;
        const MAX_GAP: f64 = 240.0;
        let mut at = 0.0;
        let gap = |(band, &tracks): (f64, &u32)| {
            let gap = (at, at + (28.0 + TRACK * f64::from(tracks)).min(MAX_GAP));
            at = gap.1 + band;
            gap
        };
        Axis { gaps: bands.chain([0.0]).zip(tracks).map(gap).collect() }
    }

    fn band_start(&self, band: u32) -> f64 {
        self.gaps[band as usize].1
    }

    fn len(&self) -> f64 {
        self.gaps.last().map_or(0.0, |gap| gap.1)
    }

    /// Where line `track` of `count` runs in a gap.
    fn track(&self, gap: u32, (track, count): (u32, u32)) -> f64 {
        let (start, end) = self.gaps[gap as usize];
        let (start, end) = (start + 6.0, end - 10.0);
        start + (end - start) * f64::from(track + 1) / f64::from(count + 1)
    }
}

pub struct Layout {
    cells: Vec<Cell>,
    /// The last column that holds a node, for each row.
    row_ends: Vec<u32>,
    width: f64,
    columns: Axis,
    rows: Axis,
}

impl Layout {
    /// Node 0 is the entry. With `loops`, whatever follows a loop is placed below all of it.
    pub fn new(width: f64, heights: &[f64], links: &[Link], loops: Option<&Loops>) -> Layout {
        let cells = place::place(heights.len(), links, loops);
        let row_count = cells.iter().map(|cell| cell.row as usize + 1).max().unwrap_or(0);
        let (mut row_ends, mut row_heights) = (vec![0; row_count], vec![0.0f64; row_count]);
        for (cell, &height) in cells.iter().zip(heights) {
            let row = cell.row as usize;
            row_ends[row] = row_ends[row].max(cell.column);
            row_heights[row] = row_heights[row].max(height);
        }
        let plan = route::Plan::new(&cells, &row_ends, links, width);
        let columns = Axis::new(std::iter::repeat(width), &plan.gutters.counts);
        let rows = Axis::new(row_heights.into_iter(), &plan.channels(&columns).counts);
        Layout { cells, row_ends, width, columns, rows }
    }

    pub fn size(&self) -> Size {
        Size::new(self.columns.len(), self.rows.len())
    }

    pub fn node_count(&self) -> usize {
        self.cells.len()
    }

    pub fn row_count(&self) -> usize {
        self.row_ends.len()
    }

    pub fn node_width(&self) -> f64 {
        self.width
    }

    /// Where `y` would lie if all rows were equally high, and so were all gaps.
    pub fn evened(&self, y: f64) -> f64 {
        const GAP: f64 = 0.36;
        let gaps = &self.rows.gaps;
        let row = gaps.partition_point(|gap| gap.0 <= y).max(1) - 1;
        let (start, end) = gaps[row];
        let within = match gaps.get(row + 1) {
            Some(next) if y > end => GAP + (1.0 - GAP) * (y - end) / (next.0 - end),
            _ => GAP * (y - start) / (end - start),
        };
        (row as f64 + within) * self.rows.len() / ((gaps.len() - 1) as f64 + GAP)
    }

    /// A node's row and column, out to the middle of the gaps around it.
    pub fn cell(&self, node: u32) -> Rect {
        let Cell { row, column } = self.cells[node as usize];
        let middle =
            |axis: &Axis, gap: u32| f64::midpoint(axis.gaps[gap as usize].0, axis.gaps[gap as usize].1);
        let corner = |by| Point::new(middle(&self.columns, column + by), middle(&self.rows, row + by));
        Rect::between(corner(0), corner(1))
    }

    /// The box of a node that is now `height` high, which is no more than it was laid out with.
    pub fn node(&self, node: u32, height: f64) -> Rect {
        let cell = self.cells[node as usize];
        Rect::new(self.columns.band_start(cell.column), self.rows.band_start(cell.row), self.width, height)
    }

    pub fn row_height(&self, node: u32) -> f64 {
        let row = self.cells[node as usize].row;
        self.rows.gaps[row as usize + 1].0 - self.rows.band_start(row)
    }

    /// A route for each link. They need not be the links that the nodes were placed by.
    pub fn route(&self, heights: &[f64], links: &[Link]) -> Vec<Route> {
        route::Plan::new(&self.cells, &self.row_ends, links, self.width).routes(self, heights)
    }
}
