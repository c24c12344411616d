//! The value checker: each lane of each use must read the same value before and after coalescing.
//!
//! It knows nothing of intervals. Copies only move symbols, so both of these give the add `Result(load)`:
//!
//! ```text
//! %0 = LOAD            undef %1.sub1 = LOAD
//! %1.sub1 = COPY %0
//! %2 = ADD %1.sub1     %2 = ADD %1.sub1
//! ```
//!
//! Instructions are matched by id. A lane that was undefined may become anything, a new instruction may
//! recompute an old one, a commutable one may have its uses in another order, and a load may be folded.

mod content;
mod dumps;
mod folded;
mod machine;
mod out_of_ssa;
mod proof;
pub mod registers;
mod shape;
mod trace;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::content::{Place, Source};
pub use self::dumps::{Dumped, check_dumps};
pub use self::out_of_ssa::check as check_out_of_ssa;
use self::proof::{Mismatch, Prover};
use self::trace::{Trace, is_copy};
use super::listed::MAX_FINDINGS;
use super::{Finding, Severity};
use crate::analysis::graph::Graph;
use crate::analysis::live::LiveIntervals;
use crate::mir::{Block, Function, Inst, VReg, print};
use crate::sorting::Sorting;
use crate::tables::{Opcode, OpcodeFlags, RegUnit};

pub const CHECK: &str = "values";
const EFFECTS: OpcodeFlags = OpcodeFlags::MAY_STORE
    .union(OpcodeFlags::CALL)
    .union(OpcodeFlags::TERMINATOR)
    .union(OpcodeFlags::UNMODELED_SIDE_EFFECTS);
/// Bounds the orders that are tried for a commuted instruction.
const MAX_COMMUTED_USES: usize = 6;

pub fn check(before: &Function, after: &Function) -> Vec<Finding> {
    let same_edges = |&block: &Block| before.successors(block).eq(after.successors(block));
    if before.layout != after.layout || !before.layout.iter().all(same_edges) {
        return vec![Finding::error(CHECK, "the pass changed the blocks or their edges")];
    }
    let volatile = volatile_units(before);
    let traces = (Trace::new(before, &volatile, None), Trace::new(after, &volatile, None));
    let mut prover = Prover::new(&traces.0, &traces.1);
    let mut findings = lost_or_moved(before, after);
    for block in reachable(before) {
        let kept = before.block_insts(block).filter(|&inst| is_kept(before, after, inst));
        let room = MAX_FINDINGS.saturating_sub(findings.len());
        findings.extend(kept.filter_map(|inst| compare(before, after, &mut prover, inst, block)).take(room));
    }
    // A failed proof cannot be reused, so counting the rest could take quadratic time.
    if findings.len() == MAX_FINDINGS {
        findings.push(Finding::new(CHECK, Severity::Note, format!("stopped after `{MAX_FINDINGS}` errors")));
    }
    findings
}

/// The registers through which a defined value passes in lanes that `intervals` leave out, on its way
/// to an instruction of `users`.
pub fn cut_short(
    before: &Function,
    after: &Function,
    users: &Function,
    intervals: &LiveIntervals,
) -> Vec<VReg> {
    let volatile = volatile_units(before);
    let traces = (Trace::new(before, &volatile, None), Trace::new(after, &volatile, Some(intervals)));
    let mut prover = Prover::new(&traces.0, &traces.1);
    let mut regs = Vec::new();
    for block in reachable(before) {
        for inst in before
            .block_insts(block)
            .filter(|&inst| users.insts.is_valid(inst) && is_kept(before, after, inst))
        {
            for at in 0..before.operands(inst).len() {
                if regs.len() < MAX_FINDINGS
                    && let Err(Mismatch { after: Source::Dead(reg), .. }) =
                        prover.same_read(inst, block, at, at)
                {
                    regs.push(reg);
                }
            }
        }
    }
    regs
}

fn reachable(function: &Function) -> impl Iterator<Item = Block> {
    Graph::of_blocks(function).postorder().into_iter().rev().map(Block::from_u32)
}

/// The units that the function writes or receives. The others hold constants, which calls leave alone.
fn volatile_units(function: &Function) -> Vec<RegUnit> {
    let defs = function.all_insts().flat_map(|inst| function.reg_operands(inst)).filter(|reg| reg.is_def());
    let live_ins = function.layout.iter().flat_map(|&block| &function.blocks[block].live_ins);
    let mut regs: Vec<_> =
        defs.filter_map(|def| def.reg.phys()).chain(live_ins.map(|live| live.reg)).collect();
    regs.order();
    regs.dedup();
    let mut units: Vec<_> = regs.into_iter().flat_map(|reg| function.tables().units(reg)).collect();
    units.order();
    units.dedup();
    units
}

/// Whether `inst` computes something, and still does. A dead one may stay as a `KILL` of physical registers.
fn is_kept(before: &Function, after: &Function, inst: Inst) -> bool {
    let opcode = before.opcode(inst);
    let computes = !is_copy(opcode) && opcode != Opcode::IMPLICIT_DEF && !before.insts[inst].is_debug();
    computes
        && after.block_of(inst).is_some()
        && after.opcode(inst) != Opcode::IMPLICIT_DEF
        && (after.opcode(inst) != Opcode::KILL || opcode == Opcode::KILL)
}

fn lost_or_moved(before: &Function, after: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |function, inst, what| {
        if findings.len() < MAX_FINDINGS {
            findings
                .push(Finding::error(CHECK, format!("`{}` {what}", print::inst(function, inst))).at(inst));
        }
    };
    let mut order: SecondaryMap<Inst, u32> = SecondaryMap::new();
    for (inst, position) in after.all_insts().zip(0..) {
        order[inst] = position;
        if !before.insts.is_valid(inst)
            && after.desc(inst).flags.intersects(EFFECTS)
            && !after.insts[inst].is_debug()
        {
            report(after, inst, "is new, and has an effect");
        }
    }
    let mut last = 0;
    for inst in before.all_insts() {
        if is_kept(before, after, inst) {
            if order[inst] < last || before.block_of(inst) != after.block_of(inst) {
                report(after, inst, "was moved");
            }
            last = order[inst];
        } else if before.desc(inst).flags.intersects(EFFECTS) && !before.insts[inst].is_debug() {
            report(before, inst, "was removed, though it has an effect");
        }
    }
    findings
}

fn compare(
    before: &Function,
    after: &Function,
    prover: &mut Prover,
    inst: Inst,
    block: Block,
) -> Option<Finding> {
    let fault = |what| Some(Finding::error(CHECK, format!("`{}` {what}", print::inst(after, inst))).at(inst));
    let (then, now) = (before.operands(inst), after.operands(inst));
    if folded::gained_a_load(before, after, inst) {
        let is_sound = folded::reads_the_same(before, after, prover, inst, block);
        return if is_sound { None } else { fault("does not load what it used to read") };
    }
    // Commuting may drop an immediate from the end.
    if then.iter().skip(now.len()).any(|operand| operand.imm().is_none()) {
        return fault("lost an operand");
    }
    let is_tied = |function: &Function, position: usize| {
        let operands = function.operands(inst);
        let pair =
            operands[position].reg().and_then(|own| Some((own, operands.get(own.tied? as usize)?.reg()?)));
        pair.is_some_and(|(own, other)| (own.reg, own.sub) == (other.reg, other.sub))
    };
    if (0..then.len().min(now.len())).any(|position| is_tied(before, position) && !is_tied(after, position)) {
        return fault("no longer has one register in its tied operands");
    }

    let uses = (0..then.len()).filter(|&position| then[position].reg().is_some_and(|reg| reg.is_use()));
    let same_shape = shape::same_shape(before, inst, after, inst);
    let differs = |prover: &mut Prover, at| Some((at, prover.same_read(inst, block, at, at).err()?));
    let mut mismatch = uses.clone().find_map(|at| differs(prover, at));
    if same_shape && mismatch.is_none() {
        return None;
    }
    let (mut implicit, mut explicit): (SmallVec<[usize; 8]>, SmallVec<[usize; 8]>) =
        uses.partition(|&position| then[position].reg().is_some_and(|reg| reg.is_implicit()));
    let may_commute =
        before.desc(inst).flags.contains(OpcodeFlags::COMMUTABLE) && explicit.len() <= MAX_COMMUTED_USES;
    if may_commute && reordered(prover, inst, block, &explicit.clone(), &mut explicit) {
        mismatch = implicit.drain(..).find_map(|at| differs(prover, at));
    } else if mismatch.is_none() {
        return fault("is no longer the same operation");
    }
    mismatch.map(|(position, mismatch)| describe(before, after, inst, position, &mismatch))
}

/// Whether the uses at `now`, in some order, read what those at `then` did.
fn reordered(prover: &mut Prover, inst: Inst, block: Block, then: &[usize], now: &mut [usize]) -> bool {
    let Some((&first, rest)) = then.split_first() else { return true };
    (0..now.len()).any(|choice| {
        now.swap(0, choice);
        let found = prover.same_read(inst, block, first, now[0]).is_ok()
            && reordered(prover, inst, block, rest, &mut now[1..]);
        now.swap(0, choice);
        found
    })
}

fn describe(
    before: &Function,
    after: &Function,
    inst: Inst,
    position: usize,
    mismatch: &Mismatch,
) -> Finding {
    let operand = &after.operands(inst)[position];
    let (then, now) = (name(before, mismatch.before), name(after, mismatch.after));
    let place = format!("`{}` in `{}`", print::operand(after, operand), print::inst(after, inst));
    let message = match mismatch.before == mismatch.after {
        true => format!("{place} reads other lanes of {now} than it did"),
        false => format!("{place} read {then}, and now reads {now}"),
    };
    let finding = Finding::error(CHECK, message).at(inst);
    match operand.reg() {
        Some(read) if read.sub.is_some() => {
            finding.on(read.reg).in_lanes(after.tables().compose_lanes(read.sub, mismatch.lanes))
        }
        Some(read) => finding.on(read.reg).in_lanes(mismatch.lanes),
        None => finding,
    }
}

fn name(function: &Function, source: Source) -> String {
    let unit = |unit| function.tables().unit_roots(unit).next().map(|reg| print::reg(function, reg));
    match source {
        Source::Undefined | Source::Dead(_) => "an undefined value".to_owned(),
        Source::Result(inst, _) | Source::Later(inst) | Source::Computed(inst, _) => {
            format!("the result of `{}`", print::inst(function, inst))
        }
        Source::Literal(..) => "a constant".to_owned(),
        Source::Entry(Place::Stack(slot)) => format!("what `%stack.{slot}` held earlier"),
        Source::Read(inst, _) => format!("an operand of `{}`", print::inst(function, inst)),
        Source::Entry(Place::Virtual(reg)) => format!("what `{}` held earlier", print::reg(function, reg)),
        Source::Entry(Place::Incoming(phi)) => format!("a source of `{}`", print::inst(function, phi)),
        Source::Entry(Place::Unit(part)) | Source::Constant(part) => {
            format!("what `{}` held earlier", unit(part).unwrap_or_default())
        }
    }
}
