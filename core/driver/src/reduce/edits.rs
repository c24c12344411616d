//! The ways in which a function can be made smaller. An edit may leave it invalid; `repair` follows.

use std::ops::Range;
use std::sync::Arc;

use super::{blocks, repair};
use crate::analysis::live::LiveFunction;
use crate::bug::Bugs;
use crate::mir::{Function, Inst, Operand, Reg, RegFlags, Text, print};
use crate::tables::{Opcode, OpcodeFlags};

pub struct Edit<F> {
    /// How many items there are to try it on.
    count: fn(&F) -> usize,
    /// `None` if it does not apply to those items.
    pub apply: fn(&mut F, Range<usize>) -> Option<()>,
    /// Whether it takes more than one item at a time.
    in_runs: bool,
}

impl<F> Edit<F> {
    pub fn items(&self, function: &F) -> (usize, bool) {
        ((self.count)(function), self.in_runs)
    }
}

pub const fn in_runs<F>(count: fn(&F) -> usize, apply: fn(&mut F, Range<usize>) -> Option<()>) -> Edit<F> {
    Edit { count, apply, in_runs: true }
}

pub const fn singly<F>(count: fn(&F) -> usize, apply: fn(&mut F, Range<usize>) -> Option<()>) -> Edit<F> {
    Edit { count, apply, in_runs: false }
}

/// Those that remove the most come first.
pub const EDITS: [Edit<Function>; 13] = [
    singly(|_| 2, |function, item| remove_annotations(function, item.start == 1)),
    in_runs(|function| function.layout.len(), blocks::remove),
    in_runs(|function| function.all_insts().count(), remove_instructions),
    singly(|function| function.layout.len(), |function, item| blocks::bypass(function, item.start)),
    singly(|function| function.layout.len(), |function, item| blocks::merge(function, item.start)),
    singly(|function| function.layout.len(), |function, item| blocks::cut_exits(function, item.start)),
    singly(|function| function.layout.len(), |function, item| blocks::fall_into_target(function, item.start)),
    singly(|function| function.all_insts().count(), |function, item| forward_copy(function, item.start)),
    in_runs(|function| optional_operands(function).len(), remove_operands),
    in_runs(|function| function.blocks.values().map(|block| block.live_ins.len()).sum(), remove_live_ins),
    in_runs(|function| function.header.fields.fields().len(), remove_fields),
    singly(|_| 1, |function, _| split_registers(function)),
    singly(
        |_| 1,
        |function, _| {
            repair::renumber(function, true);
            Some(())
        },
    ),
];

/// Memory operands, source positions and the names that tie blocks to the IR; then perhaps the IR itself.
fn remove_annotations(function: &mut Function, with_ir: bool) -> Option<()> {
    for data in function.insts.values_mut() {
        data.suffix = Text::EMPTY;
    }
    for data in function.blocks.values_mut() {
        data.name = Text::EMPTY;
        data.successors.iter_mut().for_each(|edge| edge.probability = None);
    }
    function.header_mut().live_ins.clear();
    if with_ir {
        function.header_mut().ir = Arc::default();
        let text = print::function(function);
        let has_allocas = function.header.node("stack").is_some_and(|stack| {
            stack.items().iter().any(|object| object.get("name").is_some_and(|name| !name.is_empty()))
        });
        (!has_allocas && !["%ir", "@", "!"].iter().any(|reference| text.contains(reference))).then_some(())?;
    }
    Some(())
}

/// Returns stay, so that the function still ends properly.
fn remove_instructions(function: &mut Function, run: Range<usize>) -> Option<()> {
    let chosen = function.all_insts().take(run.end).skip(run.start);
    let heads = chosen
        .filter(|&inst| !function.insts[inst].inside_bundle && !function.has_flag(inst, OpcodeFlags::RETURN));
    let doomed: Vec<Inst> = heads.flat_map(|head| function.bundle(head)).collect();
    doomed.iter().for_each(|&inst| function.remove(inst));
    (!doomed.is_empty()).then_some(())
}

/// Removes a copy of a whole register, and names its source wherever its destination stood.
fn forward_copy(function: &mut Function, position: usize) -> Option<()> {
    let copy = function.all_insts().nth(position).filter(|&inst| function.opcode(inst) == Opcode::COPY)?;
    let [Operand::Reg(to), Operand::Reg(from), ..] = *function.operands(copy) else { return None };
    (to.reg.vreg().is_some() && from.reg.vreg().is_some() && to.sub.is_none()).then_some(())?;
    function.remove(copy);
    let tables = function.tables();
    for inst in function.insts.keys() {
        for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut) {
            if operand.reg == to.reg {
                (operand.reg, operand.sub) = (from.reg, tables.compose(from.sub, operand.sub));
            }
            if operand.reg == from.reg {
                operand.flags -= RegFlags::KILLED | RegFlags::DEAD;
            }
        }
    }
    Some(())
}

/// The implicit operands that the opcode does not call for.
fn optional_operands(function: &Function) -> Vec<(Inst, usize)> {
    let mut found = Vec::new();
    for inst in function
        .all_insts()
        .filter(|&inst| !matches!(function.opcode(inst), Opcode::UNKNOWN | Opcode::BUNDLE))
    {
        let (desc, operands) = (function.desc(inst), function.operands(inst));
        let is_required = |reg: Reg| {
            let mut required = desc.implicit_defs().chain(desc.implicit_uses());
            reg.phys().is_some_and(|reg| required.any(|other| function.tables().regs_overlap(reg, other)))
        };
        // Ties name positions, so nothing before one can go.
        for (position, operand) in operands.iter().enumerate().rev() {
            match operand.reg() {
                Some(own) if own.tied.is_some() => break,
                Some(own) if own.is_implicit() && !is_required(own.reg) => found.push((inst, position)),
                _ => {}
            }
        }
    }
    found
}

fn remove_operands(function: &mut Function, run: Range<usize>) -> Option<()> {
    for &(inst, position) in &optional_operands(function)[run] {
        let mut operands = function.operands(inst).to_vec();
        operands.remove(position);
        function.set_operands(inst, &operands);
    }
    Some(())
}

fn remove_live_ins(function: &mut Function, run: Range<usize>) -> Option<()> {
    let mut positions = 0..;
    for block in function.blocks.values_mut() {
        block.live_ins.retain(|_| positions.next().is_some_and(|position| !run.contains(&position)));
    }
    Some(())
}

fn remove_fields(function: &mut Function, run: Range<usize>) -> Option<()> {
    const TABLES: [(&str, &str); 4] = [
        ("stack", "%stack."),
        ("fixedStack", "%fixed-stack."),
        ("constants", "%const."),
        ("jumpTable", "%jump-table."),
    ];
    let keys: Vec<String> =
        function.header.fields.fields()[run].iter().map(|field| field.0.clone()).collect();
    for key in &keys {
        function.header_mut().fields.remove(key);
    }
    let text = print::function(function);
    let is_missed =
        |&(key, reference): &(&str, &str)| function.header.node(key).is_none() && text.contains(reference);
    (!TABLES.iter().any(is_missed)).then_some(())
}

/// Gives unrelated values registers of their own, as LLVM's verifier wants once it has intervals.
fn split_registers(function: &mut Function) -> Option<()> {
    let mut code = LiveFunction::new(function.clone(), Bugs::default()).ok()?;
    for reg in function.vregs.keys() {
        code.split_components(reg);
    }
    (code.function.vregs.len() > function.vregs.len()).then_some(())?;
    // The analysis also sets flags, which would go stale as the function shrinks.
    function.vregs = code.function.vregs.clone();
    for id in function.insts.keys().flat_map(|inst| code.function.operand_ids(inst)) {
        if let Some((own, split)) = function.operand_mut(id).reg_mut().zip(code.function.operand(id).reg()) {
            own.reg = split.reg;
        }
    }
    Some(())
}
