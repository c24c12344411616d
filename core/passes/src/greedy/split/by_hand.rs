//! A split that the user asks for: the register gets a new name from one instruction on, in the rest of that
//! block and in the blocks that can only be reached through it. Where those end, a copy hands the value back.

use lanescope_analysis::live::LiveFunction;
use lanescope_analysis::slots::Slot;
use lanescope_mir::mir::{Block, Inst, VReg, print};

use super::analysis::{Analysis, BlockUses};
use super::borders::{self, Crossing};
use super::editor::{Editor, Mode};
use super::enlist;
use crate::Failure;
use crate::greedy::Allocator;
use crate::greedy::decision::{Cut, Fate, Stage};
use crate::greedy::setting::Setting;
use crate::sorting::Sorting;

/// Reads `[FUNCTION:]%REG@SLOT,...`. Returns the splits of this function and round, the first last.
pub fn parse(text: &str, code: &LiveFunction, setting: &Setting) -> Result<Vec<(VReg, Inst)>, Failure> {
    let (function, mut splits) = (&code.function, Vec::new());
    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let refuse = |cause: &str| Failure::new(format!("-split={item}: {cause}"));
        let (owner, rest) = item.rsplit_once(':').unwrap_or((&function.header.name, item));
        if owner != function.header.name {
            continue;
        }
        let parts = rest.split_once('@');
        let parts = parts.and_then(|(name, slot)| {
            Some((name, Slot(slot.trim_end_matches(['B', 'e', 'r', 'd']).parse().ok()?)))
        });
        let (name, slot) = parts.ok_or_else(|| refuse("expected a register and a slot, as in `%5@48`"))?;
        let reg =
            function.reg_finder()(&format!("%{}", name.trim_start_matches('%'))).and_then(|reg| reg.vreg());
        if reg.is_some_and(|reg| !setting.allocates(function, reg)) {
            continue;
        }
        let reg = reg.filter(|&reg| !code.interval(reg).main.is_empty());
        let reg = reg.ok_or_else(|| refuse("no such register is live when allocation starts"))?;
        let inst = code
            .inst_at(slot)
            .filter(|&inst| code.slot(inst) == slot)
            .ok_or_else(|| refuse("no instruction has that slot"))?;
        if !code.interval(reg).main.is_live_at(slot) {
            return Err(refuse("the register is not live before that instruction").at(Some(inst)));
        }
        splits.push((reg, inst));
    }
    splits.order_by_key(|&(reg, inst)| std::cmp::Reverse((code.slot(inst), reg)));
    splits.dedup();
    Ok(splits)
}

/// The part of `original` that has its value before `inst`, where earlier splits have left one.
pub fn holder(allocator: &Allocator, original: VReg, inst: Inst) -> Option<VReg> {
    let code = &allocator.code;
    let slot = code.function.block_of(inst).map(|_| code.slot(inst))?;
    let holds =
        |&reg: &VReg| code.homes.original(reg) == original && code.interval(reg).main.is_live_at(slot);
    code.function.vregs.keys().find(holds)
}

pub fn split(
    allocator: &mut Allocator,
    reg: VReg,
    inst: Inst,
    waiting: &mut Vec<VReg>,
) -> Result<Fate, Failure> {
    let (code, bundles) = (&allocator.code, &allocator.setting.bundles);
    let (analysis, home) = (Analysis::new(allocator, reg), code.slots().block_at(code.slot(inst)));
    let first_place = allocator.spills.first_place(code, home, Some(reg)).before;
    let at = code.slot(inst).max(first_place.map_or(Slot::INVALID, |first| code.slot(first)));
    if !code.interval(reg).main.is_live_at(at) {
        let message = format!(
            "`{}` cannot be copied before the exec mask is restored",
            print::reg(&code.function, reg)
        );
        return Err(Failure::new(message).at(Some(inst)));
    }
    let is_below = |block: Block| code.dominators().dominates(home.as_u32(), block.as_u32());
    let is_inside =
        |bundle| bundles.blocks(bundle).iter().all(|&block| is_below(block)) && bundles.of(home)[0] != bundle;
    let crossings = |block: Block, is_live: [bool; 2]| {
        [0, 1].map(|side| {
            (is_live[side] && is_inside(bundles.of(block)[side])).then_some(Crossing { part: 1, clash: None })
        })
    };
    let passage = |&block: &Block| BlockUses {
        block,
        first: at,
        last: at,
        is_live_in: true,
        is_live_out: true,
        has_def: false,
    };
    let lives = analysis
        .blocks
        .iter()
        .map(|&uses| (uses, true))
        .chain(analysis.through.iter().map(|block| (passage(block), false)));
    let lives: Vec<_> = lives
        .map(|(uses, has_uses)| {
            let is_cut = uses.block == home
                && (uses.is_live_in || uses.first < at)
                && (uses.is_live_out || at < uses.last);
            (uses.pinned(code), crossings(uses.block, [uses.is_live_in, uses.is_live_out]), has_uses, is_cut)
        })
        .collect();

    let at = code.pin(at);
    let mut editor = Editor::new(allocator, reg, Mode::Partition);
    let part = editor.new_part();
    for (uses, crossings, has_uses, is_cut) in lives {
        match crossings {
            [_, exit] if is_cut => {
                let from = editor.enter_before(part, editor.earlier(at, editor.last_place(home)))?;
                let uses = BlockUses { last: editor.later(uses.last, at), ..uses };
                let to = if exit.is_some() {
                    editor.bottom(home)
                } else {
                    borders::hand_back(&mut editor, part, uses)?
                };
                editor.cover(part, from, to);
            }
            [Some(entry), None] if has_uses => borders::leave_register(&mut editor, uses, entry)?,
            [None, Some(exit)] if has_uses => borders::enter_register(&mut editor, uses, exit)?,
            _ => borders::pass_through(&mut editor, uses.block, crossings)?,
        }
    }
    let parts = editor.finish()?;
    enlist(allocator, parts, waiting, |_, _, _| Stage::New);
    Ok(Fate::Split(Cut::ByHand))
}
