//! What the keys do in the register file, and the picture in words.

use super::allocation::split_for;
use super::columns::Column;
use super::grid::Grid;
use crate::canvas::counted;
use crate::listing::Row;
use crate::mir::VReg;
use crate::pass::greedy::{Fate, Turn};
use crate::{Action, Scene, Selection};

/// What became of the step's register, and then who had to leave.
pub fn outcome(grid: &Grid<'_>, turn: &Turn) -> Vec<String> {
    let state = grid.after;
    let fate = match (turn.fate, state.code.homes.stack_slot(turn.reg)) {
        (fate, _) if let Some(phys) = fate.phys() => format!("→ {}", state.short_name(phys)),
        (Fate::Spilled, Some(slot)) => format!("→ %stack.{}", slot.id),
        (Fate::OutOfRegisters, _) => "finds no register".to_owned(),
        (fate, _) => format!("is {}", fate.outcome().name),
    };
    let evicted: Vec<String> = turn.notes.evicted.iter().map(|&(reg, _)| state.name(reg)).collect();
    let evicted = (!evicted.is_empty()).then(|| format!("evicts {}", evicted.join(", ")));
    [format!("{} {fate}", state.name(turn.reg))].into_iter().chain(evicted).collect()
}

/// The register that a split aims at, or the hint that was missed. Its column may be far from the one in view.
pub fn other_candidate(grid: &Grid<'_>, turn: &Turn) -> Option<String> {
    let candidates = &turn.standing.candidates;
    let free = candidates.iter().find(|(_, blocker)| blocker.is_none()).map(|&(phys, _)| phys);
    let (word, phys) = match turn.fate {
        _ if let Some(phys) = split_for(turn) => ("for", phys),
        Fate::Assigned(phys) if free != Some(phys) => ("not", free?),
        Fate::Assigned(_) => ("not its hint", candidates[..turn.standing.hinted].first()?.0),
        _ => return None,
    };
    Some(format!("{word} {}", grid.after.short_name(phys)))
}

pub fn summary(grid: &Grid<'_>) -> String {
    let columns = &grid.columns.all;
    let registers = columns.iter().filter(|column| matches!(column, Column::Register(_))).count();
    let step = grid.subject.turn().map(|turn| format!(" {}.", outcome(grid, turn).join(", and ")));
    format!(
        "Register file of {}: {}, {}.{}",
        grid.after.code.function.header.name,
        counted(registers, "register"),
        counted(columns.len() - registers, "stack slot"),
        step.unwrap_or_default()
    )
}

/// Comma and full stop visit the virtual registers that have a place in `row`, from left to right.
pub fn add(scene: &mut Scene, grid: &Grid<'_>, row: Option<Row>) {
    let (state, selection) = (grid.shown, grid.subject.request.selection);
    let mut tenants: Vec<VReg> = Vec::new();
    if let Some(slot) = row.and_then(|row| row.slot(state.code.slots())) {
        for column in &grid.columns.all {
            let &Column::Register(phys) = column else { continue };
            let units = grid.tables().units(phys);
            for held in units.flat_map(|unit| state.code.matrix.occupants_between(unit, slot, slot.dead())) {
                tenants.extend((!tenants.contains(&held.reg)).then_some(held.reg));
            }
        }
    }
    let at = tenants.iter().position(|&reg| grid.is_selected(reg));
    for (key, to) in [(",", at.map_or(0, |at| at.saturating_sub(1))), (".", at.map_or(0, |at| at + 1))] {
        if let Some(&reg) = tenants.get(to) {
            let choice = Selection { reg: Some(reg.into()), lanes: None, ..selection };
            scene.command(key, "", Action::Select(choice));
        }
    }
    let selected = selection.reg.and_then(|reg| reg.vreg());
    if let Some(reg) = selected.filter(|&reg| state.code.function.vregs.is_valid(reg)) {
        scene.description += &format!(" {}.", state.title(reg));
    }
}
