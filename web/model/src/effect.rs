//! What the model asks of the browser.

use std::rc::Rc;

use lanescope_protocol::{Find, Open, Text};

use crate::{Id, Saved, Source, Ticket};

/// Effects are carried out in order, and storage is read and written in the order asked.
#[derive(Clone)]
pub enum Effect {
    /// Gives up any run under way. Answered by `Action::Report` and `Action::Ended`.
    Run(Rc<Open>),
    Cancel,
    /// Answered by `Action::Found`.
    Find(Find),
    /// Puts a new document's text into the editor, with nothing to undo.
    Edit(Text),
    InEditor(InEditor),
    /// Answered by `Action::LessonRead`.
    ReadLesson(Text),
    /// Stores, for all tabs, how far the reader is in the lesson with this title.
    NoteProgress {
        title: String,
        page: usize,
        is_finished: bool,
    },
    /// Answered by `Action::Fetched`.
    Fetch(Ticket, Source),
    /// Adds an entry to the tab's history, with no link in its address.
    PushVisit(Id),
    /// Names the current entry of the tab's history.
    NameVisit(Id),
    /// The link in the address is out of date, and a reload must not go back to it.
    DropLink,
    /// Stores, for this tab alone, what a visit shows.
    Remember(Id, Rc<Saved>),
    /// Adds a revision to the saved work, without those that it replaces. Answered by `Action::Stored`.
    Save(Rc<Saved>),
    /// Removes one revision or all, from the saved work and from the tab's earlier visits.
    Delete(Option<Id>),
    /// Answered by `Action::Listed`.
    List,
}

#[derive(Clone, Copy)]
pub enum InEditor {
    SelectAll,
    Find,
    GoTo { line: u32, column: u32 },
}
