//! The `lanescope` binary, as a user calls it.

#![allow(clippy::unwrap_used)]

#[cfg(unix)]
mod compile;
mod diff;
mod flags;
#[cfg(unix)]
mod guilty;
mod large;
mod lesson;
mod link;
mod open;
mod output;
mod reduce;
#[cfg(unix)]
mod report;
mod run;

use std::io::Write;
use std::process::{Command, Stdio};

const LESSON: &str = include_str!("../../../static/lessons/starter.txt");
const COPIES: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=register-coalescer -o - %s
---
name: first
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY %0
    %2:vgpr_32 = COPY %1
    %2:vgpr_32 = V_ADD_U32_e32 1, %2, implicit $exec
    S_ENDPGM 0, implicit %1, implicit %2
...
---
name: second
tracksRegLiveness: true
body: |
  bb.0:
    undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
    S_NOP 0, implicit %0.sub0
    S_NOP 7
    %0.sub1:vreg_64 = V_MOV_B32_e32 3, implicit $exec
    S_ENDPGM 0, implicit %0.sub1
...
";

const IR: &str = "define void @f() {\nentry:\n  ret void\n}\n\ndefine void @g() {\nentry:\n  ret void\n}\n";

struct Done {
    status: i32,
    out: String,
    err: String,
}

impl From<std::process::Output> for Done {
    fn from(done: std::process::Output) -> Done {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done { status: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
    }
}

fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
    command
        .args(shlex::split(line).unwrap())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn lanescope(line: &str, input: impl AsRef<[u8]>) -> Done {
    let mut child = command(line).spawn().unwrap();
    // A wrong call ends before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap().into()
}

/// The output of a call that has to succeed.
fn output_of(line: &str, input: impl AsRef<[u8]>) -> String {
    let done = lanescope(line, input);
    assert_eq!(done.status, 0, "{}", done.err);
    done.out
}

/// A path in `folder`, as one word of a command line.
fn word(folder: &tempfile::TempDir, name: &str) -> String {
    shlex::try_quote(folder.path().join(name).to_str().unwrap()).unwrap().into_owned()
}
