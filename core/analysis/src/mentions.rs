//! For each virtual register, the operands that name it.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::slots::{Slot, Slots};
use crate::mir::{Function, Inst, OperandId, RegFlags, RegOperand, VReg};
use crate::paged::Paged;
use crate::sorting::Sorting;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub inst: Inst,
    pub id: OperandId,
}

impl Mention {
    #[inline(always)]
    pub fn operand(self, function: &Function) -> RegOperand {
        function.operand(self.id).reg().expect("only register operands are mentions")
    }

    pub fn operand_mut(self, function: &mut Function) -> &mut RegOperand {
        function.operand_mut(self.id).reg_mut().expect("only register operands are mentions")
    }

    pub fn set_flag(self, function: &mut Function, flag: RegFlags, on: bool) {
        self.operand_mut(function).flags.set(flag, on);
    }
}

pub type MentionList = SmallVec<[Mention; 3]>;

/// Debug instructions are listed apart, since they must not change a decision.
#[doc(alias("reg_operands", "use_nodbg_operands"))]
#[derive(Clone, Default)]
pub struct Mentions {
    real: Paged<VReg, MentionList>,
    debug: Paged<VReg, MentionList>,
    listings: SecondaryMap<OperandId, Listing>,
    /// For a register whose operands have all been listed again: the time just before. See `list_again`.
    relisted: SecondaryMap<VReg, u32>,
    clock: u32,
    /// The registers of which a use has named a part, whether or not it still does.
    used_in_part: EntitySet<VReg>,
}

#[derive(Clone, Copy, Default)]
struct Listing {
    /// In the real list, so that leaving a long list costs no search.
    place: u32,
    /// When the operand came to name its register.
    arrival: u32,
}

impl Mentions {
    /// Each list starts out in layout order.
    pub fn new(function: &Function) -> Mentions {
        let mut mentions = Mentions::default();
        mentions.listings.resize(function.operand_pool_len());
        function.all_insts().for_each(|inst| mentions.add_inst(function, inst));
        mentions
    }

    /// The real lists of `regs` alone, which must not be edited.
    pub(crate) fn of_some(function: &Function, slots: &Slots, regs: &EntitySet<VReg>) -> Mentions {
        let mut mentions = Mentions::default();
        // In the order in which they lie in memory, which is several times as fast as that of the layout.
        for inst in function.insts.keys().filter(|&inst| slots.of(inst) != Slot::INVALID) {
            for (id, operand) in function.operand_ids(inst).zip(function.operands(inst)) {
                if let Some(reg) = operand.reg().and_then(|it| it.reg.vreg()).filter(|&it| regs.contains(it))
                {
                    mentions.real[reg].push(Mention { inst, id });
                }
            }
        }
        regs.iter().for_each(|reg| mentions.real[reg].order_by_key(|mention| slots.of(mention.inst)));
        mentions
    }

    pub fn of(&self, reg: VReg) -> &[Mention] {
        &self.real[reg]
    }

    pub fn in_debug(&self, reg: VReg) -> &[Mention] {
        &self.debug[reg]
    }

    /// False only if every use names all of `reg`. This takes constant time.
    pub fn may_be_used_in_part(&self, reg: VReg) -> bool {
        self.used_in_part.contains(reg)
    }

    pub fn operands<'a>(
        &'a self,
        function: &'a Function,
        reg: VReg,
    ) -> impl DoubleEndedIterator<Item = (Mention, RegOperand)> + Clone + use<'a> {
        self.of(reg).iter().map(|&mention| (mention, mention.operand(function)))
    }

    pub fn uses<'a>(
        &'a self,
        function: &'a Function,
        reg: VReg,
    ) -> impl Iterator<Item = (Mention, RegOperand)> + use<'a> {
        self.operands(function, reg).filter(|(_, operand)| operand.is_use())
    }

    /// As LLVM lists them: defs from the newest to the oldest, then uses from the oldest. Sums of weights and
    /// the numbers of new registers depend on that order.
    pub fn in_list_order(&self, function: &Function, reg: VReg) -> MentionList {
        let mut list = MentionList::from_slice(self.of(reg));
        self.sort_by_arrival(&mut list, reg);
        let mut defs_first = MentionList::new();
        defs_first.extend(list.iter().rev().copied().filter(|mention| mention.operand(function).is_def()));
        defs_first.extend(list.iter().copied().filter(|mention| mention.operand(function).is_use()));
        defs_first
    }

    fn sort_by_arrival(&self, list: &mut [Mention], reg: VReg) {
        let relisted = self.relisted[reg];
        list.sort_unstable_by_key(|mention| match self.listings[mention.id].arrival {
            arrival if arrival > relisted => (arrival, 0, 0),
            _ => (relisted, mention.inst.as_u32(), mention.id.as_u32()),
        });
    }

    /// As if every operand of `reg` left it and came back, in the order of the instructions' ids. This takes
    /// constant time: the new order is only worked out when it is asked for.
    pub fn list_again(&mut self, reg: VReg) {
        self.relisted[reg] = self.clock;
        self.clock += self.of(reg).len() as u32;
    }

    /// Gives the operands the times that `list_again` set aside, so that they can mix with another register's.
    fn catch_up(&mut self, reg: VReg) {
        let relisted = self.relisted[reg];
        if relisted != 0 {
            let mut list = MentionList::from_slice(self.of(reg));
            list.retain(|mention| self.listings[mention.id].arrival <= relisted);
            self.sort_by_arrival(&mut list, reg);
            (relisted + 1..)
                .zip(list)
                .for_each(|(arrival, mention)| self.listings[mention.id].arrival = arrival);
            self.relisted[reg] = 0;
        }
    }

    /// The instructions of `in_list_order`, each at its first operand there.
    pub fn insts_in_list_order(&self, function: &Function, reg: VReg) -> SmallVec<[Inst; 4]> {
        let mut seen = FxHashSet::default();
        let insts = self.in_list_order(function, reg).into_iter().map(|mention| mention.inst);
        let is_named_once =
            |inst: Inst| function.reg_operands(inst).filter(|it| it.reg == reg.into()).nth(1).is_none();
        insts.filter(|&inst| is_named_once(inst) || seen.insert(inst)).collect()
    }

    /// Restores layout order, which edits do not keep.
    pub fn sort(&mut self, reg: VReg, slots: &Slots) {
        let list = &mut self.real[reg];
        list.sort_by_key(|mention| slots.of(mention.inst).0);
        (0..).zip(list.iter()).for_each(|(place, mention)| self.listings[mention.id].place = place);
    }

    /// Empties both lists of `reg`. The caller adds each operand again once it is renamed.
    pub fn take(&mut self, reg: VReg) -> MentionList {
        let mut all = std::mem::take(&mut self.real[reg]);
        if !self.debug[reg].is_empty() {
            all.extend(self.debug[reg].drain(..));
        }
        all
    }

    /// Makes every operand of `from` name `to`.
    pub fn rename(&mut self, function: &mut Function, from: VReg, to: VReg) {
        [from, to].into_iter().for_each(|reg| self.catch_up(reg));
        for mention in self.real[from].iter().chain(&self.debug[from]) {
            mention.operand_mut(function).reg = to.into();
        }
        if self.may_be_used_in_part(from) {
            self.used_in_part.insert(to);
        }
        let mut shorter = std::mem::take(&mut self.real[from]);
        if shorter.len() > self.real[to].len() {
            std::mem::swap(&mut shorter, &mut self.real[to]);
        }
        shorter.into_iter().for_each(|mention| self.push(to, mention));
        self.take(from).into_iter().for_each(|in_debug| self.debug[to].push(in_debug));
    }

    #[inline]
    fn push(&mut self, reg: VReg, mention: Mention) {
        let list = &mut self.real[reg];
        self.listings[mention.id].place = list.len() as u32;
        list.push(mention);
    }

    /// Lists the operand under the register that it names now, if that is virtual.
    pub fn add(&mut self, function: &Function, mention: Mention) {
        if let Some(operand) = function.operand(mention.id).reg() {
            self.add_operand(operand, mention, function.insts[mention.inst].is_debug());
        }
    }

    #[inline]
    fn add_operand(&mut self, operand: RegOperand, mention: Mention, is_debug: bool) {
        let Some(reg) = operand.reg.vreg() else { return };
        if operand.sub.is_some() && operand.is_use() {
            self.used_in_part.insert(reg);
        }
        if is_debug {
            self.debug[reg].push(mention);
        } else {
            self.clock += 1;
            self.listings[mention.id].arrival = self.clock;
            self.push(reg, mention);
        }
    }

    pub fn remove(&mut self, function: &Function, mention: Mention) {
        let Some(reg) = function.operand(mention.id).reg().and_then(|operand| operand.reg.vreg()) else {
            return;
        };
        if function.insts[mention.inst].is_debug() {
            self.debug[reg].retain(|listed| *listed != mention);
        } else {
            let (list, place) = (&mut self.real[reg], self.listings[mention.id].place);
            list.swap_remove(place as usize);
            list.get(place as usize).into_iter().for_each(|moved| self.listings[moved.id].place = place);
        }
    }

    pub fn add_inst(&mut self, function: &Function, inst: Inst) {
        let is_debug = function.insts[inst].is_debug();
        for (id, operand) in function.operand_ids(inst).zip(function.operands(inst)) {
            if let Some(operand) = operand.reg() {
                self.add_operand(operand, Mention { inst, id }, is_debug);
            }
        }
    }

    pub fn remove_inst(&mut self, function: &Function, inst: Inst) {
        function.operand_ids(inst).for_each(|id| self.remove(function, Mention { inst, id }));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::mir::{Header, Operand, Place, Texts};
    use crate::tables::Opcode;
    use crate::target::Target;

    #[test]
    fn listing_again_gives_the_order_of_adding_each_operand_again() {
        for seed in 0..200 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let mut function =
                Function::new(Header::default(), Arc::new(Target::generic()), Texts::default());
            let (block, regs) = (function.new_block(), [(); 3].map(|()| function.new_vreg(None)));
            let (mut lazy, mut eager, mut insts) = (Mentions::default(), Mentions::default(), Vec::new());
            for _ in 0..60 {
                let [a, b] = [(); 2].map(|()| regs[rng.usize(..3)]);
                match rng.u8(..6) {
                    0 => {
                        lazy.list_again(a);
                        let mut all = eager.take(a);
                        all.sort_by_key(|mention| mention.inst);
                        all.into_iter().for_each(|mention| eager.add(&function, mention));
                    }
                    1 if a != b => {
                        [&mut lazy, &mut eager].into_iter().for_each(|it| it.rename(&mut function, a, b))
                    }
                    2 if !insts.is_empty() => {
                        let inst = insts[rng.usize(..insts.len())];
                        for mentions in [&mut lazy, &mut eager] {
                            mentions.remove_inst(&function, inst);
                            mentions.add_inst(&function, inst);
                        }
                    }
                    _ => {
                        let inst = function.build(
                            Place::end(block),
                            Opcode::COPY,
                            &[Operand::def(a), Operand::read(b)],
                        );
                        [&mut lazy, &mut eager].into_iter().for_each(|it| it.add_inst(&function, inst));
                        insts.push(inst);
                    }
                }
                assert_eq!(
                    lazy.in_list_order(&function, a),
                    eager.in_list_order(&function, a),
                    "seed {seed}"
                );
            }
        }
    }
}
