//! A jump that is too far becomes a long branch, in a block of its own.
//!
//! If the long branch has to spill its register, it lands on a restore block placed right before the
//! destination. Whatever used to fall into the destination must now jump over that block.

use super::edit::Editor;
use super::{Remedy, Restore, sections};
use crate::bug::{Bug, Bugs};
use crate::mir::{Block, Function, Text};
use crate::target::{
    Branch, Ending, FarJump, LongBranch, Scavenger, analyze_branches, falls_through, live_ins_of_successors,
};

#[doc(alias = "fixupUnconditionalBranch")]
pub(super) fn relax(edit: &mut Editor<'_>, jump: Branch, displacement: i64) -> Result<Remedy, String> {
    let (from, block) = (edit.block(), edit.add_next_block());
    // `llc` spends a number on the restore block whether or not it keeps it.
    edit.take_number();
    edit.function.blocks[block].live_ins = live_ins_of_successors(edit.function, from);
    edit.reroute(from, block, jump.to);
    edit.remove(from, jump.inst);
    if *edit.last_hot == Some(from) {
        *edit.last_hot = Some(block);
    }

    let rules = edit.rules;
    let free = Scavenger::new(edit.function, jump.to, &rules.reserved, &rules.untouched);
    let via =
        rules.hooks.long_branch(&mut edit.emitter(block), FarJump { to: jump.to, displacement }, free)?;
    edit.place(from, block);
    edit.offsets.is_long[block] = true;
    let restore = match via {
        LongBranch::Spilled(spill) => Some(place_restore(edit, block, spill.restore, jump.to)?),
        _ => None,
    };
    Ok(Remedy::Long { block, via, restore })
}

fn place_restore(edit: &mut Editor<'_>, spill: Block, block: Block, to: Block) -> Result<Restore, String> {
    edit.function.blocks[block].name = edit.function.blocks[to].name;
    let trampoline = sections::leave_cold(edit, spill, to);
    let to = trampoline.unwrap_or(to);
    let place = edit.function.place_of(to).filter(|&place| place > 0);
    let place = place.ok_or("it needs a restore block, and none can go before the entry block")?;
    let previous = edit.function.layout[place - 1];
    let previous_ending = analyze_branches(edit.function, previous);
    let (adds_jump, bug) = needs_jump(edit.function, previous, previous_ending, to, edit.rules.bugs)?;
    if adds_jump {
        edit.location = Text::EMPTY;
        edit.add_jump(previous, to);
    }
    edit.insert_block(place, block, to);
    edit.reroute(spill, block, to);
    edit.compute_live_ins(block);
    edit.place(previous, block);
    Ok(Restore { block, previous, previous_ending, adds_jump, bug, trampoline })
}

/// Whether `block` gets a jump to `next`, and the switch that changed the answer, if one did.
fn needs_jump(
    function: &Function,
    block: Block,
    ending: Ending,
    next: Block,
    bugs: Bugs,
) -> Result<(bool, Option<Bug>), String> {
    let falls = falls_through(function, block, next);
    let names_next = match ending {
        Ending::Jump(only) | Ending::Conditional(only) => only.to == next,
        Ending::ConditionalThenJump(first, second) => first.to == next || second.to == next,
        Ending::NoBranch | Ending::Unanalyzable => false,
    };
    if ending == Ending::Unanalyzable && bugs.has(Bug::FallthroughUnanalyzableFatal) {
        Err("Could not analyze terminators.".into())
    } else if !falls && names_next && bugs.has(Bug::FallthroughExplicitBranch) {
        Ok((true, Some(Bug::FallthroughExplicitBranch)))
    } else if falls && function.first_terminator(block).is_some() && bugs.has(Bug::FallthroughNoTerminators) {
        Ok((false, Some(Bug::FallthroughNoTerminators)))
    } else {
        Ok((falls, None))
    }
}
