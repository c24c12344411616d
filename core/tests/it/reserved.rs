use lanescope_core::target::reserved_regs;

use crate::support::parse_for;

/// Which of `names` are reserved in a function with these attributes and header fields.
fn reserved(triple: &str, cpu: &str, attributes: &str, fields: &str, names: &str) -> String {
    let ir = format!(
        "--- |\n  define void @f() #0 {{ ret void }}\n  attributes #0 = {{ nounwind {attributes} }}\n...\n"
    );
    let function = parse_for(triple, cpu, &format!("{ir}---\nname: f\n{fields}\nbody: |\n  bb.0:\n...\n"));
    let reserved = reserved_regs(&function);
    let is_reserved = |name: &&str| reserved.contains(function.tables().find_reg(name).expect("a register"));
    names.split(' ').filter(is_reserved).collect::<Vec<_>>().join(" ")
}

#[test]
fn amdgpu_reserves_what_the_header_names_and_every_tuple_over_it() {
    let fields = "machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'\n  wwmReservedRegs: ['$vgpr5']";
    let names = "exec sgpr31 sgpr32 sgpr32_sgpr33 sgpr33 vgpr4 vgpr4_vgpr5";
    assert_eq!(reserved("amdgcn", "gfx900", "", fields, names), "exec sgpr32 sgpr32_sgpr33 vgpr4_vgpr5");
}

#[test]
fn amdgpu_budgets_follow_the_attributes() {
    let over =
        |attributes| reserved("amdgcn", "gfx900", attributes, "", "vgpr63 vgpr64 sgpr15 sgpr16 sgpr102");
    assert_eq!(over(""), "vgpr64 sgpr102");
    assert_eq!(over(r#""amdgpu-flat-work-group-size"="1,64" "amdgpu-num-sgpr"="20""#), "sgpr16 sgpr102");
}

#[test]
fn frame_and_base_pointers_are_reserved_only_when_needed() {
    let x86 = |attributes, fields| reserved("x86_64", "", attributes, fields, "rsp ebp rbx");
    assert_eq!(x86("", ""), "rsp");
    assert_eq!(x86(r#""frame-pointer"="all""#, ""), "rsp ebp");
    assert_eq!(x86("", "stack:\n  - { id: 0, type: variable-sized, alignment: 64 }"), "rsp ebp rbx");
    let small_calls = "frameInfo:\n  maxCallFrameSize: 0";
    assert_eq!(reserved("aarch64", "", "", small_calls, "sp fp w18"), "sp");
    assert_eq!(reserved("arm64-apple-ios", "", "", small_calls, "sp fp w18"), "sp fp w18");
    assert_eq!(reserved("aarch64", "", "", "", "sp fp w18"), "sp fp");
}
