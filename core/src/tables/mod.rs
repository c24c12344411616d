//! Registers, classes and opcodes of each target, as data generated from LLVM 22.
#![allow(unused_variables)]

mod ids;
mod lane_mask;
mod opcode;

pub use ids::{Opcode, PhysReg, RegClass, RegUnit, SubReg};
pub use lane_mask::LaneMask;
pub use opcode::{OpcodeDesc, OpcodeFlags, OperandDesc};

pub struct Tables {}

impl Tables {
    // Names are spelled as in MIR, without `$`.
    pub fn opcode_name(&self, opcode: Opcode) -> &str {
        todo!()
    }
    pub fn find_opcode(&self, name: &str) -> Option<Opcode> {
        todo!()
    }
    pub fn reg_name(&self, reg: PhysReg) -> &str {
        todo!()
    }
    pub fn find_reg(&self, name: &str) -> Option<PhysReg> {
        todo!()
    }
    pub fn class_name(&self, class: RegClass) -> &str {
        todo!()
    }
    pub fn find_class(&self, name: &str) -> Option<RegClass> {
        todo!()
    }
    pub fn subreg_name(&self, index: SubReg) -> &str {
        todo!()
    }
    pub fn find_subreg(&self, name: &str) -> Option<SubReg> {
        todo!()
    }
    /// A named call-preserved mask (`csr_amdgpu`): a bit for each register, set if it is preserved.
    pub fn find_reg_mask(&self, name: &str) -> Option<&[u32]> {
        todo!()
    }

    pub fn reg_count(&self) -> usize {
        todo!()
    }
    pub fn unit_count(&self) -> usize {
        todo!()
    }
    pub fn units(&self, reg: PhysReg) -> impl Iterator<Item = RegUnit> + Clone + use<'_> {
        std::iter::empty()
    }
    pub fn units_with_lanes(&self, reg: PhysReg) -> impl Iterator<Item = (RegUnit, LaneMask)> + use<'_> {
        std::iter::empty()
    }
    pub fn unit_roots(&self, unit: RegUnit) -> impl Iterator<Item = PhysReg> + use<'_> {
        std::iter::empty()
    }
    pub fn regs_overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        todo!()
    }
    /// Every subregister of `reg`, with its index.
    pub fn sub_regs(&self, reg: PhysReg) -> impl Iterator<Item = (SubReg, PhysReg)> + use<'_> {
        std::iter::empty()
    }
    /// `reg` itself for `SubReg::NONE`.
    pub fn sub_reg(&self, reg: PhysReg, index: SubReg) -> Option<PhysReg> {
        todo!()
    }
    /// The register of `class` whose subregister `index` is `reg`.
    pub fn matching_super_reg(&self, reg: PhysReg, index: SubReg, class: RegClass) -> Option<PhysReg> {
        todo!()
    }

    pub fn subreg_count(&self) -> usize {
        todo!()
    }
    /// All lanes for `SubReg::NONE`.
    pub fn subreg_lanes(&self, index: SubReg) -> LaneMask {
        todo!()
    }
    /// Offset and size in bits.
    pub fn subreg_bits(&self, index: SubReg) -> (u16, u16) {
        todo!()
    }
    /// Subregister `inner` of subregister `outer`; `NONE` is the identity.
    pub fn compose(&self, outer: SubReg, inner: SubReg) -> SubReg {
        todo!()
    }
    /// Lanes of subregister `index`, seen from the whole register.
    pub fn compose_lanes(&self, index: SubReg, lanes: LaneMask) -> LaneMask {
        todo!()
    }
    /// Lanes of the whole register, seen from subregister `index`.
    pub fn reverse_compose_lanes(&self, index: SubReg, lanes: LaneMask) -> LaneMask {
        todo!()
    }

    pub fn class_count(&self) -> usize {
        todo!()
    }
    pub fn class_members(&self, class: RegClass) -> impl ExactSizeIterator<Item = PhysReg> + use<'_> {
        std::iter::empty()
    }
    pub fn class_contains(&self, class: RegClass, reg: PhysReg) -> bool {
        todo!()
    }
    pub fn class_lanes(&self, class: RegClass) -> LaneMask {
        todo!()
    }
    pub fn class_target_flags(&self, class: RegClass) -> u8 {
        todo!()
    }
    pub fn is_allocatable_class(&self, class: RegClass) -> bool {
        todo!()
    }
    pub fn has_disjunct_subregs(&self, class: RegClass) -> bool {
        todo!()
    }
    /// True also if they are the same class.
    pub fn is_subclass(&self, sub: RegClass, of: RegClass) -> bool {
        todo!()
    }
    pub fn common_subclass(&self, a: RegClass, b: RegClass) -> Option<RegClass> {
        todo!()
    }
}
