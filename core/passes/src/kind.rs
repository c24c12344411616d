//! All that the flags, the timeline, the checks and the page know about a pass before it runs.

use crate::target::Family;
use crate::{Code, Failure, PassOption, Proof, Settings, Started};

pub struct PassKind {
    /// LLVM's name, where LLVM has one.
    pub name: &'static str,
    /// Its name in LLVM's new pass manager, where that differs.
    pub aliases: &'static [&'static str],
    pub title: &'static str,
    /// False for a pass of our own design.
    pub matches_llvm: bool,
    pub pipelines: Pipelines,
    pub needs: Needs,
    pub proof: Proof,
    pub picture: Picture,
    pub options: &'static [PassOption],
    pub start: fn(Code, &Settings) -> Started,
}

/// Which pipelines run a pass. They run it in the order of `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipelines {
    All,
    Of(Family),
    /// The flags have to name it.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Ir,
    MachineCode,
    /// Machine code, with the intervals and assignments of the pass before if that has any.
    Intervals,
}

/// The picture that shows a pass's decisions best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    Blocks,
    Dag,
    Interference,
    Lanes,
    Offsets,
    Registers,
}

impl PassKind {
    pub fn takes_ir(&self) -> bool {
        self.needs == Needs::Ir
    }

    /// Whether the pipeline of a target of this family runs it.
    pub fn runs_on(&self, family: Family) -> bool {
        self.pipelines == Pipelines::All || self.pipelines == Pipelines::Of(family)
    }

    /// Calls `start`, unless the text has left out some of the code.
    pub fn begin(&self, code: Code, settings: &Settings) -> Started {
        if let Some(function) = code.as_ref().machine()
            && let Some(gap) = function.first_gap()
        {
            let message = format!("lines are left out here, and `{}` needs the whole function", self.name);
            return Err(Failure { inst: Some(gap), ..Failure::new(message) });
        }
        (self.start)(if self.needs == Needs::Intervals { code } else { code.bare() }, settings)
    }
}
