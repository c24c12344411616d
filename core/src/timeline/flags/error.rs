//! What can be wrong with flags.

use std::fmt;

use super::Task;
use crate::bug::Bug;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagError {
    UnknownFlag(String),
    UnknownPass(String),
    UnknownBug(String),
    MissingValue(String),
    NotInPipeline(&'static str),
    OpenQuote,
}

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FlagError::UnknownFlag(word) => write!(f, "unknown flag `{word}`"),
            FlagError::UnknownPass(name) => {
                let known: Vec<_> = Task::all().map(Task::name).collect();
                write!(f, "lanescope has no pass `{name}`; it has {}, pipeline and none", known.join(", "))
            }
            FlagError::UnknownBug(name) => {
                write!(f, "there is no bug switch `{name}`; there are {}", Bug::ALL.map(Bug::name).join(", "))
            }
            FlagError::MissingValue(flag) => write!(f, "`{flag}` needs a value"),
            FlagError::NotInPipeline(name) => write!(f, "cannot stop after `{name}`, which does not run"),
            FlagError::OpenQuote => f.write_str("a quote in the flags is not closed"),
        }
    }
}

impl std::error::Error for FlagError {}
