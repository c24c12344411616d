//! Flags, and how a text completes them.

use lanescope_core::bug::Bug;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{FlagError, Flags, Input};

const VIRTUAL: &str = "bb.0:\n  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0, implicit %0\n";
const PHYSICAL: &str = "bb.0:\n  $vgpr0 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0\n";

fn normal(line: &str) -> String {
    Flags::parse(line).unwrap().to_string()
}

fn completed(text: &str, given: &str) -> String {
    Input::read(text, &Flags::parse(given).unwrap(), &Embedded).unwrap().flags.to_string()
}

#[test]
fn every_spelling_of_llc_means_the_same() {
    let wanted = "-mtriple=x86_64-pc-linux -mattr=+a,-b -run-pass=register-coalescer,branch-relaxation";
    for line in [
        wanted,
        "--mtriple x86_64-pc-linux -mattr +a -mattr=-b -run-pass simple-register-coalescing -run-pass=branch-relaxation",
        "-march=x86-64 -mtriple=i386-pc-linux -mattr=+a,-b -run-pass='none,register-coalescer, branch-relaxation'",
    ] {
        assert_eq!(normal(line), wanted);
    }
}

#[test]
fn printed_flags_read_back() {
    let line =
        "-mcpu='a b;$(c)' -passes='print<live-intervals>' -amdgpu-s-branch-bits 5 --bug subreg-def-reads";
    let flags = Flags::parse(line).unwrap();
    assert_eq!(flags.target.cpu, "a b;$(c)");
    assert_eq!(flags.settings.options["amdgpu-s-branch-bits"], "5");
    assert!(flags.settings.bugs.has(Bug::SubregDefReads));
    assert_eq!(Flags::parse(&flags.to_string()), Ok(flags));
    assert_eq!(normal("-run-pass=none"), "-run-pass=none");
}

#[test]
fn a_wrong_flag_is_named() {
    assert_eq!(Flags::parse("-run-pass=greedy"), Err(FlagError::UnknownPass("greedy".into())));
    assert_eq!(Flags::parse("--bug nothing"), Err(FlagError::UnknownBug("nothing".into())));
    assert_eq!(Flags::parse("-O3"), Err(FlagError::UnknownFlag("-O3".into())));
    assert_eq!(Flags::parse("-mcpu"), Err(FlagError::MissingValue("-mcpu".into())));
    assert_eq!(Flags::parse("-mcpu='a"), Err(FlagError::OpenQuote));
}

#[test]
fn the_code_chooses_the_pass() {
    assert_eq!(completed(VIRTUAL, ""), "-mtriple=amdgcn -run-pass=register-coalescer");
    assert_eq!(completed(PHYSICAL, ""), "-mtriple=amdgcn -run-pass=branch-relaxation");
}

#[test]
fn the_run_line_fills_in_what_the_flags_leave_open() {
    let run =
        "# RUN: llc -march=amdgcn -mcpu=gfx90a -amdgpu-s-branch-bits=5 -run-pass branch-relaxation -O1 %s";
    let text = format!("{run} --bug=subreg-def-reads\n{VIRTUAL}");
    let relax = "-run-pass=branch-relaxation";
    assert_eq!(completed(&text, ""), format!("-mtriple=amdgcn -mcpu=gfx90a {relax} -amdgpu-s-branch-bits=5"));
    let changed = "-mcpu=gfx900 -amdgpu-s-branch-bits=7";
    assert_eq!(
        completed(&text, changed),
        format!("-mtriple=amdgcn -mcpu=gfx900 {relax} -amdgpu-s-branch-bits=7")
    );
    let whole = format!("-mtriple=amdgcn {relax}");
    assert_eq!(completed(&text, &whole), whole);
}

#[test]
fn a_pass_that_is_left_out_is_mentioned() {
    let text = format!("# RUN: llc -march=amdgcn -run-pass=greedy,register-coalescer %s\n{PHYSICAL}");
    let input = Input::read(&text, &Flags::default(), &Embedded).unwrap();
    assert_eq!(input.flags.to_string(), "-mtriple=amdgcn -run-pass=register-coalescer");
    assert!(input.document.repairs.iter().any(|repair| repair.what.contains("`greedy`")));
}

#[test]
fn only_passes_honours_optnone() {
    let text = "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { noinline optnone }\n...\n---\n\
                name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n...\n";
    let run = |flag: &str| {
        let flags = Flags::parse(&format!("-mtriple=amdgcn -{flag}=register-coalescer")).unwrap();
        let input = Input::read(text, &flags, &Embedded).unwrap();
        let mut timeline = input.timeline(0).unwrap();
        timeline.finish();
        (timeline.stages().len(), input.document.repairs.iter().any(|repair| repair.what.contains("optnone")))
    };
    assert_eq!((run("passes"), run("run-pass")), ((0, true), (1, false)));
}

#[test]
fn stop_after_cuts_the_pipeline() {
    let both = "-mtriple=amdgcn -run-pass=register-coalescer,branch-relaxation";
    let cut = completed(VIRTUAL, &format!("{both} -stop-after=register-coalescer"));
    assert_eq!(cut, "-mtriple=amdgcn -run-pass=register-coalescer");
    let flags = Flags::parse("-run-pass=none -stop-after=register-coalescer").unwrap();
    assert_eq!(
        Input::read(VIRTUAL, &flags, &Embedded).err(),
        Some(FlagError::NotInPipeline("register-coalescer"))
    );
}
