//! What is stored, and when.
//!
//! A tab remembers its own visits, so no other tab can change what it shows after a reload. The saved
//! work is one list for all tabs, with an entry for each revision. A revision takes the place of those
//! that it came from: edits in one tab stay one entry, and edits in two tabs become two.

use std::rc::Rc;

use lanescope_protocol::{Opening, Setup, Text};
use serde::{Deserialize, Serialize};

use crate::{Document, Effect, Id, Label, Model, Origin};

/// A document as it is stored. Every later release must read this.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub label: Label,
    pub text: Text,
    /// The input of run B.
    #[serde(default)]
    pub second: Text,
    pub session: Session,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub version: u32,
    /// Without its texts.
    pub opening: Opening,
    /// The file of one of our lessons, and the page in it. Only releases before `Opening::lesson` wrote it.
    #[serde(default)]
    pub lesson: Option<(String, usize)>,
}

/// An entry of the saved work.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Recent {
    pub id: Id,
    pub title: String,
    #[serde(default)]
    pub function: String,
    #[serde(default)]
    pub target: String,
    /// Milliseconds since 1970.
    pub time: f64,
}

impl Session {
    pub const VERSION: u32 = 1;
}

impl Saved {
    pub(crate) fn into_parts(self) -> (Label, Opening) {
        let Saved { label, text, second, session: Session { mut opening, .. } } = self;
        (opening.setup.text, opening.setup.compare_text) = (text, second);
        (label, opening)
    }
}

impl Model {
    pub(crate) fn saved(&self) -> Saved {
        let Document { label, setup, look, note, llc_output, bookmark, .. } = self.document.clone();
        let (text, second) = (setup.text.clone(), setup.compare_text.clone());
        let setup = Setup { text: Text::default(), compare_text: Text::default(), ..setup };
        let opening = Opening { setup, goal: self.place(), look, note, llc_output, lesson: bookmark };
        Saved { label, text, second, session: Session { version: Session::VERSION, opening, lesson: None } }
    }

    pub(crate) fn keep(&mut self, among_saved_work: bool) {
        if self.counts.documents == 0 {
            return;
        }
        let saved = Rc::new(self.saved());
        self.effects.push(Effect::Remember(self.tab.shown.clone(), saved.clone()));
        if among_saved_work && saved.label.origin == Origin::Own {
            self.effects.push(Effect::Save(saved));
        }
    }

    pub(crate) fn stored(&mut self, id: &Id) {
        if *id == self.document.label.id {
            self.document.label.replaces.clear();
        }
    }

    /// What is open stays on screen.
    pub(crate) fn delete(&mut self, id: Option<Id>) {
        let label = &mut self.document.label;
        if label.origin == Origin::Own && id.as_ref().is_none_or(|id| *id == label.id) {
            label.origin = Origin::Unsaved;
        }
        self.effects.extend([Effect::Delete(id), Effect::List]);
    }
}
