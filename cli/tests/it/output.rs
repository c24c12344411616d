//! What the commands write, and what they leave as it was.

use std::fs;

use tempfile::TempDir;

use super::{COPIES, IR, lanescope, output_of, word};

const REPORT: &str = "*** Bad machine code: Wrong ***\n- function: f\n- instruction: S_NOP 0\n";

fn folder_with(name: &str, text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

fn text_of(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn without_run_line() -> &'static str {
    COPIES.split_once('\n').unwrap().1
}

#[test]
fn writing_over_the_input_loses_nothing_unasked() {
    let checked = without_run_line().replace("  bb.0:", "  bb.0:\n    ; GCN-NOT: COPY");
    let letter = format!("Dear all, see this.\n{}", without_run_line());
    for (call, text, lost) in [
        ("run", COPIES, "RUN: and CHECK"),
        ("run", &checked, "RUN: and CHECK"),
        ("run", &letter, "not read as code"),
        ("run --function first", without_run_line(), "other functions"),
        ("run --export-step 0", without_run_line(), "its code"),
        ("run", IR, "its IR"),
        ("link", COPIES, "its code"),
        ("reduce --bug subreg-def-reads", COPIES, "reduced away"),
    ] {
        let folder = folder_with("t.mir", text);
        let call = format!("{call} {} -o {}", word(&folder, "t.mir"), word(&folder, "./t.mir"));
        let done = lanescope(&call, "");
        assert!(done.status == 2 && done.err.contains(lost), "{call}: {}", done.err);
        assert_eq!(text_of(&folder, "t.mir"), text);
        output_of(&format!("{call} --overwrite"), "");
        assert_ne!(text_of(&folder, "t.mir"), text);
    }
    let folder = folder_with("t.mir", without_run_line());
    output_of(&format!("run {0} -o {0}", word(&folder, "t.mir")), "");
    assert_eq!(text_of(&folder, "t.mir"), output_of("run", without_run_line()));
}

#[test]
fn a_report_goes_to_the_output_unless_that_is_for_code() {
    let folder = TempDir::new().unwrap();
    for (flags, name, input) in [
        ("", "a", REPORT),
        ("--json", "b.json", COPIES),
        ("--explain -filetype=null", "c", COPIES),
        ("'-passes=print<live-intervals>'", "d.txt", COPIES),
    ] {
        assert_eq!(output_of(&format!("run {flags} -o {}", word(&folder, name)), input), "");
        assert_eq!(text_of(&folder, name), output_of(&format!("run {flags}"), input));
    }
    let shown = output_of(&format!("run --explain -o {}", word(&folder, "e.mir")), COPIES);
    assert_eq!(
        (shown, text_of(&folder, "e.mir")),
        (output_of("run --explain", COPIES), output_of("run", COPIES))
    );
}

#[test]
fn a_function_that_only_the_ir_defines_is_printed_empty() {
    let ir =
        ["first", "third", "second"].map(|name| format!("  define void @{name}() {{ ret void }}\n")).concat();
    let input = COPIES.replacen("---\n", &format!("--- |\n{ir}...\n---\n"), 1);
    let printed = output_of("run", &input);
    assert!(printed.ends_with("---\nname:            third\nbody:             |\n...\n"), "{printed}");
    assert_eq!(output_of("run -mtriple=amdgcn -mcpu=gfx900", &printed).matches("\nname:").count(), 3);
    assert_eq!(output_of("run --function first", &input).matches("\nname:").count(), 1);
}

#[test]
fn control_characters_in_a_name_stay_text() {
    let input = COPIES.replace("name: second", "name: \"a\\e[2J\\a\\x9bb\" # \u{9b}\u{7}");
    for flags in ["--explain", "--json", "--function none", "--check --bug subreg-def-reads", ""] {
        let done = lanescope(&format!("run {flags}"), &input);
        let shown = done.out + &done.err;
        assert!(
            shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}']),
            "{flags}: {shown:?}"
        );
    }
}

#[test]
fn errors_that_are_not_shown_are_all_counted() {
    assert!(lanescope("run", "S_NOP 0, oops\n".repeat(1000)).err.ends_with("note: and 980 more\n"));
}

#[test]
fn reduce_checks_its_output_before_it_runs_a_test() {
    let folder = TempDir::new().unwrap();
    let call =
        format!("reduce - --interesting \"touch {}\" -o {}", word(&folder, "ran"), word(&folder, "no/t.mir"));
    assert!(lanescope(&call, COPIES).err.contains("cannot write"));
    assert!(!folder.path().join("ran").exists());
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Permissions};
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process};
    use tempfile::TempDir;

    use super::{COPIES, folder_with, output_of, text_of, word};
    use crate::command;

    /// `$0` is the binary.
    fn shell(folder: &TempDir, script: &str) -> bool {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_lanescope")]).current_dir(folder.path());
        shell.output().unwrap().status.success()
    }

    #[test]
    fn a_write_that_fails_leaves_the_old_file() {
        let folder = folder_with("in.mir", COPIES);
        fs::write(folder.path().join("out.mir"), "old").unwrap();
        assert!(!shell(&folder, "trap '' XFSZ; ulimit -f 0; \"$0\" run in.mir -o out.mir"));
        assert_eq!((&*text_of(&folder, "out.mir"), fs::read_dir(&folder).unwrap().count()), ("old", 2));
    }

    #[test]
    fn links_permissions_and_streams_survive() {
        let folder = folder_with("in.mir", COPIES);
        let (path, code) = (|name| folder.path().join(name), output_of("run", COPIES));
        let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
        File::create(path("old")).unwrap().set_permissions(Permissions::from_mode(0o604)).unwrap();
        for (link, target) in [("to-old", "old"), ("to-new", "new")] {
            symlink(target, path(link)).unwrap();
            assert!(shell(&folder, &format!("umask 027; \"$0\" run in.mir -o {link}")));
            assert!(path(link).is_symlink() && text_of(&folder, target) == code);
        }
        assert_eq!((mode("old"), mode("new")), (0o604, 0o640));

        assert!(shell(&folder, "{ echo first; \"$0\" run in.mir -o /dev/stdout; } >> log"));
        assert_eq!(text_of(&folder, "log"), format!("first\n{code}"));
        assert!(shell(
            &folder,
            "mkfifo pipe; cat pipe > piped & \"$0\" run in.mir -o pipe; wait; test -p pipe"
        ));
        assert_eq!(text_of(&folder, "piped"), code);
        assert!(output_of("run --explain -filetype=null -o /dev/null", COPIES).contains("step 1"));
    }

    #[test]
    fn llc_is_given_the_ir_without_what_is_around_it() {
        let ir = "target triple = \"riscv64\"\ndefine void @f() {\n  ret void\n}\n";
        let folder = folder_with("in.md", &format!("This goes wrong:\n```llvm\n{ir}```\n"));
        fs::write(folder.path().join("llc"), "#!/bin/sh\ncat > given; exit 1\n").unwrap();
        assert!(!shell(&folder, "chmod +x llc; \"$0\" run --llc ./llc in.md"));
        assert_eq!(text_of(&folder, "given"), format!("\n\n{ir}\n"));
    }

    /// Starts a reduction whose test has a child that keeps the returned pipe open for as long as it lives.
    /// If it lives to its end, it writes to the pipe.
    fn reduce_with_slow_test(folder: &TempDir, flags: &str) -> (Child, File) {
        assert!(shell(folder, "mkfifo pipe; mkdir tmp"));
        let test = "sh -c '(sleep 20; echo survived) > pipe; true'";
        let mut reduce =
            command(&format!("reduce {} {flags} --interesting \"{test}\"", word(folder, "in.mir")));
        let child =
            reduce.current_dir(folder.path()).env("TMPDIR", folder.path().join("tmp")).spawn().unwrap();
        (child, File::open(folder.path().join("pipe")).unwrap())
    }

    fn rest_of(mut pipe: File) -> String {
        let mut text = String::new();
        pipe.read_to_string(&mut text).unwrap();
        text
    }

    #[test]
    fn a_test_that_runs_out_of_time_is_ended_with_its_children() {
        let folder = folder_with("in.mir", COPIES);
        let (mut child, pipe) = reduce_with_slow_test(&folder, "--timeout 1");
        assert_eq!(rest_of(pipe), "");
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }

    #[test]
    fn ctrl_c_leaves_no_process_and_no_folder() {
        let folder = folder_with("in.mir", COPIES);
        let (child, pipe) = reduce_with_slow_test(&folder, "");
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr).contains("stopped"));
        assert_eq!((&*rest_of(pipe), fs::read_dir(folder.path().join("tmp")).unwrap().count()), ("", 0));
    }
}

#[cfg(unix)]
#[test]
fn a_request_to_terminate_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let copies: String = (1..40_000).map(|n| format!("  %{n}:vgpr_32 = COPY %{}\n", n - 1)).collect();
    std::fs::write(
        folder.path().join("in.mir"),
        format!("bb.0:\n  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{copies}"),
    )
    .unwrap();
    let line = "run in.mir -mtriple=amdgcn -mcpu=gfx900 -run-pass=register-coalescer --explain -o out.txt";
    let mut child = super::command(line).current_dir(folder.path()).spawn().unwrap();
    let files = || std::fs::read_dir(folder.path()).unwrap().flatten();
    let is_begun = |file: std::fs::DirEntry| {
        file.file_name() != "in.mir" && file.metadata().is_ok_and(|it| it.len() > 0)
    };
    while !files().any(is_begun) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files().count()), (Some(130), 1));
}
