//! The structure of live intervals, and their agreement with the operands. A range that is longer than
//! it need be can pass: that is the liveness check's question.

mod edges;
mod operands;
mod segments;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{CHECK, Report};
use crate::analysis::live::{Interval, LiveIntervals, Range, Segment};
use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Function, Inst, RegOperand, VReg, print};
use crate::passages::Passages;
use crate::tables::LaneMask;
use crate::{Finding, Severity};

/// Whether a range holds, or else where it does not and why.
type Verdict = Result<(), (Slot, &'static str)>;

fn require(holds: bool, slot: Slot, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err((slot, fault)) }
}

struct Code<'a> {
    function: &'a Function,
    slots: &'a Slots,
    passages: Passages,
}

/// The main range of a register, or one of its subranges.
#[derive(Clone, Copy)]
struct Subject<'a> {
    reg: VReg,
    lanes: Option<LaneMask>,
    range: &'a Range,
    interval: &'a Interval,
    /// The register's operands in layout order. One inside a bundle has the slot of its head.
    operands: &'a [Mention],
}

#[derive(Clone, Copy)]
struct Mention {
    slot: Slot,
    inst: Inst,
    position: usize,
    operand: RegOperand,
}

/// If `are_all` is false, a register with no interval is one that a dump does not list.
pub fn verify(function: &Function, intervals: &LiveIntervals, are_all: bool, report: &mut Report) {
    let slots = &intervals.slots;
    let code = Code { function, slots, passages: Passages::new(function) };
    for (reg, operands) in mentions(function, slots).iter().filter(|(_, operands)| !operands.is_empty()) {
        let interval = intervals.of(reg);
        if !are_all && interval.main.is_empty() && !interval.has_subranges() {
            continue;
        }
        let mut note = |lanes: Option<LaneMask>, verdict: Verdict| {
            let Err((slot, fault)) = verdict else { return };
            report.add(Severity::Error, || {
                let range = lanes.map_or("the main range".to_owned(), |lanes| format!("subrange `{lanes}`"));
                let message = format!("{range} of `{}` {fault}, at `{slot}`", print::reg(function, reg));
                // Where the slot's own instruction is gone, the one before it on the register stands in.
                let earlier =
                    operands.iter().rfind(|mention| mention.slot <= slot).map(|mention| mention.inst);
                let finding = Finding::error(CHECK, message).on(reg).in_lanes(lanes).at_slot(slot);
                finding.at(slots.inst_at(slot).or(earlier))
            });
        };
        let main = Subject { reg, lanes: None, range: &interval.main, interval, operands };
        note(None, code.range(main).and_then(|()| code.connected(main)));
        let mut taken = !function.lanes_of(reg);
        for sub in &interval.subranges {
            let start = sub.range.segments.first().map_or(operands[0].slot, |first| first.start);
            let verdict = require(
                sub.lanes.any() && !taken.overlaps(sub.lanes),
                start,
                "has lanes that are not its own",
            )
            .and_then(|()| require(!sub.range.is_empty(), start, "is empty"))
            .and_then(|()| covered(&sub.range, &interval.main))
            .and_then(|()| code.range(Subject { lanes: Some(sub.lanes), range: &sub.range, ..main }));
            note(Some(sub.lanes), verdict);
            taken |= sub.lanes;
        }
        note(None, code.lanes_at_reads(main));
    }
}

fn mentions(function: &Function, slots: &Slots) -> SecondaryMap<VReg, Vec<Mention>> {
    let mut mentions = SecondaryMap::<VReg, Vec<Mention>>::new();
    let heads = function.all_insts().filter(|&inst| !function.insts[inst].inside_bundle);
    for (head, slot) in heads.map(|head| (head, slots.of(head))).filter(|&(_, slot)| slot != Slot::INVALID) {
        for inst in function.bundle(head).filter(|&inst| !function.insts[inst].is_debug()) {
            for (position, operand) in function.operands(inst).iter().enumerate() {
                if let Some((operand, reg)) = operand.reg().and_then(|own| Some((own, own.reg.vreg()?))) {
                    mentions[reg].push(Mention { slot, inst, position, operand });
                }
            }
        }
    }
    mentions
}

fn segment_at(range: &Range, slot: Slot) -> Option<&Segment> {
    let position = range.segments.partition_point(|segment| segment.end <= slot);
    range.segments.get(position).filter(|segment| segment.start <= slot)
}

fn covered(sub: &Range, main: &Range) -> Verdict {
    for segment in &sub.segments {
        let mut slot = segment.start;
        while slot < segment.end {
            slot = segment_at(main, slot).ok_or((slot, "is live where the main range is not"))?.end;
        }
    }
    Ok(())
}

impl<'a> Subject<'a> {
    /// The operands of the instruction at `slot`.
    fn operands_at(self, slot: Slot) -> &'a [Mention] {
        let rest = &self.operands[self.operands.partition_point(|mention| mention.slot < slot.base())..];
        &rest[..rest.partition_point(|mention| mention.slot.same_inst(slot))]
    }

    fn has_some_of(self, lanes: LaneMask) -> bool {
        self.lanes.is_none_or(|own| own.overlaps(lanes))
    }
}

impl Code<'_> {
    fn range(&self, subject: Subject<'_>) -> Verdict {
        self.segments(subject)?;
        self.operands(subject)?;
        if self.function.header.is_cut() { Ok(()) } else { self.edges(subject) }
    }

    fn lanes(&self, operand: RegOperand) -> LaneMask {
        self.function.tables().subreg_lanes(operand.sub)
    }

    /// Values that never flow into each other belong in separate registers. Textbooks use a name again freely.
    fn connected(&self, Subject { range, .. }: Subject<'_>) -> Verdict {
        if self.function.target.is_plain() {
            return Ok(());
        }
        let mut neighbours = vec![Vec::new(); range.defs.len()];
        for (value, def) in range.live_defs() {
            let predecessors = self.function.predecessors(self.slots.block_at(def)).iter();
            let exits = predecessors.filter(|_| def.is_block()).map(|&pred| self.slots.block_end(pred));
            for slot in exits.chain(Some(def).filter(|def| !def.is_block())) {
                if let Some(earlier) = segment_at(range, slot.just_before()) {
                    neighbours[value.index()].push(earlier.value);
                    neighbours[earlier.value.index()].push(value);
                }
            }
        }
        let mut is_reached = vec![false; range.defs.len()];
        let mut work: Vec<_> = range.segments.first().map(|first| first.value).into_iter().collect();
        while let Some(value) = work.pop() {
            is_reached[value.index()] = true;
            work.append(&mut neighbours[value.index()]);
        }
        let apart = range.segments.iter().find(|segment| !is_reached[segment.value.index()]);
        apart.map_or(Ok(()), |apart| Err((apart.start, "has a value that is not connected to its first")))
    }
}
