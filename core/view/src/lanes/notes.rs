//! Words to draw on the lanes: the verdicts of a step, and where a dump differs from its code or one
//! run from another.

use crate::analysis::slots::Slot;
use crate::explain::{Line, Tone};
use crate::mir::VReg;
use crate::paste::{Difference, Mismatch};
use crate::sheet::Side;
use crate::tables::LaneMask;

pub struct Note<'a> {
    pub reg: VReg,
    /// `None` for the main range.
    pub lanes: Option<LaneMask>,
    pub slot: Slot,
    /// Set if the note is about a stretch, not a point.
    pub end: Option<Slot>,
    /// Empty for a place that is only pointed at.
    pub word: &'a str,
    pub tone: Tone,
    pub text: &'a str,
}

impl<'a> Note<'a> {
    pub fn of_line(line: &'a Line, before: Side<'_>) -> Option<Note<'a>> {
        let mark = &line.mark;
        let of_inst = || Some(before.live.slots.of(mark.inst?)).filter(|&slot| slot != Slot::INVALID);
        Some(Note {
            reg: mark.reg?.vreg()?,
            lanes: mark.lanes,
            slot: mark.slot.or_else(of_inst)?,
            end: None,
            word: mark.label.as_deref().unwrap_or_default(),
            tone: line.tone,
            text: &line.text,
        })
    }

    pub fn of_rival(difference: Difference) -> Note<'a> {
        let (word, text) = match difference.kind {
            Mismatch::Extra => ("+", "Live in this run, but not in the other."),
            Mismatch::Missing => ("−", "Live in the other run, but not in this one."),
            Mismatch::OtherValue => ("≠", "The other run has another value here."),
        };
        Note { word, text, ..Note::of_difference(difference) }
    }

    pub fn of_difference(Difference { reg, lanes, start, end, kind }: Difference) -> Note<'a> {
        let (word, text) = match kind {
            Mismatch::Extra => ("extra", "Live in the dump, but the code does not need it here."),
            Mismatch::Missing => ("missing", "The code needs it here, but it is not live in the dump."),
            Mismatch::OtherValue => ("other", "The dump has another value here than the code defines."),
        };
        Note { reg, lanes, slot: start, end: Some(end), word, tone: Tone::Bad, text }
    }
}
