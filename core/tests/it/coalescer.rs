//! Each file in `tests/coalescer` shows one technique. Its `.out` holds every step's explanation and
//! the intervals that are left. `UPDATE_EXPECT=1 cargo test` rewrites those.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use expect_test::expect_file;
use lanescope_core::analysis::live;
use lanescope_core::pass::Settings;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input};

use crate::support::{parse, run_pass};

fn transcript(text: &str) -> String {
    let input = Input::read(text, &Flags::default(), &Embedded).unwrap();
    let mut timeline = input.timeline(0).unwrap();
    timeline.finish();
    timeline.check(Checking::All);
    assert_eq!(timeline.fault(), None, "{text}");
    let mut out = String::new();
    for step in 1..=timeline.last_step() {
        timeline.seek(step);
        write!(out, "{step}: {}", timeline.explanation()).unwrap();
    }
    let last = timeline.output();
    out + "\n" + &live::print(last.machine().unwrap(), last.pass().intervals(), Default::default()).unwrap()
}

#[test]
fn each_technique_is_applied_and_explained() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/coalescer");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "mir")).collect();
    assert!(!inputs.is_empty());
    for path in inputs {
        expect_file![path.with_extension("out")].assert_eq(&transcript(&fs::read_to_string(&path).unwrap()));
    }
}

fn failure(body: &str) -> String {
    run_pass("register-coalescer", parse(body), &Settings::default()).err().expect("the pass stops").message
}

#[test]
fn a_use_with_no_def_is_named() {
    assert_eq!(
        failure("bb.0:\n  %1:vgpr_32 = COPY %0:vgpr_32\n"),
        "`%0` is read at 16r, but no def of it reaches there"
    );
}

#[test]
fn a_phi_asks_for_the_earlier_passes() {
    let body = "bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\nbb.1:\n  %1:vgpr_32 = PHI %0, %bb.0\n";
    assert!(failure(body).contains("phi-node-elimination"));
}

#[test]
fn a_copy_of_an_unknown_class_is_not_guessed_at() {
    let body = "bb.0:\n  %0:no_such_class = IMPLICIT_DEF\n  %1:vgpr_32 = COPY %0\n";
    assert!(failure(body).contains("register class of `%0`"));
}
