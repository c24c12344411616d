//! The completed flags of a run's first side, and what else they could be.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Choices {
    pub triple: Choice,
    /// The function's, which need not be that of the flags.
    pub cpu: Choice,
    /// A sentence on where that comes from; empty if there is no machine code.
    pub cpu_reason: String,
    pub passes: Choice,
    pub options: Vec<PassOption>,
    /// `None` where there are not two answers: for IR, and where no pass runs.
    pub answer: Option<Answer>,
    /// `llc` cannot read a dump, so a pass that is chosen for one continues the compile.
    pub is_dump: bool,
    /// What Compare runs by default: a textbook's coalescer and LLVM's, as lists of passes.
    pub rival: Option<[String; 2]>,
    pub run_lines: Vec<RunLine>,
    /// A position in `run_lines`.
    pub followed: Option<usize>,
    pub refusal: Option<Refusal>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Choice {
    pub chosen: String,
    pub offered: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PassOption {
    pub name: String,
    pub help: String,
    pub default: String,
    pub value: String,
    /// It sets the range of a branch that the function has.
    pub is_branch_range: bool,
}

/// Whose decisions the passes repeat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Compile,
    RunPass,
}

#[derive(Serialize, Deserialize)]
pub struct RunLine {
    pub line: u32,
    pub words: Vec<String>,
}

/// Why no pass ran.
#[derive(Serialize, Deserialize)]
pub struct Refusal {
    /// Names each flag.
    pub text: String,
    /// The `RUN:` line that has one of them.
    pub line: Option<u32>,
    pub remedy: Remedy,
}

#[derive(Serialize, Deserialize)]
pub enum Remedy {
    /// The flags without those that were refused.
    Flags(String),
    /// The command that makes MIR of the input.
    Command(String),
}
