//! Which pass is named for a log that ends badly.

use lanescope_core::compile::{Evidence, Guilty};
use lanescope_core::link::Link;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Flags, Input};

const GOOD: &str = "  %0:gr32 = MOV32ri 7\n  $eax = COPY %0:gr32\n  RET 0, $eax";
const LOST_DEF: &str = "  $eax = COPY %0:gr32\n  RET 0, $eax";
const WRONG_CLASS: &str = "  %0:gr64 = MOV32ri 7\n  RET 0, implicit %0:gr64";
const VERIFIER: &str = "Verify generated machine code (machineverifier)";

fn code(name: &str, body: &str) -> String {
    format!(
        "# Machine code for function {name}: IsSSA, TracksLiveness\n\nbb.0:\n{body}\n\n# End machine code for function {name}.\n\n"
    )
}

fn dumps(name: &str, passes: &[(&str, &str)]) -> String {
    let first = [("Local Stack Slot Allocation (localstackalloc)", GOOD)];
    let dump =
        |(title, body): &(&str, &str)| format!("# *** IR Dump After {title} ***:\n{}", code(name, body));
    first.iter().chain(passes).map(dump).collect()
}

fn stack(pass: &str) -> String {
    format!(
        "Stack dump:\n0.\tProgram arguments: /private/llc a.ll\n1.\tRunning pass 'Function Pass Manager' on module 'a.ll'.\n\
         2.\tRunning pass '{pass}' on function '@f'\n"
    )
}

fn read(text: &str) -> Input {
    Input::read(text, &Flags::parse("-mtriple=x86_64").unwrap(), &Embedded).unwrap()
}

fn guilty(text: &str) -> Guilty {
    read(text).guilty().unwrap().0
}

fn named(text: &str) -> (Evidence, String) {
    let guilty = guilty(text);
    (guilty.evidence, guilty.pass.unwrap_or_default())
}

const CSE: &str = "Machine Common Subexpression Elimination (machine-cse)";
const SINK: &str = "Machine code sinking (machine-sink)";

#[test]
fn a_compile_that_ends_well_has_no_guilty_pass() {
    let quoting =
        "*** IR Dump After A (a) ***\n; ModuleID = 'a'\n@s = constant [9 x i8] c\"LLVM ERROR: error: x\"\n";
    assert!(read(&(dumps("f", &[(CSE, GOOD)]) + quoting)).guilty().is_none());
}

#[test]
fn the_pass_that_crashed_is_named_if_every_dump_passes() {
    let log = dumps("g", &[(CSE, GOOD), ("Own pass (own)", GOOD)]) + &dumps("f", &[(CSE, GOOD)]);
    for (running, name) in
        [("Machine code sinking", "machine-sink"), ("Own pass", "own"), ("New pass", "New pass")]
    {
        assert_eq!(named(&(log.clone() + &stack(running))), (Evidence::Crash, name.to_owned()));
    }
    let again = guilty(&(log.clone() + &stack("Machine Common Subexpression Elimination")));
    assert_eq!(again.start.unwrap().boundary(), "machine-cse,1");
    let fatal = guilty(&(log + "LLVM ERROR: out of ideas\n"));
    assert_eq!(
        (fatal.function.as_deref(), fatal.pass, fatal.message.as_deref()),
        (Some("f"), None, Some("LLVM ERROR: out of ideas"))
    );
}

#[test]
fn an_earlier_pass_that_broke_the_code_is_named_instead() {
    let log = dumps("f", &[(CSE, LOST_DEF), (SINK, LOST_DEF)]) + &stack("Live Variable Analysis");
    let found = guilty(&log);
    assert_eq!(
        found.to_string(),
        "A check first fails after `machine-cse` on `f`, at step 1. The compile crashed later, in `livevars`."
    );
    let before_all = format!(
        "# *** IR Dump Before {CSE} ***:\n{}# *** IR Dump Before {SINK} ***:\n{}",
        code("f", GOOD),
        code("f", LOST_DEF)
    );
    let found = guilty(&(before_all + &stack("Machine code sinking")));
    assert_eq!((found.pass.as_deref(), found.may_be_earlier), (Some("machine-cse"), true));
}

#[test]
fn our_tables_do_not_judge_another_version() {
    let ending = |first| dumps("f", &[(first, GOOD), (CSE, WRONG_CLASS)]) + &stack("Machine code sinking");
    assert_eq!(named(&ending("A (a)")), (Evidence::Check, "machine-cse".to_owned()));
    assert_eq!(
        named(&ending("Expand vector predication intrinsics (expandvp)")),
        (Evidence::Crash, "machine-sink".to_owned())
    );
}

#[test]
fn a_test_for_an_older_llc_has_no_newer_key() {
    for (pass, has_key) in [("A (a)", true), ("Expand (expandvp)", false)] {
        let input =
            read(&(dumps("f", &[(pass, GOOD)]).replace("IsSSA", "NoPHIs") + &stack("Machine code sinking")));
        let test = input.guilty().unwrap().1.unwrap().export_test(&input, &Embedded).text;
        assert_eq!(test.contains("isSSA"), has_key, "{test}");
    }
}

#[test]
fn what_llvms_verifier_accepted_is_not_the_cause() {
    let report = format!(
        "# After Machine code sinking\n{}*** Bad machine code: Odd ***\n- function:    f\n",
        code("f", GOOD)
    );
    let log = dumps("f", &[(CSE, WRONG_CLASS), (VERIFIER, WRONG_CLASS), (SINK, GOOD)]) + &report;
    for ending in [String::new(), stack("Verify generated machine code")] {
        assert_eq!(named(&(log.clone() + &ending)), (Evidence::Verifier, "machine-sink".to_owned()));
    }
}

#[test]
fn an_error_between_dumps_is_of_the_next() {
    let later = format!(
        "error: <unknown>:0:0: ran out of registers\n# *** IR Dump After {SINK} ***:\n{}",
        code("f", GOOD)
    );
    let log = dumps("f", &[(CSE, GOOD)]) + &later + &dumps("g", &[(CSE, GOOD)]);
    assert_eq!(named(&log), (Evidence::Error, "machine-sink".to_owned()));
    assert_eq!(guilty(&log).function.as_deref(), Some("f"));
}

#[test]
fn step_zero_names_it_and_exports_the_code_before_it() {
    let log = dumps("g", &[(CSE, GOOD)]) + &dumps("f", &[(CSE, GOOD)]) + &stack("Machine code sinking");
    let input = read(&log);
    for index in 0..2 {
        let mut timeline = input.timeline(index).unwrap();
        timeline.explanation();
        timeline.finish();
        timeline.check(Checking::All);
        assert_eq!(timeline.explanation().headline, "The compile crashed in `machine-sink` on `f`.");
        assert_eq!(timeline.explanation().to_string().contains("exported test"), index == 1);
        assert_eq!(timeline.fault().map(|fault| fault.step), (index == 1).then_some(1));
    }
    let test = input.guilty().unwrap().1.unwrap().export_test(&input, &Embedded).text;
    assert!(
        test.starts_with("# RUN: llc -mtriple=x86_64 -run-pass=machine-sink -verify-machineinstrs -o - %s\n"),
        "{test}"
    );
    assert!(test.contains("MOV32ri 7"));

    let mut link = Link { input: log.clone(), ..Link::default() };
    assert!(link.keep_only(&input, 1, &Embedded) && !link.input.contains("private"));
    assert_eq!(guilty(&link.input), guilty(&log));
}

#[test]
fn a_copy_that_moves_to_a_new_slot_takes_no_other_copys_place() {
    let [first, second] = ["%0:gr32 = COPY $edi", "%1:gr32 = COPY $esi"];
    let [used, end] = ["32B\t  NOOP implicit %0:gr32", "64B\t  RET 0, implicit %1:gr32"];
    let dump = |title: &str, lines: [&str; 3]| {
        let code = code("f", &format!("\t  liveins: $edi, $esi\n16B\t  {first}\n{}", lines.join("\n")));
        format!(
            "# *** IR Dump After {title} ***:\n{}",
            code.replace("bb.0", "0B\tbb.0").replace("IsSSA", "NoPHIs")
        )
    };
    let log = dump("A (a)", [used, &format!("48B\t  {second}"), end])
        + &dump("B (b)", [&format!("24B\t  {second}"), used, end]);
    assert_eq!(named(&(log + &stack("C"))), (Evidence::Crash, "C".to_owned()));
}
