//! Basic block sections. The linker may put them anywhere, so no short branch goes from one to another.
//!
//! Cold code is kept out of the hot blocks: what a branch into or out of the cold section needs goes behind
//! the last block that is not cold.

use super::Remedy;
use super::edit::Editor;
use super::offsets::Origin;
use crate::mir::{Block, Function, Text};
use crate::target::{Branch, Reach, is_cold};

pub(super) fn last_hot_block(function: &Function) -> Option<Block> {
    function.layout.iter().copied().rfind(|&block| !is_cold(function, block))
}

/// Sends a conditional branch into the cold section through a trampoline, if it can reach one. It keeps its
/// condition, so that the hot way still falls through.
pub(super) fn enter_cold(
    edit: &mut Editor<'_>,
    far: Branch,
    otherwise: Option<Block>,
    reach: Reach,
) -> Option<Remedy> {
    let block = edit.block();
    let enters = is_cold(edit.function, far.to) && !is_cold(edit.function, block);
    let last_hot = edit.last_hot.filter(|_| enters)?;
    // LLVM asks before it has placed the trampoline, and so measures to offset 0.
    if !reach.contains(edit.offsets.displacement_from(Origin::of(edit.function, far.inst, last_hot), 0)) {
        edit.take_number();
        return None;
    }
    let trampoline = add_trampoline(edit, last_hot, block, far.to);
    edit.function.blocks[trampoline].name = edit.function.blocks[block].name;
    edit.compute_live_ins(trampoline);
    let same = (edit.function.opcode(far.inst), edit.function.operands(far.inst).into());
    edit.remove_branches(block);
    edit.add_conditional(block, same, trampoline);
    otherwise.into_iter().for_each(|other| edit.add_jump(block, other));
    Some(Remedy::Trampoline { block: trampoline })
}

/// For a spill in `from` that leaves the cold section: a trampoline to `to`, before which the restore block
/// can go. As in LLVM, it has no live-ins.
pub(super) fn leave_cold(edit: &mut Editor<'_>, from: Block, to: Block) -> Option<Block> {
    let last_hot = edit.last_hot.filter(|_| is_cold(edit.function, from) && !is_cold(edit.function, to))?;
    edit.location = Text::EMPTY;
    Some(add_trampoline(edit, last_hot, from, to))
}

fn add_trampoline(edit: &mut Editor<'_>, last_hot: Block, from: Block, to: Block) -> Block {
    let trampoline = edit.add_block_after(last_hot);
    edit.add_jump(trampoline, to);
    edit.reroute(from, trampoline, to);
    edit.place(last_hot, trampoline);
    *edit.last_hot = Some(trampoline);
    trampoline
}
