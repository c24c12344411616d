//! What the pictures need to know of a function, in either language.

use crate::ir;
use crate::mir::{Block, Inst, print};
use crate::pass::CodeRef;
use crate::sorting::Sorting;
use crate::target::falls_through;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    FallsThrough,
    Jumps,
    /// One side of a conditional `br`.
    When(bool),
}

pub fn blocks(code: CodeRef<'_>) -> Vec<Block> {
    match code {
        CodeRef::Machine(function) => function.layout.clone(),
        CodeRef::Ir(function) => function.layout().collect(),
    }
}

/// The blocks of `before` from which a step may have erased something.
pub fn shrunk_blocks(before: CodeRef<'_>, after: CodeRef<'_>) -> Vec<Block> {
    let Some((before, after)) = before.machine().zip(after.machine()) else { return blocks(before) };
    let mut blocks: Vec<Block> =
        after.erased_since(before).filter_map(|inst| before.block_of(inst)).collect();
    blocks.order();
    blocks.dedup();
    blocks
}

/// One more than the largest block id.
pub fn block_limit(code: CodeRef<'_>) -> usize {
    match code {
        CodeRef::Machine(function) => function.blocks.len(),
        CodeRef::Ir(function) => function.blocks.len(),
    }
}

pub fn each_inst(code: CodeRef<'_>, block: Block, visit: impl FnMut(Inst)) {
    match code {
        CodeRef::Machine(function) => function.block_insts(block).for_each(visit),
        CodeRef::Ir(function) => function.blocks[block].insts.iter().copied().for_each(visit),
    }
}

/// `None` for an instruction that was erased, or is not made yet.
pub fn block_of(code: CodeRef<'_>, inst: Inst) -> Option<Block> {
    match code {
        CodeRef::Machine(function) => function.insts.get(inst).and_then(|_| function.block_of(inst)),
        CodeRef::Ir(function) => function.values.get(inst)?.block,
    }
}

pub fn is_debug(code: CodeRef<'_>, inst: Inst) -> bool {
    match code {
        CodeRef::Machine(function) => function.insts[inst].is_debug(),
        CodeRef::Ir(function) => function.op(inst) == ir::Op::Debug,
    }
}

/// The block that an operand spells as `name`.
pub fn block_called(code: CodeRef<'_>, name: &str) -> Option<Block> {
    match code {
        CodeRef::Machine(_) if !name.starts_with("%bb.") => None,
        CodeRef::Machine(function) => {
            function.layout.iter().copied().find(|&it| print::block(function, it) == name)
        }
        CodeRef::Ir(function) => {
            function.layout().find(|&it| name.strip_prefix('%') == Some(function.block_name(it)))
        }
    }
}

pub fn inst_text(code: CodeRef<'_>, inst: Inst) -> String {
    match code {
        CodeRef::Machine(function) => print::inst(function, inst),
        CodeRef::Ir(function) => {
            ir::print::inst(function, inst).split_whitespace().collect::<Vec<_>>().join(" ")
        }
    }
}

pub fn block_name(code: CodeRef<'_>, block: Block) -> String {
    match code {
        CodeRef::Machine(function) => print::block_label(function, block),
        CodeRef::Ir(function) => function.block_name(block).to_owned(),
    }
}

/// Without the name of the IR's block.
pub fn short_block_name(code: CodeRef<'_>, block: Block) -> String {
    let name = code.machine().map(|function| print::block(function, block));
    name.map_or_else(|| block_name(code, block), |name| name.trim_start_matches('%').to_owned())
}

/// The edges out of `block`, which `next` follows in the layout.
pub fn each_exit(code: CodeRef<'_>, block: Block, next: Option<Block>, mut visit: impl FnMut(Block, Exit)) {
    match code {
        CodeRef::Machine(function) => function.successors(block).for_each(|to| {
            let falls = Some(to) == next && falls_through(function, block, to);
            visit(to, if falls { Exit::FallsThrough } else { Exit::Jumps });
        }),
        CodeRef::Ir(function) => {
            let is_branch = function.terminator(block).is_some_and(|last| function.op(last) == ir::Op::Br);
            match *function.successors(block) {
                [yes, no] if is_branch => {
                    visit(yes, Exit::When(true));
                    visit(no, Exit::When(false));
                }
                ref all => all.iter().for_each(|&to| visit(to, Exit::Jumps)),
            }
        }
    }
}

pub fn is_same_language(a: CodeRef<'_>, b: CodeRef<'_>) -> bool {
    std::mem::discriminant(&a) == std::mem::discriminant(&b)
}
