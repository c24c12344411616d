//! A lesson's words, in spans. No span is markup: whoever draws one writes it as text.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prose {
    /// Where it starts.
    pub line: u32,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    Text(String),
    Code(String),
    /// From the engine, as the pictures print it.
    Number(String),
    Term {
        text: String,
        /// A position in the lesson's `terms`.
        term: usize,
        /// Whether this is where the reader learns it.
        introduces: bool,
    },
}

impl Span {
    pub fn text(&self) -> &str {
        let (Span::Text(text) | Span::Code(text) | Span::Number(text) | Span::Term { text, .. }) = self;
        text
    }
}

impl Prose {
    /// Code stands between backticks.
    pub fn new(line: u32, text: &str) -> Prose {
        let kinds = [Span::Text, Span::Code].into_iter().cycle();
        let pieces = text.split('`').zip(kinds).filter(|(piece, _)| !piece.is_empty());
        Prose { line, spans: pieces.map(|(piece, kind)| kind(piece.to_owned())).collect() }
    }

    /// Gives each span of plain text to `next`, which finds the first piece of it that is something else.
    pub(super) fn refine(&mut self, mut next: impl FnMut(&str) -> Option<(std::ops::Range<usize>, Span)>) {
        for span in std::mem::take(&mut self.spans) {
            let Span::Text(text) = span else {
                self.spans.push(span);
                continue;
            };
            let mut rest = text.as_str();
            while let Some((place, found)) = next(rest) {
                self.spans.extend([Span::Text(rest[..place.start].to_owned()), found]);
                rest = &rest[place.end..];
            }
            self.spans.push(Span::Text(rest.to_owned()));
        }
        self.spans.retain(|span| !span.text().is_empty());
    }

    /// Replaces each `{{...}}`, or whichever brackets are given. `make` gets it without them and with them.
    pub(super) fn replace(
        &mut self,
        [open, close]: [&str; 2],
        mut make: impl FnMut(&str, &str) -> Option<Span>,
    ) {
        self.refine(|text| {
            let start = text.find(open)?;
            let end = start + text[start..].find(close)? + close.len();
            let whole = &text[start..end];
            let made = make(whole[open.len()..whole.len() - close.len()].trim(), whole);
            Some((start..end, made.unwrap_or_else(|| Span::Text(whole.to_owned()))))
        });
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans.iter().try_for_each(|span| f.write_str(span.text()))
    }
}
