//! Opening a document, and the tab's history.
//!
//! Each document that is opened gets an entry in the tab's history: a visit. The tab remembers what
//! each visit showed, so Back, Forward and reload are one thing, an arrival at a visit.

use std::rc::Rc;

use lanescope_protocol::{Layout, Opening, Pane, Text};

use crate::{Counts, Document, Effect, Id, Label, Model, Notice, Origin, Saved, Status};

const EXAMPLE: &str = include_str!("../../../static/example.mir");

/// Counts fetches. Only the latest is opened.
pub type Ticket = u32;

#[derive(Clone)]
pub enum Source {
    /// The fragment of the address.
    Link(String),
    /// Code, a lesson, a link or a link file.
    Pasted(Text),
    /// The one that the user has just picked, dropped or pasted.
    File,
    /// `None` for what the tab showed last.
    Visit(Option<Id>),
    Saved(Id),
    /// The file of one of our lessons, and the page to open on.
    Lesson(String, usize),
    /// A short lesson for an author to change.
    Starter,
}

#[derive(Clone)]
pub enum Found {
    /// With its title.
    New(String, Origin, Rc<Opening>),
    Saved(Rc<Saved>),
    Nothing,
}

#[derive(Clone, Default)]
pub(crate) struct Tab {
    /// The visit that the browser is at.
    current: Id,
    /// The visit that the document belongs to. It differs while the current one is being fetched.
    pub shown: Id,
    has_link: bool,
    ticket: Ticket,
    awaited: Option<Source>,
}

impl Model {
    pub(crate) fn arrive(&mut self, visit: Option<Id>, link: Option<String>) {
        self.tab.current = visit.clone().unwrap_or_else(|| self.ids.next());
        self.tab.has_link = link.is_some();
        self.effects.push(Effect::NameVisit(self.tab.current.clone()));
        self.fetch(link.map_or(Source::Visit(visit), Source::Link));
    }

    pub(crate) fn fetch(&mut self, source: Source) {
        self.tab.ticket += 1;
        self.tab.awaited = Some(source.clone());
        self.effects.push(Effect::Fetch(self.tab.ticket, source));
    }

    pub(crate) fn fetched(&mut self, ticket: Ticket, found: Result<Found, String>) {
        let Some(source) = self.tab.awaited.take_if(|_| ticket == self.tab.ticket) else { return };
        let found = match (found, &source) {
            (Ok(Found::Nothing), Source::Saved(_)) => Err("That work is no longer saved.".to_owned()),
            (found, _) => found,
        };
        if found.is_ok() && !matches!(source, Source::Link(_) | Source::Visit(_)) {
            self.visit_anew();
        }
        // After an error the document stays on screen, and so belongs to this visit too.
        self.tab.shown = self.tab.current.clone();
        match found {
            Ok(Found::New(title, origin, opening)) => {
                self.open_new(&title, origin, Rc::unwrap_or_clone(opening))
            }
            Ok(Found::Saved(saved)) => {
                let (label, mut opening) = Rc::unwrap_or_clone(saved).into_parts();
                if matches!(source, Source::Saved(_)) {
                    opening.look.layout.open.retain(|&(pane, _)| pane != Pane::Guide);
                }
                self.open(label, opening);
            }
            Ok(Found::Nothing) => {
                self.open_example();
                if matches!(source, Source::Visit(Some(_))) {
                    self.notice = Some(Notice::Warning("What was open here is no longer saved.".to_owned()));
                }
            }
            Err(cause) => self.notice = Some(Notice::Error(cause)),
        }
    }

    /// Makes room in the tab's history for another document, and gives up any that is being fetched.
    pub(crate) fn visit_anew(&mut self) {
        if self.counts.documents == 0 {
            self.tab.shown = self.tab.current.clone();
            self.drop_link();
        } else {
            (self.tab.current, self.tab.has_link) = (self.ids.next(), false);
            self.effects.push(Effect::PushVisit(self.tab.current.clone()));
        }
        (self.tab.shown, self.tab.awaited) = (self.tab.current.clone(), None);
    }

    pub(crate) fn drop_link(&mut self) {
        if self.tab.shown == self.tab.current && std::mem::take(&mut self.tab.has_link) {
            self.effects.push(Effect::DropLink);
        }
    }

    pub(crate) fn open_example(&mut self) {
        let mut opening = Opening::of(EXAMPLE.into());
        opening.look.layout.open.push((Pane::Guide, true));
        self.open_new("Example", Origin::Unsaved, opening);
    }

    pub(crate) fn open_new(&mut self, title: &str, origin: Origin, opening: Opening) {
        let label = self.ids.label(title, origin);
        self.open(label, opening);
    }

    /// Someone has typed before anything was open, as after a bad link.
    pub(crate) fn open_typed(&mut self, text: Text) {
        self.visit_anew();
        self.counts.documents += 1;
        self.document.label = self.ids.label("Typed", Origin::Own);
        self.document.setup.text = text;
        self.run_again();
    }

    fn open(&mut self, label: Label, opening: Opening) {
        let goal = opening.goal.clone();
        self.show(label, opening);
        let Some(text) = self.document.lesson_text().cloned() else { return self.run_to(goal) };
        self.counts.lessons += 1;
        self.effects.push(Effect::ReadLesson(text));
        if self.document.setup.text.is_empty() {
            // A run of the document before may still end, and must not be taken for this one's.
            (self.counts.runs, self.status) = (self.counts.runs + 1, Status::Reading);
        } else {
            self.run_to(goal);
        }
    }

    /// Nothing of the document before stays, but for the sizes of the panes.
    pub(crate) fn show(&mut self, label: Label, opening: Opening) {
        let Opening { setup, mut look, note, llc_output, lesson, .. } = opening;
        if look.layout.widths.is_none() && look.layout.heights.is_empty() {
            let Layout { widths, heights, .. } = self.document.look.layout.clone();
            look.layout = Layout { widths, heights, ..look.layout };
        }
        self.effects.push(Effect::Edit(setup.text.clone()));
        let Model { counts, room, recent, tab, ids, effects, .. } = std::mem::take(self);
        let counts = Counts { documents: counts.documents + 1, pictures: counts.pictures + 1, ..counts };
        let mut document = Document { label, setup, step: 0, look, note, llc_output, bookmark: lesson };
        if document.label.second_text.is_empty() {
            document.name_second_text();
        }
        *self = Model { document, counts, room, recent, tab, ids, effects, ..Model::default() };
    }
}
