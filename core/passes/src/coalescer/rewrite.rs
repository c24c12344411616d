//! Renames a register's operands after a join, and keeps their `undef` flags true.
//!
//! A whole def that becomes a partial one must not start to read the register, and a use that only
//! saw undefined lanes through a copy has to say so once the copy is gone.

use crate::analysis::live::{LiveFunction, Range};
use crate::analysis::mentions::Mention;
use crate::mir::{Function, Inst, RegFlags, RegOperand, VReg};
use crate::tables::{LaneMask, PhysReg, SubReg, Tables};

/// Which of a register's ranges may be longer than its uses need.
#[derive(Clone, Copy, Default)]
pub(super) struct Slack {
    pub lanes: LaneMask,
    pub main: bool,
}

/// Makes each operand of `from` name part `sub` of `to`, whose interval already covers it.
#[doc(alias = "updateRegDefsUses")]
pub(super) fn rename(code: &mut LiveFunction, from: VReg, to: VReg, sub: SubReg, slack: &mut Slack) {
    let names_no_part =
        || code.mentions.operands(&code.function, from).all(|(_, operand)| operand.sub.is_none());
    if from != to && sub.is_none() && !code.interval(to).has_subranges() && names_no_part() {
        return code.mentions.rename(&mut code.function, from, to);
    }
    if from == to && sub.is_none() && !(code.tracks_lanes(to) && code.mentions.may_be_used_in_part(to)) {
        debug_assert!(
            !code.tracks_lanes(to) || code.mentions.uses(&code.function, to).all(|(_, it)| it.sub.is_none())
        );
        return code.mentions.list_again(to);
    }
    if from != to && code.interval(to).has_subranges() {
        for position in 0..code.mentions.of(to).len() {
            let mention = code.mentions.of(to)[position];
            let operand = mention.operand(&code.function);
            if !operand.is_undef() && (operand.is_use() || operand.sub.is_some()) {
                flag_if_undefined(code, mention, to, operand.sub, slack);
            }
        }
    }
    let tables = code.function.tables();
    let mut mentions = code.mentions.take(from);
    mentions.sort_by_key(|mention| mention.inst.as_u32());
    for of_one_inst in mentions.chunk_by(|a, b| a.inst == b.inst) {
        let inst = of_one_inst[0].inst;
        let has_value_before = sub.is_some()
            && (code.function.reads(inst, from) || code.interval(to).main.is_live_at(code.slot(inst)));
        for &mention in of_one_inst {
            let operand = mention.operand(&code.function);
            let part = tables.compose(sub, operand.sub);
            if operand.is_def() && sub.is_some() {
                mention.set_flag(&mut code.function, RegFlags::UNDEF, !has_value_before);
            } else if operand.is_use() && !operand.is_undef() && part.is_some() && code.tracks_lanes(to) {
                start_tracking_lanes(code, to, sub);
                flag_if_undefined(code, mention, to, part, slack);
            }
            make_virtual(mention.operand_mut(&mut code.function), to, sub, tables);
            code.mentions.add(&code.function, mention);
        }
    }
}

pub(super) fn rename_to_physical(code: &mut LiveFunction, from: VReg, to: PhysReg) {
    let tables = code.function.tables();
    for mention in code.mentions.take(from) {
        make_physical(mention.operand_mut(&mut code.function), to, tables);
    }
    *code.interval_mut(from) = Default::default();
}

pub(super) fn make_virtual(operand: &mut RegOperand, reg: VReg, sub: SubReg, tables: &Tables) {
    (operand.reg, operand.sub) = (reg.into(), tables.compose(sub, operand.sub));
}

pub(super) fn make_physical(operand: &mut RegOperand, reg: PhysReg, tables: &Tables) {
    if operand.is_def() && operand.sub.is_some() {
        operand.flags -= RegFlags::UNDEF;
    }
    (operand.reg, operand.sub) =
        (tables.sub_reg(reg, operand.sub).unwrap_or(PhysReg::NONE).into(), SubReg::NONE);
}

/// Whether `inst` leaves nothing of the old value of `reg`.
pub(super) fn overwrites(function: &Function, inst: Inst, reg: VReg) -> bool {
    function
        .reg_operands(inst)
        .any(|operand| operand.reg == reg.into() && operand.is_def() && !operand.reads())
}

fn start_tracking_lanes(code: &mut LiveFunction, reg: VReg, defined: SubReg) {
    if !code.interval(reg).has_subranges() {
        let defined = code.function.tables().subreg_lanes(defined);
        let rest = code.function.lanes_of(reg) & !defined;
        code.interval_mut(reg).add_subrange_like_main(defined);
        code.interval_mut(reg).add_subrange(rest, Range::default());
    }
}

fn flag_if_undefined(code: &mut LiveFunction, mention: Mention, reg: VReg, part: SubReg, slack: &mut Slack) {
    let named = code.function.tables().subreg_lanes(part);
    let read = if mention.operand(&code.function).is_def() { !named } else { named };
    let slot = code.slot_near(mention.inst).early_clobber();
    if !code.interval(reg).any_lane_live_at(read, slot) {
        mention.set_flag(&mut code.function, RegFlags::UNDEF, true);
        // If this operand was what ended a segment, the segment is now too long.
        slack.main |= code.interval(reg).main.query(slot).live_after().is_none();
    }
}
