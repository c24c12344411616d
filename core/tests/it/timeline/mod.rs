//! Timelines, on generated functions and on a pass made for the purpose.

mod compare;
mod faults;
mod following;
mod hand_splits;
mod seek;

use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input, Timeline};
use lanescope_testgen::registers::{self, FunctionKind};

const TWO_COPIES: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=register-coalescer
---
name: two
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY %0
    %2:vgpr_32 = COPY %1
    %2:vgpr_32 = V_ADD_U32_e32 1, %2, implicit $exec
    S_ENDPGM 0, implicit %1, implicit %2
...
";

fn read(text: &str, flags: &str) -> Input {
    let input = Input::read(text, &Flags::parse(flags).unwrap(), &Embedded).unwrap();
    assert!(!input.document.has_errors(), "{:?}", input.document.diagnostics);
    input
}

fn finished(text: &str, flags: &str) -> Timeline {
    let mut timeline = read(text, flags).timeline(0).unwrap();
    timeline.finish();
    timeline
}

fn generated(seed: u64, size: usize) -> String {
    registers::function(seed, FunctionKind::Mixed, size).file()
}
