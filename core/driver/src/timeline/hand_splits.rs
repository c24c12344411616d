//! Turns "split this register here", said at any step, into an item of `-split`.
//!
//! That flag names a register and a slot as the allocator has them before its first step. Slots differ from
//! step to step, but an instruction keeps its identity, and a part knows the register that it was cut from.

use super::{Stage, State, Timeline};
use crate::analysis::live::LiveFunction;
use crate::analysis::slots::Slot;
use crate::mir::{Function, Inst, VReg, print};

const OPTION: &str = "split";

/// A change to the option `-split`.
#[derive(Debug, PartialEq, Eq)]
pub struct HandSplit {
    /// As in `%5@48`.
    pub place: String,
    /// Whether the change takes the split back.
    pub undoes: bool,
    /// The option's new value.
    pub value: String,
    /// The step that will make the cut.
    pub step: Option<usize>,
}

fn allocation(state: &State) -> Option<&LiveFunction> {
    state.pass().allocation()
}

/// The slot in `start` of the place before `inst` in `code`. An instruction that only `code` has stands for
/// whatever follows the nearest one above it that both have.
fn slot_in(start: &LiveFunction, code: &Function, inst: Inst) -> Option<Slot> {
    let known = |inst: Inst| {
        let is_there = start.function.has_inst(inst);
        is_there.then(|| start.slot(inst)).filter(|&slot| slot != Slot::INVALID)
    };
    known(inst).or_else(|| {
        let block = code.block_of(inst).filter(|block| start.function.layout.contains(block))?;
        let above = std::iter::successors(Some(inst), |&inst| code.prev_inst(inst)).find_map(known);
        let next = start.slots().next_inst_slot(above.unwrap_or(start.slots().block_start(block)));
        Some(next).filter(|&next| next < start.slots().block_end(block)).or(above)
    })
}

impl Timeline {
    fn hand_splits(&self) -> Vec<&str> {
        let list = self.flags.settings.options.get(OPTION).map_or("", String::as_str);
        list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
    }

    /// The item without its function, unless it is another function's.
    fn own_place<'a>(&self, item: &'a str) -> Option<&'a str> {
        match item.rsplit_once(':') {
            Some((owner, place)) => (owner == self.input.name()).then_some(place),
            None => Some(item),
        }
    }

    /// One change for each of this function's splits, which takes it back.
    pub fn undo_hand_splits(&self) -> Vec<HandSplit> {
        let items = self.hand_splits();
        let undo = |&item: &&str| {
            let others: Vec<&str> = items.iter().copied().filter(|&other| other != item).collect();
            Some(HandSplit {
                place: self.own_place(item)?.to_owned(),
                undoes: true,
                value: others.join(","),
                step: None,
            })
        };
        items.iter().filter_map(undo).collect()
    }

    /// The round that allocates `reg`, with its code before its first step, and what `reg` is a part of there.
    fn round_of(&self, reg: VReg) -> Option<(&Stage, &LiveFunction, VReg)> {
        self.stages.iter().filter(|stage| stage.assigns_registers()).find_map(|stage| {
            let (start, end) = (allocation(stage.start())?, stage.output().and_then(allocation));
            let knows = |code: &&LiveFunction| code.function.vregs.is_valid(reg);
            let original = end.into_iter().chain(allocation(self.after())).find(knows);
            let original = original.map_or(reg, |code| code.homes.original(reg));
            let is_done = |end: &LiveFunction| {
                end.homes.phys(original).is_some() || end.homes.former_interval(original).is_some()
            };
            (start.function.vregs.is_valid(original) && end.is_none_or(is_done))
                .then_some((stage, start, original))
        })
    }

    /// Splits `reg` before `inst`, or takes that split back. Both are as the current step has them.
    /// `None` if the allocator does not find the register live there.
    pub fn hand_split(&self, reg: VReg, inst: Inst) -> Option<HandSplit> {
        let (round, start, original) = self.round_of(reg)?;
        let began = self.stage().map(Stage::start);
        let mut codes = [self.after(), self.before()].into_iter().chain(began).map_while(State::machine);
        let code = codes.find(|code| code.has_inst(inst))?;
        let slot =
            slot_in(start, code, inst).filter(|&slot| start.interval(original).main.is_live_at(slot))?;
        start.inst_at(slot)?;
        let place = format!("{}@{}", print::reg(&start.function, original), slot.0);
        self.undo_hand_splits().into_iter().find(|undo| undo.place == place).or_else(|| {
            let item = format!("{}:{place}", self.input.name());
            let value = [self.hand_splits(), vec![&item]].concat().join(",");
            // A round begins with its cuts, in the order of their slots.
            let is_earlier = |item| {
                let (name, at) = self.own_place(item)?.split_once('@')?;
                let (reg, at) = (start.function.reg_finder()(name)?.vreg()?, Slot(at.parse().ok()?));
                Some(self.round_of(reg)?.0.steps == round.steps && (at, reg) < (slot, original))
            };
            let earlier = self.hand_splits().into_iter().filter(|item| is_earlier(item) == Some(true));
            Some(HandSplit { place, undoes: false, value, step: Some(round.steps.start + earlier.count()) })
        })
    }
}
