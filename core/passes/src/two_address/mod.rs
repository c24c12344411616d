//! Two-address rewriting: what SSA writes with two registers, the machine does in one.
//!
//! ```text
//! %2 = ADD %0(tied), %1                 %2 = COPY %0;  %2 = ADD %2(tied), %1
//! %2 = INSERT_SUBREG %0, %1, sub1   =>  %2 = COPY %0;  %2.sub1 = COPY %1
//! %2 = REG_SEQUENCE %0, sub0, %1, sub1  undef %2.sub0 = COPY %0;  %2.sub1 = COPY %1
//! ```
//!
//! The coalescer can remove such a copy only if the source dies at it. So the pass first tries to make
//! that true, or to do without the tie: see `remedy`. It goes down each block once, and looks at an
//! instruction again only if it has been moved.

mod commute;
mod decision;
mod hints;
mod remedy;
mod reschedule;
mod sequence;
mod ties;

use std::sync::Arc;

pub use decision::{Action, Attempt, Decision, Obstacle, Preference};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::hints::Hints;
use self::ties::TieOrder;
use super::editor::Editor;
use super::{
    Code, CodeRef, Detail, Failure, Needs, Pass, PassKind, Picture, Pipelines, Proof, Settings, Started, Step,
};
use crate::machine_code;
use crate::mir::{Function, Inst, Property, Reg};
use crate::tables::Opcode;

const NAME: &str = "twoaddressinstruction";

pub const KIND: PassKind = PassKind {
    name: NAME,
    aliases: &["two-address-instruction"],
    title: "Two-address rewriting",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::MachineCode,
    proof: Proof::OutOfSsa,
    picture: Picture::Lanes,
    options: &[reschedule::ENABLED, commute::MAX_LOOP_COPIES],
    start,
};

#[derive(Clone)]
#[doc(alias = "TwoAddressInstructionPass")]
struct TwoAddress {
    editor: Editor,
    /// How many blocks have been entered.
    entered: usize,
    next: Option<Inst>,
    hints: Hints,
    tie_order: TieOrder,
    /// How many operands of the function read each physical register.
    physical_reads: Arc<FxHashMap<Reg, u32>>,
    /// The current block's defs of each physical register.
    physical_defs: FxHashMap<Reg, SmallVec<[Inst; 4]>>,
    optimises: bool,
    /// Without `livevars` the kill flags are read as they stand, and are not moved.
    has_liveness: bool,
    reschedules: bool,
    max_loop_copies: usize,
}

fn start(code: Code, settings: &Settings) -> Started {
    let mut editor = Editor::new(machine_code(code)?);
    let has_liveness = settings.analyses_at_hand(&editor.function)?.live_variables;
    editor.function.set_property(Property::IsSsa, false);
    editor.function.count_instr_numbers();
    let function = &editor.function;
    let mut physical_reads = FxHashMap::default();
    for operand in function.all_insts().flat_map(|inst| function.reg_operands(inst)) {
        if operand.is_use() && operand.reg.phys().is_some() {
            *physical_reads.entry(operand.reg).or_default() += 1;
        }
    }
    let optimises = !settings.is_unoptimised && function.header.attribute("optnone").is_none();
    let (hints, tie_order, physical_defs) = Default::default();
    let physical_reads = Arc::new(physical_reads);
    Ok(Box::new(TwoAddress {
        editor,
        entered: 0,
        next: None,
        hints,
        tie_order,
        physical_reads,
        physical_defs,
        optimises,
        has_liveness,
        reschedules: has_liveness && settings.number(&reschedule::ENABLED)? != 0,
        max_loop_copies: settings.number(&commute::MAX_LOOP_COPIES)? as usize,
    }))
}

/// The destination and source of an instruction that the coalescer may remove.
fn as_copy(function: &Function, inst: Inst) -> Option<(Reg, Reg)> {
    let source = match function.opcode(inst) {
        Opcode::COPY => 1,
        Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => 2,
        _ => return None,
    };
    let reg = |position: usize| Some(function.operands(inst).get(position)?.reg()?.reg);
    reg(0).zip(reg(source))
}

/// The result of `inst` that overwrites `source`.
fn overwriter(function: &Function, inst: Inst, source: Reg) -> Option<Reg> {
    let def =
        function.reg_operands(inst).filter(|it| it.is_use() && it.reg == source).find_map(|it| it.tied)?;
    Some(function.operands(inst).get(usize::from(def))?.reg()?.reg)
}

fn overlap(function: &Function, a: Reg, b: Reg) -> bool {
    a == b || a.phys().zip(b.phys()).is_some_and(|(a, b)| function.tables().regs_overlap(a, b))
}

impl TwoAddress {
    fn advance(&mut self) -> Option<Inst> {
        let function = &self.editor.function;
        loop {
            let Some(inst) = self.next else {
                self.next = function.first_inst(*function.layout.get(self.entered)?);
                self.entered += 1;
                self.hints.start_block();
                self.physical_defs = FxHashMap::default();
                for inst in std::iter::successors(self.next, |&inst| function.next_inst(inst)) {
                    for def in function.reg_operands(inst).filter(|it| it.is_def() && it.reg.phys().is_some())
                    {
                        self.physical_defs.entry(def.reg).or_default().push(inst);
                    }
                }
                continue;
            };
            self.next = function.next_inst(inst);
            let data = &function.insts[inst];
            if !data.inside_bundle && (!data.is_debug() || data.opcode == Opcode::PSEUDO_PROBE) {
                return Some(inst);
            }
        }
    }

    /// `None` for an instruction that needs nothing.
    fn visit(&mut self, inst: Inst) -> Result<Option<Decision>, Failure> {
        self.editor.made.clear();
        let block = self.editor.function.block_of(inst);
        let result = self.editor.function.reg_operands(inst).next().map_or(Reg::NONE, |it| it.reg);
        let mut attempts = Vec::new();
        let (action, seen) = if self.editor.function.opcode(inst) == Opcode::REG_SEQUENCE {
            let first = sequence::expand(&mut self.editor, inst)?;
            if first != inst {
                self.editor.made.iter().for_each(|&new| self.hints.allocate(new));
                self.hints.free(None);
            }
            self.hints.pass_over(&self.editor, first);
            (Some(Action::Sequence), first)
        } else {
            self.hints.pass_over(&self.editor, inst);
            (self.untie(inst, &mut attempts)?, inst)
        };
        self.hints.forget_clobbered(&self.editor.function, seen);
        let made = std::mem::take(&mut self.editor.made);
        made.iter().chain([&seen]).for_each(|&done| self.hints.note_reads(&self.editor.function, done));
        Ok(action.map(|action| Decision { inst, block, result, attempts, action, made }))
    }

    fn untie(&mut self, inst: Inst, attempts: &mut Vec<Attempt>) -> Result<Option<Action>, Failure> {
        let open = ties::open(&self.editor, inst)?;
        let is_insert = self.editor.function.opcode(inst) == Opcode::INSERT_SUBREG;
        if open.is_empty() && !is_insert {
            return Ok(None);
        }
        self.editor.locate_at(Some(inst));
        let open: Vec<_> =
            open.into_iter().filter(|&tie| !ties::rename_if_undefined(&mut self.editor, inst, tie)).collect();
        if let [tie] = open[..]
            && self.optimises
            && let Some(action) = self.find_remedy(inst, tie, attempts)?
        {
            return Ok(Some(action));
        }
        let mut copies = Vec::new();
        for group in self.tie_order.by_source(&self.editor.function, inst, &open) {
            copies.push(ties::copy_source(
                &mut self.editor,
                &mut self.hints,
                inst,
                &group,
                self.has_liveness,
            )?);
        }
        if is_insert {
            sequence::insert_as_copy(&mut self.editor, inst)?;
        }
        Ok(Some(if is_insert { Action::Insert } else { Action::Copied(copies) }))
    }
}

impl Pass for TwoAddress {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        while let Some(inst) = self.advance() {
            if let Some(decision) = self.visit(inst).map_err(|failure| failure.at(Some(inst)))? {
                let summary = decision.summary();
                let decision =
                    (detail == Detail::Full).then(|| super::Decision::TwoAddress(Box::new(decision)));
                return Ok(Some(Step { summary, decision }));
            }
        }
        Ok(None)
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.editor.function)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.editor.function))
    }
}
