//! Everything that the user chose, and the latest run of it. Only an `Action` changes it.

mod action;
pub mod flags;
pub mod layout;
mod lesson;

use std::rc::Rc;

use lanescope_core::timeline::StepFinding;
use lanescope_web::{Frame, Goal, Keep, Look, Run, Setup, Side, Text, Track};

pub use action::Action;
pub use lesson::Course;

#[derive(Clone)]
pub struct Model {
    pub work: Work,
    pub setup: Setup,
    /// The step that the next run opens on, and what it selects.
    pub goal: Goal,
    pub select: Option<String>,
    pub counts: Counts,
    pub status: Status,
    /// While a new run of the same input is under way, the old one stays on screen.
    pub run: Option<Rc<Run>>,
    /// `None` until the checks are done.
    pub findings: Option<Rc<[StepFinding]>>,
    pub step: usize,
    /// Where the user went while a run was under way.
    moved_to: Option<usize>,
    pub is_playing: bool,
    /// Its `pictures` is only what they start with; `App::look` has them as they are now.
    pub look: Look,
    pub note: String,
    pub llc_output: Text,
    pub course: Option<Course>,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
}

/// Each goes up when its part of the page must start afresh.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub runs: u32,
    pub texts: u32,
    pub pictures: u32,
}

#[derive(Clone, PartialEq)]
pub struct Work {
    /// Its key among the saved work.
    pub id: String,
    pub title: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The example or a lesson: saved only once its text is edited.
    BuiltIn,
    /// Saved once anything differs from the link.
    Link,
    /// Another tab may have it open too, so an edit is saved under a new key.
    Restored,
    Own,
}

#[derive(Clone, PartialEq)]
pub enum Status {
    /// Nothing has been opened yet.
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
}

#[derive(Clone, PartialEq)]
pub enum Notice {
    /// Goes away by itself.
    Passing(String),
    Warning(String),
    /// Something could not be opened.
    Error(String),
}

impl Work {
    pub fn new(title: &str, origin: Origin) -> Work {
        let id = format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32);
        Work { id, title: title.to_owned(), origin }
    }
}

impl Default for Model {
    fn default() -> Model {
        Model {
            work: Work::new("Untitled", Origin::BuiltIn),
            setup: Setup::default(),
            goal: Goal::START,
            select: None,
            counts: Counts::default(),
            status: Status::Waiting,
            run: None,
            findings: None,
            step: 0,
            moved_to: None,
            is_playing: false,
            look: Look::default(),
            note: String::new(),
            llc_output: Text::default(),
            course: None,
            dialog: None,
            notice: None,
        }
    }
}

impl Model {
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
        Some(Frame { run: self.run.as_ref()?.id, side, step: self.step.min(self.track(side)?.last_step) })
    }

    pub fn function_name(&self) -> Option<&str> {
        let reading = &self.run.as_ref()?.reading;
        reading.functions.get(reading.function).map(String::as_str)
    }

    /// For the name of an exported file.
    pub fn file_stem(&self) -> String {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let name: String =
            self.function_name().unwrap_or("input").chars().filter(is_plain).take(60).collect();
        format!("{name}-step-{}", self.step)
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status, Status::Reading | Status::Running { .. })
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Refused(_) | Status::Crashed(_))
            || matches!(self.notice, Some(Notice::Error(_)))
            || self.run.as_ref().is_some_and(|run| run.first_error().is_some())
    }

    /// Whether the latest run is whole, and of text that was read without an error.
    pub fn can_check(&self) -> bool {
        let is_sound =
            |run: &Rc<Run>| run.is_complete && !run.tracks.is_empty() && run.first_error().is_none();
        self.status == Status::Ended && self.run.as_ref().is_some_and(is_sound)
    }

    pub fn first_bad(&self) -> Option<&StepFinding> {
        self.findings.as_ref()?.iter().find(|found| found.finding.is_error())
    }
}
