//! Draws the boxes and edges that lie in the viewport, with less detail the further it is zoomed out.

use super::borders::Borders;
use super::diagram::{Edge, LINE, Node, PADDING, TITLE};
use super::heat::{Heat, times};
use super::lens::Lens;
use super::{Blocks, line_area};
use crate::canvas::{CHOSEN_FRAME, Canvas, FONT, FRAME, Ink, PAPER, TITLE_BAR, counted, fitted};
use crate::code::{self, Exit};
use crate::edges;
use crate::layout::Route;
use crate::listing::Listing;
use crate::mir::Block;
use crate::pass::CodeRef;
use crate::statement::{Statement, tint};
use crate::subject::Subject;
use crate::viewport::Viewport;
use crate::{Action, Anchor, Change, Layer, Point, Rect, Selection};

const TITLES: [Ink; 4] = [TITLE_BAR, Ink(2, "title loop1"), Ink(2, "title loop2"), Ink(2, "title loop3")];
const NEW_TITLE: Ink = Ink(3, "good-tint");
const NEW_BOX: Ink = Ink(17, "held");
/// The ground under the blocks of a loop, by its depth.
pub const LOOPS: [Ink; 3] = [Ink(1, "loop1"), Ink(1, "loop2"), Ink(1, "loop3")];
const CALLOUT: Ink = Ink(41, "pill");
const NAME_FONT: f64 = 10.0;

/// `marked` are the boxes to frame.
pub fn graph(
    blocks: &Blocks,
    subject: Subject<'_>,
    listing: &Listing,
    lens: Lens<'_>,
    viewport: &Viewport,
    marked: &[(Block, Ink)],
) -> Layer {
    let font = if lens.shows_code() { FONT * lens.zoom } else { NAME_FONT };
    let mut canvas = Canvas::new(Anchor::Body, viewport.drawn()).with_font(font);
    let chosen = marked.iter().find(|&&(_, ink)| ink == CHOSEN_FRAME).map(|&(block, _)| block);
    let framed: Vec<Block> = marked.iter().map(|&(block, _)| block).collect();
    let sample = blocks.sample(lens, canvas.area(), &framed, chosen);
    draw_edges(&mut canvas, &sample.edges, subject.after(), lens, chosen);
    let (borders, mut callouts, mut headers) = (Borders::of(subject), Vec::new(), Vec::new());
    for node in sample.nodes {
        let (area, painter) =
            (blocks.places.area(node, lens), Painter { blocks, subject, listing, node, lens });
        let frames = marked.iter().filter(|(block, _)| *block == node.block);
        let is_marked = frames.clone().next().is_some();
        let is_named = if lens.shows_code() {
            painter.full(&mut canvas, area);
            true
        } else {
            painter.outline(&mut canvas, area)
        };
        borders
            .iter()
            .filter(|_| node.folded.is_none())
            .for_each(|it| it.draw(&mut canvas, node.block, area, lens.zoom));
        frames.for_each(|&(_, ink)| canvas.rect(ink, area.grown(1.0, 1.0)));
        if !is_named && is_marked {
            painter.callout(&mut canvas, area, viewport.visible, &mut callouts);
        }
        if !lens.shows_code() && painter.is_header() {
            painter.name_loop(&mut canvas, area, &mut headers);
        }
    }
    canvas.finish()
}

fn draw_edges(
    canvas: &mut Canvas,
    routed: &[(Edge, Route)],
    code: CodeRef<'_>,
    lens: Lens<'_>,
    chosen: Option<Block>,
) {
    let zoom = lens.zoom;
    for &((from, to, exit), ref route) in routed {
        let climbs = route[route.len() - 1].y < route[0].y;
        let stroke = match (chosen == Some(from) || chosen == Some(to), climbs, exit == Exit::FallsThrough) {
            (true, _, false) => edges::CHOSEN,
            (true, _, true) => edges::CHOSEN_DASHED,
            (_, true, false) => edges::VIOLET,
            (_, true, true) => edges::VIOLET_DASHED,
            _ if !lens.shows_code() => edges::FAINT,
            (_, _, false) => edges::SOLID,
            (_, _, true) => edges::DASHED,
        };
        let hover = || {
            let how = match exit {
                Exit::FallsThrough => "Falls through: no branch is needed, as the block comes next.",
                Exit::Jumps => "A jump.",
                Exit::When(true) => "Taken if the condition is true.",
                Exit::When(false) => "Taken if the condition is false.",
            };
            format!("{} → {}\n{how}", code::block_name(code, from), code::block_name(code, to))
        };
        // A click leads to the far end.
        let far = if chosen == Some(to) { from } else { to };
        edges::draw(canvas, route, zoom, stroke, Action::Select(Selection::of_block(far)), hover);
        if let (Exit::When(side), true) = (exit, lens.shows_code()) {
            canvas.text("small muted", route[0].moved(4.0, 8.0 * zoom), if side { "T" } else { "F" });
        }
    }
}

struct Painter<'a> {
    blocks: &'a Blocks,
    subject: Subject<'a>,
    listing: &'a Listing,
    node: Node,
    lens: Lens<'a>,
}

impl Painter<'_> {
    fn depth(&self) -> usize {
        self.blocks.diagram.loops.depth(self.node.block.as_u32()) as usize
    }

    fn is_header(&self) -> bool {
        self.blocks.diagram.loops.header(self.node.block.as_u32()) == Some(self.node.block.as_u32())
    }

    fn is_new(&self) -> bool {
        self.subject
            .before()
            .is_some_and(|before| self.node.block.as_u32() as usize >= code::block_limit(before))
    }

    fn title_ink(&self) -> Ink {
        if self.is_new() { NEW_TITLE } else { TITLES[self.depth().min(3)] }
    }

    fn heat(&self) -> Ink {
        Heat::ink(self.blocks.heat.as_ref(), self.node.block)
    }

    fn short_name(&self) -> String {
        code::short_block_name(self.subject.after(), self.node.block)
    }

    fn spot(&self, canvas: &mut Canvas, area: Rect) {
        let hover = || about(self.blocks, self.subject.after(), self.listing, self.node);
        canvas.spot(area, Action::Select(Selection::of_block(self.node.block)), hover);
    }

    /// Returns whether its whole name is written.
    fn outline(&self, canvas: &mut Canvas, area: Rect) -> bool {
        if let Some(&ink) = LOOPS[..self.depth().min(3)].last() {
            canvas.rect(ink, self.lens.rect(self.blocks.places.cell(self.node)));
        }
        canvas.rect(if self.is_new() { NEW_BOX } else { self.heat() }, area);
        if area.height >= 6.0 {
            canvas.rect(FRAME, area);
        }
        if area.width >= 6.0 && area.height >= 1.0 {
            self.spot(canvas, area.grown(0.0, 1.0));
        }
        if area.width < 36.0 || area.height < 8.0 {
            return false;
        }
        let (name, room) = (self.short_name(), ((area.width - 4.0) / canvas.char_width()) as usize);
        canvas.text(
            "code",
            Point::new(area.x + 3.0, area.y + area.height.min(16.0) / 2.0),
            &fitted(&name, room),
        );
        name.chars().count() <= room
    }

    /// In the margin at the left of the shape, if there is one, and unless it is `taken` at that height.
    fn name_loop(&self, canvas: &mut Canvas, area: Rect, taken: &mut Vec<f64>) {
        let runs = self.blocks.heat.as_ref().and_then(|heat| heat.runs(self.node.block));
        let runs = runs.map_or(String::new(), |runs| format!(" ×{}", times(runs)));
        let label = format!("↻ {}{runs}", fitted(&self.short_name(), 14));
        let at = Point::new(self.lens.point(Point::default()).x - 4.0, area.y + 4.0);
        let has_room = at.x > label.chars().count() as f64 * canvas.char_width();
        if has_room && taken.iter().all(|y| (y - at.y).abs() > NAME_FONT) {
            taken.push(at.y);
            canvas.text("violet end", at, &label);
        }
    }

    /// The name beside the box, clear of the callouts that are `taken`.
    fn callout(&self, canvas: &mut Canvas, area: Rect, visible: Rect, taken: &mut Vec<Rect>) {
        let name = fitted(&self.short_name(), 60);
        let width = (name.chars().count() + 1) as f64 * canvas.char_width();
        let x = (area.right() + 5.0).min(visible.right() - width - 2.0).max(visible.x);
        let y = (area.centre().y - 7.0).min(visible.bottom() - 15.0).max(visible.y);
        let (mut pill, by) =
            (Rect::new(x, y, width, 14.0), if y < visible.centre().y { 15.0 } else { -15.0 });
        while taken.iter().any(|other| other.meets(pill)) {
            pill.y += by;
        }
        taken.push(pill);
        canvas.rect(CALLOUT, pill);
        canvas.text("name", Point::new(pill.x + canvas.char_width() / 2.0, pill.centre().y), &name);
    }

    fn full(&self, canvas: &mut Canvas, area: Rect) {
        let (zoom, block) = (self.lens.zoom, self.node.block);
        let title = Rect { height: TITLE * zoom, ..area };
        canvas.rect(PAPER, area);
        canvas.rect(self.title_ink(), title);
        canvas.rect(FRAME, area);
        if self.blocks.heat.is_some() {
            canvas.rect(self.heat(), Rect { height: 3.0 * zoom, ..title });
        }
        self.spot(canvas, title);

        let badge = match (self.node.folded, self.depth()) {
            (Some(count), _) => format!("↻ {}", counted(count as usize, "block")),
            (None, 0) => String::new(),
            (None, depth) if self.is_header() => format!("↻ loop {depth}"),
            (None, depth) => format!("in loop {depth}"),
        };
        let (middle, badge_width) =
            (title.centre().y, (badge.chars().count() + 1) as f64 * canvas.char_width() * 0.8);
        let room = (area.width - 26.0 * zoom - badge_width) / canvas.char_width();
        let name = fitted(&code::block_name(self.subject.after(), block), room as usize);
        canvas.text("name", Point::new(area.x + 20.0 * zoom, middle), &name);
        if !badge.is_empty() {
            canvas.text("small end", Point::new(area.right() - 6.0 * zoom, middle), &badge);
        }

        let is_open = self.node.height > TITLE;
        let change =
            if self.node.folded.is_some() { Change::ToggleLoop(block) } else { Change::ToggleBlock(block) };
        canvas.disclosure(Point::new(area.x + 10.0 * zoom, middle), is_open);
        let hover = || if is_open { "Hide the code" } else { "Show the code" }.into();
        canvas.spot(Rect { width: 20.0 * zoom, ..title }, Action::Change(change), hover);
        if self.is_header() {
            let hover = || {
                if self.node.folded.is_some() { "Unfold the loop" } else { "Fold the loop into one box" }
                    .into()
            };
            let badge = Rect { x: area.right() - badge_width, width: badge_width, ..title };
            canvas.spot(badge, Action::Change(Change::ToggleLoop(block)), hover);
        }
        if is_open {
            self.lines(canvas, area);
        }
    }

    fn lines(&self, canvas: &mut Canvas, area: Rect) {
        let rows = &self.listing.rows[self.listing.blocks[self.node.position].1.clone()];
        let line_at = |y: f64| (((y - area.y) / self.lens.zoom - TITLE - PADDING) / LINE) as usize;
        let (first, last) = (line_at(canvas.area().y), line_at(canvas.area().bottom()));
        for (line, &row) in rows.iter().enumerate().take(last + 1).skip(first) {
            let area = self.lens.rect(line_area(self.blocks.places.rect(self.node), line));
            tint(self.subject, row).into_iter().for_each(|ink| canvas.rect(ink, area));
            Statement::new(self.subject, row).into_iter().for_each(|statement| statement.draw(canvas, area));
        }
    }
}

pub fn about(blocks: &Blocks, code: CodeRef<'_>, listing: &Listing, node: Node) -> String {
    let name = |block| code::block_name(code, block);
    let mut text =
        format!("{}\n{}", name(node.block), counted(listing.blocks[node.position].1.len(), "line"));
    if let Some(header) = blocks.diagram.loops.header(node.block.as_u32()) {
        let depth = blocks.diagram.loops.depth(header);
        text += &format!(", in the loop of {} at depth {depth}", name(Block::from_u32(header)));
    }
    if let Some(runs) = blocks.heat.as_ref().and_then(|heat| heat.runs(node.block)) {
        text += &format!(". By estimate it runs {} times for each call", times(runs));
    }
    let mut successors = Vec::new();
    code::each_exit(code, node.block, None, |to, _| successors.push(name(to)));
    if !successors.is_empty() {
        text += &format!(". Goes on to {}", fitted(&successors.join(", "), 200));
    }
    text + "."
}
