//! Links and saved work of version 0.1.0 count instructions and registers afresh in each dump of a log, and
//! their step 0 is its first machine code.

use crate::mir::{Inst, Reg, print};
use crate::paste::{Document, Snapshot};
use crate::timeline::Timeline;

impl Timeline {
    /// Today's step and ids for those. `None` unless the timeline is that of the log of `function`.
    pub fn renew_ids(
        &self,
        document: &Document,
        function: usize,
        step: usize,
        (inst, reg): (Option<Inst>, Option<Reg>),
    ) -> Option<(usize, Option<Inst>, Option<Reg>)> {
        self.logged.as_ref()?;
        let dumps = self.dumps().filter_map(|(_, dump)| Some((dump.steps.start, dump.output()?)));
        let mut states = [(0, self.input())].into_iter().chain(dumps).enumerate();
        let (position, (step, now)) = states
            .find_map(|(at, (own, state))| Some((at, (own, state.machine().filter(|_| own >= step)?))))?;
        let then =
            document.snapshots_of(function).get(..=position)?.iter().rev().find_map(Snapshot::machine)?;
        let inst = inst.and_then(|inst| now.all_insts().nth(then.all_insts().position(|own| own == inst)?));
        let reg = reg.and_then(|reg| match reg.vreg() {
            Some(old) => now.reg_finder()(&then.vregs.is_valid(old).then(|| print::reg(&then, old))?),
            None => Some(reg),
        });
        Some((step, inst, reg))
    }
}
