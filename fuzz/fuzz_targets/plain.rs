//! A program in the plain notation can be allocated in every way, and keeps its values.
#![no_main]

use lanescope_core::paste::Form;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input};

const RUNS: [&str; 5] = [
    "-run-pass=aggressive-coalescing -k=4",
    "-run-pass=briggs-coalescing -k=3",
    "-run-pass=george-coalescing -k=5",
    "-run-pass=iterated-coalescing -k=3",
    "",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let flags = Flags::parse(RUNS[text.len() % RUNS.len()]).unwrap();
    let Ok(input) = Input::read(text, &flags, &Embedded) else { return };
    if input.document.form != Form::Plain || input.document.has_errors() {
        return;
    }
    let Some(mut timeline) = input.timeline(0) else { return };
    timeline.finish();
    timeline.check(Checking::All);
    timeline.output().text();
    // A pass may refuse, as when K is too small.
    if timeline.failure().is_none() {
        assert_eq!(timeline.fault(), None);
    }
});
