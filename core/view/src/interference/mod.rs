//! The interference graph: of a pass that colours, as that pass has it, and of any other code as Chaitin's rule
//! gives it.
//!
//! Nodes stand on a ring in the order of the code, and keep their places while others are joined or taken out. Of a
//! large function only a neighbourhood is drawn, and only its edges are computed.

mod choice;
mod paint;
mod words;

use self::choice::Choice;
use self::paint::Painter;
use super::subject::Subject;
use super::viewport::{Space, Viewport};
use super::{Action, Scene, Selection, Size};
use crate::analysis::live::LiveIntervals;
use crate::mir::{Function, Reg, VReg};
use crate::pass::colouring::{Graph, Round};

const SMALLEST: Size = Size::new(300.0, 200.0);
const LARGEST: Size = Size::new(1100.0, 760.0);

/// For code that no pass colours: the last neighbourhood, with its step and the registers that it was made around.
pub struct Interference {
    key: (usize, bool, Vec<VReg>),
    graph: Graph,
    choice: Choice,
}

/// What is drawn.
#[derive(Clone, Copy)]
struct Drawing<'a> {
    subject: Subject<'a>,
    function: &'a Function,
    live: &'a LiveIntervals,
    graph: &'a Graph,
    round: Option<&'a Round>,
    choice: &'a Choice,
}

pub fn draw(kept: &mut Option<Interference>, subject: Subject<'_>) -> Scene {
    let timeline = subject.timeline;
    // The parts of a decision speak of the graph before it.
    let before = timeline.before().pass().colouring().filter(|_| subject.request.part.is_some());
    let is_news = timeline.summary().is_some_and(|step| step.regs[0] == Reg::NONE);
    let opening = || timeline.stages().first().filter(|_| timeline.step() == 0)?.start().pass().colouring();
    if let Some(round) = before.filter(|_| !is_news).or(timeline.after().pass().colouring()).or_else(opening)
    {
        let (function, graph) = (&round.code.function, &round.graph);
        let choice = &Choice::new(graph, &choice::centres(subject, function));
        return Drawing { subject, function, live: &round.code.live, graph, round: Some(round), choice }
            .scene();
    }
    let state = subject.shown();
    let Some(function) = state.machine().filter(|function| !function.vregs.is_empty()) else {
        return Scene::saying("An interference graph is drawn for machine code with virtual registers.");
    };
    let Some(Ok(live)) = state.intervals() else {
        return Scene::saying("There is no graph, since some register is read where no def reaches.");
    };
    let key = (timeline.step(), subject.looks_back(), choice::centres(subject, function));
    let made = match kept.take().filter(|old| old.key == key) {
        Some(old) => old,
        None => {
            let mut graph = Graph::without_edges(function, usize::MAX);
            // The first walk finds the neighbours, and the second their own edges.
            for _ in 0..2 {
                let focus = Choice::new(&graph, &key.2).virtual_nodes();
                if let Err(failure) = graph.find_edges(function, live, Some(&focus)) {
                    return Scene::saying(format!("There is no graph: {}.", failure.message));
                }
            }
            Interference { choice: Choice::new(&graph, &key.2), key, graph }
        }
    };
    let Interference { graph, choice, .. } = kept.insert(made);
    Drawing { subject, function, live, graph, round: None, choice }.scene()
}

fn select(node: Reg) -> Action {
    Action::Select(Selection { reg: Some(node), ..Selection::default() })
}

impl Drawing<'_> {
    /// The node of the selected register.
    fn chosen(self) -> Option<Reg> {
        Some(self.graph.leader(self.subject.request.selection.reg?))
            .filter(|it| self.choice.nodes.contains(it))
    }

    fn scene(self) -> Scene {
        let pane = self.subject.request.size;
        let size = Size::new(
            (pane.width - 2.0).clamp(SMALLEST.width, LARGEST.width),
            (pane.height - 2.0).clamp(SMALLEST.height, LARGEST.height),
        );
        let viewport = Viewport::new(self.subject.request, Space::graph(size), None);
        let links = self.links();
        let mut scene =
            Scene { layers: vec![Painter::new(self, size, viewport.zoom).paint(&links)], ..viewport.scene() };
        let selected = links.iter().filter(|link| link.is_chosen).take(3);
        let places: Vec<String> = selected.map(|link| self.about_link(link).replace('\n', ": ")).collect();
        scene.note = if places.is_empty() { self.remark() } else { places.join(" ") };
        scene.description = format!("{} {}", self.overview(), scene.note);
        scene.description.extend(self.chosen().map(|node| format!(" {}", self.about_node(node))));

        let nodes: Vec<Reg> =
            self.choice.nodes.iter().copied().filter(|&it| self.graph.leader(it) == it).collect();
        let at = nodes.iter().position(|&node| Some(node) == self.chosen());
        for (key, by) in [("ArrowUp", nodes.len().saturating_sub(1)), ("ArrowDown", 1)] {
            let next = nodes.get(at.map_or(0, |at| (at + by) % nodes.len()));
            next.into_iter().for_each(|&node| scene.command(key, "", select(node)));
        }
        let own: Vec<_> =
            links.iter().filter(|link| link.ends.iter().any(|&end| Some(end) == self.chosen())).collect();
        let after = own.iter().rposition(|link| link.is_chosen).map_or(0, |at| (at + 1) % own.len());
        own.get(after).into_iter().for_each(|link| scene.command("Enter", "", self.select_link(link)));
        scene
    }
}
