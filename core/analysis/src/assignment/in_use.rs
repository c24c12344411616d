//! Which physical registers hold a virtual one, followed from state to state without a look at every register.

use super::{Home, Homes};
use crate::mir::VReg;
use crate::paged::Paged;
use crate::tables::PhysReg;

#[derive(Default)]
pub struct InUse {
    counted: Paged<VReg, Home>,
    /// By physical register.
    tenants: Vec<u32>,
}

impl InUse {
    pub fn update(&mut self, Homes { homes, .. }: &Homes) {
        for reg in homes.unshared_keys(&self.counted) {
            let (old, new) = (self.counted[reg].phys, homes[reg].phys);
            if old != new {
                self.tenants.resize(self.tenants.len().max(new.index() + 1), 0);
                self.tenants[old.index()] -= u32::from(old != PhysReg::NONE);
                self.tenants[new.index()] += u32::from(new != PhysReg::NONE);
            }
        }
        self.counted = homes.clone();
    }

    pub fn regs(&self) -> impl Iterator<Item = PhysReg> {
        (0..).zip(&self.tenants).filter(|&(_, &tenants)| tenants > 0).map(|(reg, _)| PhysReg(reg))
    }
}
