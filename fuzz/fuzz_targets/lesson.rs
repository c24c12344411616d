//! Any text can be played as a lesson, and each of its mistakes has a line in it.
#![no_main]

use lanescope_core::lesson;
use lanescope_core::target::Embedded;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines = text.split(['\n', '\r']).count();
    for mistake in lesson::play(text, &Embedded).mistakes {
        assert!(mistake.diagnostic.line as usize <= lines, "{mistake:?}");
    }
});
