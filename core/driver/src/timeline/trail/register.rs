//! Follows a register: into the one that it is joined to, into the parts that it is split into, and into
//! the operands that name its physical register in the end.

use rustc_hash::FxHashSet;

use super::Watch;
use crate::mir::{Function, Inst, Reg, RegFlags, RegOperand, VReg};
use crate::pass::coalescer::Fate;
use crate::pass::{Pass, Summary};
use crate::tables::{PhysReg, RegClass};

/// A register that a huge function names everywhere would take quadratic time. After this many looks at an
/// instruction, only the log is read, which still has each decision on the register and each join.
const MOST_LOOKS: usize = 40_000_000;

pub struct Watched {
    phys: Option<PhysReg>,
    vregs: Vec<VReg>,
    is_followed: FxHashSet<VReg>,
    /// The rest is as it was before the step.
    mentions: Vec<Mention>,
    places: Vec<Place>,
    inst_count: usize,
    vreg_count: usize,
    looks: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Mention {
    inst: Inst,
    position: usize,
    operand: RegOperand,
}

type Place = (Option<RegClass>, Option<PhysReg>);

impl Mention {
    /// `None` if the instruction is erased, or has no register there.
    fn at(function: &Function, inst: Inst, position: usize) -> Option<Mention> {
        function.insts.get(inst)?.block()?;
        let mut operand = function.operands(inst).get(position)?.reg()?;
        // Passes drop these by the hundred.
        operand.flags -= RegFlags::KILLED;
        Some(Mention { inst, position, operand })
    }

    fn now(self, function: &Function) -> Option<Mention> {
        Mention::at(function, self.inst, self.position)
    }
}

impl Watched {
    pub fn new(reg: Reg) -> Watched {
        let (vregs, is_followed, mentions, places) = Default::default();
        let phys = reg.phys();
        let mut watched =
            Watched { phys, vregs, is_followed, mentions, places, inst_count: 0, vreg_count: 0, looks: 0 };
        watched.follow(reg);
        watched
    }

    fn follow(&mut self, reg: Reg) {
        self.vregs.extend(reg.vreg().filter(|&reg| self.is_followed.insert(reg)));
    }

    fn is(&self, function: &Function, reg: Reg) -> bool {
        let overlaps = |(own, other): (PhysReg, PhysReg)| {
            usize::from(own.0) < function.tables().reg_count() && function.tables().regs_overlap(own, other)
        };
        reg.vreg().is_some_and(|reg| self.is_followed.contains(&reg))
            || self.phys.zip(reg.phys()).is_some_and(overlaps)
    }

    /// In the instructions with ids from `first` on.
    fn mentions_from(&self, function: &Function, first: usize) -> Vec<Mention> {
        let insts = (first..function.insts.len()).map(|id| Inst::from_u32(id as u32));
        let operands = insts.filter(|&inst| !function.insts[inst].is_debug()).flat_map(|inst| {
            (0..function.operands(inst).len()).filter_map(move |at| Mention::at(function, inst, at))
        });
        operands.filter(|mention| self.is(function, mention.operand.reg)).collect()
    }

    fn places(&self, function: &Function, pass: &dyn Pass) -> Vec<Place> {
        let place = |&reg: &VReg| {
            Some((function.vregs.get(reg)?.class, pass.allocation().and_then(|code| code.homes.phys(reg))))
        };
        self.vregs.iter().filter_map(place).collect()
    }

    /// What stands in an operand of ours is ours too if it is new, as a part of a split is, or if nothing
    /// names ours any more.
    fn follow_heirs(&mut self, function: &Function) {
        let now: Vec<Reg> =
            self.mentions.iter().filter_map(|old| Some(old.now(function)?.operand.reg)).collect();
        let is_gone = self.mentions_from(function, 0).is_empty();
        let (old_count, is_virtual) = (self.vreg_count, self.phys.is_none());
        let is_heir = |reg: VReg| is_virtual && (is_gone || reg.as_u32() as usize >= old_count);
        now.into_iter().filter(|reg| reg.vreg().is_some_and(is_heir)).for_each(|reg| self.follow(reg));
    }
}

impl Watch for Watched {
    fn start(&mut self, pass: &dyn Pass) {
        let Some(function) = pass.code().machine() else { return };
        let rewritten = self.mentions.iter().filter_map(|old| old.now(function));
        let rewritten = rewritten.filter(|now| self.phys.is_none() && now.operand.reg.phys().is_some());
        self.mentions = rewritten.chain(self.mentions_from(function, 0)).collect();
        self.places = self.places(function, pass);
        (self.inst_count, self.vreg_count) = (function.insts.len(), function.vregs.len());
        self.looks += self.inst_count;
    }

    fn is_touched(&mut self, step: &Summary, pass: &dyn Pass) -> bool {
        let Some(function) = pass.code().machine() else { return false };
        let is_named = step.regs.iter().any(|&reg| self.is(function, reg));
        let is_joined = is_named && step.outcome == Fate::Joined.outcome() && self.phys.is_none();
        if is_joined {
            step.regs.into_iter().for_each(|reg| self.follow(reg));
        }
        if self.looks > MOST_LOOKS {
            return is_named;
        }
        self.looks += self.mentions.len() + self.vregs.len();
        // The rewriter's first step, or a dump of a log, may name it anywhere.
        let is_sweeping = step.inst.is_none() && step.regs[0] == Reg::NONE && step.outcome.changes_code;
        let named = || self.mentions.iter().filter(|old| self.is(function, old.operand.reg)).count();
        let is_changed = self.mentions.iter().any(|&old| old.now(function) != Some(old))
            || !self.mentions_from(function, self.inst_count).is_empty()
            || self.places != self.places(function, pass)
            || is_sweeping && self.mentions_from(function, 0).len() != named();
        // A step on a virtual register has an instruction only as a place to look at.
        let is_on_mention = step.regs.iter().all(|reg| reg.vreg().is_none())
            && self.mentions.iter().any(|mention| Some(mention.inst) == step.inst);
        if is_changed || is_named && step.outcome.changes_code {
            self.follow_heirs(function);
            self.start(pass);
        }
        (self.inst_count, self.vreg_count) = (function.insts.len(), function.vregs.len());
        is_named || is_changed || is_on_mention
    }
}
