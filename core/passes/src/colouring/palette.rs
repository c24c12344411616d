//! The colours that each register class may take, and how much a neighbour of one class costs another.
//!
//! With one class, a neighbour takes one colour. A pair takes two from a single register, so it counts twice in that
//! one's degree. This is the generalisation of Smith, Ramsey and Holloway (2004).

use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::mir::Function;
use crate::tables::{PhysReg, RegClass, Tables};
use crate::target::reserved_regs;

pub struct Palette {
    /// `None` for the registers whose class is not known.
    pub class: Option<RegClass>,
    /// In the order in which they are tried.
    pub colours: Vec<PhysReg>,
    /// For each register unit, the colours that have it.
    holders: Vec<SmallVec<[PhysReg; 2]>>,
    tables: &'static Tables,
}

impl Palette {
    /// The colours that cannot be used while `reg` is.
    pub fn overlapping(&self, reg: PhysReg) -> SmallVec<[PhysReg; 8]> {
        let mut found = SmallVec::new();
        for &colour in self.tables.units(reg).flat_map(|unit| &self.holders[unit.index()]) {
            if !found.contains(&colour) {
                found.push(colour);
            }
        }
        found
    }

    pub fn has(&self, reg: PhysReg) -> bool {
        self.tables.units(reg).next().is_some_and(|unit| self.holders[unit.index()].contains(&reg))
    }
}

/// What one palette is to another.
#[derive(Clone, Copy)]
pub struct Relation {
    /// The most colours that a register of the other can take from it.
    pub weight: u32,
    /// It has every colour of the other.
    pub covers: bool,
    /// No two of their colours overlap only in part.
    pub is_aligned: bool,
}

pub struct Palettes {
    all: Vec<Palette>,
    relations: Vec<OnceLock<Relation>>,
}

impl Palettes {
    /// One for each class that `function` has, with at most `k` registers.
    pub fn new(function: &Function, k: usize) -> Palettes {
        let (tables, target, reserved) = (function.tables(), &function.target, reserved_regs(function));
        let (mut all, mut ranked) = (Vec::<Palette>::new(), Vec::new());
        for class in function.vregs.values().map(|data| data.class) {
            if all.iter().any(|known| known.class == class) {
                continue;
            }
            let mut colours = match class {
                Some(class) if target.models_allocation() => target.allocation_order(class),
                _ => class.into_iter().flat_map(|class| tables.class_members(class)).collect(),
            };
            colours.retain(|&reg| !reserved.contains(reg));
            // Classes that share registers list them in one order, so that the first K of each are much the same.
            let is_own = |&reg: &PhysReg| class.is_some_and(|class| tables.class_contains(class, reg));
            let mut known = ranked.clone();
            known.retain(|reg| is_own(reg) && colours.contains(reg));
            colours.retain(|reg| !known.contains(reg));
            ranked.extend(&colours);
            colours.splice(..0, known);
            // The plain machine's pairs are made of its K registers.
            let width = class.filter(|_| target.is_plain()).map_or(1, |class| tables.class_weight(class));
            colours.truncate(k / width as usize);
            let mut holders = vec![SmallVec::new(); tables.unit_count()];
            for &colour in &colours {
                tables.units(colour).for_each(|unit| holders[unit.index()].push(colour));
            }
            all.push(Palette { class, colours, holders, tables });
        }
        Palettes { relations: (0..all.len() * all.len()).map(|_| OnceLock::new()).collect(), all }
    }

    pub fn position(&self, class: Option<RegClass>) -> usize {
        self.all.iter().position(|palette| palette.class == class).unwrap_or(0)
    }

    pub fn get(&self, position: usize) -> &Palette {
        &self.all[position]
    }

    pub fn relation(&self, own: usize, other: usize) -> Relation {
        *self.relations[own * self.all.len() + other].get_or_init(|| {
            let (own, other) = (&self.all[own], &self.all[other]);
            let is_unknown = own.class.is_none() || other.class.is_none();
            let mut relation = Relation { weight: is_unknown.into(), covers: true, is_aligned: true };
            for &colour in &other.colours {
                let taken = own.overlapping(colour);
                relation.weight = relation.weight.max(taken.len() as u32);
                relation.covers &= taken.contains(&colour);
                relation.is_aligned &= taken.iter().all(|&it| it == colour);
            }
            relation
        })
    }
}
