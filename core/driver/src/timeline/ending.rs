//! What a timeline says if its log is of a compile that failed.

use std::cell::OnceCell;

use super::flags::Task;
use super::{Flags, Timeline};
use crate::check::Finding;
use crate::compile::Guilty;
use crate::explain::Explanation;
use crate::mir::{Function, Reading};
use crate::paste::{self, Crash};

pub(super) struct Ending {
    crash: Crash,
    /// The compile failed in this timeline's function.
    is_own: bool,
    guilty: OnceCell<Guilty>,
}

impl Ending {
    pub fn new(crash: &Crash, is_own: bool) -> Box<Ending> {
        Box::new(Ending { crash: crash.clone(), is_own, guilty: OnceCell::new() })
    }
}

impl Timeline {
    /// `None` unless the run has ended, and is the log of the function in which a compile failed.
    pub fn guilty(&self) -> Option<&Guilty> {
        let ending =
            self.ending.as_ref().filter(|it| it.is_own && self.is_finished() && self.is_from_log())?;
        Some(ending.guilty.get_or_init(|| Guilty::of(self, &ending.crash)))
    }

    /// The code before the guilty pass, and flags that run that pass if we have it, or else none.
    pub fn before_guilty(&self) -> Option<(Function, Flags)> {
        let start = self.guilty()?.start.as_ref()?;
        let function = start.code(self)?;
        let name = if start.pass == "greedy" { "regalloc" } else { paste::pass_name(&start.pass) };
        let tasks =
            Task::named(name).ok().filter(|tasks| tasks.iter().all(|task| matches!(task, Task::Pass(_))));
        let (target, reading) = (function.target.spec.clone(), Some(Reading::Compile));
        Some((
            function,
            Flags { tasks: Some(tasks.unwrap_or_default()), target, reading, ..self.flags.clone() },
        ))
    }

    pub(crate) fn is_of_other_version(&self) -> bool {
        self.is_other_version
    }

    /// For step 0.
    pub(super) fn explain_ending(&self) -> Option<Explanation> {
        let ending = self.ending.as_ref().filter(|_| self.step() == 0)?;
        Some(self.guilty().unwrap_or(&Guilty::of_crash(&ending.crash)).explain(ending.is_own))
    }

    /// For when no check fails, with its step.
    pub(super) fn ending_as_finding(&self) -> Option<(usize, Finding)> {
        let guilty = self.guilty()?;
        let message = guilty.message.iter().fold(guilty.to_string(), |text, cause| format!("{text} {cause}"));
        Some((guilty.step.unwrap_or(self.last_step()), Finding::error("compile", message)))
    }
}
