//! Makes a tied instruction the last read of its source, by changing places with the one that is.
//!
//! ```text
//! %2 = SHL %0(tied), 1          %3 = MUL %0, 5
//! %3 = MUL killed %0, 5    =>   %2 = SHL killed %0(tied), 1
//! ```
//!
//! Either may move, but only a short way, only if it has no effects, and only if no value changes, no
//! other register lives longer and nothing has to wait.

use std::iter::successors;

use super::{NAME, Obstacle, TwoAddress, as_copy, overlap, overwriter};
use crate::analysis::live_variables::{kills, set_killed};
use crate::edit::Place;
use crate::mir::effects::{is_movable, loads_a_constant};
use crate::mir::{Function, Inst, Reg, RegOperand};
use crate::tables::{Opcode, OpcodeFlags};
use crate::{Failure, PassOption};

pub const ENABLED: PassOption =
    PassOption { name: "twoaddr-reschedule", default: "true", help: "Move instructions to avoid a copy" };

/// The most instructions that one may move across.
const MAX_CROSSED: usize = 11;

fn from(function: &Function, first: Option<Inst>) -> impl Iterator<Item = Inst> + Clone {
    successors(first, |&inst| function.next_inst(inst))
}

fn real(function: &Function, first: Option<Inst>) -> impl Iterator<Item = Inst> + Clone {
    from(function, first)
        .filter(|&inst| !function.insts[inst].is_debug() && !function.insts[inst].inside_bundle)
}

fn operands(function: &Function, inst: Inst) -> impl Iterator<Item = RegOperand> + Clone {
    function.reg_operands(inst).filter(|it| it.reg != Reg::NONE)
}

fn regs(function: &Function, inst: Inst, wanted: impl Fn(RegOperand) -> bool) -> Vec<Reg> {
    operands(function, inst).filter(|&it| wanted(it)).map(|it| it.reg).collect()
}

fn among(function: &Function, regs: &[Reg], reg: Reg) -> bool {
    regs.iter().any(|&other| overlap(function, other, reg))
}

fn is_copy(function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), Opcode::COPY | Opcode::SUBREG_TO_REG)
}

fn is_barrier(function: &Function, inst: Inst) -> bool {
    let flags = OpcodeFlags::UNMODELED_SIDE_EFFECTS
        | OpcodeFlags::CALL
        | OpcodeFlags::BRANCH
        | OpcodeFlags::TERMINATOR;
    let asm_flags = function.operands(inst).get(1).filter(|_| function.insts[inst].is_inline_asm());
    function.has_flag(inst, flags) || asm_flags.and_then(|it| it.imm()).is_some_and(|it| it & 1 != 0)
}

/// The first of `inst` and the debug instructions right above it, which move with it.
fn with_debug_above(function: &Function, inst: Inst) -> Inst {
    let above = |&inst: &Inst| function.prev_inst(inst).filter(|&above| function.insts[above].is_debug());
    successors(Some(inst), above).last().unwrap_or(inst)
}

/// What `inst` and the copies of its results that follow it define, and the first instruction after those.
fn with_copies_below(function: &Function, inst: Inst) -> (Vec<Reg>, Option<Inst>) {
    let mut defs = regs(function, inst, RegOperand::is_def);
    let end = real(function, function.next_inst(inst)).find(|&next| {
        let copy = as_copy(function, next).filter(|_| function.opcode(next) == Opcode::COPY);
        copy.filter(|&(_, source)| among(function, &defs, source)).map(|(to, _)| defs.push(to)).is_none()
    });
    (defs, end)
}

/// What stops `mover` from crossing `crossed`, whatever their registers.
fn blocked(
    function: &Function,
    mover: Inst,
    crossed: &[Inst],
    source: Reg,
    last_read: Inst,
) -> Option<Obstacle> {
    let reads_memory = function.has_flag(mover, OpcodeFlags::MAY_LOAD) && !loads_a_constant(function, mover);
    if is_copy(function, last_read) || overwriter(function, last_read, source).is_some() {
        Some(Obstacle::LastReadStays(last_read))
    } else if !is_movable(function, mover)
        || reads_memory
        || function.insts[mover].is_inline_asm()
        || function.bundle(mover).nth(1).is_some()
    {
        Some(Obstacle::Pinned(mover))
    } else if crossed.len() > MAX_CROSSED {
        Some(Obstacle::TooFar)
    } else {
        crossed.iter().copied().find(|&inst| is_barrier(function, inst)).map(Obstacle::Barrier)
    }
}

impl TwoAddress {
    /// The later instruction that kills `source`, if one is near enough for either to move.
    pub(super) fn last_read_nearby(&self, inst: Inst, source: Reg) -> Option<Inst> {
        let function = &self.editor.function;
        let end = (!kills(function, inst, source)).then(|| with_copies_below(function, inst).1)?;
        real(function, end).take(MAX_CROSSED).find(|&next| kills(function, next, source))
    }

    /// Moves `inst` below `last_read`, or says why not.
    #[doc(alias = "rescheduleMIBelowKill")]
    pub(super) fn sink(
        &mut self,
        inst: Inst,
        source: Reg,
        last_read: Inst,
    ) -> Result<Option<Obstacle>, Failure> {
        let function = &self.editor.function;
        let (defs, end) = with_copies_below(function, inst);
        let crossed: Vec<Inst> =
            real(function, end).take_while(|&it| it != last_read).chain([last_read]).collect();
        let uses = regs(function, inst, RegOperand::is_use);
        let conflicts = |other: Inst, it: RegOperand| {
            let feeds = among(function, &defs, it.reg);
            match it.is_def() {
                true => among(function, &uses, it.reg) || feeds && !it.is_dead(),
                false if it.reg == source => other != last_read,
                false => {
                    let ends_life = |&own: &Reg| kills(function, inst, own) || kills(function, other, it.reg);
                    feeds || uses.iter().filter(|&&own| overlap(function, own, it.reg)).any(ends_life)
                }
            }
        };
        let conflict = |&other: &Inst| {
            operands(function, other)
                .find(|&it| conflicts(other, it))
                .map(|it| Obstacle::Register(other, it.reg))
        };
        let obstacle = blocked(function, inst, &crossed, source, last_read)
            .or_else(|| crossed.iter().find_map(conflict));
        if obstacle.is_some() {
            return Ok(obstacle);
        }
        if self.latency(inst)? > 1 {
            return Ok(Some(Obstacle::Slow(inst)));
        }
        let moved = from(function, Some(with_debug_above(function, inst)))
            .take_while(|&it| Some(it) != end)
            .collect();
        self.exchange(moved, Place::after(function, last_read), inst, source, last_read);
        self.next = end;
        Ok(None)
    }

    /// Moves `last_read` above `inst`, or says why not.
    #[doc(alias = "rescheduleKillAboveMI")]
    pub(super) fn hoist(
        &mut self,
        inst: Inst,
        source: Reg,
        last_read: Inst,
    ) -> Result<Option<Obstacle>, Failure> {
        let function = &self.editor.function;
        let crossed: Vec<Inst> = real(function, Some(inst)).take_while(|&it| it != last_read).collect();
        let uses = regs(function, last_read, RegOperand::is_use);
        let ended = regs(function, last_read, |it| {
            it.is_use() && it.reg != source && kills(function, last_read, it.reg)
        });
        let results = regs(function, last_read, |it| it.is_def() && it.reg.phys().is_some() && !it.is_dead());
        // A register that it only clobbers is safe from the first instruction that sets it anew.
        let mut clobbered = regs(function, last_read, |it| it.is_def() && it.reg.phys().is_some());
        let conflict = |&other: &Inst| {
            let found = operands(function, other).find(|it| match it.is_def() {
                true => among(function, &uses, it.reg) || among(function, &results, it.reg),
                false => {
                    among(function, &clobbered, it.reg)
                        || among(function, &ended, it.reg)
                        || it.reg == source && other != inst
                }
            });
            clobbered.retain(|&reg| !operands(function, other).any(|it| it.is_def() && it.reg == reg));
            found.map(|it| Obstacle::Register(other, it.reg))
        };
        let obstacle = blocked(function, last_read, &crossed, source, last_read)
            .or_else(|| crossed.iter().find_map(conflict));
        if obstacle.is_some() {
            return Ok(obstacle);
        }
        for reg in uses {
            if let Some(def) = self.unfinished_def(inst, reg)? {
                return Ok(Some(Obstacle::Slow(def)));
            }
        }
        let moved = from(function, Some(with_debug_above(function, last_read)));
        let moved = moved.take_while(|&it| it != last_read).chain([last_read]).collect();
        self.exchange(
            moved,
            Place::before(function, with_debug_above(function, inst)),
            inst,
            source,
            last_read,
        );
        self.next = Some(last_read);
        Ok(None)
    }

    /// A def of `reg` in this block whose result is not ready at `inst`. Copies take no time.
    #[doc(alias = "isDefTooClose")]
    fn unfinished_def(&self, inst: Inst, reg: Reg) -> Result<Option<Inst>, Failure> {
        let function = &self.editor.function;
        let defs =
            self.editor.defs(reg).chain(self.physical_defs.get(&reg).into_iter().flatten().rev().copied());
        for def in
            defs.filter(|&def| function.block_of(def) == function.block_of(inst) && !is_copy(function, def))
        {
            let is_still_def = operands(function, def).any(|it| it.is_def() && it.reg == reg);
            match self.hints.depths.get(def) {
                _ if !is_still_def => {}
                Some(depth) if def != inst && self.latency(def)? <= self.hints.depth - depth => {}
                _ => return Ok(Some(def)),
            }
        }
        Ok(None)
    }

    fn latency(&self, inst: Inst) -> Result<u32, Failure> {
        let function = &self.editor.function;
        let latency = function.target.latency(function.opcode(inst));
        latency.ok_or_else(|| {
            self.editor.not_modelled("the latency that decides whether to move this instruction", NAME)
        })
    }

    fn exchange(&mut self, moved: Vec<Inst>, place: Place, inst: Inst, source: Reg, last_read: Inst) {
        let function = &mut self.editor.function;
        for &moving in &moved {
            function.remove(moving);
            function.insert(moving, place.block, place.before);
        }
        set_killed(function, last_read, source, false);
        set_killed(function, inst, source, true);
        self.hints.postpone(inst);
        self.editor.made = moved;
    }
}
