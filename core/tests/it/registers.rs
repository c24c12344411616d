//! The value checker for allocation and copy propagation: sound code passes, and each slip in it fails.

use lanescope_core::check::{self, Finding, Freedom, Pairing};
use lanescope_core::mir::Function;
use lanescope_testgen::slips::Slip;

use crate::support::parse_for;
use crate::verifier::{assert_fault, checked};

struct Case {
    triple: &'static str,
    cpu: &'static str,
    before: &'static str,
    after: &'static str,
    /// Each replacement spoils `after`.
    slips: &'static [(&'static str, &'static str)],
}

const X86: Case = Case {
    triple: "x86_64",
    cpu: "",
    before: "bb.0:
  %0:gr64 = COPY $rdi
  %1:gr32_abcd = COPY $esi
  %2:gr32 = MOV32ri 7
  %3:vr128 = V_SET0
  CALL64pcrel32 &g, csr_64
bb.1:
  %2:gr32 = ADD32rr %2, %1, implicit-def $eflags
  MOV8mr_NOREX %0, 1, $noreg, 0, $noreg, %1.sub_8bit_hi
  MOVAPSmr %0, 1, $noreg, 16, $noreg, %3
  TEST32rr %2, %2, implicit-def $eflags
  JCC_1 %bb.1, 5, implicit $eflags
bb.2:
  $eax = COPY %2
  RET 0, $eax",
    after: "bb.0:
  renamable $rbx = COPY $rdi
  MOV32mr %stack.0, 1, $noreg, 0, $noreg, $esi
  MOV32mi %stack.1, 1, $noreg, 0, $noreg, 7
  CALL64pcrel32 &g, csr_64
bb.1:
  renamable $ecx = MOV32rm %stack.0, 1, $noreg, 0, $noreg
  ADD32mr %stack.1, 1, $noreg, 0, $noreg, renamable $ecx, implicit-def $eflags
  MOV8mr_NOREX renamable $rbx, 1, $noreg, 0, $noreg, $ch
  renamable $xmm0 = V_SET0
  MOVAPSmr renamable $rbx, 1, $noreg, 16, $noreg, $xmm0
  CMP32mi %stack.1, 1, $noreg, 0, $noreg, 0, implicit-def $eflags
  JCC_1 %bb.1, 5, implicit $eflags
bb.2:
  $eax = MOV32rm %stack.1, 1, $noreg, 0, $noreg
  RET 0, $eax",
    slips: &[
        ("$rbx", "$r8"),
        ("$ch", "$cl"),
        ("$noreg, 7", "$noreg, 8"),
        ("V_SET0", "V_SETALLONES"),
        ("MOV32mr %stack.0, 1, $noreg, 0, $noreg, $esi", "MOV16mr %stack.0, 1, $noreg, 0, $noreg, $si"),
        ("MOV32rm %stack.0, 1, $noreg, 0", "MOV32rm %stack.0, 1, $noreg, 4"),
        ("CMP32mi %stack.1", "CMP32mi %stack.0"),
        ("ADD32mr", "SUB32mr"),
        ("  renamable $xmm0 = V_SET0\n", ""),
        ("  JCC_1", "  $edx = MOV32r0 implicit-def $eflags\n  JCC_1"),
    ],
};

const AARCH64: Case = Case {
    triple: "aarch64",
    cpu: "",
    before: "bb.0:
  %0:gpr64common = COPY $x0
  %1:qq = LD2Twov2d %0
  %2:gpr64sp = ADDXri %0, 8, 0
  %3:fpr64 = COPY $x1
  BL &g, csr_aarch64_aapcs
  STRQui %1.qsub1, %2, 0
  STRDui %3, %0, 0
  $sp = COPY %0
  RET_ReallyLR",
    after: "bb.0:
  renamable $x19 = COPY $x0
  renamable $q0_q1 = LD2Twov2d renamable $x19
  ST1Twov2d renamable $q0_q1, %stack.0
  STRXui $x1, %stack.1, 0
  BL &g, csr_aarch64_aapcs
  renamable $q4_q5 = LD1Twov2d %stack.0
  renamable $x8 = ADDXri renamable $x19, 8, 0
  STRQui renamable $q5, renamable $x8, 0
  renamable $d0 = LDRDui %stack.1, 0
  STRDui renamable $d0, renamable $x19, 0
  $sp = COPY renamable $x19
  RET_ReallyLR",
    slips: &[
        ("$q5,", "$q4,"),
        ("$x19, 8", "$x19, 9"),
        ("ADDXri renamable $x19", "ADDXri $x20"),
        ("STRXui $x1", "STRWui $w1"),
        ("  $sp = COPY renamable $x19\n", ""),
        // A call preserves only the low half of `$q8`.
        ("renamable $q4_q5 = LD1Twov2d %stack.0", "$q5 = COPY $q9"),
    ],
};

const AMDGPU: Case = Case {
    triple: "amdgcn-amd-amdhsa",
    cpu: "gfx900",
    before: "bb.0:
  %0:sgpr_256 = S_LOAD_DWORDX8_IMM $sgpr4_sgpr5, 16, 0 :: (invariant load (s256))
  %1:sreg_64 = COPY $sgpr6_sgpr7
  undef %2.sub0:vreg_64 = COPY %1.sub1
  %2.sub1:vreg_64 = COPY %1.sub0
  S_NOP 0, implicit %0.sub4_sub5_sub6_sub7
  S_ENDPGM 0, implicit %2",
    after: "bb.0:
  SI_SPILL_S64_SAVE $sgpr6_sgpr7, %stack.0, implicit $exec, implicit $sgpr32
  renamable $sgpr8_sgpr9 = SI_SPILL_S64_RESTORE %stack.0, implicit $exec, implicit $sgpr32
  undef %2.sub1:vreg_64 = COPY renamable $sgpr9
  %2.sub0:vreg_64 = COPY renamable $sgpr8
  undef %3.sub0:vreg_64 = COPY %2.sub1 {
    internal %3.sub1:vreg_64 = COPY %2.sub0
  }
  $sgpr0_sgpr1_sgpr2_sgpr3 = S_LOAD_DWORDX4_IMM $sgpr4_sgpr5, 32, 0 :: (invariant load (s128))
  KILL $sgpr4_sgpr5
  S_NOP 0, implicit $sgpr0_sgpr1_sgpr2_sgpr3
  S_ENDPGM 0, implicit %3",
    slips: &[
        ("renamable $sgpr9\n", "$sgpr8\n"),
        ("COPY %2.sub0", "COPY %2.sub1"),
        ("  %2.sub0", "  undef %2.sub0"),
        (", 32, 0", ", 16, 0"),
        ("$sgpr8_sgpr9 =", "$sgpr4_sgpr5 ="),
        ("  S_NOP 0, implicit $sgpr0_sgpr1_sgpr2_sgpr3\n", ""),
    ],
};

const RISCV: Case = Case {
    triple: "riscv64",
    cpu: "generic-rv64",
    before: "bb.0:
  %0:gpr = COPY $x10
  %1:gpr = COPY $x0
  BEQ %0, $x0, %bb.2
bb.1:
  %1:gpr = LD %0, 0
bb.2:
  %2:gpr = ADDIW %1, 0
  SD %2, %0, 0
  PseudoRET",
    after: "bb.0:
  SD $x0, %stack.0, 0
  SD renamable $x10, %stack.1, 0
  BEQ renamable $x10, $x0, %bb.2
bb.1:
  renamable $x10 = LD renamable $x10, 0
  SD renamable $x10, %stack.0, 0
bb.2:
  renamable $x11 = LW %stack.0, 0
  renamable $x12 = LD %stack.1, 0
  SD renamable $x11, renamable $x12, 0
  PseudoRET",
    slips: &[("LW ", "LWU "), ("LW ", "LD "), ("SD $x0,", "SD $x10,"), ("renamable $x12, 0", "$x10, 0")],
};

const CASES: [Case; 4] = [X86, AARCH64, AMDGPU, RISCV];

impl Case {
    fn parse(&self, body: &str) -> Function {
        let slots =
            "stack:\n  - { id: 0, type: spill-slot, size: 32 }\n  - { id: 1, type: spill-slot, size: 32 }";
        let body = body.replace('\n', "\n  ");
        parse_for(self.triple, self.cpu, &format!("---\nname: f\n{slots}\nbody: |\n  {body}\n"))
    }

    fn judge(&self, after: &Function) -> Vec<Finding> {
        check::registers(&self.parse(self.before), after, Freedom::Allocation, Pairing::ByOrder)
    }
}

#[test]
fn sound_allocations_pass_and_each_listed_slip_fails() {
    for case in CASES {
        assert_eq!(case.judge(&case.parse(case.after)), [], "{}", case.triple);
        for (old, new) in case.slips {
            assert!(case.after.contains(old));
            let findings = case.judge(&case.parse(&case.after.replace(old, new)));
            assert!(findings.iter().any(Finding::is_error), "{}: `{old}` to `{new}`", case.triple);
        }
    }
}

/// In these cases no two places hold one value, so no slip is harmless.
#[test]
fn each_seeded_slip_fails() {
    for slip in Slip::ALL {
        let mut tried = 0;
        for (case, seed) in CASES.iter().flat_map(|case| (0..12).map(move |seed| (case, seed))) {
            if let Some((spoilt, _)) = slip.apply(&case.parse(case.after), seed) {
                assert!(
                    case.judge(&spoilt).iter().any(Finding::is_error),
                    "{}: {slip:?} {seed}",
                    case.triple
                );
                tried += 1;
            }
        }
        assert!(tried > 10, "{slip:?}");
    }
}

#[test]
fn an_unreachable_predecessor_raises_no_error() {
    let code = |copy: &str, reg: &str| {
        format!(
            "bb.0:\n  {copy}\n  PseudoBR %bb.2\nbb.1:\n  {reg} = LD $x11, 0\nbb.2:\n  SD {reg}, $x11, 0\n  PseudoRET"
        )
    };
    let [before, after] = [code("%0:gpr = COPY $x10", "%0"), code("", "$x10")].map(|it| RISCV.parse(&it));
    assert_eq!(check::registers(&before, &after, Freedom::Allocation, Pairing::ByOrder), []);
}

#[test]
fn a_state_of_a_pass_is_paired_by_id() {
    let before = RISCV.parse("bb.0:\n  SD $x10, $x11, 0\n  SD $x10, $x11, 0\n  PseudoRET");
    let judge = |after: &Function, pairing| check::registers(&before, after, Freedom::Renaming, pairing);
    let (mut after, block) = (before.clone(), before.layout[0]);
    let second = before.block_insts(block).nth(1).unwrap();
    after.remove(second);
    after.insert(second, block, before.first_inst(block));
    assert_eq!([judge(&before, Pairing::ById), judge(&after, Pairing::ByOrder)], [[], []]);
    assert!(judge(&after, Pairing::ById)[0].message.contains("was moved"));
}

fn log(dumps: &[(&str, &str)]) -> String {
    let dump = |(title, code): &(&str, &str)| {
        format!(
            "# *** IR Dump After {title} ***:\n# Machine code for function f: NoPHIs, TracksLiveness\n\
             bb.0:\n  liveins: $x10, $x11\n{code}\n  PseudoRET\n\n# End machine code for function f.\n\n"
        )
    };
    dumps.iter().map(dump).collect()
}

#[test]
fn a_log_is_proved_across_allocation_and_copy_propagation() {
    let virtual_code = "  %0:gpr = COPY $x10\n  SD %0:gpr, $x11, 0";
    let (copied, forwarded) = ("  $x12 = COPY $x10\n  SD $x12, $x11, 0", "  SD $x10, $x11, 0");
    let wrong = "  SD $x11, $x11, 0";
    let run = |first: &str, rewritten, propagated| {
        let dumps = [
            ("Finalize ISel and expand pseudo-instructions (finalize-isel)", virtual_code),
            (first, virtual_code),
            ("Greedy Register Allocator (greedy)", virtual_code),
            ("Virtual Register Rewriter (virtregrewriter)", rewritten),
            ("Machine Copy Propagation Pass (machine-cp)", propagated),
        ];
        checked(&log(&dumps), "-mtriple=riscv64")
    };
    let whole = "Process Implicit Definitions (processimpdefs)";
    assert_eq!(run(whole, copied, forwarded).fault(), None);
    for (rewritten, guilty) in [(wrong, "virtregrewriter"), (copied, "machine-cp")] {
        let timeline = run(whole, rewritten, wrong);
        let (_, dump) = timeline.dumps().find(|(_, dump)| dump.pass_name() == guilty).unwrap();
        assert_fault(&timeline, dump.steps.start, "values", "now reads what `$x11");
    }
    let filtered = run("Machine Instruction Scheduler (machine-scheduler)", wrong, wrong);
    assert!(
        filtered.fault().is_none() && filtered.findings()[0].finding.message.starts_with("if no other pass")
    );
}
