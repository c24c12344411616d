//! The plain notation, and the textbook's algorithms.

mod notation;

use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input, Timeline};

fn input(text: &str, flags: &str) -> Input {
    let input = Input::read(text, &Flags::parse(flags).unwrap(), &Embedded).unwrap();
    assert!(!input.document.has_errors(), "{:?}\n{text}", input.document.diagnostics);
    assert_eq!(input.flags.refused, []);
    input
}

/// A run that has passed every check.
fn checked(text: &str, flags: &str) -> Timeline {
    let mut timeline = input(text, flags).timeline(0).unwrap();
    timeline.finish();
    timeline.check(Checking::All);
    assert_eq!(timeline.fault(), None, "{flags}\n{text}");
    let skipped = timeline.findings().iter().find(|it| it.finding.message.starts_with("not run"));
    assert_eq!(skipped, None);
    timeline
}

/// The code on one line.
fn result(text: &str, flags: &str) -> String {
    checked(text, flags).output().text().lines().map(str::trim).collect::<Vec<_>>().join("; ")
}
