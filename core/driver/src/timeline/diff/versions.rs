//! What versions of LLVM write differently about the same code. The reader has already ported renamed opcodes.

use super::rows::Row;
use crate::mir::{Function, Inst, Operand, OtherKind, print};
use crate::tables::Opcode;
use crate::target::Family;

/// Live-ins follow from the code, and unwinding information is none.
pub fn counts_row(function: &Function, row: Row) -> bool {
    match row {
        Row::LiveIns(_) => false,
        Row::Inst(inst) => function.opcode(inst) != Opcode::CFI_INSTRUCTION,
        Row::Label(_) | Row::Successors(_) => true,
    }
}

/// Which registers an opcode or a call touches on the side changes with the target's description.
pub fn counts_operand(function: &Function, operand: &Operand) -> bool {
    match *operand {
        Operand::Reg(reg) => reg.reg.vreg().is_some() || !reg.is_implicit(),
        Operand::Other(OtherKind::RegMask, _) => false,
        Operand::Other(_, text) => {
            !["<regmask", "implicit"].iter().any(|it| function.text(text).starts_with(it))
        }
        _ => true,
    }
}

/// The opcode, and an operand that it implies. Since LLVM 17, X86 leaves it to the assembler to choose the
/// forms with a one-byte immediate and the shifts by one.
pub fn opcode(function: &Function, inst: Inst) -> (String, &'static str) {
    let name = print::opcode(function, inst);
    if function.target.family != Family::X86 {
        return (name.to_owned(), "");
    }
    let shifts =
        ["SHL", "SHR", "SAR", "ROL", "ROR", "RCL", "RCR"].iter().any(|shift| name.starts_with(shift));
    let sized = ["i8", "i32"].iter().find_map(|size| name.strip_suffix(size));
    match (name.strip_suffix('1').filter(|_| shifts), sized) {
        (Some(stem), _) => (format!("{stem}i"), " 1"),
        (_, Some(stem)) if !name.starts_with("MOV") => (format!("{stem}i"), ""),
        _ => (name.to_owned(), ""),
    }
}
