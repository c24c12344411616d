//! Runs the checkers over a finished timeline, a little at a time, and finds the first bad step.
//!
//! Only each pass's start and end are checked at first. Steps are replayed once an end fails.

use serde::{Deserialize, Serialize};

use super::{Report, Stage, State, Task, Timeline};
use crate::check::{self, Change, Finding};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checking {
    /// `-verify-machineinstrs`.
    Verifier,
    #[default]
    All,
}

/// Ids and slots are those of the state after `step`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepFinding {
    pub step: usize,
    pub finding: Finding,
}

/// What is wrong with a run: the first error of a check, or else the failure of a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub step: usize,
    /// The name of the check, or of the pass that failed.
    pub source: String,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Progress {
    next: Next,
    findings: Vec<StepFinding>,
}

#[derive(Clone, Copy, Default)]
enum Next {
    #[default]
    Input,
    Stage(usize),
    /// The first bad step is after `good`, and no later than `bad`.
    Bisect {
        stage: usize,
        good: usize,
        bad: usize,
    },
    Done,
}

impl Timeline {
    /// Checks one state, and says whether all checks are done. Call it once the run has ended.
    pub fn check_next(&mut self, checking: Checking) -> bool {
        self.checks.next = match self.checks.next {
            Next::Input => self.report(0, self.check_input(checking)).unwrap_or(Next::Stage(0)),
            Next::Stage(stage) if stage < self.stages.len() => self.check_stage(stage, checking),
            Next::Bisect { stage, good, bad } if bad - good > 1 => self.bisect(stage, good, bad, checking),
            Next::Stage(_) | Next::Bisect { .. } | Next::Done => Next::Done,
        };
        matches!(self.checks.next, Next::Done)
    }

    /// Runs every check, down to the first bad step.
    pub fn check(&mut self, checking: Checking) {
        while !self.check_next(checking) {}
    }

    /// Runs every check, but leaves an error on the last step of its pass. `check` can go on from here.
    pub fn check_ends(&mut self, checking: Checking) {
        while !matches!(self.checks.next, Next::Bisect { .. }) && !self.check_next(checking) {}
    }

    /// What the checks have found so far. They stop at the first pass that has an error.
    pub fn findings(&self) -> &[StepFinding] {
        &self.checks.findings
    }

    pub fn fault(&self) -> Option<Fault> {
        if let Some(StepFinding { step, finding }) = self.findings().iter().find(|at| at.finding.is_error()) {
            return Some(Fault {
                step: *step,
                source: finding.check.to_string(),
                message: finding.message.clone(),
            });
        }
        let Stage { name, failure, .. } = self.stages.last()?;
        Some(Fault {
            step: self.last_step(),
            source: name.clone(),
            message: failure.as_ref()?.message.clone(),
        })
    }

    /// Keeps what is new in `findings`, and ends the checks if one is an error.
    fn report(&mut self, step: usize, mut findings: Vec<Finding>) -> Option<Next> {
        let failed = findings.iter().any(Finding::is_error);
        let known: rustc_hash::FxHashSet<_> =
            self.findings().iter().map(|old| (&old.finding.message, old.finding.inst)).collect();
        findings.retain(|new| new.is_error() || !known.contains(&(&new.message, new.inst)));
        self.checks.findings.extend(findings.into_iter().map(|finding| StepFinding { step, finding }));
        failed.then_some(Next::Done)
    }

    fn check_input(&self, checking: Checking) -> Vec<Finding> {
        let code = self.input.code();
        if checking == Checking::Verifier {
            return check::verify(check::State::bare(code));
        }
        let printed = self.flags.tasks().first() == Some(&Task::Print(Report::LiveIntervals));
        let intervals = printed.then(|| self.input.intervals()?.ok()).flatten();
        check::state(check::State { intervals, ..check::State::bare(code) })
    }

    fn check_stage(&mut self, index: usize, checking: Checking) -> Next {
        let stage = &self.stages[index];
        let (good, last) = (stage.steps.start - 1, stage.steps.end - 1);
        if checking == Checking::All && stage.kind.is_some() && stage.start.pass().intervals().is_some() {
            let findings = check::state(check::State::of(stage.start.pass()));
            if let Some(done) = self.report(good, findings) {
                return done;
            }
        }
        // A pass that fails may have been led there by an earlier step.
        let stage = &self.stages[index];
        let (bad, findings) = match &stage.end {
            Some(end) => (last, self.check_state(stage, end, true, checking)),
            None if last > good + 1 => (last - 1, self.check_step(index, last - 1, checking)),
            None => return Next::Done,
        };
        self.report(bad, findings).map_or(Next::Stage(index + 1), |_| Next::Bisect {
            stage: index,
            good,
            bad,
        })
    }

    fn bisect(&mut self, stage: usize, good: usize, bad: usize, checking: Checking) -> Next {
        let middle = good.midpoint(bad);
        let findings = self.check_step(stage, middle, checking);
        if !findings.iter().any(Finding::is_error) {
            return Next::Bisect { stage, good: middle, bad };
        }
        self.checks.findings.retain(|found| found.step != bad);
        self.report(middle, findings);
        Next::Bisect { stage, good, bad: middle }
    }

    fn check_step(&self, stage: usize, step: usize, checking: Checking) -> Vec<Finding> {
        let state = self.replay(stage, self.kept_state(stage, step).clone(), step);
        self.check_state(&self.stages[stage], &state, false, checking)
    }

    fn check_state(&self, stage: &Stage, state: &State, finished: bool, checking: Checking) -> Vec<Finding> {
        let after = check::State::of(state.pass());
        let Some(pass) = stage.kind.filter(|_| checking == Checking::All) else {
            return check::verify(after);
        };
        let (original, before) = (self.input.code(), stage.input.code());
        check::change(&Change {
            pass,
            options: &self.flags.settings.options,
            original,
            before,
            after,
            finished,
        })
    }
}
