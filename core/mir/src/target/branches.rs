//! How blocks end, and how far branches reach.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Family, late_hooks};
use crate::mir::{Block, Function, Inst, Operand};
use crate::tables::{Opcode, OpcodeFlags, plain};

/// The displacement that LLVM assumes from one section to another: the most that the small code model allows.
pub const ACROSS_SECTIONS: i64 = i32::MAX as i64;

/// A branch that names its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub inst: Inst,
    pub to: Block,
    pub is_conditional: bool,
}

/// The four shapes that `analyzeBranch` knows, and its failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    NoBranch,
    Jump(Branch),
    /// Falls through when it is not taken.
    Conditional(Branch),
    ConditionalThenJump(Branch, Branch),
    /// A return, an indirect branch, or more branches than the shapes have.
    Unanalyzable,
}

/// The displacements, in bytes from a branch's own start, that it can encode.
#[doc(alias = "isBranchOffsetInRange")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Zero or less.
    pub back: i64,
    pub forward: i64,
    /// The field counts in these units, rounding towards zero.
    unit: i64,
}

/// The widths of the displacement fields that `llc` has flags for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchBits {
    pub amdgpu: u32,
    pub aarch64_tbz: u32,
    pub aarch64_cbz: u32,
    pub aarch64_bcc: u32,
    pub aarch64_cb: u32,
    pub aarch64_b: u32,
}

/// An opcode with its explicit and implicit operands.
pub type BranchCode = (Opcode, SmallVec<[Operand; 4]>);

impl Reach {
    /// A signed field of `bits` bits that counts `unit`s from `origin` bytes after the branch's start.
    pub(super) fn of_field(bits: u32, unit: i64, origin: i64) -> Reach {
        let half = 1i64 << (bits - 1);
        Reach { back: origin - half * unit, forward: origin + (half - 1) * unit, unit }
    }

    pub fn contains(self, displacement: i64) -> bool {
        // Rounding keeps what is inside there, and a division is slow.
        let reach = self.back..=self.forward;
        reach.contains(&displacement) || reach.contains(&(displacement / self.unit * self.unit))
    }
}

impl Branch {
    pub fn of(function: &Function, inst: Inst) -> Option<Branch> {
        let flags = function.desc(inst).flags;
        if !flags.contains(OpcodeFlags::BRANCH) || flags.contains(OpcodeFlags::INDIRECT_BRANCH) {
            return None;
        }
        let to = function.operands(inst).iter().find_map(Operand::block)?;
        Some(Branch { inst, to, is_conditional: !flags.contains(OpcodeFlags::BARRIER) })
    }

    /// `None` for a pseudo-branch that is never encoded, and on a target without branch hooks.
    pub fn reach(self, function: &Function, bits: &BranchBits) -> Option<Reach> {
        late_hooks(&function.target)?.reach(function, self.inst, bits)
    }

    /// The branch to the same place on the opposite condition.
    pub fn inverted(self, function: &Function) -> Option<BranchCode> {
        if function.target.is_plain() {
            return Some((plain::opposite(function.opcode(self.inst))?, function.operands(self.inst).into()));
        } else if function.target.family != Family::X86 {
            return late_hooks(&function.target)?.inverted(function, self.inst);
        }
        let mut operands = SmallVec::<[Operand; 4]>::from_slice(function.operands(self.inst));
        // Opposite conditions differ in their last bit.
        *operands.get_mut(1)? = Operand::Imm(operands.get(1)?.imm()? ^ 1);
        Some((function.opcode(self.inst), operands))
    }
}

/// What follows `bbsections` in the block's header.
pub fn section(function: &Function, block: Block) -> &str {
    let attributes = function.blocks[block].attributes;
    if attributes.is_empty() {
        return "0";
    }
    let mut attributes = function.text(attributes).split(',');
    attributes.find_map(|word| word.trim().strip_prefix("bbsections ")).map_or("0", str::trim)
}

pub fn is_cold(function: &Function, block: Block) -> bool {
    section(function, block) == "Cold"
}

/// The instructions that end the block, without debug instructions and the insides of bundles.
pub fn terminators(function: &Function, block: Block) -> impl Iterator<Item = Inst> + Clone + use<'_> {
    std::iter::successors(function.first_terminator(block), |&inst| function.next_inst(inst))
        .filter(|&inst| !function.insts[inst].inside_bundle && !function.insts[inst].is_debug())
}

#[doc(alias = "analyzeBranch")]
pub fn analyze_branches(function: &Function, block: Block) -> Ending {
    let hooks = late_hooks(&function.target);
    let understood = |branch: &Branch| {
        !branch.is_conditional || hooks.is_none_or(|hooks| hooks.inverted(function, branch.inst).is_some())
    };
    let mut branches = terminators(function, block)
        .filter(|&inst| !hooks.is_some_and(|hooks| hooks.only_marks_the_end(function, inst)))
        .map(|inst| Branch::of(function, inst).filter(understood));
    let first = match branches.next() {
        None => return Ending::NoBranch,
        Some(None) => return Ending::Unanalyzable,
        Some(Some(first)) => first,
    };
    let ending = match (first.is_conditional, first.is_conditional.then(|| branches.next()).flatten()) {
        (false, _) => Ending::Jump(first),
        (true, None) => Ending::Conditional(first),
        (true, Some(Some(second))) if !second.is_conditional => Ending::ConditionalThenJump(first, second),
        (true, Some(_)) => Ending::Unanalyzable,
    };
    // AMDGPU reads no further than the first jump.
    if function.target.family == Family::Amdgcn || branches.next().is_none() {
        ending
    } else {
        Ending::Unanalyzable
    }
}

/// Whether control can run off the end of `block` into `next`, the block after it. A branch to
/// `next` does not count.
pub fn falls_through(function: &Function, block: Block, next: Block) -> bool {
    let runs_off = match analyze_branches(function, block) {
        Ending::NoBranch | Ending::Conditional(_) => true,
        Ending::Jump(_) | Ending::ConditionalThenJump(..) => false,
        Ending::Unanalyzable => !terminators(function, block)
            .last()
            .is_some_and(|last| function.has_flag(last, OpcodeFlags::BARRIER)),
    };
    runs_off && function.successors(block).any(|successor| successor == next)
}
