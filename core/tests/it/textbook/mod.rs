//! The plain notation, and the textbook's algorithms.

mod colouring;
mod copies;
mod notation;
mod practice;

use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input, Timeline};

/// A loop in a function that must preserve `r3`, after the example of precoloured nodes in Appel's book.
const APPEL: &str = "saved = r3; n = r1; step = r2; sum = 0; left = n
    loop: sum = sum + step; left = left - 1; if left > 0 goto loop
    r1 = sum; r3 = saved; return r1, r3";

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
