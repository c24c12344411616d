//! Which nodes and edges are drawn.

use super::Drawing;
use crate::mir::{Function, Inst, Reg, VReg};
use crate::pass::colouring::{Graph, Progress, Standing};
use crate::sorting::Sorting;
use crate::subject::Subject;
use crate::{Action, Selection};

/// More nodes on one ring would touch.
const MOST_VIRTUAL: usize = 18;
const MOST_PRECOLOURED: usize = 6;

pub struct Choice {
    /// The centres, then the ring. A register that was joined to another keeps its place, empty.
    pub nodes: Vec<Reg>,
    /// 0 if the whole graph is drawn.
    pub centres: usize,
    /// Neighbours that have no place.
    pub left_out: usize,
}

/// An edge or a move between two drawn nodes.
pub struct Link {
    pub ends: [Reg; 2],
    /// The copy, or the instruction at which the two interfere.
    pub inst: Inst,
    /// `None` for an interference edge.
    pub progress: Option<Progress>,
    pub is_chosen: bool,
}

/// The registers of the selection, or else of the step.
pub fn centres(subject: Subject<'_>, function: &Function) -> Vec<VReg> {
    let selection = subject.request.selection;
    let of_inst = selection.inst.filter(|&inst| function.insts.is_valid(inst));
    let sources: [Vec<Reg>; 3] = [
        selection.reg.into_iter().collect(),
        of_inst.into_iter().flat_map(|inst| function.reg_operands(inst)).map(|it| it.reg).collect(),
        subject.timeline.summary().into_iter().flat_map(|step| step.regs).collect(),
    ];
    let virtuals = |regs: Vec<Reg>| -> Vec<VReg> {
        regs.into_iter().filter_map(Reg::vreg).filter(|&reg| function.vregs.is_valid(reg)).collect()
    };
    sources.into_iter().map(virtuals).find(|regs| !regs.is_empty()).unwrap_or_default()
}

impl Choice {
    pub fn new(graph: &Graph, wanted: &[VReg]) -> Choice {
        let is_used = |reg: &VReg| graph.nodes[*reg].standing != Standing::Unused;
        let used = || graph.nodes.keys().filter(is_used);
        let is_small = used().nth(MOST_VIRTUAL).is_none();
        let leaders =
            wanted.iter().copied().filter(is_used).filter_map(|reg| graph.leader(reg.into()).vreg());
        let mut centres: Vec<VReg> = if is_small { used().collect() } else { leaders.take(2).collect() };
        centres.dedup();
        if centres.is_empty() {
            centres.extend(used().find(|&reg| graph.leader(reg.into()) == reg.into()));
        }
        // Partners in a move matter most, and then the neighbours that are still in the graph.
        let mut near: Vec<Reg> = Vec::new();
        for ends in graph.moves.iter().map(|of| of.ends.map(|end| graph.leader(end))) {
            let is_near = |end: &Reg| is_small || end.vreg().is_some_and(|reg| centres.contains(&reg));
            near.extend(Some(ends).filter(|ends| ends.iter().any(is_near)).into_iter().flatten());
        }
        for is_in in [true, false] {
            let edges = centres.iter().flat_map(|&reg| graph.nodes[reg].edges.iter());
            near.extend(edges.map(|edge| edge.to).filter(|&to| graph.is_in(to) == is_in));
        }
        let mut nodes: Vec<Reg> = centres.iter().map(|&reg| reg.into()).collect();
        let (mut room, mut left_out) = ([MOST_PRECOLOURED, MOST_VIRTUAL - nodes.len()], Vec::new());
        for node in near.into_iter().filter(|&node| node != Reg::NONE) {
            let room = &mut room[usize::from(node.vreg().is_some())];
            match (nodes.contains(&node), room.checked_sub(1)) {
                (true, _) => {}
                (_, None) => left_out.push(node),
                (_, Some(less)) => (*room, _) = (less, nodes.push(node)),
            }
        }
        let centres = if is_small { 0 } else { centres.len() };
        nodes[centres..].order();
        left_out.order();
        left_out.dedup();
        Choice { nodes, centres, left_out: left_out.len() }
    }

    pub fn virtual_nodes(&self) -> Vec<VReg> {
        self.nodes.iter().filter_map(|node| node.vreg()).collect()
    }
}

impl Drawing<'_> {
    /// Two nodes have at most one edge and one move.
    pub(super) fn links(self) -> Vec<Link> {
        let (graph, nodes, mut links) = (self.graph, &self.choice.nodes, Vec::<Link>::new());
        let is_chosen = |ends: [Reg; 2], inst| {
            self.subject.request.selection.inst == Some(inst)
                && self.chosen().is_none_or(|it| ends.contains(&it))
        };
        for (position, &a) in nodes.iter().enumerate() {
            for (ends, inst) in nodes[..position].iter().filter_map(|&b| Some(([b, a], graph.edge(a, b)?))) {
                links.push(Link { ends, inst, progress: None, is_chosen: is_chosen(ends, inst) });
            }
        }
        let edges = links.len();
        for of in &graph.moves {
            let ends @ [a, b] = of.ends.map(|end| graph.leader(end));
            if a == b || !nodes.contains(&a) || !nodes.contains(&b) {
                continue;
            }
            let link = Link {
                ends,
                inst: of.copy,
                progress: Some(of.progress),
                is_chosen: is_chosen(ends, of.copy),
            };
            let is_in_focus = link.is_chosen || self.subject.focus().inst == Some(of.copy);
            match links[edges..].iter_mut().find(|known| known.ends.contains(&a) && known.ends.contains(&b)) {
                Some(known)
                    if is_in_focus || known.progress == Some(Progress::GivenUp) && !known.is_chosen =>
                {
                    *known = link
                }
                Some(_) => {}
                None => links.push(link),
            }
        }
        links
    }

    /// Selects the place, and an end: the one that is selected already, so that a neighbourhood stays.
    pub(super) fn select_link(self, link: &Link) -> Action {
        let centres = self.choice.nodes[..self.choice.centres].iter().copied();
        let written = self.function.reg_operands(link.inst).map(|it| self.graph.leader(it.reg));
        let ends = self.chosen().into_iter().chain(centres).chain(written).chain(link.ends);
        let reg = ends.filter(|end| link.ends.contains(end)).find(|end| end.vreg().is_some());
        let slot = Some(self.live.slots.of(link.inst).reg());
        Action::Select(Selection { reg, slot, ..Selection::of_inst(link.inst) })
    }
}
