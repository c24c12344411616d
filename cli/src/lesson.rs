//! `lanescope run` on a lesson.

use std::fmt::Write;
use std::path::Path;

use annotate_snippets::Level;
use lanescope_core::lesson::{self, Lesson};
use lanescope_core::target::Embedded;

use crate::source::Source;
use crate::{Error, Result, output};

/// Plays the lesson and shows its mistakes. `transcript` is where its pages go.
pub fn check(source: &Source, transcript: Option<&Path>) -> Result {
    let played = lesson::play(&source.text, &Embedded);
    for mistake in &played.mistakes {
        let (found, printed) = (&mistake.diagnostic, &mistake.printed);
        let level = if mistake.is_error() { Level::ERROR } else { Level::WARNING };
        let note = (!printed.is_empty()).then(|| format!("the engine prints\n{printed}"));
        source.show(level, &found.cause, Some((found.line, Some(found.column))), note.as_deref());
    }
    let lesson = played.lesson.ok_or(Error::Reported)?;
    if let Some(path) = transcript {
        output::report(path, &pages(&lesson))?;
    }
    if played.mistakes.iter().any(|mistake| mistake.is_error()) {
        return Err(Error::Reported);
    }
    let count = lesson.pages.len();
    output::tell(&format!("note: no claim failed on {count} page{}", if count == 1 { "" } else { "s" }));
    Ok(())
}

/// As the reader gets them, with the numbers filled in.
fn pages(lesson: &Lesson) -> String {
    let mut text = format!("{}\n", lesson.title);
    for (number, page) in (1..).zip(&lesson.pages) {
        let _ = writeln!(text, "\n{number}. {}", page.title);
        text.extend(page.paragraphs.iter().map(|paragraph| format!("   {paragraph}\n")));
        text.extend(page.question.iter().map(|question| format!("   ? {}\n", question.prompt)));
        for choice in page.question.iter().flat_map(|question| &question.choices) {
            let _ = writeln!(text, "   {} {}", if choice.right { '+' } else { '-' }, choice.text);
            text.extend(choice.why.iter().map(|why| format!("     {why}\n")));
        }
    }
    text
}
