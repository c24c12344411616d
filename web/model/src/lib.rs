//! What the page has open, and what each action does to it.
//!
//! `Model::update` takes an `Action` and returns the `Effect`s that the browser must carry out. It
//! reads no clock, storage or address, so tests drive it with a simulated browser.

mod action;
mod comparing;
mod document;
mod effect;
mod finding;
pub mod flags;
pub mod layout;
mod lesson;
mod opening;
mod paste;
mod running;
mod saving;
mod sides;

use std::rc::Rc;

use lanescope_core::timeline::StepFinding;
use lanescope_core::view::Selection;
use lanescope_protocol::{Find, Frame, Goal, Keep, Reduced, Refusal, Remedy, Run, Side, Track};

pub use action::Action;
pub use document::{Document, Id, Label, Origin};
pub use effect::{Effect, InEditor};
pub use lesson::Course;
pub use opening::{Found, Source, Ticket};
pub use paste::Focus;
pub use saving::{Recent, Saved, Session};

#[derive(Clone, Default)]
pub struct Model {
    pub document: Document,
    pub counts: Counts,
    pub status: Status,
    /// While a new run of the same document is under way, the old one stays on screen.
    pub run: Option<Rc<Run>>,
    /// For each side. `None` until the checks are done.
    pub findings: Option<Rc<[Vec<StepFinding>; 2]>>,
    /// In B's pictures, if B has its own input.
    pub second_selection: Selection,
    pub is_playing: bool,
    pub room: layout::Room,
    pub course: Course,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    /// The best that reducing this run has given. It outlasts its dialog.
    pub reduced: Option<(Keep, Rc<Reduced>)>,
    /// The saved work, newest first, as last listed.
    pub recent: Rc<[Recent]>,
    /// Where the run that is under way will open, and whether the user went there while it ran.
    goal: Option<Goal>,
    has_moved: bool,
    /// The worker has the first.
    finds: Vec<Find>,
    tab: opening::Tab,
    ids: document::Ids,
    effects: Vec<Effect>,
}

/// Each goes up when its part of the page must start afresh.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub runs: u32,
    pub documents: u32,
    pub pictures: u32,
    pub lessons: u32,
}

#[derive(Clone, Default, PartialEq)]
pub enum Status {
    /// Nothing has been opened yet.
    #[default]
    Waiting,
    Reading,
    Running {
        pass: String,
        steps: usize,
    },
    Ended,
    Cancelled,
    Refused(String),
    Crashed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Palette,
    Keys,
    Share,
    Export,
    Reduce(Keep),
    Glossary,
    /// A position among the lesson's terms.
    Term(usize),
}

#[derive(Clone, PartialEq)]
pub enum Notice {
    /// Goes away by itself.
    Passing(String),
    Warning(String),
    /// Something could not be opened.
    Error(String),
}

impl Model {
    /// No other page, in this tab or another, may have had the same `seed`.
    pub fn new(seed: String) -> Model {
        Model { ids: document::Ids::new(seed), ..Model::default() }
    }

    pub fn last_step(&self) -> usize {
        self.run.as_ref().map_or(0, |run| run.last_step())
    }

    pub fn track(&self, side: Side) -> Option<&Track> {
        self.run.as_ref()?.tracks.get(side as usize)
    }

    pub fn sides(&self) -> &'static [Side] {
        &[Side::First, Side::Second][..self.run.as_ref().map_or(0, |run| run.tracks.len())]
    }

    /// `None` if the side has nothing to show.
    pub fn frame(&self, side: Side) -> Option<Frame> {
        Some(Frame {
            run: self.run.as_ref()?.id,
            side,
            step: self.step_of(side).min(self.track(side)?.last_step),
        })
    }

    pub fn function_name(&self) -> Option<&str> {
        let reading = &self.run.as_ref()?.reading;
        reading.functions.get(reading.function).map(String::as_str)
    }

    /// For the name of an exported file.
    pub fn file_stem(&self) -> String {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let plain = |name: &str| String::from_iter(name.chars().filter(is_plain).take(60));
        match &self.course.lesson {
            Some(lesson) => format!("lesson-{}", plain(&lesson.title.to_lowercase().replace(' ', "-"))),
            None => format!("{}-step-{}", plain(self.function_name().unwrap_or("input")), self.document.step),
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status, Status::Reading | Status::Running { .. })
    }

    pub fn has_failed(&self) -> bool {
        let refusal = self.run.as_ref().and_then(|run| run.choices.refusal.as_ref());
        // A wrong flag that was typed is an error; a file that asks for more than we model is not.
        matches!(refusal, Some(Refusal { line: None, remedy: Remedy::Flags(_), .. }))
            || matches!(self.status, Status::Refused(_) | Status::Crashed(_))
            || matches!(self.notice, Some(Notice::Error(_)))
            || self.run.as_ref().is_some_and(|run| run.first_error().is_some())
    }

    /// Whether the latest run is whole, and of text that was read without an error.
    pub fn can_check(&self) -> bool {
        let is_sound =
            |run: &Rc<Run>| run.is_complete && !run.tracks.is_empty() && run.first_error().is_none();
        self.status == Status::Ended && self.run.as_ref().is_some_and(is_sound)
    }
}
