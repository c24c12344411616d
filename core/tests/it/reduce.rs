//! The reducer keeps each kind of failure, and its result is valid and small.

use lanescope_core::bug::Bug;
use lanescope_core::check::{self, State};
use lanescope_core::mir::print;
use lanescope_core::pass::CodeRef;
use lanescope_core::reduce::{Goal, Reducer};
use lanescope_core::timeline::{BugTrial, Checking, Input};
use lanescope_testgen::branches;
use lanescope_testgen::registers::{self, FunctionKind};

use crate::runs::{read, run};
use crate::support::parse;

fn reducer(input: &Input, goal: &Goal) -> Reducer<'static> {
    Reducer::new(&input.document.module.functions, &input.flags, goal).unwrap()
}

fn assert_valid(text: &str) {
    assert_eq!(check::verify(State::bare(CodeRef::Machine(&parse(text)))), [], "{text}");
}

fn fails_only_under(text: &str, bug: Bug) -> bool {
    let input = read(text, "");
    BugTrial::new(input.code(0).unwrap(), &input.flags).effect(bug).fault.is_some()
}

#[test]
fn a_failure_among_hundreds_of_instructions_comes_down_to_a_dozen() {
    let mut reducer = reducer(&read(&registers::sample(1067).file(), "--bug undef-lane-chain"), &Goal::Fault);
    reducer.finish();
    let (progress, best) = (reducer.progress(), reducer.best());
    assert!(
        progress.done && progress.input.instructions > 150 && progress.best.instructions <= 12,
        "{progress}\n{best}"
    );
    assert_valid(&best);
    assert!(fails_only_under(&best, Bug::UndefLaneChain), "{best}");
}

#[test]
fn it_can_be_left_after_any_step() {
    let mut reducer = reducer(&read(&registers::sample(2).file(), "--bug subreg-def-reads"), &Goal::Fault);
    let mut last = String::new();
    while !reducer.step() {
        if reducer.best() != last {
            last = reducer.best();
            assert_valid(&last);
            assert!(fails_only_under(&last, Bug::SubregDefReads), "{last}");
        }
    }
    assert!(reducer.progress().best.instructions <= 4, "{last}");
}

#[test]
fn a_difference_between_switches_is_kept() {
    let bug = Bug::FallthroughExplicitBranch;
    let text =
        (0..).map(|seed| branches::sample(seed).file()).find(|text| fails_only_under(text, bug)).unwrap();
    let mut reducer = reducer(&read(&text, ""), &Goal::Difference(vec![bug]));
    reducer.finish();
    let (progress, best) = (reducer.progress(), read(&reducer.best(), ""));
    assert!(progress.best.instructions * 2 <= progress.input.instructions, "{progress}");
    assert!(BugTrial::new(best.code(0).unwrap(), &best.flags).effect(bug).changes_output);
}

#[test]
fn the_refusal_of_the_chosen_copy_is_kept() {
    let input = read(&registers::function(1, FunctionKind::Mixed, 80).file(), "");
    let mut timeline = input.timeline(0).unwrap();
    timeline.finish();
    let function = &input.document.module.functions[0];
    let is_virtual =
        |&inst: &_| function.block_of(inst).is_some() && !print::inst(function, inst).contains('$');
    let is_refused = |&inst: &_| {
        timeline.last_decision_on(inst).is_some_and(|step| timeline.log()[step - 1].outcome.name == "refused")
    };
    let copy = function.all_insts().filter(is_virtual).find(is_refused).unwrap();
    let mut reducer = reducer(&input, &Goal::Refusal(copy));
    reducer.finish();
    assert!(reducer.progress().best.instructions <= 10, "{}", reducer.best());
    let mut again = read(&reducer.best(), "").timeline(0).unwrap();
    again.finish();
    assert_eq!(again.summary_of(reducer.failing_step().unwrap()).unwrap().outcome.name, "refused");
}

#[test]
fn an_outside_test_sees_only_valid_files_and_may_need_two_functions() {
    let document =
        |seed| registers::function(seed, FunctionKind::ManyBlocks, 30).document.replace("_align2", "");
    let text =
        format!("# RUN: llc -mtriple=amdgcn -mcpu=gfx908\n{}", (0..6).map(document).collect::<String>());
    let input = read(&text, "-run-pass=none");
    let test = |file: &str| {
        assert_valid(file);
        file.contains("f1\n") && file.contains("f4\n") && file.contains("COPY")
    };
    let mut reducer = Reducer::with_test(&input.document.module.functions, &input.flags, test).unwrap();
    reducer.finish();
    let best = reducer.progress().best;
    assert_eq!((best.functions, best.blocks, best.instructions), (2, 2, 3), "{}", reducer.best());
}

#[test]
fn an_input_that_does_not_fail_is_refused() {
    let input = read(&registers::sample(2).file(), "");
    let functions = &input.document.module.functions;
    assert!(Reducer::new(functions, &input.flags, &Goal::Fault).is_err());
    assert!(Reducer::new(functions, &input.flags, &Goal::Difference(vec![Bug::EndcfUnchained])).is_err());
    assert!(Reducer::with_test(functions, &input.flags, |_| false).is_err());
}

#[test]
fn ir_is_reduced_and_fails_at_the_step_that_is_named() {
    let unselectable =
        include_str!("timeline/loop-shader.ll").replace("fmul float %result", "frem float %result");
    let cases = [
        (unselectable.as_str(), "", 2),
        (include_str!("../bugs/endcf-order.ll"), "--bug endcf-unchained", 8),
    ];
    for (text, flags, most) in cases {
        let input = read(text, flags);
        let mut reducer = Reducer::of_input(&input, 0..1, &Goal::Fault).unwrap();
        reducer.finish();
        let (progress, best) = (reducer.progress(), reducer.best());
        assert!(progress.best.instructions <= most, "{progress}\n{best}");
        let faults = [text, &best].map(|text| {
            let mut timeline = run(text, &reducer.flags().to_string());
            timeline.check(Checking::All);
            timeline.fault().expect(text)
        });
        assert_eq!((&faults[1].source, Some(faults[1].step)), (&faults[0].source, reducer.failing_step()));
    }
}

#[test]
fn generated_ir_stays_valid_as_it_shrinks() {
    let shrunk = (0..40).filter_map(|seed| {
        let input = read(&lanescope_testgen::program_of_size(seed, 3), "--bug endcf-unchained");
        let mut reducer = Reducer::of_input(&input, 0..1, &Goal::Fault).ok()?;
        reducer.finish();
        let mut fixed = run(&reducer.best(), "-mtriple=amdgcn -run-pass=pipeline");
        fixed.check(Checking::All);
        assert_eq!(fixed.fault(), None, "{}", reducer.best());
        Some(reducer.progress())
    });
    let shrunk: Vec<_> = shrunk.take(3).collect();
    assert!(
        shrunk.len() == 3 && shrunk.iter().all(|it| it.best.instructions * 2 < it.input.instructions),
        "{shrunk:?}"
    );
}
