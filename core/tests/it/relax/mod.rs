//! Each file in `tests/relax` shows one case. Its `.out` holds every step's explanation and the code
//! that is left. `UPDATE_EXPECT=1 cargo test` rewrites those.

mod checks;
mod edges;
mod sizes;

use lanescope_core::bug::Bug;
use lanescope_core::mir::{Function, print};
use lanescope_core::pass::{Settings, relax};
use lanescope_testgen as generate;

use crate::support::{parse, parse_for, run_pass};
use crate::transcript::check_folder;

const EXPLICIT_BRANCH: &str = include_str!("../../relax/restore-after-explicit-branch.mir");
const CONDITIONAL: &str = include_str!("../../relax/restore-after-conditional.mir");
const SETPC: &str = include_str!("../../relax/restore-after-setpc.mir");

fn with_bits(bits: u32, bugs: &[Bug]) -> Settings {
    let options = [("amdgpu-s-branch-bits".to_owned(), bits.to_string())].into();
    Settings { options, bugs: bugs.iter().copied().collect(), ..Settings::default() }
}

fn relaxed(text: &str, settings: &Settings) -> Function {
    run_pass("branch-relaxation", parse(text), settings).expect("the pass finishes")
}

fn failure(function: Function, settings: &Settings) -> String {
    run_pass("branch-relaxation", function, settings).err().expect("the pass stops").message
}

#[test]
fn each_case_is_relaxed_and_explained() {
    check_folder("relax", |last| print::body(last.machine().unwrap()));
}

#[test]
fn restore_cases_grow_as_in_llvm() {
    let size = |function: &Function| relax::layout(function, &Default::default()).unwrap().size();
    let sizes = [EXPLICIT_BRANCH, CONDITIONAL, SETPC]
        .map(|text| (size(&parse(text)), size(&relaxed(text, &with_bits(5, &[])))));
    assert_eq!(sizes, [(0x58, 0xa8), (0x54, 0xa8), (0x54, 0xa4)]);
}

#[test]
fn each_switch_changes_only_its_own_shape() {
    let bugs =
        [Bug::FallthroughExplicitBranch, Bug::FallthroughNoTerminators, Bug::FallthroughUnanalyzableFatal];
    for (case, text) in [EXPLICIT_BRANCH, CONDITIONAL, SETPC].into_iter().enumerate() {
        let result = |bugs| {
            run_pass("branch-relaxation", parse(text), &with_bits(5, bugs))
                .map(|function| print::body(&function))
        };
        for (switch, bug) in bugs.iter().enumerate() {
            assert_eq!(
                result(std::slice::from_ref(bug)) != result(&[]),
                switch == case,
                "{bug:?} on case {case}"
            );
        }
    }
    assert!(failure(parse(SETPC), &with_bits(5, &bugs[2..])).ends_with("Could not analyze terminators."));
}

#[test]
fn what_cannot_be_relaxed_ends_in_a_message() {
    let stops = |text: &str, bits, words: &str| {
        let message = failure(parse(text), &with_bits(bits, &[]));
        assert!(message.contains(words), "{message}");
    };
    stops(CONDITIONAL, 3, "does not settle");
    stops(CONDITIONAL, 0, "1 to 48 bits");
    stops(
        &CONDITIONAL.replace("scavengeFI: '%stack.0'", "scavengeFI: '%stack.7'"),
        5,
        "no stack slot `%stack.7`",
    );
    stops(
        &CONDITIONAL.replace("  stackPtrOffsetReg: '$sgpr32'\n", "").replace("$vcc,", "$vcc, $sgpr32,"),
        5,
        "no stack slot",
    );
    stops(&CONDITIONAL.replace("liveins: $vcc,", "liveins: $scc, $vcc,"), 5, "live `$scc`");
    stops("bb.0:\n  V_NO_SUCH_THING 1\n", 16, "size of `V_NO_SUCH_THING`");
    stops(&format!("bb.0:\n{}", "  S_CBRANCH_EXECZ %bb.0, implicit $exec\n".repeat(65)), 16, "at most 64");
    let x86 = parse_for("x86_64", "", "bb.0:\n  RET64\n");
    assert!(failure(x86, &Settings::default()).contains("not for x86"));
}

#[test]
fn a_pile_of_restore_blocks_ends_in_a_message() {
    let (header, body) = CONDITIONAL.split_once("  bb.0:\n").unwrap();
    let live_ins = body.lines().find(|line| line.contains("liveins")).unwrap();
    let jumps: String = (0..400).map(|block| format!("  bb.{block}:\n    S_BRANCH %bb.400\n")).collect();
    let text = format!("{header}{jumps}  bb.400:\n{live_ins}\n    S_ENDPGM 0\n");
    assert!(failure(parse(&text), &with_bits(7, &[])).contains("does not settle"));
}

#[test]
fn relaxed_code_reads_back_and_needs_no_more_relaxing() {
    for seed in (0..60).filter(|&seed| generate::branches::sample(seed).flags.contains("amdgcn")) {
        let case = generate::branches::sample(seed);
        let settings = with_bits(7, &[]);
        let Ok(once) = run_pass("branch-relaxation", parse(&case.file()), &settings) else { continue };
        let again = relaxed(&format!("# RUN: llc {}\n{}", case.flags, print::function(&once)), &settings);
        assert_eq!(print::body(&again), print::body(&once), "seed {seed}");
    }
}

#[test]
fn only_the_branches_that_are_there_have_a_range_to_set() {
    let body = "bb.0:\n CBZW $w0, %bb.2\nbb.1:\n Bcc 0, %bb.0, implicit $nzcv\nbb.2:\n RET undef $lr\n";
    let function = crate::support::parse_for("aarch64", "", body);
    let names: Vec<_> = lanescope_core::pass::relax::options_for(&function).map(|it| it.name).collect();
    assert_eq!(names, ["aarch64-cbz-offset-bits", "aarch64-bcc-offset-bits"]);
}
