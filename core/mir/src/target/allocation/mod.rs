//! What the register allocator asks of a target. It is known for AMDGPU, AArch64, RISC-V, X86 and the plain machine.

mod copies;
mod fold;
mod hints;
mod narrow_load;
mod prologue;
mod saved;
mod spill;

pub use copies::{as_copy, is_full_copy};
pub use fold::{StackFold, fold_stack_slot};
pub use hints::shared_register_hints;
pub use narrow_load::{NarrowerLoad, narrower_load};
pub use prologue::{first_insertion_point, is_whole_wave, split_copy_opcode};
pub use saved::callee_saved_regs;
pub use spill::{Access, SpillCode, SpillSlot, is_plain_access};

use super::Target;
use crate::tables::format::{ABSENT, Bits};
use crate::tables::{LaneMask, PhysReg, RegClass, SubReg};

/// What the allocator needs to know of a register class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassTraits {
    /// From 0 to 31. Registers of a higher one are allocated first.
    #[doc(alias = "AllocationPriority")]
    pub priority: u32,
    /// Its registers are ordered by size, even those within one block.
    pub is_always_global: bool,
    pub copy_cost: u32,
    /// In bytes.
    pub spill_size: u32,
    pub spill_alignment: u32,
    /// What spill weights are multiplied by.
    pub weight_scale: u32,
    /// LLVM's `TSFlags`.
    target_flags: u16,
}

impl ClassTraits {
    /// On AMDGPU: whether the class has only SGPRs.
    pub fn is_scalar(self) -> bool {
        const VGPRS_AGPRS_SGPRS: u16 = 0b111 << 2;
        const SGPRS: u16 = 1 << 4;
        self.target_flags & VGPRS_AGPRS_SGPRS == SGPRS
    }

    /// On RISC-V: whether the class has vector registers.
    pub fn is_rvv(self) -> bool {
        self.target_flags & 1 != 0
    }
}

impl Target {
    /// The rest of this module is only for a target of which this is true.
    pub fn models_allocation(&self) -> bool {
        self.tables.class_count() > 0 && self.profile.allocation.orders != ABSENT
    }

    /// The class's registers as the target would have them tried, reserved ones included.
    #[doc(alias = "getRawAllocationOrder")]
    pub fn allocation_order(&self, class: RegClass) -> Vec<PhysReg> {
        match self.numbers(self.profile.allocation.orders)[class.index()] {
            ABSENT => self.tables.class_members(class).collect(),
            own => self.numbers(own).iter().map(|&reg| PhysReg(reg)).collect(),
        }
    }

    #[inline]
    pub fn class_traits(&self, class: RegClass) -> ClassTraits {
        let row = self.numbers(self.numbers(self.profile.allocation.class_traits)[class.index()]);
        ClassTraits {
            priority: row[0].into(),
            is_always_global: row[1] != 0,
            copy_cost: row[2].into(),
            spill_size: row[3].into(),
            spill_alignment: row[4].into(),
            weight_scale: row[5].into(),
            target_flags: row[6],
        }
    }

    /// Whether naming `reg` can make an instruction longer, as it does outside `$x8` to `$x15` on RISC-V.
    #[doc(alias = "CostPerUse")]
    #[inline]
    pub fn is_costly(&self, reg: PhysReg) -> bool {
        Bits(self.tables.processors.profile_sets.get(self.profile.allocation.costly)).has(reg.index())
    }

    /// The price of saving and restoring one more register, where the entry block's frequency is 16,384.
    #[doc(alias = "getCSRFirstUseCost")]
    pub fn first_callee_saved_cost(&self) -> u64 {
        self.profile.allocation.first_callee_saved_cost.into()
    }

    /// Whether a class's priority counts for more than whether a register spans blocks.
    #[doc(alias = "regClassPriorityTrumpsGlobalness")]
    pub fn class_outranks_reach(&self) -> bool {
        self.profile.allocation.class_outranks_reach != 0
    }

    /// The lanes that no register has bits beside: `$ax` is all of `$al` and `$ah`, but not of `$eax`.
    pub fn covering_lanes(&self) -> LaneMask {
        let words = self.numbers(self.profile.allocation.covering_lanes);
        LaneMask(words.iter().rev().fold(0, |mask, &word| mask << 16 | u64::from(word)))
    }

    /// Subregisters of `class` that together have exactly `lanes`, each the widest that fits what is left.
    #[doc(alias = "getCoveringSubRegIndexes")]
    pub fn subregs_covering(&self, class: RegClass, mut lanes: LaneMask) -> Option<Vec<SubReg>> {
        let all = (1..self.tables.subreg_count()).map(|index| SubReg(index as u16));
        let own: Vec<_> =
            all.filter(|&index| self.subclass_with_subreg(class, index) == Some(class)).collect();
        let mut chosen = Vec::new();
        while lanes.any() {
            let fitting = own.iter().filter(|&&index| lanes.covers(self.tables.subreg_lanes(index)));
            let &widest =
                fitting.rev().max_by_key(|&&index| self.tables.subreg_lanes(index).0.count_ones())?;
            lanes &= !self.tables.subreg_lanes(widest);
            chosen.push(widest);
        }
        Some(chosen)
    }
}
