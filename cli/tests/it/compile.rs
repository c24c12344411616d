//! Source and IR through `clang` and `llc`: stand-ins for what they are given, and real ones where there are any.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use super::{Done, IR, command};

const GCD: &str = "#include \"rest.h\"
unsigned gcd(unsigned a, unsigned b) { while (b) { unsigned t = rest(a, b); a = b; b = t; } return a; }
float mix(float a, float b, float c) { return a * b + c * SCALE; }
";
const REST: &str = "static inline unsigned rest(unsigned a, unsigned b) { return a % b; }\n";

/// Notes its words in `calls`, and answers as `clang` or `llc` would for two functions that only return.
const STAND_IN: &str = r##"#!/bin/sh
echo "${0##*/} $*" >> calls
module() {
  printf '%s\n' 'target triple = "x86_64-unknown-linux-gnu"' 'define void @f() {' '  ret void' '}' \
    'define void @g() {' '  ret void' '}'
}
dump() {
  printf '# *** IR Dump After %s ***:\n# Machine code for function %s: NoPHIs, TracksLiveness\n\n' "$2" $1
  printf 'bb.0:\n  RET %s\n\n# End machine code for function %s.\n\n' $3 $1
}
case "$*" in
  --version) echo 'LLVM version 17.0.1' ;;
  *-dumpmachine*) echo x86_64-unknown-linux-gnu ;;
  *-###*) echo ' "clang" "-cc1" "-O3" "-mrelocation-model" "pic" "-mllvm" "-x86-foo" "-D" "X"' >&2 ;;
  *-emit-llvm*) module ;;
  *-debug-pass*) echo 'Pass Arguments:  -loops -codegenprepare -x86-isel -machine-cse -machine-cse' >&2 ;;
  *-stop-before=pre-isel*) echo '--- |'; module | sed 's/^/  /'; echo ... ;;
  *-stop-before*) printf -- '---\nname: f\nbody: |\n  bb.0:\n    RET 0\n...\n' ;;
  *-print-before*) echo '# *** IR Dump Before Our new pass (new-pass) ***:' >&2 ;;
  *-print-after*)
    { echo '; *** IR Dump After LoopSimplifyPass on f ***'; echo '; dropped'
      dump f 'X86 DAG->DAG Instruction Selection (x86-isel)' 0; dump f 'Machine CSE (machine-cse)' 8; } >&2
    case "$*" in -crash*) echo "2.	Running pass 'Our new pass' on function '@f'" >&2; kill -SEGV $$ ;; esac ;;
esac
"##;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        [("gcd.c", GCD), ("inc/rest.h", REST), ("two.ll", IR)]
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// With only these programs on `PATH`, besides the system's `sed`.
    fn with_stand_ins(names: &[&str]) -> Folder {
        let folder = Folder::new();
        for name in names {
            folder
                .write_script(&format!("bin/{name}"), &STAND_IN.replace("| sed", "| PATH=/usr/bin:/bin sed"));
        }
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn write_script(&self, name: &str, text: &str) {
        self.write(name, text);
        fs::set_permissions(self.0.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Done {
        let (mut command, bin) = (command(line), self.0.path().join("bin"));
        if bin.exists() {
            command.env("PATH", bin);
        }
        let _ = fs::remove_file(self.0.path().join("calls"));
        command.current_dir(self.0.path()).stdin(std::process::Stdio::null()).output().unwrap().into()
    }

    pub fn output_of(&self, line: &str) -> String {
        let done = self.run(line);
        assert_eq!(done.status, 0, "{}", done.err);
        done.out
    }

    /// The last call of a compiler that `line` makes.
    fn last_call(&self, line: &str) -> String {
        self.output_of(line);
        self.read("calls").lines().last().unwrap().to_owned()
    }
}

/// Under `CI` a missing one is a failure.
pub fn has_llvm() -> bool {
    let runs = |program| Command::new(program).arg("--version").output().is_ok();
    let found = runs("clang-22") && runs("llc-22");
    assert!(found || std::env::var_os("CI").is_none(), "clang-22 and llc-22 are missing");
    found
}

#[test]
fn a_kernel_reaches_our_pipeline_with_no_target_named() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global float *a, int n) { if (a[0] > n) a[1] = a[2] * 0.1f; }");
    let done = folder.run("run k.cl -passes=pipeline --check --clang clang-22");
    assert!(
        done.status == 0 && done.out.contains("S_ENDPGM") && done.out.contains("if.then"),
        "{}",
        done.err
    );
    folder.write("k.cl", "kernel void k(global float *a) { a[1] = a[2] * 0.1; }");
    assert!(folder.run("run k.cl -passes=pipeline --clang clang-22").err.contains("write `0.1f`"));
    assert!(folder.run("run k.cl --clang clang-22").err.contains("to watch its threads"));
}

#[test]
fn clang_compiles_source_with_the_users_words() {
    let folder = Folder::with_stand_ins(&["clang-15", "clang-17"]);
    let rest =
        "-mllvm -print-after=loops,codegenprepare,x86-isel,machine-cse -fno-crash-diagnostics -w -o - gcd.c";
    for (flags, words) in [
        ("", "-O2 -gline-tables-only -S"),
        (
            "-- -O3 -march=x86-64-v4 -I inc -DX -c -o gcd.o",
            "-gline-tables-only -S -O3 -march=x86-64-v4 -I inc -DX",
        ),
        ("-mtriple=x86_64 -mcpu=znver3 -O1", "-gline-tables-only -S -march=znver3 --target=x86_64 -O1"),
        ("-- -mllvm -enable-misched=false", "-O2 -gline-tables-only -S -mllvm -enable-misched=false"),
        ("-- -enable-misched=false", "-O2 -gline-tables-only -S -mllvm -enable-misched=false"),
    ] {
        assert_eq!(folder.last_call(&format!("run gcd.c {flags}")), format!("clang-17 {words} {rest}"));
    }
    assert!(
        folder.last_call("run gcd.c --function g --function f").contains("-mllvm -filter-print-funcs=f ")
    );
    assert!(
        folder
            .last_call("run gcd.c -run-pass=register-coalescer")
            .contains("-mllvm -stop-before=register-coalescer")
    );
    let done = folder.run("run gcd.c --function h");
    assert!(done.status == 2 && done.err.contains("it has f, g"), "{}", done.err);
}

#[test]
fn another_llc_gets_the_matching_clang_and_its_options() {
    let folder = Folder::with_stand_ins(&["clang-17", "clang-22", "my-llc"]);
    let call = folder.last_call("run gcd.c --llc my-llc");
    assert_eq!(call, "my-llc -O3 -relocation-model=pic -x86-foo -print-after-all -o - -");
    assert!(folder.read("calls").contains("clang-17 -O2") && !folder.read("calls").contains("clang-22"));
}

#[test]
fn ir_takes_the_passes_that_each_command_promises() {
    let folder = Folder::with_stand_ins(&["llc"]);
    let (whole, stopped) = ("-print-after-all -o - -", "-stop-before=register-coalescer -o - -");
    for (line, call) in [
        ("run two.ll -mtriple=x86_64 -- -O1", format!("llc -mtriple=x86_64 -O1 {stopped}")),
        ("run two.ll -mtriple=x86_64 --json", format!("llc -mtriple=x86_64 {whole}")),
        (
            "link two.ll -mtriple=x86_64 -O3 -- -O1 -mllvm -foo",
            format!("llc -mtriple=x86_64 -O1 -foo {whole}"),
        ),
        ("link two.ll -mtriple=i686 -- -mtriple=x86_64", format!("llc -mtriple=x86_64 {whole}")),
        ("run two.ll --whole-compile", format!("llc {whole}")),
        (
            "link two.ll -mtriple=x86_64 -run-pass=register-coalescer",
            format!("llc -mtriple=x86_64 {stopped}"),
        ),
    ] {
        assert_eq!(folder.last_call(line), call);
    }
    assert!(folder.output_of("run two.ll --explain").contains("structurizecfg"));
    assert_eq!(folder.run("run two.ll --whole-compile -run-pass=regalloc").status, 2);
}

#[test]
fn no_name_and_no_line_of_a_file_becomes_a_flag() {
    let folder = Folder::with_stand_ins(&["clang", "llc"]);
    folder.write("@list/a.c", GCD);
    folder.write("@gcd.c", GCD);
    assert!(folder.last_call("run @list/a.c").ends_with(" ./@list/a.c"));
    assert_eq!(folder.run("run ./@gcd.c").status, 2);
    folder.write("run.ll", &format!("; RUN: llc -mtriple=x86_64 -load=plugin.so @more -O1 < %s\n{IR}"));
    assert_eq!(
        folder.last_call("run run.ll --whole-compile"),
        "llc -mtriple=x86_64 -O1 -print-after-all -o - -"
    );
}

#[test]
fn a_crash_still_gives_its_log() {
    let folder = Folder::with_stand_ins(&["llc"]);
    let done = folder.run("run two.ll --save crash.log -- -crash");
    assert!(done.status == 1 && done.err.contains("SIGSEGV"), "{}", done.err);
    for done in [done, folder.run("run crash.log --check")] {
        assert!(done.status == 1 && done.err.contains("crashed in `new-pass` on `f`"), "{}", done.err);
    }
    let log = folder.read("crash.log");
    assert!(log.contains("target triple") && log.contains("RET 8") && log.contains("Running pass"));
    assert!(!log.contains("; dropped"));
    assert_eq!(folder.run("run two.ll --save two.ll").status, 2);
}

#[test]
fn a_saved_compile_holds_its_source_and_reads_the_same() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    let flags =
        "--clang clang-22 --function gcd --save gcd.log -- --target=aarch64-linux-gnu -I inc -DSCALE=2";
    let steps = folder.output_of(&format!("run gcd.c --explain {flags}"));
    assert!(steps.contains("machine-scheduler") && steps.contains("UDIVWr"), "{steps}");
    assert_eq!(folder.output_of("run gcd.log --explain"), steps);
    let log = folder.read("gcd.log");
    let names: Vec<_> = lanescope_core::paste::sources(&log).iter().map(|source| source.name).collect();
    assert_eq!(names, ["gcd.c", "inc/rest.h"]);
    assert!(log.contains("\"target-cpu\"") && !log.contains("@mix"));
}

#[test]
fn a_file_is_not_read_just_because_a_location_names_it() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    folder.write("private.c", "PRIVATE\n");
    folder.write("src/key.pem", "PRIVATE\n");
    let function = |name, file| format!("#line 1 \"{file}\"\nint {name}(int x) {{ return x * 3; }}\n");
    let own = "int own(int x) { return x + 1; }\n";
    folder.write("src/a.c", &(own.to_owned() + &function("f", "private.c") + &function("g", "src/key.pem")));
    for (name, form) in [("src/a.ll", "-S"), ("src/a.bc", "-c")] {
        let mut clang = Command::new("clang-22");
        clang.args(["-O2", "-g", "-emit-llvm", form, "src/a.c", "-o", name]).current_dir(folder.0.path());
        assert!(clang.status().unwrap().success());
    }
    for name in ["src/a.c --clang clang-22", "src/a.ll --llc llc-22", "src/a.bc --llc llc-22"] {
        folder.output_of(&format!("run {name} --save a.log"));
        let log = folder.read("a.log");
        assert!(
            log.contains(" private.c:1") && log.contains("| int own") && !log.contains("PRIVATE"),
            "{name}"
        );
    }
}

#[test]
fn the_code_is_that_of_plain_clang() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    for tool in ["clang", "llc"] {
        folder.write_script(
            tool,
            &format!("#!/bin/sh\n{tool}-22 \"$@\" > out\nstatus=$?\ncat out\nexit $status\n"),
        );
    }
    let code = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
        lines.map(|line| line.split([';', '/']).next().unwrap().trim().to_owned()).collect()
    };
    for target in ["aarch64-linux-gnu -O3 -ffp-contract=fast", "amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O1"]
    {
        let flags = format!("--target={target} -I inc -DSCALE=2.5f");
        let mut plain = Command::new("clang-22");
        plain.args(flags.split(' ')).args(["-S", "-o", "-", "gcd.c"]).current_dir(folder.0.path());
        let plain = code(&String::from_utf8(plain.output().unwrap().stdout).unwrap());
        assert!(plain.len() > 8);
        for tools in ["--clang ./clang", "--clang clang-22 --llc ./llc"] {
            folder.output_of(&format!("run gcd.c --function mix {tools} -- {flags}"));
            assert_eq!(code(&folder.read("out")), plain, "{tools} {flags}");
        }
    }
}
