//! Two runs of one function: where they part, and which historic bugs the function can expose.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Checking, Fault, Flags, Report, State, Task, Timeline};
use crate::analysis::live::LiveIntervals;
use crate::bug::{Bug, Bugs};
use crate::pass::Code;
use crate::pass::amdgpu::select::SCHEDULE_ORDER;

impl Timeline {
    /// The first step at which two finished runs decide otherwise, or leave other code or intervals.
    /// One of them may have ended just before it. Both move to some other step.
    pub fn first_difference(&mut self, other: &mut Timeline) -> Option<usize> {
        let agreed = self.log().iter().zip(other.log()).take_while(|(ours, theirs)| ours == theirs).count();
        let both_ended = agreed == self.last_step() && agreed == other.last_step();
        let mut differs_at = |step: usize| {
            self.seek(step);
            other.seek(step);
            !is_same(self.after(), other.after(), step == 0 && self.starts_with_intervals())
        };
        if differs_at(0) {
            return Some(0);
        }
        if !differs_at(agreed) {
            return (!both_ended).then_some(agreed + 1);
        }
        let (mut same, mut different) = (0, agreed);
        while different - same > 1 {
            let middle = same.midpoint(different);
            *if differs_at(middle) { &mut different } else { &mut same } = middle;
        }
        Some(different)
    }

    fn starts_with_intervals(&self) -> bool {
        self.flags.tasks().first() == Some(&Task::Print(Report::LiveIntervals))
            || self.stages.first().is_some_and(|stage| stage.start.pass().intervals().is_some())
    }
}

fn is_same(ours: &State, theirs: &State, computes_intervals: bool) -> bool {
    fn intervals(state: &State, computes: bool) -> Option<&LiveIntervals> {
        if computes { state.intervals()?.ok() } else { state.pass().intervals() }
    }
    let both = intervals(ours, computes_intervals).zip(intervals(theirs, computes_intervals));
    both.is_none_or(|(ours, theirs)| ours.iter().eq(theirs.iter())) && ours.text() == theirs.text()
}

/// What one switch does to a function: would it, as a test, fail without the patch?
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BugEffect {
    pub bug: Bug,
    /// The first step that differs from the fix's.
    pub step: Option<usize>,
    /// Whether the code, or what the pipeline prints, ends up different.
    pub changes_output: bool,
    /// What goes wrong that does not with the fix.
    pub fault: Option<Fault>,
}

impl BugEffect {
    pub fn tells_apart(&self) -> bool {
        self.changes_output || self.fault.is_some()
    }
}

/// A run with every switch off, to try each switch against.
pub struct BugTrial {
    fix: Timeline,
    fix_output: String,
}

impl BugTrial {
    pub fn new(code: Code, flags: &Flags) -> BugTrial {
        // It names the nodes of a DAG that a switch may change.
        let mut flags = flags.clone();
        flags.settings.options.remove(SCHEDULE_ORDER.name);
        let fix = checked(code, &flags, Bugs::default());
        BugTrial { fix_output: whole_output(&fix), fix }
    }

    pub fn effect(&mut self, bug: Bug) -> BugEffect {
        let mut buggy = checked(self.fix.input.to_code(), &self.fix.flags, Bugs::from_iter([bug]));
        let cause = |fault: &Fault| (fault.source.clone(), fault.message.clone());
        let is_new = buggy.fault().as_ref().map(cause) != self.fix.fault().as_ref().map(cause);
        if is_new {
            buggy.check(Checking::All);
        }
        BugEffect {
            bug,
            step: self.fix.first_difference(&mut buggy),
            changes_output: whole_output(&buggy) != self.fix_output,
            fault: buggy.fault().filter(|_| is_new),
        }
    }
}

fn checked(code: Code, flags: &Flags, bugs: Bugs) -> Timeline {
    let mut flags = flags.clone();
    flags.settings.bugs = bugs;
    let mut timeline = Timeline::finished(code, &flags);
    timeline.check_ends(Checking::All);
    timeline
}

fn whole_output(timeline: &Timeline) -> String {
    let mut output = timeline.output().text();
    if let Err(failure) = timeline.print_reports(&mut output) {
        output += &failure.message;
    }
    output
}

impl fmt::Display for BugEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.fault, self.step) {
            (Some(Fault { step, source, message }), _) => {
                write!(f, "fails at step {step} [{source}]: {message}")
            }
            (None, Some(step)) if self.changes_output => write!(f, "other output, from step {step}"),
            (None, None) if self.changes_output => f.write_str("other output"),
            (None, Some(step)) => write!(f, "same output, though step {step} differs"),
            (None, None) => f.write_str("no effect"),
        }
    }
}
