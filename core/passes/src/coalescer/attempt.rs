//! One attempt on one copy: the join, and then each other way to be rid of it.

use super::decision::{Fate, Obstacle, Refusal, Technique, Trace};
use super::join::{self, Unjoined};
use super::pair::{Move, Pair, Pairing, PhysPair};
use super::{
    Coalescer, commute, copy_back, hoist, identity, remat, reserved, rewrite, trim, undef_copy, veto,
};
use crate::Failure;
use crate::analysis::live::LiveFunction;
use crate::live_edit::dead_code;
use crate::mir::Inst;

/// The techniques for a whole copy between virtual registers, in the order in which they are tried.
type Fallback = fn(&mut LiveFunction, Inst, &Pair) -> Result<Fate, Obstacle>;
const FALLBACKS: [(Technique, Fallback); 3] = [
    (Technique::CopyBack, copy_back::apply),
    (Technique::Commute, commute::apply),
    (Technique::Hoist, hoist::apply),
];

impl Coalescer {
    #[doc(alias = "joinCopy")]
    pub(super) fn attempt(&mut self, copy: Inst, ends: Move, trace: &mut Trace) -> Result<Fate, Failure> {
        match Pairing::of(&self.code.function, ends) {
            Ok(Pairing::Virtual(pair)) => self.attempt_virtual(copy, ends, pair, trace),
            Ok(Pairing::Physical(pair)) => self.attempt_physical(copy, ends, pair, trace),
            Err(mismatch) => Ok(refuse_for_good(Refusal::Mismatch(mismatch), trace)),
        }
    }

    fn attempt_physical(
        &mut self,
        copy: Inst,
        ends: Move,
        pair: PhysPair,
        trace: &mut Trace,
    ) -> Result<Fate, Failure> {
        trace.note(|notes| notes.pairing = Some(Pairing::Physical(pair)));
        let admitted = reserved::admits(&self.code, &self.regs, pair);
        let Err(refusal) = admitted.and_then(|()| reserved::join(&mut self.code, &self.regs, copy, pair))
        else {
            return Ok(Fate::JoinedReserved);
        };
        trace.note(|notes| notes.refusal = Some(refusal));
        // If the source is itself a copy, a later join may uncover a def that can be repeated.
        Ok(self.rematerialise(copy, ends, Pairing::Physical(pair), trace)?.unwrap_or_else(|obstacle| {
            Fate::Refused { retry: admitted.is_ok() || matches!(obstacle, Obstacle::DefIsCopy(_)) }
        }))
    }

    fn attempt_virtual(
        &mut self,
        copy: Inst,
        ends: Move,
        mut pair: Pair,
        trace: &mut Trace,
    ) -> Result<Fate, Failure> {
        let size = |side: usize| self.code.interval(pair.sides[side].reg).main.segments.len();
        if !pair.is_partial && size(1) > size(0) {
            pair = pair.flipped();
        }
        trace.note(|notes| notes.pairing = Some(Pairing::Virtual(pair)));
        if let Some(fate) = self.settle_without_join(copy, ends, &pair, trace)? {
            return Ok(fate);
        }
        let refusal = match pair.sides.iter().find(|side| !self.cut_off.admits(&self.code, side.reg)) {
            Some(side) => Refusal::TooLarge(side.reg),
            None => match self.join(&pair, trace) {
                Ok(()) => return Ok(Fate::Joined),
                Err(Unjoined::Refused(conflict)) => Refusal::Conflict(conflict),
                Err(Unjoined::Subrange(conflict)) => {
                    return Err(self.subrange_failure(conflict, &pair, ends, copy));
                }
            },
        };
        trace.note(|notes| notes.refusal = Some(refusal));
        if let Ok(fate) = self.rematerialise(copy, ends, Pairing::Virtual(pair), trace)? {
            return Ok(fate);
        }
        for (technique, apply) in FALLBACKS.into_iter().filter(|_| !pair.is_partial) {
            match apply(&mut self.code, copy, &pair) {
                Ok(fate) => return Ok(fate),
                Err(obstacle) => trace.note(|notes| notes.tried.push((technique, obstacle))),
            }
        }
        Ok(Fate::Refused { retry: true })
    }

    /// Copies that must stay, and copies that do nothing.
    fn settle_without_join(
        &mut self,
        copy: Inst,
        ends: Move,
        pair: &Pair,
        trace: &mut Trace,
    ) -> Result<Option<Fate>, Failure> {
        let (code, source, destination) = (&mut self.code, pair.source().reg, pair.destination().reg);
        if !self.regs.can_allocate(&code.function, pair.class) {
            return Ok(Some(refuse_for_good(Refusal::NothingToAllocate(pair.class), trace)));
        }
        if let Some(veto) = veto::of(code, copy, pair, &mut self.joined_weights) {
            return Ok(Some(refuse_for_good(Refusal::Veto(veto), trace)));
        }
        if code.all_defs_dead(copy) {
            dead_code::remove(code, &mut self.regs, vec![copy], &mut ())?;
            return Ok(Some(Fate::Dead));
        }
        Ok(undef_copy::remove(code, copy, ends, source, destination).or_else(|| {
            (source == destination).then(|| {
                identity::remove(code, copy, source);
                Fate::Identity
            })
        }))
    }

    fn join(&mut self, pair: &Pair, trace: &mut Trace) -> Result<(), Unjoined> {
        let (code, [kept, merged]) = (&mut self.code, pair.sides);
        let mut slack = join::intervals(code, pair, &self.debug_values, trace)?;
        code.function.vregs[kept.reg].class = Some(pair.class);
        if self.regs.is_narrowed(&code.function, pair.class) {
            self.narrowed.insert(kept.reg);
        }
        if kept.sub.is_some() {
            rewrite::rename(code, kept.reg, kept.reg, kept.sub, &mut slack);
        }
        rewrite::rename(code, merged.reg, kept.reg, merged.sub, &mut slack);
        let has_slack_lanes = code.interval(kept.reg).subranges_over(slack.lanes).next().is_some();
        if has_slack_lanes || slack.main || self.late_updates.is_pending(merged.reg) {
            trim::register(code, kept.reg);
        }
        Ok(())
    }

    fn rematerialise(
        &mut self,
        copy: Inst,
        ends: Move,
        pairing: Pairing,
        trace: &mut Trace,
    ) -> Result<Result<Fate, Obstacle>, Failure> {
        match remat::apply(&mut self.code, &self.regs, copy, ends, pairing) {
            Ok((fate, source)) => {
                self.late_updates.lost_a_use(&mut self.code, &mut self.regs, source).map(|()| Ok(fate))
            }
            Err(obstacle) => {
                trace.note(|notes| notes.tried.push((Technique::Rematerialise, obstacle)));
                Ok(Err(obstacle))
            }
        }
    }
}

fn refuse_for_good(refusal: Refusal, trace: &mut Trace) -> Fate {
    trace.note(|notes| notes.refusal = Some(refusal));
    Fate::Refused { retry: false }
}
