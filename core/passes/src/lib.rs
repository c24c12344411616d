//! Passes, each a value whose `step` makes one decision and returns it as data.
//!
//! Running to the end is the fast path, so the CLI, the page and the tests share one implementation.
//! A pass is deterministic and cheap to clone: going back is restoring a clone and replaying.

pub mod amdgpu;
mod analyses;
pub mod coalescer;
pub mod colouring;
pub mod dead_lanes;
mod edit;
mod editor;
pub mod greedy;
mod ir_pass;
mod kind;
mod live_edit;
pub mod live_variables;
pub mod machine_cp;
mod phi;
pub mod phi_elimination;
pub mod prepare;
pub mod relax;
pub mod rename_subregs;
pub mod rewriter;
mod step;
pub mod structurize;
pub mod two_address;

use lanescope_analysis::{self as analysis, bug};
use lanescope_ir as ir;
use lanescope_mir::{mir, sorting, tables, target};

use std::collections::BTreeMap;

pub use analyses::Analyses;
pub use kind::{Needs, PassKind, Picture, Pipelines};
pub use lanescope_analysis::code::{Code, CodeRef, Proof};
pub use step::{Decision, Detail, Failure, Outcome, Step, Summary};

use crate::analysis::live::{LiveFunction, LiveIntervals};
use crate::bug::Bugs;

pub trait Pass: Send {
    /// Makes the next decision; `None` once the pass is done. After an error the pass is spent.
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure>;

    fn code(&self) -> CodeRef<'_>;

    /// The intervals that the pass maintains, if it does.
    fn intervals(&self) -> Option<&LiveIntervals> {
        None
    }

    /// The intervals together with the registers assigned so far, if the pass allocates.
    fn allocation(&self) -> Option<&LiveFunction> {
        None
    }

    /// The interference graph and the stack, if the pass colours.
    fn colouring(&self) -> Option<&colouring::Round> {
        None
    }

    /// The block offsets that the pass maintains, if it does.
    fn offsets(&self) -> Option<&relax::Offsets> {
        None
    }

    fn checkpoint(&self) -> Box<dyn Pass>;

    /// Never `Code::Live`.
    fn into_code(self: Box<Self>) -> Code;

    /// The code for the next pass, with the analyses that LLVM would keep for it.
    fn hand_over(self: Box<Self>) -> Code {
        self.into_code()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub bugs: Bugs,
    pub analyses: Analyses,
    /// A pass of our own design is in the run. Nothing then names a stack pointer before the allocator, and no
    /// further round comes after it.
    pub is_own_pipeline: bool,
    /// `-O0`.
    pub is_unoptimised: bool,
    /// Values for the passes' `options`, by name.
    pub options: BTreeMap<String, String>,
}

impl Settings {
    pub fn text(&self, option: &PassOption) -> &str {
        self.options.get(option.name).map_or(option.default, String::as_str)
    }

    pub fn number(&self, option: &PassOption) -> Result<u32, Failure> {
        let text = self.text(option);
        match text {
            "" | "true" => Ok(1),
            "false" => Ok(0),
            _ => text
                .parse()
                .map_err(|_| Failure::new(format!("-{} takes a number, not `{text}`", option.name))),
        }
    }
}

/// A flag of one pass, with `llc`'s name where `llc` has it.
pub struct PassOption {
    pub name: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

pub type Started = Result<Box<dyn Pass>, Failure>;

/// Every pass, in the order in which a pipeline runs them.
const ALL: &[PassKind] = &[
    prepare::KIND,
    structurize::KIND,
    amdgpu::annotate::KIND,
    amdgpu::select::KIND,
    dead_lanes::KIND,
    live_variables::KIND,
    phi_elimination::KIND,
    amdgpu::lower_control_flow::KIND,
    two_address::KIND,
    coalescer::KIND,
    rename_subregs::KIND,
    greedy::KIND,
    greedy::SGPR_ROUND,
    greedy::WHOLE_WAVE_ROUND,
    greedy::VGPR_ROUND,
    greedy::RVV_ROUND,
    rewriter::KIND,
    machine_cp::KIND,
    amdgpu::expand::KIND,
    relax::KIND,
    colouring::AGGRESSIVE,
    colouring::BRIGGS,
    colouring::GEORGE,
    colouring::ITERATED,
];

pub fn all() -> impl Iterator<Item = &'static PassKind> {
    ALL.iter()
}

fn machine_code(code: Code) -> Result<mir::Function, Failure> {
    match code {
        Code::Machine(function) => Ok(*function),
        Code::Live(code) => Ok(code.function),
        Code::Ir(_) => Err(Failure::new("this pass takes machine code; run `amdgpu-isel` first")),
    }
}

/// For a pass that would take a value to be unread, or a block unreachable, because of what is not shown.
fn require_whole(function: &mir::Function) -> Result<(), Failure> {
    match function.header.is_cut() {
        true => Err(Failure::new("the dump is cut, and this pass needs the whole function")),
        false => Ok(()),
    }
}
