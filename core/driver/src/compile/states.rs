//! The code between the passes of a run or of a log.

use crate::timeline::{Agreement, Stage, State, Timeline};

pub(super) struct PassState<'a> {
    /// The step after which the code is `state`.
    pub step: usize,
    /// Of the pass's dump, or else its name; `input` for step 0.
    pub title: &'a str,
    pub state: &'a State,
    /// Our run of the pass, if its decisions are the ones that led to `state`.
    pub ours: Option<&'a Stage>,
    /// The first state counts as changed.
    pub is_changed: bool,
}

impl PassState<'_> {
    /// `After Register Coalescer (register-coalescer)` gives `Register Coalescer` and `register-coalescer`.
    /// A title with one name gives it twice.
    pub fn names(&self) -> [&str; 2] {
        let title = self.title.strip_prefix("After ").or(self.title.strip_prefix("Before "));
        let title = title.unwrap_or(self.title);
        title.strip_suffix(')').and_then(|title| title.rsplit_once(" (")).map_or([title; 2], <[_; 2]>::from)
    }

    /// `llc`'s name for the pass. With `-print-before`, the state is the work of the one before.
    pub fn pass(&self) -> String {
        let before = if self.title.starts_with("Before ") { "before " } else { "" };
        format!("{before}{}", self.names()[1])
    }
}

/// Of a log, only the dumps: they are what the compile did.
pub(super) fn pass_states(timeline: &Timeline) -> Vec<PassState<'_>> {
    let is_log = timeline.is_from_log();
    let title = timeline.first_title().unwrap_or("input");
    let input = PassState { step: 0, title, state: timeline.input(), ours: None, is_changed: true };
    let changes_code = |step| timeline.summary_of(step).is_some_and(|it| it.outcome.changes_code);
    let stages = timeline.stages().iter().enumerate().filter(|(_, stage)| stage.kind.is_none() == is_log);
    let outputs = stages.filter_map(|(at, stage)| {
        let is_equal = stage.agreement == Some(Agreement::Equal);
        Some(PassState {
            step: stage.steps.end - 1,
            title: &stage.name,
            state: stage.output()?,
            ours: if is_equal { timeline.stages().get(at - 1) } else { Some(stage).filter(|_| !is_log) },
            // One of our passes may tidy up without a step that says so.
            is_changed: !is_log || stage.steps.clone().any(changes_code),
        })
    });
    std::iter::once(input).chain(outputs).collect()
}
