//! Diffs, two runs side by side, logs and exports.

use lanescope_core::bug::Bug;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{BugTrial, Diff, Filter, LineKind, Timeline};

use super::{TWO_COPIES, finished, generated, read};
use crate::support::parse;

const PARTIAL_DEF: &str = "\
bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  S_NOP 0, implicit %0.sub0
  %0.sub1:vreg_64 = V_MOV_B32_e32 3, implicit $exec
  S_ENDPGM 0, implicit %0.sub1
";

fn lines(diff: &Diff, kind: LineKind) -> Vec<&str> {
    diff.lines.iter().filter(|line| line.kind == kind).map(|line| line.text.trim()).collect()
}

fn on_the_join(timeline: &mut Timeline) {
    let joins = timeline.matching(&Filter { changes_code: true, ..Filter::default() }).next();
    timeline.seek(joins.unwrap());
}

#[test]
fn a_step_diff_shows_the_copy_go() {
    let mut timeline = finished(TWO_COPIES, "");
    assert!(timeline.diff_step(100).is_empty());
    on_the_join(&mut timeline);
    let diff = timeline.diff_step(100);
    assert!(lines(&diff, LineKind::Removed).contains(&"%1:vgpr_32 = COPY %0"));
    assert_eq!((diff.removed - diff.added, diff.is_cut), (1, false));
    let cut = timeline.diff_step(2);
    assert_eq!((cut.lines.len(), cut.removed, cut.is_cut), (2, diff.removed, true));
}

#[test]
fn a_pass_diff_turns_its_input_into_its_output() {
    for seed in 0..8 {
        let timeline = finished(&generated(seed, 80), "");
        let diff = timeline.diff_stage(0, usize::MAX);
        let printed = |state: &lanescope_core::timeline::State| {
            let function = state.machine().unwrap();
            function
                .all_insts()
                .map(|inst| lanescope_core::mir::print::inst(function, inst))
                .collect::<Vec<_>>()
        };
        let (mut old, mut new) = (printed(timeline.input()), printed(timeline.output()));
        old.extend(lines(&diff, LineKind::Added).into_iter().map(String::from));
        new.extend(lines(&diff, LineKind::Removed).into_iter().map(String::from));
        old.sort();
        new.sort();
        assert_eq!(old, new);
    }
}

#[test]
fn numbering_and_kill_flags_are_no_difference_but_another_register_is() {
    let ours = "bb.0:\n %0:vgpr_32 = IMPLICIT_DEF\n %1:vgpr_32 = IMPLICIT_DEF\n S_BRANCH %bb.1\n\
                bb.1:\n S_NOP 0, implicit %0\n S_ENDPGM 0, implicit %1\n";
    let diff = |theirs: String| Diff::ignoring_spelling(&parse(ours), &parse(&theirs), 100);
    let renamed = ours.replace("%0", "%9").replace("%1", "%x").replace("bb.1", "bb.7");
    assert!(diff(renamed.replace("implicit %9", "implicit killed %9")).is_empty());
    let other = diff(renamed.replace("implicit %9", "implicit %x"));
    assert_eq!(lines(&other, LineKind::Added), ["S_NOP 0, implicit %1"]);
    let longer = diff(renamed.replace("bb.0:\n", "bb.0:\n %0:sreg_32 = IMPLICIT_DEF\n"));
    assert_eq!((longer.removed, longer.added), (0, 1));
}

#[test]
fn runs_part_at_the_first_step_that_differs() {
    let mut once = finished(TWO_COPIES, "");
    assert_eq!(once.first_difference(&mut finished(TWO_COPIES, "--bug=endcf-unchained")), None);
    let mut twice = finished(TWO_COPIES, "-run-pass=register-coalescer,register-coalescer");
    assert_eq!(once.first_difference(&mut twice), Some(once.last_step() + 1));
    let mut buggy = finished(PARTIAL_DEF, "-mcpu=gfx900 --bug=subreg-def-reads");
    assert_eq!(finished(PARTIAL_DEF, "-mcpu=gfx900").first_difference(&mut buggy), Some(0));
}

#[test]
fn the_bug_table_names_only_the_switch_that_the_input_exposes() {
    let input = read(PARTIAL_DEF, "-mcpu=gfx900 -passes=print<live-intervals>");
    let mut trial = BugTrial::new(input.code(0).unwrap(), &input.flags);
    let exposed: Vec<_> = Bug::ALL.into_iter().filter(|&bug| trial.effect(bug).tells_apart()).collect();
    assert_eq!(exposed, [Bug::SubregDefReads]);
    assert_eq!(trial.effect(Bug::SubregDefReads).fault.unwrap().source, "liveness");
}

#[test]
fn a_log_has_a_step_for_each_pass() {
    let dump = |(pass, value): (&str, u8)| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\nbb.0:\n  \
             $vgpr0 = V_MOV_B32_e32 {value}, implicit $exec\n  S_ENDPGM 0\n\n# End machine code for function f.\n\n"
        )
    };
    let mut timeline = finished(&[("First", 1), ("Second", 1), ("Third", 2)].map(dump).concat(), "");
    let outcomes: Vec<_> = timeline.log().iter().map(|step| step.outcome.name).collect();
    assert_eq!(outcomes, ["unchanged", "changed"]);
    timeline.seek(2);
    assert!(timeline.stage().unwrap().title().contains("Third"));
    assert_eq!(lines(&timeline.diff_step(9), LineKind::Added), ["$vgpr0 = V_MOV_B32_e32 2, implicit $exec"]);
}

#[test]
fn an_exported_test_holds_the_step_and_only_flags_that_llc_has() {
    let input = read(TWO_COPIES, "--bug=subreg-def-reads");
    let mut timeline = Timeline::finished(input.code(0).unwrap(), &input.flags);
    on_the_join(&mut timeline);
    let test = timeline.export_test(&input, &Embedded).text;
    assert!(
        test.contains("\n# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=register-coalescer -o - %s\n")
    );
    assert!(test.lines().next().unwrap().contains("--bug=subreg-def-reads"));
    assert_eq!(finished(&test, "").input().text(), timeline.before().text());
}

#[test]
fn a_name_cannot_leave_the_markdown_block() {
    let mut timeline = finished(&TWO_COPIES.replace("name: two", r#"name: "a\n```\n<b>""#), "");
    on_the_join(&mut timeline);
    let report = timeline.export_markdown("https://example.org/#1.x");
    let inside = report.strip_prefix("````text\n").unwrap().split_once("\n````\n").unwrap().0;
    assert!(inside.contains("<b>") && inside.contains(&timeline.explanation().headline));
    assert!(
        report.contains("-  %1:vgpr_32 = COPY %0\n") && report.ends_with("(<https://example.org/#1.x>)\n")
    );
}

#[test]
fn their_registers_are_shown_with_our_numbers() {
    let code = |first: u8, second: u8, end: u8| {
        parse(&format!(
            "bb.0:\n %{first}:sreg_32 = S_MOV_B32 1\n %{second}:sreg_32 = S_MOV_B32 2\n S_NOP 0, implicit %0\n S_ENDPGM {end}\n"
        ))
    };
    let added =
        |theirs| lines(&Diff::ignoring_spelling(&code(0, 1, 0), &theirs, 100), LineKind::Added).join("\n");
    assert_eq!(added(code(1, 0, 0)), "S_NOP 0, implicit %1");
    assert_eq!(added(code(1, 0, 1)), "S_ENDPGM 1");
}

#[test]
fn a_changed_branch_target_is_shown_in_one_numbering() {
    let code = |[near, far]: [u8; 2], to: u8, end: u8| {
        parse(&format!(
            "bb.0:\n S_BRANCH %bb.{to}\nbb.{near}:\n S_ENDPGM 1\nbb.{far}:\n S_NOP 2\n S_ENDPGM {end}\n"
        ))
    };
    // Both print `%bb.7`, and mean other blocks. That counts beside another difference too.
    for (end, more) in [(0, None), (5, Some("S_ENDPGM 5"))] {
        let diff = Diff::ignoring_spelling(&code([7, 3], 7, 0), &code([1, 7], 7, end), 100);
        assert_eq!(lines(&diff, LineKind::Removed)[..2], ["successors: %bb.7", "S_BRANCH %bb.7"]);
        let added: Vec<_> = ["successors: %bb.3", "S_BRANCH %bb.3"].into_iter().chain(more).collect();
        assert_eq!((lines(&diff, LineKind::Added), diff.is_renumbered), (added, true));
    }
    assert!(Diff::ignoring_spelling(&code([7, 3], 7, 0), &code([1, 7], 1, 0), 100).is_empty());
}

#[test]
fn a_register_that_only_they_have_gets_a_number_of_its_own() {
    let ours = parse("bb.0:\n %0:sreg_32 = S_MOV_B32 1\n S_ENDPGM 0, implicit %0\n");
    let theirs =
        parse("bb.0:\n %0:sreg_32 = S_MOV_B32 9\n %1:sreg_32 = S_MOV_B32 1\n S_ENDPGM 0, implicit %1\n");
    assert_eq!(
        lines(&Diff::ignoring_spelling(&ours, &theirs, 9), LineKind::Added),
        ["%2:sreg_32 = S_MOV_B32 9"]
    );
}

#[test]
fn the_location_of_inline_assembly_is_no_difference() {
    let [ours, theirs] =
        [", !14", ""].map(|location| parse(&format!("bb.0:\n INLINEASM &nop, 1{location}\n")));
    assert!(Diff::ignoring_spelling(&ours, &theirs, 100).is_empty());
}
