//! Each file in `tests/coalescer` shows one technique. Its `.out` holds every step's explanation and
//! the intervals that are left. `UPDATE_EXPECT=1 cargo test` rewrites those.

use lanescope_core::analysis::live;
use lanescope_core::bug::Bugs;
use lanescope_core::mir::print;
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

fn coalesced(body: &str) -> String {
    print::body(&run_pass("register-coalescer", parse(body), &Settings::default()).unwrap())
}

/// LLVM takes `%0.sub1` to be live in `bb.2`, though no def reaches it there.
#[test]
fn a_lane_that_is_live_with_no_def_goes_with_the_copy_that_overlaps_it() {
    let body = "
bb.0:
  S_CBRANCH_SCC1 %bb.3, implicit undef $scc
bb.1:
  undef %0.sub0:sgpr_128 = S_MOV_B32 24
  %1:sgpr_128 = COPY %0
bb.4:
bb.2:
  $sgpr8 = COPY %1.sub1
  %2:sgpr_128 = COPY %0
  S_BRANCH %bb.5
bb.3:
  %0:sgpr_128 = COPY undef %1
bb.5:
  S_NOP 0, implicit %0
  S_ENDPGM 0
";
    let code = coalesced(body);
    assert!(code.contains("$sgpr8 = COPY undef %0.sub1"), "{code}");
}

/// LLVM takes `%0.sub4` to be live in `bb.3`, which the copy that defines it does not reach.
#[test]
fn a_lane_that_is_live_with_no_def_outlasts_an_erased_copy_elsewhere() {
    let body = "
bb.0:
  undef %0.sub1:sgpr_160 = S_MOV_B32 49
bb.1:
  S_CBRANCH_SCC1 %bb.3, implicit undef $scc
bb.2:
  undef %1.sub0:sgpr_160 = S_MOV_B32 %0.sub1
  %0:sgpr_160 = COPY %1
  S_BRANCH %bb.4
bb.3:
  %2:sgpr_160 = COPY %0
  %2.sub4:sgpr_160 = S_MUL_I32 47, %2.sub4
bb.4:
  undef %3.sub1:sgpr_160 = COPY %0.sub4
  S_ENDPGM 0
";
    let code = coalesced(body);
    assert!(code.contains("S_MUL_I32 47, %0.sub4"), "{code}");
}
