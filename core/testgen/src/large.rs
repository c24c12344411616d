//! Inputs that have very many of one thing, to show how work grows.

use crate::Case;

const AMDGPU: &str = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900";
const X86_MODULE: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ndeclare i64 @g(i64, i64)\n";

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn function(flags: &str, body: &str) -> Case {
    let document = format!("---\nname: large\ntracksRegLiveness: true\nbody: |\n{body}...\n");
    Case { flags: format!("{AMDGPU} {flags}"), document }
}

/// Each copy has registers of its own. Every fourth is refused, since its source changes while both are live.
pub fn copies_in_one_block(count: usize) -> Case {
    let copies = repeated(count, |at| {
        let (from, to) = (2 * at, 2 * at + 1);
        let load = format!("%{from}:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec");
        let change = if at % 4 == 0 { format!("    {load}\n") } else { String::new() };
        format!(
            "    {load}\n    %{to}:vgpr_32 = COPY %{from}\n{change}    S_NOP 0, implicit %{from}, implicit %{to}\n"
        )
    });
    function(
        "-run-pass=register-coalescer",
        &format!("  bb.0:\n    liveins: $vgpr0\n{copies}    S_ENDPGM 0\n"),
    )
}

/// Nearly all are out of range.
pub fn branches_to_one_exit(count: usize) -> Case {
    let blocks = repeated(count, |at| {
        format!("  bb.{at}:\n    S_NOP 0\n    S_CBRANCH_EXECZ %bb.{count}, implicit $exec\n")
    });
    let flags = "-run-pass=branch-relaxation -amdgpu-s-branch-bits=6";
    function(flags, &format!("{blocks}  bb.{count}:\n    S_ENDPGM 0\n"))
}

pub fn phi(inputs: usize) -> Case {
    let blocks = repeated(inputs, |at| {
        format!(
            "  bb.{at}:\n    %{at}:vgpr_32 = V_MOV_B32_e32 {at}, implicit $exec\n    \
             S_CBRANCH_EXECZ %bb.{inputs}, implicit $exec\n"
        )
    });
    let operands = Vec::from_iter((0..inputs).map(|at| format!("%{at}, %bb.{at}"))).join(", ");
    let join = format!(
        "  bb.{inputs}:\n    %{inputs}:vgpr_32 = PHI {operands}\n    S_ENDPGM 0, implicit %{inputs}\n"
    );
    function(
        "-run-pass=livevars,phi-node-elimination,twoaddressinstruction,register-coalescer",
        &(blocks + &join),
    )
}

/// Each has some 160 bytes.
pub fn small_functions(count: usize) -> Case {
    let document = repeated(count, |at| {
        format!(
            "---\nname: f{at}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n    \
             %1:vgpr_32 = COPY %0\n    S_ENDPGM 0, implicit %1\n...\n"
        )
    });
    Case { flags: format!("{AMDGPU} -run-pass=register-coalescer"), document }
}

/// One block, in which each call needs moves for its arguments.
pub fn ir_with_calls(count: usize) -> String {
    let calls = repeated(count, |at| format!("  %v{} = call i64 @g(i64 %n, i64 %v{at})\n", at + 1));
    format!("{X86_MODULE}define i64 @large(i64 %n, i64 %v0) nounwind {{\n{calls}  ret i64 %v{count}\n}}\n")
}

/// Each block makes a call, and leaves if that gives zero.
pub fn ir_with_one_exit(count: usize) -> String {
    let blocks = repeated(count, |at| {
        let next = at + 1;
        format!(
            "b{at}:\n  %v{next} = call i64 @g(i64 %n, i64 %v{at})\n  %c{at} = icmp eq i64 %v{next}, 0\n  \
             br i1 %c{at}, label %exit, label %b{next}\n"
        )
    });
    format!(
        "{X86_MODULE}define i64 @large(i64 %n, i64 %v0) nounwind {{\n{blocks}b{count}:\n  ret i64 %v{count}\n\
         exit:\n  ret i64 %n\n}}\n"
    )
}
