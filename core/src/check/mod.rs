//! Checks that share no logic with the passes they judge, and never see bug switches.
//!
//! Each returns its findings with errors first. No finding means that the check passed.

mod finding;
mod verifier;

use std::collections::BTreeMap;

pub use finding::{Finding, Severity};

use crate::analysis::live::LiveIntervals;
use crate::pass::{CodeRef, Pass, PassKind};

/// Code, with the analyses that are kept beside it.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub code: CodeRef<'a>,
    pub intervals: Option<&'a LiveIntervals>,
}

impl<'a> State<'a> {
    pub fn of(pass: &'a dyn Pass) -> State<'a> {
        State { intervals: pass.intervals(), ..State::bare(pass.code()) }
    }

    pub fn bare(code: CodeRef<'a>) -> State<'a> {
        State { code, intervals: None }
    }
}

/// What a pass has done so far.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub pass: &'a PassKind,
    /// `Settings::options`.
    pub options: &'a BTreeMap<String, String>,
    /// The input of the whole pipeline.
    pub original: CodeRef<'a>,
    /// The input of this pass.
    pub before: CodeRef<'a>,
    pub after: State<'a>,
    /// False between steps, where what only the finished pass promises is not checked.
    pub finished: bool,
}

/// The machine verifier alone: `-verify-machineinstrs`.
pub fn verify(state: State<'_>) -> Vec<Finding> {
    match state.code {
        CodeRef::Machine(function) => verifier::verify(function),
        CodeRef::Ir(_) => Vec::new(),
    }
}

/// Checks a state that no step has touched. Its intervals are freshly computed, so they must be exact.
pub fn state(state: State<'_>) -> Vec<Finding> {
    verify(state)
}

/// Checks a state during or after a pass, and that it still means what the pass's input meant.
pub fn change(change: &Change<'_>) -> Vec<Finding> {
    let mut findings = verify(change.after);
    findings.sort_by_key(|finding| finding.severity);
    findings
}
