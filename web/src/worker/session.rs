//! The latest run: its input, and a timeline for each side.

use std::rc::Rc;
use std::sync::Arc;

use lanescope_core::compile::Comparison;
use lanescope_core::mir::Severity;
use lanescope_core::timeline::{Against, Diff, FlagError, Flags, Found, Input, Timeline};
use lanescope_core::view;
use lanescope_protocol::{Failure, Frame, Goal, ListChanges, Open, Progress, Run, Scope, Setup, Step};

use crate::comparing::Second;
use crate::jobs::Jobs;
use crate::tables::Fetched;
use crate::{Answer, choices, compile, input_of, now, outline, reading, steps, string_of, tables};

/// Long enough that asking for the next costs nothing, and short enough for Cancel to feel prompt.
pub const SLICE_MS: f64 = 200.0;

#[derive(Default)]
pub struct Sessions {
    latest: Option<Session>,
}

pub struct Session {
    id: u32,
    setup: Setup,
    /// That of `setup`.
    pub text: Arc<String>,
    goal: Goal,
    old_selection: Option<view::Selection>,
    pub input: Rc<Input>,
    pub function: usize,
    pub second: Option<Second>,
    pub comparison: Option<Comparison>,
    failure: Option<Failure>,
    /// One for each side; none if the text holds no function.
    pub timelines: Vec<Timeline>,
    viewers: [view::Viewer; 2],
    pub jobs: Jobs,
}

impl Sessions {
    pub fn open(&mut self, open: &Open) -> Answer<&mut Session> {
        let setup = open.setup.clone();
        // The old run goes first, so that its memory serves the new one. Another function of the
        // same text needs no second reading.
        let mut old = self.latest.take();
        let has_same_second = |old: &&mut Session| {
            (&old.setup.compare, &old.setup.compare_text) == (&setup.compare, &setup.compare_text)
                && !setup.compare_text.is_empty()
        };
        let kept = old.as_mut().filter(has_same_second).and_then(|old| old.second.take());
        let (text, input, failure) = match old.filter(|old| old.setup.text == setup.text) {
            Some(old) if old.setup.flags == setup.flags => (old.text, Some(old.input), old.failure),
            Some(old) => (old.text, None, None),
            None => (Arc::new(input_of(&setup.text)?), None, None),
        };
        let input = input.map_or_else(|| read(&text, &setup.flags).map(Rc::new), Ok)?;
        let failed = || input.failed_function().filter(|_| open.goal == Goal::FailedFunction);
        let function = setup.function.as_ref().map_or_else(failed, |name| input.position(name)).unwrap_or(0);
        let mut timelines = Vec::from_iter(input.timeline(function));
        let second = Second::open(&setup, &text, &input, kept)?;
        timelines.extend(second.as_ref().and_then(|second| second.input.timeline(second.partner(function)?)));
        Ok(self.latest.insert(Session {
            id: open.run,
            setup,
            text,
            goal: open.goal.clone(),
            old_selection: open.old_selection,
            input,
            function,
            second,
            comparison: None,
            failure,
            timelines,
            viewers: Default::default(),
            jobs: Jobs::default(),
        }))
    }

    pub fn latest(&mut self) -> Answer<&mut Session> {
        self.latest.as_mut().ok_or_else(|| "Nothing has run.".to_owned())
    }

    pub fn of(&mut self, run: u32) -> Answer<&mut Session> {
        Some(self.latest()?)
            .filter(|session| session.id == run)
            .ok_or_else(|| "The input has changed.".to_owned())
    }

    /// The frame's timeline, on whatever step it was.
    pub fn timeline(&mut self, frame: Frame) -> Answer<&mut Timeline> {
        self.of(frame.run)?.timelines.get_mut(frame.side as usize).ok_or_else(no_function)
    }

    /// The frame's timeline, on the frame's step.
    pub fn at(&mut self, frame: Frame) -> Answer<&Timeline> {
        let timeline = self.timeline(frame)?;
        timeline.seek(frame.step);
        Ok(timeline)
    }

    pub fn draw(&mut self, frame: Frame, request: &view::Request) -> Answer<view::Scene> {
        let (input, function) = self.of(frame.run)?.source(frame.side);
        let Session { setup, timelines, viewers, .. } = self.of(frame.run)?;
        let (own, other) = match &mut timelines[..] {
            [first, second] if frame.side as usize == 0 => (Some(first), Some(second)),
            [first, second] => (Some(second), Some(first)),
            all => (all.get_mut(frame.side as usize), None),
        };
        // Only runs of one text name things alike.
        let other =
            source(&input, function, other.filter(|_| setup.compare_text.is_empty()), frame.step).timeline;
        Ok(viewers[frame.side as usize].answer_beside(
            source(&input, function, own, frame.step),
            other,
            request,
        ))
    }

    pub fn describe(&mut self, frame: Frame) -> Answer<Step> {
        let (input, function) = self.of(frame.run)?.source(frame.side);
        let source = source(&input, function, self.timeline(frame).ok(), frame.step);
        Ok(steps::describe(source.timeline.ok_or_else(no_function)?, view::pictures(source)))
    }

    pub fn changes(&mut self, asked: &ListChanges) -> Answer<Result<Diff, String>> {
        let ListChanges { frame, limit, .. } = *asked;
        Ok(match asked.scope {
            Scope::Step => Ok(self.at(frame)?.diff_step(limit)),
            Scope::Pass => {
                let timeline = self.timeline(frame)?;
                Ok(timeline.diff_stage(timeline.stage_of(frame.step).unwrap_or(0), limit))
            }
            Scope::Sides => self.of(frame.run)?.between_sides([frame.step, asked.beside], limit),
            Scope::Llc => self.of(frame.run)?.against_llc(string_of(&asked.llc_output), limit),
        })
    }
}

pub fn read(text: &Arc<String>, flags: &str) -> Answer<Input> {
    let mut flags = Flags::parse(flags).map_err(|error| error.to_string())?;
    make_room(text.len());
    loop {
        let input = match Input::read_shared(text, &flags, &Fetched) {
            // The page names the line that it follows, and the user may since have deleted it.
            Err(FlagError::NoSuchRunLine { count: 0, .. }) if flags.run_line.take().is_some() => continue,
            read => read.map_err(|error| error.to_string())?,
        };
        match input.document.tables_needed {
            // The fetch has failed, and a second one says why.
            Some(name) => _ = tables::load(name)?,
            None => return Ok(input),
        }
    }
}

/// Grows the memory in one move for work on a text of this length. The allocator would grow it by 64 KiB at a
/// time, and each growth stops the worker. Pages that are never written cost nothing.
fn make_room(text_bytes: usize) {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(text_bytes.saturating_mul(8).min(128 << 20)).ok();
    std::hint::black_box(room);
}

fn source<'a>(
    input: &'a Input,
    function: usize,
    timeline: Option<&'a mut Timeline>,
    step: usize,
) -> view::Source<'a> {
    let timeline = timeline.map(|timeline| {
        timeline.seek(step);
        &*timeline
    });
    view::Source { input, function, timeline }
}

pub fn no_function() -> String {
    "The input holds no function.".to_owned()
}

impl Session {
    pub fn first(&mut self) -> Answer<&mut Timeline> {
        self.timelines.first_mut().ok_or_else(no_function)
    }

    fn against_llc(&self, text: String, limit: usize) -> Answer<Diff> {
        let timeline = self.timelines.first().ok_or_else(no_function)?;
        let ours =
            timeline.output().machine().filter(|_| timeline.is_finished() && timeline.failure().is_none());
        let name = &ours.ok_or("Only a whole run that ends in machine code can be compared.")?.header.name;
        let against = Against::new(self.text.clone(), &self.input.flags, text.into(), &Fetched)
            .map_err(|error| error.to_string())?;
        let document = &against.theirs.document;
        if let Some(error) = document.diagnostics.iter().find(|found| found.severity == Severity::Error) {
            return Err(format!("Line {} of the pasted output: {}", error.line, error.cause));
        }
        let theirs =
            if document.module.functions.len() == 1 { Some(0) } else { against.theirs.position(name) };
        let diff = theirs.and_then(|position| against.diff(timeline, self.function, position, limit));
        diff.ok_or(format!("The pasted output has no function `{name}`."))
    }

    pub fn advance(&mut self, stop: bool) -> Answer<Progress> {
        for timeline in self.timelines.iter_mut().filter(|timeline| !stop && !timeline.is_finished()) {
            make_room(self.text.len());
            if !timeline.advance(&now, SLICE_MS) {
                let pass = timeline.stages().last().map_or("", |stage| stage.title()).to_owned();
                return Ok(Progress::Running { pass, steps: timeline.last_step() });
            }
        }
        Ok(Progress::Ended(Box::new(self.outline())))
    }

    fn outline(&mut self) -> Run {
        let is_complete = self.timelines.iter().all(Timeline::is_finished);
        let sides = self.sides();
        if is_complete && self.failure.is_none() {
            self.failure = compile::failure(&self.input, &self.text, self.timelines.first());
        }
        let by_pass = self.comparison.as_ref().filter(|_| !self.setup.compare_text.is_empty());
        let first_difference = match &mut self.timelines[..] {
            _ if by_pass.is_some() => by_pass.and_then(|it| Some(it.passes[it.first?].steps[0])),
            [first, second] if is_complete => first.first_difference(second),
            _ => None,
        };
        let mut found = match (&self.goal, self.timelines.first()) {
            (Goal::Named(name), Some(timeline)) => timeline.find_step(name),
            (Goal::Step(step), _) => Found { step: *step, exact: true },
            _ => Found { step: first_difference.unwrap_or(0), exact: true },
        };
        let renewed = self.old_selection.zip(self.timelines.first()).and_then(|(old, first)| {
            let (step, inst, reg) =
                first.renew_ids(&self.input.document, self.function, found.step, (old.inst, old.reg))?;
            found.step = step;
            Some(view::Selection { inst, reg, ..old })
        });
        let pictures =
            view::pictures(source(&self.input, self.function, self.timelines.first_mut(), found.step));
        let first = self.timelines.first();
        Run {
            pictures,
            id: self.id,
            reading: reading::describe(&self.input, self.function, tables::latest_path()),
            choices: choices::of(&self.input, first),
            tracks: self.timelines.iter().map(outline::track).collect(),
            verdict: first.map(Timeline::verdict),
            first_difference,
            sides,
            failure: self.failure.clone(),
            is_complete,
            step: found.step,
            is_exact: found.exact,
            selection: renewed,
        }
    }
}
