//! Splits a register around the region in which some physical register is free, with the copies in cold blocks.

use lanescope_analysis::frequency;
use lanescope_mir::mir::{Block, VReg};
use lanescope_mir::tables::{Opcode, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, live_block_count};
use super::borders::{self, Crossing};
use super::editor::{Editor, Mode, REST};
use super::region_cost::{Region, Survey};
use super::taken::taken;
use super::{Outcome, enlist};
use crate::greedy::decision::{Border, Cut, Fate, Holder, RegionSearch, Rival, Stage};
use crate::greedy::order::Order;
use crate::greedy::{Allocator, evict};
use crate::live_edit::remat;

/// A constant with more segments is cheaper to rematerialise than to split.
const HUGE: usize = 5000;
/// A split for a hint must cost less than so many percent of the copies that it saves.
const HINT_SHARE: u64 = 75;

#[doc(alias = "tryRegionSplit")]
pub(super) fn split(
    allocator: &mut Allocator,
    analysis: &Analysis,
    order: &Order<'_>,
    waiting: &mut Vec<VReg>,
) -> Outcome {
    if is_huge_constant(allocator, analysis.reg) {
        return Ok(None);
    }
    let mut workspace = std::mem::take(&mut allocator.workspace);
    let compact = (!analysis.through.is_empty())
        .then(|| Survey::new(allocator, analysis, &mut workspace).region(&mut workspace, None, u64::MAX));
    allocator.workspace = workspace;
    let compact = compact.and_then(Result::ok);
    let limit = if compact.is_some() { u64::MAX } else { analysis.spill_cost(&allocator.setting) };
    let best = cheapest(allocator, analysis, order.iter().collect(), limit, Rival::SpillCodeInEachBlock);
    let cut = Cut::Region(best.as_ref().and_then(|best| best.phys));
    carve(allocator, analysis, best.into_iter().chain(compact).collect(), cut, waiting)
}

/// Splits if the copies to and from `hint` cost more than those that would let the hot part have it.
#[doc(alias = "trySplitAroundHintReg")]
pub fn around_hint(allocator: &mut Allocator, reg: VReg, hint: PhysReg, waiting: &mut Vec<VReg>) -> Outcome {
    if allocator.setting.optimises_for_size || allocator.queue.stage(reg) >= Stage::Split2 {
        return Ok(None);
    }
    let limit = frequency::portion(copies_saved_by(allocator, reg, hint), HINT_SHARE, 100);
    if limit == 0 {
        return Ok(None);
    }
    let analysis = Analysis::new(allocator, reg);
    let best = cheapest(allocator, &analysis, vec![hint], limit, Rival::CopiesOfMissedHint);
    carve(allocator, &analysis, best.into_iter().collect(), Cut::ForHint(hint), waiting)
}

/// Splits if the copies are so cold that they cost less than saving one more register.
#[doc(alias = "tryAssignCSRFirstTime")]
pub fn to_spare_callee_saved(
    allocator: &mut Allocator,
    reg: VReg,
    order: &Order<'_>,
    waiting: &mut Vec<VReg>,
) -> Outcome {
    let analysis = Analysis::new(allocator, reg);
    let candidates = order.iter().filter(|&phys| !evict::is_first_callee_saved(allocator, phys)).collect();
    let limit = allocator.setting.callee_saved_cost;
    let Some(best) = cheapest(allocator, &analysis, candidates, limit, Rival::SavingAnotherRegister) else {
        return Ok(None);
    };
    let cut = Cut::ToSpareCalleeSaved(best.phys.unwrap_or_default());
    carve(allocator, &analysis, vec![best], cut, waiting)
}

fn is_huge_constant(allocator: &Allocator, reg: VReg) -> bool {
    let (code, function) = (&allocator.code, &allocator.code.function);
    let mut defs = code.mentions.operands(function, reg).filter(|(_, operand)| operand.is_def());
    code.interval(reg).main.segments.len() > HUGE
        && defs.next().is_some_and(|(def, _)| {
            defs.all(|(other, _)| other.inst == def.inst)
                && remat::can_repeat(function, &allocator.regs, def.inst)
                && function
                    .reg_operands(def.inst)
                    .all(|operand| operand.is_def() || operand.reg.vreg().is_none())
        })
}

/// How often the copies run that would vanish if `reg` had `hint`. A copy that `reg` outlives would stay.
fn copies_saved_by(allocator: &Allocator, reg: VReg, hint: PhysReg) -> u64 {
    let (code, function, tables) =
        (&allocator.code, &allocator.code.function, allocator.code.function.tables());
    let (interval, mut sum) = (code.interval(reg), 0u64);
    for (mention, own) in code.mentions.operands(function, reg) {
        let is_end = function.opcode(mention.inst) == Opcode::COPY && !own.is_implicit();
        let other = function.operands(mention.inst).get(usize::from(own.is_def())).and_then(|it| it.reg());
        let Some((other, block)) =
            other.filter(|other| is_end && other.reg != own.reg).zip(function.block_of(mention.inst))
        else {
            continue;
        };
        let (after, lanes) = (code.slot(mention.inst).reg(), tables.subreg_lanes(own.sub));
        let lives_on = match own.sub.is_some() {
            true => interval
                .subranges_over(if own.is_def() { !lanes } else { lanes })
                .any(|it| it.range.is_live_at(after)),
            false => interval.main.is_live_at(after),
        };
        let lines_up = own.sub.is_none() || other.sub.is_none() || own.sub == other.sub;
        if lines_up && !(own.reads() && lives_on) && code.homes.of(other.reg) == tables.sub_reg(hint, own.sub)
        {
            sum = sum.saturating_add(allocator.setting.frequencies.of(block));
        }
    }
    sum
}

/// The first of the cheapest regions, if it costs less than `limit`.
fn cheapest(
    allocator: &mut Allocator,
    analysis: &Analysis,
    candidates: Vec<PhysReg>,
    limit: u64,
    rival: Rival,
) -> Option<Region> {
    let mut workspace = std::mem::take(&mut allocator.workspace);
    let (survey, frequencies) =
        (Survey::new(allocator, analysis, &mut workspace), &allocator.setting.frequencies);
    let (mut best, mut offers) = (None::<Region>, Vec::new());
    for phys in candidates {
        let to_beat = best.as_ref().map_or(limit, |best| best.cost);
        let region = survey.region(&mut workspace, Some(phys), to_beat);
        if allocator.notes.is_some() {
            offers.push((
                phys,
                region.as_ref().map(|region| frequencies.per_call(region.cost)).map_err(|&cause| cause),
            ));
        }
        best = region.ok().filter(|region| region.cost < to_beat).or(best);
    }
    let limit = if limit == u64::MAX { f64::INFINITY } else { frequencies.per_call(limit) };
    allocator.workspace = workspace;
    allocator.note(|notes| notes.regions.push(RegionSearch { rival, limit, offers }));
    best
}

/// Gives each region a part. A bundle belongs to the first region that wants it.
#[doc(alias = "splitAroundRegion")]
fn carve(
    allocator: &mut Allocator,
    analysis: &Analysis,
    mut regions: Vec<Region>,
    cut: Cut,
    waiting: &mut Vec<VReg>,
) -> Outcome {
    let mut claimed = FxHashSet::default();
    regions.iter_mut().for_each(|region| region.bundles.retain(|&bundle| claimed.insert(bundle)));
    regions.retain(|region| !region.bundles.is_empty());
    if regions.is_empty() {
        return Ok(None);
    }
    let owners: FxHashMap<_, _> = regions
        .iter()
        .zip(1..)
        .flat_map(|(region, part)| region.bundles.iter().map(move |&bundle| (bundle, part)))
        .collect();
    let (code, setting) = (&allocator.code, &allocator.setting);
    let owners_of = |block: Block| setting.bundles.of(block).map(|bundle| owners.get(&bundle).copied());
    let crossings = |block: Block, is_live: [bool; 2]| {
        [0, 1].map(|side| {
            let part: usize = owners_of(block)[side].filter(|_| is_live[side])?;
            let clash =
                taken(code, regions[part - 1].phys, block).map(|span| code.pin(<[_; 2]>::from(span)[side]));
            Some(Crossing { part, clash })
        })
    };
    let users: Vec<_> = (analysis.blocks.iter())
        .map(|uses| {
            (
                uses.pinned(code),
                crossings(uses.block, [uses.is_live_in, uses.is_live_out]),
                analysis.is_worth_isolating(allocator, uses),
            )
        })
        .collect();
    let mut seen = FxHashSet::default();
    let passages = regions.iter().flat_map(|region| &region.through).filter(|&&block| seen.insert(block));
    let passages: Vec<_> = passages.map(|&block| (block, crossings(block, [true; 2]))).collect();
    let borders = allocator.notes.is_some().then(|| {
        let holder = |part: Option<usize>| {
            part.map_or(Holder::Stack, |it| regions[it - 1].phys.map_or(Holder::Compact, Holder::Register))
        };
        let lives = analysis.blocks.iter().map(|uses| (uses.block, [uses.is_live_in, uses.is_live_out]));
        let border = |(block, is_live): (Block, [bool; 2])| {
            let [entry, exit] = [0, 1].map(|side| is_live[side].then(|| holder(owners_of(block)[side])));
            Border { block, entry, exit }
        };
        lives.chain(analysis.through.iter().map(|&block| (block, [true; 2]))).map(border).collect()
    });
    allocator.note(|notes| notes.borders = borders.unwrap_or_default());

    let block_count = live_block_count(&allocator.code, analysis.reg);
    let mut editor = Editor::new(allocator, analysis.reg, Mode::Speed);
    regions.iter().for_each(|_| _ = editor.new_part());
    for (uses, crossings, is_worth_isolating) in users {
        match crossings {
            [None, None] if is_worth_isolating => borders::isolate(&mut editor, uses)?,
            [Some(entry), None] => borders::leave_register(&mut editor, uses, entry)?,
            [None, Some(exit)] => borders::enter_register(&mut editor, uses, exit)?,
            _ => borders::pass_through(&mut editor, uses.block, crossings)?,
        }
    }
    passages
        .into_iter()
        .try_for_each(|(block, crossings)| borders::pass_through(&mut editor, block, crossings))?;
    let parts = editor.finish()?;
    // A region may be split again only if it is smaller than the whole was.
    enlist(allocator, parts, waiting, |allocator, part, reg| match part {
        REST => Stage::Spill,
        _ if part <= regions.len() && live_block_count(&allocator.code, reg) >= block_count => Stage::Split2,
        _ => Stage::New,
    });
    Ok(Some(Fate::Split(cut)))
}
