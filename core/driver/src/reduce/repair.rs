//! Makes an edited function valid again, where that is possible.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::blocks;
use crate::check::reads::{EmptyRead, empty_reads};
use crate::check::{self, Finding, State};
use crate::mir::{Function, Inst, Operand, RegFlags, VReg};
use crate::paged::Paged;
use crate::pass::CodeRef;
use crate::sorting::Sorting;
use crate::tables::{Opcode, OpcodeFlags};

/// The kinds of fault that the verifier finds.
pub fn complaints(function: &Function) -> Vec<String> {
    let findings = check::verify(State::bare(CodeRef::Machine(function)));
    findings.iter().map(|finding| Finding::kind_of(&finding.message)).collect()
}

/// `function` after `edit` and repairs, unless it then lacks a return or has a new kind of complaint.
pub fn edited(
    function: &Function,
    known: &[String],
    edit: impl FnOnce(&mut Function) -> Option<()>,
) -> Option<Function> {
    let returns = |code: &Function| code.all_insts().any(|inst| code.has_flag(inst, OpcodeFlags::RETURN));
    let mut result = function.clone();
    edit(&mut result)?;
    // Unreachable blocks that the input has may be what the failure needs.
    let reached = blocks::reachable(function);
    blocks::relink(&mut result, function.layout.iter().all(|&block| reached.contains(block)));
    repair(&mut result);
    let is_valid = complaints(&result).iter().all(|complaint| known.contains(complaint));
    (is_valid && returns(&result) == returns(function)).then_some(result)
}

fn repair(function: &mut Function) {
    trim_phis(function);
    // Making a partial def `undef` can leave later reads of other lanes with nothing.
    for _ in 0..2 {
        let reads = empty_reads(function);
        for &EmptyRead { inst, position, .. } in &reads {
            if let Some(read) = function.operands_mut(inst)[position].reg_mut() {
                read.flags = (read.flags | RegFlags::UNDEF) - RegFlags::KILLED;
            }
        }
        if reads.is_empty() {
            break;
        }
    }
    renumber(function, false);
}

fn trim_phis(function: &mut Function) {
    for phi in
        function.all_insts().filter(|&inst| function.opcode(inst) == Opcode::PHI).collect::<Vec<Inst>>()
    {
        let Some((block, (&def, sources))) = function.block_of(phi).zip(function.operands(phi).split_first())
        else {
            continue;
        };
        let arrives = |pair: &&[Operand]| {
            pair[1].block().is_some_and(|from| function.predecessors(block).contains(&from))
        };
        let operands: Vec<Operand> =
            [def].into_iter().chain(sources.chunks_exact(2).filter(arrives).flatten().copied()).collect();
        match operands.len() {
            1 => function.remove(phi),
            _ => function.set_operands(phi, &operands),
        }
    }
}

/// Forgets the registers that nothing names. The others keep their order, by which passes break ties,
/// unless they are `sorted` as the text meets them.
pub fn renumber(function: &mut Function, sorted: bool) {
    let received = function.header.live_ins.iter().filter_map(|&(_, receiver)| receiver);
    let named = function
        .all_insts()
        .flat_map(|inst| function.reg_operands(inst))
        .filter_map(|operand| operand.reg.vreg());
    let mut seen = EntitySet::new();
    let mut kept: Vec<VReg> = received.chain(named).filter(|&reg| seen.insert(reg)).collect();
    if !sorted {
        kept.order();
    }
    let (mut vregs, mut new) = (Paged::default(), SecondaryMap::<VReg, Option<VReg>>::new());
    kept.into_iter().for_each(|reg| new[reg] = Some(vregs.push(function.vregs[reg])));
    function.vregs = vregs;
    for inst in function.insts.keys() {
        for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut) {
            operand.reg = operand.reg.vreg().and_then(|reg| new[reg]).map_or(operand.reg, Into::into);
        }
    }
    let header = function.header_mut();
    header.live_ins.iter_mut().for_each(|(_, receiver)| *receiver = receiver.and_then(|reg| new[reg]));
    header.register_fields.clear();
}
