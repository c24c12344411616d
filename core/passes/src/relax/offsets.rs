//! Where each block starts, and how long it is, by LLVM's estimate.

use cranelift_entity::SecondaryMap;

use crate::Failure;
use crate::mir::{Block, Function, Inst, print};
use crate::tables::Opcode;
use crate::target::{ACROSS_SECTIONS, LateHooks, inst_size, late_hooks, section, terminators};

/// Compilers write a handful. The work on a block's branches grows faster than their number.
const MOST_TERMINATORS: usize = 64;

#[doc(alias = "BasicBlockInfo")]
#[derive(Clone, Debug)]
pub struct Offsets {
    pub starts: SecondaryMap<Block, u64>,
    pub sizes: SecondaryMap<Block, u64>,
    /// False within a round, once a block has grown and those after it have not moved.
    pub starts_are_exact: bool,
    /// The long branches that the pass has made, which reach anywhere whatever their opcode.
    pub(super) is_long: SecondaryMap<Block, bool>,
    function_alignment: u64,
}

pub(super) fn hooks(function: &Function) -> Result<&'static dyn LateHooks, Failure> {
    let hooks = late_hooks(&function.target).ok_or_else(|| {
        let target = function.tables().name;
        let which = if target == "generic" { "an unknown target" } else { target };
        Failure::new(format!(
            "instruction sizes and branches are modelled for AMDGPU, AArch64, RISC-V, LoongArch and AVR, not for {which}"
        ))
    })?;
    match hooks.unmodelled_feature(&function.target) {
        Some(feature) => {
            Err(Failure::new(format!("instruction sizes are not modelled with the feature `{feature}`")))
        }
        None => Ok(hooks),
    }
}

impl Offsets {
    pub fn measure(function: &Function) -> Result<Offsets, Failure> {
        hooks(function)?;
        let mut offsets = Offsets {
            starts: SecondaryMap::new(),
            sizes: SecondaryMap::new(),
            starts_are_exact: false,
            is_long: SecondaryMap::new(),
            function_alignment: function.header.number("alignment").unwrap_or(1).max(1) as u64,
        };
        for &block in &function.layout {
            if let Some(inst) = terminators(function, block).nth(MOST_TERMINATORS) {
                return Err(Failure::new(format!(
                    "a block may end in at most {MOST_TERMINATORS} terminators"
                ))
                .at(Some(inst)));
            }
            for inst in function.block_insts(block).filter(|&inst| !function.insts[inst].inside_bundle) {
                offsets.sizes[block] +=
                    inst_size(function, inst).ok_or_else(|| unknown_size(function, inst))?;
            }
        }
        offsets.place_all(function);
        Ok(offsets)
    }

    /// Puts `block` behind `previous`. If it is more aligned than the function, the padding cannot be
    /// known, so the worst is assumed.
    pub(super) fn place(&mut self, function: &Function, previous: Block, block: Block) {
        let alignment = 1u64 << function.blocks[block].log2_align.min(32);
        let aligned = (self.end_of(previous) + alignment - 1) & !(alignment - 1);
        self.starts[block] = aligned + alignment.saturating_sub(self.function_alignment);
    }

    pub(super) fn place_all(&mut self, function: &Function) {
        for pair in function.layout.windows(2) {
            self.place(function, pair[0], pair[1]);
        }
        self.starts_are_exact = true;
    }

    pub(super) fn start_of(&self, function: &Function, inst: Inst) -> u64 {
        function.block_of(inst).map_or(0, |block| self.end_of(block) - size_from(function, inst))
    }

    fn end_of(&self, block: Block) -> u64 {
        self.starts[block] + self.sizes[block]
    }

    pub(super) fn displacement(&self, function: &Function, branch: Inst, to: Block) -> i64 {
        self.displacement_from(Origin::of(function, branch, to), self.starts[to])
    }

    /// LLVM's offsets have 32 bits, and wrap.
    pub(super) fn displacement_from(&self, origin: Origin, offset: u64) -> i64 {
        match origin {
            Origin::OtherSection => ACROSS_SECTIONS,
            Origin::BeforeEnd(block, bytes) => {
                i64::from(offset as u32) - i64::from((self.end_of(block) - bytes) as u32)
            }
        }
    }
}

/// Where a branch is, in terms that hold wherever its block moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// Than its destination.
    OtherSection,
    BeforeEnd(Block, u64),
}

impl Origin {
    pub fn of(function: &Function, branch: Inst, to: Block) -> Origin {
        match function.block_of(branch).filter(|&from| section(function, from) == section(function, to)) {
            Some(from) => Origin::BeforeEnd(from, size_from(function, branch)),
            None => Origin::OtherSection,
        }
    }
}

/// To the end of the block, where branches are.
fn size_from(function: &Function, inst: Inst) -> u64 {
    std::iter::successors(Some(inst), |&inst| function.next_inst(inst))
        .map(|inst| own_size(function, inst))
        .sum()
}

/// What `inst` adds to its block, in a function that has been measured.
pub(super) fn own_size(function: &Function, inst: Inst) -> u64 {
    if function.insts[inst].inside_bundle { 0 } else { inst_size(function, inst).unwrap_or(0) }
}

fn unknown_size(function: &Function, head: Inst) -> Failure {
    let inst =
        function.bundle(head).skip(1).find(|&part| inst_size(function, part).is_none()).unwrap_or(head);
    let why = if function.target.processor_is_unknown() && function.opcode(inst) != Opcode::UNKNOWN {
        "depends on the processor, which the text does not name; choose it with -mcpu"
    } else {
        "is not known on this processor"
    };
    Failure::new(format!("the size of `{}` {why}", print::opcode(function, inst))).at(Some(inst))
}
