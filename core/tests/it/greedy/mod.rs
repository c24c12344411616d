//! The greedy allocator. Each file in `tests/greedy` shows one kind of decision, and ends as `llc-22` ends it.

mod generated;
mod pipeline;

use lanescope_core::check::{self, Freedom, Pairing};
use lanescope_core::link::Link;
use lanescope_core::mir::print;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Against, Checking, Timeline};

use crate::runs::{find, read, run};
use crate::transcript::check_folder;

const EVICTION: &str = include_str!("../../greedy/evict-spill.mir");

#[test]
fn each_case_is_allocated_and_explained() {
    check_folder("greedy", |last| print::body(last.machine().unwrap()));
}

#[test]
fn why_leads_from_a_reload_to_the_spill_and_on_to_the_eviction() {
    let mut timeline = run(EVICTION, "");
    timeline.seek(usize::MAX);
    let reload = find(timeline.after().machine().unwrap(), "LD %stack.0");
    for outcome in ["spilled", "deferred", "evicts"] {
        timeline.seek(timeline.why_selected(None, Some(reload)).unwrap());
        assert_eq!(timeline.summary().unwrap().outcome.name, outcome);
    }
}

#[test]
fn why_leads_from_a_copy_that_stays_to_the_assignment_that_missed_the_hint() {
    let text = "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  $edi = MOV32ri 1\n  RET 0, implicit %0, implicit $edi\n";
    let mut timeline = run(text, "-mtriple=x86_64 -run-pass=regalloc");
    timeline.seek(timeline.last_step() - 1);
    let copy = find(timeline.after().machine().unwrap(), "COPY");
    for outcome in ["copy stays", "assigned"] {
        timeline.seek(timeline.why_selected(None, Some(copy)).unwrap());
        assert_eq!(timeline.summary().unwrap().outcome.name, outcome);
    }
}

#[test]
fn a_dump_runs_the_pass_that_its_title_puts_next() {
    let passes = |title: &str, def: &str| {
        let text = format!(
            "# *** IR Dump {title} ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\nbb.0:\n  \
             {def} = MOV32ri 1\n  RET 0\n\n# End machine code for function f.\n"
        );
        // A pass that runs twice is printed twice.
        let copies = if title.contains('(') { 2 } else { 1 };
        Vec::from_iter(read(&text.repeat(copies), "-mtriple=x86_64").flags.passes().map(|kind| kind.name))
    };
    assert_eq!(passes("Before Greedy Register Allocator (greedy)", "%0:gr32"), ["greedy", "virtregrewriter"]);
    assert_eq!(passes("Before Machine Copy Propagation Pass (machine-cp)", "$eax"), ["machine-cp"]);
    assert_eq!(passes("Before Register Coalescer", "%0:gr32"), ["register-coalescer"]);
}

#[test]
fn a_split_by_hand_knows_the_step_that_will_make_it() {
    let text = "bb.0:\n  %0:gr32 = MOV32ri 1\n  %1:gr32 = MOV32ri 2\n  NOOP implicit %0\n  NOOP implicit %1\n  \
                RET 0, implicit %0, implicit %1\n";
    let flags = "-mtriple=x86_64 -run-pass=regalloc";
    for (other, step) in [("%0@48", 2), ("%0@80", 1)] {
        let timeline = run(text, &format!("{flags} -split={other}"));
        let function = timeline.after().machine().unwrap();
        let reg = function.reg_finder()("%1").unwrap();
        let split = timeline.hand_split(reg.vreg().unwrap(), find(function, "NOOP implicit %1")).unwrap();
        assert_eq!(split.step, Some(step));
        let cut = run(text, &format!("{flags} -split={}", split.value));
        assert_eq!(cut.summary_of(step).unwrap().regs[0], reg);
    }
}

#[test]
fn why_on_a_physical_register_leads_to_the_step_that_put_the_value_there() {
    let headline = |text: &str, reg: &str, at: &str| {
        let mut timeline = run(text, "");
        timeline.seek(usize::MAX);
        let function = timeline.after().machine().unwrap();
        let (reg, inst) = (function.reg_finder()(reg), find(function, at));
        timeline.seek(timeline.why_selected(reg, Some(inst)).unwrap());
        timeline.explanation().headline.clone()
    };
    assert!(headline(EVICTION, "$x10", "LW $x2, 8").starts_with("`%2` evicts `%0`"));
    assert!(
        headline(EVICTION, "$x11", "LW $x2, 8").starts_with("`%1` gets `$x11`"),
        "it is only live across"
    );
    let moved = headline(include_str!("../../greedy/last-chance.mir"), "$ecx", "NOOP");
    assert!(moved.starts_with("`%2` gets `$edx` by last-chance"), "{moved}");
}

#[test]
fn running_out_of_registers_shows_every_holder() {
    let regs = |format: &dyn Fn(usize) -> String| (0..31).map(format).collect::<String>();
    let (defs, uses) =
        (regs(&|n| format!(", implicit-def %{n}:vgpr_32")), regs(&|n| format!(", implicit %{n}")));
    let text = format!("bb.0:\n  S_NOP 0{defs}\n  S_ENDPGM 0{uses}\n");
    let mut timeline = run(&text, "-mtriple=amdgcn -mcpu=gfx900 -run-pass=regalloc -stress-regalloc=30");
    assert!(timeline.failure().unwrap().message.starts_with("ran out of registers"));
    let holders = |timeline: &Timeline| timeline.explanation().to_string().matches("held by").count();
    timeline.seek(timeline.last_step());
    assert_eq!(holders(&timeline), 30, "on the failed step itself");
    let budget = &timeline.explanation().parts[0].lines[0].text;
    assert_eq!(budget, "With `-stress-regalloc=30`, its class has 30 to hand out.");
    timeline.seek(timeline.last_step() - 1);
    assert!(timeline.explanation().headline.starts_with("Out of registers"));
    assert_eq!(holders(&timeline), 30);
    timeline.seek(30);
    assert_eq!(holders(&timeline), 10, "any other step folds them");
    assert!(timeline.explanation().to_string().contains("19 more are no better.\n    `$vgpr29`: free."));
}

#[test]
fn another_target_is_refused_by_name() {
    let timeline =
        run("bb.0:\n  %0:gr64bit = LGHI 1\n  Return implicit %0\n", "-mtriple=s390x -run-pass=regalloc");
    assert!(timeline.failure().unwrap().message.contains("and not for `"));
}

/// Nothing reads `sub1` after the first `S_NOP`. In 2016 the later def of `sub2` counted as a read of it.
#[test]
fn a_split_copies_a_dead_lane_if_a_subregister_def_reads() {
    let text = include_str!("../../greedy/lanes.mir").replace(
        "S_NOP 0, implicit %0.sub3",
        "%0.sub2:vreg_128 = V_MOV_B32_e32 0, implicit $exec\n    S_NOP 0, implicit %0.sub2",
    );
    let first_cut = |flags| {
        let mut timeline = run(&text, flags);
        timeline.seek(2);
        assert_eq!(timeline.summary().unwrap().outcome.name, "split");
        let parts = &timeline.explanation().parts;
        parts.iter().find(|part| part.title == "At the cuts").unwrap().lines[0].text.clone()
    };
    let (sound, buggy) = (first_cut(""), first_cut("--bug subreg-def-reads"));
    assert!(sound.contains(".sub0`") && buggy.contains("sub0_sub1"), "{sound}\n{buggy}");
}

#[test]
fn the_value_check_runs_from_before_greedy_to_after_the_rewriter() {
    let mut timeline = run(EVICTION, "");
    timeline.check(Checking::All);
    assert_eq!(timeline.findings(), []);
    let mut broken = timeline.output().machine().unwrap().clone();
    let (first, second) = (find(&broken, "LW $x2, 4"), find(&broken, "LW $x2, 8"));
    broken.operands_mut(second)[0] = broken.operands(first)[0];
    let findings =
        check::registers(timeline.input().machine().unwrap(), &broken, Freedom::Allocation, Pairing::ById);
    assert!(findings.iter().any(|found| found.is_error() && found.check == "values"), "{findings:?}");
}

/// The successor reads `$vgpr1` only as a lane that is undefined on this path.
#[test]
fn a_killed_source_of_a_copy_holds_nothing_afterwards() {
    let text = "bb.0:
      renamable $vgpr0 = V_MOV_B32_e32 0, implicit $exec
      renamable $vgpr1 = V_MOV_B32_e32 1, implicit $exec
      renamable $vgpr3 = COPY killed renamable $vgpr1
      S_BRANCH %bb.1
    bb.1:
      liveins: $vgpr0_vgpr1, $vgpr3
      S_ENDPGM 0, implicit $vgpr0_vgpr1, implicit $vgpr3";
    let mut timeline = run(text, "-mtriple=amdgcn -mcpu=gfx900 -run-pass=machine-cp");
    timeline.check(Checking::All);
    assert!(!timeline.output().text().contains("COPY"));
    assert_eq!(timeline.fault(), None);
}

#[test]
fn a_link_to_the_old_allocator_opens_on_the_nearest_step() {
    let link = Link::from_fragment(include_str!("../links/1-regalloc.txt")).unwrap();
    let mut timeline = run(&link.input, &link.flags);
    let found = timeline.find_step(link.step.as_ref().unwrap());
    timeline.seek(found.step);
    assert_eq!((timeline.failure(), found.exact), (None, false));
    assert!(timeline.explanation().headline.starts_with("`%1` gets `$vgpr0`"));
}

#[test]
fn debug_values_do_not_count_against_an_allocation() {
    let text = "bb.0:\n  %0:gr32 = MOV32ri 1\n  $eax = COPY %0\n  RET 0, $eax\n";
    let flags = "-mtriple=x86_64 -run-pass=regalloc";
    let (input, timeline) = (read(text, flags), run(text, flags));
    let agrees = |middle: &str| {
        let theirs = format!("bb.0:\n  renamable $eax = MOV32ri 1\n  {middle}\n  RET 0, $eax\n");
        let against = Against::new(text.to_owned().into(), &input.flags, theirs.into(), &Embedded).unwrap();
        against.diff(&timeline, 0, 0, 10).unwrap().is_empty()
    };
    assert!(agrees("DBG_VALUE $eax, $noreg"));
    assert!(!agrees("NOOP"));
}
