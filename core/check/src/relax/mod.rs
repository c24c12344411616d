//! Checks of branch relaxation. They take sizes, reach and opposite conditions from the target, and
//! work out all else from the two functions. A block or instruction is new if the input lacks its id.

mod clobbers;
mod distances;
mod paths;

use super::{Change, Finding, Listed};
use crate::mir::{Block, Function, print};
use crate::sorting::Sorting;

#[derive(Clone, Copy)]
struct Relaxed<'a> {
    before: &'a Function,
    after: &'a Function,
}

impl Relaxed<'_> {
    fn is_new(self, block: Block) -> bool {
        !self.before.blocks.is_valid(block)
    }

    fn name(self, block: Block) -> String {
        format!("`{}`", print::block(self.after, block))
    }
}

pub(super) fn check(before: &Function, after: &Function, change: &Change<'_>) -> Vec<Finding> {
    let relaxed = Relaxed { before, after };
    let walker = paths::Walker::new(after);
    let mut kinds = distances::check(relaxed, change);
    kinds.extend([
        paths::dead_branches(relaxed),
        paths::same_paths(relaxed, &walker),
        clobbers::restore_entries(relaxed, &walker),
        clobbers::live_registers(relaxed, &walker),
        clobbers::new_slots(relaxed),
    ]);
    let list = |mut findings: Vec<Finding>| {
        findings.order_by_key(|finding| finding.severity);
        let mut listed = Listed::default();
        findings.into_iter().for_each(|finding| listed.add(|| finding));
        listed.finish()
    };
    kinds.into_iter().flat_map(list).collect()
}

/// The `blocks` from which some outcome of the conditions leads to another old block than it did.
pub fn changed_exits(before: &Function, after: &Function, blocks: &[Block]) -> Vec<Finding> {
    let (old, new) = (paths::Walker::new(before), paths::Walker::new(after));
    blocks
        .iter()
        .filter_map(|&block| paths::changed_exit(Relaxed { before, after }, &old, &new, block))
        .collect()
}
