//! Processors, their features, and the profile of facts that depend on them.

use bytemuck::{Pod, Zeroable};

use super::format::{ABSENT, Cursor, Lists, Read};
use super::names::Names;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Processor {
    pub features: u16,
    /// A profile for each combination of the target's key features.
    pub profiles: u16,
    /// Which column of `Behaviours` is this processor's.
    pub behaviour: u16,
}

/// Its `u16` fields name lists in `Processors::profile_numbers`, or sets in `profile_sets`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Profile {
    pub modal_classes: u16,
    pub class_bits: u16,
    /// For each class, the distance to its largest legal superclass.
    pub largest_legal: u16,
    /// For each class, a list with the distance to the subclass that has each index.
    pub with_subreg: u16,
    pub callee_saved: u16,
    /// On AMDGPU, the usable SGPRs, VGPRs and AGPRs for each number of waves.
    pub budgets: u16,
    /// With no frame pointer, with one, and with a base pointer too.
    pub reserved: [u16; 3],
    pub constant: u16,
    pub tracks_subregs: u8,
    pub joins_global_copies: u8,
    pub longest_inst: u8,
    pub stack_alignment: u8,
}

pub(crate) struct Processors {
    /// What ends a statement of inline assembly, besides a new line.
    pub asm_separator: &'static str,
    pub asm_comment: &'static str,
    triples: Names,
    /// The features that select a profile.
    pub keys: Names,
    pub features: Names,
    implied_by: &'static [u16],
    /// The first is empty: no processor given.
    pub names: Names,
    /// For each triple, one for each name.
    processors: &'static [Processor],
    pub numbers: Lists<u16>,
    pub profiles: &'static [Profile],
    pub profile_numbers: Lists<u16>,
    pub profile_sets: Lists<u32>,
}

impl Processors {
    pub(super) fn read(file: &mut Cursor) -> Read<Processors> {
        Ok(Processors {
            asm_separator: file.text()?,
            asm_comment: file.text()?,
            triples: Names::read(file)?,
            keys: Names::read(file)?,
            features: Names::read(file)?,
            implied_by: file.array()?,
            names: Names::read(file)?,
            processors: file.array()?,
            numbers: file.lists()?,
            profiles: file.array()?,
            profile_numbers: file.lists()?,
            profile_sets: file.lists()?,
        })
    }

    /// `None` also if LLVM refuses the processor for this triple.
    pub fn find(&self, triple: &str, name: &str) -> Option<Processor> {
        let (triple, name) = (self.triples.find(triple)?, self.names.find(name)?);
        let processor = self.processors[usize::from(triple) * self.names.len() + usize::from(name)];
        (processor.features != ABSENT).then_some(processor)
    }

    /// The features that `feature` implies directly.
    pub fn implied(&self, feature: u16) -> &'static [u16] {
        self.numbers.get(self.implied_by[usize::from(feature)])
    }
}
