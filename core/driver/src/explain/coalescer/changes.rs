//! What a step did to the code, read from the states on either side of it.

use cranelift_entity::EntityRef;

use super::words::{State, about};
use crate::explain::{Line, Part};
use crate::mir::{Inst, VReg};
use crate::sorting::Sorting;

/// Longer lists and intervals are summed up.
const LISTED: usize = 12;

pub(super) fn part(before: State<'_>, after: State<'_>, regs: &[VReg]) -> Part {
    let mut erased: Vec<_> = after.function.erased_by_edits_since(before.function).collect();
    erased.order_by_key(|&inst| (before.live.slots.of(inst), inst));
    erased.dedup();
    let mut lines: Vec<Line> = erased
        .iter()
        .take(LISTED)
        .map(|&inst| before.line_at(inst, format!("Erased {}", before.inst(inst))))
        .collect();
    if erased.len() > LISTED {
        lines.push(Line::new(format!("Erased {} more instructions.", erased.len() - LISTED)));
    }
    let added = (before.function.insts.len()..after.function.insts.len()).map(Inst::new);
    lines.extend(
        added
            .filter(|&inst| after.function.block_of(inst).is_some())
            .map(|inst| Line::new(format!("Added {}", after.inst(inst)))),
    );
    for &reg in regs
        .iter()
        .filter(|&&reg| !after.live.of(reg).main.is_empty() && before.live.of(reg) != after.live.of(reg))
    {
        lines.extend(liveness(after, reg));
    }
    for reg in (before.function.vregs.len()..after.function.vregs.len()).map(VReg::new).take(LISTED) {
        lines.push(Line::new(format!(
            "Values that no longer touch the rest of their register became {}.",
            after.reg(reg)
        )));
    }
    Part { title: "Result".into(), lines }
}

fn liveness(state: State<'_>, reg: VReg) -> Vec<Line> {
    let interval = state.live.of(reg);
    if interval.main.segments.len() > LISTED {
        let (segments, subranges) = (interval.main.segments.len(), interval.subranges.len());
        return vec![about(
            reg,
            format!("{} now has {segments} segments and {subranges} subranges.", state.reg(reg)),
        )];
    }
    let mut lines = vec![about(reg, format!("{} is now `{}`", state.reg(reg), interval.main))];
    let mut subranges: Vec<_> = interval.subranges.iter().collect();
    subranges.order_by_key(|subrange| subrange.lanes);
    if let Some(class) = state.function.vregs[reg].class {
        lines.extend(
            subranges
                .iter()
                .map(|sub| Line::new(format!("Lanes {}: `{}`", state.lanes(class, sub.lanes), sub.range))),
        );
    }
    lines
}
