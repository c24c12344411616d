//! One slice of each background job: the checks, a bug trial, the reducer.

use lanescope_core::bug::Bug;
use lanescope_core::compile::Guilty;
use lanescope_core::reduce::{self, Reducer};
use lanescope_core::timeline::{BugEffect, BugTrial, Checking, StepFinding, Timeline};
use lanescope_protocol::{Keep, Reduce, Reduced, Side};

use crate::session::{SLICE_MS, Session, no_function};
use crate::{Answer, now};

/// What the jobs keep from one slice to the next.
#[derive(Default)]
pub struct Jobs {
    trial: Option<Box<BugTrial>>,
    reducer: Option<(Reduce, Box<Reducer<'static>>)>,
}

impl Session {
    pub fn check(&mut self, side: Side) -> Answer<Option<Vec<StepFinding>>> {
        let timeline = self.timelines.get_mut(side as usize).ok_or_else(no_function)?;
        Ok(timeline.check_next(Checking::All).then(|| timeline.findings().to_vec()))
    }

    pub fn try_bug(&mut self, bug: Bug) -> Answer<BugEffect> {
        let timeline = self.timelines.first().ok_or_else(no_function)?;
        let trial = self
            .jobs
            .trial
            .get_or_insert_with(|| Box::new(BugTrial::new(timeline.input().to_code(), timeline.flags())));
        Ok(trial.effect(bug))
    }

    pub fn reduce(&mut self, asked: Reduce) -> Answer<Reduced> {
        let mut reducer = match self.jobs.reducer.take().filter(|(earlier, _)| *earlier == asked) {
            Some((_, reducer)) => reducer,
            None => Box::new(self.start_reducer(&asked)?),
        };
        let end = now() + SLICE_MS;
        while !reducer.step() && now() < end {}
        let (text, flags) = (reducer.best().as_str().into(), reducer.flags().to_string());
        let (progress, is_ir, step) = (reducer.progress(), reducer.is_ir(), reducer.failing_step());
        self.jobs.reducer = Some((asked, reducer));
        Ok(Reduced { progress, text, is_ir, flags, step })
    }

    fn start_reducer(&self, asked: &Reduce) -> Answer<Reducer<'static>> {
        let goal = match asked.keep {
            Keep::Fault => reduce::Goal::Fault,
            Keep::Difference => reduce::Goal::Difference(asked.other_bugs.clone()),
            Keep::Refusal(copy) => reduce::Goal::Refusal(copy),
        };
        let timeline = self.timelines.first().ok_or_else(no_function)?;
        if let Some(guilty) = timeline.guilty() {
            return reducer_for_guilty(timeline, guilty);
        }
        match timeline.input().machine() {
            Some(function) => Reducer::new(std::slice::from_ref(function), timeline.flags(), &goal),
            None => Reducer::of_input(&self.input, self.function..self.function + 1, &goal),
        }
        .map_err(|error| format!("Sorry, {error}."))
    }
}

/// Our own version of the pass has LLVM 22's faults, and may show the failure.
fn reducer_for_guilty(timeline: &Timeline, guilty: &Guilty) -> Answer<Reducer<'static>> {
    let before = guilty.start.as_ref().zip(timeline.before_guilty());
    let (start, (function, flags)) =
        before.ok_or("The log lacks the machine code before the guilty pass.")?;
    Reducer::new(&[function], &flags, &reduce::Goal::Fault).map_err(|_| {
        let command = format!("lanescope reduce LOG --test 'llc {}'", start.flags());
        format!(
            "Only your own llc shows this failure. To shrink the code before {}, run: {command}",
            start.pass
        )
    })
}
