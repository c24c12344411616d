//! What the user has open.
//!
//! Its content is what the user wrote: text, flags, note, `llc`'s output and lesson. Each change of content
//! makes a new revision. The rest, such as the step and the panes, is how that content is looked at.
//! The editor keeps the undo history, which starts anew with each document (`Effect::Edit`).

use lanescope_protocol::{Bookmark, Look, Setup, Text};
use serde::{Deserialize, Serialize};

pub type Id = String;

#[derive(Clone, Default, PartialEq)]
pub struct Document {
    pub label: Label,
    pub setup: Setup,
    pub step: usize,
    /// The pictures scroll without the model, so its `pictures` lags; see `Action::SetPictures`.
    pub look: Look,
    pub note: String,
    pub llc_output: Text,
    pub bookmark: Option<Bookmark>,
}

/// Which document it is. Work that the first release saved has only `id` and `title`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// Of this revision, and its key among the saved work.
    pub id: Id,
    /// The same for all revisions.
    pub document: Id,
    /// The same for revisions with the same text, which is then stored once.
    pub text: Id,
    /// Likewise for the input of run B; empty if it has none of its own.
    pub second_text: Id,
    pub second_title: String,
    /// Earlier revisions that may still be among the saved work.
    pub replaces: Vec<Id>,
    /// The file's name, or how else the text arrived.
    pub title: String,
    pub function: String,
    /// The architecture and the processor of the last run.
    pub target: String,
    pub origin: Origin,
}

/// Decides when a document joins the saved work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The example, a lesson, or work that was deleted: once the user writes something.
    Unsaved,
    /// Once anything differs from the link.
    Link,
    /// At once.
    #[default]
    Own,
}

#[derive(Clone, Default)]
pub(crate) struct Ids {
    seed: String,
    count: u32,
}

impl Ids {
    pub fn new(seed: String) -> Ids {
        Ids { seed, count: 0 }
    }

    pub fn next(&mut self) -> Id {
        self.count += 1;
        format!("{}-{}", self.seed, self.count)
    }

    /// For a new document.
    pub fn label(&mut self, title: &str, origin: Origin) -> Label {
        let (id, title) = (self.next(), title.to_owned());
        Label { document: id.clone(), text: id.clone(), id, title, origin, ..Label::default() }
    }
}

impl Document {
    pub fn lesson_text(&self) -> Option<&Text> {
        self.bookmark.as_ref().map(|bookmark| &bookmark.text)
    }

    /// Brings the label up to date after the user has changed something in `before`.
    pub(crate) fn revise(&mut self, before: &Document, ids: &mut Ids) {
        let has_new_text = self.setup.text != before.setup.text;
        let has_new_second = self.setup.compare_text != before.setup.compare_text;
        let has_written = has_new_text
            || has_new_second
            || self.note != before.note
            || self.llc_output != before.llc_output
            || self.lesson_text() != before.lesson_text();
        let has_new_flags =
            self.setup.flags != before.setup.flags || self.setup.compare != before.setup.compare;
        if has_written || self.label.origin == Origin::Link {
            self.label.origin = Origin::Own;
        }
        if has_written || has_new_flags {
            let earlier = std::mem::replace(&mut self.label.id, ids.next());
            self.label.replaces.extend((before.label.origin == Origin::Own).then_some(earlier));
        }
        if has_new_text {
            self.label.text = self.label.id.clone();
        }
        if has_new_second {
            self.name_second_text();
        }
    }

    pub(crate) fn name_second_text(&mut self) {
        let has_one = !self.setup.compare_text.is_empty();
        self.label.second_text = if has_one { format!("{} B", self.label.id) } else { Id::new() };
    }
}
