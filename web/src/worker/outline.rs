//! The steps of a run, summed up as plain data.

use lanescope_core::timeline::Timeline;
use lanescope_protocol::{Stage, Track};

pub fn track(timeline: &Timeline) -> Track {
    let mut track = Track {
        flags: timeline.flags().to_string(),
        bugs: timeline.flags().settings.bugs.iter().collect(),
        last_step: timeline.last_step(),
        ir_steps: timeline.ir_steps(),
        stages: Vec::new(),
        outcomes: Vec::new(),
        has_locations: crate::compile::has_locations(timeline),
        allocates: timeline.stages().iter().any(|stage| stage.start().pass().allocation().is_some()),
        is_plain: timeline.input().machine().is_some_and(|function| function.target.is_plain()),
    };
    for (index, stage) in timeline.stages().iter().enumerate() {
        let totals = timeline.totals(index);
        track.stages.push(Stage {
            title: stage.title().to_owned(),
            pass: stage.pass_name().to_owned(),
            is_dump: stage.kind.is_none(),
            changes_code: stage
                .steps
                .clone()
                .filter_map(|step| timeline.summary_of(step))
                .any(|it| it.outcome.changes_code),
            verdict: timeline.verdict_on(index),
            first_step: stage.steps.start,
            steps: stage.steps.len(),
            summary: totals.to_string(),
            failure: stage.failure.as_ref().map(|failure| failure.message.clone()),
        });
        for (name, count) in totals.outcomes {
            match track.outcomes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += count,
                None => track.outcomes.push((name, count)),
            }
        }
    }
    track
}
