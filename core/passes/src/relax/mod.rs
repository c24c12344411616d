//! Branch relaxation: rewrites each branch whose destination is farther than its field can say.
//!
//! A far conditional branch is inverted to hop over a jump, and a far jump becomes a long branch
//! through a register. Both add code, which can push other branches out of range, so the pass goes
//! over the function in rounds until one changes nothing.
//!
//! ```text
//! S_CBRANCH_SCC1 %far      S_CBRANCH_SCC0 %next      S_CBRANCH_SCC0 %next
//!                      =>  S_BRANCH %far         =>  S_GETPC_B64; S_ADD_U32; S_ADDC_U32; S_SETPC_B64
//! ```
//!
//! Sizes are always exact. Offsets are exact between rounds; within one, as in LLVM, only new blocks
//! get theirs, and that decides which branch is relaxed in which round.

mod branches;
mod conditional;
mod decision;
mod edit;
mod layout;
mod long;
mod offsets;
mod options;
mod progress;
mod sections;

use std::sync::Arc;

pub use decision::{Action, Decision, Fix, Remedy, Restore};
use edit::Editor;
pub use layout::{BlockSpan, BranchSpan, Layout, layout, print_offsets};
pub use offsets::Offsets;
pub use options::{OPTIONS, branch_bits, options_for};
use progress::Progress;

use super::{
    Code, CodeRef, Detail, Failure, Needs, Pass, PassKind, Picture, Pipelines, Proof, Settings, Started, Step,
};
use crate::analysis::scratch::Scratch;
use crate::bug::Bugs;
use crate::mir::{Block, Function, print};
use crate::tables::UnitSet;
use crate::target::{self, Branch, BranchBits, LateHooks, Reach, ReservedRegs};

#[doc(alias = "BranchRelaxation")]
pub const KIND: PassKind = PassKind {
    name: "branch-relaxation",
    aliases: &[],
    title: "Branch relaxation",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::MachineCode,
    proof: Proof::Branches,
    picture: Picture::Offsets,
    options: OPTIONS,
    start,
};

/// What stays the same while the pass runs.
struct Rules {
    hooks: &'static dyn LateHooks,
    bits: BranchBits,
    bugs: Bugs,
    reserved: ReservedRegs,
    untouched: UnitSet,
}

#[derive(Clone)]
struct Relaxer {
    function: Function,
    rules: Arc<Rules>,
    offsets: Offsets,
    branches: Scratch<branches::Branches>,
    progress: Progress,
    next_number: u32,
    /// The block behind which trampolines go.
    last_hot: Option<Block>,
    round: u32,
    fixes_in_round: u32,
    /// The place in the layout that this round has reached.
    position: usize,
    /// A block's jump is looked at once a round, before its conditional branches.
    has_seen_jump: bool,
    is_done: bool,
}

fn start(code: Code, settings: &Settings) -> Started {
    let Code::Machine(function) = code else {
        return Err(Failure::new("branch relaxation needs machine code, not IR"));
    };
    let (hooks, offsets) = (offsets::hooks(&function)?, Offsets::measure(&function)?);
    let rules = Arc::new(Rules {
        hooks,
        bits: branch_bits(&settings.options)?,
        bugs: settings.bugs,
        reserved: target::reserved_regs(&function),
        untouched: target::untouched_callee_saved(&function),
    });
    Ok(Box::new(Relaxer {
        next_number: first_new_number(&function),
        last_hot: sections::last_hot_block(&function),
        function: *function,
        rules,
        offsets,
        branches: Default::default(),
        progress: Progress::default(),
        round: 1,
        fixes_in_round: 0,
        position: 0,
        has_seen_jump: false,
        is_done: false,
    }))
}

/// The one after the highest or, if there is more room elsewhere, the start of the widest gap.
fn first_new_number(function: &Function) -> u32 {
    let mut numbers: Vec<u32> =
        function.blocks.values().map(|block| block.number).chain([u32::MAX]).collect();
    numbers.sort_unstable();
    numbers.windows(2).max_by_key(|pair| pair[1] - pair[0]).map_or(0, |pair| pair[0].saturating_add(1))
}

impl Relaxer {
    fn next_far_branch(&mut self) -> Option<(Branch, Reach)> {
        let offsets = &self.offsets;
        while let Some(&block) = self.function.layout.get(self.position) {
            let is_jumps_turn = !std::mem::replace(&mut self.has_seen_jump, true);
            for short in self.branches.of(&self.function, offsets, &self.rules.bits, block) {
                let displacement = offsets.displacement_from(short.origin, offsets.starts[short.branch.to]);
                if (is_jumps_turn || short.branch.is_conditional) && !short.reach.contains(displacement) {
                    return Some((short.branch, short.reach));
                }
            }
            (self.position, self.has_seen_jump) = (self.position + 1, false);
        }
        None
    }

    fn fix(&mut self, branch: Branch, reach: Reach) -> Result<Fix, String> {
        let block = self.function.layout[self.position];
        let displacement = self.offsets.displacement(&self.function, branch.inst, branch.to);
        let ending = target::analyze_branches(&self.function, block);
        let mut editor = Editor {
            location: self.function.insts[branch.inst].suffix,
            function: &mut self.function,
            offsets: &mut self.offsets,
            branches: &mut self.branches,
            rules: &self.rules,
            next_number: &mut self.next_number,
            position: &mut self.position,
            last_hot: &mut self.last_hot,
        };
        let remedy = if branch.is_conditional {
            conditional::relax(&mut editor, branch, ending, reach)?
        } else {
            long::relax(&mut editor, branch, displacement)?
        };
        if !self.progress.record(block, branch.to, remedy) {
            return Err(format!(
                "relaxation does not settle: a reach of {} to +{} bytes is too short to get over the code that \
                 each fix adds",
                reach.back, reach.forward
            ));
        }
        self.fixes_in_round += 1;
        Ok(Fix { block, branch, displacement, reach, ending, remedy })
    }

    fn end_round(&mut self) -> Action {
        let fixes = std::mem::take(&mut self.fixes_in_round);
        self.offsets.place_all(&self.function);
        (self.round, self.position, self.is_done) = (self.round + 1, 0, fixes == 0);
        if self.is_done { Action::Settled } else { Action::EndedRound { fixes } }
    }
}

impl Pass for Relaxer {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        if self.is_done {
            return Ok(None);
        }
        let round = self.round;
        let action = match self.next_far_branch() {
            None => self.end_round(),
            Some((branch, reach)) => {
                let from = self.function.layout[self.position];
                Action::Fixed(self.fix(branch, reach).map_err(|why| {
                    let [from, to] = [from, branch.to].map(|block| print::block(&self.function, block));
                    Failure::new(format!("cannot relax the branch from `{from}` to `{to}`: {why}"))
                        .at(Some(branch.inst))
                })?)
            }
        };
        Ok(Some(Decision { round, bits: self.rules.bits, action }.into_step(detail)))
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.function)
    }

    fn offsets(&self) -> Option<&Offsets> {
        Some(&self.offsets)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.function))
    }
}
