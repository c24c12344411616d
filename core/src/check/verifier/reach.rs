//! Every read of a register must be reached by a def.

use super::Report;
use crate::analysis::slots::Slots;
use crate::check::dataflow::{self, Dataflow, Grain};
use crate::mir::{Function, Operand};

pub fn verify(function: &Function, report: &mut Report) {
    let has_unknown = |inst| function.operands(inst).iter().any(Operand::is_unknown_reg);
    if !function.all_insts().any(has_unknown) {
        virtual_reads(function, report);
    }
}

fn virtual_reads(function: &Function, report: &mut Report) {
    let slots = Slots::new(function);
    let mut flow = Dataflow::new(function, &slots);
    for own in dataflow::accesses(function, &slots, Grain::Whole).chunk_by(|a, b| a.reg == b.reg) {
        let Some(inst) = flow.unreached_read(own) else { continue };
        let reads = |operand: &Operand| {
            operand.reg().is_some_and(|read| read.reg == own[0].reg.into() && read.reads())
        };
        let position = function.operands(inst).iter().position(reads).unwrap_or_default();
        report.operand(inst, position, "is read on a path with no def");
    }
}
