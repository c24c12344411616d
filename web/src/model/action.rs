//! Each way in which the model can change.

use std::rc::Rc;

use lanescope_core::timeline::{Filter, StepFinding};
use lanescope_core::view::Selection;
use lanescope_web::{Goal, Layout, Look, Opening, Pane, Run, Scope, Text};
use yew::Reducible;

use super::{Counts, Course, Dialog, Model, Notice, Origin, Status, Work, layout};

#[derive(Clone)]
pub enum Action {
    Open(Work, Rc<Opening>),
    Edit(Text),
    SetFlags(String),
    SetCompare(Option<String>),
    /// Compares two sets of flags, and goes to where they part.
    Contrast(String, String),
    SetFunction(String),
    RunAgain,
    Report(Status),
    Ended(Rc<Run>),
    Checked(u32, Rc<[StepFinding]>),
    GoTo(usize),
    Move(isize),
    Play(bool),
    OpenPart(Option<usize>),
    Select(Selection),
    SetFilter(Filter),
    SetScope(Scope),
    SetLlcOutput(Text),
    SetLayout(Layout),
    ShowPane(Pane),
    SetNote(String),
    SetCourse(Option<Course>),
    SetDialog(Option<Dialog>),
    Notify(Option<Notice>),
}

impl Reducible for Model {
    type Action = Action;

    fn reduce(self: Rc<Model>, action: Action) -> Rc<Model> {
        let mut model = Rc::unwrap_or_clone(self);
        if model.work.origin == Origin::Link && action.changes_saved_work() {
            model.work.origin = Origin::Own;
        }
        model.apply(action);
        Rc::new(model)
    }
}

impl Action {
    fn changes_saved_work(&self) -> bool {
        use Action::*;
        !matches!(self, Report(_) | Ended(_) | Checked(..) | RunAgain | SetDialog(_) | Notify(_))
    }
}

impl Model {
    fn apply(&mut self, action: Action) {
        match action {
            Action::Open(work, opening) => self.open(work, Rc::unwrap_or_clone(opening)),
            Action::Edit(text) => self.edit(text),
            Action::SetFlags(flags) => {
                self.setup.flags = flags;
                self.run_again();
            }
            Action::SetCompare(flags) => {
                self.setup.compare = flags;
                self.run_again();
            }
            Action::Contrast(first, second) => {
                (self.setup.flags, self.setup.compare) = (first, Some(second));
                self.run_to(Goal::FirstDifference);
            }
            Action::SetFunction(name) => {
                self.setup.function = Some(name);
                self.look = Look { layout: self.look.layout.clone(), ..Look::default() };
                self.counts.pictures += 1;
                self.run = None;
                self.run_to(Goal::START);
            }
            Action::RunAgain => self.run_again(),
            Action::Report(status) => self.report(status),
            Action::Ended(run) => self.end(run),
            Action::Checked(id, findings) if self.counts.runs == id => self.findings = Some(findings),
            Action::Checked(..) => {}
            Action::GoTo(step) => self.go_to(step),
            Action::Move(by) => self.go_to(self.moved_to.unwrap_or(self.step).saturating_add_signed(by)),
            Action::Play(is_playing) => self.is_playing = is_playing,
            Action::OpenPart(part) => self.look.part = part,
            Action::Select(selection) => self.look.selection = selection,
            Action::SetFilter(filter) => self.look.filter = filter,
            Action::SetScope(scope) => self.look.changes = scope,
            Action::SetLlcOutput(text) => self.llc_output = text,
            Action::SetLayout(layout) => self.look.layout = layout,
            Action::ShowPane(pane) => self.look.layout = layout::with_open(&self.look.layout, pane, true),
            Action::SetNote(note) => self.note = note,
            Action::SetCourse(course) => self.follow(course),
            Action::SetDialog(dialog) => self.dialog = dialog,
            Action::Notify(notice) => self.notice = notice,
        }
    }

    pub(super) fn open(&mut self, work: Work, Opening { setup, goal, mut look, note, llc_output }: Opening) {
        if look.layout.widths.is_none() && look.layout.heights.is_empty() {
            look.layout = Layout {
                open: look.layout.open,
                maximised: look.layout.maximised,
                ..self.look.layout.clone()
            };
        }
        let counts =
            Counts { texts: self.counts.texts + 1, pictures: self.counts.pictures + 1, ..self.counts };
        *self = Model { work, setup, look, note, llc_output, counts, ..Model::default() };
        self.run_to(goal);
    }

    fn edit(&mut self, text: Text) {
        if self.work.origin != Origin::Own {
            self.work = Work::new(&self.work.title, Origin::Own);
        }
        self.setup.text = text;
        // Instructions and registers are numbered by their place in the text.
        self.look.selection = Selection::default();
        self.run_again();
    }

    /// Whoever was looking at the result sees the new result.
    fn run_again(&mut self) {
        self.look.part = None;
        let goal = match self.moved_to {
            Some(step) => Goal::Step(step),
            None if self.is_running() => self.goal.clone(),
            None if self.step > 0 && self.step == self.last_step() => Goal::END,
            None => Goal::Step(self.step),
        };
        self.run_to(goal);
    }

    pub(super) fn run_to(&mut self, goal: Goal) {
        self.counts.runs += 1;
        (self.goal, self.select, self.moved_to) = (goal, None, None);
        (self.status, self.findings, self.is_playing) = (Status::Reading, None, false);
        self.notice.take_if(|notice| matches!(notice, Notice::Error(_)));
    }

    fn report(&mut self, status: Status) {
        if !matches!(status, Status::Running { .. }) {
            (self.run, self.is_playing) = (None, false);
        }
        self.status = status;
    }

    fn end(&mut self, run: Rc<Run>) {
        if run.id != self.counts.runs {
            return;
        }
        self.step = self.moved_to.take().unwrap_or(run.step).min(run.last_step());
        let reported = run.reading.complaints.first().map(|complaint| complaint.selection);
        let is_fresh = self.run.is_none() && self.look.selection == Selection::default();
        if let Some(selection) = run.selection.or(reported.filter(|_| is_fresh)) {
            self.look.selection = selection;
        }
        if !run.is_exact {
            let text = "This release no longer makes the step that the link names, so this is the nearest.";
            self.notice = Some(Notice::Warning(text.to_owned()));
        }
        let outcomes = run.tracks.iter().flat_map(|track| &track.outcomes);
        self.look.filter.outcomes.retain(|name| outcomes.clone().any(|(known, _)| known == name));
        (self.status, self.run) = (Status::Ended, Some(run));
    }

    fn go_to(&mut self, step: usize) {
        if self.is_running() {
            self.moved_to = Some(step);
            return;
        }
        let step = step.min(self.last_step());
        if step != self.step {
            (self.step, self.look.part) = (step, None);
            // The welcome makes room for the explanation.
            let is_welcome = self.course.is_none();
            self.look.layout.open.retain(|&(pane, _)| !(is_welcome && pane == Pane::Guide));
        }
        self.is_playing &= step < self.last_step();
    }
}
