//! Instruction selection for GCN, one block at a time. A block becomes a DAG, in which only edges
//! order things; patterns turn that into a DAG of machine instructions; a scheduler lines those up.
//!
//! ```text
//! call @llvm.amdgcn.end.cf(%m)     t2: ch = SI_END_CF t1             SI_END_CF %0
//! %next = add i32 %n, 1            t3 = CopyFromReg %1, after t2
//!                                  t4 = V_ADD_U32 1, t3              %2 = V_ADD_U32_e32 1, %1
//! ```
//!
//! Nothing but the chain from `t3` to `t2` keeps the add below the instruction that turns threads back
//! on. Without it the other order is just as legal, which is the bug `endcf-unchained`.
//!
//! All data lives in VGPRs, and an `i1` that leaves its block is 0 or 1 in one. Both DAGs of every block
//! are made at the start, so that a refusal can still point at the IR; the steps reveal and schedule them.

mod arithmetic;
mod generic;
mod homes;
mod integers;
mod machine;
mod patterns;
mod picks;
mod picture;
mod report;
mod schedule;

use std::sync::Arc;

use generic::Generic;
use homes::Homes;
use picks::Picks;
pub use picks::SCHEDULE_ORDER;
pub use report::{Candidate, Report, Stage};
use schedule::{Dependences, Scheduler};

use super::annotate;
use crate::Decision;
use crate::bug::Bug;
use crate::ir::{self, Value};
use crate::ir_pass::cfg::Cfg;
use crate::ir_pass::{changes, expect_ir, observes, summary};
use crate::mir;
use crate::target::Family;
use crate::target::TargetSpec;
use crate::{
    Code, CodeRef, Detail, Failure, Needs, Pass, PassKind, Picture, Pipelines, Proof, Settings, Started, Step,
};

#[doc(alias = "SelectionDAGISel")]
pub const KIND: PassKind = PassKind {
    name: "amdgpu-isel",
    aliases: &[],
    title: "Select and schedule instructions",
    matches_llvm: false,
    pipelines: Pipelines::Of(Family::Amdgcn),
    needs: Needs::Ir,
    proof: Proof::Simulation,
    picture: Picture::Dag,
    options: &[SCHEDULE_ORDER],
    start,
};

/// The processor that selection is written for.
pub fn target_spec() -> TargetSpec {
    TargetSpec { triple: "amdgcn-amd-amdpal".into(), cpu: "gfx900".into(), ..TargetSpec::default() }
}

struct BlockDags {
    source: ir::Block,
    block: mir::Block,
    generic: Generic,
    machine: Vec<machine::Node>,
    dependences: Dependences,
}

struct Selected {
    function: Box<ir::Function>,
    blocks: Vec<BlockDags>,
    picks: Picks,
}

#[derive(Clone)]
enum Progress {
    Hidden,
    Built,
    Scheduling(Scheduler),
}

#[derive(Clone)]
struct Selection {
    selected: Arc<Selected>,
    out: Box<mir::Function>,
    finished_blocks: usize,
    progress: Progress,
}

fn unsupported(f: &ir::Function, value: Value, why: &str) -> Failure {
    let is_double = |&it: &Value| *f.types.kind(f.types.element(f.values[it].ty)) == ir::TypeKind::Float(64);
    let why = match f.operands(value).iter().chain([&value]).any(is_double) {
        true => "it has no `double`; for a `float` constant, write `0.1f`",
        false => why,
    };
    let is_inst = f.values[value].block.is_some();
    let what = match is_inst {
        true => ir::print::inst(f, value),
        false => format!("{} {}", f.types.text(f.values[value].ty), f.name(value)),
    };
    Failure::new(format!(
        "selection does not cover `{what}`: {why}. It is a small one of our own, so let your llc select: run \
         `llc -stop-before=register-coalescer` with the `-mtriple` and `-mcpu` of your compile, and open its output, \
         or give lanescope `--whole-compile`"
    ))
    .at(is_inst.then_some(value))
}

fn start(code: Code, settings: &Settings) -> Started {
    let f = expect_ir(code, KIND.name)?;
    let target = f.target.clone().filter(|target| target.family == Family::Amdgcn);
    let target = target.ok_or_else(|| Failure::new("selection needs the tables for amdgcn"))?;
    let cfg = Cfg::new(&f);
    cfg.require_ssa(&f)?;
    let order: Vec<ir::Block> = f.layout().filter(|&block| cfg.is_reachable(block)).collect();
    let (homes, out) = Homes::new(&f, &order, target.clone())?;
    let mut blocks = Vec::new();
    for source in order {
        let generic = Generic::new(&f, &homes, source, !settings.bugs.has(Bug::EndcfUnchained))?;
        let machine = patterns::select(&f, &homes, target.tables, &generic)?;
        let dependences = Dependences::new(&machine, &target);
        blocks.push(BlockDags { source, block: homes.block(source), generic, machine, dependences });
    }
    annotate::require_annotated(&f, &cfg)?;
    let selected = Arc::new(Selected { picks: Picks::new(&f, settings)?, function: f, blocks });
    Ok(Box::new(Selection { selected, out: Box::new(out), finished_blocks: 0, progress: Progress::Hidden }))
}

impl Pass for Selection {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        let (selected, out, is_full) = (&*self.selected, &mut *self.out, detail == Detail::Full);
        let Some(dags) = selected.blocks.get(self.finished_blocks) else { return Ok(None) };
        let (outcome, inst, report) = match &mut self.progress {
            Progress::Hidden => {
                self.progress = Progress::Built;
                (const { &changes("built") }, None, is_full.then(|| report::built(selected, dags, out)))
            }
            Progress::Built => {
                let scheduler = Scheduler::new(&dags.machine, &dags.dependences);
                let report = is_full.then(|| report::selected(selected, dags, out, &scheduler));
                self.progress = Progress::Scheduling(scheduler);
                (const { &observes("selected") }, None, report)
            }
            Progress::Scheduling(scheduler) => {
                let (node, ready) =
                    (selected.next_node(dags, scheduler)?, is_full.then(|| scheduler.ready()));
                let origin = dags.generic.nodes[dags.machine[node].origin].kind.value();
                let line = origin.map_or(0, |value| selected.function.values[value].line);
                let inst = scheduler.emit(out, dags.block, node, &dags.machine[node], line);
                scheduler.take(&dags.machine, &dags.dependences, node);
                let report =
                    ready.map(|ready| report::scheduled(selected, dags, out, scheduler, inst, &ready));
                if scheduler.best().is_none() {
                    (self.finished_blocks, self.progress) = (self.finished_blocks + 1, Progress::Hidden);
                }
                (const { &changes("scheduled") }, Some(inst), report)
            }
        };
        let decision = report.map(|report| Decision::Select(Box::new(report)));
        Ok(Some(Step { summary: summary(outcome, dags.block, inst), decision }))
    }

    fn code(&self) -> CodeRef<'_> {
        match (self.finished_blocks, &self.progress) {
            (0, Progress::Hidden) => CodeRef::Ir(&self.selected.function),
            _ => CodeRef::Machine(&self.out),
        }
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(self.out)
    }
}

impl Selected {
    fn next_node(&self, dags: &BlockDags, scheduler: &Scheduler) -> Result<usize, Failure> {
        let (place, root) = (scheduler.placed.len(), dags.machine.len() - 1);
        let best = scheduler.best().unwrap_or(root);
        // At the last instruction, picks for places that do not exist come up too.
        let due =
            self.picks.within(dags.source).filter(|&(at, _)| at == place || at > place && best == root).max();
        match due {
            None => Ok(best),
            Some((at, node)) if at == place && scheduler.ready().contains(&node) => Ok(node),
            Some((at, node)) => {
                let ready: Vec<String> = scheduler.ready().iter().map(|node| format!("t{node}")).collect();
                let (block, ready) = (self.function.block_name(dags.source), ready.join(", "));
                Err(Failure::new(format!(
                    "t{node} cannot take place {at} in `%{block}`; the ready list at place {place} is {ready}"
                )))
            }
        }
    }
}
