//! What is wrong with a lesson, and where in its text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::mir::{Diagnostic, Severity};
use crate::sorting::Sorting;

/// So that no text makes the list slow or unreadable.
const MOST: usize = 200;
const MOST_PRINTED_LINES: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistake {
    /// With a warning the lesson still plays as it is written.
    pub diagnostic: Diagnostic,
    /// What the engine printed in place of what the lesson says, if anything.
    pub printed: String,
}

impl Mistake {
    pub fn is_error(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.diagnostic)?;
        self.printed.lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u32,
    pub text: &'a str,
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    text.lines().zip(1..).map(|(text, number)| Line { number, text: text.trim_end() })
}

pub struct Mistakes<'a> {
    pub lines: Vec<Line<'a>>,
    found: Vec<Mistake>,
}

impl<'a> Mistakes<'a> {
    pub fn new(text: &'a str) -> Mistakes<'a> {
        Mistakes { lines: lines(text).collect(), found: Vec::new() }
    }

    /// It points at `words`, on `line` or below it in the same paragraph.
    pub fn error(&mut self, line: u32, words: &str, cause: impl Into<String>) {
        self.refute(line, words, cause, "");
    }

    pub fn warning(&mut self, line: u32, words: &str, cause: impl Into<String>) {
        let (line, column) = self.place(line, words);
        self.add(Diagnostic::warning(line, column, cause), "");
    }

    pub fn refute(&mut self, line: u32, words: &str, cause: impl Into<String>, printed: &str) {
        let (line, column) = self.place(line, words);
        self.add(Diagnostic::error(line, column, cause), printed);
    }

    pub fn add(&mut self, diagnostic: Diagnostic, printed: &str) {
        // Warnings must not crowd out an error.
        let alike = self.found.iter().filter(|known| known.diagnostic.severity == diagnostic.severity);
        if alike.count() < MOST && self.found.iter().all(|known| known.diagnostic != diagnostic) {
            let mut lines: Vec<&str> = printed.trim_end().lines().take(MOST_PRINTED_LINES + 1).collect();
            lines.iter_mut().skip(MOST_PRINTED_LINES).for_each(|more| *more = "…");
            self.found.push(Mistake { diagnostic, printed: lines.join("\n") });
        }
    }

    pub fn sorted(mut self) -> Vec<Mistake> {
        self.found.order_by_key(|it| (it.diagnostic.line, it.diagnostic.column));
        self.found
    }

    fn place(&self, line: u32, words: &str) -> (u32, u32) {
        let below = self.lines.iter().skip(line.saturating_sub(1) as usize);
        let found = below.take_while(|it| !it.text.is_empty()).take(MOST).find_map(|it| {
            let before = &it.text[..it.text.find(words)?];
            Some((it.number, before.chars().count() as u32 + 1))
        });
        found.unwrap_or((line, 1))
    }
}
