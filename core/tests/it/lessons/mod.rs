//! The lesson format with its checker, and the course that is written in it.

mod course;
mod format;

use lanescope_core::lesson::{self, Lesson};
use lanescope_core::target::Embedded;

/// A lesson that has not even a warning.
fn played(name: &str, text: &str) -> Lesson {
    let played = lesson::play(text, &Embedded);
    let mistakes: Vec<_> = played.mistakes.iter().map(|mistake| format!("{name}:{mistake}")).collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    played.lesson.unwrap()
}
