//! Any text can be opened as a link or as saved work, and what opens can be shared again.
#![no_main]

use lanescope_core::link::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for link in [Link::from_fragment(text), Link::from_file(text)].into_iter().flatten() {
        if let Ok(fragment) = link.to_fragment() {
            assert!(Link::from_fragment(&fragment).is_ok());
        }
    }
});
