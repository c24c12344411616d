//! Dumps and logs: what is read of them, what the checks find in them, and how they compare.

use lanescope_core::analysis::slots::Slot;
use lanescope_core::mir::print;
use lanescope_core::paste::{self, Document};
use lanescope_core::timeline::Diff;

use crate::support::{parse_for, read};
use crate::verifier::{assert_fault, checked};

const REPORT: &str = include_str!("../dumps/dead-flag-report.log");
const LOST_LANE: &str = include_str!("../dumps/lost-lane.log");

fn dump(title: &str, properties: &str, code: &str) -> String {
    format!(
        "# *** IR Dump {title} ***:\n# Machine code for function f: NoPHIs, TracksLiveness{properties}\n\
         {code}\n\n# End machine code for function f.\n\n"
    )
}

/// A log in which no pass changes `code`.
fn still_log(code: &str) -> String {
    dump("After A (a)", "", code) + &dump("After B (b)", "", code)
}

#[track_caller]
fn clean(text: &str) -> Document {
    let document = read(text);
    assert!(!document.has_errors(), "{:#?}", document.diagnostics);
    document
}

fn listed(document: &Document) -> Vec<String> {
    let function = &document.module.functions[0];
    let intervals = document.given[0].intervals.iter();
    let mut lines: Vec<_> =
        intervals.map(|(reg, range)| format!("{} {range}", print::reg(function, reg))).collect();
    lines.sort();
    lines
}

fn code(document: &Document) -> Vec<String> {
    let function = &document.module.functions[0];
    function.all_insts().map(|inst| print::inst(function, inst)).collect()
}

#[test]
fn the_intervals_of_a_dump_are_verified() {
    let alone = REPORT.split("*** Bad").next().unwrap();
    assert_fault(&checked(alone, ""), 0, "verifier", "goes on after a `dead` def");
    let sound = alone.replace("dead %0", "%0");
    assert_eq!(checked(&sound, "").fault(), None);
    let with_empty = sound.replace("0@16r ", "0@16r  L0000000000000007 EMPTY ");
    assert_fault(&checked(&with_empty, ""), 0, "verifier", "is empty");
    let apart = sound
        .replace("[16r,32r:0) 0@16r", "[16r,32r:0)[40r,48r:1) 0@16r 1@40r")
        .replace("48B\t  RET 0, $eax", "40B\t  %0:gr32 = MOV32ri 8\n48B\t  RET 0, $eax, implicit %0:gr32");
    assert_fault(&checked(&apart, ""), 0, "verifier", "not connected");
}

#[test]
fn a_report_is_an_error_even_where_no_check_agrees() {
    let report = &REPORT[REPORT.find("*** Bad").unwrap()..];
    assert_fault(&checked(report, ""), 0, "report", "Live range continues after dead def flag");
    assert_eq!(clean(&(REPORT.to_owned() + &report.repeat(249))).complaints.len(), 250);
}

#[test]
fn a_false_dead_flag_in_a_log_is_an_error_once_llvm_has_intervals() {
    let numbered = "0B\tbb.0:\n16B\t  dead %0:gr32 = MOV32ri 7\n32B\t  RET 0, implicit %0:gr32";
    let plain = numbered.replace("16B", "").replace("32B", "").replace("0B", "");
    let log = dump("After A (a)", ", TiedOpsRewritten", &plain)
        + &dump("After B (b)", ", TiedOpsRewritten", numbered);
    assert_fault(&checked(&log, ""), 1, "verifier", "read later");
}

#[test]
fn a_log_is_held_to_the_verifier_once_selection_is_finalised() {
    let unfinished = "bb.0:\n  $ebx = COPY %1:gr32";
    let log = |first: &str, then: &str| {
        dump(first, "", unfinished) + &dump("After Finalize ISel and expand pseudo-instructions", "", then)
    };
    let selection = "After X86 DAG->DAG Instruction Selection (x86-isel)";
    assert_eq!(checked(&log(selection, "bb.0:\n  $ebx = MOV32ri 0"), "").fault(), None);
    assert_fault(&checked(&log(selection, unfinished), ""), 1, "verifier", "no def");
    assert_fault(
        &checked(&log("After IRTranslator (irtranslator)", unfinished), ""),
        0,
        "verifier",
        "no def",
    );
}

#[test]
fn values_are_compared_across_the_coalescer_of_a_log() {
    assert_fault(&checked(LOST_LANE, ""), 4, "values", "now reads an undefined value");
    // As `-print-after-all` has it: the dump before has no slots.
    let dumps: Vec<_> = LOST_LANE.split_inclusive("for function f.\n").collect();
    let two = [dumps[0], dumps[3]].concat();
    assert_fault(&checked(&two, ""), 1, "values", "now reads an undefined value");
    let mended = two.replace("dead undef %1.sub1", "undef %2.sub1").replace("undef %2.sub0", "%2.sub0");
    assert_eq!(checked(&mended, "").findings(), []);
}

#[test]
fn a_recomputed_constant_in_a_log_must_be_the_same() {
    let before = "bb.0:\n  %0:gr32 = MOV32ri 7\n  %1:gr32 = MOV32ri 8\n  $eax = COPY %0:gr32\n  \
                  RET 0, $eax, implicit %1:gr32";
    let log = |constant: u32| {
        let after = format!(
            "0B\tbb.0:\n32B\t  %0:gr32 = MOV32ri 8\n48B\t  $eax = MOV32ri {constant}\n64B\t  RET 0, $eax, implicit %0:gr32"
        );
        dump("After Two-Address", "", before)
            + &dump("After Register Coalescer (register-coalescer)", "", &after)
    };
    assert_eq!(checked(&log(7), "").findings(), []);
    assert_fault(&checked(&log(8), ""), 1, "values", "MOV32ri 7");
}

#[test]
fn registers_that_a_dump_may_have_reserved_need_no_value() {
    let gcn = "-mtriple=amdgcn -mcpu=gfx90a";
    for (code, flags) in [
        ("bb.0:\n  renamable $sgpr4 = COPY $sgpr32\n  renamable $vgpr0 = COPY $vgpr40", gcn),
        ("bb.0:\n  renamable $rax = COPY $rbp", "-mtriple=x86_64"),
    ] {
        assert_eq!(checked(&still_log(code), flags).fault(), None, "{code}");
    }
    for code in ["bb.0:\n  %0:vgpr_32 = COPY $vgpr1", "bb.0:\n  renamable $sgpr4 = COPY renamable $sgpr5"] {
        assert_fault(&checked(&still_log(code), gcn), 0, "verifier", "holds no value");
    }
}

#[test]
fn a_log_names_its_processor_in_its_ir() {
    let module = "*** IR Dump After X ***\ntarget triple = \"amdgcn-amd-amdhsa\"\ndefine void @f() #0 {\n  ret void\n}\n\
                  attributes #0 = { \"target-cpu\"=\"gfx90a\" }\n";
    let document = clean(&(module.to_owned() + &still_log("bb.0:\n  S_ENDPGM 0")));
    assert!(document.snapshots.iter().all(|dump| dump.target.spec.cpu == "gfx90a"));
}

#[test]
fn what_only_a_dump_prints_is_read() {
    let text = "save/restore points:\nsave points:\n%bb.0\nrestore points:\n%bb.0\n\nbb.0:\n  \
                DBG_LABEL \"out\", debug-location !3; a.c:1 line no:1\n  \
                BUNDLE implicit $exec, debug-location !4; a (1).cl:15:37 @[ a (1).cl:4:91 ] {\n    \
                S_NOP 0, debug-location !4; a.cl:15:37\n  }\n  S_ENDPGM 0";
    let document = clean(&still_log(text));
    let function = &document.module.functions[0];
    let bundled: Vec<_> = function.all_insts().map(|inst| function.insts[inst].inside_bundle).collect();
    assert_eq!((function.layout.len(), bundled), (1, vec![false, false, true, false]));
}

#[test]
fn only_a_log_may_pass_the_usual_limit() {
    assert_eq!(paste::limits(b"---\nname: f").0, paste::MAX_INPUT_BYTES);
    assert!(paste::limits(LOST_LANE.as_bytes()).0 > 3 << 30);
}

#[test]
fn an_interval_finds_its_named_register() {
    let document = clean(include_str!("../dumps/named-registers.log"));
    assert_eq!(listed(&document), ["%count [16r,32r:1)[32r,48r:0) 0@32r 1@16r"]);
    assert_eq!(document.given[0].differences(&document.module.functions[0]), Ok(Vec::new()));

    let code = "0B\tbb.0:\n16B\t  NOOP implicit-def %a:gr32, implicit-def %b:gr32\n32B\t  NOOP implicit %a\n\
                48B\t  RET 0, implicit %b";
    let text = format!("%0 [16r,48r:0) 0@16r\n%1 [16r,32r:0) 0@16r\n{}", dump("After A", "", code));
    assert_eq!(listed(&clean(&text)), ["%a [16r,32r:0) 0@16r", "%b [16r,48r:0) 0@16r"]);
}

#[test]
fn registers_from_above_the_cut_are_live_in() {
    let lanes = "800B\t%1.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec\n816B\t%2:vreg_64 = COPY %1:vreg_64\n\
                 832B\tS_ENDPGM 0, implicit %2:vreg_64";
    for text in [include_str!("../dumps/tail-of-dump.txt"), lanes] {
        let timeline = checked(text, "");
        assert_eq!(timeline.fault(), None);
        let intervals = timeline.input().intervals().unwrap().unwrap();
        assert!(intervals.iter().any(|(_, interval)| interval.main.is_live_at(Slot(0))));
    }
}

#[test]
fn a_trace_gives_its_intervals_and_instructions() {
    let trace = include_str!("../dumps/coalescer-debug-log.txt");
    let both = ["%4 [16r,48r:0) 0@16r", "%5 [48r,96r:0) 0@48r"];
    assert_eq!(listed(&clean(trace)), both);
    let longer = format!(
        "{trace}\t\terased:\t48r\t%5:gr32 = COPY %4:gr32\n\tResult = %5 [16r,96r:0) 0@16r\n\
         32B\t%6:gr32 = COPY %5:gr32_abcd\n\tNot coalescable.\n32B\t%6:gr32 = COPY %5:gr32_abcd\n"
    );
    let document = clean(&longer);
    assert_eq!(listed(&document), both);
    assert_eq!(code(&document), ["%6:gr32 = COPY %5", "%5:gr32 = COPY %4"]);
}

#[test]
fn a_use_with_no_def_is_shown_and_reported() {
    let document = clean(include_str!("../dumps/not-dominated.txt"));
    let (function, complaint) = (&document.module.functions[0], &document.complaints[0]);
    assert_eq!(print::inst(function, complaint.inst.unwrap()), "%9:gr32 = COPY %6");
    assert_eq!(print::reg(function, complaint.reg.unwrap()), "%6");
}

#[test]
fn intervals_are_read_from_a_list_and_among_register_units() {
    let both = ["%4 [16r,64r:0) 0@16r", "%9 [64e,128r:0) 0@64e"];
    assert_eq!(listed(&clean(include_str!("../dumps/bulleted-intervals.md"))), both);
    let units =
        format!("DIL [0B,16r:0) 0@0B-phi\n{}\nSGPR4_LO16 EMPTY\n{}\nRegMasks: 48r\n", both[0], both[1]);
    let document = clean(&format!("{units}16B\t%4:gr32 = COPY $edi\n"));
    assert_eq!((listed(&document), code(&document).len()), (both.map(String::from).into(), 1));
}

#[test]
fn a_remark_after_an_instruction_is_left_out() {
    for remark in ["<-- this copy", "  // why?", "<== here", "(this one stays)", "← bad"] {
        let document = clean(&format!("16B\t%4:gr32 = COPY $edi {remark}\n32B\tRET 0, %4:gr32\n"));
        assert_eq!(code(&document), ["%4:gr32 = COPY $edi", "RET 0, %4"], "{remark}");
    }
    let asm = clean("16B\tINLINEASM &\"a <- b // c; d\" [sideeffect] [attdialect]\n32B\tRET 0, $eax\n");
    assert!(code(&asm)[0].contains("a <- b // c; d"));
}

#[test]
fn stack_objects_are_compared_by_what_they_are() {
    let text = include_str!("../dumps/two-stack-arguments.mir");
    let swap = |text: &str, name: &str| {
        let [first, second] = [0, 1].map(|id| format!("{name}{id}"));
        text.replace(&first, "\0").replace(&second, &first).replace('\0', &second)
    };
    let is_same = |theirs: &str| {
        let [ours, theirs] = [text, theirs].map(|text| parse_for("i686", "", text));
        Diff::ignoring_spelling(&ours, &theirs, 0).is_empty()
    };
    assert!(is_same(&swap(&swap(text, "%fixed-stack."), "id: ")));
    assert!(!is_same(&swap(text, "%fixed-stack.")));
}

#[test]
fn a_log_is_compared_at_the_pass_where_our_run_ends() {
    let later = dump("After B (b)", "", "bb.0:\n  S_ENDPGM 0");
    let longer = LOST_LANE.to_owned() + &later;
    for (ours, flags) in [(LOST_LANE, ""), (&longer, ""), (LOST_LANE, "-run-pass=register-coalescer")] {
        let (timeline, theirs) = (checked(ours, flags), clean(&longer));
        let theirs = timeline.counterpart(&theirs, 0).unwrap();
        assert!(
            Diff::ignoring_spelling(timeline.output().machine().unwrap(), &theirs, 0).is_empty(),
            "{flags}"
        );
    }
}
