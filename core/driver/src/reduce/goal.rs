//! The failures that the reducer can keep without an outside command.

use crate::bug::{Bug, Bugs};
use crate::check::Finding;
use crate::ir;
use crate::mir::{Inst, print};
use crate::pass::Code;
use crate::timeline::{self, Checking, Fault, Flags, Timeline};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A check or a pass fails. If only the flags' bug switches make it, that stays so too.
    Fault,
    /// The output differs from that with these switches in place of the flags' own.
    Difference(Vec<Bug>),
    /// The coalescer refuses this copy of the input, for the same reason.
    Refusal(Inst),
}

impl Goal {
    pub(super) fn copy(&self) -> Option<Inst> {
        if let Goal::Refusal(copy) = *self { Some(copy) } else { None }
    }

    pub(super) fn absence(&self) -> &'static str {
        match self {
            Goal::Fault => "no check and no pass fails on this input",
            Goal::Difference(_) => "both sets of switches give the same output",
            Goal::Refusal(_) => "the coalescer does not refuse that instruction",
        }
    }
}

/// A goal as one input shows it.
pub enum Symptom {
    Fault { fault: Fault, needs_switches: bool },
    Difference(Bugs),
    Refusal { reason: String },
}

impl Symptom {
    pub fn of(code: &Code, flags: &Flags, goal: &Goal) -> Option<Symptom> {
        match goal {
            Goal::Fault => Some(Symptom::Fault {
                fault: fault(code, flags)?,
                needs_switches: fault(code, &with_bugs(flags, Bugs::default())).is_none(),
            }),
            Goal::Difference(others) => {
                let mut symptom = Symptom::Difference(others.iter().copied().collect());
                symptom.recurs(code, flags, None).then_some(symptom)
            }
            Goal::Refusal(copy) => Some(Symptom::Refusal { reason: refusal(code, flags, *copy)? }),
        }
    }

    /// Whether `code` shows the same kind of failure. If so, its wording replaces the old one.
    pub fn recurs(&mut self, code: &Code, flags: &Flags, copy: Option<Inst>) -> bool {
        let alike = |old: &str, new: &str| Finding::kind_of(old) == Finding::kind_of(new);
        match self {
            Symptom::Fault { fault: old, needs_switches } => fault(code, flags)
                .filter(|new| new.source == old.source && alike(&old.message, &new.message))
                .filter(|_| !*needs_switches || fault(code, &with_bugs(flags, Bugs::default())).is_none())
                .map(|new| *old = new)
                .is_some(),
            Symptom::Difference(others) => output(code, flags) != output(code, &with_bugs(flags, *others)),
            Symptom::Refusal { reason } => copy
                .and_then(|copy| refusal(code, flags, copy))
                .filter(|new| alike(reason, new))
                .map(|new| *reason = new)
                .is_some(),
        }
    }

    /// The step of `code` that shows it. A difference has one only beside the other run.
    pub fn step(&self, code: &Code, flags: &Flags, copy: Option<Inst>) -> Option<usize> {
        match self {
            Symptom::Fault { .. } => Some(first_fault(code, flags)?.step),
            Symptom::Difference(_) => None,
            Symptom::Refusal { .. } => Timeline::finished(code.clone(), flags).last_decision_on(copy?),
        }
    }

    /// One line, on `code` as the last that showed it.
    pub fn describe(&self, code: &Code, flags: &Flags) -> String {
        let named = |bugs: Bugs| match bugs.iter().map(Bug::name).collect::<Vec<_>>().join(",") {
            names if names.is_empty() => "no bug switch".to_owned(),
            names => format!("--bug={names}"),
        };
        let own = named(flags.settings.bugs);
        let text = match self {
            Symptom::Fault { fault, .. } => {
                // `--check` quotes the first bad step, whose registers later steps may have renamed.
                let Fault { source, message, .. } = first_fault(code, flags).unwrap_or_else(|| fault.clone());
                format!("With {own}, {source} fails: {message}")
            }
            Symptom::Difference(others) => {
                format!("The output with {own} differs from that with {}.", named(*others))
            }
            Symptom::Refusal { reason } => reason.clone(),
        };
        text.replace('\n', " ")
    }
}

fn with_bugs(flags: &Flags, bugs: Bugs) -> Flags {
    let mut flags = flags.clone();
    flags.settings.bugs = bugs;
    flags
}

fn fault(code: &Code, flags: &Flags) -> Option<Fault> {
    let mut timeline = Timeline::finished(code.clone(), flags);
    timeline.check_ends(Checking::All);
    timeline.fault()
}

/// The same fault, traced to its step.
fn first_fault(code: &Code, flags: &Flags) -> Option<Fault> {
    let mut timeline = Timeline::finished(code.clone(), flags);
    timeline.check(Checking::All);
    timeline.fault()
}

/// `None` if a pass fails.
fn output(code: &Code, flags: &Flags) -> Option<String> {
    let mut printed = String::new();
    match timeline::run(code.clone(), flags, &mut printed).ok()?.into_code() {
        Code::Machine(function) => Some(printed + &print::body(&function)),
        Code::Ir(function) => Some(printed + &ir::print::function(&function)),
        Code::Live(_) => Some(printed),
    }
}

fn refusal(code: &Code, flags: &Flags, copy: Inst) -> Option<String> {
    let mut timeline = Timeline::finished(code.clone(), flags);
    let step = timeline.last_decision_on(copy)?;
    let is_refused = !timeline.summary_of(step)?.outcome.changes_code && timeline.failure().is_none();
    is_refused.then(|| {
        timeline.seek(step);
        timeline.explanation().headline.clone()
    })
}
