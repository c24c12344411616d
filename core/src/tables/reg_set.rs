//! Sets of physical registers.

use super::PhysReg;
use super::format::{Bits, set_bits};

/// Holds registers one by one: a tuple and its parts are different members.
#[derive(Clone, Debug, Default)]
pub struct RegSet(Vec<u32>);

impl RegSet {
    /// From a bit for each register, as in a register mask.
    pub fn of_words(words: &[u32]) -> RegSet {
        RegSet(words.to_vec())
    }

    #[inline]
    pub fn contains(&self, reg: PhysReg) -> bool {
        Bits(&self.0).has(reg.index())
    }

    pub fn insert(&mut self, reg: PhysReg) {
        let word = reg.index() / 32;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (reg.index() % 32);
    }

    pub fn iter(&self) -> impl Iterator<Item = PhysReg> + use<'_> {
        set_bits(self.0.iter().copied()).map(|reg| PhysReg(reg as u16))
    }
}

impl Extend<PhysReg> for RegSet {
    fn extend<I: IntoIterator<Item = PhysReg>>(&mut self, regs: I) {
        regs.into_iter().for_each(|reg| self.insert(reg));
    }
}
