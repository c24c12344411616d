//! Runs the checkers over a finished timeline, a little at a time, and finds the first bad step.
//!
//! Only each pass's start and end are checked at first. Steps are replayed once an end fails.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::flags::COALESCER;
use super::inherited::{inherits_intervals, short_at_start};
use super::log::Evidence;
use super::{Report, Stage, State, Task, Timeline};
use crate::analysis::live::LiveFunction;
use crate::check::{self, Change, Finding, Severity};
use crate::mir::{Reg, VReg};
use crate::pass::CodeRef;
use crate::pass::{Pass, relax};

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
    /// The kinds of fault that the current pass found in its fresh intervals, and did not leave.
    mended: Vec<String>,
    /// The registers with a subrange that was too short when the pass before handed the intervals over.
    pub short_before: Vec<VReg>,
    pub evidence: Evidence,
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
            Next::Stage(_) => self.report_failure(),
            Next::Bisect { .. } | Next::Done => Next::Done,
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

    /// What the checks have found so far. They stop at the first pass that has an error, or that fails.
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

    /// If no earlier step led the pass there, the step at which it stops is the first bad one.
    fn report_failure(&mut self) -> Next {
        if let Some(Stage { kind: Some(kind), failure: Some(failure), .. }) = self.stages.last() {
            let finding = Finding::error(kind.name, failure.message.clone()).at(failure.inst);
            self.report(self.last_step(), vec![finding]);
        } else if let Some((step, finding)) = self.ending_as_finding() {
            self.report(step, vec![finding]);
        }
        Next::Done
    }

    pub(crate) fn check_input(&self, checking: Checking) -> Vec<Finding> {
        if self.input.printed().is_some() {
            return Vec::new();
        }
        let prints = self.flags.tasks().first() == Some(&Task::Print(Report::LiveIntervals));
        let (code, evidence) = (self.input.code(), &self.checks.evidence);
        let printed =
            code.machine().filter(|_| prints && checking == Checking::All && evidence.listed.is_none());
        let mut findings = match printed.map(|code| LiveFunction::new(code.clone(), self.flags.settings.bugs))
        {
            Some(Ok(LiveFunction { function, live, .. })) => {
                let state = check::State::bare(CodeRef::Machine(&function));
                for_state(check::state(check::State { intervals: Some(&live), ..state }), &self.input)
            }
            _ => match code.machine().zip(evidence.listed.as_ref()) {
                Some((function, listed)) => check::verify_listed(function, listed),
                None => check::verify(check::State::bare(code)),
            },
        };
        evidence.excuse(0, &mut findings);
        findings.extend_from_slice(&evidence.reported);
        findings
    }

    fn check_stage(&mut self, index: usize, checking: Checking) -> Next {
        self.checks.mended.clear();
        let stage = &self.stages[index];
        let (good, last) = (stage.steps.start - 1, stage.steps.end - 1);
        if stage.kind.is_none() {
            return self.report(last, self.check_dump(index, checking)).unwrap_or(Next::Stage(index + 1));
        }
        // What is checked of a log is the compile, and not our account of it.
        if self.is_from_log() {
            return Next::Stage(index + 1);
        }
        self.checks.short_before = if checking == Checking::All { short_at_start(stage) } else { Vec::new() };
        // A pass that fails may have been led there by an earlier step.
        let (bad, at_end) = match &stage.end {
            Some(end) => (last, self.check_state(stage, end, true, checking)),
            None if last > good + 1 => (last - 1, self.check_step(index, last - 1, checking)),
            None => (good, Vec::new()),
        };
        let at_start = self.check_start(index, &at_end, checking);
        if let Some(done) = self.report(good, at_start) {
            return done;
        }
        if let Some(step) = self.step_that_made(index, &at_end) {
            return self.report(step, at_end).unwrap_or(Next::Done);
        }
        let failed = self.report(bad, at_end).is_some();
        if failed { Next::Bisect { stage: index, good, bad } } else { Next::Stage(index + 1) }
    }

    /// Checks the intervals that a pass has computed for itself. Without `-verify-coalescing`, LLVM's
    /// verifier sees them only once the pass has ended, so what it would reject now is an error only if
    /// it still does then.
    fn check_start(&mut self, index: usize, at_end: &[Finding], checking: Checking) -> Vec<Finding> {
        let stage = &self.stages[index];
        let left: Vec<_> = at_end.iter().filter(|found| found.is_about_intervals()).map(kind).collect();
        let has_started = !Rc::ptr_eq(&stage.start, &stage.input)
            && stage.start.pass().intervals().is_some()
            && !inherits_intervals(stage);
        let start = state_of(stage.start.pass());
        let is_seen = self.flags.is("verify-coalescing", "true") && stage.name == COALESCER;
        let mut findings = match checking {
            Checking::All if has_started => check::state(start),
            Checking::Verifier if has_started && (is_seen || !left.is_empty()) => check::verify(start),
            _ => Vec::new(),
        };
        let is_mended =
            |found: &Finding| !is_seen && found.is_about_intervals() && !left.contains(&kind(found));
        for found in findings.iter_mut().filter(|found| is_mended(found)) {
            found.severity = Severity::Note;
            self.checks.mended.push(kind(found));
        }
        for_state(findings, &stage.input)
    }

    fn is_mended(&self, finding: &Finding) -> bool {
        finding.is_about_intervals() && self.checks.mended.contains(&kind(finding))
    }

    /// Selection leaves no whole code to check between steps. But each step places one instruction for
    /// good, so the harm was done by the one that placed the instruction at fault.
    fn step_that_made(&self, index: usize, findings: &[Finding]) -> Option<usize> {
        let stage = &self.stages[index];
        let selects = stage.input.machine().is_none() && stage.output()?.machine().is_some();
        let inst = findings.iter().find(|found| found.is_error() && selects)?.inst?;
        stage
            .steps
            .clone()
            .find(|&step| self.summary_of(step).is_some_and(|summary| summary.inst == Some(inst)))
    }

    fn bisect(&mut self, stage: usize, good: usize, bad: usize, checking: Checking) -> Next {
        let middle = good.midpoint(bad);
        let mut findings = self.check_step(stage, middle, checking);
        findings.retain(|found| !self.is_mended(found));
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

    /// The stage whose input `stage` must agree with: for the rewriter, the allocator before it.
    fn baseline<'a>(&'a self, stage: &'a Stage) -> &'a Stage {
        let earlier = self.stages.iter().take_while(|&other| !std::ptr::eq(other, stage)).last();
        earlier.filter(|other| other.assigns_registers() && stage.name == check::REWRITER).unwrap_or(stage)
    }

    fn check_state(&self, stage: &Stage, state: &State, finished: bool, checking: Checking) -> Vec<Finding> {
        let after = state_of(state.pass());
        let Some(pass) = stage.kind.filter(|_| checking == Checking::All) else {
            return check::verify(after);
        };
        let change = Change {
            pass: pass.name,
            proof: pass.proof,
            branch_bits: relax::branch_bits(&self.flags.settings.options).ok(),
            original: self.input.code(),
            before: self.baseline(stage).input.code(),
            after,
            finished,
        };
        let mut findings = check::change(&change);
        self.excuse_inherited(stage, state, &change, &mut findings);
        findings
    }
}

fn kind(finding: &Finding) -> String {
    Finding::kind_of(&finding.message)
}

/// Computing intervals may split a register, and `state` has no id for the new one.
fn for_state(mut findings: Vec<Finding>, state: &State) -> Vec<Finding> {
    let exists =
        |reg: &Reg| reg.vreg().zip(state.machine()).is_none_or(|(reg, code)| code.vregs.is_valid(reg));
    findings.iter_mut().for_each(|found| found.reg = found.reg.filter(exists));
    findings
}

/// A pass's code and analyses, as the checks take them.
pub fn state_of(pass: &dyn Pass) -> check::State<'_> {
    let offsets = pass.offsets().map(|kept| check::Offsets {
        starts: &kept.starts,
        sizes: &kept.sizes,
        starts_are_exact: kept.starts_are_exact,
    });
    check::State { code: pass.code(), intervals: pass.intervals(), offsets }
}
