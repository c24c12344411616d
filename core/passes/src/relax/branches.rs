//! Each block's short branches, read once. A round looks at all of them, and may change only one block.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::offsets::{Offsets, Origin};
use crate::mir::{Block, Function};
use crate::target::{Branch, BranchBits, Reach, terminators};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Short {
    pub branch: Branch,
    pub reach: Reach,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Branches {
    all: Vec<Short>,
    /// Where in `all` a block's own are, if it has been read since it last changed.
    of_block: SecondaryMap<Block, Option<(u32, u32)>>,
}

impl Branches {
    pub fn of(
        &mut self,
        function: &Function,
        offsets: &Offsets,
        bits: &BranchBits,
        block: Block,
    ) -> &[Short] {
        let (start, end) = *self.of_block[block].get_or_insert_with(|| {
            let start = self.all.len() as u32;
            read(function, offsets, bits, block, &mut self.all);
            (start, self.all.len() as u32)
        });
        let own = &self.all[start as usize..end as usize];
        if cfg!(debug_assertions) {
            let mut fresh = Vec::new();
            read(function, offsets, bits, block, &mut fresh);
            assert_eq!(own, fresh, "a block that changes is forgotten");
        }
        own
    }

    pub fn forget(&mut self, block: Block) {
        self.of_block[block] = None;
    }
}

/// The jump comes first: once it is long, the conditional branch before it may have less far to go.
fn read(function: &Function, offsets: &Offsets, bits: &BranchBits, block: Block, found: &mut Vec<Short>) {
    let branches: SmallVec<[_; 4]> =
        terminators(function, block).map(|inst| Branch::of(function, inst)).collect();
    let jump =
        branches.last().copied().flatten().filter(|last| !last.is_conditional && !offsets.is_long[block]);
    for branch in
        jump.into_iter().chain(branches.into_iter().flatten().filter(|branch| branch.is_conditional))
    {
        if let Some(reach) = branch.reach(function, bits) {
            found.push(Short { branch, reach, origin: Origin::of(function, branch.inst, branch.to) });
        }
    }
}
