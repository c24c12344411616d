//! The forms in which people paste code.

use lanescope_core::analysis::slots::Slot;
use lanescope_core::mir::print;
use lanescope_core::paste::{self, Document, Form, Mismatch};
use lanescope_core::tables::LaneMask;

use crate::support::read;

const MIR: &str = "\
# RUN: llc -march=amdgcn -mcpu gfx900 -run-pass simple-register-coalescing \\
# RUN:   -o - %s | FileCheck %s
---
name: f
tracksRegLiveness: true
frameInfo:
  stackSize: 4
body: |
  bb.0:
    undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
    %1:vgpr_32 = COPY %0.sub0

    S_ENDPGM 0, implicit %1
...
";

const DUMP: &str = "\
********** INTERVALS **********
%0 [16r,32r:0)[32r,80r:1) 0@16r 1@32r  L0000000000000003 [16r,80r:0) 0@16r  L000000000000000C [32r,80r:0) 0@32r  weight:0.0
%1 [48r,80r:0) 0@48r  weight:0.0
********** MACHINEINSTRS **********
# Machine code for function f: NoPHIs, TracksLiveness
Frame Objects:
  fi#0: size=16, align=4, at location [SP]
Function Live Ins: $vgpr0

0B\tbb.0.entry:
\t  liveins: $vgpr0
16B\t  undef %0.sub0:vreg_64 = V_MOV_B32_e32 %stack.0.a, implicit $exec, debug-location !7; a.c:1:2
32B\t  %0.sub1:vreg_64 = COPY $vgpr0
48B\t  INLINEASM &\"\" [sideeffect] [attdialect], $0:[regdef], def %1:vgpr_32, $1:[reguse], %0.sub0:vreg_64
80B\t  S_ENDPGM 0, implicit %1:vgpr_32, implicit %0.sub1:vreg_64

# End machine code for function f.
";

const REPORT: &str = "\
*** Bad machine code: No live subrange at use ***
- function:    f
- basic block: %bb.0 entry (0x1234) [0B;96B)
- instruction: 80B\tS_ENDPGM 0, implicit %1:vgpr_32, implicit %0.sub1:vreg_64
- operand 2:   implicit %0.sub1:vreg_64
- v. register: %0
- lanemask:    000000000000000C
LLVM ERROR: Found 1 machine code errors.
";

const OLD_DUMP: &str = "\
BB#2: derived from LLVM BB %loop
    Live Ins: %VGPR0 %SGPR1
    Predecessors according to CFG: BB#7 BB#2
\t%vreg5:sub0<def,read-undef> = COPY %VGPR0<kill>; VReg_64:%vreg5
\tS_CBRANCH_SCC1 <BB#2>, %SCC<imp-use,undef>
    Successors according to CFG: BB#2(0x40000000 / 0x80000000 = 50.00%) BB#3(0x40000000 / 0x80000000 = 50.00%)
";

fn printed(text: &str) -> String {
    let document = read(text);
    assert_eq!(document.diagnostics, [], "{text}");
    print::module(&document.module)
}

fn each_line(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn code(document: &Document, function: usize) -> Vec<String> {
    let function = &document.module.functions[function];
    function.all_insts().map(|inst| print::inst(function, inst)).collect()
}

#[test]
fn the_run_line_gives_the_flags() {
    let document = read(MIR);
    assert_eq!(
        document.run_lines[0].words,
        ["-march=amdgcn", "-mcpu=gfx900", "-run-pass=register-coalescer"]
    );
    assert_eq!((&*document.target.triple, &*document.target.cpu), ("amdgcn", "gfx900"));
}

#[test]
fn what_is_around_the_code_changes_nothing() {
    let body = "bb.0:\n  $vgpr0 = V_MOV_B32_e32 1, implicit $exec\n  S_ENDPGM 0, implicit $vgpr0\n";
    let ir = "define void @f() {\n  ret void\n}\n";
    for clean in [MIR, body, DUMP, OLD_DUMP, ir] {
        let patch = "diff --git a/t.mir b/t.mir\n--- /dev/null\n+++ b/t.mir\n@@ -0,0 +1,9 @@\n-  S_NOP 7\n";
        for pasted in [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")),
            clean.replace('\n', "\r"),
            clean.replace("  ", "\t"),
            clean.replace(' ', "\u{a0}"),
            each_line(clean, "> > "),
            each_line(clean, "    "),
            each_line(clean, "+"),
            patch.to_owned() + &each_line(clean, "+"),
            format!("See %0 below:\n```llvm\n{clean}```\nS_NOP 0 is not the cause.\n"),
            format!("Crash\n\nLLVM 17\nThis fails when %0 is joined:\n\n{clean}\nThanks\nAny idea why?\n"),
            clean.replace(" implicit $exec", "\nimplicit $exec").replace("= V_MOV", "=\nV_MOV"),
        ] {
            let words = |text: &str| printed(text).split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(words(&pasted), words(clean), "{pasted}");
        }
    }
}

#[test]
fn ir_loses_nothing_to_its_labels_or_layout() {
    let ir = "define void @f() {\nbody:\n  ret void\n}define void @g() {\nEntry:\n\n  ret void\n}\n";
    let document = read(ir);
    assert_eq!((document.form, document.text.as_str()), (Form::Ir, ir));
}

#[test]
fn a_comment_does_not_swallow_the_next_line() {
    assert_eq!(code(&read("S_NOP 0 ; not exact\nS_ENDPGM 0\n"), 0), ["S_NOP 0", "S_ENDPGM 0"]);
}

#[test]
fn utf16_is_decoded() {
    let bytes: Vec<u8> = "\u{feff}S_NOP 0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(paste::decode(&bytes), "S_NOP 0");
}

#[test]
fn errors_point_into_the_users_text() {
    let place = |text: &str| read(text).diagnostics.first().map(|error| (error.line, error.column));
    assert_eq!(place("Look:\n> +  S_NOP 0\n> +  S_NOP 0, oops\n"), Some((3, 15)));
    assert_eq!(place("> $vgpr0 = V_MOV_B32_e32 1,\n> implicit oops\n"), Some((2, 12)));
    assert_eq!(place("name: f\nbody: |\n\tbb.0:\n\t\tS_NOP oops\n"), Some((4, 9)));
    assert_eq!(place("Dear all, this is only a letter.\n"), Some((1, 1)));
}

#[test]
fn check_lines_are_read_when_there_is_no_other_code() {
    let document = read(
        "; GCN-LABEL: name: f\n; GCN: [[DEF:%[0-9]+]]:vgpr_32 = IMPLICIT_DEF\n; GCN-NEXT: {{  $}}\n\
         ; GCN-NOT: S_NOP 0\n; GCN-NEXT: S_ENDPGM 0, implicit [[DEF]]\n",
    );
    assert_eq!(document.module.functions[0].header.name, "f");
    assert_eq!(code(&document, 0), ["%DEF:vgpr_32 = IMPLICIT_DEF", "S_ENDPGM 0, implicit %DEF"]);
}

#[test]
fn a_fragment_gets_classes_and_the_blocks_that_it_names() {
    let document = read("%1 = V_MOV_B32_e32 0, implicit $exec\n%2 = COPY %1\nS_BRANCH %bb.0\n");
    assert_eq!((document.form, code(&document, 0)[1].as_str()), (Form::Body, "%2:vgpr_32 = COPY %1"));
    let function = &document.module.functions[0];
    assert_eq!(function.blocks.values().map(|block| block.number).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_dump_becomes_mir() {
    let document = read(DUMP);
    assert_eq!((document.form, &document.diagnostics[..]), (Form::Dump, &[][..]));
    assert_eq!(code(&document, 0)[0], "undef %0.sub0:vreg_64 = V_MOV_B32_e32 %stack.0, implicit $exec");
    assert_eq!(code(&document, 0)[2], r#"INLINEASM &"", 1, 10, def %1, 9, %0.sub0"#);
    let header = &document.module.functions[0].header;
    assert_eq!((header.stack_objects().count(), header.live_ins.len()), (1, 1));
}

#[test]
fn an_old_dump_becomes_mir() {
    let document = read(OLD_DUMP);
    let lines = ["undef %5.sub0:vreg_64 = COPY killed $vgpr0", "S_CBRANCH_SCC1 %bb.2, implicit undef $scc"];
    assert_eq!(code(&document, 0), lines);
    let function = &document.module.functions[0];
    let predecessors =
        function.predecessors(function.layout[0]).iter().map(|&block| function.blocks[block].number);
    assert_eq!(predecessors.collect::<Vec<_>>(), [7, 2]);
}

#[test]
fn a_range_that_is_too_long_is_the_only_difference() {
    let document = read(DUMP);
    let found = document.given[0].differences(&document.module.functions[0]).unwrap();
    let found: Vec<_> = found.iter().map(|it| (it.lanes, it.start, it.end, it.kind)).collect();
    assert_eq!(found, [(Some(LaneMask(3)), Slot(48).reg(), Slot(80).reg(), Mismatch::Extra)]);
}

#[test]
fn intervals_alone_are_read_as_given() {
    let document =
        read("%vreg9 [16r,64B:0)  0@16r\nL00000002 [16r,32r:0)  0@16r\n16B\t%vreg9<def> = COPY %VGPR0\n");
    assert_eq!(document.form, Form::Intervals);
    let given = &document.given[0];
    let (_, interval) = given.intervals.iter().next().unwrap();
    assert_eq!((interval.main.segments[0].end, interval.subranges[0].lanes), (Slot(64), LaneMask(0xc)));
    assert!(given.intervals.slots.inst_at(Slot(16)).is_some());
    assert!(given.differences(&document.module.functions[0]).is_err());
}

#[test]
fn a_report_selects_what_it_names_with_a_dump_or_without() {
    for text in [format!("{DUMP}\n{REPORT}"), REPORT.to_owned()] {
        let document = read(&text);
        let (complaint, function) = (&document.complaints[0], &document.module.functions[0]);
        assert_eq!(complaint.message, "No live subrange at use");
        assert_eq!(print::opcode(function, complaint.inst.unwrap()), "S_ENDPGM");
        assert_eq!(print::reg(function, complaint.reg.unwrap()), "%0");
        assert_eq!((complaint.operand, complaint.lanes), (Some(2), Some(LaneMask(0xc))));
    }
}

#[test]
fn beside_a_mir_file_a_report_selects_only_an_instruction_that_is_there() {
    let selected = |mir: &str| read(&format!("{mir}\n{REPORT}")).complaints[0].inst.is_some();
    assert!(!selected(MIR));
    assert!(selected(&MIR.replace("implicit %1", "implicit %1, implicit %0.sub1")));
}

#[test]
fn a_loop_pass_in_a_log_of_ir_is_passed_over() {
    let function = "define void @f() {\nentry:\n  br label %l\nl:\n  %x = add i32 1, 2\n  br label %l\n}\n";
    let blocks = "; Preheader:\nentry:\n  br label %l\n; Loop:\nl:\n  %x = add i32 1, 2\n  br label %l\n";
    let log = [function, blocks, function].map(|dump| format!("*** IR Dump After Pass ***\n{dump}")).concat();
    let module = lanescope_core::ir::parse(&read(&log).text).unwrap();
    assert_eq!(module.functions.len(), 1);
    assert_eq!(lanescope_core::ir::print::module(&module).matches("%x = ").count(), 1);
}

#[test]
fn a_log_becomes_snapshots() {
    let dump = |pass: &str, name: &str, value: u32| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function {name}: IsSSA\n\nbb.0:\n  S_NOP {value}\n\n\
             # End machine code for function {name}.\n\nJoining S_NOP 9\n"
        )
    };
    let document = read(&[dump("One", "f", 1), dump("One", "g", 2), dump("Two", "f", 3)].concat());
    let found: Vec<_> = document
        .snapshots
        .iter()
        .map(|it| (it.function, &*it.title, print::body(&it.machine().unwrap())))
        .collect();
    assert_eq!(
        found,
        [(0, "After One", "bb.0:\n  S_NOP 1\n".into()), (0, "After Two", "bb.0:\n  S_NOP 3\n".into())]
    );
    assert_eq!(code(&document, 1), ["S_NOP 2"]);
}

#[test]
fn too_many_lines_and_too_much_nesting_are_refused() {
    assert!(read(&"\n".repeat(paste::MAX_INPUT_LINES + 1)).diagnostics[0].cause.contains("limit"));
    assert!(read(&format!("name: f\nstack: {}\nbody: |\n", "[".repeat(100))).has_errors());
}

#[test]
fn no_cut_or_splice_of_a_good_text_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let all = [MIR, DUMP, REPORT, OLD_DUMP, "é{{[[\"`<(\n"].concat();
    let mut piece = |longest: usize| {
        let start = all.floor_char_boundary(random.usize(..all.len()));
        &all[start..all.floor_char_boundary(start + random.usize(..longest))]
    };
    for _ in 0..1500 {
        let text = [piece(700), piece(9), piece(700)].concat();
        let document = read(&text);
        print::module(&document.module);
        assert!(
            document.diagnostics.iter().all(|note| note.line as usize <= text.lines().count().max(1)),
            "{text}"
        );
        for given in &document.given {
            let _ = given.differences(&document.module.functions[given.function]);
        }
    }
}
