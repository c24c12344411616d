//! Which register each unit is drawn under: the widest that holds it and is no tuple.
//!
//! So `$al`, `$ah` and `$eax` share the column of `$rax`, and `$vgpr0_vgpr1` takes two columns.

use crate::sorting::Sorting;
use crate::tables::{PhysReg, RegClass, RegUnit, Tables};

/// No single register has more.
const MOST_UNITS: usize = 8;
/// Two halves of this size make a tuple. Smaller ones are parts of one register.
const LANE_BITS: u16 = 32;

pub struct Wholes {
    pub tables: &'static Tables,
    of_unit: Vec<Option<Whole>>,
}

#[derive(Clone, Copy)]
pub struct Whole {
    pub reg: PhysReg,
    /// The name of its register file.
    pub file: &'static str,
}

fn is_tuple(tables: &Tables, reg: PhysReg) -> bool {
    let lanes = tables.sub_regs(reg).filter(|&(index, part)| {
        tables.subreg_bits(index).1 >= LANE_BITS && tables.is_in_allocatable_class(part)
    });
    tables.units(reg).nth(MOST_UNITS).is_some()
        || lanes.clone().any(|(_, a)| lanes.clone().any(|(_, b)| !tables.regs_overlap(a, b)))
}

/// LLVM names a file after one of its classes: all of X86's `GR` registers count as `GR16`.
fn stem(bank: &str) -> &str {
    bank.split(|it: char| it == '_' || it.is_ascii_digit()).next().unwrap_or(bank)
}

/// Orders the registers that contain each other.
pub fn width(tables: &Tables, reg: PhysReg) -> usize {
    tables.sub_regs(reg).count()
}

impl Wholes {
    pub fn new(tables: &'static Tables) -> Wholes {
        let mut classes: Vec<RegClass> = (0..tables.class_count() as u16).map(RegClass).collect();
        classes.retain(|&class| tables.is_allocatable_class(class));
        // A large class may span two files.
        classes.order_by_key(|&class| tables.class_members(class).len());
        let (mut of_unit, mut seen) = (vec![None; tables.unit_count()], vec![false; tables.reg_count()]);
        for class in classes {
            let Some(pressure) = tables.class_pressure(class) else { continue };
            for reg in tables.class_members(class) {
                if std::mem::replace(&mut seen[reg.index()], true) || is_tuple(tables, reg) {
                    continue;
                }
                for unit in tables.units(reg) {
                    let known: &mut Option<Whole> = &mut of_unit[unit.index()];
                    if known.is_none_or(|known| width(tables, known.reg) < width(tables, reg)) {
                        *known = Some(Whole { reg, file: stem(pressure.bank) });
                    }
                }
            }
        }
        Wholes { tables, of_unit }
    }

    /// `None` for a unit of no register file, such as the flags'.
    pub fn of(&self, unit: RegUnit) -> Option<Whole> {
        *self.of_unit.get(unit.index())?
    }

    pub fn units(&self) -> impl Iterator<Item = (RegUnit, Whole)> {
        self.of_unit.iter().zip(0..).filter_map(|(whole, unit)| Some((RegUnit(unit), (*whole)?)))
    }
}
