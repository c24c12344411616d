//! The intervals of only some registers, for a look at a few instructions of a large function.

use cranelift_entity::EntitySet;

use super::LiveIntervals;
use super::build::Operands;
use super::extend::Extender;
use crate::bug::Bugs;
use crate::mentions::Mentions;
use crate::mir::{Function, VReg};
use crate::slots::Slots;

pub struct PartialIntervals {
    live: LiveIntervals,
    computed: EntitySet<VReg>,
    extender: Extender,
    bugs: Bugs,
}

impl PartialIntervals {
    pub fn new(function: &Function, bugs: Bugs) -> PartialIntervals {
        let live = LiveIntervals::given(Slots::new(function), []);
        PartialIntervals { live, computed: EntitySet::new(), extender: Extender::new(function), bugs }
    }

    /// Empty for a register that was not added.
    pub fn intervals(&self) -> &LiveIntervals {
        &self.live
    }

    pub fn has(&self, reg: VReg) -> bool {
        self.computed.contains(reg)
    }

    /// Takes one walk over `function`, however many `regs` there are.
    pub fn add(&mut self, function: &Function, regs: &[VReg]) {
        let mut new = EntitySet::new();
        for &reg in regs {
            if self.computed.insert(reg) && function.vregs.is_valid(reg) {
                new.insert(reg);
            }
        }
        if new.is_empty() {
            return;
        }
        let LiveIntervals { slots, intervals } = &mut self.live;
        let mentions = &Mentions::of_some(function, slots, &new);
        for reg in new.iter() {
            // An interval that does not reach some use is still worth a look.
            let _ = Operands { function, slots, mentions, reg, bugs: self.bugs }
                .build(&mut intervals[reg], &mut self.extender);
        }
    }
}
