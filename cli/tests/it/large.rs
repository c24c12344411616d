//! Files of very many functions, and reports on very large ones.

use lanescope_core::mir::parse::MOST_HELD;
use lanescope_core::mir::print;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{self, Flags, Input};
use lanescope_testgen::large;
use serde_json::Value;

use crate::{Done, command, lanescope, output_of, word};

const COUNT: usize = MOST_HELD + 50;

fn with_last(body: &str) -> String {
    let last = format!("---\nname: last\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{body}...\n");
    large::small_functions(COUNT).file() + &last
}

#[test]
fn any_number_of_threads_prints_what_the_library_does() {
    let text = with_last("    %0:sreg_32 = S_MOV_B32 @global\n    S_ENDPGM 0, implicit %0\n");
    let input = Input::read(&text, &Flags::default(), &Embedded).unwrap();
    let run = |index| timeline::run(input.code(index).unwrap(), &input.flags, &mut String::new()).unwrap();
    let passes = Vec::from_iter((0..=COUNT).map(run));
    let expected = print::functions(passes.iter().map(|pass| pass.code().machine().unwrap()));
    assert!(expected.starts_with("--- |\n"), "the last function's global is declared above the first");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("many.mir"), &text).unwrap();
    for (threads, flags) in [("1", ""), ("5", ""), ("5", "-verify-machineinstrs")] {
        let mut run = command(&format!("run {} {flags}", word(&folder, "many.mir")));
        let done = Done::from(run.env("RAYON_NUM_THREADS", threads).output().unwrap());
        assert!(done.out == expected, "{threads} threads {flags}: {}", done.err);
    }
}

#[test]
fn an_error_in_the_last_function_comes_before_any_report() {
    let text = with_last("    S_ENDPGM 0 0\n");
    let done = lanescope("run --explain", &text);
    assert_eq!((done.status, &*done.out), (1, ""));
    assert!(done.err.contains(&format!("<stdin>:{}:", text.lines().count() - 1)), "{}", done.err);
}

#[test]
fn a_failure_in_the_last_function_leaves_no_code() {
    let done = lanescope("run", with_last("    S_NOP 0\n    ...\n    S_ENDPGM 0\n"));
    assert_eq!((done.status, &*done.out), (1, ""));
    assert!(done.err.contains("in function `last`"), "{}", done.err);
}

#[test]
fn the_last_function_has_a_say_in_which_passes_run() {
    let body = "    %0:vgpr_32 = IMPLICIT_DEF\n    %1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1\n    \
                S_ENDPGM 0, implicit %1\n";
    let printed = output_of("run --run-line=0 -mtriple=amdgcn --function last", with_last(body));
    assert!(printed.contains("S_ENDPGM") && !printed.contains("REG_SEQUENCE"), "{printed}");
}

#[test]
fn json_lists_every_function_in_order() {
    let all: Value =
        serde_json::from_str(&output_of("run --json", large::small_functions(COUNT).file())).unwrap();
    let names =
        all["functions"].as_array().unwrap().iter().map(|function| function["name"].as_str().unwrap());
    assert!(names.eq((0..COUNT).map(|index| format!("f{index}"))));
}

#[test]
fn reports_grow_as_their_input_does() {
    for (shape, count) in
        [(large::copies_in_one_block as fn(_) -> _, 100), (large::branches_to_one_exit, 150)]
    {
        for line in ["run --explain", "run --json"] {
            let [small, large] = [count, 10 * count].map(|count| output_of(line, shape(count).file()).len());
            assert!((5 * small..15 * small).contains(&large), "{line}: {small} and {large} bytes");
        }
    }
}

#[test]
fn only_a_small_function_is_measured_anew_for_each_fix() {
    let [small, large] =
        [60, 600].map(|count| output_of("run --explain", large::branches_to_one_exit(count).file()));
    assert!(small.contains("The estimated size grows by 4 bytes, to ") && !small.contains("The code grows"));
    assert!(large.contains("The code grows by 4 bytes.") && !large.contains("The estimated size grows"));
}

#[test]
fn each_pass_is_timed_once_over_all_functions() {
    let done =
        lanescope("run --time -run-pass=livevars,register-coalescer", large::small_functions(3).file());
    let passes = done.err.lines().filter_map(|line| line.strip_prefix("time: ")?.split(':').next());
    assert!(passes.eq(["livevars", "register-coalescer"]), "{}", done.err);
}
