//! Gives a register of its own to each group of lanes and values that has nothing to do with the rest.
//!
//! ```text
//! undef %0.sub0 = LOAD          undef %0.sub0 = LOAD
//! %0.sub1 = LOAD          =>    undef %1.sub1 = LOAD
//! USE %0.sub0, %0.sub1          USE %0.sub0, %1.sub1
//! ```
//!
//! The coalescer leaves such registers, and the allocator would have to find room for all their lanes at
//! once. A step takes one register apart, and keeps the intervals true.

use super::{
    Code, CodeRef, Detail, Failure, Needs, Outcome, Pass, PassKind, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary,
};
use crate::analysis::live::{LiveFunction, LiveIntervals, Range, Segment};
use crate::analysis::slots::Slot;
use crate::edit::write;
use crate::mir::{Block, Inst, RegFlags, VReg, print};
use crate::phi::handover_place;
use crate::sorting::Sorting;
use crate::tables::{LaneMask, Opcode, SubReg};

pub const KIND: PassKind = PassKind {
    name: "rename-independent-subregs",
    aliases: &[],
    title: "Renaming independent subregisters",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::Intervals,
    proof: Proof::Values,
    picture: Picture::Lanes,
    options: &[],
    start,
};

pub struct Decision {
    /// The first is the register that was taken apart.
    pub parts: Vec<VReg>,
    /// The `IMPLICIT_DEF`s for paths on which a part had no def.
    pub made: Vec<Inst>,
}

#[derive(Clone)]
#[doc(alias = "RenameIndependentSubregs")]
struct Renaming {
    code: LiveFunction,
    /// The next one is last.
    pending: Vec<VReg>,
}

fn start(code: Code, settings: &Settings) -> Started {
    let code = crate::live_edit::input::prepare(code, settings.bugs, |_, _| None)?;
    let mut pending: Vec<VReg> = code.function.vregs.keys().collect();
    pending.retain(|&reg| code.interval(reg).subranges.len() > 1 && code.interval(reg).main.defs.len() > 1);
    pending.order_by_key(|&reg| std::cmp::Reverse(code.function.vreg_rank(reg)));
    Ok(Box::new(Renaming { code, pending }))
}

impl Renaming {
    fn has_live_lane(&self, reg: VReg, slot: Slot) -> bool {
        self.code.interval(reg).subranges.iter().any(|sub| sub.range.is_live_at(slot))
    }

    /// Where values meet, a path that brought only other parts' lanes now brings nothing.
    fn define_on_every_path(&mut self, reg: VReg, made: &mut Vec<Inst>) {
        let defs = self.code.interval(reg).subranges.iter().flat_map(|sub| sub.range.live_defs());
        let joins: Vec<Block> =
            defs.filter(|(_, def)| def.is_block()).map(|(_, def)| self.code.slots().block_at(def)).collect();
        for join in joins {
            for from in self.code.function.predecessors(join).to_vec() {
                if !self.has_live_lane(reg, self.code.slots().block_end(from).just_before()) {
                    made.push(self.define_for_edge(reg, from, join));
                }
            }
        }
    }

    /// Defines just the lanes that have subranges if one subregister holds those, and otherwise all.
    fn define_for_edge(&mut self, reg: VReg, from: Block, to: Block) -> Inst {
        let code = &mut self.code;
        let place = handover_place(&code.function, from, to, reg.into());
        let live = code.interval(reg).subranges.iter().fold(LaneMask::NONE, |all, sub| all | sub.lanes);
        let (target, class) = (&code.function.target, code.function.vregs[reg].class);
        let fits =
            |&sub: &SubReg| class.is_some_and(|class| target.subclass_with_subreg(class, sub) == Some(class));
        let (sub, unread) = match class.and_then(|class| target.subreg_with_lanes(class, live)).filter(fits) {
            Some(sub) => (sub, LaneMask::NONE),
            None => (SubReg::NONE, code.function.lanes_of(reg) & !live),
        };
        let inst = code.function.new_inst(Opcode::IMPLICIT_DEF, &[write(reg, sub, true).into()]);
        let start = code.insert(inst, from, place.before).reg();
        let end = code.slots().block_end(from);
        let interval = code.interval_mut(reg);
        for sub in &mut interval.subranges {
            let value = sub.range.new_value(start);
            sub.range.add(Segment { start, end, value });
        }
        if unread.any() {
            let mut dead = Range::default();
            dead.define(start);
            interval.add_subrange(unread, dead);
        }
        inst
    }

    /// A def of some lanes may no longer have other lanes to keep, before it or after it.
    fn flag_partial_defs(&mut self, reg: VReg) {
        for mention in self.code.mentions.of(reg).to_vec() {
            let (operand, slot) = (mention.operand(&self.code.function), self.code.slot(mention.inst));
            for (flag, slot) in [(RegFlags::UNDEF, slot), (RegFlags::DEAD, slot.dead())] {
                if operand.is_def() && operand.sub.is_some() && !self.has_live_lane(reg, slot) {
                    mention.set_flag(&mut self.code.function, flag, true);
                }
            }
        }
    }

    fn complete(&mut self, reg: VReg, made: &mut Vec<Inst>) -> Result<(), Failure> {
        self.define_on_every_path(reg, made);
        self.flag_partial_defs(reg);
        self.code.rebuild_main_range(reg).map_err(|unreached| {
            let name = print::reg(&self.code.function, reg);
            Failure::new(format!("after renaming, no def of `{name}` reaches its read at {}", unreached.slot))
                .at(self.code.inst_at(unreached.slot))
        })?;
        self.code.shrink(reg, &mut Vec::new());
        Ok(())
    }
}

impl Pass for Renaming {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        while let Some(reg) = self.pending.pop() {
            let (parts, mut made) = (self.code.split_lane_components(reg), Vec::new());
            let [_, second, ..] = parts[..] else { continue };
            parts.iter().try_for_each(|&part| self.complete(part, &mut made))?;
            let outcome = &Outcome { name: "renamed", changes_code: true };
            return Ok(Some(Step {
                summary: Summary { outcome, inst: None, block: None, regs: [reg.into(), second.into()] },
                decision: (detail == Detail::Full)
                    .then_some(super::Decision::Renamed(Decision { parts, made })),
            }));
        }
        Ok(None)
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.code.function)
    }

    fn intervals(&self) -> Option<&LiveIntervals> {
        Some(&self.code.live)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn hand_over(self: Box<Self>) -> Code {
        Code::Live(Box::new(self.code))
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.code.function))
    }
}
