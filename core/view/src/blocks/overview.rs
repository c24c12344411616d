//! What finds the rest of the graph while only a part is in view: all of it in a corner, and signposts.

use super::Blocks;
use super::heat::Heat;
use super::lens::{Lens, Pixels};
use super::paint::LOOPS;
use crate::canvas::{CHAR, Canvas, Ink, fitted};
use crate::mir::Block;
use crate::pass::CodeRef;
use crate::viewport::Viewport;
use crate::{Action, Anchor, Layer, Point, Rect, Selection, code};

/// `marked` are boxes to frame.
pub fn draw(blocks: &Blocks, lens: Lens<'_>, viewport: &Viewport, marked: &[(Block, Ink)]) -> Option<Layer> {
    let Viewport { visible, extent, .. } = *viewport;
    // Of a graph that nearly fits, it would hide more than it shows.
    if extent.height < 2.0 * visible.height && extent.width < 2.0 * visible.width {
        return None;
    }
    let size =
        Rect::new(0.0, 0.0, (visible.width * 0.2).min(110.0), (visible.height - 16.0).clamp(1.0, 420.0));
    let mut canvas = Canvas::opaque(Anchor::Corner, size);
    let (across, down) = (canvas.area().width / extent.width, canvas.area().height / extent.height);
    let shrunk = |rect: Rect| {
        let Rect { x, y, width, height } = lens.rect(rect);
        Rect::new(x * across, y * down, (width * across).max(1.0), (height * down).max(1.0))
    };
    let mut pixels = Pixels::default();
    for &node in &blocks.diagram.nodes {
        let area = shrunk(blocks.places.rect(node));
        for &(_, ink) in marked.iter().filter(|(block, _)| *block == node.block) {
            canvas.rect(ink, area.grown(1.0, 1.0));
        }
        if pixels.is_free(area) {
            let depth = blocks.diagram.loops.depth(node.block.as_u32()) as usize;
            LOOPS[..depth.min(3)]
                .last()
                .into_iter()
                .for_each(|&ink| canvas.rect(ink, shrunk(blocks.places.cell(node))));
            canvas.rect(Heat::ink(blocks.heat.as_ref(), node.block), area);
        }
    }
    Some(canvas.finish())
}

/// A name to click for each of the `marked` boxes whose title is out of view.
pub fn signposts(
    blocks: &Blocks,
    code: CodeRef<'_>,
    lens: Lens<'_>,
    visible: Rect,
    marked: &[(Block, Ink)],
) -> Option<Layer> {
    const HEIGHT: f64 = 22.0;
    let mut posts = Vec::new();
    for node in blocks.marked_nodes(marked.iter().map(|&(block, _)| block)) {
        let Rect { x, y, .. } = blocks.places.area(node, lens);
        let arrow = match () {
            _ if y < visible.y => '↑',
            _ if y + HEIGHT * lens.zoom > visible.bottom() => '↓',
            _ if x < visible.x => '←',
            _ if x + 120.0 * lens.zoom > visible.right() => '→',
            _ => continue,
        };
        posts
            .push((node.block, format!("{} {arrow}", fitted(&code::short_block_name(code, node.block), 40))));
    }
    let width = posts.iter().map(|(_, name)| name.chars().count() + 2).max()? as f64 * CHAR;
    let mut canvas = Canvas::opaque(Anchor::Corner, Rect::new(0.0, 0.0, width, HEIGHT * posts.len() as f64));
    for (at, (block, name)) in posts.iter().enumerate() {
        let area = Rect::new(0.0, HEIGHT * at as f64, width, HEIGHT);
        canvas.rect(Ink(2, "pill"), area.grown(-1.5, -1.5));
        canvas.text("name", Point::new(CHAR, area.centre().y), name);
        canvas.spot(area, Action::Select(Selection::of_block(*block)), || "Go to this block".into());
    }
    Some(canvas.finish())
}
