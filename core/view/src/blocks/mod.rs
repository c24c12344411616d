//! The control-flow graph, for IR and MIR.
//!
//! Blocks are placed once for each pass, with room for its input and its output, so stepping moves none.

mod borders;
mod diagram;
mod heat;
mod lens;
mod named;
mod overview;
mod paint;

use super::canvas::{CHAR, CHOSEN_FRAME, STEP_FRAME, counted, fitted};
use super::layout::Route;
use super::listing::{Listing, position};
use super::statement::Statement;
use super::subject::Subject;
use super::{Action, Aim, Change, Framing, Rect, Scene, Selection, ViewState, code, rival};
use crate::mir::Block;
use crate::pass::{self, CodeRef};
use crate::timeline::Stage;
use diagram::{Diagram, LINE, Node, PADDING, Places, TITLE};
use heat::Heat;
use lens::Lens;

/// The graph at one step.
pub struct Blocks {
    step: usize,
    basis: Basis,
    places: Places,
    /// Of the pass's input, if the places are kept. IR has none.
    heat: Option<Heat>,
    diagram: Diagram,
    routes: Vec<Route>,
}

/// Places are kept while this stays the same.
#[derive(PartialEq)]
struct Basis {
    stage: Option<usize>,
    has_output: bool,
    /// Debug instructions, and annotations.
    shows_debug: [bool; 2],
    /// Only the fields that concern blocks.
    state: ViewState,
}

/// The pass whose input and output the places suit. Structurizing and folding change the graph's very
/// form, so then each step has places of its own.
fn steady_stage<'a>(subject: Subject<'a>) -> Option<(usize, &'a Stage)> {
    let index = subject.timeline.stage_of(subject.timeline.step().max(1))?;
    let stage = &subject.timeline.stages()[index];
    let is_machine = stage.input().machine().is_some();
    (is_machine && stage.kind.is_some() && subject.request.state.folded.is_empty()).then_some((index, stage))
}

impl Blocks {
    pub fn new(old: Option<Blocks>, subject: Subject<'_>, listing: &Listing) -> Blocks {
        let (step, stage) = (subject.timeline.step(), steady_stage(subject));
        let ViewState { all_collapsed, toggled, folded, .. } = subject.request.state.clone();
        let basis = Basis {
            stage: stage.map(|(index, _)| index),
            has_output: stage.is_some_and(|(_, stage)| stage.output().is_some()),
            shows_debug: [listing.lists_debug, subject.request.shows_debug],
            state: ViewState { all_collapsed, toggled, folded, ..ViewState::default() },
        };
        let mut kept = None;
        if let Some(mut old) = old.filter(|old| old.basis == basis) {
            if old.step == step {
                return old;
            }
            // Most steps change no edge, and routing is the dearest part of a step in a large graph.
            if stage.is_some()
                && old.diagram.resize(subject.after(), listing, &basis.state)
                && old.places.holds(&old.diagram)
            {
                old.places.refit(&mut old.routes, &old.diagram);
                return Blocks { step, ..old };
            }
            kept = stage.map(|_| (old.places, old.heat));
        }
        let diagram = Diagram::new(subject.after(), listing, &basis.state);
        let (places, heat) = kept.filter(|(places, _)| places.holds(&diagram)).unwrap_or_else(|| {
            let ends = stage.iter().flat_map(|(_, stage)| stage.output().into_iter().chain([stage.input()]));
            let ends: Vec<Diagram> = ends
                .map(|end| {
                    Diagram::new(end.code(), &Listing::new(end.code(), listing.lists_debug), &basis.state)
                })
                .collect();
            let sample = stage.map_or(subject.after(), |(_, stage)| stage.input().code());
            let width = if basis.state.all_collapsed && basis.state.toggled.is_empty() {
                200.0
            } else {
                width(subject, sample)
            };
            let heat = sample.machine().filter(|function| !function.layout.is_empty()).map(Heat::new);
            (Places::new(width, &ends.iter().chain([&diagram]).collect::<Vec<_>>()), heat)
        });
        Blocks { step, routes: places.routes(&diagram), basis, places, heat, diagram }
    }

    pub fn draw(&self, subject: Subject<'_>, listing: &Listing) -> Scene {
        let request = subject.request;
        let kind = subject.timeline.stage().and_then(|stage| stage.kind);
        let explains = kind.is_some_and(|kind| matches!(kind.picture, pass::Picture::Blocks));
        let needs_code = explains && subject.follows_step() && subject.focus().inst.is_some();
        let (lens, framing) = Lens::aimed(&self.places.layout, request, needs_code);
        let points = [subject.points(), rival::rows(subject, &listing.rows)].concat();
        let (lens, viewport) = match named::frame(self, subject, listing, lens) {
            Some((lens, target)) => (lens, lens.viewport(request, Framing::Free, Some(target))),
            None => (lens, lens.viewport(request, framing, self.target(subject, listing, lens, &points))),
        };

        let framed =
            points.iter().map(|point| (point, STEP_FRAME)).chain([(&request.selection, CHOSEN_FRAME)]);
        let marked: Vec<_> = framed
            .filter_map(|(it, ink)| Some((self.diagram.nodes[self.find(listing, it)?.0].block, ink)))
            .collect();
        let mut scene = viewport.scene();
        scene.layers.push(paint::graph(self, subject, listing, lens, &viewport, &marked));
        scene.layers.extend(overview::signposts(self, subject.after(), lens, viewport.visible, &marked));
        scene.minimap = overview::draw(self, lens, &viewport, &marked).filter(|_| request.named.is_empty());
        scene.note = self.cut_instruction(subject, listing, lens).filter(|_| explains).unwrap_or_default();
        scene.description = format!(
            "Control flow of {}: {}, {}.",
            subject.timeline.after().name(),
            counted(listing.blocks.len(), "block"),
            counted(self.diagram.edges.len(), "edge")
        );
        borders::describe(&mut scene, subject);
        self.add_commands(&mut scene, subject, listing);
        scene
    }

    /// On the screen: the selection, or the step's places, as many as fit.
    fn target(
        &self,
        subject: Subject<'_>,
        listing: &Listing,
        lens: Lens<'_>,
        points: &[Selection],
    ) -> Option<Rect> {
        let request = subject.request;
        let locate = |place: &Selection| self.locate(listing, place).map(|rect| lens.rect(rect));
        // The buttons and keys zoom about the middle. From the whole graph, they make for what the user is at.
        if matches!(request.aim, Aim::LifeSize | Aim::Zoom { .. }) && request.pivot() == request.middle() {
            let place = locate(&request.selection).or_else(|| locate(points.first()?));
            let stays = request.camera.framing == Framing::Free && lens.shows_code();
            return place.filter(|_| request.aim == Aim::LifeSize || !stays);
        }
        if let Some(place) =
            borders::target(subject).or_else(|| subject.target().filter(|_| !subject.follows_step()))
        {
            return locate(&place);
        }
        points.iter().filter(|_| subject.follows_step()).filter_map(locate).reduce(|all, next| {
            let both = all.with(next);
            if both.width + 32.0 <= request.size.width && both.height + 32.0 <= request.size.height {
                both
            } else {
                all
            }
        })
    }

    /// The step's instruction, unless its box shows all of it.
    fn cut_instruction(&self, subject: Subject<'_>, listing: &Listing, lens: Lens<'_>) -> Option<String> {
        let focus = Selection::of_inst(subject.focus().inst?);
        let statement = Statement::new(subject, listing.rows[position(&listing.rows, &focus)?])?;
        let is_shown = lens.shows_code() && self.find(listing, &focus)?.1.is_some();
        (!is_shown || !statement.fits(self.places.layout.node_width(), CHAR))
            .then(|| fitted(&statement.text, 600))
    }

    /// The box that holds the selection, and the selected row's position among the box's.
    fn find(&self, listing: &Listing, selection: &Selection) -> Option<(usize, Option<usize>)> {
        let of_block = || position(&listing.rows, &Selection::of_block(selection.block?));
        let row = position(&listing.rows, selection).or_else(of_block)?;
        let (block, rows) = &listing.blocks[listing.blocks.partition_point(|(_, rows)| rows.end <= row)];
        let node = self.diagram.nodes.iter().position(|node| node.block == self.diagram.box_of(*block))?;
        Some((node, row.checked_sub(rows.start).filter(|_| self.diagram.nodes[node].height > TITLE)))
    }

    fn locate(&self, listing: &Listing, selection: &Selection) -> Option<Rect> {
        let (node, line) = self.find(listing, selection)?;
        let whole = self.places.rect(self.diagram.nodes[node]);
        Some(
            line.map_or(Rect { height: whole.height.min(6.0 * LINE), ..whole }, |line| {
                line_area(whole, line)
            }),
        )
    }

    fn add_commands(&self, scene: &mut Scene, subject: Subject<'_>, listing: &Listing) {
        let (state, nodes) = (&subject.request.state, &self.diagram.nodes);
        let select = |node: &Node| Action::Select(Selection::of_block(node.block));
        let label = if state.all_collapsed { "Show code" } else { "Names only" };
        scene.command("a", label, Action::Change(Change::CollapseAll(!state.all_collapsed)));
        let Some((at, _)) = self.find(listing, &subject.request.selection) else {
            return scene.command("ArrowDown", "", select(&nodes[0]));
        };
        scene.command("ArrowUp", "", select(&nodes[at.saturating_sub(1)]));
        scene.command("ArrowDown", "", select(&nodes[(at + 1).min(nodes.len() - 1)]));
        let block = nodes[at].block;
        scene.command("Enter", "", Action::Change(Change::ToggleBlock(block)));
        if let Some(header) = self.diagram.loops.header(block.as_u32()).map(Block::from_u32) {
            let label = if nodes[at].folded.is_some() { "Unfold loop" } else { "Fold loop" };
            scene.command("l", label, Action::Change(Change::ToggleLoop(header)));
        }
        scene.description +=
            &format!(" Selected: {}", paint::about(self, subject.after(), listing, nodes[at]));
    }
}

fn line_area(block: Rect, line: usize) -> Rect {
    Rect { y: block.y + TITLE + PADDING + LINE * line as f64, height: LINE, ..block }
}

/// Wide enough for most of the first instructions. Printing them all would cost more than the layout.
fn width(subject: Subject<'_>, code: CodeRef<'_>) -> f64 {
    let mut lengths = Vec::new();
    for block in code::blocks(code).into_iter().take(64) {
        code::each_inst(code, block, |inst| {
            if lengths.len() < 128 && !code::is_debug(code, inst) {
                lengths.push(subject.inst_text(code, inst).len());
            }
        });
    }
    lengths.sort_unstable();
    let typical = lengths.get(lengths.len() * 9 / 10).copied().unwrap_or(0);
    ((typical.clamp(26, if lengths.len() < 128 { 44 } else { 58 }) + 2) as f64 * CHAR).ceil()
}
