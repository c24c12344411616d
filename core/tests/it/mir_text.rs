//! Reading and printing MIR.

use std::sync::Arc;

use lanescope_core::mir::{Function, Operand, Property, RegFlags, print};
use lanescope_core::paste::{self, Options};
use lanescope_core::target::Embedded;

use crate::support::{parse, parse_for, read};

const FILE: &str = r#"--- |
  target triple = "amdgcn-amd-amdhsa"
  @unused = global i32 0
  @used = global i32 0
  define amdgpu_kernel void @first(i32 "a"="b" %n) #0 {
  entry:
    ret void
  }
  define void @second() {
    ret void
  }
  attributes #0 = { nounwind "target-cpu"="gfx1030" "amdgpu-num-sgpr"="20" }
...
---
name:            first
tracksRegLiveness: true
isSSA:           true
hasWinCFI:       false
registers:
  - { id: 7, class: sreg_64, preferred-register: '', flags: [  ] }
  - { id: 2, class: vgpr_32, preferred-register: '$vgpr3' }
  - id: 4
    class: sreg_64
liveins:
  - { reg: '$vgpr0', virtual-reg: '%2' }
frameInfo:
  stackSize:       16
  hasCalls:        false
stack:
  - { id: 0, size: 4, alignment: 4, name: '' }
body:             |
  bb.3.entry (align 16):
    liveins: $vgpr0, $sgpr0_sgpr1:0x0000000000000003
    %2 = COPY $vgpr0
    %7 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @used + 4, 0, implicit-def $scc
    %sum:vgpr_32 = V_ADD_CO_U32_e32 %2, %2, implicit-def $vcc_lo, implicit $exec ; a remark
    S_ENDPGM 0, implicit %sum
...
---
name: second
body: |
  bb.0:
    SI_RETURN
...
"#;

fn lines(function: &Function) -> Vec<String> {
    function.all_insts().map(|inst| print::inst(function, inst)).collect()
}

fn names(function: &Function) -> Vec<String> {
    function.vregs.keys().map(|reg| print::reg(function, reg)).collect()
}

fn first() -> Function {
    let document = read(FILE);
    assert_eq!((&document.diagnostics[..], &document.repairs[..]), (&[][..], &[][..]));
    document.module.functions[0].clone()
}

#[test]
fn registers_are_created_in_llcs_order_and_keep_their_names() {
    assert_eq!(names(&first()), ["%7", "%2", "%4", "%sum"]);
}

#[test]
fn the_header_and_the_ir_answer_look_ups() {
    let function = first();
    let header = &function.header;
    assert_eq!(header.number("frameInfo.stackSize"), Some(16));
    assert_eq!(header.calling_convention(), "amdgpu_kernel");
    assert_eq!(
        ["amdgpu-num-sgpr", "nounwind", "a"].map(|name| header.attribute(name)),
        [Some("20"), Some(""), None]
    );
    assert_eq!(function.target.spec.cpu, "gfx1030");
    assert_eq!(print::reg(&function, header.live_ins[0].0), "$vgpr0");
    assert_eq!(function.blocks[function.layout[0]].log2_align, 4);
}

#[test]
fn a_file_is_read_in_place_whatever_ends_its_lines() {
    let expected = print::module(&read(FILE).module);
    for ending in ["\n", "  \n", "\t\n", "\r\n"] {
        let text = Arc::new(FILE.replace('\n', ending));
        let document = paste::read_shared(&text, &Options::default(), &Embedded);
        assert!(Arc::ptr_eq(&text, &document.text), "{ending:?}");
        assert_eq!(print::module(&document.module), expected, "{ending:?}");
    }
}

#[test]
fn printing_in_pieces_gives_the_same_text() {
    let functions = vec![read(FILE).module.functions.remove(0); 400];
    let mut halves = [print::Documents::default(), print::Documents::default()];
    functions.iter().enumerate().for_each(|(index, function)| halves[index / 200].add(function));
    let mut top = String::new();
    print::top_of_file(&halves.each_ref(), &mut |piece| top.push_str(piece));
    assert_eq!(top + &halves[0].text + &halves[1].text, print::functions(&functions));
}

#[test]
fn functions_that_are_read_apart_get_the_same_notes_and_repairs() {
    use lanescope_core::mir::parse::MOST_HELD;
    use lanescope_core::timeline::{Flags, Input};

    // With `hasFakeUses`, a function gets its implicit operand only once something above it has been ported.
    let function = |index: usize| {
        let code = match index {
            _ if index == MOST_HELD + 5 => "%vgpr1 = COPY %vgpr0".to_owned(),
            _ if index.is_multiple_of(7) => format!("UNKNOWN_{}", index % 1500),
            _ if index % 7 == 1 => "S_NOP 0 0".to_owned(),
            _ => "$vgpr0 = V_MOV_B32_e32 0,".to_owned(),
        };
        format!("---\nname: f{index}\nhasFakeUses: false\nbody: |\n  bb.0:\n    {code}\n...\n")
    };
    let text = Arc::new((0..MOST_HELD + 20).map(function).collect::<String>());
    let flags = Flags::parse("-mtriple=amdgcn -mcpu=gfx900").unwrap();
    let whole = Input::read_shared(&text, &flags, &Embedded).unwrap().document;
    let backwards: paste::ReadFile =
        |file, notes| file.read_spread(|sizes, work| (0..sizes.len()).rev().for_each(work), notes);
    let apart = Input::read_with(&text, &flags, backwards, &Embedded).unwrap().document;
    assert_eq!(apart.module.functions.len(), MOST_HELD);
    assert!(whole.unlisted.errors > 0 && whole.unlisted.warnings > 0 && whole.repairs.len() > 2);
    assert_eq!((&apart.diagnostics, &apart.repairs), (&whole.diagnostics, &whole.repairs));
    assert_eq!(apart.unlisted, whole.unlisted);
    assert!(print::module(&apart.module) == print::module(&whole.module));
}

#[test]
fn printing_then_reading_changes_nothing() {
    let printed = print::module(&read(FILE).module);
    assert_eq!(print::module(&read(&printed).module), printed);
    assert!(printed.contains("bb.3.entry (align 16):") && printed.contains("preferred-register: '$vgpr3'"));
}

#[test]
fn wave32_has_vcc_lo_but_a_file_says_vcc() {
    let function = first();
    assert!(lines(&function)[2].contains("implicit-def $vcc_lo,"));
    assert!(print::function(&function).contains("implicit-def $vcc,"));
}

#[test]
fn what_a_pass_adds_is_printed() {
    let mut function = first();
    let (old, class) =
        (function.first_inst(function.layout[0]).unwrap(), function.tables().find_class("sgpr_32"));
    let new = function.new_vreg(class);
    for _ in 0..2 {
        let inst = function.new_inst(lanescope_core::tables::Opcode::IMPLICIT_DEF, &[Operand::def(new)]);
        function.insert(inst, function.layout[0], Some(old));
    }
    assert_eq!(function.header_mut().add_spill_slots(1, 8, 4), 1);
    let again = read(&print::functions([&function])).module.functions.remove(0);
    assert_eq!(lines(&again)[0], "%8:sgpr_32 = IMPLICIT_DEF");
    assert_eq!(again.header.stack_objects().map(|object| object.size).collect::<Vec<_>>(), [4, 8]);
    assert_eq!(again.header.flag(Property::IsSsa.key()), Some(false));
}

#[test]
fn a_function_alone_keeps_only_what_it_needs() {
    let function = first();
    let alone = print::standalone(&function);
    assert!(
        ["@unused", "@second", "hasWinCFI", "hasCalls"].iter().all(|gone| !alone.contains(gone)),
        "{alone}"
    );
    assert!(alone.contains("@used = external global"));
    let again = read(&alone).module.functions.remove(0);
    assert_eq!((names(&again), lines(&again)), (names(&function), lines(&function)));
    assert_eq!(again.target.spec, function.target.spec);
}

#[test]
fn successors_are_guessed_only_where_they_are_left_out() {
    let function = parse(
        "bb.5:\n S_CBRANCH_SCC1 %bb.9, implicit undef $scc\nbb.1:\n successors:\nbb.2:\n S_BRANCH %bb.9\nbb.9:\n",
    );
    let numbers = |blocks: &mut dyn Iterator<Item = _>| {
        blocks.map(|block| function.blocks[block].number).collect::<Vec<_>>()
    };
    let successors: Vec<_> =
        function.layout.iter().map(|&block| numbers(&mut function.successors(block))).collect();
    assert_eq!(successors, [vec![9, 1], vec![], vec![9], vec![]]);
    assert_eq!(numbers(&mut function.predecessors(function.layout[3]).iter().copied()), [5, 2]);
    assert!(print::body(&function).contains("bb.1:\n  successors:\n"));
}

#[test]
fn the_descriptor_sets_ties_and_early_clobber() {
    let function = parse_for("aarch64", "", "%0:gpr32 = MOVKWi %0, 1, 0\n%1:gpr32 = STXRW %0, undef $x0\n");
    let insts: Vec<_> = function.all_insts().collect();
    assert_eq!(function.reg_operands(insts[0]).map(|reg| reg.tied).collect::<Vec<_>>(), [Some(1), Some(0)]);
    assert!(function.operands(insts[1])[0].reg().unwrap().flags.contains(RegFlags::EARLY_CLOBBER));
}

#[test]
fn instructions_are_printed_as_llc_prints_them() {
    let same = [
        r#"INLINEASM &"a, b; c", 1, 10, def %0, 2147483657, %0(tied-def 3)"#,
        "S_DELAY_ALU .id0_VALU_DEP_1",
        "frame-setup CFI_INSTRUCTION offset $sgpr30, -16",
        "S_NOP 0, debug-location !5 :: (load (s32) from `ptr null`)",
    ];
    let function = parse(&format!("%0:vgpr_32 = IMPLICIT_DEF\n{}", same.join("\n")));
    assert_eq!(lines(&function)[1..], same);
    let function =
        parse("undef dead %0.sub0 : vreg_64 = nofpexcept nnan V_MOV_B32_e32 implicit $exec, -1 /* x */");
    assert_eq!(
        lines(&function),
        ["dead undef %0.sub0:vreg_64 = nnan nofpexcept V_MOV_B32_e32 -1, implicit $exec"]
    );
}

#[test]
fn bundles_survive() {
    let body =
        "bb.0:\n  BUNDLE implicit-def $sgpr0 {\n    $sgpr0 = S_MOV_B32 0\n    S_NOP 0\n  }\n  S_ENDPGM 0\n";
    assert_eq!(print::body(&parse(body)), body);
}

#[test]
fn unknown_names_load_with_a_warning() {
    let line = "$new0, %1:new_class = V_NEW %0.sub99, implicit $new1";
    let document = read(&format!("# RUN: llc -mtriple=amdgcn\n{line}"));
    assert_eq!(lines(&document.module.functions[0]), [line]);
    assert_eq!((document.has_errors(), document.diagnostics.len()), (false, 5));
    assert_eq!(lines(&parse_for("newarch", "", line)), [line]);
}

#[test]
fn broken_lines_have_positions_and_cost_no_others() {
    let document = read(
        "---\nname: f\nstack: [ {\nbody: |\n  bb.0:\n    $sgpr0 = S_MOV_B32 @\"é\" )\n    S_BRANCH %bb.7\n    %1 COPY\n    S_ENDPGM 0\n",
    );
    let errors: Vec<_> =
        document.diagnostics.iter().map(|error| (error.line, error.column)).take(4).collect();
    assert_eq!((errors[0].0, &errors[1..]), (3, &[(6, 29), (7, 14), (8, 8)][..]));
    assert_eq!(lines(&document.module.functions[0]).last().unwrap(), "S_ENDPGM 0");
}

#[test]
fn old_code_is_ported() {
    for (old, new) in [
        ("S_ENDPGM", "S_ENDPGM 0"),
        ("%0:sreg_128 = COPY %sgpr0_sgpr1_sgpr2_sgpr3", "%0:sgpr_128 = COPY $sgpr0_sgpr1_sgpr2_sgpr3"),
        (
            "$vgpr0 = V_RCP_F32_e32 0, implicit $exec",
            "$vgpr0 = V_RCP_F32_e32 0, implicit $exec, implicit $mode",
        ),
        (
            "$vgpr0, $vcc = V_ADD_I32_e64 1, 2, implicit $exec",
            "$vgpr0, $vcc = V_ADD_CO_U32_e64 1, 2, 0, implicit $exec",
        ),
        ("$vgpr0 = V_ADD_I32_e64 1, 2, 0, implicit $exec", "$vgpr0 = V_ADD_I32_e64 1, 2, 0, implicit $exec"),
        (
            "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 0, 1, 1, implicit $exec",
            "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 6, implicit $exec",
        ),
        ("S_NOP 0, mmra !3", "S_NOP 0"),
    ] {
        assert_eq!(lines(&parse(old)), [new]);
    }
    assert_eq!(
        lines(&parse_for("x86_64", "", "JNE_1 %bb.1, implicit %eflags")),
        ["JCC_1 %bb.1, 5, implicit $eflags"]
    );
}

#[test]
fn an_instruction_that_cannot_be_ported_stays_as_unknown() {
    let line = "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, 1, 0, implicit $exec";
    let function = parse(line);
    assert_eq!(lines(&function), [line]);
    assert!(function.insts.values().all(|inst| inst.opcode == lanescope_core::tables::Opcode::UNKNOWN));
}

#[test]
fn stack_ids_lose_their_gaps_when_there_is_a_scavenging_slot() {
    let function = parse(
        "name: f\nstack:\n  - { id: 4, size: 4 }\nmachineFunctionInfo:\n  scavengeFI: '%stack.4'\nbody: |\n  bb.0:\n    $sgpr0 = S_MOV_B32 %stack.4\n",
    );
    assert_eq!(function.header.get("machineFunctionInfo.scavengeFI"), Some("%stack.0"));
    assert_eq!(lines(&function), ["$sgpr0 = S_MOV_B32 %stack.0"]);
}
