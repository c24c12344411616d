//! Edits a function, and keeps the list of each register's defs and uses in step.

use lanescope_mir::paged::Paged;
use smallvec::SmallVec;

use super::Failure;
use crate::analysis::mentions::Mentions;
use crate::edit::Place;
use crate::mir::{Function, Inst, Operand, Reg, Text, VReg};
use crate::tables::Opcode;

#[derive(Clone)]
pub struct Editor {
    pub function: Function,
    pub mentions: Mentions,
    pub defs: Defs,
    /// What the current step has added or rewritten.
    pub made: Vec<Inst>,
    /// The `debug-location` of new instructions.
    location: Text,
}

impl Editor {
    pub fn new(function: Function) -> Editor {
        let (mentions, mut defs) = (Mentions::new(&function), Defs::default());
        function.all_insts().for_each(|inst| defs.add(&function, inst));
        Editor { function, mentions, defs, made: Vec::new(), location: Text::EMPTY }
    }

    fn list(&mut self, inst: Inst) {
        self.mentions.add_inst(&self.function, inst);
        self.defs.add(&self.function, inst);
        self.made.push(inst);
    }

    fn unlist(&mut self, inst: Inst) {
        self.mentions.remove_inst(&self.function, inst);
        self.defs.remove(&self.function, inst);
        self.made.retain(|&made| made != inst);
    }

    /// New instructions get the source position of `inst`, or none.
    pub fn locate_at(&mut self, inst: Option<Inst>) {
        self.location = inst.map_or(Text::EMPTY, |inst| self.function.location_of(inst));
    }

    pub fn add(&mut self, place: Place, opcode: Opcode, operands: &[Operand]) -> Inst {
        let inst = self.function.build(place, opcode, operands);
        self.function.insts[inst].suffix = self.location;
        self.list(inst);
        inst
    }

    pub fn erase(&mut self, inst: Inst) {
        self.unlist(inst);
        self.function.remove(inst);
    }

    /// `operands` are complete.
    pub fn rewrite(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) {
        self.unlist(inst);
        self.function.insts[inst].opcode = opcode;
        self.function.set_operands(inst, operands);
        self.list(inst);
    }

    /// The opcode's own implicit operands and ties are filled in.
    pub fn replace(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) {
        let operands = self.function.complete_operands(opcode, operands);
        self.rewrite(inst, opcode, &operands);
    }

    pub fn defs(&self, reg: Reg) -> impl Iterator<Item = Inst> + Clone {
        reg.vreg().map_or(&[][..], |reg| &self.defs.0[reg]).iter().copied()
    }

    /// Once for each operand, without debug instructions.
    pub fn uses(&self, reg: Reg) -> impl Iterator<Item = Inst> + Clone {
        let mentions = reg.vreg().map_or(&[][..], |reg| self.mentions.of(reg));
        mentions.iter().filter(|it| it.operand(&self.function).is_use()).map(|it| it.inst)
    }

    pub fn only_def(&self, reg: Reg) -> Option<Inst> {
        self.defs.only(reg.vreg()?)
    }

    /// Narrows the class of `reg` to what it shares with that of `other`, if anything.
    pub fn constrain(&mut self, reg: Reg, other: Reg) {
        let class = |reg: Reg| self.function.vregs[reg.vreg()?].class;
        let shared =
            class(reg).zip(class(other)).and_then(|(a, b)| self.function.tables().common_subclass(a, b));
        if let Some(reg) = reg.vreg().filter(|_| shared.is_some()) {
            self.function.vregs[reg].class = shared;
        }
    }

    /// For what only LLVM's hook for this target could say.
    pub fn not_modelled(&self, what: &str, pass: &str) -> Failure {
        let triple = &self.function.target.spec.triple;
        let target = if triple.is_empty() { "an unknown target".to_owned() } else { format!("`{triple}`") };
        Failure::new(format!("{what} is not modelled for {target}; use `llc -stop-after={pass}`"))
    }
}

/// Kept apart from the uses, of which a register may have thousands.
#[derive(Clone, Default)]
pub struct Defs(Paged<VReg, SmallVec<[Inst; 2]>>);

impl Defs {
    pub fn only(&self, reg: VReg) -> Option<Inst> {
        let (&first, others) = self.0[reg].split_first()?;
        others.iter().all(|&other| other == first).then_some(first)
    }

    fn add(&mut self, function: &Function, inst: Inst) {
        for operand in function.operands(inst) {
            if let Some(reg) = defined(operand) {
                self.0[reg].push(inst);
            }
        }
    }

    fn remove(&mut self, function: &Function, inst: Inst) {
        function
            .operands(inst)
            .iter()
            .filter_map(defined)
            .for_each(|reg| self.0[reg].retain(|def| *def != inst));
    }
}

fn defined(operand: &Operand) -> Option<VReg> {
    operand.reg().filter(|it| it.is_def())?.reg.vreg()
}
