//! The last remedy, for a register that can be neither split nor spilled: take a place, and find its
//! holders new ones, which may take places in turn. A failed attempt gives all their registers back.

use std::collections::BinaryHeap;

use lanescope_mir::mir::VReg;
use lanescope_mir::tables::PhysReg;

use super::decision::{Fate, Stage};
use super::interference::Fit;
use super::order::Order;
use super::queue::Entry;
use super::{Allocator, select};
use crate::Failure;
use crate::sorting::Sorting;

const MAX_DEPTH: usize = 5;
/// With so many holders in one unit, one is likely to be stuck.
const TOO_MANY: usize = 8;

#[derive(Default)]
pub(super) struct Search {
    /// The registers that this search has placed, which it will not move again.
    fixed: Vec<VReg>,
    /// Those that it has displaced, with where they were.
    displaced: Vec<(VReg, PhysReg)>,
    depth: usize,
}

impl Search {
    pub fn is_fixed(&self, reg: VReg) -> bool {
        self.fixed.contains(&reg)
    }
}

#[doc(alias = "tryLastChanceRecoloring")]
pub(super) fn recolour(
    allocator: &mut Allocator,
    reg: VReg,
    order: &Order<'_>,
    waiting: &mut Vec<VReg>,
    search: &mut Search,
) -> Result<Fate, Failure> {
    if search.depth == MAX_DEPTH {
        return Ok(Fate::OutOfRegisters);
    }
    search.fixed.push(reg);
    let (fixed, displaced) = (search.fixed.len(), search.displaced.len());
    for phys in order.iter() {
        let Some(holders) = movable_holders(allocator, reg, phys, search) else { continue };
        let mut left_over = Vec::new();
        search.depth += 1;
        // The notes are about this register, not about those that it displaces.
        let notes = allocator.notes.take();
        let succeeded = displace(allocator, reg, phys, &holders, &mut left_over, search)?;
        allocator.notes = notes;
        search.depth -= 1;
        let survives = allocator.code.homes.phys(reg).is_some();
        allocator.code.unassign(reg);
        if succeeded {
            waiting.extend(left_over);
            allocator.note(|notes| notes.evicted.clone_from(&search.displaced));
            return Ok(if survives { Fate::Recoloured(phys) } else { Fate::Deferred });
        }
        waiting.extend(left_over.into_iter().filter(|reg| !holders.contains(reg)));
        search.fixed.truncate(fixed);
        let moved = search.displaced.split_off(displaced);
        moved.iter().for_each(|&(holder, _)| allocator.code.unassign(holder));
        for (holder, held) in moved {
            if !allocator.is_unused(holder) && allocator.code.homes.phys(holder).is_none() {
                allocator.code.assign(holder, held);
            }
        }
    }
    Ok(Fate::OutOfRegisters)
}

/// True if every holder found another place.
fn displace(
    allocator: &mut Allocator,
    reg: VReg,
    phys: PhysReg,
    holders: &[VReg],
    left_over: &mut Vec<VReg>,
    search: &mut Search,
) -> Result<bool, Failure> {
    let mut homeless = BinaryHeap::new();
    for &holder in holders {
        homeless.push(allocator.queue.entry(&allocator.code, holder));
        search.displaced.extend(allocator.code.homes.phys(holder).map(|held| (holder, held)));
        allocator.code.unassign(holder);
    }
    allocator.code.assign(reg, phys);
    while let Some(Entry { reg: holder, .. }) = homeless.pop() {
        let fate = select::choose(allocator, holder, left_over, search)?;
        match fate.phys() {
            Some(new) => {
                allocator.code.assign(holder, new);
                search.fixed.push(holder);
            }
            None if matches!(fate, Fate::Spilled | Fate::Rematerialised) => {}
            None => return Ok(false),
        }
    }
    Ok(true)
}

/// The registers that would have to leave `phys`, unless one plainly cannot.
fn movable_holders(allocator: &Allocator, reg: VReg, phys: PhysReg, search: &Search) -> Option<Vec<VReg>> {
    let (code, fit) = (&allocator.code, Fit::new(&allocator.code, reg));
    let has_tied_def =
        |reg| code.mentions.operands(&code.function, reg).any(|(_, it)| it.is_def() && it.tied.is_some());
    // A holder that is as far gone, and wants just the same, would meet the same trouble.
    let is_no_better_off = |holder: VReg| {
        allocator.queue.stage(holder) == Stage::Done
            && allocator.class(holder) == allocator.class(reg)
            && code.homes.phys(holder) == Some(phys)
            && (!has_tied_def(reg) || has_tied_def(holder))
    };
    let mut holders = Vec::new();
    for unit in code.function.tables().units(phys) {
        let rivals = fit.rivals(unit, TOO_MANY);
        if rivals.len() == TOO_MANY
            || rivals.iter().any(|&rival| search.is_fixed(rival) || is_no_better_off(rival))
        {
            return None;
        }
        holders.extend(rivals);
    }
    holders.order();
    holders.dedup();
    (!fit.is_barred(phys)).then_some(holders)
}
