//! The machine code between the passes of a run or of a log.

use crate::mir::Function;
use crate::timeline::{Stage, Timeline};

pub(super) struct PassState<'a> {
    /// The step after which the code is `function`.
    pub step: usize,
    /// `llc`'s name for the pass, or else its title; `input` for step 0.
    pub pass: String,
    pub function: &'a Function,
    /// The first state counts as changed.
    pub is_changed: bool,
}

/// `After Register Coalescer (register-coalescer)` gives `register-coalescer`.
pub(super) fn pass_name(title: &str) -> &str {
    let argument = title.strip_suffix(')').and_then(|title| title.rsplit_once(" ("));
    argument.map_or(title.strip_prefix("After ").unwrap_or(title), |(_, argument)| argument)
}

/// Of a log, only the dumps: they are what the compile did.
pub(super) fn pass_states(timeline: &Timeline) -> Vec<PassState<'_>> {
    let is_log = timeline.stages().iter().any(|stage| stage.kind.is_none());
    let input = timeline.input().machine();
    let input = input.map(|function| PassState { step: 0, pass: "input".into(), function, is_changed: true });
    let changes_code = |step| timeline.summary_of(step).is_some_and(|it| it.outcome.changes_code);
    let stages = timeline.stages().iter().filter(|stage: &&Stage| stage.kind.is_none() == is_log);
    let outputs = stages.filter_map(|stage| {
        Some(PassState {
            step: stage.steps.end - 1,
            pass: pass_name(&stage.name).to_owned(),
            function: stage.output()?.machine()?,
            is_changed: stage.steps.clone().any(changes_code),
        })
    });
    input.into_iter().chain(outputs).collect()
}
