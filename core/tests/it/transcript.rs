//! File tests: beside each `.mir`, a `.out` holds every step's explanation and what is left at the end.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use expect_test::expect_file;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input, State};

/// Runs each file of `tests/FOLDER` by its `RUN:` line, with every check on.
pub fn check_folder(folder: &str, ending: impl Fn(&State) -> String) {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder));
    let paths = entries.expect("the folder exists").flatten().map(|entry| entry.path());
    let inputs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "mir")).collect();
    assert!(!inputs.is_empty());
    for path in inputs {
        let text = fs::read_to_string(&path).expect("the file is text");
        let input = Input::read(&text, &Flags::default(), &Embedded).expect("the RUN line is valid");
        let mut timeline = input.timeline(0).expect("the file has a function");
        timeline.finish();
        timeline.check(Checking::All);
        assert_eq!(timeline.fault(), None, "{text}");
        let mut out = String::new();
        for step in 1..=timeline.last_step() {
            timeline.seek(step);
            let _ = write!(out, "{step}: {}", timeline.explanation());
        }
        expect_file![path.with_extension("out")].assert_eq(&(out + "\n" + &ending(timeline.output())));
    }
}
