//! The columns: each register file's registers that matter, and beside them its stack slots.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Whole, Wholes, width};
use crate::analysis::assignment::InUse;
use crate::analysis::live::LiveFunction;
use crate::mir::VReg;
use crate::pass::greedy::Turn;
use crate::sorting::Sorting;
use crate::tables::{PhysReg, RegUnit, Tables};
use crate::target::allocation::SpillSlot;
use crate::target::reserved_regs;

#[derive(Clone, Copy)]
pub enum Column {
    /// The narrowest part of a whole register that covers all its uses.
    Register(PhysReg),
    Stack {
        original: VReg,
        slot: SpillSlot,
    },
}

pub struct Columns {
    pub all: Vec<Column>,
    /// Each with its title.
    pub groups: Vec<(&'static str, Range<usize>)>,
    of_unit: FxHashMap<RegUnit, usize>,
}

/// `$r8` comes before `$r10`, and `$rax` before both.
fn natural_order(name: &str) -> (bool, &str, u32) {
    let (stem, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
    let number = rest.split(|it: char| !it.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
    (number.is_some(), stem, number.unwrap_or(0))
}

/// The registers that hold a virtual one in any of `states`, and the candidates that `turn` found blocked.
fn in_play(tables: &Tables, states: &[InUse], turn: Option<&Turn>) -> Vec<PhysReg> {
    let homes = states.iter().flat_map(InUse::regs);
    let candidates = turn.iter().flat_map(|turn| &turn.standing.candidates);
    let blocked = candidates.filter(|(_, blocker)| blocker.is_some()).map(|&(phys, _)| phys);
    let mut seen = vec![false; tables.reg_count()];
    homes.chain(blocked).filter(|phys| !std::mem::replace(&mut seen[phys.index()], true)).collect()
}

impl Columns {
    /// With the pass's last state among those `in_use`, stepping moves few columns.
    pub fn new(wholes: &Wholes, code: &LiveFunction, in_use: &[InUse], turn: Option<&Turn>) -> Columns {
        let tables = wholes.tables;
        let in_play = in_play(tables, in_use, turn);
        let named: FxHashSet<PhysReg> = in_play.iter().copied().collect();
        let taken: FxHashSet<RegUnit> = in_play.iter().flat_map(|&phys| tables.units(phys)).collect();
        let reserved = reserved_regs(&code.function);
        // A file from which nothing is handed out, as after its own round of allocation, is left out.
        let mut files: Vec<&str> = Vec::new();
        for file in in_play.iter().filter_map(|&phys| Some(wholes.of(tables.units(phys).next()?)?.file)) {
            files.extend((!files.contains(&file)).then_some(file));
        }
        let is_used = |unit: RegUnit, whole: Whole| {
            let is_fixed = !code.matrix.fixed(unit).is_empty() && !reserved.contains(whole.reg);
            taken.contains(&unit) || is_fixed && (files.is_empty() || files.contains(&whole.file))
        };
        let mut used: Vec<Whole> =
            wholes.units().filter(|&(unit, it)| is_used(unit, it)).map(|it| it.1).collect();
        used.order_by_key(|whole| (whole.file, natural_order(tables.reg_name(whole.reg)), whole.reg));
        used.dedup_by_key(|whole| whole.reg);

        let name = |whole: Whole| {
            let parts = tables.sub_regs(whole.reg).map(|(_, part)| part).chain([whole.reg]);
            let least = parts.clone().filter(|part| named.contains(part)).map(|it| width(tables, it)).max();
            let covers = |&part: &PhysReg| {
                let mut units = tables.units(whole.reg).filter(|&unit| is_used(unit, whole));
                Some(width(tables, part)) >= least
                    && units.all(|unit| tables.units(part).any(|it| it == unit))
            };
            parts.filter(covers).min_by_key(|&part| width(tables, part)).unwrap_or(whole.reg)
        };
        let file_of = |reg: VReg| {
            let member = tables.class_members(code.function.vregs[reg].class?).next()?;
            Some(wholes.of(tables.units(member).next()?)?.file)
        };
        let mut slots: Vec<_> =
            code.homes.stack_slots().map(|(reg, slot)| (file_of(reg), reg, slot)).collect();
        slots.order_by_key(|&(_, _, slot)| slot.id);

        let mut columns = Columns { all: Vec::new(), groups: Vec::new(), of_unit: FxHashMap::default() };
        let stack = |(_, original, slot)| Column::Stack { original, slot };
        for file in used.chunk_by(|a, b| a.file == b.file) {
            for (whole, position) in file.iter().zip(columns.all.len()..) {
                columns.of_unit.extend(tables.units(whole.reg).map(|unit| (unit, position)));
            }
            let title = file[0].file;
            columns.add(title, file.iter().map(|&it| Column::Register(name(it))));
            columns.add("stack", slots.extract_if(.., |slot| slot.0 == Some(title)).map(stack));
        }
        columns.add("stack", slots.into_iter().map(stack));
        columns
    }

    fn add(&mut self, title: &'static str, columns: impl Iterator<Item = Column>) {
        let start = self.all.len();
        self.all.extend(columns);
        self.groups.extend((start < self.all.len()).then_some((title, start..self.all.len())));
    }

    pub fn of_unit(&self, unit: RegUnit) -> Option<usize> {
        self.of_unit.get(&unit).copied()
    }

    /// From the first to the last column that `phys` has a part of.
    pub fn of_reg(&self, tables: &Tables, phys: PhysReg) -> Option<Range<usize>> {
        let columns = tables.units(phys).filter_map(|unit| self.of_unit(unit));
        Some(columns.clone().min()?..columns.max()? + 1)
    }

    /// Where `reg` is in `code`: its physical register, or else its stack slot.
    pub fn of_home(&self, code: &LiveFunction, reg: VReg) -> Option<Range<usize>> {
        if let Some(phys) = code.homes.phys(reg) {
            return self.of_reg(code.function.tables(), phys);
        }
        let own = code.homes.original(reg);
        let at = self
            .all
            .iter()
            .position(|it| matches!(*it, Column::Stack { original, .. } if original == own))?;
        Some(at..at + 1)
    }
}
