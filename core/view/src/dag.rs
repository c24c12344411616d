//! A SelectionDAG. Operands lie above their users, so it reads downwards like the code that it becomes.

use super::canvas::{
    CHOSEN_FRAME, Canvas, FONT, FRAME, GOOD_TINT, Ink, PAPER, STEP_FRAME, TITLE_BAR, counted, fitted,
};
use super::edges::{self, DETAIL_ZOOM};
use super::layout::{Layout, Link};
use super::viewport::{Space, Viewport};
use super::{Action, Aim, Anchor, Change, Point, Rect, Request, Scene, Selection};
use crate::ir::dag::{Dag, Edge, EdgeKind, Node, State};

const WIDTH: f64 = 196.0;
const LINE: f64 = 17.0;
const DONE_TITLE: Ink = Ink(2, "title loop2");

/// The nodes that get a box. A leaf that the dump writes inside its user is written there here too.
struct Boxes<'a> {
    dag: &'a Dag,
    /// Positions in `dag.nodes`, in increasing order.
    nodes: Vec<u32>,
    edges: Vec<(Link, Edge)>,
    heights: Vec<f64>,
}

fn select(node: u32) -> Action {
    Action::Select(Selection { node: Some(node), ..Selection::default() })
}

impl<'a> Boxes<'a> {
    fn new(dag: &'a Dag) -> Boxes<'a> {
        let boxed = (0..).zip(&dag.nodes).filter(|(_, node)| !node.label.is_empty());
        let mut boxes =
            Boxes { dag, nodes: boxed.map(|(at, _)| at).collect(), edges: Vec::new(), heights: Vec::new() };
        for to in 0..boxes.nodes.len() as u32 {
            let node = boxes.node(to);
            boxes.heights.push(LINE * if node.inputs.is_empty() { 2.0 } else { 3.0 } + 2.0);
            for (inlet, &edge) in node.inputs.iter().enumerate() {
                let link = |from| (Link { from, to, inlet: inlet.min(6) as u8 }, edge);
                boxes.edges.extend(boxes.box_of(edge.node).map(link));
            }
        }
        boxes
    }

    fn node(&self, index: u32) -> &'a Node {
        &self.dag.nodes[self.nodes[index as usize] as usize]
    }

    fn box_of(&self, node: u32) -> Option<u32> {
        self.nodes.binary_search(&node).ok().map(|index| index as u32)
    }

    fn operands(&self, node: &Node) -> String {
        let operand = |edge: &Edge| match (&self.dag.nodes[edge.node as usize], edge.result) {
            (leaf, _) if leaf.label.is_empty() => leaf.name.clone(),
            (source, 0) => source.label.clone(),
            (source, result) => format!("{}:{result}", source.label),
        };
        node.inputs.iter().map(operand).collect::<Vec<_>>().join(", ")
    }

    fn about(&self, node: &Node) -> String {
        let state = match node.state {
            State::Waiting => String::new(),
            State::Ready => "\nReady: the scheduler may take it next.".into(),
            State::Scheduled(place) => format!("\nScheduled as number {}.", place + 1),
        };
        format!("{}: {} = {} {}{state}", node.label, node.types.join(","), node.name, self.operands(node))
    }

    fn draw_node(&self, canvas: &mut Canvas, index: u32, area: Rect, zoom: f64) {
        let node = self.node(index);
        let (ink, badge) = match node.state {
            State::Waiting => (TITLE_BAR, String::new()),
            State::Ready => (GOOD_TINT, "ready".into()),
            State::Scheduled(place) => (DONE_TITLE, format!("#{}", place + 1)),
        };
        canvas.rect(PAPER, area);
        canvas.rect(FRAME, area);
        canvas.spot(area, select(self.nodes[index as usize]), || self.about(node));
        let room = ((area.width - 8.0 * zoom) / canvas.char_width()) as usize;
        if zoom < DETAIL_ZOOM {
            canvas.rect(ink, area);
            if room >= 4 {
                canvas.text("code", Point::new(area.x + 2.0, area.centre().y), &fitted(&node.name, room));
            }
            return;
        }
        canvas.rect(ink, Rect { height: LINE * zoom, ..area });
        let line = |line: f64| Point::new(area.x + 5.0 * zoom, area.y + LINE * zoom * (line + 0.5));
        let title = format!("{}: {}", node.label, node.types.join(","));
        canvas.text("code", line(0.0), &fitted(&title, room.saturating_sub(badge.len())));
        canvas.text("small end", line(0.0).moved(area.width - 10.0 * zoom, 0.0), &badge);
        canvas.text("name", line(1.0), &fitted(&node.name, room));
        canvas.text("small muted", line(2.0), &fitted(&self.operands(node), room * 5 / 4));
    }
}

pub fn draw(dag: &Dag, request: &Request) -> Scene {
    let boxes = Boxes::new(dag);
    if boxes.nodes.is_empty() {
        return Scene::saying("This DAG has no nodes.");
    }
    let links: Vec<Link> = boxes.edges.iter().map(|&(link, _)| link).collect();
    let layout = Layout::new(WIDTH, &boxes.heights, &links, None);
    let rect = |index: u32| layout.node(index, boxes.heights[index as usize]);
    let indices = 0..boxes.nodes.len() as u32;
    let place = |index| {
        if let State::Scheduled(place) = boxes.node(index).state { Some((place, index)) } else { None }
    };
    let newest = indices.clone().filter_map(place).max().map(|(_, index)| index);
    let chosen = request.selection.node.and_then(|node| boxes.box_of(node));
    let target = match request.aim {
        Aim::Start | Aim::Step => newest,
        Aim::Selection => chosen,
        _ => None,
    };
    let named = request.named.iter().filter_map(|it| boxes.box_of(it.node?)).map(rect);
    let named = named.reduce(Rect::with).filter(|_| request.aim == Aim::Start);
    let viewport = Viewport::new(request, Space::graph(layout.size()), named.or(target.map(rect)));
    let zoom = viewport.zoom;
    let font = if zoom < DETAIL_ZOOM { 9.0 } else { FONT * zoom };
    let mut canvas = Canvas::new(Anchor::Body, viewport.drawn()).with_font(font);
    for (&(link, edge), route) in boxes.edges.iter().zip(layout.route(&boxes.heights, &links)) {
        let Some(route) =
            edges::on_screen(canvas.area(), &route, |point| Point::new(point.x * zoom, point.y * zoom))
        else {
            continue;
        };
        let (stroke, chosen_stroke, meaning) = match edge.kind {
            EdgeKind::Value => (edges::SOLID, edges::CHOSEN, "A value."),
            EdgeKind::Chain => {
                (edges::VIOLET_DASHED, edges::CHOSEN_DASHED, "A chain: it carries no data, and only orders.")
            }
            EdgeKind::Glue => {
                (edges::THICK, edges::CHOSEN, "Glue: nothing may be scheduled between the two.")
            }
        };
        let stroke =
            if chosen == Some(link.from) || chosen == Some(link.to) { chosen_stroke } else { stroke };
        let hover = || {
            format!(
                "{}:{} → {}\n{meaning}",
                boxes.node(link.from).label,
                edge.result,
                boxes.node(link.to).label
            )
        };
        edges::draw(&mut canvas, &route, zoom, stroke, select(edge.node), hover);
    }
    for index in indices.clone() {
        let area = rect(index).scaled(zoom);
        if area.meets(canvas.area()) {
            boxes.draw_node(&mut canvas, index, area, zoom);
        }
    }
    for (index, ink) in [(newest, STEP_FRAME), (chosen, CHOSEN_FRAME)] {
        index.into_iter().for_each(|index| canvas.rect(ink, rect(index).scaled(zoom).grown(1.0, 1.0)));
    }
    let mut scene = Scene { layers: vec![canvas.finish()], ..viewport.scene() };
    describe(&mut scene, &boxes, chosen);
    scene
}

fn describe(scene: &mut Scene, boxes: &Boxes<'_>, chosen: Option<u32>) {
    let ready: Vec<&str> =
        boxes.dag.nodes.iter().filter(|node| node.state == State::Ready).map(|node| &*node.label).collect();
    scene.note.clone_from(&boxes.dag.title);
    if !ready.is_empty() {
        scene.note += &format!(" · Ready: {}", fitted(&ready.join(", "), 120));
    }
    scene.description = format!("A SelectionDAG of {}. ", counted(boxes.nodes.len(), "node"));
    scene.description.extend(chosen.map(|index| boxes.about(boxes.node(index))));
    let (up, down) = chosen.map_or((0, 0), |index| (index.saturating_sub(1), index + 1));
    for (key, index) in [("ArrowUp", up), ("ArrowDown", down)] {
        boxes.nodes.get(index as usize).into_iter().for_each(|&node| scene.command(key, "", select(node)));
    }
}

/// The DAG of a pasted dump that the user has turned to.
pub fn draw_one_of(dags: &[Dag], request: &Request) -> Scene {
    let shown = request.state.dag.min(dags.len().saturating_sub(1));
    let Some(dag) = dags.get(shown) else { return Scene::saying("The dump holds no DAG.") };
    let mut scene = draw(dag, request);
    if dags.len() > 1 {
        scene.note = format!("{} of {}: {}", shown + 1, dags.len(), scene.note);
        scene.command(
            ",",
            "Previous DAG",
            Action::Change(Change::ShowDag((shown + dags.len() - 1) % dags.len())),
        );
        scene.command(".", "Next DAG", Action::Change(Change::ShowDag((shown + 1) % dags.len())));
    }
    scene
}
