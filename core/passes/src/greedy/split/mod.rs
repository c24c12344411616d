//! Live range splitting: cuts a register into parts that are joined by copies, and that can go to different
//! places. Each way of choosing the cuts has a file; the `editor` makes them.

mod analysis;
mod back_copies;
mod borders;
mod bundles;
pub(super) mod by_hand;
mod editor;
mod instructions;
mod local;
mod placement;
mod region;
mod region_cost;
mod taken;

pub(super) use analysis::last_insertion_point;
pub(super) use bundles::Bundles;
use lanescope_mir::mir::VReg;
pub(super) use region::{around_hint, to_spare_callee_saved};
pub(super) use region_cost::Workspace;

use super::Allocator;
use super::decision::{Cut, Fate, Stage};
use super::order::Order;
use crate::Failure;
use analysis::Analysis;
use editor::{Editor, Mode, Parts};

type Outcome = Result<Option<Fate>, Failure>;

/// `None` if no cut would help.
#[doc(alias = "trySplit")]
pub(super) fn any_way(
    allocator: &mut Allocator,
    reg: VReg,
    order: &Order<'_>,
    waiting: &mut Vec<VReg>,
) -> Outcome {
    if allocator.code.interval(reg).main.is_empty() {
        return Ok(None);
    }
    let analysis = Analysis::new(allocator, reg);
    if allocator.code.live.is_local(reg) {
        return match local::split(allocator, &analysis, order, waiting)? {
            None => instructions::split(allocator, &analysis, waiting),
            done => Ok(done),
        };
    }
    if allocator.queue.stage(reg) < Stage::Split2
        && let Some(fate) = region::split(allocator, &analysis, order, waiting)?
    {
        return Ok(Some(fate));
    }
    around_each_block(allocator, &analysis, waiting)
}

/// Whether spill code in every block that uses `reg` is cheaper than saving one more register.
pub(super) fn spilling_beats_saving(allocator: &Allocator, reg: VReg) -> bool {
    Analysis::new(allocator, reg).spill_cost(&allocator.setting) < allocator.setting.callee_saved_cost
}

#[doc(alias = "tryBlockSplit")]
fn around_each_block(allocator: &mut Allocator, analysis: &Analysis, waiting: &mut Vec<VReg>) -> Outcome {
    let chosen = analysis.blocks.iter().filter(|uses| analysis.is_worth_isolating(allocator, uses));
    let chosen: Vec<_> = chosen.map(|uses| uses.pinned(&allocator.code)).collect();
    if chosen.is_empty() {
        return Ok(None);
    }
    let mut editor = Editor::new(allocator, analysis.reg, Mode::Speed);
    chosen.into_iter().try_for_each(|uses| borders::isolate(&mut editor, uses))?;
    let parts = editor.finish()?;
    enlist(
        allocator,
        parts,
        waiting,
        |_, part, _| if part == editor::REST { Stage::Spill } else { Stage::New },
    );
    Ok(Some(Fate::Split(Cut::Blocks)))
}

/// Gives each new register its stage, which may depend on the part that it is, and lets it wait.
fn enlist(
    allocator: &mut Allocator,
    parts: Parts,
    waiting: &mut Vec<VReg>,
    stage: impl Fn(&Allocator, usize, VReg) -> Stage,
) {
    for (reg, part) in parts {
        let stage = stage(allocator, part, reg);
        allocator.queue.set_stage_if_new(reg, stage);
        waiting.push(reg);
    }
}
