//! A pasted log of several passes, as a timeline with one step for each.

use std::rc::Rc;

use super::{Flags, Stage, State, Timeline};
use crate::mir::Reg;
use crate::pass::{Code, Outcome, Summary};
use crate::paste::Snapshot;

static CHANGED: Outcome = Outcome { name: "changed", changes_code: true };
static UNCHANGED: Outcome = Outcome { name: "unchanged", changes_code: false };

impl Timeline {
    /// The first snapshot is the input. `None` if there is none.
    pub(super) fn of_log<'a>(
        mut snapshots: impl Iterator<Item = &'a Snapshot>,
        flags: &Flags,
    ) -> Option<Timeline> {
        let code = |snapshot: &Snapshot| Code::Machine(Box::new(snapshot.code.clone()));
        let mut timeline = Timeline::finished(code(snapshots.next()?), flags);
        let mut text = timeline.input.text();
        for (step, snapshot) in (1..).zip(snapshots) {
            let end = Rc::new(State::still(code(snapshot), flags.settings.bugs));
            let earlier = std::mem::replace(&mut text, end.text());
            let outcome = if earlier == text { &UNCHANGED } else { &CHANGED };
            timeline.log.push(Summary { outcome, inst: None, block: None, regs: [Reg::NONE; 2] });
            let input = timeline.newest_output().clone();
            timeline.stages.push(Stage {
                name: snapshot.title.clone(),
                kind: None,
                steps: step..step + 1,
                failure: None,
                start: input.clone(),
                input,
                end: Some(end),
            });
        }
        Some(timeline)
    }
}
