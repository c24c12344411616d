//! Gives one instruction its physical registers.
//!
//! A physical operand names no subregister. Where lanes are not tracked, what a partial operand said about the
//! whole register is kept in an implicit operand: `%0.sub_32 = ...` also reads and defines all of `$x0`.

use lanescope_analysis::live::LiveFunction;
use lanescope_mir::mir::{Inst, Operand, RegFlags, RegOperand, VReg, implicit};
use lanescope_mir::tables::{LaneMask, OpcodeFlags, PhysReg, SubReg, Tables};
use smallvec::SmallVec;

type Operands = SmallVec<[Operand; 8]>;

/// What has to be said of whole registers.
#[derive(Default)]
struct Implied {
    killed: SmallVec<[PhysReg; 2]>,
    dead: SmallVec<[PhysReg; 2]>,
    defined: SmallVec<[PhysReg; 2]>,
}

/// Returns how many operands changed.
pub(super) fn rename(code: &mut LiveFunction, inst: Inst) -> usize {
    let (tables, flags) = (code.function.tables(), code.function.desc(inst).flags);
    let (mut implied, mut count) = (Implied::default(), 0);
    for id in code.function.operand_ids(inst) {
        let Some(ref mut operand) = code.function.operand(id).reg() else { continue };
        let Some((reg, phys)) = operand.reg.vreg().and_then(|reg| Some((reg, code.homes.phys(reg)?))) else {
            continue;
        };
        if operand.sub.is_some() {
            speak_for_whole(code, inst, operand, (reg, phys), &mut implied);
            operand.flags -=
                if operand.is_def() { RegFlags::UNDEF | RegFlags::INTERNAL } else { RegFlags::empty() };
        }
        let pinned = if operand.is_def() {
            OpcodeFlags::EXTRA_DEF_REG_ALLOC_REQ
        } else {
            OpcodeFlags::EXTRA_SRC_REG_ALLOC_REQ
        };
        operand.flags.set(RegFlags::RENAMABLE, !flags.contains(pinned));
        (operand.reg, operand.sub) = (tables.sub_reg(phys, operand.sub).unwrap_or(phys).into(), SubReg::NONE);
        *code.function.operand_mut(id) = (*operand).into();
        count += 1;
    }
    if !(implied.killed.is_empty() && implied.dead.is_empty() && implied.defined.is_empty()) {
        add_implied(code, inst, implied);
    }
    count
}

fn add_implied(code: &mut LiveFunction, inst: Inst, implied: Implied) {
    let (tables, mut operands) = (code.function.tables(), Operands::from_slice(code.function.operands(inst)));
    let keeps_implicit = code.function.insts[inst].is_inline_asm();
    for (regs, flag) in [(implied.killed, RegFlags::KILLED), (implied.dead, RegFlags::DEAD | RegFlags::DEF)] {
        regs.into_iter().rev().for_each(|reg| flag_whole(tables, &mut operands, reg, flag, keeps_implicit));
    }
    for reg in implied.defined.into_iter().rev() {
        let mut defs =
            operands.iter().filter_map(Operand::reg).filter(|it| it.is_def()).filter_map(|it| it.reg.phys());
        if !defs.any(|def| def == reg || is_part_of(tables, reg, def)) {
            operands.push(implicit(reg, RegFlags::DEF));
        }
    }
    code.function.set_operands(inst, &operands);
}

fn speak_for_whole(
    code: &LiveFunction,
    inst: Inst,
    operand: &mut RegOperand,
    (reg, phys): (VReg, PhysReg),
    implied: &mut Implied,
) {
    let (tables, slot) = (code.function.tables(), code.slot(inst));
    if code.tracks_lanes(reg) {
        if operand.is_use() && !code.interval(reg).any_lane_live_at(tables.subreg_lanes(operand.sub), slot) {
            operand.flags |= RegFlags::UNDEF;
        } else if operand.is_def() && operand.is_undef() && !operand.is_dead() {
            implied.defined.extend(undefined_but_live_out(code, inst, operand.sub, reg, phys));
        }
        return;
    }
    let lives_through =
        |unit| code.matrix.fixed(unit).is_live_at(slot) && code.matrix.fixed(unit).is_live_at(slot.dead());
    let ends_whole = match operand.is_def() {
        true => operand.reads() || tables.units(phys).any(lives_through),
        false => operand.reads() && operand.flags.contains(RegFlags::KILLED),
    };
    implied.killed.extend(ends_whole.then_some(phys));
    if operand.is_def() {
        if operand.is_dead() { &mut implied.dead } else { &mut implied.defined }.push(phys);
    }
}

/// The parts that an `undef` def leaves undefined, and that a successor has among its live-ins all the same,
/// because another path defines them. They need a def here too, unless something else is in them.
fn undefined_but_live_out(
    code: &LiveFunction,
    inst: Inst,
    written: SubReg,
    reg: VReg,
    phys: PhysReg,
) -> Vec<PhysReg> {
    let (function, tables, slot) = (&code.function, code.function.tables(), code.slot(inst));
    let block = code.slots().block_at(slot);
    let mut lanes = LaneMask::NONE;
    for subrange in &code.interval(reg).subranges {
        let enters = |next| subrange.range.is_live_at(code.slots().block_start(next));
        if subrange.range.value_before(code.slots().block_end(block)).is_none()
            && function.successors(block).any(enters)
        {
            lanes |= subrange.lanes & !tables.subreg_lanes(written);
        }
    }
    if lanes.is_empty() {
        return Vec::new();
    }
    let taken = tables
        .units_with_lanes(phys)
        .filter(|&(unit, _)| !code.matrix.occupants_between(unit, slot, slot.reg()).is_empty());
    taken.for_each(|(_, own)| lanes &= !own);
    let parts = function.vregs[reg].class.and_then(|class| function.target.subregs_covering(class, lanes));
    parts.into_iter().flatten().filter_map(|part| tables.sub_reg(phys, part)).collect()
}

fn is_part_of(tables: &Tables, part: PhysReg, whole: PhysReg) -> bool {
    tables.sub_regs(whole).any(|(_, own)| own == part)
}

/// Says once, for all of `reg`, that it is killed or that its def is dead. Its parts then need not say so.
#[doc(alias("addRegisterKilled", "addRegisterDead"))]
fn flag_whole(tables: &Tables, operands: &mut Operands, reg: PhysReg, flags: RegFlags, keeps_implicit: bool) {
    let (is_def, flag) = (flags.contains(RegFlags::DEF), flags - RegFlags::DEF);
    let counts = |it: &RegOperand| it.is_def() == is_def && (is_def || !it.is_undef());
    let says = |it: &RegOperand, related: &dyn Fn(PhysReg) -> bool| {
        counts(it) && it.flags.contains(flag) && it.reg.phys().is_some_and(related)
    };
    let own = operands.iter_mut().filter_map(Operand::reg_mut).find(|it| counts(it) && it.reg == reg.into());
    let is_named = own.is_some();
    match own {
        Some(own) if !is_def && (own.flags.contains(flag) || own.tied.is_some()) => return,
        Some(own) => own.flags |= flag,
        None => {}
    }
    if operands.iter().filter_map(Operand::reg).any(|it| says(&it, &|wider| is_part_of(tables, reg, wider))) {
        return;
    }
    operands.retain_mut(|operand| {
        match operand.reg_mut().filter(|it| says(it, &|part| is_part_of(tables, part, reg))) {
            Some(part) => {
                part.flags -= flag;
                keeps_implicit || !part.is_implicit()
            }
            None => true,
        }
    });
    operands.extend((!is_named).then(|| implicit(reg, flags)));
}
