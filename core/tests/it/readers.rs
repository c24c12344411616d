//! Nothing that a paste holds is lost or mixed up.

use lanescope_core::mir::{Severity, print};
use lanescope_core::paste::{Document, Form};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

use crate::support::read;

const HEAD: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=register-coalescer -o - %s
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
";
const CODE: [&str; 4] = [
    "%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec",
    "%1:vgpr_32 = COPY %0",
    "S_NOP 0, implicit %1",
    "S_ENDPGM 0",
];
const WITH_GAP: [&str; 5] = [CODE[0], CODE[1], "...", CODE[2], CODE[3]];

/// The lines of `CODE`, with `between` as a line in their middle.
fn split_by(between: &str) -> String {
    format!("    {}\n    {}\n{between}\n    {}\n    {}\n", CODE[0], CODE[1], CODE[2], CODE[3])
}

fn file() -> String {
    format!("{HEAD}{}...\n", split_by(""))
}

fn code(document: &Document) -> Vec<String> {
    let function = &document.module.functions[0];
    function.all_insts().map(|inst| print::inst(function, inst)).collect()
}

fn places(document: &Document, severity: Severity) -> Vec<(u32, u32)> {
    let found = document.diagnostics.iter().filter(|found| found.severity == severity);
    found.map(|found| (found.line, found.column)).collect()
}

fn prefixed(text: &str, prefix: impl Fn(usize) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| format!("{}{line}\n", prefix(number))).collect()
}

#[test]
fn an_end_marker_within_code_is_an_error_and_loses_nothing() {
    let document = read(&format!("{HEAD}{}...\n", split_by("...")));
    assert_eq!(places(&document, Severity::Error), [(9, 1)]);
    assert_eq!(code(&document), WITH_GAP);
}

#[test]
fn a_byte_that_is_not_utf8_is_an_error_only_in_code() {
    let text = file().replace("\n  ", "\n\u{fffd} ");
    let document = read(&text);
    assert_eq!(places(&document, Severity::Error), [6, 7, 8, 10, 11].map(|line| (line, 1)));
    assert_eq!(code(&document), CODE);
    assert_eq!(read(&format!("Le caf\u{fffd} est froid.\n# \u{fffd}\n{}", file())).diagnostics, []);
}

#[test]
fn a_line_that_may_be_code_is_not_dropped_as_prose() {
    for line in ["\u{2022} S_NOP 1", "=> %2:vgpr_32 = COPY %1", "S_NOP 1 goes wrong here"] {
        for text in [format!("{HEAD}{}", split_by(line)), split_by(line), split_by("") + line] {
            let number = text.lines().position(|known| known == line).unwrap() as u32 + 1;
            assert!(places(&read(&text), Severity::Error).iter().any(|place| place.0 == number), "{text}");
        }
    }
    let cut_off = read(&format!("{HEAD}{}", split_by("Look here.\nAnd there.")));
    assert_eq!(places(&cut_off, Severity::Error), [(11, 5), (12, 5)]);
    for quoted in
        [format!("{}\nIt keeps\n{}\n", file(), CODE[1]), format!("```\n{}```\n{}\n", file(), CODE[1])]
    {
        let document = read(&quoted);
        assert_eq!(
            (code(&document), places(&document, Severity::Warning)),
            (CODE.map(String::from).into(), vec![(15, 1)])
        );
    }
}

#[test]
fn separate_excerpts_have_a_gap_that_stops_every_pass() {
    let hunks = prefixed(&format!("{HEAD}{}", split_by("@@")), |_| " ".into());
    let numbers = |number: usize| format!("{}:", if number > 2 { number + 50 } else { number });
    for text in [
        format!("+++ b/t.mir\n@@ -1,8 +1,8 @@\n{}", hunks.replace(" @@", "@@ -140,2 +140,2 @@ body: |")),
        format!("{HEAD}{}", split_by("    ...")),
        format!("{HEAD}{}", split_by("[snip]")),
        split_by("..."),
        split_by("... 200 more lines ..."),
        split_by("And much later:"),
        format!("```\n{}```\n", split_by("```\nthen\n```")),
        prefixed(&CODE.join("\n"), numbers),
        format!(
            "# Machine code for function f: NoPHIs\nbb.0:\n{}# End machine code for function f.\n",
            split_by("...")
        ),
    ] {
        let document = read(&text);
        assert_eq!(code(&document), WITH_GAP, "{text}");
        assert!(!document.has_errors() && document.diagnostics[0].cause.contains("gap"), "{text}");
        assert_eq!(code(&read(&print::module(&document.module))), WITH_GAP);

        let input =
            Input::read(&text, &Flags::parse("-run-pass=register-coalescer").unwrap(), &Embedded).unwrap();
        let mut timeline = input.timeline(0).unwrap();
        timeline.finish();
        assert!(timeline.failure().unwrap().message.contains("left out"), "{text}");
    }
    assert_eq!(code(&read(&format!("...\n{}...\n", split_by("This one is fine.")))), CODE);
}

#[test]
fn a_diff_that_leaves_out_a_functions_fields_or_its_end_has_a_gap() {
    let has_gap =
        |hunks: &str| read(&format!("+++ b/t.mir\n{hunks}")).module.functions[0].first_gap().is_some();
    let start = "@@ -1,6 +1,7 @@\n name: f\n body: |\n   bb.0:\n+    S_NOP 0\n     S_NOP 1\n     S_NOP 2\n";
    assert!(has_gap(&format!("{start}     S_NOP 3\n")));
    assert!(!has_gap(&format!("{start} ...\n")) && !has_gap(start));
    assert!(has_gap(&start.replace(" body:", "@@ -30,5 +30,6 @@\n body:")));
}

#[test]
fn no_mix_of_prefixes_gaps_and_titles_panics() {
    let mut random = fastrand::Rng::with_seed(2);
    let others = "...\n```\nAfter:\n@@ -1 +1 @@\n%0 [16r,48r:0) 0@16r\n48B\tS_NOP 0, implicit %0\nBUNDLE {\n}\n\
                  body: \"bb.0:\\n é\"\n\u{fffd} S_NOP 0\nINLINEASM &a, attdialect, imm, 1, regdef\ndefine void @f() {";
    let text = file() + others;
    let lines: Vec<&str> = text.lines().collect();
    for _ in 0..600 {
        let prefix = ["", "", "é ", "# | ", "7", "+"][random.usize(..6)];
        let mut line = |number| {
            format!(
                "{}{}\n",
                prefix.replace('7', &format!("{}:", number * 2 / 3 + number)),
                lines[random.usize(..lines.len())]
            )
        };
        let text: String = (0..12).map(&mut line).collect();
        let document = read(&text);
        print::module(&document.module);
        assert!(document.diagnostics.iter().all(|found| (1..=12).contains(&found.line)), "{text}");
        for given in &document.given {
            let _ = given.differences(&document.module.functions[given.function]);
        }
    }
}

#[test]
fn hunks_of_an_ir_function_are_not_joined() {
    let document = read(
        "@@ -1,2 +1,2 @@\n define void @f() {\n   %a = add i32 1, 2\n@@ -9,2 +9,2 @@\n   ret void\n }\n",
    );
    assert_eq!(places(&document, Severity::Error), [(4, 1)]);
}

#[test]
fn before_and_after_are_two_states() {
    let (before, after) = ("  %0:gr32 = MOV32ri 3\n  %1:gr32 = COPY %0:gr32\n", "  %1:gr32 = MOV32ri 3\n");
    for (text, title) in [
        (
            format!(
                "# *** IR Dump After One (one) ***:\n{before}# *** IR Dump After Two (two) ***:\n{after}"
            ),
            "After Two (two)",
        ),
        (format!("Before:\n{before}\nAfter:\n{after}"), "After"),
        (format!("```\n{before}```\nAfter coalescing:\n```\n{after}```\n"), "After coalescing"),
    ] {
        let document = read(&text);
        let sizes: Vec<_> =
            document.snapshots.iter().map(|state| state.machine().unwrap().all_insts().count()).collect();
        assert_eq!((sizes, &document.diagnostics[..]), (vec![2, 1], &[][..]), "{text}");
        assert_eq!(&*document.snapshots[1].title, title);
    }
}

#[test]
fn any_prefix_on_every_line_changes_nothing() {
    let dump = "# Machine code for function f: NoPHIs, TracksLiveness\n\n0B\tbb.0:\n16B\t  %0:gr32 = MOV32ri 3\n\
                32B\t  RET 0, %0:gr32\n\n# End machine code for function f.\n";
    let ir = "define i32 @f(i32 %x) {\nentry:\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";
    let with_stack = file().replace("body:", "stack:\n  - { id: 0, name: '', size: 4, alignment: 4 }\nbody:");
    let prefixes: [fn(usize) -> String; 17] = [
        |n| format!("10:11:12 {} ", ["INFO", "WARN", "DEBUG"][n % 3]),
        |n| format!("Mar {:2} 23:59:59 host llc[12]: ", 9 + n / 4),
        |n| format!("{} ({:6} 2024-01-02 {n:2}) ", ["a1b2c3", "9f8e7d"][n % 2], ["ann", "robert"][n % 2]),
        |n| format!("2026-03-04T10:11:{:02}.{:07}Z ", n / 3, n * 7919),
        |n| format!("test\tRun the tests\t2026-03-04T10:11:12.{n:07}Z "),
        |n| format!("[10:11:{:02}] ", n / 4),
        |n| format!("#12 {}.5 ", n + 5),
        |_| "# | ".into(),
        |n| format!("# | {n:12}: "),
        |n| format!("{n:6}\t"),
        |n| format!("{:<4}", n + 5),
        |n| format!("{} | ", n + 95),
        |n| format!("{}:", n + 5),
        |n| if n % 3 == 0 { format!("a/t2.mir:{n}:") } else { format!("a/t2.mir-{n}-") },
        |_| "E   ".into(),
        |_| "web_1  | ".into(),
        |_| "// ".into(),
    ];
    for clean in [&file(), &with_stack, &split_by(""), dump, ir] {
        let expected = read(clean);
        for prefix in prefixes {
            let text = format!("The job's log\n\n{}", prefixed(clean, prefix));
            let document = read(&text);
            assert_eq!((document.form, &document.target), (expected.form, &expected.target), "{text}");
            assert_eq!(document.diagnostics.len(), expected.diagnostics.len(), "{text}");
            assert_eq!(
                print::module(&document.module).trim(),
                print::module(&expected.module).trim(),
                "{text}"
            );
        }
    }
}

#[test]
fn a_tools_own_lines_between_numbered_ones_are_passed_over() {
    let numbered = prefixed(&file(), |n| format!("{n:10}: ")).replace('\n', "\ncheck:7'0  ~~~~~\n");
    let document = read(&numbered);
    assert_eq!((code(&document), &document.diagnostics[..]), (CODE.map(String::from).into(), &[][..]));
}

#[test]
fn an_error_behind_a_prefix_keeps_its_column() {
    assert_eq!(places(&read("9: S_NOP 0\n10: S_NOP 0, oops\n"), Severity::Error), [(2, 14)]);
}

#[test]
fn code_behind_an_odd_prefix_is_an_error() {
    let text = prefixed(&CODE.join("\n"), |n| if n == 1 { "(two words) ".into() } else { "(one) ".into() });
    assert_eq!(places(&read(&text), Severity::Error), [(1, 1)]);
}

#[test]
fn a_signature_or_a_prompt_under_a_body_is_not_code() {
    for below in ["Thanks\nRobin", "$ llc t.mir"] {
        let document = read(&format!("{HEAD}{}\n{below}\n", split_by("")));
        assert_eq!((code(&document), &document.diagnostics[..]), (CODE.map(String::from).into(), &[][..]));
    }
}

#[test]
fn code_in_comments_beside_real_code_stays_a_comment() {
    let comments = prefixed(&split_by(""), |_| "; ".into());
    assert_eq!(code(&read(&format!("{comments}S_NOP 5\n"))), ["S_NOP 5"]);
}

#[test]
fn what_is_skipped_beside_a_mir_file_is_noted() {
    let report = |name: &str| format!("*** Bad machine code: Wrong ***\n- function: {name}\n");
    let dump = "# Machine code for function f: NoPHIs\n0B\tbb.0:\n16B\t  S_NOP 9\n";
    for mir in [file(), file().replace("...\n", "")] {
        let document = read(&[&mir, dump, &report("f"), &report("g")].concat());
        assert_eq!((code(&document), &document.diagnostics[..]), (CODE.map(String::from).into(), &[][..]));
        for note in ["not the dump beside it", "Read 1 of the verifier's 2 reports"] {
            assert!(document.repairs.iter().any(|repair| repair.what.contains(note)), "{note}");
        }
    }
}

#[test]
fn a_remark_after_a_banner_hides_no_property() {
    let document =
        read("# Machine code for function f: NoPHIs, TracksLiveness (the bad one)\nbb.0:\n  S_NOP 0\n");
    assert!(document.module.functions[0].header.tracks_liveness);
}

#[test]
fn ir_beside_a_report_is_not_machine_code() {
    let document = read(
        "%pair = type { i32 }\ndefine i32 @f(ptr %p) {\n  %1 = load i32, ptr %p\n  ret i32 %1\n}\n\n\
         *** Bad machine code: Wrong ***\n- function:    f\n- basic block: %bb.0  (0x1000) [0B;96B)\n\
         - instruction: 32B\t%1:gr32 = MOV32ri 3\n",
    );
    assert_eq!((document.form, &document.diagnostics[..]), (Form::Dump, &[][..]));
    assert_eq!(
        (code(&document), &*document.complaints[0].message),
        (vec!["%1:gr32 = MOV32ri 3".into()], "Wrong")
    );
}

#[test]
fn spellings_after_llvm_22_become_its_own() {
    let asm = read(
        "INLINEASM &nop, sideeffect mayload attdialect, regdef:GR32, def %0:gr32, def %1:gr32, \
         reguse tiedto:$0, %2:gr32(tied-def 3), %3:gr32(tied-def 4), imm, 7, clobber, implicit-def $eflags, implicit $rsp\n\
         %4:gr64 = SUBREG_TO_REG %0, %subreg.sub_32bit\n",
    );
    let class = asm.module.functions[0].tables().find_class("gr32").unwrap().0;
    let output = (u32::from(class) + 1) << 16 | 2 << 3 | 2;
    let expected = format!(
        "INLINEASM &nop, 9, {output}, def %0, def %1, 2147483665, %2(tied-def 3), %3(tied-def 4), 13, 7, 12, \
         implicit-def $eflags, implicit $rsp"
    );
    assert_eq!(code(&asm)[0].replace(":gr32", ""), expected);
    assert_eq!(code(&asm)[1], "%4:gr64 = SUBREG_TO_REG 0, %0, %subreg.sub_32bit");

    for (architecture, cpu) in
        [("amdgpu9.0a", "gfx90a"), ("amdgpu10.30", "gfx1030"), ("amdgpu10.3", "gfx10-3-generic")]
    {
        let document = read(&file().replace("amdgcn -mcpu=gfx900", &format!("{architecture}-amd-amdhsa")));
        assert_eq!((&*document.target.triple, &*document.target.cpu), ("amdgcn-amd-amdhsa", cpu));
        assert_eq!(document.diagnostics, []);
    }
}

#[test]
fn scalars_are_read_as_llc_reads_them() {
    let with = |fields: &str| read(&file().replace("body:", &format!("{fields}\nbody:")));
    for (word, value) in
        [("yes", true), ("Y", true), ("ON", true), ("'true'", true), ("no", false), ("Off", false)]
    {
        let document = with(&format!("exposesReturnsTwice: {word}"));
        assert_eq!(document.module.functions[0].header.flag("exposesReturnsTwice"), Some(value), "{word}");
    }
    let document = with(
        "stack:\n  - { id: 0x10, offset: -0b11, size: 010, alignment: 08 }\nregisters:\n  - { id: 010, class: vgpr_32 }",
    );
    let function = &document.module.functions[0];
    let object = function.header.stack_objects().next().unwrap();
    assert_eq!((object.id, object.offset, object.size, object.alignment), (16, -3, 8, 8));
    assert_eq!(function.vregs.values().next().unwrap().number, 8);
    for (fields, place) in [
        ("isSSA: maybe", (5, 8)),
        ("isSSA:", (5, 6)),
        ("frameInfo:\n  stackSize: 08", (6, 14)),
        ("alignment: 0x8", (5, 12)),
    ] {
        assert_eq!(places(&with(fields), Severity::Error), [place], "{fields}");
    }
}

#[test]
fn a_body_may_be_any_yaml_scalar() {
    let head = HEAD.split("body:").next().unwrap();
    for body in [
        format!("\"bb.0:\\n  {}\"", CODE.join("\\n  ")),
        format!("'bb.0:\n\n  {}'", CODE.join("\n\n  ")),
        format!(">\n  bb.0:\n{}", split_by("")),
        format!("|2 # blocks\n  bb.0:\n{}", split_by("")),
        format!("\n  |\n  bb.0:\n{}", split_by("")),
    ] {
        let document = read(&format!("{head}body: {body}\n...\n"));
        assert_eq!(
            (code(&document), &document.diagnostics[..]),
            (CODE.map(String::from).into(), &[][..]),
            "{body}"
        );
    }
    let broken = read(&format!("{head}body: \"bb.0:\\n S_NOP 0\\n S_NOP oops\"\n...\n\n\n"));
    assert_eq!(places(&broken, Severity::Error)[0].0, 5);
}

#[test]
fn lists_that_are_cut_short_know_their_length() {
    let lines: String =
        (0..250).map(|n| format!("    S_NOP oops\n    S_NOP 0, implicit $lost{n}\n")).collect();
    let document = read(&format!("{HEAD}{lines}"));
    assert_eq!(
        (document.diagnostics.len(), document.unlisted.errors, document.unlisted.warnings),
        (400, 50, 50)
    );
    let reports =
        read(&"*** Bad machine code: Wrong ***\n- function: f\n- instruction: S_NOP 0\n".repeat(130));
    assert_eq!(reports.complaints.len(), 130);
}
