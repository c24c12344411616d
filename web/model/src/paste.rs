//! Where a paste goes.

use lanescope_protocol::{Pane, Scope, Text};

use crate::{Model, Source, layout};

/// What has the keyboard when something is pasted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// A text field, or the editor with part of its text left unselected.
    Field,
    /// The editor, with all of its text selected.
    WholeSource,
    Changes,
    Elsewhere,
}

impl Model {
    /// If not, the browser inserts the text where the cursor is.
    pub fn takes_paste(&self, focus: Focus) -> bool {
        focus != Focus::Field && self.dialog.is_none()
    }

    pub(crate) fn paste(&mut self, text: Text, focus: Focus) {
        let is_for_llc_output = match focus {
            Focus::Changes => true,
            Focus::Elsewhere => self.document.llc_output.is_empty(),
            Focus::Field | Focus::WholeSource => false,
        };
        match () {
            _ if !self.takes_paste(focus) || text.is_empty() => {}
            _ if is_for_llc_output && self.shows_llc_output() => self.document.llc_output = text,
            _ => self.fetch(Source::Pasted(text)),
        }
    }

    fn shows_llc_output(&self) -> bool {
        self.document.look.changes == Scope::Llc && layout::Arrangement::new(self, &[]).is_open(Pane::Changes)
    }
}
