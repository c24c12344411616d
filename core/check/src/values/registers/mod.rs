//! The value checker for allocation and copy propagation: every use reads the bits that it read before.
//!
//! It sees only the two functions. Copies, spills and reloads move symbols, and what can be
//! rematerialised is known by how it is made, so each side gives the store `Result(load)` and the same `7`:
//!
//! ```text
//! %0 = LOAD           $a = LOAD; SPILL $a, %stack.0
//! %1 = MOV 7          CALL
//! CALL                $b = RELOAD %stack.0; $a = MOV 7
//! STORE %0, %1        STORE $b, $a
//! ```
//!
//! All other instructions keep their order, and are compared in pairs.

mod geometry;
mod judge;
mod machine;
mod pairs;
mod roles;
mod spill_code;

use rustc_hash::FxHashMap;

use self::judge::Judge;
use self::machine::Machine;
use self::pairs::{Pair, Side, align};
use self::roles::{Role, Roles};
use super::proof::Prover;
use super::{CHECK, reachable};
use crate::listed::MAX_FINDINGS;
use crate::mir::{Block, Function, Inst, print};
use crate::tables::Opcode;
use crate::target::Family;
use crate::{Finding, Severity};

/// What the pass may do besides moving values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// Spill, rematerialise and fold.
    Allocation,
    /// Only rename operands and, on RISC-V, choose a simpler opcode for them.
    Renaming,
}

/// How to tell which instruction is which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// The later function is a state of the earlier one.
    ById,
    /// They were read from two texts.
    ByOrder,
}

/// Ids in the findings are those of `after`.
pub fn check(before: &Function, after: &Function, freedom: Freedom, pairing: Pairing) -> Vec<Finding> {
    let mut roles = Roles::new(before, after, freedom);
    if let Some(why) = obstacle(before, after, &roles) {
        return vec![Finding::new(CHECK, Severity::Note, format!("not run, as {why}"))];
    }
    let same_edges = |&block: &Block| before.successors(block).eq(after.successors(block));
    if before.layout != after.layout || !before.layout.iter().all(same_edges) {
        return vec![Finding::error(CHECK, "the pass changed the blocks or their edges")];
    }
    let sides = [before, after].map(|function| Side::new(function, &mut roles));
    let aligned = before.layout.iter().map(|&block| align((&sides[0], &sides[1]), &roles, pairing, block));
    let pairs: Vec<Pair> = match aligned.collect::<Result<Vec<_>, _>>() {
        Ok(blocks) => blocks.into_iter().flatten().collect(),
        Err(finding) => return vec![*finding],
    };
    let by_new: FxHashMap<Inst, &Pair> = pairs.iter().map(|pair| (pair.new, pair)).collect();
    let traces =
        (Machine::run(&sides[0], &mut roles, None), Machine::run(&sides[1], &mut roles, Some(&by_new)));
    let prover = Prover::new(&traces.0, &traces.1);
    let mut judge = Judge { before: &traces.0, after: &traces.1, prover, roles, freedom };
    let by_block = reachable(before).flat_map(|block| after.block_insts(block));
    let reached = by_block.filter_map(|inst| by_new.get(&inst));
    let mut findings: Vec<_> = reached.filter_map(|pair| judge.compare(pair)).take(MAX_FINDINGS).collect();
    let copies = reachable(before).flat_map(|block| before.block_insts(block));
    let copies = copies.filter(|&inst| matches!(sides[0].roles[inst], Role::Move { .. }));
    let room = MAX_FINDINGS - findings.len();
    findings.extend(copies.filter_map(|copy| judge.compare_reserved(copy)).take(room));
    // A failed proof cannot be reused, so counting the rest could take quadratic time.
    if findings.len() == MAX_FINDINGS {
        findings.push(Finding::new(CHECK, Severity::Note, format!("stopped after `{MAX_FINDINGS}` errors")));
    }
    findings
}

fn obstacle(before: &Function, after: &Function, roles: &Roles) -> Option<String> {
    use Family::{AArch64, Amdgcn, Plain, RiscV, X86};
    if !matches!(after.target.family, Amdgcn | AArch64 | RiscV | X86 | Plain) {
        return Some("it knows the spill code of AMDGPU, AArch64, RISC-V and X86 only".into());
    }
    if before.header.is_cut() || after.header.is_cut() {
        return Some("some of the code is not shown".into());
    }
    after.all_insts().find_map(|inst| {
        let (opcode, name) = (after.opcode(inst), print::opcode(after, inst));
        let takes_any_slot = after.insts[inst].is_inline_asm()
            || matches!(opcode, Opcode::STACKMAP | Opcode::PATCHPOINT | Opcode::STATEPOINT);
        if opcode == Opcode::UNKNOWN || after.operands(inst).iter().any(|it| it.is_unknown_reg()) {
            Some(format!("the tables do not have all of `{}`", print::inst(after, inst)))
        } else {
            let is_folded = takes_any_slot && roles.slot_position(after, inst).is_some();
            is_folded.then(|| format!("it cannot follow a spill slot into `{name}`"))
        }
    })
}
