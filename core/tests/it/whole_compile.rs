//! A `-print-after-all` log: its steps, the lives of its instructions, and its report.
//!
//! `crowd.log` is `lanescope run crowd.c --save crowd.log -- -fdebug-compilation-dir=.` with LLVM 22, for x86-64.

use lanescope_core::compile::{MoveKind, Report, Trace, What};
use lanescope_core::mir::print;
use lanescope_core::paste::pack_log;
use lanescope_core::timeline::{Agreement, Checking, Timeline, Verdict};

use crate::runs::{find, read};

const LOG: &str = include_str!("../dumps/crowd.log");

fn timeline(log: &str, function: &str) -> Timeline {
    let input = read(log, "");
    assert!(!input.document.has_errors(), "{:?}", input.document.diagnostics);
    let mut timeline = input.timeline(input.position(function).unwrap()).unwrap();
    timeline.finish();
    timeline
}

fn position(timeline: &Timeline, pass: &str) -> usize {
    timeline.dumps().rfind(|(_, dump)| dump.pass_name() == pass).expect(pass).0
}

/// Under names that we do not know, no pass is modelled, and all lives have to be inferred.
fn disguised(log: &str) -> String {
    let names =
        ["(phi-node-elimination", "(twoaddressinstruction", "(virtregrewriter", "(machine-cp", "(greedy"];
    let log = names.iter().fold(log.to_owned(), |log, name| log.replace(name, &format!("{name}-x")));
    log.replace("Register Coalescer (register-coalescer)", "Joiner (joiner)")
}

#[test]
fn every_pass_is_a_step_and_ours_open_into_decisions() {
    let mut timeline = timeline(LOG, "euclid");
    assert!(timeline.input().machine().is_none(), "step 0 is IR");
    for pass in ["livevars", "phi-node-elimination", "twoaddressinstruction", "register-coalescer", "greedy"]
    {
        let dump = position(&timeline, pass);
        assert_eq!(timeline.stages()[dump - 1].name, pass);
        assert_eq!(
            [dump - 1, dump].map(|at| timeline.verdict_on(at)),
            [Verdict::EqualToCompile; 2],
            "{pass}"
        );
    }
    for pass in ["codegenprepare", "loop-reduce", "machine-scheduler"] {
        assert_eq!(timeline.verdict_on(position(&timeline, pass)), Verdict::FromLog);
    }
    timeline.seek(timeline.stages()[position(&timeline, "phi-node-elimination")].steps.start);
    assert!(timeline.diff_step(100).to_string().contains("PHI"));
    timeline.check(Checking::All);
    assert_eq!(timeline.fault(), None);
}

#[test]
fn a_compile_that_we_do_not_match_shows_the_difference_and_goes_on_from_its_own_code() {
    let (before, after) = LOG.split_at(LOG.find("After Register Coalescer").unwrap());
    let mut timeline = timeline(&(before.to_owned() + &after.replacen("TEST64rr", "CMP64rr", 1)), "euclid");
    let dump = position(&timeline, "register-coalescer");
    assert!(matches!(timeline.stages()[dump].agreement, Some(Agreement::Differs(_))));
    assert_eq!(timeline.verdict_on(dump - 1), Verdict::DiffersFromCompile);
    timeline.seek(timeline.stages()[dump].steps.start);
    let said = timeline.explanation().to_string();
    assert!(said.contains("We have `TEST64rr") && said.contains("LLVM has `CMP64rr"), "{said}");
    assert!(timeline.stages()[dump + 1].input().text().contains("CMP64rr"));
    // A decision of a run that is not the compile's is no reason.
    let report = Report::of(&mut timeline);
    assert!(report.moves.iter().all(|it| !it.reason.contains("Refused")));
    assert!(report.notes[0].starts_with("We could not repeat what `register-coalescer`"));
}

#[test]
fn the_hottest_move_has_its_phi_its_verdict_and_its_obstacle() {
    let report = Report::of(&mut timeline(LOG, "euclid"));
    let hottest = &report.moves[0];
    assert_eq!(
        (hottest.kind, hottest.loop_depth, &*hottest.created_by),
        (MoveKind::Move, 1, "phi-node-elimination")
    );
    assert!(hottest.source.as_deref().is_some_and(|source| source.starts_with("crowd.c:")));
    for words in ["= PHI ", "Refused", "cannot have `$r"] {
        assert!(hottest.reason.contains(words), "{}", hottest.reason);
    }
    assert!(report.moves.is_sorted_by(|a, b| a.frequency >= b.frequency));
    assert!(report.moves.iter().any(|it| it.reason.contains("delivers an argument in `$rdi`")));
}

#[test]
fn a_spill_names_the_call_that_its_value_crosses() {
    let report = Report::of(&mut timeline(LOG, "crowd"));
    assert!(report.counts.spills > 0 && report.counts.reloads > 0);
    for found in report.moves.iter().filter(|it| it.kind != MoveKind::Move) {
        assert_eq!(found.created_by, "greedy");
        // The reload is folded into its user, and leads to the decision all the same.
        assert!(
            found.reason.contains(", from crowd.c:13,") && found.reason.contains(" is spilled to "),
            "{found}"
        );
        assert!(found.kind != MoveKind::Spill || found.source.as_ref().unwrap().starts_with("crowd.c:13:"));
        assert!(found.reason.contains("live across the call of `@step` at crowd.c:14"), "{}", found.reason);
    }
}

#[test]
fn inferred_lives_are_those_that_our_passes_know() {
    for function in ["euclid", "crowd"] {
        let origins = |log: &str| {
            let moves = Report::of(&mut timeline(log, function)).moves.into_iter();
            moves.map(|it| (it.instruction, it.created_by.replace("-x", ""))).collect::<Vec<_>>()
        };
        let log = disguised(LOG);
        assert!(timeline(&log, function).stages().iter().all(|stage| stage.name != "greedy"));
        assert_eq!(origins(&log), origins(LOG));
    }
}

#[test]
fn an_instruction_keeps_its_id_from_selection_to_the_end() {
    let mut timeline = timeline(LOG, "euclid");
    let selected = timeline.stages()[position(&timeline, "x86-isel")].output().unwrap();
    let divide = find(selected.machine().unwrap(), "IDIV64r");
    assert!(print::inst(timeline.output().machine().unwrap(), divide).starts_with("IDIV64r renamable $r"));
    let trace = Trace::of(&mut timeline, divide);
    assert_eq!((trace.events[0].what, &*trace.events[0].pass), (What::Made, "x86-isel"));
    assert!(trace.events.iter().any(|it| (it.what, &*it.pass) == (What::Changed, "virtregrewriter")));
    assert_eq!(trace.cost, "");
}

#[test]
fn a_refused_copy_says_what_it_cost_in_the_end() {
    let mut timeline = timeline(LOG, "euclid");
    let joined =
        timeline.stages()[position(&timeline, "register-coalescer")].output().unwrap().machine().unwrap();
    let copies: Vec<_> = joined.all_insts().filter(|&inst| print::opcode(joined, inst) == "COPY").collect();
    let traces: Vec<Trace> = copies.into_iter().map(|copy| Trace::of(&mut timeline, copy)).collect();
    let stay = traces.iter().filter(|trace| trace.cost.starts_with("It is a move in the end")).count();
    assert_eq!(stay, Report::of(&mut timeline).counts.moves);
    let free = traces
        .iter()
        .find(|trace| trace.cost == "It costs nothing in the end: `machine-cp` removed it.")
        .unwrap();
    assert_eq!(free.events.last().map(|it| (it.what, &*it.pass)), Some((What::Removed, "machine-cp")));
    assert!(free.events.iter().any(|it| it.what == What::Kept && it.pass == "register-coalescer"));
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let report = |log: &str| Report::of(&mut timeline(log, "crowd"));
    let prefixed: String = LOG.lines().map(|line| format!("2027-01-04T10:00:00Z {line}\n")).collect();
    for log in [LOG.replace('\n', "\r\n"), format!("\u{feff}It spills:\n\n{LOG}"), pack_log(LOG), prefixed] {
        assert_eq!(report(&log), report(LOG));
    }
}

#[test]
fn an_error_in_a_late_dump_of_a_large_log_is_found_with_its_line() {
    let at = LOG.rfind("IDIV64r").unwrap();
    let broken = format!("{}IDIV64r ,,{}", &LOG[..at], &LOG[at + 7..]);
    let line = broken[..at].lines().count() as u32;
    assert_eq!(read(&broken, "").document.diagnostics[0].line, line);
    let padded = broken.replacen('\n', &format!("{}\n", " ".repeat(1 << 20)), 1);
    let mut timeline = timeline(&padded, "euclid");
    timeline.check(Checking::All);
    assert!(timeline.fault().unwrap().message.starts_with(&format!("line {line}, column")));
}

#[test]
fn a_selection_of_the_first_release_finds_its_instruction_and_register() {
    let (document, timeline) = (read(LOG, "").document, timeline(LOG, "euclid"));
    for (pass, is_on_input) in [("register-coalescer", false), ("x86-isel", true)] {
        // That release read each dump by itself.
        let alone =
            document.snapshots_of(0).iter().find(|dump| dump.pass() == pass).unwrap().machine().unwrap();
        let inst = find(&alone, "IDIV64r");
        let reg = alone.reg_operands(inst).next().unwrap().reg;
        let dump = &timeline.stages()[position(&timeline, pass)];
        let step = if is_on_input { 0 } else { dump.steps.start };
        let (step, new_inst, new_reg) =
            timeline.renew_ids(&document, 0, step, (Some(inst), Some(reg))).unwrap();
        let now = dump.output().unwrap().machine().unwrap();
        assert_eq!((step, new_inst), (dump.steps.start, Some(find(now, "IDIV64r"))));
        assert_eq!(print::reg(now, new_reg.unwrap()), print::reg(&alone, reg));
    }
}

#[test]
fn pasted_source_code_is_told_what_to_run() {
    for source in [include_str!("../dumps/crowd.c"), "int twice(int a) { return a + a; }"] {
        let errors = read(source, "").document.diagnostics;
        assert!(errors[0].cause.contains("`lanescope open FILE.c`"), "{errors:?}");
    }
}

#[test]
fn another_copy_of_the_same_value_is_no_obstacle() {
    let call = "  $rdi = COPY %0\n  CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp, implicit $rdi\n";
    let body = format!("bb.0:\n  liveins: $rdi\n  %0:gr64 = COPY $rdi\n{call}{call}  RET 0\n");
    let report = Report::of(&mut crate::runs::run(&body, "-mtriple=x86_64 -run-pass=regalloc"));
    assert!(!report.moves.is_empty());
    for found in report.moves {
        assert!(found.reason.contains("the call of `&g` clobbers that register"), "{found}");
    }
}
