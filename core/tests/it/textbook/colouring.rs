use std::collections::BTreeSet;
use std::fmt::Write;

use expect_test::expect_file;
use lanescope_core::mir::{Reg, VReg};
use lanescope_core::pass::colouring::{Decision, Graph, Standing};
use lanescope_core::pass::{self, Detail};
use lanescope_core::tables::Tables;
use lanescope_core::timeline::{Checking, Timeline, Verdict};
use lanescope_testgen::plain::{graph, program, ssa_program};
use lanescope_testgen::registers::{self, FunctionKind};

use super::{APPEL, checked, input, result};

const STRATEGIES: [&str; 4] = ["aggressive", "briggs", "george", "iterated"];

fn flags(strategy: &str, k: u64) -> String {
    format!("-run-pass={strategy}-coalescing -k={k}")
}

fn outcomes(timeline: &Timeline) -> Vec<&'static str> {
    timeline.log().iter().map(|step| step.outcome.name).collect()
}

#[test]
fn each_step_is_explained() {
    let (mut timeline, mut out) = (checked(APPEL, &flags("iterated", 3)), String::new());
    for step in 1..=timeline.last_step() {
        timeline.seek(step);
        let _ = write!(out, "{step}: {}", timeline.explanation());
    }
    expect_file!["../../colouring/callee_saved.out"].assert_eq(&(out + "\n" + &timeline.output().text()));
    assert_eq!(timeline.verdict(), Verdict::Textbook);
}

#[test]
fn a_copy_does_not_make_its_ends_interfere_but_a_later_def_does() {
    assert_eq!(result("input a\nb = a\nreturn a, b", &flags("aggressive", 2)), "input r1; return r1, r1");
    let changed = checked("input a\nb = a\na = a + 1\nreturn a, b", &flags("aggressive", 2));
    assert!(outcomes(&changed).contains(&"interferes"));
}

/// The graph is the path `a - x - y - b`, which the copy between `a` and `b` would close to a triangle.
#[test]
fn only_an_aggressive_join_makes_a_spill() {
    let text = "input a, x\nuse a\ninput y\nuse x\ninput b\nuse y\na = b\nreturn a";
    let spills =
        STRATEGIES.map(|strategy| outcomes(&checked(text, &flags(strategy, 2))).contains(&"spilled"));
    assert_eq!(spills, [true, false, false, false]);
    assert!(outcomes(&checked(text, &flags("iterated", 2))).contains(&"frozen"));
}

#[test]
fn what_cannot_be_coloured_is_refused_by_name() {
    let failure = |text: &str, flags: &str| {
        let mut timeline = input(text, flags).timeline(0).unwrap();
        timeline.finish();
        timeline.failure().unwrap().message.clone()
    };
    assert!(
        failure("input a\ninput b\nc = a + b\nreturn c", &flags("briggs", 1)).contains("more than K = 1")
    );
    assert!(failure("p = (a, b)\nreturn p", &flags("briggs", 1)).contains("`pair`, which has no register"));
    let systemz = flags("briggs", 4) + " -mtriple=s390x";
    assert!(failure("bb.0:\n  %0:gr64bit = COPY $r2d", &systemz).contains("modelled for AMDGPU"));
}

/// By trying every set of nodes: is there one in which each node's neighbours can take all its colours?
fn simplifies(graph: &Graph) -> bool {
    let nodes: Vec<VReg> = graph.with_standing(Standing::InGraph).collect();
    let taken = |reg: VReg, by: VReg| {
        let own = &graph.palette(reg).colours;
        let overlaps =
            |&theirs: &_| own.iter().filter(|&&it| Tables::plain().regs_overlap(it, theirs)).count();
        graph.palette(by).colours.iter().map(overlaps).max().unwrap()
    };
    let weigh = |reg, by: VReg| graph.edge(Reg::from(reg), by.into()).map_or(0, |_| taken(reg, by));
    let weights: Vec<Vec<usize>> =
        nodes.iter().map(|&reg| nodes.iter().map(|&by| weigh(reg, by)).collect()).collect();
    let is_free = |reg: VReg, colour: Reg| graph.edge(reg.into(), colour).is_none();
    let room = |&reg: &VReg| graph.palette(reg).colours.iter().filter(|&&it| is_free(reg, it.into())).count();
    let room: Vec<usize> = nodes.iter().map(room).collect();
    let count = nodes.len();
    !(1..1u32 << count).any(|set| {
        let members = || (0..count).filter(move |node| set >> node & 1 != 0);
        members().all(|node| members().map(|other| weights[node][other]).sum::<usize>() >= room[node])
    })
}

#[test]
fn a_conservative_join_never_makes_a_graph_that_simplified_stop_simplifying() {
    for strategy in STRATEGIES {
        let (mut joins, mut harmful) = (0, 0);
        for seed in 0..1000 {
            let k = 2 + seed % 2 * 2 + seed / 2 % 2;
            let input = input(&graph(seed, k as usize), &flags(strategy, k));
            let mut code = input.code(0).unwrap();
            for kind in input.flags.passes() {
                let mut pass = kind.begin(code, &input.flags.settings).unwrap();
                let mut was_simple = pass.colouring().is_some_and(|round| simplifies(&round.graph));
                while let Some(step) = pass.step(Detail::Full).unwrap() {
                    let Some(pass::Decision::Colouring(decision)) = step.decision else { continue };
                    let is_simple = simplifies(&pass.colouring().unwrap().graph);
                    let is_join = decision.outcome() == &Decision::JOINED;
                    joins += usize::from(is_join && was_simple);
                    harmful += usize::from(was_simple && !is_simple);
                    // The pass is stuck just when brute force says so.
                    assert!(
                        !(was_simple && matches!(*decision, Decision::MaySpill(..))),
                        "{strategy} {seed}"
                    );
                    was_simple = is_simple;
                    if matches!(*decision, Decision::Coloured(..) | Decision::Spilled(_)) {
                        break;
                    }
                }
                code = pass.into_code();
            }
        }
        println!("{strategy}: {harmful} of {joins} joins");
        assert!(
            joins > 500 && (harmful > 0) == (strategy == "aggressive"),
            "{strategy}: {harmful} of {joins}"
        );
    }
}

#[test]
fn every_use_keeps_its_value_in_generated_programs() {
    let mut seen = BTreeSet::new();
    for seed in 0..80 {
        for (text, strategy) in
            [program(seed, 30), ssa_program(seed, 4)].iter().flat_map(|it| STRATEGIES.map(|by| (it, by)))
        {
            let k = 4 - (seed + 1) % 2 * (seed / 2 % 3);
            let timeline = checked(text, &flags(strategy, k));
            let code = timeline.output().machine().unwrap();
            let mut regs = code.all_insts().flat_map(|inst| code.reg_operands(inst));
            let is_allowed = |reg| Tables::plain().units(reg).all(|unit| u64::from(unit.0) < k);
            assert!(regs.all(|it| it.reg.phys().is_some_and(is_allowed)), "{strategy}\n{text}");
            seen.extend(outcomes(&timeline));
        }
    }
    for outcome in ["interferes", "too risky", "not joinable", "frozen", "may spill", "spilled", "spill code"]
    {
        assert!(seen.contains(outcome), "{outcome}");
    }
}

#[test]
fn every_use_keeps_its_value_on_real_targets() {
    let tuples = (0..12).map(|seed| registers::function(seed, FunctionKind::Mixed, 40));
    let others = (0..80).map(registers::tabled::sample);
    let others =
        others.filter(|case| ["=aarch64", "=riscv", "=x86_64"].iter().any(|it| case.flags.contains(it)));
    let (mut done, mut spilled) = (0, 0);
    for (case, seed) in tuples.chain(others).zip(0..) {
        let target = case.flags.split_once(" -run-pass").unwrap().0;
        let k = if target.contains("amdgcn") { 48 } else { 3 + seed % 4 };
        let mut input =
            input(&case.document, &format!("{target} {}", flags(STRATEGIES[seed as usize % 4], k)));
        input.document.module.functions[0]
            .header_mut()
            .set("machineFunctionInfo.stackPtrOffsetReg", "$sgpr32");
        let mut timeline = input.timeline(0).unwrap();
        timeline.finish();
        timeline.check_ends(Checking::All);
        if timeline.failure().is_none() {
            assert_eq!(timeline.fault(), None, "{}\n{}", input.flags, case.document);
            done += 1;
            spilled += usize::from(outcomes(&timeline).contains(&"spilled"));
        }
    }
    assert!(done >= 20 && spilled >= 5, "{done} done, {spilled} with spills");
}
