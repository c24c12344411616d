//! A function's blocks and branches with their exact offsets, for those who show them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{Offsets, branch_bits};
use crate::Failure;
use crate::mir::{Block, Function, Inst};
use crate::tables::OpcodeFlags;
use crate::target::{ACROSS_SECTIONS, Branch, BranchBits, Reach, section, terminators};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// In layout order.
    pub blocks: Vec<BlockSpan>,
    /// In the order of their sources.
    pub branches: Vec<BranchSpan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockSpan {
    pub block: Block,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchSpan {
    pub inst: Inst,
    pub from: Block,
    pub to: Block,
    /// Of the branch itself.
    pub offset: u64,
    pub displacement: i64,
    /// `None` for a long branch, which reaches anywhere.
    pub reach: Option<Reach>,
    pub is_conditional: bool,
    /// Its destination may be anywhere then, whatever `displacement` says.
    pub crosses_sections: bool,
}

impl BranchSpan {
    pub fn is_in_range(&self) -> bool {
        let displacement = if self.crosses_sections { ACROSS_SECTIONS } else { self.displacement };
        self.reach.is_none_or(|reach| reach.contains(displacement))
    }
}

/// Measures any machine function. `options` are `Settings::options`, for the branches' reach.
pub fn layout(function: &Function, options: &BTreeMap<String, String>) -> Result<Layout, Failure> {
    Ok(Layout::new(function, &Offsets::measure(function)?, &branch_bits(options)?))
}

impl Layout {
    /// Places the blocks anew, so the offsets of a pass in the middle of a round will do.
    pub fn new(function: &Function, offsets: &Offsets, bits: &BranchBits) -> Layout {
        let mut offsets = offsets.clone();
        offsets.place_all(function);
        let mut layout = Layout::default();
        let has_attributes = |block: Block| !function.blocks[block].attributes.is_empty();
        for &from in &function.layout {
            layout.blocks.push(BlockSpan {
                block: from,
                offset: offsets.starts[from],
                size: offsets.sizes[from],
            });
            for inst in terminators(function, from) {
                let Some((branch, reach)) = destination(function, from, inst, bits) else { continue };
                let (Branch { to, is_conditional, .. }, offset) = (branch, offsets.start_of(function, inst));
                let reach = reach.filter(|_| !offsets.is_long[from]);
                let displacement = offsets.starts[to] as i64 - offset as i64;
                layout.branches.push(BranchSpan {
                    inst,
                    from,
                    to,
                    offset,
                    displacement,
                    reach,
                    is_conditional,
                    crosses_sections: (has_attributes(from) || has_attributes(to))
                        && section(function, from) != section(function, to),
                });
            }
        }
        layout
    }

    /// Where the last block ends.
    pub fn size(&self) -> u64 {
        self.blocks.last().map_or(0, |last| last.offset + last.size)
    }
}

fn destination(
    function: &Function,
    from: Block,
    inst: Inst,
    bits: &BranchBits,
) -> Option<(Branch, Option<Reach>)> {
    if let Some(branch) = Branch::of(function, inst) {
        let reach = branch.reach(function, bits);
        return (reach.is_some() || !branch.is_conditional).then_some((branch, reach));
    }
    let flags = function.desc(inst).flags;
    let is_computed = flags.intersects(OpcodeFlags::BRANCH | OpcodeFlags::INDIRECT_BRANCH)
        && !flags.contains(OpcodeFlags::RETURN);
    match function.blocks[from].successors[..] {
        [only] if is_computed => Some((Branch { inst, to: only.block, is_conditional: false }, None)),
        _ => None,
    }
}

/// The text of `print<block-offsets>`.
pub fn print_offsets(function: &Function) -> Result<String, Failure> {
    let offsets = Offsets::measure(function)?;
    let mut text = format!("Block offsets for machine function: {}:\n", function.header.name);
    for &block in &function.layout {
        let (number, start, size) =
            (function.blocks[block].number, offsets.starts[block], offsets.sizes[block]);
        let _ = writeln!(text, "%bb.{number} offset={start:#x} size={size:#x}");
    }
    Ok(text)
}
