//! `lanescope diff`, on logs that are written here.

use serde_json::{Value, json};

use crate::{COPIES, Done, lanescope, word};

const PLAIN: &str = "%0:gr32 = MOV32ri 1; %1:gr32 = MOV32ri 1; RET64 implicit %0:gr32, implicit %1:gr32";
const RENUMBERED: &str = "%7:gr32 = MOV32ri 1; %3:gr32 = MOV32ri 1; RET64 implicit %7:gr32, implicit %3:gr32";
const SHARED: &str = "%0:gr32 = MOV32ri 1; RET64 implicit %0:gr32, implicit %0:gr32";

/// Each dump is a title, and instructions with `; ` between them.
fn log(function: &str, dumps: &[(&str, &str)]) -> String {
    let dump = |(title, code): &(&str, &str)| {
        format!(
            "# *** IR Dump After {title} ***:\n# Machine code for function {function}: NoPHIs, TracksLiveness\n\n\
             bb.0:\n  {}\n\n# End machine code for function {function}.\n\n",
            code.replace("; ", "\n  ")
        )
    };
    dumps.iter().map(dump).collect()
}

fn diff(flags: &str, a: &str, b: &str) -> Done {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a"), a).unwrap();
    lanescope(&format!("diff {} - {flags}", word(&folder, "a")), b)
}

fn functions(a: &str, b: &str) -> Value {
    let done = diff("-mtriple=x86_64 --json", a, b);
    let report: Value = serde_json::from_str(&done.out).expect(&done.err);
    assert_eq!(done.status, i32::from(report["same"] == false));
    report["functions"].clone()
}

fn headline(a: &[(&str, &str)], b: &[(&str, &str)]) -> String {
    functions(&log("f", a), &log("f", b))[0]["headline"].as_str().unwrap().to_owned()
}

#[test]
fn numbers_do_not_count_and_nor_does_a_new_name_or_an_idle_pass() {
    let a = [("Isel (x86-isel)", PLAIN), ("Simple Register Coalescing (simple-register-coalescing)", SHARED)];
    let b = [
        ("Isel (x86-isel)", RENUMBERED),
        ("New (new)", PLAIN),
        ("Register Coalescer (register-coalescer)", SHARED),
    ];
    let found = &functions(&log("f", &a), &log("f", &b))[0];
    assert_eq!(found["same"], true);
    assert_eq!(found["passes"][2]["names"], json!(["simple-register-coalescing", "register-coalescer"]));
}

#[test]
fn the_pass_that_only_one_side_runs_is_named_with_its_diff_and_totals() {
    let a = [("A (a)", PLAIN), ("Idle (idle)", PLAIN), ("CSE (machine-cse)", SHARED), ("Z (z)", SHARED)];
    let done = diff("-mtriple=x86_64", &log("f", &a), &log("f", &[("A (a)", PLAIN), ("Z (z)", PLAIN)]));
    assert_eq!(done.status, 1);
    for part in
        ["part at `machine-cse`, which only A runs.", "instructions 2 → 3 (+1)", "GPR peak 1 → 2", "\n+  %1"]
    {
        assert!(done.out.contains(part), "{}", done.out);
    }
}

#[test]
fn a_pass_may_take_over_the_work_of_another() {
    let with = |title| [("A (a)", PLAIN), (title, SHARED), ("Z (z)", SHARED)];
    assert_eq!(headline(&with("Old (old)"), &with("New (new)")), "The code is the same after every pass.");
}

#[test]
fn a_repeated_pass_is_paired_with_the_run_that_does_its_work() {
    let a = [("A (a)", PLAIN), ("P (p)", SHARED)];
    let found = functions(&log("f", &a), &log("f", &[("A (a)", PLAIN), ("P (p)", PLAIN), ("P (p)", SHARED)]));
    assert_eq!((&found[0]["same"], &found[0]["passes"][1]["names"]), (&json!(true), &json!([null, "p"])));
}

#[test]
fn compiles_may_meet_again_or_end_early() {
    let a = [("A (a)", PLAIN), ("P (p)", SHARED), ("Q (q)", SHARED), ("P (p)", PLAIN)];
    let b = [("A (a)", PLAIN), ("P (p)", PLAIN), ("Q (q)", SHARED), ("P (p)", SHARED)];
    assert_eq!(
        headline(&a, &b),
        "They part at `p`. They meet again at `q`, and part for good at run 2 of `p`."
    );
    assert_eq!(headline(&a, &a[..3]), "They part at run 2 of `p`, which B does not reach.");
}

#[test]
fn what_versions_spell_differently_counts_only_within_a_version() {
    let old = "$rax = SHR64r1 $rax, implicit-def $eflags; $rax = ADD64ri8 $rax, 2, implicit-def $eflags";
    let new =
        "$rax = SHR64ri $rax, 1, implicit-def dead $eflags; $rax = ADD64ri32 $rax, 2, implicit-def $eflags";
    let side = |title, code| [("A (a)", code), (title, code)];
    let (a, other_value) = (side("LEA (x86-fixup-LEAs)", old), new.replace(" 1,", " 3,"));
    assert!(headline(&a, &side("LEA (x86-fixup-leas)", new)).contains("the same"));
    assert!(headline(&a, &side("LEA (x86-fixup-leas)", &other_value)).contains("part at `a`"));
    assert!(headline(&a, &side("LEA (x86-fixup-LEAs)", new)).contains("part at `a`"));
}

#[test]
fn ir_is_compared_without_its_names_and_only_within_a_version() {
    let side = |ir: [&str; 2], last: &str| {
        let dump = |(pass, body)| {
            format!("*** IR Dump After IR ({pass}) ***\ndefine i32 @f(i32 %a) {{\n  {body}\n}}\n")
        };
        let ir: String = ["p", "q"].into_iter().zip(ir).map(dump).collect();
        ir + &log("f", &[("Isel (isel)", PLAIN), (last, PLAIN)])
    };
    let (sum, product) = ("%x = add i32 %a, %a\n  ret i32 %x", "%x = mul i32 %a, 2\n  ret i32 %x");
    let first = |ir, last| functions(&side([sum; 2], "Z (z)"), &side(ir, last))[0]["first"]["pass"].clone();
    let renamed = sum.replace("%x", "%sum");
    assert_eq!(first([&renamed; 2].map(String::as_str), "Z (z)"), Value::Null);
    assert_eq!(first([sum, product], "Z (z)"), "q");
    assert_eq!(first([sum, product], "Z (new-z)"), Value::Null);
}

#[test]
fn functions_line_up_by_name() {
    let all = |names: [&str; 3]| names.map(|name| log(name, &[("A (a)", PLAIN), ("Z (z)", PLAIN)])).concat();
    let found = functions(&all(["f", "g.llvm.12", "gone"]), &all(["new", "g.llvm.345", "f"]));
    let names: Value = found.as_array().unwrap().iter().map(|function| function["names"].clone()).collect();
    assert_eq!(names, json!([["f", "f"], ["g.llvm.12", "g.llvm.345"], ["gone", null], [null, "new"]]));
}

#[test]
fn status_1_means_a_difference_and_2_any_trouble() {
    let edited = COPIES.replace("S_NOP 7", "S_NOP 6");
    assert_eq!(diff("", COPIES, COPIES).status, 0);
    assert_eq!(diff("--function first", COPIES, &edited).status, 0);
    let done = diff("", COPIES, &edited);
    assert!(
        done.status == 1 && done.out.contains("second: The inputs differ.") && done.out.contains("1 of 2")
    );
    assert_eq!(diff("--function third", COPIES, COPIES).status, 2);
    assert_eq!(diff("", COPIES, &COPIES.replace("= COPY %1", "= = %1")).status, 2);
    let [whole, damaged] =
        [PLAIN, "%0:gr32 = = 1"].map(|code| log("f", &[("A (a)", PLAIN), ("Z (z)", code)]));
    assert_eq!(diff("-mtriple=x86_64", &whole, &damaged).status, 2);
    assert_eq!(diff("", COPIES, "").status, 2);
    assert_eq!(diff("--only-b=-O1", COPIES, COPIES).status, 2);
    assert_eq!(lanescope("diff no-such-file -", COPIES).status, 2);
    assert_eq!(lanescope("diff -", COPIES).status, 2);
}
