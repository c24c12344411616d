//! The ways in which an instruction can be like one of another state, each as a hash.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::EntityRef;
use rustc_hash::FxBuildHasher;

use crate::mir::{Function, Inst, Operand, OtherKind, Reg, RegOperand, print};
use crate::tables::Opcode;

/// What two instructions must have in common. `None` for one that the round leaves alone.
pub type Likeness = fn(&Side<'_>, Inst) -> Option<u64>;

pub struct Side<'a> {
    pub function: &'a Function,
    pub partners: Vec<Option<Inst>>,
    /// A name for each virtual register that both sides share: its old one, once that is known.
    pub names: Vec<u64>,
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'a> Side<'a> {
    pub fn of(function: &'a Function) -> Side<'a> {
        let names = function.vregs.values().map(|data| hash((data.number, function.text(data.name))));
        Side { function, partners: vec![None; function.insts.len()], names: names.collect() }
    }

    pub fn is_open(&self, inst: Inst) -> bool {
        self.partners[inst.index()].is_none()
    }

    pub fn open_insts(&self) -> impl Iterator<Item = Inst> {
        self.function.all_insts().filter(|&inst| self.is_open(inst))
    }

    pub fn name(&self, reg: Reg) -> u64 {
        reg.vreg().map_or_else(|| hash(reg.phys().map(|reg| reg.0)), |reg| self.names[reg.index()])
    }

    /// Without flags, implicit operands and the numbers of blocks, which passes change in passing.
    fn operands(&self, inst: Inst, of_reg: impl Fn(RegOperand) -> u64, has_stack: bool) -> u64 {
        self.function.operands(inst).iter().fold(0, |all, operand| match *operand {
            Operand::Reg(reg) if reg.is_implicit() => all,
            Operand::Reg(reg) => hash((all, of_reg(reg))),
            Operand::Imm(value) => hash((all, value)),
            Operand::SubRegIndex(index) => hash((all, index.0)),
            Operand::Other(kind, text) if has_stack || kind != OtherKind::StackSlot => {
                hash((all, self.function.text(text)))
            }
            _ => all,
        })
    }

    pub fn opcode(&self, inst: Inst) -> &str {
        print::opcode(self.function, inst)
    }

    pub fn explicit(&self, inst: Inst) -> impl Iterator<Item = RegOperand> + Clone {
        self.function.reg_operands(inst).filter(|operand| !operand.is_implicit())
    }

    fn def(&self, inst: Inst) -> Option<RegOperand> {
        self.explicit(inst).next().filter(|operand| operand.is_def())
    }

    pub fn is_copy(&self, inst: Inst) -> bool {
        self.function.opcode(inst) == Opcode::COPY
    }

    fn is_virtual_copy(&self, inst: Inst) -> bool {
        self.is_copy(inst) && self.explicit(inst).all(|end| end.reg.vreg().is_some())
    }

    pub fn line(&self, inst: Inst) -> Option<&str> {
        self.function.header.dumped_location(inst)
    }

    /// A copy within one old register is a split's, and so is new.
    fn copy_end(&self, inst: Inst, end: usize) -> Option<u64> {
        let mut ends = self.explicit(inst).filter(|_| self.is_virtual_copy(inst));
        let ends = [ends.next()?, ends.next()?].map(|end| (self.name(end.reg), end.sub.0));
        (ends[0] != ends[1]).then(|| hash(ends[end]))
    }
}

/// Our own passes give what they make no location, so that does not count here.
pub fn exact(side: &Side<'_>, inst: Inst) -> Option<u64> {
    Some(hash((side.opcode(inst), side.operands(inst, |it| hash((side.name(it.reg), it.sub.0)), true))))
}

/// The same but for its virtual registers. Copies between those would all look alike.
pub fn unnamed(side: &Side<'_>, inst: Inst) -> Option<u64> {
    let of_reg = |operand: RegOperand| operand.reg.phys().map_or(0, |reg| hash(reg.0));
    let operands = side.operands(inst, of_reg, false);
    (!side.is_virtual_copy(inst)).then(|| hash((side.opcode(inst), operands, side.line(inst))))
}

pub fn copy_to(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.copy_end(inst, 0)
}

pub fn copy_from(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.copy_end(inst, 1)
}

pub fn virtual_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    let def = side.def(inst).filter(|def| def.reg.vreg().is_some())?;
    let is_split = side.is_virtual_copy(inst) && side.copy_end(inst, 0).is_none();
    (!is_split).then(|| hash((side.name(def.reg), def.sub.0)))
}

/// The same but for all of its registers.
pub fn opcode_and_constants(side: &Side<'_>, inst: Inst) -> Option<u64> {
    (!side.is_copy(inst))
        .then(|| hash((side.opcode(inst), side.operands(inst, |_| 0, false), side.line(inst))))
}

pub fn opcode_and_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    Some(hash((side.opcode(inst), physical_def(side, inst)?)))
}

pub fn physical_def(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.def(inst)?.reg.phys().map(|reg| hash(reg.0))
}

pub fn opcode_and_line(side: &Side<'_>, inst: Inst) -> Option<u64> {
    (!side.is_virtual_copy(inst)).then(|| hash((side.opcode(inst), side.line(inst))))
}

pub fn copy_and_line(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.is_copy(inst).then(|| hash(side.line(inst)))
}

pub fn only_line(side: &Side<'_>, inst: Inst) -> Option<u64> {
    side.line(inst).filter(|_| !side.is_copy(inst)).map(hash)
}
