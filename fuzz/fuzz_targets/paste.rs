//! Any text can be read, printed and compared with its intervals.
#![no_main]

use lanescope_core::mir::print;
use lanescope_core::paste::{self, Options};
use lanescope_core::target::Embedded;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let document = paste::read(&paste::decode(bytes), &Options::default(), &Embedded);
    print::module(&document.module);
    document.module.functions.iter().for_each(|function| drop(print::standalone(function)));
    for given in &document.given {
        let _ = given.differences(&document.module.functions[given.function]);
    }
});
