//! Which instructions are moves, spills and reloads, and which pass made each so.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::states::pass_states;
use crate::mir::{Function, Inst, Suffix, print};
use crate::tables::Opcode;
use crate::timeline::{Stage, Timeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    Move,
    Spill,
    Reload,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveCounts {
    pub moves: usize,
    pub spills: usize,
    pub reloads: usize,
}

pub(super) struct MachineState<'a> {
    pub step: usize,
    pub pass: String,
    pub function: &'a Function,
    /// Our run of the pass, if its decisions are the compile's.
    pub ours: Option<&'a Stage>,
}

/// The states of a compile in which its code changed.
pub(super) struct History<'a> {
    pub timeline: &'a Timeline,
    pub states: Vec<MachineState<'a>>,
    /// The position of the state whose copies are the moves: the one in which they are expanded, or else the last.
    pub last: usize,
    /// A dump does not say which stack objects are spill slots. They are those that allocation adds.
    first_spill_slot: u32,
}

pub(super) fn is_allocator(pass: &str) -> bool {
    ["greedy", "Greedy", "regallocfast", "Fast Register", "regallocbasic"]
        .iter()
        .any(|it| pass.starts_with(it))
}

impl<'a> History<'a> {
    /// `None` if there is no machine code.
    pub fn of(timeline: &'a Timeline) -> Option<History<'a>> {
        let (mut states, mut end, mut first_spill_slot) = (Vec::<MachineState>::new(), usize::MAX, None);
        for state in pass_states(timeline) {
            let (Some(function), pass) = (state.state.machine(), state.pass()) else { continue };
            if let Some(before) = states.last() {
                if pass == "postrapseudos" || pass.starts_with("Post-RA pseudo") {
                    end = end.min(state.step);
                } else if is_allocator(&pass) && first_spill_slot.is_none() {
                    let ids = before.function.header.stack_objects().map(|object| object.id + 1);
                    first_spill_slot = Some(ids.max().unwrap_or(0));
                }
            }
            if state.is_changed || state.ours.is_some() {
                states.push(MachineState { step: state.step, pass, function, ours: state.ours });
            }
        }
        let first_spill_slot = first_spill_slot.unwrap_or(u32::MAX);
        let last = states.iter().rposition(|state| state.step < end)?;
        Some(History { timeline, states, last, first_spill_slot })
    }

    pub fn function(&self, state: usize) -> &'a Function {
        self.states[state].function
    }

    /// `None` also if the state does not have `inst`.
    pub fn kind(&self, state: usize, inst: Inst) -> Option<MoveKind> {
        let function = Some(self.function(state)).filter(|function| function.has_inst(inst))?;
        match print::opcode(function, inst) {
            _ if function.opcode(inst) == Opcode::COPY => Some(MoveKind::Move),
            "BUNDLE" => None,
            // AMDGPU spills to lanes and to accumulators without touching memory.
            "SI_SPILL_S32_TO_VGPR" => Some(MoveKind::Spill),
            "SI_RESTORE_S32_FROM_VGPR" => Some(MoveKind::Reload),
            opcode if opcode.starts_with("V_ACCVGPR_") => {
                let (state, inst) = self.earlier(state, inst)?;
                self.kind(state, inst).filter(|&kind| kind != MoveKind::Move)
            }
            _ => self.spill_slot(function, inst).map(|(kind, _)| kind),
        }
    }

    /// A store to a spill slot if `inst` has one, or else a load from one.
    pub fn spill_slot(&self, function: &Function, inst: Inst) -> Option<(MoveKind, u32)> {
        let memory = Suffix::of(function, inst).memory;
        let accesses = [
            (" into %stack.", MoveKind::Spill),
            (" on %stack.", MoveKind::Spill),
            (" from %stack.", MoveKind::Reload),
        ];
        accesses.into_iter().find_map(|(words, kind)| {
            let mut slots = memory
                .split(words)
                .skip(1)
                .filter_map(|rest| rest[..rest.find(|it: char| !it.is_ascii_digit())?].parse::<u32>().ok());
            let is_spill_slot = |&id: &u32| match function.header.dump {
                Some(_) => id >= self.first_spill_slot,
                None => function.header.stack_objects().any(|it| it.id == id && it.is_spill_slot),
            };
            Some((kind, slots.find(is_spill_slot)?))
        })
    }

    /// `inst` in the state before, or else what it was duplicated from or is a part of.
    pub fn earlier(&self, state: usize, inst: Inst) -> Option<(usize, Inst)> {
        let state = state.checked_sub(1)?;
        let mut candidates = std::iter::once(inst).chain(self.timeline.parent_of(inst));
        Some((state, candidates.find(|&inst| self.function(state).has_inst(inst))?))
    }

    /// The first state in which `inst` is of the kind that it has in `state`, and its id there.
    pub fn origin(&self, state: usize, inst: Inst) -> (usize, Inst) {
        let kind = self.kind(state, inst);
        let earlier = |&(state, inst): &(usize, Inst)| {
            self.earlier(state, inst).filter(|&(state, inst)| self.kind(state, inst) == kind)
        };
        std::iter::successors(Some((state, inst)), earlier).last().unwrap_or((state, inst))
    }

    pub fn moves(&self) -> impl Iterator<Item = (Inst, MoveKind)> {
        self.function(self.last).all_insts().filter_map(|inst| Some((inst, self.kind(self.last, inst)?)))
    }
}

impl MoveCounts {
    pub(super) fn of(history: &History<'_>) -> MoveCounts {
        let mut counts = MoveCounts::default();
        for (_, kind) in history.moves() {
            *match kind {
                MoveKind::Move => &mut counts.moves,
                MoveKind::Spill => &mut counts.spills,
                MoveKind::Reload => &mut counts.reloads,
            } += 1;
        }
        counts
    }
}

/// Of a finished timeline.
pub fn count_moves(timeline: &Timeline) -> MoveCounts {
    History::of(timeline).as_ref().map(MoveCounts::of).unwrap_or_default()
}

impl fmt::Display for MoveKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            MoveKind::Move => "move",
            MoveKind::Spill => "spill",
            MoveKind::Reload => "reload",
        })
    }
}

/// Such as `3 moves, 1 spill, 0 reloads`.
impl fmt::Display for MoveCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts =
            [(self.moves, MoveKind::Move), (self.spills, MoveKind::Spill), (self.reloads, MoveKind::Reload)];
        f.write_str(
            &counts
                .map(|(count, kind)| format!("{count} {kind}{}", if count == 1 { "" } else { "s" }))
                .join(", "),
        )
    }
}
