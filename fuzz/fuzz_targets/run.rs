//! Any text, be it a log or a test with its `RUN:` line, can be run, checked, explained and reported on.
#![no_main]

use lanescope_core::compile::Report;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(input) = Input::read(text, &Flags::default(), &Embedded) else { return };
    if input.document.has_errors() {
        return;
    }
    let Some(mut timeline) = input.timeline(0) else { return };
    timeline.finish();
    timeline.check(Checking::All);
    timeline.seek(text.len() % (timeline.last_step() + 1));
    timeline.explanation();
    timeline.after().text();
    Report::of(&mut timeline);
});
