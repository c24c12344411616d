//! The structure of live intervals. Whether they have the right extent is the liveness check's question.

use cranelift_entity::EntityRef;

use super::{CHECK, Report};
use crate::analysis::live::{Interval, LiveIntervals, Range, Segment};
use crate::analysis::slots::{Slot, Slots};
use crate::check::passages::Passages;
use crate::check::{Finding, Severity};
use crate::mir::{Function, Inst, RegOperand, VReg, print};
use crate::tables::LaneMask;

type Verdict = Result<(), (Slot, &'static str)>;

fn require(holds: bool, slot: Slot, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err((slot, fault)) }
}

struct Code<'a> {
    function: &'a Function,
    slots: &'a Slots,
    passages: Passages,
}

pub fn verify(function: &Function, intervals: &LiveIntervals, report: &mut Report) {
    let slots = &intervals.slots;
    let code = Code { function, slots, passages: Passages::new(function) };
    let mut note = |reg: VReg, lanes: Option<LaneMask>, verdict: Verdict| {
        let Err((slot, fault)) = verdict else { return };
        report.add(Severity::Error, || {
            let range = lanes.map_or("the main range".to_owned(), |lanes| format!("subrange `{lanes}`"));
            let message = format!("{range} of `{}` {fault}, at `{slot}`", print::reg(function, reg));
            Finding::error(CHECK, message).on(reg).in_lanes(lanes).at_slot(slot).at(slots.inst_at(slot))
        });
    };
    for (reg, interval) in intervals.iter() {
        note(reg, None, code.range(reg, &interval.main, None));
        let mut taken = !function.lanes_of(reg);
        for sub in &interval.subranges {
            let start = sub.range.segments.first().map_or(Slot(0), |first| first.start);
            let verdict = require(
                sub.lanes.any() && !taken.overlaps(sub.lanes),
                start,
                "has lanes that are not its own",
            )
            .and_then(|()| code.range(reg, &sub.range, Some(sub.lanes)))
            .and_then(|()| covered(&sub.range, &interval.main));
            note(reg, Some(sub.lanes), verdict);
            taken |= sub.lanes;
        }
    }
    for inst in function.all_insts().filter(|&inst| slots.of(inst) != Slot::INVALID) {
        for def in function.reg_operands(inst).filter(|operand| operand.is_def()) {
            let Some(reg) = def.reg.vreg() else { continue };
            note(reg, None, code.def(inst, def, intervals.of(reg)));
        }
    }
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

impl Code<'_> {
    fn range(&self, reg: VReg, range: &Range, lanes: Option<LaneMask>) -> Verdict {
        let mut end = Slot(0);
        for segment in &range.segments {
            let in_order =
                end <= segment.start && segment.start < segment.end && segment.end <= self.slots.end();
            require(in_order, segment.start, "has segments out of order")?;
            end = segment.end;
        }
        for segment in &range.segments {
            let def = range.defs.get(segment.value.index()).copied().filter(|&def| def != Slot::INVALID);
            let def = def.ok_or((segment.start, "holds a value that does not exist"))?;
            let at_def = segment_at(range, def).map(|first| first.value);
            require(at_def == Some(segment.value), def, "has a value that is not live at its def")?;
            if segment.start == def && !def.is_block() {
                require(self.defines(def, reg, lanes), def, "has a value that no instruction defines")?;
            } else {
                let starts_block =
                    segment.start == self.slots.block_start(self.slots.block_at(segment.start));
                require(starts_block, segment.start, "starts a segment with no def")?;
            }
            self.entries(range, segment, def, lanes.is_none())?;
        }
        Ok(())
    }

    fn defines(&self, slot: Slot, reg: VReg, lanes: Option<LaneMask>) -> bool {
        let function = self.function;
        let parts = self.slots.inst_at(slot).into_iter().flat_map(|head| function.bundle(head));
        parts.flat_map(|inst| function.reg_operands(inst)).any(|def| {
            let written = function.tables().subreg_lanes(def.sub);
            def.is_def() && def.reg == reg.into() && lanes.is_none_or(|lanes| lanes.overlaps(written))
        })
    }

    /// Where a value enters a block, each predecessor must bring it, or else it must be a PHI value.
    fn entries(&self, range: &Range, segment: &Segment, def: Slot, is_main: bool) -> Verdict {
        let mut position = self.passages.position(self.slots.block_at(segment.start));
        while let Some(&block) = self.function.layout.get(position as usize) {
            // The edges of a passage that the segment covers all carry its value.
            let ends = self.passages.leading_from(block);
            let covered = ends.partition_point(|&end| self.slots.block_start(end) < segment.end);
            position = ends[..covered].last().map_or(position, |&end| self.passages.position(end)) + 1;
            let start = self.slots.block_start(block);
            if start >= segment.end {
                break;
            } else if start < segment.start || self.function.blocks[block].is_landing_pad {
                continue;
            }
            for &pred in self.function.predecessors(block) {
                let last = self.slots.block_end(pred).just_before();
                let is_inside = (segment.start..segment.end).contains(&last);
                match if is_inside { Some(segment) } else { segment_at(range, last) } {
                    Some(out) => require(
                        def == start || out.value == segment.value,
                        start,
                        "changes value on an edge",
                    )?,
                    None => require(!is_main, start, "enters a block, but does not leave its predecessor")?,
                }
            }
        }
        Ok(())
    }

    fn def(&self, inst: Inst, def: RegOperand, interval: &Interval) -> Verdict {
        let slot = self.slots.of(inst).reg();
        let segment = segment_at(&interval.main, slot).filter(|segment| segment.start.same_inst(slot));
        let segment = segment.ok_or((slot, "has no value for a def"))?;
        let is_only_def = || {
            self.function.reg_operands(inst).filter(|other| other.is_def() && other.reg == def.reg).count()
                == 1
        };
        let outlives = def.is_dead() && def.sub.is_none() && segment.end != slot.dead();
        require(!(outlives && is_only_def()), slot, "goes on after a `dead` def")
    }
}
