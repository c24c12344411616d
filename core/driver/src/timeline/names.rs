//! Between ids and the text's own names and lines, in either language.
//!
//! Ids may come from a link or from another pass's code, so each is looked up, never indexed.

use super::{Entity, State, Timeline};
use crate::ir;
use crate::mir::{Block, Inst, Reg, print};
use crate::pass::CodeRef;

pub fn inst(code: CodeRef<'_>, inst: Inst) -> Option<String> {
    match code {
        CodeRef::Machine(function) => function.insts.is_valid(inst).then(|| print::inst(function, inst)),
        CodeRef::Ir(function) => function.values.is_valid(inst).then(|| ir::print::inst(function, inst)),
    }
}

pub fn block(code: CodeRef<'_>, block: Block) -> Option<String> {
    match code {
        CodeRef::Machine(function) => function.blocks.is_valid(block).then(|| print::block(function, block)),
        CodeRef::Ir(function) => {
            function.blocks.is_valid(block).then(|| format!("%{}", function.block_name(block)))
        }
    }
}

pub fn reg(code: CodeRef<'_>, reg: Reg) -> Option<String> {
    let function = code.machine()?;
    let is_virtual = reg.vreg().is_some_and(|reg| function.vregs.is_valid(reg));
    let is_physical = reg.phys().is_some_and(|reg| usize::from(reg.0) < function.tables().reg_count());
    (is_virtual || is_physical).then(|| print::reg(function, reg))
}

pub fn inst_on_line(state: &State, line: u32) -> Option<Inst> {
    let is_there = |&inst: &Inst| state.line_of(inst) == Some(line);
    match state.code() {
        CodeRef::Machine(function) => function.insts.keys().find(is_there),
        CodeRef::Ir(function) => function.all_insts().find(is_there),
    }
}

/// The virtual register or block that the text calls `name`.
pub fn find(code: CodeRef<'_>, name: &str) -> Option<Entity> {
    let (blocks, regs): (Vec<Block>, Vec<Reg>) = match code {
        CodeRef::Machine(function) => {
            (function.layout.clone(), function.vregs.keys().map(Reg::from).collect())
        }
        CodeRef::Ir(function) => (function.layout().collect(), Vec::new()),
    };
    let block = blocks.into_iter().find(|&known| block(code, known).as_deref() == Some(name));
    let reg = regs.into_iter().find(|&known| reg(code, known).as_deref() == Some(name));
    reg.map(Entity::Reg).or(block.map(|block| Entity::of_block(code, block)))
}

impl Timeline {
    /// What `step` is about, as it stood when its pass began, or for something new, when it ended.
    pub fn subject_of(&self, step: usize) -> Option<String> {
        let (stage, summary) = (&self.stages[self.stage_of(step)?], self.summary_of(step)?);
        let codes = || {
            let ends = [Some(stage.input()), stage.output()].into_iter().flatten().map(State::code);
            ends.filter(|code| code.machine().is_none() == self.is_about_ir(step))
        };
        let inst = || codes().find_map(|code| inst(code, summary.inst?));
        let block = || codes().find_map(|code| block(code, summary.block?));
        let reg = |at: usize| codes().find_map(|code| reg(code, summary.regs[at]));
        // The allocator decides on a register, and its def says little.
        let is_turn = stage.start().pass().allocation().is_some() && summary.regs[0].vreg().is_some();
        let turn = is_turn.then(|| reg(0)).flatten().map(|name| match reg(1) {
            Some(home) => format!("{name} → {home}"),
            None => name,
        });
        turn.or_else(inst).or_else(|| reg(0)).or_else(block).or_else(|| Some(stage.title().to_owned()))
    }
}
