//! One attempt to colour one version of the code: coalesce, simplify, freeze, spill and select.
//!
//! Where the algorithm may take any node or move, it takes the first in the order of the code.

use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::graph::{Graph, Progress, Standing};
use super::judge::Verdict;
use super::{Decision, Occasion, Strategy, spill};
use crate::Failure;
use crate::analysis::live::LiveIntervals;
use crate::analysis::slots::Slots;
use crate::bug::Bugs;
use crate::mir::{Function, Inst, Reg, VReg, print};
use crate::sorting::Sorting;

#[derive(Clone)]
pub struct Round {
    pub graph: Graph,
    /// The nodes that were taken out and have no colour yet. The next to get one is last.
    pub stack: Vec<VReg>,
    pub strategy: Strategy,
    pub code: Arc<Facts>,
    /// Nodes with a degree below K, without moves and with them.
    simplifiable: BTreeSet<u32>,
    freezable: BTreeSet<u32>,
    /// Positions in the graph's moves: those not tried, and those whose test may have a new result.
    due: BTreeSet<u32>,
    /// Since the edges were last found.
    has_joined: bool,
    is_selecting: bool,
}

/// What stays the same throughout a round.
pub struct Facts {
    pub function: Function,
    pub live: LiveIntervals,
    /// The registers from this number on were made by spill code.
    pub(super) first_temporary: u32,
    /// Infinite for a register that cannot be spilled.
    pub(super) costs: SecondaryMap<VReg, f64>,
    moves: SecondaryMap<VReg, Vec<u32>>,
}

impl Round {
    pub(super) fn new(
        function: Function,
        strategy: Strategy,
        k: usize,
        first_temporary: u32,
    ) -> Result<Round, Failure> {
        let live = LiveIntervals::compute_sound(&function, Bugs::default()).map_err(|unreached| {
            let (reg, slot) = (print::reg(&function, unreached.reg), unreached.slot);
            Failure::new(format!("`{reg}` is read at {slot}, but no def of it reaches there"))
                .at(Slots::new(&function).inst_at(slot))
        })?;
        let mut graph = Graph::without_edges(&function, k);
        if let Some(reg) = graph.with_standing(Standing::InGraph).find(|&reg| graph.k(reg) == 0) {
            let (name, class) = (print::reg(&function, reg), print::class(&function, reg));
            return Err(Failure::new(format!(
                "`{name}` is of the class `{class}`, which has no register if K is {k}"
            )));
        }
        graph.find_edges(&function, &live, None)?;
        let mut moves = SecondaryMap::<VReg, Vec<u32>>::new();
        for (of, position) in graph.moves.iter().zip(0..) {
            of.ends.iter().filter_map(|end| end.vreg()).for_each(|reg| moves[reg].push(position));
        }
        let costs = spill::costs(&function, first_temporary);
        let mut round = Round {
            due: (0..graph.moves.len() as u32).collect(),
            graph,
            stack: Vec::new(),
            strategy,
            code: Arc::new(Facts { function, live, first_temporary, costs, moves }),
            simplifiable: BTreeSet::new(),
            freezable: BTreeSet::new(),
            has_joined: false,
            is_selecting: false,
        };
        round.graph.nodes.keys().for_each(|reg| round.file(reg));
        Ok(round)
    }

    /// `None` once every node has a colour or is spilled.
    pub(super) fn next(&mut self) -> Result<Option<Decision>, Failure> {
        if !self.is_selecting {
            let decision = match self.strategy {
                Strategy::Iterated => self.simplify().or_else(|| self.coalesce()).or_else(|| self.freeze()),
                _ => self.coalesce_all()?.or_else(|| self.simplify()),
            };
            if let Some(decision) = decision.or_else(|| self.choose_spill()) {
                return Ok(Some(decision));
            }
            self.is_selecting = true;
        }
        Ok(self.select())
    }

    /// What spilling a node costs: its defs and uses, each ten times over for each loop around it.
    pub fn cost(&self, node: VReg) -> f64 {
        self.graph.members(node.into()).iter().map(|&reg| self.code.costs[reg]).sum()
    }

    /// The node with the least of this is the first to be spilled.
    pub fn spill_priority(&self, node: VReg) -> f64 {
        self.cost(node) / f64::from(self.graph.nodes[node].degree)
    }

    /// Whether some move of `node` may yet be joined.
    pub fn has_moves(&self, node: VReg) -> bool {
        self.open_moves(node).next().is_some()
    }

    /// The moves of `node` that may yet be joined.
    fn open_moves(&self, node: VReg) -> impl Iterator<Item = u32> {
        let members = std::iter::once(node).chain(self.graph.nodes[node].joined.iter().copied());
        let is_open = |&at: &u32| {
            matches!(self.graph.moves[at as usize].progress, Progress::Untried | Progress::Waiting)
        };
        members.flat_map(|member| &self.code.moves[member]).copied().filter(is_open)
    }

    /// Puts `reg` on the list that it belongs on now.
    fn file(&mut self, reg: VReg) {
        let is_light = self.graph.is_in(reg.into()) && !self.graph.is_significant(reg);
        let has_moves = is_light && self.has_moves(reg);
        for (list, belongs) in
            [(&mut self.simplifiable, is_light && !has_moves), (&mut self.freezable, has_moves)]
        {
            _ = if belongs { list.insert(reg.as_u32()) } else { list.remove(&reg.as_u32()) };
        }
    }

    /// Makes a change to `nodes` in the graph, and follows it up around them.
    fn change(&mut self, nodes: &[Reg], change: impl FnOnce(&mut Graph)) {
        let (graph, mut touched) = (&self.graph, Vec::new());
        for reg in nodes.iter().filter_map(|node| node.vreg()) {
            touched.push(reg);
            for neighbour in graph.neighbours(reg).filter_map(Reg::vreg) {
                touched.push(neighbour);
                // If it stops being significant, tests that count it may pass.
                let (k, weight) = (graph.k(neighbour), graph.weight(neighbour, reg.into()));
                if (k..k + 3 * weight).contains(&graph.nodes[neighbour].degree) {
                    touched.extend(graph.neighbours(neighbour).filter_map(Reg::vreg));
                }
            }
        }
        change(&mut self.graph);
        touched.order();
        touched.dedup();
        for reg in touched {
            self.file(reg);
            if self.strategy == Strategy::Iterated {
                self.due.extend(self.open_moves(reg).collect::<Vec<_>>());
            }
        }
    }

    fn settle(&mut self, position: u32, progress: Progress) {
        let of = &mut self.graph.moves[position as usize];
        of.progress = progress;
        for end in of.ends {
            self.graph.leader(end).vreg().into_iter().for_each(|reg| self.file(reg));
        }
    }

    /// A move that waits is tried again in silence, and has a step only if the answer is new.
    fn coalesce(&mut self) -> Option<Decision> {
        loop {
            let position = self.due.pop_first()?;
            let of = self.graph.moves[position as usize];
            if matches!(of.progress, Progress::Joined | Progress::GivenUp) {
                continue;
            }
            let ends = of.ends.map(|end| self.graph.leader(end));
            let verdict =
                self.graph.judge(of, self.strategy, |reg| reg.as_u32() >= self.code.first_temporary);
            let progress = match verdict {
                Verdict::Risky(_) if of.progress == Progress::Waiting => continue,
                Verdict::Risky(_) if self.strategy == Strategy::Iterated => Progress::Waiting,
                Verdict::Join { kept, gone, .. } => {
                    // Its moves are no longer found once it is a part of a precoloured node.
                    let others: Vec<u32> = self.open_moves(gone).collect();
                    self.due.extend(others);
                    self.change(&ends, |graph| graph.join(kept, gone));
                    self.has_joined = true;
                    Progress::Joined
                }
                Verdict::AlreadyOne => Progress::Joined,
                _ => Progress::GivenUp,
            };
            self.settle(position, progress);
            return Some(Decision::Copy { copy: of.copy, ends, verdict });
        }
    }

    /// Chaitin and Briggs try every move, and build the graph again for as long as some are joined: a joined node
    /// has the edges of both ends, which can be more than the joined code needs.
    fn coalesce_all(&mut self) -> Result<Option<Decision>, Failure> {
        let decision = self.coalesce();
        if decision.is_some() || !std::mem::take(&mut self.has_joined) {
            return Ok(decision);
        }
        let moves = self.graph.moves.iter_mut().zip(0..);
        for (of, position) in moves.filter(|(of, _)| of.progress == Progress::GivenUp && of.is_whole) {
            of.progress = Progress::Untried;
            self.due.insert(position);
        }
        if self.due.is_empty() {
            return Ok(None);
        }
        self.graph.find_edges(&self.code.function, &self.code.live, None)?;
        self.graph.nodes.keys().for_each(|reg| self.file(reg));
        Ok(Some(Decision::Built(Occasion::AfterJoins)))
    }

    fn push(&mut self, reg: VReg) {
        self.change(&[reg.into()], |graph| graph.take_out(reg));
        self.stack.push(reg);
    }

    fn simplify(&mut self) -> Option<Decision> {
        let reg = VReg::from_u32(*self.simplifiable.first()?);
        self.push(reg);
        Some(Decision::Simplified(reg))
    }

    fn give_up_moves(&mut self, reg: VReg) -> Vec<Inst> {
        let open: Vec<u32> = self.open_moves(reg).collect();
        open.iter().for_each(|&position| self.settle(position, Progress::GivenUp));
        open.iter().map(|&position| self.graph.moves[position as usize].copy).collect()
    }

    fn freeze(&mut self) -> Option<Decision> {
        let reg = VReg::from_u32(*self.freezable.first()?);
        Some(Decision::Frozen(reg, self.give_up_moves(reg)))
    }

    fn choose_spill(&mut self) -> Option<Decision> {
        let priced = self.graph.with_standing(Standing::InGraph).map(|reg| (self.spill_priority(reg), reg));
        let (_, reg) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let copies = self.give_up_moves(reg);
        self.push(reg);
        Some(Decision::MaySpill(reg, copies))
    }

    fn select(&mut self) -> Option<Decision> {
        let reg = self.stack.pop()?;
        let colour = self.graph.free_colours(reg).first().copied();
        self.graph.nodes[reg].standing = colour.map_or(Standing::Spilled, Standing::Coloured);
        Some(colour.map_or(Decision::Spilled(reg), |colour| Decision::Coloured(reg, colour)))
    }
}
