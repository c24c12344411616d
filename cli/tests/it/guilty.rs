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
    folder.write_script("old", "#!/bin/sh\necho \"error: YAML:7:1: unknown key 'isSSA'\" >&2; exit 1");
    let done = folder.run("reduce f.log --test ./old");
    assert!(done.status == 1 && done.err.contains("cannot read the code"), "{}", done.err);
    let done = folder.run("reduce f.log");
    assert!(done.status == 1 && done.err.contains("-run-pass=machine-sink"), "{}", done.err);
}

#[test]
fn a_mask_that_a_dump_cuts_short_blames_no_pass_and_is_not_guessed() {
    let dump = |pass: &str, properties: &str, reg: &str| {
        format!(
            "# *** IR Dump After {pass} ***:
# Machine code for function f: NoPHIs, TracksLiveness{properties}

bb.0:
  {reg} = MOV32ri 7
  CALL64pcrel32 @g, <regmask $bh $bl and 77 more...>, implicit $rsp, implicit $ssp
  $eax = COPY {reg}
  RET 0, $eax

# End machine code for function f.

"
        )
    };
    let before = dump("Greedy Register Allocator (greedy)", "", "%0:gr32");
    let after = dump("Virtual Register Rewriter (virtregrewriter)", ", NoVRegs", "renamable $ecx");
    let done = super::lanescope("run - -mtriple=x86_64 --check -filetype=null", format!("{before}{after}"));
    assert!(done.status == 0 && !done.err.contains("undefined value"), "{}", done.err);
    for (pass, text) in [("regalloc", before), ("machine-cp", after)] {
        let done = super::lanescope(&format!("run - -mtriple=x86_64 -run-pass={pass}"), text);
        assert!(done.status == 1 && done.err.contains("register mask short"), "{}", done.err);
    }
}
