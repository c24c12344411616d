//! Why the two ends of a copy got different registers, from the code before and after the rewriter.

use super::{Reasons, Sentence, describe, is_call, named};
use crate::analysis::live::{LiveIntervals, Range};
use crate::mir::{Block, Function, Inst, LiveIn, RegOperand, VReg, effects, print};
use crate::tables::{LaneMask, Opcode, PhysReg};
use crate::target::reserved_regs;

/// One end of the copy, and the register that would have made the copy needless.
struct Wish {
    reg: VReg,
    operand: RegOperand,
    wanted: PhysReg,
}

impl Reasons<'_> {
    /// Empty unless the pass after `before` gives the copy the last of its physical registers.
    pub(super) fn why_ends_differ(&self, before: usize, copy: Inst) -> Vec<Sentence> {
        let (old, new) = (self.history.function(before), self.history.function(before + 1));
        let ends = |function: &Function| {
            let mut operands = function.reg_operands(copy);
            Some([operands.next()?, operands.next()?])
        };
        let homes = ends(new).and_then(|[to, from]| Some([to.reg.phys()?, from.reg.phys()?]));
        let Some((ends, homes)) = ends(old).zip(homes).filter(|(_, [to, from])| to != from) else {
            return Vec::new();
        };
        let wish = |end: usize| {
            Some(Wish { reg: ends[end].reg.vreg()?, operand: ends[end], wanted: homes[1 - end] })
        };
        let wishes: Vec<Wish> = [0, 1].into_iter().filter_map(wish).collect();
        let said = |text: String| vec![Sentence::Text(text)];
        if let Some(text) = self.why_impossible(before, &wishes) {
            return said(text);
        }
        let Some(live) = self.intervals(before) else { return Vec::new() };
        let mut sentences = Vec::new();
        let obstacles: Vec<_> = wishes.iter().map(|wish| obstacle(old, new, live, copy, wish)).collect();
        for (wish, obstacle) in wishes.iter().zip(&obstacles) {
            let (name, wanted) = (named(old, wish.reg), named(old, wish.wanted));
            sentences.push(Sentence::Text(match obstacle {
                Some(obstacle) => format!("{name} cannot have {wanted} while it is live: {obstacle}."),
                None if wish.operand.sub.is_some() => {
                    format!("{name} is placed as a whole, and not for this part alone.")
                }
                None => {
                    format!("{name} could have {wanted} in the finished code, but was placed otherwise in its turn.")
                }
            }));
        }
        if obstacles.contains(&None) {
            let turns = wishes.iter().filter_map(|wish| self.last_turn(before, copy, wish));
            sentences.extend(turns.max().map(Sentence::Decision));
        }
        sentences
    }

    /// If no allocation could have made the ends equal.
    fn why_impossible(&self, state: usize, wishes: &[Wish]) -> Option<String> {
        let function = self.history.function(state);
        let tables = function.tables();
        let why = |wish: &Wish| {
            let class = function.vregs[wish.reg].class?;
            let fits = match wish.operand.sub {
                sub if sub.is_some() => tables.matching_super_reg(wish.wanted, sub, class).is_some(),
                _ => tables.class_contains(class, wish.wanted),
            };
            let (name, wanted, class) =
                (named(function, wish.reg), named(function, wish.wanted), print::class(function, wish.reg));
            if self.reserved[state].get_or_init(|| reserved_regs(function)).contains(wish.wanted) {
                Some(format!("{wanted} is reserved, so the allocator cannot give it to {name}."))
            } else if !fits && wish.operand.sub.is_some() {
                let sub = tables.subreg_name(wish.operand.sub);
                Some(format!("No register of {name}'s class `{class}` has {wanted} as its `{sub}`."))
            } else {
                (!fits).then(|| {
                    format!("{wanted} is not in {name}'s class `{class}`, so this is a real transfer.")
                })
            }
        };
        wishes.iter().map(why).collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    /// The step of our allocator that placed this end, if its round and the rewriting were those of the compile.
    fn last_turn(&self, before: usize, copy: Inst, wish: &Wish) -> Option<usize> {
        let states = &self.history.states;
        let round = states[..=before]
            .iter()
            .rev()
            .find_map(|state| state.ours)
            .filter(|it| it.assigns_registers())?;
        states[before + 1].ours?;
        // Our run has numbers of its own for the registers that it made.
        let position = self.history.function(before).reg_operands(copy).position(|it| it == wish.operand)?;
        let ours = round.output()?.machine().filter(|ours| ours.has_inst(copy))?;
        let reg = ours.reg_operands(copy).nth(position)?.reg;
        round
            .steps
            .clone()
            .rfind(|&step| self.history.timeline.summary_of(step).is_some_and(|it| it.regs[0] == reg))
    }
}

/// What else has the wanted register while the wish's own is live. `new` is `old` with physical registers.
fn obstacle(old: &Function, new: &Function, live: &LiveIntervals, copy: Inst, wish: &Wish) -> Option<String> {
    let (tables, interval) = (old.tables(), live.of(wish.reg));
    let lanes =
        if wish.operand.sub.is_some() { tables.subreg_lanes(wish.operand.sub) } else { LaneMask::ALL };
    let mut ranges: Vec<&Range> = interval.subranges_over(lanes).map(|it| &it.range).collect();
    ranges.extend(ranges.is_empty().then_some(&interval.main));
    let segments = || ranges.iter().flat_map(|range| &range.segments);
    let insts = || {
        let within = segments()
            .flat_map(|it| live.slots.insts_between(it.start.base(), it.end).map(move |at| (it, at)));
        within.filter(|&(_, (_, inst))| inst != copy && new.has_inst(inst))
    };
    let overlaps =
        |operand: RegOperand| operand.reg.phys().is_some_and(|reg| tables.regs_overlap(reg, wish.wanted));
    // A def at the end of a segment, or a read at its start, shares the instruction and not the time.
    let writes = |inst| new.bundle(inst).any(|part| effects::writes(new, part, wish.wanted));
    // Another copy of the value itself would go too, and so is no obstacle.
    let is_own_copy =
        |inst| old.opcode(inst) == Opcode::COPY && old.reg_operands(inst).any(|it| it.reg == wish.reg.into());
    let is_real = |inst| new.opcode(inst) != Opcode::KILL && !is_own_copy(inst);
    let writer = insts().find(|&(it, (slot, inst))| {
        slot.reg() > it.start && slot.reg() < it.end && is_real(inst) && writes(inst)
    });
    if let Some((_, (_, inst))) = writer {
        return Some(format!(
            "{} {} that register",
            describe(new, inst),
            if is_call(new, inst) { "clobbers" } else { "writes" }
        ));
    }
    let reads = |inst| {
        new.bundle(inst)
            .flat_map(|part| new.reg_operands(part))
            .any(|it| it.is_use() && it.reads() && overlaps(it))
    };
    let reader = |inst| format!("{} needs what that register holds", describe(new, inst));
    if let Some((_, (_, inst))) = insts().find(|&(it, (slot, inst))| slot.reg() > it.start && reads(inst)) {
        return Some(reader(inst));
    }
    // A value that nothing touches during a segment is still live at its end.
    segments().find_map(|segment| {
        let block = live.slots.block_at(segment.end.just_before());
        let rest = live.slots.insts_between(segment.end.base(), live.slots.block_end(block));
        match rest.map(|(_, inst)| inst).find(|&inst| new.has_inst(inst) && (reads(inst) || writes(inst))) {
            Some(inst) => (inst != copy && reads(inst)).then(|| reader(inst)),
            None => {
                let has_it = |live_in: &LiveIn| tables.regs_overlap(live_in.reg, wish.wanted);
                let is_entered =
                    |&next: &Block| new.blocks.get(next).is_some_and(|it| it.live_ins.iter().any(has_it));
                // Later passes number the blocks afresh, so the block is not named.
                old.successors(block)
                    .find(is_entered)
                    .map(|_| "a later block needs what that register holds".to_owned())
            }
        }
    })
}
