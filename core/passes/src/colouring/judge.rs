//! Whether a move's two nodes may become one.
//!
//! Both conservative tests promise that a graph which could be simplified before the join still can be after it.

use super::Strategy;
use super::graph::{Graph, Move, Progress};
use crate::mir::{Inst, Reg, VReg};
use crate::tables::PhysReg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the test that allowed it, unless the strategy has none.
    Join {
        kept: Reg,
        gone: VReg,
        test: Option<Test>,
    },
    /// Other joins have made one node of its ends.
    AlreadyOne,
    /// At this instruction.
    Interfere(Inst),
    /// With each test that it failed.
    Risky(Vec<Test>),
    /// One end is a subregister, and has no node.
    Part,
    /// Spill code made this register, which has to stay short.
    Temporary(VReg),
    BothPrecoloured,
    /// The precoloured end is not among the colours of the other.
    NotAColour(VReg, PhysReg),
    /// Neither end has all the colours of the other.
    OtherColours,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// The joined node must have fewer than `k` significant neighbours, counted by their weight.
    Briggs { neighbours: Vec<Neighbour>, significant: u32, k: u32 },
    /// Each neighbour of `from` must be insignificant, or interfere with `into` already.
    George { from: VReg, into: Reg, neighbours: Vec<Neighbour> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub node: Reg,
    /// `None` for a precoloured node. For Briggs's test, as it would be after the join.
    pub degree: Option<u32>,
    /// Whether it interferes with both ends.
    pub is_shared: bool,
    /// What it counts against the join.
    pub burden: u32,
}

impl Test {
    pub fn passes(&self) -> bool {
        match self {
            Test::Briggs { significant, k, .. } => significant < k,
            Test::George { neighbours, .. } => neighbours.iter().all(|it| it.burden == 0),
        }
    }
}

impl Graph {
    pub(super) fn judge(&self, of: Move, strategy: Strategy, is_temporary: impl Fn(VReg) -> bool) -> Verdict {
        let [a, b] = of.ends.map(|end| self.leader(end));
        // Physical registers sort first.
        let (first, Some(second)) = (a.min(b), a.max(b).vreg()) else {
            return if a == b && of.is_whole { Verdict::AlreadyOne } else { Verdict::BothPrecoloured };
        };
        if !of.is_whole {
            return Verdict::Part;
        } else if a == b {
            return Verdict::AlreadyOne;
        } else if let Some(at) = self.edge(a, b) {
            return Verdict::Interfere(at);
        } else if let Some(reg) = [a, b].into_iter().filter_map(Reg::vreg).find(|&reg| is_temporary(reg)) {
            return Verdict::Temporary(reg);
        }
        let is_retry = of.progress == Progress::Waiting;
        // The node with fewer colours stays.
        let (kept, gone) = match first.vreg() {
            Some(first) if self.relation(second, first).covers => (first.into(), second),
            Some(first) if self.relation(first, second).covers => (second.into(), first),
            Some(_) => return Verdict::OtherColours,
            None if self.weight(second, first) > 0 => (first, second),
            None => return Verdict::NotAColour(second, first.phys().unwrap_or_default()),
        };
        let tests = match (strategy, kept.vreg()) {
            (Strategy::Aggressive, _) => return Verdict::Join { kept, gone, test: None },
            (Strategy::Briggs | Strategy::Iterated, Some(kept)) => vec![self.briggs(kept, gone, is_retry)],
            (Strategy::George, Some(other)) if self.relation(other, gone).covers => {
                vec![self.george(gone, kept, is_retry), self.george(other, gone.into(), is_retry)]
            }
            _ => vec![self.george(gone, kept, is_retry)],
        };
        match tests.iter().find(|test| test.passes()) {
            Some(test) => Verdict::Join { kept, gone, test: Some(test.clone()) },
            None => Verdict::Risky(tests),
        }
    }

    fn briggs(&self, kept: VReg, gone: VReg, is_retry: bool) -> Test {
        let has = |reg: VReg, node: Reg| self.edge(reg.into(), node).is_some();
        let gained = self.neighbours(gone).filter(|&node| !has(kept, node) && self.weight(kept, node) > 0);
        let describe = |(node, touches): (Reg, [bool; 2])| {
            let degree = node.vreg().map(|reg| {
                let lost = [kept, gone].into_iter().zip(touches).filter(|&(_, touches)| touches);
                let lost: u32 = lost.map(|(end, _)| self.weight(reg, end.into())).sum();
                self.nodes[reg].degree - lost + self.weight(reg, kept.into())
            });
            let is_significant = node.vreg().zip(degree).is_none_or(|(reg, degree)| degree >= self.k(reg));
            let burden = if is_significant { self.weight(kept, node) } else { 0 };
            Neighbour { node, degree, is_shared: touches == [true; 2], burden }
        };
        let own = self.neighbours(kept).map(|node| (node, [true, has(gone, node)]));
        let all = &mut own.chain(gained.map(|node| (node, [false, true]))).map(describe);
        let neighbours = until(all, is_retry.then(|| self.k(kept)));
        Test::Briggs { significant: neighbours.iter().map(|it| it.burden).sum(), k: self.k(kept), neighbours }
    }

    fn george(&self, from: VReg, into: Reg, is_retry: bool) -> Test {
        let describe = |node: Reg| {
            let is_shared = match (into.vreg(), node.vreg().zip(into.phys())) {
                (Some(into), _) => self.edge(into.into(), node).is_some() || self.weight(into, node) == 0,
                (_, Some((reg, colour))) => self
                    .palette(reg)
                    .overlapping(colour)
                    .iter()
                    .all(|&it| self.edge(node, it.into()).is_some()),
                // Precoloured nodes all interfere.
                _ => true,
            };
            let is_harmless = is_shared || node.vreg().is_some_and(|reg| !self.is_significant(reg));
            let degree = node.vreg().map(|reg| self.nodes[reg].degree);
            Neighbour { node, degree, is_shared, burden: (!is_harmless).into() }
        };
        Test::George {
            from,
            into,
            neighbours: until(&mut self.neighbours(from).map(describe), is_retry.then_some(1)),
        }
    }
}

/// Stops once their burdens reach `limit`. Nobody sees a retry that fails, so it need not look further.
fn until(neighbours: &mut dyn Iterator<Item = Neighbour>, limit: Option<u32>) -> Vec<Neighbour> {
    let (mut seen, mut burden) = (Vec::new(), 0);
    while let Some(next) = neighbours.next().filter(|_| limit.is_none_or(|limit| burden < limit)) {
        burden += next.burden;
        seen.push(next);
    }
    seen
}
