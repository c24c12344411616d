//! Flags, and how a text completes them.

use lanescope_core::bug::Bug;
use lanescope_core::check;
use lanescope_core::mir::Reading;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{FlagError, Flags, Input, Refusal, Verdict};

use crate::runs::read;

pub const VIRTUAL: &str =
    "bb.0:\n  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0, implicit %0\n";
const PHYSICAL: &str = "bb.0:\n  $vgpr0 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0\n";

fn normal(line: &str) -> String {
    Flags::parse(line).unwrap().to_string()
}

/// Also checks that the completed flags complete to themselves.
pub fn completed(text: &str, given: &str) -> String {
    let flags = read(text, given).flags.to_string();
    assert_eq!(read(text, &flags).flags.to_string(), flags);
    flags
}

fn refusal(text: &str, given: &str) -> FlagError {
    completed(text, given);
    read(text, given).flags.refused.remove(0).cause
}

#[test]
fn every_spelling_of_llc_means_the_same() {
    let wanted = "-mtriple=x86_64-pc-linux -mattr=+a,-b -run-pass=register-coalescer,branch-relaxation";
    for line in [
        wanted,
        "--mtriple x86_64-pc-linux -mattr +a -mattr=-b -run-pass simple-register-coalescing -run-pass=branch-relaxation",
        "-march=x86-64 -mtriple=i386-pc-linux -mattr=+a,-b -run-pass='none,register-coalescer, branch-relaxation'",
    ] {
        assert_eq!(normal(line), wanted);
    }
}

#[test]
fn printed_flags_read_back() {
    let line =
        "-mcpu='a b;$(c)' -passes='print<live-intervals>' -amdgpu-s-branch-bits 5 --bug subreg-def-reads";
    let flags = Flags::parse(line).unwrap();
    assert_eq!(flags.target.cpu, "a b;$(c)");
    assert_eq!(flags.settings.options["amdgpu-s-branch-bits"], "5");
    assert!(flags.settings.bugs.has(Bug::SubregDefReads));
    assert_eq!(Flags::parse(&flags.to_string()), Ok(flags));
    assert_eq!(normal("-run-pass=none"), "-run-pass=none");
}

#[test]
fn a_wrong_flag_is_named_and_kept() {
    let allowed = "one of true, false".to_owned();
    for (line, cause) in [
        ("-run-pass=machine-sink,register-coalescer", FlagError::UnknownPass("machine-sink".into())),
        ("-stop-before=machine-sink", FlagError::UnknownPass("machine-sink".into())),
        ("-bug=nothing", FlagError::UnknownBug("nothing".into())),
        ("-misched-cutoff=2", FlagError::UnknownFlag("-misched-cutoff=2".into())),
        ("-mcpu", FlagError::MissingValue("-mcpu".into())),
        ("-terminal-rule=no", FlagError::BadValue { flag: "-terminal-rule".into(), allowed }),
    ] {
        assert_eq!(Flags::parse(line).unwrap().refused, [Refusal { flag: line.into(), line: None, cause }]);
        assert_eq!(normal(line), line);
    }
    assert_eq!(Flags::parse("-mcpu='a"), Err(FlagError::OpenQuote));
}

#[test]
fn a_flag_that_changes_nothing_is_taken() {
    let line = "-O2 -x mir -simplify-mir -debug-only regalloc -o - -filetype=null -enable-misched=0";
    assert_eq!(normal(line), "-O2 -enable-misched=false -simplify-mir");
}

#[test]
fn the_code_chooses_the_pass() {
    assert_eq!(completed(VIRTUAL, ""), "-mtriple=amdgcn -run-pass=register-coalescer --reading=compile");
    assert_eq!(
        completed(PHYSICAL, ""),
        "-mtriple=amdgcn -mcpu=unknown -run-pass=branch-relaxation --reading=compile"
    );
}

#[test]
fn the_run_line_fills_in_what_the_flags_leave_open() {
    let run =
        "# RUN: llc -march=amdgcn -mcpu=gfx90a -amdgpu-s-branch-bits=5 -run-pass branch-relaxation -O1 %s";
    let text = format!("{run} --bug=subreg-def-reads\n{VIRTUAL}");
    let relax = "-run-pass=branch-relaxation";
    assert_eq!(
        completed(&text, ""),
        format!("-mtriple=amdgcn -mcpu=gfx90a {relax} -amdgpu-s-branch-bits=5 -O1")
    );
    let changed = "-mcpu=gfx900 -amdgpu-s-branch-bits=7";
    assert_eq!(
        completed(&text, changed),
        format!("-mtriple=amdgcn -mcpu=gfx900 {relax} -amdgpu-s-branch-bits=7 -O1")
    );
    let whole = format!("-mtriple=amdgcn {relax}");
    assert_eq!(completed(&text, &whole), whole);
}

#[test]
fn only_passes_honours_optnone() {
    let text = "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { noinline optnone }\n...\n---\n\
                name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n...\n";
    let run = |flag: &str| {
        let flags = Flags::parse(&format!("-mtriple=amdgcn -{flag}=register-coalescer")).unwrap();
        let input = Input::read(text, &flags, &Embedded).unwrap();
        let mut timeline = input.timeline(0).unwrap();
        timeline.finish();
        (timeline.stages().len(), input.document.repairs.iter().any(|repair| repair.what.contains("optnone")))
    };
    assert_eq!((run("passes"), run("run-pass")), ((0, true), (1, false)));
}

#[test]
fn stop_after_cuts_the_pipeline() {
    let both = "-mtriple=amdgcn -run-pass=register-coalescer,branch-relaxation";
    let cut = completed(VIRTUAL, &format!("{both} -stop-after=register-coalescer"));
    assert_eq!(cut, "-mtriple=amdgcn -run-pass=register-coalescer");
    let absent = refusal(VIRTUAL, "-run-pass=none -stop-after=register-coalescer");
    assert_eq!(absent, FlagError::NotInPipeline("register-coalescer"));
}

#[test]
fn the_flags_say_which_answer_is_given() {
    for (given, reading) in [
        ("", Reading::Compile),
        ("-stop-after=register-coalescer", Reading::Compile),
        ("-run-pass=register-coalescer --reading=compile", Reading::Compile),
        ("-run-pass=register-coalescer", Reading::RunPass),
        ("-start-before=register-coalescer", Reading::RunPass),
        ("--reading=run-pass", Reading::RunPass),
    ] {
        let test =
            read(VIRTUAL, given).timeline(0).unwrap().export_test(&read(VIRTUAL, given), &Embedded).text;
        assert!(test.lines().all(|line| !(line.contains("RUN:") && line.contains("--reading"))), "{test}");
        for input in [read(VIRTUAL, given), read(VIRTUAL, &completed(VIRTUAL, given)), read(&test, "")] {
            assert_eq!(input.document.module.functions[0].reading, reading, "{given}");
            assert_eq!((input.flags.reading(), input.flags.tasks().len()), (reading, 1), "{given}");
        }
    }
}

#[test]
fn a_start_or_a_stop_takes_that_part_of_the_pipeline() {
    let tied =
        "bb.0:\n  %0:gr32 = COPY $edi\n  %1:gr32 = NEG32r %0, implicit-def $eflags\n  RET64 implicit %1\n";
    for (text, given, passes) in [
        (
            tied,
            "-stop-after=register-coalescer",
            "[livevars, machine-loops, phi-node-elimination, twoaddressinstruction, register-coalescer]",
        ),
        (
            tied,
            "-stop-before=register-coalescer",
            "[livevars, machine-loops, phi-node-elimination, twoaddressinstruction]",
        ),
        (
            tied,
            "-start-after=phi-node-elimination -stop-after=twoaddressinstruction",
            "[twoaddressinstruction]",
        ),
        (
            VIRTUAL,
            "-start-after=twoaddressinstruction -stop-before=rename-independent-subregs",
            "[register-coalescer]",
        ),
        (VIRTUAL, "-stop-before=register-coalescer", "[]"),
        (
            VIRTUAL,
            "-stop-after=regalloc",
            "[register-coalescer, rename-independent-subregs, greedy, virtregrewriter]",
        ),
        (PHYSICAL, "-stop-after=register-coalescer", "[register-coalescer]"),
        (PHYSICAL, "-stop-after=branch-relaxation -O0", "[branch-relaxation]"),
    ] {
        assert_eq!(format!("{:?}", read(text, given).flags.tasks.unwrap()), passes, "{given}");
    }
    let unbounded = read(VIRTUAL, "-start-before=register-coalescer").document.repairs;
    assert!(unbounded.iter().any(|note| note.what.starts_with("Stopped after `register-coalescer`")));
    let skipping = refusal(PHYSICAL, "-start-after=postrapseudos -stop-after=branch-relaxation");
    assert_eq!(skipping, FlagError::MissingPassesAfter("postrapseudos"));
}

#[test]
fn at_o0_the_coalescer_runs_only_if_it_is_named() {
    assert_eq!(refusal(VIRTUAL, "-O0"), FlagError::NoCoalescerAtO0);
    assert_eq!(refusal(VIRTUAL, "-O=0 -stop-after=register-coalescer"), FlagError::NoCoalescerAtO0);
    assert_eq!(read(VIRTUAL, "-O0 -run-pass=register-coalescer").verdict(), Verdict::FollowsLlvm);
}

#[test]
fn a_misspelt_feature_warns() {
    let warnings = read(VIRTUAL, "-mcpu=gfx900 -mattr=+xnack,-sramek").document.diagnostics;
    assert!(matches!(&warnings[..], [only] if only.cause.contains("`sramek`")), "{warnings:?}");
}

#[test]
fn ir_for_another_target_is_left_to_llc() {
    let ir = "target triple = \"riscv64\"\ndefine void @f() {\n  ret void\n}\n";
    for (given, stop) in [
        ("", "register-coalescer"),
        ("-passes=pipeline", "register-coalescer"),
        ("-stop-after=branch-relaxation", "branch-relaxation"),
    ] {
        let command = format!("llc -mtriple=riscv64 -stop-before={stop}");
        assert_eq!(refusal(ir, given), FlagError::NeedsLlc { pass: stop, command });
    }
    assert_eq!(read(ir, "-passes=structurizecfg").verdict(), Verdict::FollowsLlvm);
    assert_eq!(read(ir, "-mtriple=amdgcn").verdict(), Verdict::OwnDesign);
}

#[test]
fn all_that_follows_a_pass_of_our_own_is_ours() {
    let input = read(VIRTUAL, "-mcpu=gfx900 -run-pass=register-coalescer,postrapseudos,register-coalescer");
    let timeline = input.timeline(0).unwrap();
    let verdicts = [0, 1, 2].map(|stage| timeline.verdict_on(stage));
    assert_eq!(verdicts, [Verdict::FollowsLlvm, Verdict::OwnDesign, Verdict::OwnDesign]);
    for export in [timeline.export_markdown(""), timeline.export_test(&input, &Embedded).text] {
        assert!(export.contains(&input.verdict().to_string()), "{export}");
    }
}

#[test]
fn another_version_of_llvm_shows_in_the_verdict() {
    let header = |more: &str| {
        let fields = "exposesReturnsTwice: false\nlegalized: false\nregBankSelected: false";
        format!("---\nname: f\n{fields}\n{more}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n")
    };
    for (text, verdict) in [
        (header("hasEHContTarget: false"), Verdict::FollowsLlvm),
        (header(""), Verdict::OtherVersion),
        (PHYSICAL.replace('$', "%"), Verdict::OtherVersion),
    ] {
        assert_eq!(read(&text, "").timeline(0).unwrap().verdict(), verdict, "{text}");
    }
}

#[test]
fn no_pass_on_machine_code_silently_goes_without_a_value_check() {
    for kind in lanescope_core::pass::all().filter(|kind| !kind.takes_ir()) {
        let input = read(PHYSICAL, "-mcpu=gfx900 -run-pass=none");
        let code = lanescope_core::pass::CodeRef::Machine(&input.document.module.functions[0]);
        let (pass, proof, after) = (kind.name, kind.proof, check::State::bare(code));
        let change = check::Change {
            pass,
            proof,
            branch_bits: None,
            original: code,
            before: code,
            after,
            finished: true,
        };
        let says_so = check::change(&change).iter().any(|found| found.message.contains("not compared"));
        assert_eq!(says_so, proof == lanescope_core::pass::Proof::Simulation, "{pass}");
    }
}

#[test]
fn ir_for_amdgpu_is_left_to_llc_if_the_first_pass_takes_machine_code() {
    let ir = "define void @f() {\n  ret void\n}\n";
    for (target, program) in [("", "llc"), ("-mtriple=amdgcn", "llc -mtriple=amdgcn")] {
        let command = format!("{program} -stop-before=register-coalescer");
        let cause = refusal(ir, &format!("{target} -run-pass=register-coalescer"));
        assert_eq!(cause, FlagError::NeedsLlc { pass: "register-coalescer", command });
    }
    assert_eq!(read(ir, "-mtriple=amdgcn -stop-after=register-coalescer").verdict(), Verdict::OwnDesign);
}

#[test]
fn a_misspelt_processor_warns_though_each_function_names_its_own() {
    let text = "--- |\n  define void @f() \"target-cpu\"=\"znver2\" { ret void }\n...\n\
                ---\nname: f\nbody: |\n  bb.0:\n    RET 0\n...\n";
    let warnings = |cpu: &str| read(text, &format!("-mtriple=x86_64 -mcpu={cpu}")).document.diagnostics;
    assert!(matches!(&warnings("skylak")[..], [only] if only.cause.contains("`skylak`")));
    assert!(warnings("skylake").is_empty());
}

#[test]
fn a_log_keeps_the_processor_that_its_ir_names() {
    let dump = |pass: &str| {
        format!(
            "# *** IR Dump After {pass} ({pass}) ***:\n# Machine code for function f: NoVRegs\n\n\
             bb.0:\n  RET\n\n# End machine code for function f.\n\n"
        )
    };
    let module = "target triple = \"avr\"\n\ndefine void @f() #0 {\n  ret void\n}\n\n\
                  attributes #0 = { \"target-cpu\"=\"atmega328p\" }\n";
    let input = read(&format!("*** IR Dump After A (a) ***\n{module}{}{}", dump("b"), dump("c")), "");
    assert_eq!(input.flags.target.cpu, "");
    assert_eq!(input.document.snapshots[1].target.spec.cpu, "atmega328p");
}
