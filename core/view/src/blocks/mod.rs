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
mod routes;
mod sample;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::canvas::{CHAR, CHOSEN_FRAME, STEP_FRAME, counted, fitted};
use super::listing::{Listing, position};
use super::statement::Statement;
use super::subject::Subject;
use super::{Action, Aim, Change, Framing, Rect, Scene, Selection, ViewState, code, rival};
use crate::analysis::loops::Loops;
use crate::mir::Block;
use crate::pass::{self, CodeRef};
use crate::sorting::Sorting;
use crate::timeline::Stage;
use diagram::{Diagram, LINE, Node, PADDING, Places, TITLE};
use heat::Heat;
use lens::Lens;
use routes::Routes;
use sample::{Backdrop, Sample, Sampler};

/// A graph with more blocks has its loops found and its edges routed once for each pass.
const MOST_OF_SMALL: usize = 1_000;

/// The graph at one step.
pub struct Blocks {
    step: usize,
    basis: Basis,
    places: Places,
    /// Of the pass's input, if the places are kept. IR has none.
    heat: Option<Heat>,
    diagram: Diagram,
    routes: OnceCell<Routes>,
    large: Option<Large>,
}

/// What serves every step of a pass on a large graph.
struct Large {
    /// Those of the output, which has every block.
    loops: Rc<Loops>,
    backdrop: RefCell<Backdrop>,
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
        let diagram = match old.filter(|old| old.basis == basis) {
            Some(old) if old.step == step => return old,
            Some(mut old) if stage.is_some() => {
                let loops = old.large.as_ref().map(|large| &large.loops);
                let diagram =
                    Diagram::after(Some(&old.diagram), loops, subject.after(), listing, &basis.state);
                if old.places.holds(&diagram) {
                    if diagram.edges != old.diagram.edges {
                        old.routes.take();
                    }
                    return Blocks { step, diagram, ..old };
                }
                diagram
            }
            _ => Diagram::new(subject.after(), listing, &basis.state),
        };
        let ends = stage.iter().flat_map(|(_, stage)| stage.output().into_iter().chain([stage.input()]));
        let ends: Vec<Diagram> = ends
            .map(|end| Diagram::new(end.code(), &Listing::new(end.code(), listing.lists_debug), &basis.state))
            .collect();
        let sample = stage.map_or(subject.after(), |(_, stage)| stage.input().code());
        let is_bare = basis.state.all_collapsed && basis.state.toggled.is_empty();
        let width = if is_bare { 200.0 } else { width(subject, sample) };
        let heat = sample.machine().filter(|function| !function.layout.is_empty()).map(Heat::new);
        let mut places = Places::new(width, &ends.iter().chain([&diagram]).collect::<Vec<_>>());
        let ends = <[Diagram; 2]>::try_from(ends).ok().filter(|[_, input]| input.nodes.len() > MOST_OF_SMALL);
        let large = ends.map(|ends| {
            places.route_once(&ends);
            let [output, input] = ends;
            Large { loops: output.loops, backdrop: RefCell::new(Backdrop::new(&places, input)) }
        });
        Blocks { step, basis, places, heat, diagram, routes: OnceCell::new(), large }
    }

    /// What is drawn in `area`. That includes all of the `marked` boxes, and the edges of the `chosen` one.
    fn sample(&self, lens: Lens<'_>, area: Rect, marked: &[Block], chosen: Option<Block>) -> Sample {
        let sampler = Sampler { places: &self.places, diagram: &self.diagram, lens, area };
        let routes = || self.routes.get_or_init(|| self.places.routes(&self.diagram));
        let mut sample = match self.large.as_ref().filter(|_| lens.is_dense()) {
            Some(large) => large.backdrop.borrow_mut().sample(sampler),
            None => sampler.all(routes()),
        };
        if !lens.shows_code() {
            sample.nodes.retain(|node| !marked.contains(&node.block));
            let nodes = self.marked_nodes(marked.iter().copied());
            sample.nodes.extend(nodes.into_iter().filter(|&node| self.places.area(node, lens).meets(area)));
            if let Some(chosen) = chosen {
                sample.edges.retain(|&((from, to, _), _)| from != chosen && to != chosen);
                sample.edges.extend(sampler.edges_of(chosen, routes()));
            }
        }
        sample
    }

    /// In layout order, each once.
    fn marked_nodes(&self, marked: impl Iterator<Item = Block>) -> Vec<Node> {
        let mut positions: Vec<usize> = marked.filter_map(|block| self.diagram.position(block)).collect();
        positions.order();
        positions.dedup();
        positions.into_iter().map(|at| self.diagram.nodes[at]).collect()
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
        let node = self.diagram.position(self.diagram.box_of(*block))?;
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
    lengths.order();
    let typical = lengths.get(lengths.len() * 9 / 10).copied().unwrap_or(0);
    ((typical.clamp(26, if lengths.len() < 128 { 44 } else { 58 }) + 2) as f64 * CHAR).ceil()
}
