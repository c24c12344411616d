//! From a compile that fails to a small test.

use super::compile::{Folder, has_llvm};

/// `llc-22`, but for a fault: sinking crashes on a multiplication.
const FAULTY_LLC: &str = r#"#!/bin/sh
crash() { echo "2.	Running pass 'Machine code sinking' on function '@f'" >&2; kill -SEGV $$; }
case "$*" in
  *-run-pass=machine-sink*) for file; do :; done; llc-22 "$@" && grep -q IMUL "$file" && crash ;;
  *-print-*-all*) llc-22 "$@" -stop-before=machine-sink 2>&1 >/dev/null | sed '/After MIR Print/,$d' >&2; crash ;;
  *) exec llc-22 "$@" ;;
esac
"#;

const IR: &str = "\
target triple = \"x86_64-unknown-linux-gnu\"
define i32 @f(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %product = mul i32 %sum, %b
  %mixed = xor i32 %product, %a
  ret i32 %mixed
}
";

#[test]
fn the_code_before_the_guilty_pass_is_exported_and_reduced() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    folder.write_script("llc", FAULTY_LLC);
    folder.write("f.ll", IR);
    let done = folder.run("report f.ll --llc ./llc --save f.log --json");
    let report: serde_json::Value = serde_json::from_str(&done.out).unwrap();
    assert_eq!((done.status, &report["guilty"]["pass"]), (1, &"machine-sink".into()), "{}", done.err);

    for (input, is_whole) in [("f.ll --llc ./llc", true), ("f.log", false)] {
        let test = folder.output_of(&format!("run {input} --export-step 0"));
        assert!(test.contains("-run-pass=machine-sink") && test.contains("XOR32rr"), "{test}");
        assert_eq!(test.contains("machineFunctionInfo"), is_whole, "{test}");
        let small = folder
            .output_of(&format!("reduce {input} --test './llc -mtriple=x86_64 -run-pass=machine-sink -o -'"));
        assert!(
            small.contains("-run-pass=machine-sink") && small.contains("IMUL") && !small.contains("XOR32rr"),
            "{small}"
        );
    }
    let done = folder.run("reduce f.log");
    assert!(done.status == 1 && done.err.contains("-run-pass=machine-sink"), "{}", done.err);
}
