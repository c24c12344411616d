//! The structurizer. A wavefront has one program counter, so where its threads disagree it has to run
//! both sides of a branch, one after the other. This pass reshapes the graph so that every branch
//! either skips ahead to where the threads meet again, or ends a loop.
//!
//! ```text
//! entry: br %c, %a, %b       entry: br %c.inv, %b, %Flow
//! a:     br %end             b:     br %Flow
//! b:     br %end             Flow:  br (phi [true, entry], [false, b]), %a, %end
//!                            a:     br %end
//! ```
//!
//! It works on one region at a time, innermost first: `plan` orders the nodes, `chain` moves the edges,
//! and `conditions`, `phis` and `repair` make the values right again. Between a region's first and
//! last step the function is not valid IR.

mod analyses;
mod chain;
mod conditions;
mod edges;
mod order;
mod phis;
mod plan;
mod predicates;
mod region_test;
mod regions;
mod repair;
mod ssa;

use analyses::Analyses;
use chain::Chain;
pub use plan::BlockValues;
use plan::Plan;
use regions::Region;
use repair::Suspects;

use crate::Decision;
use crate::ir::{Block, Function, Op, Value, print};
use crate::ir_pass::cfg::Cfg;
pub use crate::ir_pass::cfg::OPT_PASSES;
use crate::ir_pass::{Rewriter, changes, expect_ir, observes, summary};
use crate::sorting::Sorting;
use crate::target::Family;
use crate::{Code, Failure, Needs, PassKind, Picture, Pipelines, Proof, Settings, Started, Summary};

#[doc(alias = "StructurizeCFG")]
pub const KIND: PassKind = PassKind {
    name: "structurizecfg",
    aliases: &[],
    title: "Structurize control flow",
    matches_llvm: true,
    pipelines: Pipelines::Of(Family::Amdgcn),
    needs: Needs::Ir,
    proof: Proof::Simulation,
    picture: Picture::Blocks,
    options: &[],
    start,
};

pub enum Move {
    /// The entry of each node in order, with its exit if it is an inner region.
    Order {
        entry: Block,
        exit: Block,
        nodes: Vec<(Block, Option<Block>)>,
    },
    /// `guard` is the block that branches and the one it skips to; `latch` is set for a loop's header.
    Place {
        block: Block,
        guard: Option<(Block, Block)>,
        latch: Option<Block>,
        predicates: BlockValues,
    },
    Rejoin {
        guarded: Block,
        from: Block,
        at: Block,
    },
    CloseLoop {
        start: Block,
        end: Block,
        after: Block,
    },
    Exit {
        from: Block,
        exit: Block,
    },
    Condition {
        block: Block,
        condition: Value,
        ends_loop: bool,
        predicates: BlockValues,
        /// The loop includes its header's guard. LLVM then loses the predicates, and the loop never repeats.
        differs_from_llvm: bool,
    },
    Phis {
        entry: Block,
        phis: Vec<Value>,
        flipped: Vec<Value>,
    },
    Repair {
        value: Value,
        users: Vec<Value>,
        phis: Vec<Value>,
    },
    /// A branch in no region, because its sides never meet again.
    Left {
        block: Block,
    },
}

#[derive(Clone)]
enum Stage {
    Wiring,
    /// With the number of branches that have theirs.
    Conditions(usize),
    Repairs(Vec<Value>),
}

#[derive(Clone)]
struct Structurizer {
    analyses: Analyses,
    suspects: Suspects,
    /// The regions with lower numbers remain.
    remaining: u32,
    current: Option<(Chain, Stage)>,
    left_alone: Vec<Block>,
}

fn start(code: Code, _: &Settings) -> Started {
    let mut f = expect_ir(code, KIND.name)?;
    let mut lasts = f.layout().filter_map(|block| f.terminator(block));
    if let Some(last) = lasts.find(|&last| matches!(f.op(last), Op::Switch | Op::OtherTerminator)) {
        let remedy = match f.op(last) {
            Op::Switch => format!("; run prepare-cfg or `opt -S -passes={OPT_PASSES}` first"),
            _ => String::new(),
        };
        let message = format!("the structurizer takes only `br`, not `{}`{remedy}", print::inst(&f, last));
        return Err(Failure::new(message).at(Some(last)));
    }
    drop(lasts);
    let cfg = Cfg::new(&f);
    cfg.require_ssa(&f)?;
    cfg.require_reducible(&f)?;
    let analyses = Analyses::new(&f, &cfg);
    let mut left_alone = cfg.forward_order();
    left_alone.retain(|&block| analyses.regions.owner[block].is_none() && f.condition(block).is_some());
    left_alone.reverse();
    let (remaining, suspects) = (analyses.regions.all.len() as u32, Suspects::new(&mut f));
    Structurizer { remaining, analyses, suspects, current: None, left_alone }.run_on(f)
}

impl Rewriter for Structurizer {
    fn step(&mut self, f: &mut Function) -> Result<Option<(Summary, Decision)>, Failure> {
        let made = self.continue_region(f).or_else(|| self.open_region(f));
        let made = made.or_else(|| Some(Move::Left { block: self.left_alone.pop()? }));
        Ok(made.map(|made| (made.summary(f), Decision::Structurize(made))))
    }
}

impl Structurizer {
    fn open_region(&mut self, f: &mut Function) -> Option<Move> {
        self.current = None;
        if self.remaining == 0 {
            f.newly_used = None;
            return None;
        }
        self.remaining -= 1;
        let regions = &self.analyses.regions;
        let plan = Plan::new(f, regions, Region::from_u32(self.remaining));
        let nodes = plan
            .stops
            .iter()
            .map(|stop| (stop.node.entry, stop.node.inner.map(|inner| regions.all[inner].exit)));
        let made = Move::Order { entry: plan.entry, exit: plan.exit, nodes: nodes.collect() };
        self.current = Some((Chain::new(plan, &self.analyses), Stage::Wiring));
        Some(made)
    }

    fn continue_region(&mut self, f: &mut Function) -> Option<Move> {
        let (analyses, (chain, stage)) = (&mut self.analyses, self.current.as_mut()?);
        loop {
            match stage {
                Stage::Wiring => {
                    if let Some(made) = chain.extend(f, analyses) {
                        return Some(made);
                    }
                    analyses.ways_out[chain.plan.region] =
                        chain.edges.gained.iter().filter(|&&(to, _)| to == chain.plan.exit).count();
                    chain.edges.open_branches.order_by_key(|open| open.loop_start.is_some());
                    *stage = Stage::Conditions(0);
                }
                Stage::Conditions(done) if *done < chain.edges.open_branches.len() => {
                    let open = chain.edges.open_branches[*done];
                    *done += 1;
                    let condition = conditions::fill(f, analyses, &chain.plan, open);
                    let (stop, ends_loop) = (&chain.plan.stops[open.stop], open.loop_start.is_some());
                    let predicates = if ends_loop { stop.leave.clone() } else { stop.enter.clone() };
                    let differs_from_llvm = open.loop_start.is_some_and(|start| start != stop.node.entry);
                    return Some(Move::Condition {
                        block: open.block,
                        condition,
                        ends_loop,
                        predicates,
                        differs_from_llvm,
                    });
                }
                Stage::Conditions(_) => {
                    let mut phis = phis::reconnect(f, analyses, &chain.plan, &chain.edges);
                    let had_phis = !phis.is_empty();
                    let flipped = conditions::fold_inversions(f, &chain.plan);
                    phis::simplify(f, analyses, &chain.plan, &mut phis, &["poison"]);
                    *stage = Stage::Repairs(self.suspects.stranded(f, analyses, &chain.plan));
                    if had_phis || !flipped.is_empty() {
                        return Some(Move::Phis { entry: chain.plan.entry, phis, flipped });
                    }
                }
                Stage::Repairs(values) => {
                    let value = values.pop()?;
                    let (users, phis) = repair::reroute(f, analyses, &chain.plan, value);
                    return Some(Move::Repair { value, users, phis });
                }
            }
        }
    }
}

impl Move {
    fn summary(&self, f: &Function) -> Summary {
        let (outcome, block) = match *self {
            Move::Order { entry, .. } => (const { &changes("ordered") }, entry),
            Move::Place { block, guard: None, .. } => (const { &changes("chained") }, block),
            Move::Place { block, .. } => (const { &changes("guarded") }, block),
            Move::Rejoin { at, .. } => (const { &changes("rejoined") }, at),
            Move::CloseLoop { end, .. } => (const { &changes("loop closed") }, end),
            Move::Exit { exit, .. } => (const { &changes("chained") }, exit),
            Move::Condition { block, differs_from_llvm: true, .. } => {
                (const { &changes("unlike llvm") }, block)
            }
            Move::Condition { block, .. } => (const { &changes("condition") }, block),
            Move::Phis { entry, .. } => (const { &changes("phis") }, entry),
            Move::Repair { value, .. } => {
                return summary(
                    const { &changes("repaired") },
                    f.values[value].block.unwrap_or(f.entry()),
                    Some(value),
                );
            }
            Move::Left { block } => (const { &observes("left alone") }, block),
        };
        summary(outcome, block, None)
    }
}
