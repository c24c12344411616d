//! What can be wrong with flags.

use std::fmt;

use super::{Boundary, Task};
use crate::bug::Bug;

/// A flag that stops the run. The input is still read, and draws.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// As it was written, with its value.
    pub flag: String,
    /// The `RUN:` line that it stands on; `None` if it was typed.
    pub line: Option<u32>,
    pub cause: FlagError,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagError {
    UnknownFlag(String),
    UnknownPass(String),
    UnknownBug(String),
    MissingValue(String),
    BadValue {
        flag: String,
        allowed: String,
    },
    OpenQuote,
    NoSuchRunLine {
        asked: usize,
        count: usize,
    },
    /// A pass to start or stop at, which is not among those that run.
    NotInPipeline(&'static str),
    /// LLVM runs passes that we lack between this one and the next that we have.
    MissingPassesAfter(&'static str),
    /// LLVM runs these on the way to the stop. `resume` is the last start that needs none of them.
    MissingPasses {
        missing: Vec<&'static str>,
        resume: Option<Boundary>,
    },
    NoCoalescerAtO0,
    NoGreedyAtO0,
    /// A flag that changes no other pass of ours.
    ChangesGreedy(String),
    /// IR that only `llc` can take to this pass, and the command that does.
    NeedsLlc {
        pass: &'static str,
        command: String,
    },
}

impl FlagError {
    /// Whether it comes of what the flags ask of one text, and not of how they are written.
    pub(in crate::timeline) fn depends_on_text(&self) -> bool {
        matches!(
            self,
            FlagError::NotInPipeline(_)
                | FlagError::MissingPassesAfter(_)
                | FlagError::MissingPasses { .. }
                | FlagError::NoCoalescerAtO0
                | FlagError::NoGreedyAtO0
                | FlagError::ChangesGreedy(_)
                | FlagError::NeedsLlc { .. }
        )
    }
}

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FlagError::UnknownFlag(word) => write!(f, "lanescope does not model the flag `{word}`"),
            FlagError::UnknownPass(name) => {
                let known: Vec<_> = Task::all().map(Task::name).collect();
                match Vec::from_iter(known.iter().copied().filter(|known| known.contains(name.as_str())))[..] {
                    [meant] => write!(f, "lanescope has no pass `{name}`; did you mean `{meant}`?"),
                    _ => write!(f, "lanescope has no pass `{name}`; it has {}, regalloc, pipeline and none", known.join(", ")),
                }
            }
            FlagError::UnknownBug(name) => {
                write!(f, "there is no bug switch `{name}`; there are {}", Bug::ALL.map(Bug::name).join(", "))
            }
            FlagError::MissingValue(flag) => write!(f, "`{flag}` needs a value"),
            FlagError::BadValue { flag, allowed } => write!(f, "`{flag}` takes {allowed}"),
            FlagError::OpenQuote => f.write_str("a quote in the flags is not closed"),
            FlagError::NoSuchRunLine { asked, count } => {
                write!(f, "there is no RUN line {asked}; the text has {count}")
            }
            FlagError::NotInPipeline(name) => {
                write!(f, "cannot start or stop at `{name}`, which does not run here")
            }
            FlagError::MissingPassesAfter(name) => {
                write!(f, "after `{name}`, LLVM runs passes that lanescope does not have")
            }
            FlagError::MissingPasses { missing, resume } => {
                write!(f, "on the way LLVM runs `{}`, which lanescope does not have", missing.join("`, `"))?;
                let Some(resume) = resume else { return Ok(()) };
                write!(f, "; for MIR from `llc {}`, give {}", resume.word("stop"), resume.word("start"))
            }
            FlagError::NoGreedyAtO0 => {
                f.write_str("at `-O0` LLVM runs its fast allocator; to run `greedy` all the same, give -run-pass=regalloc")
            }
            FlagError::ChangesGreedy(flag) => write!(f, "lanescope does not model what `{flag}` does to `greedy`"),
            FlagError::NoCoalescerAtO0 => f.write_str(
                "at `-O0` LLVM runs no coalescer; to run it all the same, give -run-pass=register-coalescer",
            ),
            FlagError::NeedsLlc { pass, command } => {
                write!(f, "`{pass}` takes machine code, and this is IR; `{command}` makes its MIR")
            }
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            FlagError::UnknownPass(_)
            | FlagError::NotInPipeline(_)
            | FlagError::MissingPassesAfter(_)
            | FlagError::MissingPasses { .. } => {
                write!(f, "`{}`: {}", self.flag, self.cause)
            }
            _ => self.cause.fmt(f),
        }
    }
}

impl std::error::Error for FlagError {}
