//! Chooses which source of a commutable instruction its result overwrites.
//!
//! A source that dies beats one that does not. Beyond that a swap is considered only if the other source
//! has its last read here, and then the first of these that tells the two apart decides:
//!
//! 1. the physical register that the result is headed for;
//! 2. not having been read since its def;
//! 3. being a copy of the result, around a loop;
//! 4. the target's wish;
//! 5. the later def, whose range is shorter.

use std::iter::successors;

use super::ties::Tie;
use super::{Attempt, Preference, TwoAddress, as_copy, overlap};
use crate::analysis::live_variables::kills;
use crate::edit::reg_at;
use crate::mir::{Inst, Reg};
use crate::tables::Opcode;
use crate::target::{commute_with, feeds_address_sum};
use crate::{Failure, PassOption};

pub const MAX_LOOP_COPIES: PassOption = PassOption {
    name: "dataflow-edge-limit",
    default: "3",
    help: "Copies that may lie between a result and the source that it feeds around a loop",
};

/// What the instructions passed so far have done with a register.
struct History {
    /// The depth of its latest def; 0 if it enters the block.
    defined_at: u32,
    is_shared: bool,
}

impl TwoAddress {
    /// Whether the value in `reg` dies at `inst`. If it is a copy, so must the original have died at the
    /// copy, since the coalescer will join the two. A physical original is taken to die if `is_hopeful`.
    #[doc(alias = "isKilled")]
    pub(super) fn value_dies(&self, inst: Inst, reg: Reg, is_hopeful: bool) -> bool {
        let function = &self.editor.function;
        let original = |&(_, reg): &(Inst, Reg)| {
            let def = self.editor.only_def(reg)?;
            Some((def, as_copy(function, def)?.1))
        };
        successors(Some((inst, reg)), original).take(function.vregs.len() + 1).all(|(reader, reg)| {
            kills(function, reader, reg)
                || reg.phys().is_some() && (is_hopeful || self.physical_reads.get(&reg) == Some(&1))
        })
    }

    /// Offers the tie to each other source in turn, and says whether one took it.
    #[doc(alias = "tryInstructionCommute", alias = "isProfitableToCommute")]
    pub(super) fn choose_source(
        &mut self,
        inst: Inst,
        tie: Tie,
        attempts: &mut Vec<Attempt>,
    ) -> Result<bool, Failure> {
        let desc = self.editor.function.desc(inst);
        let result = reg_at(&self.editor.function, inst, tie.def)?.reg;
        let mut source = reg_at(&self.editor.function, inst, tie.source)?.reg;
        let (mut source_dies, mut has_swapped) = (self.value_dies(inst, source, true), false);
        for partner in usize::from(desc.def_count)..desc.operand_count.into() {
            let Some(commuted) = commute_with(&self.editor.function, inst, tie.source, partner) else {
                continue;
            };
            let other = reg_at(&self.editor.function, inst, partner)?.reg;
            let other_dies = self.value_dies(inst, other, false);
            let (swapped, preference) = match other_dies && !source_dies {
                true => (true, Preference::Dies),
                false => self.compare(inst, result, source, other),
            };
            attempts.push(Attempt::Commute { source, other, swapped, preference });
            if swapped {
                self.editor.rewrite(inst, commuted.opcode, &commuted.operands);
                if let Some(home) = self.hints.comes_from(other) {
                    self.hints.takes_over(result, home);
                }
                (source, source_dies, has_swapped) = (other, other_dies, true);
            }
        }
        Ok(has_swapped)
    }

    /// Whether `other` is the better one to overwrite, and by which rule.
    fn compare(&mut self, inst: Inst, result: Reg, source: Reg, other: Reg) -> (bool, Preference) {
        let function = &self.editor.function;
        if !kills(function, inst, other) {
            return (false, Preference::OtherLivesOn);
        }
        // The right physical register is better than none, and none is better than a wrong one.
        let goal = self.hints.goes_to(result);
        let [their_fit, our_fit] = [other, source].map(|reg| match self.hints.comes_from(reg) {
            Some(home) => goal.map(|goal| if overlap(function, home, goal) { 1 } else { -1 }),
            None => Some(0),
        });
        let by_register = their_fit
            .zip(our_fit)
            .filter(|(theirs, ours)| theirs != ours)
            .map(|(theirs, ours)| theirs > ours);
        let (theirs, ours) = (self.history(other), self.history(source));
        let closes_loop = |reg| self.is_copy_of(reg, result, inst);
        let is_address =
            |reg| self.editor.only_def(reg).is_some_and(|def| feeds_address_sum(function, def, inst));
        let first_of = |yes: (bool, bool), no: (bool, bool)| [yes, no].iter().find(|it| it.0).map(|it| it.1);
        let is_younger = ours.defined_at != 0 && theirs.defined_at > ours.defined_at;
        let rules = [
            (by_register, Preference::PhysicalRegister),
            (first_of((theirs.is_shared, false), (ours.is_shared, true)), Preference::OtherIsShared),
            (first_of((closes_loop(other), true), (closes_loop(source), false)), Preference::ClosesLoop),
            (first_of((is_address(source), true), (is_address(other), false)), Preference::OtherIsAddress),
            (is_younger.then_some(true), Preference::Younger),
        ];
        rules
            .into_iter()
            .find_map(|(swaps, rule)| Some((swaps?, rule)))
            .unwrap_or((false, Preference::Neither))
    }

    fn history(&self, reg: Reg) -> History {
        let depth = |inst| self.hints.depths.get(inst);
        let defined_at = self.editor.defs(reg).filter_map(depth).max().unwrap_or(0);
        let first_read = reg.vreg().and_then(|reg| self.hints.first_reads.get(reg));
        History {
            defined_at,
            is_shared: first_read.is_some_and(|at| defined_at < at && at < self.hints.depth),
        }
    }

    /// Whether a few copies in the block of `near` lead from `original` to `reg`.
    #[doc(alias = "isRevCopyChain")]
    fn is_copy_of(&self, reg: Reg, original: Reg, near: Inst) -> bool {
        let function = &self.editor.function;
        let copied_from = |&reg: &Reg| {
            let mut defs =
                self.editor.defs(reg).filter(|&def| function.block_of(def) == function.block_of(near));
            let def = defs
                .next()
                .filter(|&def| function.opcode(def) == Opcode::COPY && defs.all(|it| it == def))?;
            Some(as_copy(function, def)?.1)
        };
        successors(Some(reg), copied_from)
            .skip(1)
            .take(self.max_loop_copies.min(function.vregs.len()))
            .any(|reg| reg == original)
    }
}
