//! Each file in `tests/coalescer` shows one technique. Its `.out` holds every step's explanation and
//! the intervals that are left. `UPDATE_EXPECT=1 cargo test` rewrites those.

use lanescope_core::analysis::live;
use lanescope_core::bug::Bugs;
use lanescope_core::pass::Settings;

use crate::support::{parse, run_pass};
use crate::transcript::check_folder;

#[test]
fn each_technique_is_applied_and_explained() {
    check_folder("coalescer", |last| {
        live::print(last.machine().unwrap(), last.pass().intervals(), Bugs::default()).unwrap()
    });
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
