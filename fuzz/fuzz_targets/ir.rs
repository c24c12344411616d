//! Any text can be given to the IR and DAG parsers, and the IR that they accept can be printed.
#![no_main]

use lanescope_core::ir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    ir::dag::parse(text);
    if let Ok(module) = ir::parse(text) {
        ir::print::module(&module);
    }
});
