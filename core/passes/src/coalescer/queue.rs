//! The order in which copies are tried.
//!
//! Deeper loops come first, then blocks with more edges: there a copy costs most, and intervals are
//! still short. Copies that touch a block-local register wait until their loop depth is done. Refused
//! copies are tried again for as long as a round removes one.

use std::cmp::Reverse;

use super::decision::{Fate, Round, Turn};
use super::options::{JOIN, JOIN_GLOBAL_COPIES, JOIN_SPLIT_EDGES, TERMINAL_RULE};
use super::pair::Move;
use super::terminal;

use crate::analysis::live::LiveFunction;
use crate::analysis::loops::Loops;
use crate::mir::{Block, Function};
use crate::tables::{Opcode, OpcodeFlags};
use crate::{Failure, Settings};

pub(super) enum Task {
    Copy(Turn, Move),
    /// Repeats until the caller has nothing left to trim, and calls `advance`.
    LateUpdate,
    Inflate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Blocks,
    FirstLateUpdate,
    Retries,
    LastLateUpdate,
    Inflation,
}

#[doc(alias("joinAllIntervals", "copyCoalesceWorkList"))]
#[derive(Clone)]
pub(super) struct Queue {
    phase: Phase,
    /// With their loop depth. This and `current` are taken from the end.
    blocks: Vec<(Block, u32)>,
    current: Vec<Turn>,
    local: Vec<Turn>,
    refused: Vec<Turn>,
    depth: u32,
    made_progress: bool,
    uses_terminal_rule: bool,
    defers_local_copies: bool,
}

impl Queue {
    pub fn new(code: &LiveFunction, settings: &Settings) -> Result<Queue, Failure> {
        let is_on = |option| settings.number(option).map(|value| value != 0);
        let function = &code.function;
        let loops = Loops::new(code.graph(), code.dominators());
        let mut blocks: Vec<(Block, u32)> =
            function.layout.iter().map(|&block| (block, loops.depth(block.as_u32()))).collect();
        let edges = |block: Block| function.predecessors(block).len() + function.successors(block).len();
        let prefers_split_edges = is_on(&JOIN_SPLIT_EDGES)?;
        let is_preferred = |block| prefers_split_edges && only_splits_an_edge(function, block);
        blocks.sort_by_key(|&(block, depth)| {
            (depth, is_preferred(block), edges(block), Reverse(function.block_rank(block)))
        });
        // A joined register would not get its old value back after a `longjmp`.
        if function.header.flag("exposesReturnsTwice") == Some(true) || !is_on(&JOIN)? {
            blocks.clear();
        }
        let defers_local_copies = match settings.options.contains_key(JOIN_GLOBAL_COPIES.name) {
            true => is_on(&JOIN_GLOBAL_COPIES)?,
            false => function.target.joins_global_copies(function),
        };
        Ok(Queue {
            phase: Phase::Blocks,
            blocks,
            current: Vec::new(),
            local: Vec::new(),
            refused: Vec::new(),
            depth: u32::MAX,
            made_progress: false,
            uses_terminal_rule: is_on(&TERMINAL_RULE)?,
            defers_local_copies,
        })
    }

    pub fn next(&mut self, code: &LiveFunction) -> Task {
        loop {
            if let Some(turn) = self.current.pop() {
                // An earlier step may have erased the copy, or made something else of it.
                if let Some(ends) = code.function.block_of(turn.copy).and(Move::of(&code.function, turn.copy))
                {
                    return Task::Copy(turn, ends);
                }
                continue;
            }
            match (self.phase, self.blocks.last().copied()) {
                (Phase::Blocks, Some((_, depth))) if depth < self.depth => {
                    self.depth = depth;
                    self.current.extend(self.local.drain(..).rev());
                }
                (Phase::Blocks, Some((block, _))) => {
                    self.blocks.pop();
                    self.collect(code, block);
                }
                (Phase::Blocks, None) => self.phase = Phase::FirstLateUpdate,
                (Phase::Retries, _) if std::mem::take(&mut self.made_progress) => {
                    self.current.extend(
                        self.refused.drain(..).rev().map(|turn| Turn { round: Round::Retry, ..turn }),
                    );
                }
                (Phase::Retries, _) => self.phase = Phase::LastLateUpdate,
                (Phase::FirstLateUpdate | Phase::LastLateUpdate, _) => return Task::LateUpdate,
                (Phase::Inflation, _) => return Task::Inflate,
            }
        }
    }

    /// Ends a late update.
    pub fn advance(&mut self) {
        if self.phase == Phase::FirstLateUpdate {
            self.current.extend(self.local.drain(..).rev());
            // The first round of retries always runs.
            (self.phase, self.made_progress) = (Phase::Retries, true);
        } else {
            self.phase = Phase::Inflation;
        }
    }

    pub fn report(&mut self, turn: Turn, fate: Fate) {
        self.made_progress |= fate.is_progress();
        if fate == (Fate::Refused { retry: true }) {
            self.refused.push(turn);
        }
    }

    fn collect(&mut self, code: &LiveFunction, block: Block) {
        let function = &code.function;
        let first_local = self.local.len();
        let heads = function.block_insts(block).filter(|&inst| !function.insts[inst].inside_bundle);
        let copies: Vec<_> = heads.filter_map(|inst| Some((inst, Move::of(function, inst)?))).collect();
        if copies.is_empty() {
            return;
        }
        let claims = terminal::Claims::new(code, if self.uses_terminal_rule { &copies } else { &[] });
        for (copy, ends) in copies {
            let is_local = self.defers_local_copies
                && function.opcode(copy) == Opcode::COPY
                && !ends.from.is_undef()
                && (ends.from.reg.vreg().zip(ends.to.reg.vreg()))
                    .is_some_and(|(from, to)| code.live.is_local(from) || code.live.is_local(to));
            let yielded_to = claims.rival(code, copy, ends);
            let (list, round) = if is_local {
                (&mut self.local, Round::Local)
            } else {
                (&mut self.current, Round::WithItsBlock)
            };
            list.push(Turn { copy, round, loop_depth: self.depth, yielded_to });
        }
        self.local[first_local..].sort_by_key(|turn| turn.yielded_to.is_some());
        self.current.sort_by_key(|turn| turn.yielded_to.is_some());
        self.current.reverse();
    }
}

/// Such a block can go once its copies have.
fn only_splits_an_edge(function: &Function, block: Block) -> bool {
    let is_jump = |flags: OpcodeFlags| {
        flags.contains(OpcodeFlags::BRANCH | OpcodeFlags::BARRIER)
            && !flags.contains(OpcodeFlags::INDIRECT_BRANCH)
    };
    function.predecessors(block).len() == 1
        && function.successors(block).len() == 1
        && function
            .block_insts(block)
            .all(|inst| Move::is_one(function, inst) || is_jump(function.desc(inst).flags))
}
