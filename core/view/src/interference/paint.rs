//! Draws the ring of nodes, the lines between them, and the stack beside it.

use std::f64::consts::TAU;

use super::choice::Link;
use super::{Drawing, select};
use crate::canvas::{CHAR, CHOSEN_FRAME, Canvas, FONT, Ink, SMALL_CHAR, STEP_FRAME, fitted};
use crate::explain::Tone;
use crate::mir::Reg;
use crate::pass::colouring::{Progress, Round, Standing};
use crate::{Anchor, Layer, Point, Rect, Size};

const NODE_HEIGHT: f64 = 32.0;
const LONGEST_NAME: usize = 11;
const STACK_WIDTH: f64 = 84.0;
const STACK_ROW: f64 = 19.0;
/// Each line can be clicked along its length, through a row of small squares. They are dealt out to the lines.
const MOST_SPOTS: usize = 1500;

const FAINT: Ink = Ink(10, "rule");
const EDGE: Ink = Ink(11, "edge");
const MOVE: Ink = Ink(12, "edge dashed violet");
const GIVEN_UP: Ink = Ink(12, "edge given-up");
const STEP_EDGE: Ink = Ink(13, "edge bad thick");
const STEP_MOVE: Ink = Ink(13, "step-frame dashes");
const CHOSEN_EDGE: Ink = Ink(14, "edge chosen");
const CHOSEN_MOVE: Ink = Ink(14, "edge chosen dashed");
const COLOURS: [&str; 7] = ["def v0", "def v1", "def v2", "def v3", "def v4", "def v5", "def v6"];

pub struct Painter<'a> {
    drawing: Drawing<'a>,
    canvas: Canvas,
    size: Size,
    zoom: f64,
    /// Of each of the choice's nodes, at zoom 1.
    places: Vec<Point>,
}

impl<'a> Painter<'a> {
    pub(super) fn new(drawing: Drawing<'a>, size: Size, zoom: f64) -> Painter<'a> {
        let (count, centres) = (drawing.choice.nodes.len(), drawing.choice.centres);
        let width = size.width - if drawing.round.is_some() { STACK_WIDTH } else { 0.0 };
        let (middle, on_ring) = (Point::new(width / 2.0, size.height / 2.0), (count - centres) as f64);
        let reach = 70.0 + 24.0 * on_ring;
        let radius = Size::new((middle.x - 46.0).min(1.4 * reach), (middle.y - 26.0).min(reach));
        let place = |position: usize| match position.checked_sub(centres) {
            None if centres == 1 => middle,
            None => middle.moved((position as f64 - 0.5) * radius.width * 0.6, 0.0),
            Some(position) => {
                // A start a little off the top keeps nodes out of line with two centres.
                let turn = TAU * (position as f64 + if centres == 2 { 0.3 } else { 0.0 }) / on_ring;
                middle.moved(radius.width * turn.sin(), -radius.height * turn.cos())
            }
        };
        let area = Rect::new(0.0, 0.0, size.width, size.height).scaled(zoom);
        let canvas = Canvas::new(Anchor::Body, area).with_font(FONT * zoom);
        Painter { drawing, canvas, size, zoom, places: (0..count).map(place).collect() }
    }

    pub fn paint(mut self, links: &[Link]) -> Layer {
        let Drawing { graph, choice, round, .. } = self.drawing;
        for link in links {
            let has_twin =
                |other: &Link| other.progress.is_none() && other.ends.iter().all(|it| link.ends.contains(it));
            self.link(link, link.progress.is_some() && links.iter().any(has_twin), MOST_SPOTS / links.len());
        }
        choice.nodes.iter().filter(|&&node| graph.leader(node) == node).for_each(|&node| self.node(node));
        round.into_iter().for_each(|round| self.stack(round));
        self.canvas.finish()
    }

    fn scaled(&self, point: Point) -> Point {
        Point::new(point.x * self.zoom, point.y * self.zoom)
    }

    fn place(&self, node: Reg) -> Point {
        let position = self.drawing.choice.nodes.iter().position(|&known| known == node);
        self.scaled(self.places[position.unwrap_or(0)])
    }

    fn is_in_step(&self, node: Reg) -> bool {
        let step = self.drawing.subject.timeline.summary();
        // The second register of a step that gives a colour is that colour.
        let own = step.map_or(&[][..], |step| &step.regs[..1 + usize::from(step.inst.is_some())]);
        own.iter().any(|&reg| self.drawing.graph.leader(reg) == node)
    }

    /// A move that runs beside an edge is set off from it.
    fn link(&mut self, link: &Link, is_beside: bool, most_spots: usize) {
        let (drawing, [a, b]) = (self.drawing, link.ends.map(|end| self.place(end)));
        let (across, down) = (b.x - a.x, b.y - a.y);
        let length = across.hypot(down).max(1.0);
        let aside = if is_beside { 7.0 * self.zoom / length } else { 0.0 };
        let [a, b] = [a, b].map(|end| end.moved(-down * aside, across * aside));
        let centres = &drawing.choice.nodes[..drawing.choice.centres];
        let is_aside = !centres.is_empty() && !link.ends.iter().any(|end| centres.contains(end));
        let is_gone = link
            .ends
            .iter()
            .filter_map(|end| end.vreg())
            .any(|reg| drawing.graph.nodes[reg].standing == Standing::Stacked);
        let is_steps = link.ends.iter().all(|&end| self.is_in_step(end));
        let ink = match link.progress {
            None if link.is_chosen => CHOSEN_EDGE,
            Some(_) if link.is_chosen => CHOSEN_MOVE,
            None if is_steps => STEP_EDGE,
            Some(_) if is_steps => STEP_MOVE,
            None if is_aside || is_gone => FAINT,
            None => EDGE,
            Some(Progress::GivenUp) => GIVEN_UP,
            Some(_) => MOVE,
        };
        self.canvas.route(ink, &[a, b], 0.0);
        let count = if is_aside { 0 } else { ((length / 9.0) as usize).min(most_spots) };
        let (click, hover) = (drawing.select_link(link), drawing.about_link(link));
        for share in (0..count).map(|position| (position as f64 + 0.5) / count as f64) {
            let at = a.moved(across * share, down * share);
            self.canvas.spot(Rect::between(at, at).grown(4.5, 4.5), click, || hover.clone());
        }
    }

    fn node(&mut self, node: Reg) {
        let (drawing, graph, zoom) = (self.drawing, self.drawing.graph, self.zoom);
        let (name, caption) = (fitted(&drawing.name(node), LONGEST_NAME), fitted(&drawing.caption(node), 13));
        let width =
            (CHAR * name.chars().count() as f64).max(SMALL_CHAR * caption.chars().count() as f64) + 14.0;
        let centre = self.place(node);
        let area = Rect::between(centre, centre).grown(width * zoom / 2.0, NODE_HEIGHT * zoom / 2.0);
        let standing = node.vreg().map(|reg| graph.nodes[reg].standing);
        let is_significant =
            drawing.round.is_some() && node.vreg().is_some_and(|reg| graph.is_significant(reg));
        let colour = graph.colour(node).filter(|_| drawing.round.is_some());
        let unit = colour.and_then(|colour| drawing.function.tables().units(colour).next());
        let (class, text_class) = match (standing, unit) {
            (_, Some(unit)) => (COLOURS[unit.index() % COLOURS.len()], ["value", "tenant-name small"]),
            (Some(Standing::Stacked), _) => ("node gone", ["middle muted", "middle small muted"]),
            (Some(Standing::Spilled), _) => ("pill bad", ["middle name", "middle small bad"]),
            _ if is_significant => ("node significant", ["middle name", "middle small name"]),
            _ => ("node", ["middle name", "middle small muted"]),
        };
        let radius = if node.vreg().is_some() { 12.0 * zoom } else { 0.0 };
        self.outline(Ink(20, class), area, radius);
        self.canvas.text(text_class[0], centre.moved(0.0, -6.0 * zoom), &name);
        self.canvas.text(text_class[1], centre.moved(0.0, 7.5 * zoom), &caption);
        let mut lines = drawing.subject.lines();
        let frame = match () {
            _ if drawing.chosen() == Some(node) => Some(CHOSEN_FRAME),
            _ if self.is_in_step(node) => Some(STEP_FRAME),
            _ => lines
                .any(|it| it.tone == Tone::Bad && it.mark.reg == Some(node))
                .then_some(Ink(38, "pointer bad")),
        };
        frame.into_iter().for_each(|ink| self.outline(ink, area.grown(3.0, 3.0), radius * 1.25));
        self.canvas.spot(area, select(node), || drawing.about_node(node));
    }

    fn outline(&mut self, ink: Ink, area: Rect, radius: f64) {
        let (top, corner) = (Point::new(area.centre().x, area.y), Point::new(area.x, area.y));
        let Rect { width, height, .. } = area;
        let path = [
            top,
            corner.moved(width, 0.0),
            corner.moved(width, height),
            corner.moved(0.0, height),
            corner,
            top,
        ];
        self.canvas.route(ink, &path, radius);
    }

    /// The top of the stack is at the top.
    fn stack(&mut self, round: &Round) {
        let (drawing, left) = (self.drawing, self.size.width - STACK_WIDTH + 4.0);
        let row =
            |row: usize| Rect::new(left, 6.0 + STACK_ROW * row as f64, STACK_WIDTH - 10.0, STACK_ROW - 2.0);
        let room = (self.size.height / STACK_ROW) as usize - 3;
        self.canvas.text("middle name", self.scaled(row(0).centre()), "Stack");
        for (position, &reg) in round.stack.iter().rev().take(room).enumerate() {
            let area = row(position + 1).scaled(self.zoom);
            self.canvas.rect(Ink(20, "pill"), area);
            self.canvas.text("middle", area.centre(), &fitted(&drawing.name(reg.into()), 9));
            self.canvas.spot(area, select(reg.into()), || drawing.about_node(reg.into()));
        }
        let last = match round.stack.len() {
            0 => "empty".to_owned(),
            count if count > room => format!("{} more", count - room),
            _ => return,
        };
        let at = self.scaled(row(round.stack.len().min(room) + 1).centre());
        self.canvas.text("middle small muted", at, &last);
    }
}
