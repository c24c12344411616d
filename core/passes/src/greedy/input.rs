//! Turns away code that the allocator could only guess about.

use lanescope_mir::mir::{Function, Inst, Operand, RegFlags, asm_flags, effects, print};
use lanescope_mir::tables::{Opcode, PhysReg};

use lanescope_mir::target::Family;

use crate::live_edit::physical::PhysRegs;

pub(crate) fn problem_with(function: &Function, inst: Inst) -> Option<String> {
    let unmodelled = |what: &str| Some(format!("allocating registers around {what} is not modelled"));
    match function.opcode(inst) {
        Opcode::PHI | Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG => {
            let name = print::opcode(function, inst);
            return Some(format!(
                "the allocator needs code with no `{name}`: run `phi-node-elimination` and `twoaddressinstruction` first"
            ));
        }
        Opcode::UNKNOWN => {
            return unmodelled(&format!("`{}`, which LLVM 22 does not have,", print::opcode(function, inst)));
        }
        Opcode::STATEPOINT => return unmodelled("`STATEPOINT`"),
        _ if function.insts[inst].is_inline_asm()
            && asm_flags::has_foldable_group(function.operands(inst)) =>
        {
            return unmodelled("inline assembly that takes either a register or memory");
        }
        _ if function.operands(inst).iter().any(Operand::is_unknown_reg) => {
            return unmodelled("an unknown register");
        }
        _ if let Some(problem) = effects::unknown_clobbers(function, inst) => return Some(problem),
        _ => {}
    }
    function.reg_operands(inst).filter_map(|operand| operand.reg.vreg()).find_map(|reg| {
        let name = || print::reg(function, reg);
        match function.vregs[reg].class {
            None => {
                Some(format!("the allocator needs the register class of `{}`, which is not known", name()))
            }
            Some(class)
                if function.target.family == Family::X86 && function.tables().class_name(class) == "tile" =>
            {
                unmodelled(&format!("AMX tiles such as `{}`", name()))
            }
            Some(_) => None,
        }
    })
}

/// A virtual register may come to share a physical one, and outlive its last read.
pub(crate) fn drop_physical_kills(function: &mut Function, regs: &PhysRegs) {
    let tables = function.tables();
    let is_allocatable = |reg: PhysReg| tables.is_in_allocatable_class(reg) && !regs.is_reserved(reg);
    for inst in function.insts.keys() {
        let operands = function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut);
        operands
            .filter(|it| it.reg.phys().is_some_and(is_allocatable))
            .for_each(|it| it.flags -= RegFlags::KILLED);
    }
}
