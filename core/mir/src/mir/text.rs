//! Text that passes carry through without reading it, held as spans so that a clone copies none.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text {
    start: u32,
    len: u32,
}

impl Text {
    pub const EMPTY: Text = Text { start: 0, len: 0 };

    /// A byte range of the source.
    pub fn of_source(range: Range<usize>) -> Text {
        Text { start: range.start as u32, len: range.len() as u32 }
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// Where `part`, which is a slice of `whole`, lies in it.
pub(super) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The source, and after it the text that passes added.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    source: Arc<String>,
    added: String,
}

impl Texts {
    pub fn new(source: Arc<String>) -> Texts {
        Texts { source, added: String::new() }
    }

    pub fn source(&self) -> &Arc<String> {
        &self.source
    }

    pub fn add(&mut self, text: &str) -> Text {
        let start = self.source.len() + self.added.len();
        self.added.push_str(text);
        Text::of_source(start..start + text.len())
    }

    /// `part` is a slice of what `get` gives for `whole`.
    pub(super) fn part(&self, whole: Text, part: &str) -> Text {
        let start = whole.start + span_in(self.get(whole), part).start as u32;
        Text { start, len: part.len() as u32 }
    }

    pub fn get(&self, text: Text) -> &str {
        let (start, len) = (text.start as usize, text.len as usize);
        match start.checked_sub(self.source.len()) {
            Some(start) => &self.added[start..start + len],
            None => &self.source[start..start + len],
        }
    }
}
