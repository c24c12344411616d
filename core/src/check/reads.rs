//! Finds the operands that read a register where it holds nothing.

use cranelift_entity::EntitySet;

use super::dataflow::{self, Access, Dataflow, Grain};
use crate::analysis::slots::Slots;
use crate::mir::{Function, Inst, Operand, VReg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// Some path reaches the read with no def of the virtual register.
    NoDef,
    /// The same in the entry block, of a register with a def further on. LLVM's verifier misses this.
    LaterDef,
    /// The register is defined, but none of the lanes that are read.
    NoLane,
    /// The physical register is not live.
    NoValue,
}

pub struct EmptyRead {
    pub inst: Inst,
    pub position: usize,
    pub cause: Cause,
}

/// None if the function names a register that the tables do not have, since that may define anything.
pub fn empty_reads(function: &Function) -> Vec<EmptyRead> {
    let mut reads = Vec::new();
    if !function.all_insts().any(|inst| function.operands(inst).iter().any(Operand::is_unknown_reg)) {
        virtual_reads(function, &mut reads);
    }
    reads
}

fn virtual_reads(function: &Function, reads: &mut Vec<EmptyRead>) {
    let slots = Slots::new(function);
    let mut flow = Dataflow::new(function, &slots);
    let (mut defined, mut in_parts) = (EntitySet::<VReg>::new(), EntitySet::<VReg>::new());
    for def in function.all_insts().flat_map(|inst| function.reg_operands(inst)).filter(|reg| reg.is_def()) {
        defined.extend(def.reg.vreg());
        in_parts.extend(def.reg.vreg().filter(|_| def.sub.is_some()));
    }
    let read =
        |access: &Access, cause| EmptyRead { inst: access.inst, position: access.position as usize, cause };

    let mut found = Vec::new();
    for own in dataflow::accesses(function, &slots, Grain::Whole).chunk_by(|a, b| a.reg == b.reg) {
        flow.unreached_reads(own, &mut found);
    }
    for access in found.drain(..) {
        let in_entry = function.block_of(access.inst) == function.layout.first().copied();
        reads.push(read(
            &access,
            if in_entry && defined.contains(access.reg) { Cause::LaterDef } else { Cause::NoDef },
        ));
    }
    if reads.is_empty() && function.target.tracks_subreg_liveness() {
        let all = dataflow::accesses(function, &slots, Grain::Lanes);
        for own in all.chunk_by(|a, b| a.reg == b.reg).filter(|own| in_parts.contains(own[0].reg)) {
            flow.undefined_reads(own, &mut found);
        }
        reads.extend(found.iter().map(|access| read(access, Cause::NoLane)));
    }
}
