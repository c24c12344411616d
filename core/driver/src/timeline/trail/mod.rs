//! The steps that touch one register, instruction or block.
//!
//! The log names only what a step decided on, and a step does more: it renames every use of the register
//! that it joins, and erases the defs that die with a copy. So the run is replayed with an eye on that one
//! thing, and on whatever takes its place.

mod instruction;
mod register;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Agreement, Stage, Timeline};
use crate::mir::{Block, Inst, Reg};
use crate::pass::{CodeRef, Detail, Pass, Summary};

/// A filter and a selection are followed at once, and one may have just changed.
const MOST_KEPT: usize = 3;

/// IR and machine code count their instructions and blocks apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entity {
    Reg(Reg),
    Inst(Inst),
    Block(Block),
    IrInst(Inst),
    IrBlock(Block),
}

impl Entity {
    pub fn of_inst(code: CodeRef<'_>, inst: Inst) -> Entity {
        if code.machine().is_some() { Entity::Inst(inst) } else { Entity::IrInst(inst) }
    }

    pub fn of_block(code: CodeRef<'_>, block: Block) -> Entity {
        if code.machine().is_some() { Entity::Block(block) } else { Entity::IrBlock(block) }
    }
}

/// What was followed, up to which step, and the steps that touch it.
pub(super) type Trail = (Entity, usize, Rc<[usize]>);

trait Watch {
    /// A pass may change the code as it starts, and that is no step.
    fn start(&mut self, pass: &dyn Pass);

    /// Whether the step that `pass` has just made touches what is watched.
    fn is_touched(&mut self, step: &Summary, pass: &dyn Pass) -> bool;
}

impl Timeline {
    /// The steps that decide on `entity`, make, rewrite or erase it, in order.
    pub fn steps_touching(&self, entity: Entity) -> Rc<[usize]> {
        let mut trails = self.trails.borrow_mut();
        if let Some((.., steps)) = trails.iter().find(|it| (it.0, it.1) == (entity, self.last_step())) {
            return steps.clone();
        }
        let is_ir = matches!(entity, Entity::IrInst(_) | Entity::IrBlock(_));
        let steps: Rc<[usize]> = match entity {
            // From dump to dump, only machine instructions and registers keep their ids.
            Entity::IrInst(_) | Entity::Block(_) | Entity::IrBlock(_) if self.is_from_log() => Vec::new(),
            Entity::Reg(reg) => self.watch(&mut register::Watched::new(reg), is_ir),
            Entity::Inst(inst) | Entity::IrInst(inst) => {
                self.watch(&mut instruction::Watched::new(inst), is_ir)
            }
            Entity::Block(block) | Entity::IrBlock(block) => {
                self.watch(&mut WatchedBlock { block, exists: false }, is_ir)
            }
        }
        .into();
        trails.truncate(MOST_KEPT - 1);
        trails.insert(0, (entity, self.last_step(), steps.clone()));
        steps
    }

    /// Whether the ids in the summary of `step` are those of IR. Selection's are those of the code that it makes,
    /// unless it gives up.
    pub fn is_about_ir(&self, step: usize) -> bool {
        self.stage_of(step).is_some_and(|stage| self.stages[stage].is_about_ir(step))
    }

    /// How many steps leave IR, counting the input. Machine code follows them.
    pub fn ir_steps(&self) -> usize {
        if self.input.machine().is_some() {
            return 0;
        }
        (1..=self.last_step()).find(|&step| !self.is_about_ir(step)).unwrap_or(self.last_step() + 1)
    }

    fn watch(&self, watch: &mut dyn Watch, is_ir: bool) -> Vec<usize> {
        let mut touching = Vec::new();
        for stage in &self.stages {
            let is_wanted = |&step: &usize| step <= self.last_step() && stage.is_about_ir(step) == is_ir;
            let steps = stage.steps.clone().filter(is_wanted);
            if stage.start.machine().is_none() == is_ir {
                watch.start(stage.start.pass());
            }
            if let (None, Some(dump)) = (stage.kind, stage.output()) {
                // Where our own decisions came to the same code, they have said more.
                let is_touched = |&step: &usize| watch.is_touched(&self.log[step - 1], dump.pass());
                touching
                    .extend(steps.filter(is_touched).filter(|_| stage.agreement != Some(Agreement::Equal)));
                continue;
            }
            let mut pass = stage.start.pass().checkpoint();
            for step in steps {
                if !stage.fails_at(step) {
                    pass.step(Detail::Summary).ok();
                }
                if watch.is_touched(&self.log[step - 1], &*pass) {
                    touching.push(step);
                }
            }
        }
        touching
    }
}

impl Stage {
    pub fn fails_at(&self, step: usize) -> bool {
        self.failure.is_some() && step + 1 == self.steps.end
    }

    fn is_about_ir(&self, step: usize) -> bool {
        let selects = self.name == crate::pass::amdgpu::select::KIND.name && !self.fails_at(step);
        !selects && self.output().unwrap_or(&self.input).machine().is_none()
    }
}

struct WatchedBlock {
    block: Block,
    exists: bool,
}

impl Watch for WatchedBlock {
    fn start(&mut self, pass: &dyn Pass) {
        self.exists = super::names::block(pass.code(), self.block).is_some();
    }

    fn is_touched(&mut self, step: &Summary, pass: &dyn Pass) -> bool {
        let existed = self.exists;
        self.start(pass);
        step.block == Some(self.block) || self.exists && !existed
    }
}
