//! From SSA machine code to physical registers, and the wavefront that runs it.

mod allocation;
mod kernels;
mod lowering;
mod pipeline;
mod wavefront;

use lanescope_core::mir::{Function, print};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input, Timeline};

/// The finished and checked run of the text's first function, on gfx900 unless `flags` say otherwise.
fn run(flags: &str, text: &str) -> Timeline {
    let flags =
        Flags::parse(&format!("-mtriple=amdgcn-amd-amdpal -mcpu=gfx900 {flags}")).expect("valid flags");
    let input = Input::read(text, &flags, &Embedded).expect("valid flags");
    assert!(!input.document.has_errors(), "{:#?}", input.document.diagnostics);
    let mut timeline = Timeline::finished(input.code(0).expect("a function"), &input.flags);
    timeline.check_ends(Checking::All);
    timeline
}

fn fault(timeline: &Timeline) -> Option<String> {
    timeline.fault().map(|fault| format!("{}: {}", fault.source, fault.message))
}

fn output(timeline: &Timeline) -> &Function {
    assert_eq!(fault(timeline), None);
    timeline.output().machine().expect("machine code")
}

fn lines(function: &Function) -> Vec<String> {
    function.all_insts().map(|inst| print::inst(function, inst)).collect()
}

fn count(timeline: &Timeline, outcome: &str) -> usize {
    timeline.log().iter().filter(|summary| summary.outcome.name == outcome).count()
}
