//! The input file, and messages that point into it.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use lanescope_core::mir::Severity;
use lanescope_core::paste;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

use crate::{Error, Result, output, threads};

/// After so many of a kind, the others are only counted.
const MOST_SHOWN: usize = 20;
const LINES_PER_PAGE: usize = 1024;

pub struct Source {
    pub name: String,
    pub text: Arc<String>,
    /// Spares each message a search from the top of a large file.
    page_starts: OnceLock<Vec<usize>>,
}

/// A line from 1, and perhaps a column from 1 in characters.
pub type Place = (u32, Option<u32>);

impl Source {
    /// Reads a file, or for `-` standard input.
    pub fn load(path: &Path) -> Result<Source> {
        let (name, bytes) = read_bytes(path)?;
        Ok(Source::of_bytes(name, bytes))
    }

    pub fn of_bytes(name: String, bytes: Vec<u8>) -> Source {
        let text = match String::from_utf8(bytes) {
            // With no byte order mark to act on, the buffer itself can be kept.
            Ok(text) if !text.starts_with('\u{feff}') => text,
            Ok(marked) => paste::decode(marked.as_bytes()).into_owned(),
            Err(other) => paste::decode(other.as_bytes()).into_owned(),
        };
        Source { name, text: Arc::new(text), page_starts: OnceLock::new() }
    }

    pub fn read(&self, flags: &Flags) -> Result<Input> {
        Ok(Input::read_with(
            &self.text,
            flags,
            |file, notes| file.read_spread(threads::largest_first, notes),
            &Embedded,
        )?)
    }

    /// Shows what the reader had to say about `input`. Fails if any of it is an error.
    pub fn report(&self, input: &Input, flags: &Flags) -> Result {
        let document = &input.document;
        if let (Some(at), None, count @ 2..) = (input.run_line, flags.run_line, document.run_lines.len()) {
            let (name, line) = (&self.name, document.run_lines[at].line);
            output::tell(&format!(
                "note: {name}:{line}: Followed RUN line 1 of {count}; --run-line=N takes another"
            ));
        }
        for repair in &document.repairs {
            let times = if repair.count > 1 { format!(" ({} times)", repair.count) } else { String::new() };
            output::tell(&format!("note: {}:{}: {}{times}", self.name, repair.line, repair.what));
        }
        if let rest @ 1.. = document.unlisted.repairs {
            output::tell(&format!("note: and {rest} more kinds of repair"));
        }
        if let Some(offer) = document.offered_bugs(flags.settings.bugs) {
            let switches: String = offer.bugs.iter().map(|bug| format!(" --bug={}", bug.name())).collect();
            output::tell(&format!(
                "note: {}:{}: To see what this test shows, add{switches}",
                self.name, offer.line
            ));
        }
        for (severity, level, unlisted) in [
            (Severity::Warning, Level::WARNING, document.unlisted.warnings),
            (Severity::Error, Level::ERROR, document.unlisted.errors),
        ] {
            let mut diagnostics = document.diagnostics.iter().filter(|found| found.severity == severity);
            for found in diagnostics.by_ref().take(MOST_SHOWN) {
                self.show(level.clone(), &found.cause, Some((found.line, Some(found.column))), None);
            }
            if let rest @ 1.. = diagnostics.count() + unlisted {
                output::tell(&format!("note: and {rest} more"));
            }
        }
        if document.has_errors() { Err(Error::Reported) } else { Ok(()) }
    }

    /// Fails if a flag is refused: as a wrong call if it was typed, and as bad input if the text has it.
    pub fn require_runnable(&self, input: &Input) -> Result {
        let refused = &input.flags.refused;
        if let Some(typed) = refused.iter().find(|refusal| refusal.line.is_none()) {
            return Err(Error::Usage(typed.to_string()));
        }
        let advice = "flags that name both the triple and the passes take the place of the RUN line";
        for refusal in refused.iter().take(MOST_SHOWN) {
            self.show(
                Level::ERROR,
                &refusal.to_string(),
                refusal.line.map(|line| (line, None)),
                Some(advice),
            );
        }
        if refused.is_empty() { Ok(()) } else { Err(Error::Reported) }
    }

    /// The position of the function called `name`, or else of the first.
    pub fn choose(&self, input: &Input, name: Option<&str>) -> Result<usize> {
        match name {
            _ if input.count() == 0 => Err(Error::Failed(format!("{} holds no function", self.name))),
            None => Ok(0),
            Some(name) => {
                input.position(name).ok_or_else(|| no_such_function(&self.name, name, &input.labels()))
            }
        }
    }

    fn line(&self, index: usize) -> Option<&str> {
        let page_starts = self.page_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(later).step_by(LINES_PER_PAGE).collect()
        });
        self.text[*page_starts.get(index / LINES_PER_PAGE)?..].lines().nth(index % LINES_PER_PAGE)
    }

    pub fn show(&self, level: Level<'_>, message: &str, place: Option<Place>, footnote: Option<&str>) {
        output::tell_styled(&self.message(level, message, place, footnote));
    }

    /// For `output::tell_styled`.
    pub fn message(
        &self,
        level: Level<'_>,
        message: &str,
        place: Option<Place>,
        footnote: Option<&str>,
    ) -> String {
        let snippet = place.and_then(|(number, column)| {
            let line = self.line((number as usize).checked_sub(1)?)?;
            // One character for one, so that the column holds.
            let line = line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
            let start = line.len() - line.trim_start().len();
            let span = column.map_or(start..line.len(), |column| word_at(&line, column));
            let snippet = Snippet::source(line).path(output::visible(&self.name)).line_start(number as usize);
            Some(snippet.annotation(AnnotationKind::Primary.span(span)))
        });
        let group = Group::with_title(level.primary_title(output::visible(message))).elements(snippet);
        let group = group.elements(footnote.map(|note| Level::NOTE.message(output::visible(note))));
        let is_styled = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let renderer = if is_styled { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The name of a file, or for `-` of standard input, and its content.
pub fn read_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    let is_stdin = output::is_standard_stream(path);
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let read = if is_stdin {
        read_bounded(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_bounded(&file, file.metadata()?.len()))
    };
    let bytes = read.map_err(|error| Error::Failed(format!("cannot read {name}: {error}")))?;
    Ok((name, bytes))
}

pub fn no_such_function(file: &str, name: &str, names: &[impl Borrow<str>]) -> Error {
    let more = match names.len().saturating_sub(MOST_SHOWN) {
        0 => String::new(),
        rest => format!(" and {rest} more"),
    };
    let known = names[..names.len().min(MOST_SHOWN)].join(", ");
    Error::Usage(format!("{file} has no function `{name}`; it has {known}{more}"))
}

fn word_at(line: &str, column: u32) -> std::ops::Range<usize> {
    let start = line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at);
    start..line[start..].find([' ', ',']).map_or(line.len(), |length| start + length)
}

fn read_bounded(mut from: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.by_ref().take(1 << 16).read_to_end(&mut bytes)?;
    let limit = paste::limits(&bytes).0 as u64;
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_large());
    }
    bytes.try_reserve_exact((expected as usize + 1).saturating_sub(bytes.len()))?;
    from.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_on_every_page() {
        let text: String = (0..2 * LINES_PER_PAGE).map(|index| format!("{index}\r\n")).collect();
        let source = Source::of_bytes(String::new(), text.clone().into_bytes());
        assert!((0..).map_while(|index| source.line(index)).eq(text.lines()));
    }
}
