//! Why the allocator split or spilled a value, from the code before and after it.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Reasons, describe, is_call, named};
use crate::analysis::union_find::UnionFind;
use crate::compile::moves::{MoveKind, is_allocator};
use crate::compile::{Location, Locations, PARTS, RegisterFiles};
use crate::mir::{Function, Inst, VReg};

/// What one round of allocation was given, and made of it.
pub(super) struct Round {
    /// For each register after the round, the one before it that it is a part of.
    originals: Vec<Option<VReg>>,
    of_slot: FxHashMap<u32, VReg>,
    files: RegisterFiles,
    allocatable: Vec<u32>,
    /// For each file and each instruction's position, the parts of registers that virtual ones need there.
    pressure: Vec<Vec<u32>>,
}

fn vregs(function: &Function, inst: Inst) -> impl Iterator<Item = VReg> {
    function.reg_operands(inst).filter_map(|operand| operand.reg.vreg())
}

fn position(slot: crate::analysis::slots::Slot) -> usize {
    (slot.0 / crate::analysis::slots::SPACING) as usize
}

impl Reasons<'_> {
    /// The register of the round's input that `inst` spills, reloads or splits.
    fn original(&self, state: usize, inst: Inst) -> Option<(&Round, VReg)> {
        let (round, new) =
            (self.rounds[state].get_or_init(|| self.round(state)).as_ref()?, self.history.function(state));
        let original = match self.history.spill_slot(new, inst) {
            Some((_, slot)) => round.of_slot.get(&slot).copied(),
            None => vregs(new, inst).find_map(|reg| round.originals[reg.index()]),
        };
        Some((round, original?))
    }

    /// Where the source computes that register's value.
    pub fn source_of_value(&self, state: usize, inst: Inst) -> Option<Location> {
        let (_, original) =
            is_allocator(&self.history.states[state].pass).then(|| self.original(state, inst))??;
        let (old, live) = (self.history.function(state - 1), self.intervals(state - 1)?);
        let defs = live.of(original).main.live_defs().filter(|(_, def)| !def.is_block());
        defs.filter_map(|(_, def)| live.slots.inst_at(def)).find_map(|def| Locations::of(old).get(def))
    }

    /// If the allocator's decision at `step` is about a register that it split off that one.
    pub(super) fn part_in(&self, state: usize, inst: Inst, step: usize) -> Option<String> {
        let (part, (_, original)) =
            (self.history.timeline.summary_of(step)?.regs[0], self.original(state, inst)?);
        let ours = self.history.states[state].ours?.output()?.machine()?;
        let is_part = part.vreg().is_some_and(|part| part != original && ours.vregs.is_valid(part));
        is_part.then(|| format!("{} is a part of it.", named(ours, part)))
    }

    /// `inst` is spill code or the copy of a split, which the round that led to `state` made.
    pub(super) fn why_evicted(&self, state: usize, inst: Inst, kind: MoveKind) -> Option<String> {
        if self.history.states[state].pass.to_ascii_lowercase().contains("fast") {
            let text = "At `-O0` a value goes to the stack at a call, at the end of its block, and when its register is needed.";
            return (kind != MoveKind::Move).then(|| text.to_owned());
        }
        let (round, original) = self.original(state, inst)?;
        let (old, live) = (self.history.function(state - 1), self.intervals(state - 1)?);
        let source = self.source_of_value(state, inst).map(|place| format!(", from {},", place.short()));
        let (name, range) = (named(old, original) + &source.unwrap_or_default(), &live.of(original).main);
        let file = round.files.footprint(old.vregs[original].class?)?.file;
        let positions = range
            .segments
            .iter()
            .flat_map(|it| position(it.start)..position(it.end).max(position(it.start) + 1));
        let peak = positions.filter_map(|at| round.pressure[file].get(at)).max()?.div_ceil(PARTS);
        let mut calls = range.segments.iter().flat_map(|segment| {
            let insts = live.slots.insts_between(segment.start.base(), segment.end);
            insts.filter(|&(slot, inst)| {
                slot.reg() > segment.start && slot.reg() < segment.end && is_call(old, inst)
            })
        });
        let crossed = match (calls.next(), calls.count()) {
            (None, _) => String::new(),
            (Some((_, call)), 0) => format!(" It is live across {}.", describe(old, call)),
            (Some((_, call)), more) => {
                format!(" It is live across {} calls, such as {}.", more + 1, describe(old, call))
            }
        };
        let what = match kind {
            MoveKind::Move => format!(
                "The allocator split {}, and this copy joins two of its parts.",
                name.trim_end_matches(',')
            ),
            MoveKind::Spill => format!("The allocator keeps {name} on the stack, and stores it here."),
            MoveKind::Reload => format!("The allocator keeps {name} on the stack, and it is needed here."),
        };
        let (file, most) = (round.files.names[file], round.allocatable[file]);
        Some(format!(
            "{what} While it is live, values need up to {peak} {file} registers, and there are {most}.{crossed}"
        ))
    }

    fn round(&self, state: usize) -> Option<Round> {
        let before = state.checked_sub(1)?;
        let (old, new, live) =
            (self.history.function(before), self.history.function(state), self.intervals(before)?);
        // The parts of a value are tied together by the copies and the stack slot that the round added.
        let mut parts = UnionFind::new(new.vregs.len());
        let (mut slots, mut known) = (FxHashMap::default(), Vec::new());
        for inst in new.all_insts().filter(|&inst| !new.insts[inst].is_debug()) {
            let slot = self
                .history
                .spill_slot(new, inst)
                .map(|(_, id)| (id, *slots.entry(id).or_insert_with(|| parts.push())));
            let is_old = old.has_inst(inst);
            if is_old && old.opcode(inst) == new.opcode(inst) {
                known.extend(vregs(new, inst).map(|reg| reg.index()).zip(vregs(old, inst)));
            } else if is_old {
                // The operand that is gone has been folded into an access of the slot.
                let gone = vregs(old, inst).find(|&was| vregs(new, inst).all(|is| is != was));
                known.extend(slot.map(|(_, node)| node).zip(gone).filter(|_| {
                    vregs(old, inst).count() == 1 || vregs(new, inst).all(|reg| old.vregs.is_valid(reg))
                }));
            } else if slot.is_some() || new.opcode(inst) == crate::tables::Opcode::COPY {
                let mut nodes = vregs(new, inst).map(|reg| reg.index()).chain(slot.map(|(_, node)| node));
                if let (Some(a), Some(b), None) = (nodes.next(), nodes.next(), nodes.next()) {
                    parts.unite(a, b);
                }
            }
        }
        let mut of_set: FxHashMap<usize, VReg> = FxHashMap::default();
        known.into_iter().rev().for_each(|(node, original)| _ = of_set.insert(parts.leader(node), original));
        let mut original = |node: usize| of_set.get(&parts.leader(node)).copied();
        let originals = (0..new.vregs.len()).map(&mut original).collect();
        let mut of_slot = FxHashMap::default();
        for (_, id) in new.all_insts().filter_map(|inst| self.history.spill_slot(new, inst)) {
            of_slot.extend(slots.get(&id).and_then(|&node| original(node)).map(|reg| (id, reg)));
        }

        let files = RegisterFiles::new(&old.target);
        let mut pressure = vec![vec![0u32; position(live.slots.end()) + 2]; files.names.len()];
        for (reg, interval) in live.iter() {
            let Some(footprint) = old.vregs[reg].class.and_then(|class| files.footprint(class)) else {
                continue;
            };
            let lanes = interval.subranges.iter().map(|it| (it.lanes, &it.range));
            let whole = (!interval.has_subranges()).then(|| (old.lanes_of(reg), &interval.main));
            for (lanes, range) in lanes.chain(whole) {
                let (size, changes) = (footprint.parts(lanes), &mut pressure[footprint.file]);
                for segment in &range.segments {
                    changes[position(segment.start)] = changes[position(segment.start)].wrapping_add(size);
                    changes[position(segment.end)] = changes[position(segment.end)].wrapping_sub(size);
                }
            }
        }
        for changes in &mut pressure {
            (1..changes.len()).for_each(|at| changes[at] = changes[at].wrapping_add(changes[at - 1]));
        }
        Some(Round { originals, of_slot, allocatable: files.allocatable(old), files, pressure })
    }
}
