//! Live intervals on their own: building them, and shrinking the odd ranges that a join can leave.

use lanescope_core::analysis::live::{LiveFunction, LiveIntervals, Segment, Value};
use lanescope_core::analysis::slots::Slot;
use lanescope_core::bug::Bugs;
use lanescope_core::mir::VReg;

use crate::support::parse;

const TWO_DEFS: &str = "bb.0:
  %0:sreg_32 = S_MOV_B32 1
  S_CBRANCH_EXECZ %bb.2, implicit $exec
bb.1:
  S_NOP 0
  %0:sreg_32 = S_MOV_B32 2
bb.2:
  S_NOP 0, implicit %0
";

const ONE_DEF: &str = "bb.0:
  %0:sreg_32 = S_MOV_B32 1
bb.1:
  S_NOP 0
bb.2:
  S_NOP 0
  S_NOP 0, implicit %0
";

/// Gives `%0` these segments in place of its own, and shrinks it.
fn shrunk(body: &str, segments: &[(u32, u32, u32)]) -> String {
    let (mut code, reg) = (LiveFunction::new(parse(body), Bugs::default()).ok().unwrap(), VReg::from_u32(0));
    let segment =
        |&(start, end, value)| Segment { start: Slot(start), end: Slot(end), value: Value::from_u32(value) };
    code.interval_mut(reg).main.segments = segments.iter().map(segment).collect();
    code.shrink(reg, &mut Vec::new());
    code.interval(reg).to_string()
}

#[test]
fn two_values_meet_in_a_phi() {
    let live = LiveIntervals::compute(&parse(TWO_DEFS), Bugs::default()).unwrap();
    let expected = "[16r,48B:1)[80r,96B:0)[96B,112r:2) 0@80r 1@16r 2@96B-phi";
    assert_eq!(live.of(VReg::from_u32(0)).to_string(), expected);
}

#[test]
fn shrinking_fills_a_gap_before_a_read() {
    assert_eq!(shrunk(ONE_DEF, &[(18, 64, 0), (82, 98, 0)]), "[16r,96r:0) 0@16r");
}

#[test]
fn shrinking_drops_what_precedes_a_def() {
    let shrunk = shrunk(TWO_DEFS, &[(18, 48, 1), (48, 96, 0), (96, 114, 2)]);
    assert_eq!(shrunk, "[16r,48B:1)[80r,96B:0)[96B,112r:2) 0@80r 1@16r 2@96B-phi");
}

#[test]
fn shrinking_puts_the_needed_value_in_a_block_that_it_passes_through() {
    let body =
        format!("{ONE_DEF}  %0:sreg_32 = S_ADD_U32 %0, 1, implicit-def $scc\n  S_NOP 0, implicit %0\n");
    let shrunk = shrunk(&body, &[(18, 32, 1), (32, 64, 0), (64, 114, 1), (114, 130, 0)]);
    assert_eq!(shrunk, "[16r,112r:1)[112r,128r:0) 0@112r 1@16r");
}
