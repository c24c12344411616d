//! What a pipeline is made of, and the names for it.

use std::fmt;

use super::FlagError;
use crate::pass::{self, PassKind};
use crate::paste;
use crate::timeline::Report;

pub const COALESCER: &str = "register-coalescer";
pub const RELAXATION: &str = "branch-relaxation";

/// What `-passes=pipeline` runs after the passes on IR.
const MACHINE_PIPELINE: [&str; 7] = [
    "phi-node-elimination",
    "si-lower-control-flow",
    "twoaddressinstruction",
    COALESCER,
    "regalloc",
    "postrapseudos",
    RELAXATION,
];

/// Names in LLVM's new pass manager, and analyses, which every pass here computes for itself.
const PASS_ALIASES: [(&str, &str); 4] = [
    ("two-address-instruction", "twoaddressinstruction"),
    ("post-ra-pseudos", "postrapseudos"),
    ("liveintervals", "none"),
    ("require<live-intervals>", "none"),
];

#[derive(Clone, Copy)]
pub enum Task {
    Pass(&'static PassKind),
    Print(Report),
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Task::Pass(kind) => kind.name,
            Task::Print(report) => report.name(),
        }
    }

    pub fn all() -> impl Iterator<Item = Task> {
        pass::all().map(Task::Pass).chain(Report::ALL.map(Task::Print))
    }

    /// The tasks that one name in `-passes=` stands for.
    pub fn named(name: &str) -> Result<Vec<Task>, FlagError> {
        let name = paste::pass_name(name);
        let name = PASS_ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |&(_, name)| name);
        let find = |name: &str| Task::all().find(|task| task.name() == name);
        match name {
            "none" => Ok(Vec::new()),
            "pipeline" => {
                let on_ir = pass::front::PASSES.iter().map(Task::Pass);
                Ok(on_ir.chain(MACHINE_PIPELINE.into_iter().filter_map(find)).collect())
            }
            _ => Ok(vec![find(name).ok_or_else(|| FlagError::UnknownPass(name.to_owned()))?]),
        }
    }
}

impl PartialEq for Task {
    fn eq(&self, other: &Task) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Task {}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
