//! Where the bits of an operand are.
//!
//! LLVM's lane masks do not say that `$esi` and `$eax` have one shape, or which half of `$d0` a copy
//! from `$w0` fills. So here a lane is a byte of the value, or two bytes on AMDGPU.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::content::Place;
use crate::mir::{Function, RegOperand, VReg};
use crate::sorting::Sorting;
use crate::tables::{LaneMask, PhysReg, RegClass, SubReg};
use crate::target::Family;

/// How the indices of a tuple's members start. Their offsets are not in LLVM's tables, but their names sort.
const NUMBERED_MEMBERS: [&str; 8] =
    ["zsub", "qsub", "dsub", "psub", "x8sub_", "sub_vrm1_", "sub_mask_", "sub_t"];
const PAIRED_MEMBERS: [[&str; 2]; 3] =
    [["sube64", "subo64"], ["sube32", "subo32"], ["sub_gpr_even", "sub_gpr_odd"]];
const MAX_LANES: u32 = 64;

/// `len` lanes of a value from `start` on are those of `place` from `at` on.
#[derive(Clone, Copy)]
pub struct Run {
    pub place: Place,
    pub at: u32,
    pub start: u32,
    pub len: u32,
}

pub fn lane_range(start: u32, len: u32) -> LaneMask {
    let below = |end: u32| 1u64.checked_shl(end).map_or(u64::MAX, |bit| bit - 1);
    LaneMask(below(start + len) & !below(start))
}

pub struct Geometry<'a> {
    function: &'a Function,
    physical: FxHashMap<PhysReg, Rc<[Run]>>,
    /// The tuples that `NUMBERED_MEMBERS` and `PAIRED_MEMBERS` describe.
    member_indices: Vec<Vec<SubReg>>,
}

impl<'a> Geometry<'a> {
    pub fn new(function: &'a Function) -> Geometry<'a> {
        let find = |name: &str| function.tables().find_subreg(name);
        let numbered =
            NUMBERED_MEMBERS.map(|stem| (0..8).map_while(|n| find(&format!("{stem}{n}"))).collect());
        let paired = PAIRED_MEMBERS.map(|pair| pair.into_iter().filter_map(find).collect());
        let member_indices = numbered.into_iter().chain(paired).collect();
        Geometry { function, physical: FxHashMap::default(), member_indices }
    }

    fn lanes_in(&self, bits: u32) -> u32 {
        bits.div_ceil(if self.function.target.family == Family::Amdgcn { 16 } else { 8 }).min(MAX_LANES)
    }

    /// How many lanes a value of `class` has.
    pub fn class_width(&mut self, class: RegClass) -> u32 {
        let first = self.function.tables().class_members(class).next();
        match first.filter(|&reg| !self.members(reg).is_empty()) {
            Some(tuple) => self.of_physical(tuple).iter().map(|run| run.len).sum(),
            None => self.lanes_in(self.function.target.class_bits(class)),
        }
    }

    pub fn runs(&mut self, operand: RegOperand) -> Rc<[Run]> {
        match (operand.reg.vreg(), operand.reg.phys()) {
            (Some(reg), _) => self.of_virtual(reg, operand.sub),
            (_, Some(reg)) => self.of_physical(reg),
            _ => Rc::new([]),
        }
    }

    /// A virtual register has the shape of any member of its class.
    fn of_virtual(&mut self, reg: VReg, index: SubReg) -> Rc<[Run]> {
        let (tables, place, class) =
            (self.function.tables(), Place::Virtual(reg), self.function.vregs[reg].class);
        let mut members =
            class.filter(|_| index.is_some()).into_iter().flat_map(|it| tables.class_members(it));
        let Some((whole, part)) = members.find_map(|whole| Some((whole, tables.sub_reg(whole, index)?)))
        else {
            let len = class.map_or(MAX_LANES, |class| self.class_width(class));
            return Rc::new([Run { place, at: 0, start: 0, len }]);
        };
        let (whole, mut runs) = (self.of_physical(whole), Vec::<Run>::new());
        for own in self.of_physical(part).iter() {
            let Some(at) = whole.iter().find(|run| run.place == own.place).map(|run| run.start) else {
                continue;
            };
            match runs.last_mut().filter(|last| last.at + last.len == at) {
                Some(last) => last.len += own.len,
                None => runs.push(Run { place, at, ..*own }),
            }
        }
        runs.into()
    }

    fn members(&self, reg: PhysReg) -> Vec<PhysReg> {
        let tables = self.function.tables();
        let along = |indices: &Vec<SubReg>| indices.iter().map_while(|&it| tables.sub_reg(reg, it)).collect();
        self.member_indices.iter().map(along).find(|members: &Vec<_>| members.len() > 1).unwrap_or_default()
    }

    fn of_physical(&mut self, reg: PhysReg) -> Rc<[Run]> {
        if let Some(runs) = self.physical.get(&reg) {
            return runs.clone();
        }
        let mut runs = Vec::new();
        for member in self.members(reg) {
            let start: u32 = runs.iter().map(|run: &Run| run.len).sum();
            runs.extend(self.of_physical(member).iter().map(|run| Run { start: start + run.start, ..*run }));
        }
        if runs.is_empty() {
            runs = self.by_offsets(reg);
        }
        runs.retain(|run| run.len > 0 && run.start < MAX_LANES);
        self.physical.entry(reg).or_insert(runs.into()).clone()
    }

    /// Each unit reaches from the offset of its own subregister to the next one's, or to the end.
    fn by_offsets(&self, reg: PhysReg) -> Vec<Run> {
        let (tables, target) = (self.function.tables(), &self.function.target);
        let classes = (0..tables.class_count()).map(|class| RegClass(class as u16));
        let bits =
            classes.filter(|&class| tables.class_contains(class, reg)).map(|it| target.class_bits(it)).max();
        let offset_of = |unit| {
            let leaf = tables.sub_regs(reg).find(|&(_, part)| tables.units(part).eq([unit]));
            leaf.map_or(0, |(index, _)| self.lanes_in(tables.subreg_bits(index).0.into()))
        };
        let mut starts: Vec<_> = tables.units(reg).map(|unit| (offset_of(unit), unit)).collect();
        starts.order();
        let width = bits.map_or(MAX_LANES, |bits| self.lanes_in(bits));
        let ends = starts.iter().skip(1).map(|next| next.0).chain([width]);
        let run = |(&(start, unit), end): (&(u32, _), u32)| Run {
            place: Place::Unit(unit),
            at: 0,
            start,
            len: end.saturating_sub(start),
        };
        starts.iter().zip(ends).map(run).collect()
    }
}
