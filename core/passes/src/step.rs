//! What one step of a pass returns.

use super::amdgpu::{annotate, expand, lower_control_flow, select};
use super::{
    coalescer, dead_lanes, live_variables, machine_cp, phi_elimination, prepare, relax, rename_subregs,
    structurize, two_address,
};
use crate::analysis::slots::Slot;
use crate::ir::dag::Dag;
use crate::mir::{Block, Inst, Reg, VReg};
use crate::tables::LaneMask;

/// How much of a decision to record. Only a step that someone looks at needs all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Summary,
    Full,
}

pub struct Step {
    pub summary: Summary,
    /// Present with `Detail::Full`.
    pub decision: Option<Decision>,
}

pub enum Decision {
    Prepare(prepare::Change),
    Structurize(structurize::Move),
    Annotate(annotate::Choice),
    Select(Box<select::Report>),
    DeadLanes(dead_lanes::Decision),
    LiveVariables(live_variables::Decision),
    Renamed(rename_subregs::Decision),
    Phi(Box<phi_elimination::Decision>),
    ControlFlow(Box<lower_control_flow::Decision>),
    TwoAddress(Box<two_address::Decision>),
    Expanded(expand::Decision),
    Coalescer(Box<coalescer::Decision>),
    Greedy(Box<crate::greedy::Decision>),
    Rewriter(crate::rewriter::Decision),
    CopyPropagation(machine_cp::Decision),
    Relax(Box<relax::Decision>),
    Colouring(Box<crate::colouring::Decision>),
}

impl Decision {
    /// The DAG as a step of selection leaves it.
    pub fn dag(&self) -> Option<&Dag> {
        if let Decision::Select(report) = self { Some(&report.dag) } else { None }
    }

    /// What the scheduler could have taken at this step, each with the option that makes it do so.
    pub fn ready_choices(&self) -> &[select::Candidate] {
        let Decision::Select(report) = self else { return &[] };
        if let select::Stage::Scheduled { ready, .. } = &report.stage { ready } else { &[] }
    }
}

/// A step's entry in the log: enough to count, filter, search and name it in a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub outcome: &'static Outcome,
    pub inst: Option<Inst>,
    pub block: Option<Block>,
    /// `Reg::NONE` where there are fewer than two.
    pub regs: [Reg; 2],
}

/// One of the few ways in which a pass's steps end.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    /// A word or two in lower case, such as `joined`.
    pub name: &'static str,
    pub changes_code: bool,
}

/// Why a pass cannot start or go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    pub inst: Option<Inst>,
    /// The values that could not be joined: each a register, its lanes and the def.
    pub values: Vec<(VReg, LaneMask, Slot)>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), inst: None, values: Vec::new() }
    }

    pub fn at(self, inst: Option<Inst>) -> Failure {
        Failure { inst, ..self }
    }
}
