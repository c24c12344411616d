//! Pressure is counted in registers, at any stage of a compile.

use lanescope_core::compile::Pressure;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

fn pressure(flags: &str, text: &str) -> Pressure {
    let input = Input::read(text, &Flags::parse(flags).unwrap(), &Embedded).unwrap();
    assert!(!input.document.has_errors(), "{:?}", input.document.diagnostics);
    let mut timeline = input.timeline(0).unwrap();
    timeline.finish();
    Pressure::of(&timeline)
}

fn of_body(target: &str, body: &str) -> Pressure {
    let text = format!("---\nname: f\ntracksRegLiveness: true\nbody: |{body}...\n");
    pressure(&format!("{target} -run-pass=none"), &text)
}

/// Such as `GPR 2/15: %0:gr8=1 $eax=1`.
fn peaks(pressure: &Pressure) -> Vec<String> {
    let files = pressure.files.iter().map(|file| {
        let live: Vec<_> = file.live.iter().map(|value| format!("{}={}", value.name, value.size)).collect();
        format!("{} {}/{}: {}", file.file, file.peak, file.allocatable, live.join(" "))
    });
    files.collect()
}

#[test]
fn an_x86_register_counts_once_whatever_its_width() {
    let body = "
  bb.0:
    liveins: $rdi, $xmm0
    %0:gr8 = MOV8ri 1
    %1:gr64 = MOV64ri 2
    %2:gr32 = MOV32ri 3
    RET64 implicit %0, implicit %1, implicit %2, implicit $rdi, implicit $rsp, implicit $xmm0
";
    let found = of_body("-mtriple=x86_64", body);
    assert_eq!(peaks(&found), ["GPR 4/15: %0:gr8=1 %1:gr64=1 %2:gr32=1 $edi=1", "XMM 1/16: $xmm0=1"]);
    assert_eq!(found.files[0].instruction, "%2:gr32 = MOV32ri 3");
}

#[test]
fn a_phi_reads_only_at_the_end_of_each_predecessor() {
    let body = "
  bb.0:
    successors: %bb.1
    %0:gpr = ADDI $x0, 1
    %1:gpr = ADDI $x0, 9
  bb.1:
    successors: %bb.1, %bb.2
    %2:gpr = PHI %0, %bb.0, %3, %bb.1
    %4:gpr = ADDI %2, 1
    %3:gpr = ADD %4, %2
    BNE %3, %1, %bb.1
  bb.2:
    PseudoRET
";
    assert_eq!(peaks(&of_body("-mtriple=riscv64", body)), ["GPR 3/28: %1:gpr=1 %2:gpr=1 %4:gpr=1"]);
}

#[test]
fn only_the_live_lanes_of_a_tuple_count() {
    let body = "
  bb.0:
    undef %0.sub0:vreg_128 = V_MOV_B32_e32 1, implicit $exec
    %1:vreg_96 = IMPLICIT_DEF
    %0.sub1:vreg_128 = V_MOV_B32_e32 1, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %1.sub2
";
    let found = of_body("-mtriple=amdgcn -mcpu=gfx900", body);
    assert_eq!(peaks(&found), ["VGPR 4/64: %1:vreg_96=3 %0:vreg_128=1"]);
}

#[test]
fn two_of_arms_single_registers_share_a_double() {
    let body = "
  bb.0:
    %0:spr = IMPLICIT_DEF
    %1:spr = IMPLICIT_DEF
    %2:qpr = IMPLICIT_DEF
    BX_RET 14, $noreg, implicit %0, implicit %1, implicit %2
";
    let found = of_body("-mtriple=armv7a -mattr=+neon", body);
    assert_eq!(peaks(&found), ["DPR 3/32: %2:qpr=2 %0:spr=0.5 %1:spr=0.5"]);
}

#[test]
fn occupancy_and_the_way_to_the_next() {
    let cases = [
        ("gfx900", "$vgpr40", 5, Some((6, 0, 1))),
        ("gfx900", "$sgpr90", 8, Some((9, 7, 0))),
        ("gfx90a", "$vgpr64, implicit-def $agpr7", 6, Some((7, 0, 4))),
        ("gfx1030", "$vgpr64", 12, Some((16, 0, 1))),
        ("gfx1100", "$vgpr95", 16, None),
    ];
    for (cpu, highest, waves, next) in cases {
        let body = format!("\n  bb.0:\n    S_NOP 0, implicit-def {highest}\n    S_ENDPGM 0\n");
        let found = of_body(&format!("-mtriple=amdgcn -mcpu={cpu}"), &body).occupancy.unwrap();
        let way = found.next.map(|next| (next.waves, next.fewer_sgprs, next.fewer_vgprs));
        assert_eq!((found.waves, way), (waves, next), "{cpu} {highest}");
    }
}

#[test]
fn a_log_has_its_peak_before_the_allocator_and_one_after_each_change() {
    let dump = |pass: &str, code: &str| {
        format!(
            "# *** IR Dump After Some Pass ({pass}) ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\n\
             bb.0:\n{code}  RET64\n\n# End machine code for function f.\n\n"
        )
    };
    let [a, b] = [0, 1].map(|n| format!("  %{n}:gr32 = MOV32ri {n}, debug-location !{n}; a.c:{}:1\n", n + 7));
    let [x, y] = [0, 1].map(|n| format!("  NOOP implicit %{n}:gr32\n"));
    let (apart, together) = (format!("{a}{x}{b}{y}"), format!("{a}{b}{x}{y}"));
    let log = [
        dump("finalize-isel", &apart),
        dump("machine-cse", &apart),
        dump("machine-scheduler", &together),
        dump("regallocfast", "  $eax = MOV32ri 0\n"),
    ];
    let found = pressure("-mtriple=x86_64", &log.concat());
    let passes: Vec<_> = found.passes.iter().map(|pass| (&*pass.pass, pass.peaks[0])).collect();
    assert_eq!(passes[1..], [("machine-scheduler", 2), ("regallocfast", 1)]);
    assert_eq!((found.files[0].peak, found.files[0].step), (2, found.passes[1].step));
    let lines: Vec<_> = found.files[0].live.iter().map(|value| value.source.as_deref().unwrap()).collect();
    assert_eq!(lines, ["a.c:7", "a.c:8"]);
}
