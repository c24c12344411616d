//! The calls of a function, and the registers that each leaves alone.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::live::Range;
use crate::mir::{Function, Operand, OtherKind};
use crate::slots::{Renumbering, Slot, Slots};
use crate::tables::{Bits, OpcodeFlags, PhysReg};

#[derive(Clone, Default)]
pub struct RegMasks {
    /// In order, each with its mask's place in `preserved`.
    slots: Vec<(Slot, usize)>,
    preserved: Arc<Vec<Vec<u32>>>,
    /// How many of those are used.
    kinds: usize,
}

/// The distinct masks that a range is live across.
#[derive(Clone, Default)]
pub struct Crossed(SmallVec<[usize; 2]>);

impl Crossed {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl RegMasks {
    pub fn new(function: &Function, slots: &Slots) -> RegMasks {
        // The first preserves nothing.
        let (mut names, mut found) = (vec![""], Vec::new());
        for &block in &function.layout {
            let data = &function.blocks[block];
            if function.text(data.attributes).contains("ehfunclet-entry") {
                found.push((slots.block_start(block), 0));
            }
            for inst in function.block_insts(block) {
                for operand in function.operands(inst) {
                    let &Operand::Other(OtherKind::RegMask, name) = operand else { continue };
                    let known = names.iter().position(|&known| known == function.text(name));
                    found.push((slots.of(inst).reg(), known.unwrap_or(names.len())));
                    names.extend(known.is_none().then(|| function.text(name)));
                }
            }
            // A return that has successors leaves a funclet.
            let last = function.last_inst(block).filter(|_| !data.successors.is_empty());
            if let Some(last) = last.filter(|&last| function.has_flag(last, OpcodeFlags::RETURN)) {
                found.push((slots.of(last).reg(), 0));
            }
        }
        RegMasks {
            kinds: names.len() - usize::from(found.iter().all(|&(_, mask)| mask != 0)),
            slots: found,
            preserved: Arc::new(names.into_iter().map(|name| words_of(function, name)).collect()),
        }
    }

    fn clobbers(&self, mask: usize, reg: PhysReg) -> bool {
        !Bits(&self.preserved[mask]).has(reg.index())
    }

    pub fn all_preserve(&self, reg: PhysReg) -> bool {
        self.slots.iter().all(|&(_, mask)| !self.clobbers(mask, reg))
    }

    fn between(&self, start: Slot, end: Slot) -> &[(Slot, usize)] {
        let rest = &self.slots[self.slots.partition_point(|&(slot, _)| slot < start)..];
        &rest[..rest.partition_point(|&(slot, _)| slot < end)]
    }

    pub fn crossed_by(&self, range: &Range) -> Crossed {
        let mut crossed = Crossed::default();
        for &(_, mask) in range.segments.iter().flat_map(|segment| self.between(segment.start, segment.end)) {
            if !crossed.0.contains(&mask) {
                crossed.0.push(mask);
                if crossed.0.len() == self.kinds {
                    break;
                }
            }
        }
        crossed
    }

    pub fn any_clobbers(&self, crossed: &Crossed, reg: PhysReg) -> bool {
        crossed.0.iter().any(|&mask| self.clobbers(mask, reg))
    }

    /// The masks from `start` up to `end`; with a register, those that clobber it.
    pub fn slots_between(
        &self,
        start: Slot,
        end: Slot,
        reg: Option<PhysReg>,
    ) -> impl DoubleEndedIterator<Item = Slot> {
        let counts = move |&&(_, mask): &&(Slot, usize)| reg.is_none_or(|reg| self.clobbers(mask, reg));
        self.between(start, end).iter().filter(counts).map(|&(slot, _)| slot)
    }

    /// True if a mask is in that span.
    pub fn follow(&mut self, moved: &Renumbering, first: Slot, last: Slot) -> bool {
        let [start, end] =
            [first, Slot(last.0 + 1)].map(|bound| self.slots.partition_point(|&(slot, _)| slot < bound));
        self.slots[start..end].iter_mut().for_each(|(slot, _)| moved.apply(slot));
        start < end
    }
}

/// A mask is named, or lists its registers as `CustomRegMask($a,$b)`.
fn words_of(function: &Function, mask: &str) -> Vec<u32> {
    let tables = function.tables();
    tables.find_reg_mask(mask).map(<[u32]>::to_vec).unwrap_or_else(|| {
        let mut words = vec![0; tables.reg_count().div_ceil(32)];
        let listed = mask.split(['(', ',', ')', '$', ' ']).filter_map(|name| tables.find_reg(name));
        listed.for_each(|reg| words[reg.index() / 32] |= 1 << (reg.index() % 32));
        words
    })
}
