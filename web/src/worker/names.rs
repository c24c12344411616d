//! Between ids and the text's own names and lines, in either language.
//!
//! Ids may come from a link or from another pass's code, so each is looked up, never indexed.

use lanescope_core::ir;
use lanescope_core::mir::{Block, Inst, Reg, print};
use lanescope_core::pass::CodeRef;
use lanescope_core::timeline::State;
use lanescope_core::view::Selection;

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

/// The register or block that the text calls `name`.
pub fn find(code: CodeRef<'_>, name: &str) -> Option<Selection> {
    let (blocks, regs): (Vec<Block>, Vec<Reg>) = match code {
        CodeRef::Machine(function) => {
            (function.layout.clone(), function.vregs.keys().map(Reg::from).collect())
        }
        CodeRef::Ir(function) => (function.layout().collect(), Vec::new()),
    };
    let block = blocks.into_iter().find(|&known| block(code, known).as_deref() == Some(name));
    let reg = regs.into_iter().find(|&known| reg(code, known).as_deref() == Some(name));
    (block.is_some() || reg.is_some()).then(|| Selection { block, reg, ..Selection::default() })
}
