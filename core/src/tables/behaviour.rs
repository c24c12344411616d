//! What LLVM's hooks said about a plain instance of each opcode: its size, whether it can be
//! rematerialised, and what commuting does to it.

use bytemuck::{Pod, Zeroable};

use super::Opcode;
use super::format::{ABSENT, Cursor, Lists, Read};

/// The answer that most processors give for each opcode, and each processor's exceptions.
struct Varying {
    common: &'static [u16],
    exceptions_of: &'static [u16],
    exceptions: Lists<[u16; 2]>,
}

impl Varying {
    fn read(file: &mut Cursor) -> Read<Varying> {
        Ok(Varying { common: file.array()?, exceptions_of: file.array()?, exceptions: file.lists()? })
    }

    #[inline]
    fn get(&self, column: u16, opcode: Opcode) -> Option<u16> {
        let common = *self.common.get(opcode.index())?;
        let exceptions = self.exceptions.get(self.exceptions_of[usize::from(column)]);
        let own = exceptions.binary_search_by_key(&opcode.0, |exception| exception[0]);
        Some(own.map_or(common, |found| exceptions[found][1])).filter(|&answer| answer != ABSENT)
    }
}

bitflags::bitflags! {
    /// Answers for an instance with virtual registers and the descriptor's implicit operands. Where
    /// an operand takes a register or an immediate, as on AMDGPU, both were tried.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OpcodeTraits: u16 {
        /// `isReMaterializable`.
        const REMAT_WITH_IMMEDIATES = 1;
        const REMAT_WITH_REGISTERS = 1 << 1;
        /// `isAsCheapAsAMove`.
        const CHEAP_WITH_IMMEDIATES = 1 << 2;
        const CHEAP_WITH_REGISTERS = 1 << 3;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Hooks {
    commutes: u16,
    traits: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CommuteRecord {
    opcode_distance: u16,
    asked: u8,
    partner: u8,
    also_swapped: [[u8; 2]; 2],
    change: u8,
    changed: u8,
    constant: u8,
    reshapes: u8,
}

/// What `commuteInstruction` does when `findCommutedOpIndices` may pick any partner for one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Commute {
    pub partner: u8,
    pub opcode: Opcode,
    /// Pairs of immediates that follow their registers, such as source modifiers.
    pub also_swapped: [Option<(u8, u8)>; 2],
    /// The position of an immediate that changes, such as a condition code.
    pub immediate: Option<(u8, ImmediateChange)>,
    /// The new opcode has more or fewer operands.
    pub reshapes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImmediateChange {
    Xor(u8),
    SubtractFrom(u8),
    /// By a rule that the tables do not hold.
    Irregular,
}

/// The size of an opcode before its operands are looked at.
#[derive(Clone, Copy)]
pub(crate) struct PlainSize {
    pub bytes: u32,
    /// On AMDGPU, a constant that does not fit inside the instruction makes it longer.
    pub takes_literal: bool,
}

const TAKES_LITERAL: u16 = 0x8000;

/// The constants that fit inside an AMDGPU operand of one kind, and what the others cost.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Literal {
    inline_values: u16,
    kind: u8,
    ignores_high_half: u8,
    /// For 31 bits, 32 unsigned bits, 32 negative bits, the high half alone, 64 bits, and a symbol.
    cost: [u8; 6],
}

pub(crate) struct Behaviours {
    sizes: Varying,
    hooks_of: Varying,
    hooks: &'static [Hooks],
    commutes: Lists<CommuteRecord>,
    literals_of: &'static [u16],
    literals: Lists<Literal>,
    inline_values: Lists<i64>,
}

impl Behaviours {
    pub(super) fn read(file: &mut Cursor) -> Read<Behaviours> {
        Ok(Behaviours {
            sizes: Varying::read(file)?,
            hooks_of: Varying::read(file)?,
            hooks: file.array()?,
            commutes: file.lists()?,
            literals_of: file.array()?,
            literals: file.lists()?,
            inline_values: file.lists()?,
        })
    }

    fn hooks(&self, column: u16, opcode: Opcode) -> Option<Hooks> {
        self.hooks_of.get(column, opcode).map(|hooks| self.hooks[usize::from(hooks)])
    }

    pub fn traits(&self, column: u16, opcode: Opcode) -> OpcodeTraits {
        OpcodeTraits::from_bits_retain(self.hooks(column, opcode).map_or(0, |hooks| hooks.traits))
    }

    pub fn commute(&self, column: u16, opcode: Opcode, asked: usize) -> Option<Commute> {
        let records = self.commutes.get(self.hooks(column, opcode)?.commutes);
        let record = records.iter().find(|record| usize::from(record.asked) == asked)?;
        let change = match record.change {
            0 => None,
            1 => Some(ImmediateChange::Xor(record.constant)),
            2 => Some(ImmediateChange::SubtractFrom(record.constant)),
            _ => Some(ImmediateChange::Irregular),
        };
        Some(Commute {
            partner: record.partner,
            opcode: Opcode(opcode.0.wrapping_add(record.opcode_distance)),
            also_swapped: record.also_swapped.map(|[a, b]| (a != b).then_some((a, b))),
            immediate: change.map(|change| (record.changed, change)),
            reshapes: record.reshapes != 0,
        })
    }

    #[inline]
    pub fn size(&self, column: u16, opcode: Opcode) -> Option<PlainSize> {
        let size = self.sizes.get(column, opcode)?;
        Some(PlainSize { bytes: (size & !TAKES_LITERAL).into(), takes_literal: size & TAKES_LITERAL != 0 })
    }

    /// The bytes that a constant adds in an operand of `kind`. `None` stands for a symbol.
    pub fn literal_cost(&self, column: u16, kind: u8, value: Option<i64>) -> u32 {
        let literals = self.literals.get(self.literals_of[usize::from(column)]);
        let Some(literal) = literals.iter().find(|literal| literal.kind == kind) else { return 0 };
        let Some(value) = value else { return literal.cost[5].into() };
        let value = if literal.ignores_high_half != 0 { i64::from(value as i32) } else { value };
        if self.inline_values.get(literal.inline_values).binary_search(&value).is_ok() {
            return 0;
        }
        let sort = match value {
            0..=0x7FFF_FFFF => 0,
            0x8000_0000..=0xFFFF_FFFF => 1,
            -0x8000_0000..0 => 2,
            _ if value as u32 == 0 => 3,
            _ => 4,
        };
        literal.cost[sort].into()
    }
}
