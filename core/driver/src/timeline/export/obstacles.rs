//! What keeps an export from being made, or from being of use to `llc`.

use crate::mir::{Block, Function, Operand, OtherKind, RegFlags, Severity, Yaml, effects};
use crate::paste::Form;
use crate::tables::{Opcode, PhysReg};
use crate::target::Family;
use crate::timeline::Input;

impl Input {
    /// An export prints what was read, and so would drop or cut a line that has an error.
    pub fn export_refusal(&self) -> Option<String> {
        let error = self.document.diagnostics.iter().find(|found| found.severity == Severity::Error)?;
        let (line, column, cause) = (error.line, error.column, &error.cause);
        Some(format!("An export would lose line {line}, which has an error at column {column}: {cause}"))
    }

    /// Why `llc` cannot read a test of `function`, a state of one of the input's.
    pub fn export_warning(&self, function: &Function) -> Option<String> {
        if has_unreadable_constant(function) {
            let cause = "it prints the address of a global or a target's own entry in a constant pool, but reads neither";
            return Some(format!("llc cannot read this test: {cause}."));
        }
        if matches!(self.document.form, Form::Mir | Form::Ir) {
            return None;
        }
        let mut lacking = Vec::new();
        for inst in function.all_insts() {
            let opcode =
                (function.opcode(inst) == Opcode::UNKNOWN).then_some("LLVM 22's names for some opcodes");
            let operands = function.operands(inst).iter().filter_map(|operand| needed_by(function, operand));
            for need in opcode.into_iter().chain(operands) {
                if !lacking.contains(&need) {
                    lacking.push(need);
                }
            }
        }
        lacking.extend(reads_unnamed_stack_pointer(function).then_some("the `machineFunctionInfo`"));
        if !lacking.is_empty() {
            let lacking = lacking.join(", ");
            return Some(format!(
                "llc cannot read this test, since the input lacks {lacking}. MIR from -stop-before is whole."
            ));
        }
        (function.target.family == Family::Amdgcn && function.target.spec.cpu.is_empty()).then(|| {
            "llc cannot read this test if its default processor lacks an instruction: give -mcpu.".to_owned()
        })
    }
}

fn has_unreadable_constant(function: &Function) -> bool {
    let is_global = |value: &str| {
        value.starts_with("ptr") && value.split(' ').nth(1).is_some_and(|word| word.starts_with('@'))
    };
    let pool = function.header.node("constants").map_or(&[][..], Yaml::items);
    pool.iter().any(|entry| {
        entry.get("isTargetSpecific") == Some("true") || entry.get("value").is_some_and(is_global)
    })
}

/// On AMDGPU only the header says which registers hold the stack and the frame. Without it they are
/// not reserved, and `llc`'s verifier rejects a read of one that is not live.
fn reads_unnamed_stack_pointer(function: &Function) -> bool {
    let (header, tables) = (&function.header, function.tables());
    let is_read_before_live = |pointer: PhysReg, block: Block| {
        let overlaps = |reg: PhysReg| tables.regs_overlap(reg, pointer);
        let of_pointer =
            |inst| function.reg_operands(inst).filter(move |it| it.reg.phys().is_some_and(overlaps));
        let first = function.block_insts(block).find(|&inst| of_pointer(inst).next().is_some());
        first
            .is_some_and(|inst| of_pointer(inst).any(|it| it.is_use() && !it.flags.contains(RegFlags::UNDEF)))
            && !function.blocks[block].live_ins.iter().any(|live_in| overlaps(live_in.reg))
    };
    let mut pointers = ["sgpr32", "sgpr33"].into_iter().filter_map(|name| tables.find_reg(name));
    header.tracks_liveness
        && header.get("machineFunctionInfo.stackPtrOffsetReg").is_none()
        && pointers.any(|pointer| function.layout.iter().any(|&block| is_read_before_live(pointer, block)))
}

/// What a dump refers to, and does not hold in a form that MIR has.
fn needed_by(function: &Function, operand: &Operand) -> Option<&'static str> {
    let &Operand::Other(kind, text) = operand else { return None };
    let text = function.text(text);
    let lacks = |field| function.header.node(field).is_none();
    match kind {
        OtherKind::ConstantPool if lacks("constants") => Some("the constant pool"),
        OtherKind::UnknownReg | OtherKind::UnknownDef => Some("LLVM 22's names for some registers"),
        _ if effects::is_cut_mask(text) => Some("the whole of a register mask"),
        OtherKind::Metadata if !text.starts_with("!DIExpression") => Some("the metadata"),
        OtherKind::External => None,
        _ if text.contains("%jump-table.") && lacks("jumpTable") => Some("the jump tables"),
        _ if text.contains("blockaddress(") => Some("the IR blocks whose address is taken"),
        _ => None,
    }
}
