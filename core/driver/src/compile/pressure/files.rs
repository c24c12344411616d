//! A target's register files under the names that people use, and how much of one a register takes.
//!
//! LLVM counts pressure in register units, of which `$rax` has three, and names a file after whichever
//! class came first. Here a file is the members of one class, and anything else counts by those it overlaps.

use std::cell::OnceCell;

use crate::mir::Function;
use crate::tables::{LaneMask, PhysReg, RegClass, RegUnit, Tables};
use crate::target::{Family, Target, reserved_regs};

/// Pressure is summed in parts of a register, since a value may take half of one, or a quarter.
pub const PARTS: u32 = 16;

/// Each file's name, and the class of its registers.
fn known_files(family: Family) -> &'static [(&'static str, &'static str)] {
    match family {
        Family::X86 => &[
            ("GPR", "gr32"),
            ("XMM", "vr128x"),
            ("mask", "vk16"),
            ("x87", "rfp80"),
            ("MMX", "vr64"),
            ("tile", "tile"),
        ],
        Family::AArch64 => &[("GPR", "gpr32"), ("FPR", "fpr128"), ("predicate", "ppr")],
        Family::RiscV => &[("GPR", "gpr"), ("FPR", "fpr32"), ("vector", "vr")],
        Family::Amdgcn => &[("SGPR", "sgpr_32"), ("VGPR", "vgpr_32"), ("AGPR", "agpr_32")],
        Family::Arm => &[("GPR", "gpr"), ("DPR", "dpr")],
        Family::PowerPc => &[("GPR", "gprc"), ("VSR", "vsrc"), ("CR", "crrc")],
        Family::SystemZ => &[("GPR", "gr64bit"), ("FPR", "vr128")],
        Family::LoongArch => &[("GPR", "gpr"), ("FPR", "fpr32"), ("CFR", "cfr")],
        _ => &[],
    }
}

/// For each of LLVM's pressure sets, the largest of the classes that weigh least.
fn pressure_sets(tables: &Tables) -> Vec<(&'static str, RegClass)> {
    let mut sets: Vec<(&str, RegClass)> = Vec::new();
    let rank = |class| (tables.class_weight(class), usize::MAX - tables.class_members(class).len());
    for class in (0..tables.class_count() as u16).map(RegClass).filter(|&it| tables.is_allocatable_class(it))
    {
        let Some(pressure) = tables.class_pressure(class) else { continue };
        match sets.iter_mut().find(|(name, _)| *name == pressure.bank) {
            Some((_, best)) if rank(class) < rank(*best) => *best = class,
            Some(_) => {}
            None => sets.push((pressure.bank, class)),
        }
    }
    sets
}

pub struct RegisterFiles {
    pub tables: &'static Tables,
    pub names: Vec<&'static str>,
    /// The registers of all files, file by file.
    pub(super) registers: Vec<Register>,
    /// Positions in `registers`.
    of_unit: Vec<Option<u16>>,
    of_class: Vec<OnceCell<Option<Footprint>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub reg: PhysReg,
    /// A position in `names`.
    pub file: usize,
    /// Its place in the file.
    pub number: u32,
}

/// What a virtual register of some class takes.
pub struct Footprint {
    /// A position in `names`.
    pub file: usize,
    /// The lanes that lie in each register.
    pieces: Vec<LaneMask>,
    parts_of_piece: u32,
}

impl Footprint {
    /// In `PARTS`, while `lanes` are live.
    pub fn parts(&self, lanes: LaneMask) -> u32 {
        self.pieces.iter().filter(|piece| piece.overlaps(lanes)).count() as u32 * self.parts_of_piece
    }
}

impl RegisterFiles {
    pub fn new(target: &Target) -> RegisterFiles {
        let tables = target.tables;
        let classes = match known_files(target.family) {
            [] => pressure_sets(tables),
            known => {
                known.iter().filter_map(|&(name, class)| Some((name, tables.find_class(class)?))).collect()
            }
        };
        let (mut registers, mut of_unit) = (Vec::new(), vec![None; tables.unit_count()]);
        for (file, &(_, class)) in classes.iter().enumerate() {
            for (reg, number) in tables.class_members(class).zip(0..) {
                if tables.units(reg).all(|unit| of_unit[unit.index()].is_none()) {
                    tables.units(reg).for_each(|unit| of_unit[unit.index()] = Some(registers.len() as u16));
                    registers.push(Register { reg, file, number });
                }
            }
        }
        let names = classes.iter().map(|&(name, _)| name).collect();
        let of_class = std::iter::repeat_with(OnceCell::new).take(tables.class_count()).collect();
        RegisterFiles { tables, names, registers, of_unit, of_class }
    }

    /// The position in `registers` of the one that has `unit`.
    pub(super) fn holder(&self, unit: RegUnit) -> Option<usize> {
        self.of_unit.get(unit.index())?.map(usize::from)
    }

    /// `None` for a class outside the files, such as flags.
    pub fn footprint(&self, class: RegClass) -> Option<&Footprint> {
        self.of_class.get(class.index())?.get_or_init(|| self.measure(class)).as_ref()
    }

    fn measure(&self, class: RegClass) -> Option<Footprint> {
        let first_holder = |reg| self.tables.units(reg).find_map(|unit| self.holder(unit));
        let members = self.tables.class_members(class);
        let (model, first) = members.clone().find_map(|reg| Some((reg, first_holder(reg)?)))?;
        let mut pieces: Vec<(usize, LaneMask)> = Vec::new();
        for (unit, lanes) in self.tables.units_with_lanes(model) {
            let Some(holder) = self.holder(unit) else { continue };
            let lanes = if lanes.any() { lanes } else { LaneMask::ALL };
            match pieces.iter_mut().find(|(known, _)| *known == holder) {
                Some((_, all)) => *all |= lanes,
                None => pieces.push((holder, lanes)),
            }
        }
        // Two of ARM's `spr` share a register. X86's bytes do not count so, since `$sil` has no partner.
        let mut sharers = vec![0; self.registers.len()];
        members.filter_map(first_holder).for_each(|holder| sharers[holder] += 1);
        let fewest = sharers.into_iter().filter(|&count| count > 0).min().filter(|_| pieces.len() == 1);
        Some(Footprint {
            file: self.registers[first].file,
            pieces: pieces.into_iter().map(|(_, lanes)| lanes).collect(),
            parts_of_piece: PARTS / fewest.unwrap_or(1),
        })
    }

    /// For each file, how many of its registers `function` may allocate.
    pub fn allocatable(&self, function: &Function) -> Vec<u32> {
        let (reserved, mut counts) = (reserved_regs(function), vec![0; self.names.len()]);
        self.registers.iter().filter(|it| !reserved.contains(it.reg)).for_each(|it| counts[it.file] += 1);
        counts
    }
}
