//! Marks where each value ends, in code that is in SSA form.
//!
//! ```text
//! %1 = ADD %0, %0             %1 = ADD %0, %0
//! %2 = SUB %1, %0       =>    dead %2 = SUB killed %1, killed %0
//! ```
//!
//! Blocks that nothing reaches go first, as do PHIs with one source. Then a step sets the flags of one
//! instruction, so code that has them already takes no step.

mod tidy;

use std::sync::Arc;

use super::editor::Editor;
use super::{
    Code, CodeRef, Detail, Failure, Needs, Outcome, Pass, PassKind, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary,
};
use crate::analysis::live_variables::{LiveVariables, mark_physical};
use crate::mir::{Block, Function, Inst, Reg};
use crate::{machine_code, phi};

pub const KIND: PassKind = PassKind {
    name: "livevars",
    aliases: &["require<live-vars>"],
    title: "Live variables",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::MachineCode,
    proof: Proof::OutOfSsa,
    picture: Picture::Lanes,
    options: &[],
    start,
};

pub enum Decision {
    Unreachable(Vec<Block>),
    /// A PHI with one source. Its readers now read the source, unless that took a copy.
    Forwarded {
        phi: Inst,
        copy: Option<Inst>,
    },
    Flagged(Inst),
}

#[derive(Clone)]
struct Flagging {
    editor: Editor,
    stage: Stage,
}

/// In each list the next one is last.
#[derive(Clone)]
enum Stage {
    Blocks,
    Phis(Vec<Inst>),
    Flags { flagged: Arc<Function>, pending: Vec<Inst> },
}

fn start(code: Code, _: &Settings) -> Started {
    let function = machine_code(code)?;
    phi::check(&function)?;
    crate::require_whole(&function)?;
    Ok(Box::new(Flagging { editor: Editor::new(function), stage: Stage::Blocks }))
}

fn last_first(function: &Function, wanted: impl Fn(Inst) -> bool) -> Vec<Inst> {
    let all = function.layout.iter().rev().flat_map(|&block| function.block_insts_rev(block));
    all.filter(|&inst| wanted(inst)).collect()
}

impl Flagging {
    fn decide(&mut self) -> Option<(Decision, Option<Block>)> {
        let editor = &mut self.editor;
        editor.made.clear();
        loop {
            match &mut self.stage {
                Stage::Blocks => {
                    let dropped = tidy::drop_unreachable_blocks(editor);
                    let function = &editor.function;
                    self.stage =
                        Stage::Phis(last_first(function, |inst| tidy::has_one_source(function, inst)));
                    if let Some(&first) = dropped.first() {
                        return Some((Decision::Unreachable(dropped), Some(first)));
                    }
                }
                Stage::Phis(pending) => {
                    while let Some(phi) = pending.pop() {
                        let block = editor.function.block_of(phi);
                        if tidy::forward(editor, phi).is_some() {
                            return Some((Decision::Forwarded { phi, copy: editor.made.pop() }, block));
                        }
                    }
                    let (function, mut flagged) = (&editor.function, editor.function.clone());
                    LiveVariables::compute(&mut flagged, &editor.mentions);
                    mark_physical(&mut flagged);
                    let pending =
                        last_first(function, |inst| function.operands(inst) != flagged.operands(inst));
                    self.stage = Stage::Flags { flagged: Arc::new(flagged), pending };
                }
                Stage::Flags { flagged, pending } => {
                    let inst = pending.pop()?;
                    editor.function.operands_mut(inst).copy_from_slice(flagged.operands(inst));
                    return Some((Decision::Flagged(inst), flagged.block_of(inst)));
                }
            }
        }
    }
}

impl Pass for Flagging {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        let Some((decision, block)) = self.decide() else { return Ok(None) };
        let (outcome, inst) = match decision {
            Decision::Unreachable(_) => (&Outcome { name: "unreachable", changes_code: true }, None),
            Decision::Forwarded { phi, .. } => {
                (&Outcome { name: "forwarded", changes_code: true }, Some(phi))
            }
            Decision::Flagged(inst) => (&Outcome { name: "flagged", changes_code: true }, Some(inst)),
        };
        let first = inst.and_then(|inst| self.editor.function.reg_operands(inst).next());
        Ok(Some(Step {
            summary: Summary {
                outcome,
                inst,
                block,
                regs: [first.map_or(Reg::NONE, |it| it.reg), Reg::NONE],
            },
            decision: (detail == Detail::Full).then_some(super::Decision::LiveVariables(decision)),
        }))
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
