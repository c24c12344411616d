//! Each way in which the model can change.

use std::rc::Rc;

use lanescope_core::lesson::Parsed;
use lanescope_core::timeline::{Direction, Filter, StepFinding};
use lanescope_core::view::{Selection, ViewState};
use lanescope_protocol::{
    Among, Find, Goal, Keep, Layout, Look, Opening, Pane, Reduced, Run, Scope, Side, Text,
};

use crate::{
    Dialog, Effect, Focus, Found, Id, InEditor, Model, Notice, Origin, Recent, Source, Status, Ticket, layout,
};

#[derive(Clone)]
pub enum Action {
    /// The page has loaded, or the browser has moved to another entry of the tab's history.
    Arrive {
        visit: Option<Id>,
        link: Option<String>,
    },
    /// Opens what the browser must fetch first.
    Fetch(Source),
    Fetched(Ticket, Result<Found, String>),
    /// Opens something of the page's own making, under this title.
    Open(&'static str, Rc<Opening>),
    OpenExample,
    Paste(Text, Focus),

    TurnPage(usize),
    Answer {
        page: usize,
        choice: usize,
    },
    LeaveLesson,
    /// The lesson's new text, and the line of the author's cursor.
    EditLesson(Text, u32),
    PointInLesson(u32),
    LessonRead(Text, Parsed),

    /// Typing, undo and redo.
    Edit(Text),
    /// The text, with a source file at its end.
    AddSource(Text),
    InEditor(InEditor),
    SetFlags(String),
    /// Sets flags that overrule a pass, and goes to the step where they do.
    Overrule(String, usize),
    SetCompare(Option<String>),
    /// Compares two sets of flags, and goes to where they part.
    Contrast(String, String),
    /// With its title.
    SetSecondInput(String, Text),
    SwapSides,
    SetFunction(String),
    SetLlcOutput(Text),
    SetNote(String),

    GoTo(usize),
    /// A step for each side.
    GoToBoth([usize; 2]),
    Move(isize),
    /// Goes to the nearest such step.
    Find(Direction, Among),
    Found(Find, Option<usize>),
    Play(bool),
    OpenPart(Option<usize>),
    Select(Selection),
    /// Goes to a step, and selects something there.
    Show(usize, Selection),
    /// The same for a row of the report, which keeps the stage.
    ShowRow(usize, Selection),
    /// The same for a peak, where each register is one column, so that many fit.
    ShowPeak(usize, Selection),
    SelectInSecond(Selection),
    ShowFinding(Side, StepFinding),
    SetReport(usize),
    SetFilter(Filter),
    SetScope(Scope),
    ShowDebug(bool),
    Practise(bool),
    SetLayout(Layout),
    ShowPane(Pane),
    Resize(layout::Room),
    /// Sent once the pictures have come to rest, and before the document is left.
    SetPictures(ViewState),
    SetDialog(Option<Dialog>),
    Notify(Option<Notice>),

    RunAgain,
    Cancel,
    Report(Status),
    Ended(Rc<Run>),
    Checked(u32, Rc<[Vec<StepFinding>; 2]>),
    Reduced(u32, Keep, Rc<Reduced>),

    Stored(Id),
    /// One entry of the saved work, or all.
    Delete(Option<Id>),
    List,
    Listed(Rc<[Recent]>),
}

impl Action {
    /// Whether the document may be left, so that the model must first hear of what was typed.
    pub fn may_open(&self) -> bool {
        use Action::*;
        matches!(
            self,
            Arrive { .. }
                | Fetch(_)
                | Fetched(..)
                | Open(..)
                | OpenExample
                | TurnPage(_)
                | LeaveLesson
                | SwapSides
        )
    }

    /// Whether a change that it makes to the document is the user's doing.
    fn revises(&self) -> bool {
        use Action::*;
        // Setting a lesson's scene revises the document by itself.
        let sets_scene = matches!(self, TurnPage(_) | PointInLesson(_) | LessonRead(..));
        !sets_scene && !matches!(self, Fetched(..) | SetPictures(_) | Ended(_) | Stored(_) | Delete(_))
    }
}

impl Model {
    pub fn update(&mut self, action: Action) -> Vec<Effect> {
        let (before, saved, documents) = (self.document.clone(), self.saved(), self.counts.documents);
        let (revises, visit) = (action.revises(), self.tab.shown.clone());
        let is_receipt = matches!(action, Action::Stored(_));
        self.apply(action);
        if revises && self.counts.documents == documents && self.saved() != saved {
            self.document.revise(&before, &mut self.ids);
            self.drop_link();
        }
        if self.counts.documents != documents || self.tab.shown != visit || self.saved() != saved {
            self.keep(!is_receipt);
        }
        std::mem::take(&mut self.effects)
    }

    fn apply(&mut self, action: Action) {
        let look = &mut self.document.look;
        match action {
            Action::Arrive { visit, link } => self.arrive(visit, link),
            Action::Fetch(source) => self.fetch(source),
            Action::Fetched(ticket, found) => self.fetched(ticket, found),
            Action::Open(title, opening) => {
                self.visit_anew();
                self.open_new(title, Origin::Own, Rc::unwrap_or_clone(opening));
            }
            Action::OpenExample => {
                self.visit_anew();
                self.open_example();
            }
            Action::Paste(text, focus) => self.paste(text, focus),

            Action::TurnPage(page) => self.turn_page(page),
            Action::Answer { page, choice } => self.answer(page, choice),
            Action::LeaveLesson => self.leave_lesson(),
            Action::EditLesson(text, line) => self.edit_lesson(text, line),
            Action::PointInLesson(line) => self.point_in_lesson(line),
            Action::LessonRead(text, parsed) => self.lesson_read(&text, parsed),

            Action::Edit(text) if self.counts.documents == 0 => self.open_typed(text),
            Action::Edit(text) => {
                // Instructions and registers are numbered by their place in the text.
                look.forget_ids();
                self.document.setup.text = text;
                self.run_again();
            }
            Action::AddSource(text) => {
                look.layout = layout::with_shown(&look.layout, Pane::Program);
                self.effects.push(Effect::Edit(text.clone()));
                self.document.setup.text = text;
                self.run_again();
            }
            Action::InEditor(request) => {
                look.layout = layout::with_shown(&look.layout, Pane::Source);
                self.effects.push(Effect::InEditor(request));
            }
            Action::SetFlags(flags) => {
                // What a pass makes is numbered in order, so another run has other things under those numbers.
                look.forget_ids();
                self.document.setup.flags = flags;
                self.run_again();
            }
            Action::Overrule(flags, step) => {
                look.forget_ids();
                (self.document.setup.flags, look.part) = (flags, None);
                self.run_to(Goal::Step(step));
            }
            Action::SetCompare(None) => self.stop_comparing(),
            Action::SetSecondInput(title, text) => self.set_second_input(title, text),
            Action::SwapSides => self.swap_sides(),
            Action::SetCompare(flags) => {
                self.document.setup.compare = flags;
                self.run_again();
            }
            Action::Contrast(first, second) => {
                (self.document.setup.flags, self.document.setup.compare) = (first, Some(second));
                self.document.setup.compare_text = Text::default();
                self.run_to(Goal::FirstDifference);
            }
            Action::SetFunction(name) => {
                *look = Look {
                    layout: look.layout.clone(),
                    changes: look.changes,
                    shows_debug: look.shows_debug,
                    ..Look::default()
                };
                (self.document.setup.function, self.run) = (Some(name), None);
                self.counts.pictures += 1;
                let has_two_inputs = !self.document.setup.compare_text.is_empty();
                self.run_to(if has_two_inputs { Goal::FirstDifference } else { Goal::START });
            }
            Action::SetLlcOutput(text) => self.document.llc_output = text,
            Action::SetNote(note) => self.document.note = note,

            Action::GoTo(step) => self.go_to(step),
            Action::GoToBoth(steps) => self.go_to_both(steps),
            Action::Move(by) => self.move_by(by),
            Action::Find(direction, among) => self.find(direction, among),
            Action::Found(asked, step) => self.found(&asked, step),
            Action::Play(is_playing) => self.is_playing = is_playing,
            Action::OpenPart(part) => look.part = part,
            Action::Select(selection) => look.selection = selection,
            Action::Show(step, selection) => {
                self.go_to(step);
                self.document.look.selection = selection;
            }
            Action::ShowRow(step, selection) => {
                self.apply(Action::Show(step, selection));
                self.document.look.layout.lead = Some(Pane::Report);
            }
            Action::ShowPeak(step, selection) => {
                look.pictures = ViewState { all_opened: Some(false), ..ViewState::default() };
                self.counts.pictures += 1;
                self.apply(Action::Show(step, selection));
            }
            Action::SetReport(part) => look.report = part,
            Action::SelectInSecond(selection) => self.second_selection = selection,
            Action::ShowFinding(side, found) => self.show_finding(side, &found),
            Action::SetFilter(filter) => look.filter = filter,
            Action::SetScope(scope) => look.changes = scope,
            Action::ShowDebug(shows) => look.shows_debug = shows,
            Action::Practise(practises) => look.practises = practises,
            Action::SetLayout(layout) => look.layout = layout,
            Action::ShowPane(pane) => look.layout = layout::with_shown(&look.layout, pane),
            Action::Resize(room) => self.room = room,
            Action::SetPictures(pictures) => look.pictures = pictures,
            Action::SetDialog(dialog) => self.dialog = dialog,
            Action::Notify(notice) => self.notice = notice,

            Action::RunAgain => self.run_again(),
            Action::Cancel => self.effects.push(Effect::Cancel),
            Action::Report(status) => self.report(status),
            Action::Ended(run) => self.end(run),
            Action::Checked(id, findings) if self.counts.runs == id => self.findings = Some(findings),
            Action::Reduced(id, keep, reduced) if self.counts.runs == id => self.keep_reduced(keep, reduced),
            Action::Checked(..) | Action::Reduced(..) => {}

            Action::Stored(id) => self.stored(&id),
            Action::Delete(id) => self.delete(id),
            Action::List => self.effects.push(Effect::List),
            Action::Listed(recent) => self.recent = recent,
        }
    }
}
