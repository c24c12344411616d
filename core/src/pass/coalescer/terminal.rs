//! The terminal rule: a copy to a dead end goes after its block's other copies.
//!
//! In `%a = COPY %x` and `%b = COPY %x`, with `%a` and `%b` live together, only one may be able to
//! join `%x`. If `%a` is in no other copy and `%b` is, joining `%b` opens more joins.

use super::pair::Move;
use crate::analysis::live::LiveFunction;
use crate::mir::{Inst, VReg};

/// The register that has the better claim on the source of `copy`.
pub(super) fn rival(code: &LiveFunction, copy: Inst, ends: Move) -> Option<VReg> {
    let (source, destination) = (ends.from.reg.vreg()?, ends.to.reg.vreg()?);
    if has_another_copy(code, destination, copy) {
        return None;
    }
    let block = code.function.block_of(copy);
    let siblings = code.mentions.of(source).iter().map(|mention| mention.inst);
    siblings.filter(|&inst| inst != copy && code.function.block_of(inst) == block).find_map(|sibling| {
        let Move { to, from } = Move::of(&code.function, sibling)?;
        let other = if to.reg == source.into() { from } else { to }.reg.vreg()?;
        let overlaps = || code.interval(other).main.first_overlap(&code.interval(destination).main).is_some();
        (has_another_copy(code, other, sibling) && overlaps()).then_some(other)
    })
}

fn has_another_copy(code: &LiveFunction, reg: VReg, copy: Inst) -> bool {
    code.mentions
        .of(reg)
        .iter()
        .any(|mention| mention.inst != copy && Move::is_one(&code.function, mention.inst))
}
