//! What each instruction does to the symbols that registers hold, within one block.

use smallvec::{SmallVec, smallvec};

use super::content::{Content, Held, LaneMaps, Piece, Place, Source, opposite, overlay, undefined};
use super::trace::{Trace, is_copy, is_copy_among_terminators};
use crate::mir::effects::mask_may_preserve;
use crate::mir::{Function, Inst, Operand, OtherKind, RegFlags, RegOperand};
use crate::tables::{LaneMask, Opcode, PhysReg, RegUnit, SubReg, Tables};

pub(super) struct Machine<'a> {
    function: &'a Function,
    volatile: &'a [RegUnit],
    maps: LaneMaps,
    pub held: Held,
}

/// Each unit of `reg`, with the one lane of `reg` that stands for it.
fn unit_lanes(tables: &Tables, reg: PhysReg) -> impl Iterator<Item = (RegUnit, Option<u8>)> {
    let mut free = u64::MAX;
    tables.units_with_lanes(reg).map(move |(unit, lanes)| {
        let lane = (lanes.0.trailing_zeros() % 64) as u8;
        let is_first = free & 1 << lane != 0;
        free &= !(1 << lane);
        (unit, is_first.then_some(lane))
    })
}

impl<'a> Machine<'a> {
    pub fn new(function: &'a Function, volatile: &'a [RegUnit]) -> Machine<'a> {
        let maps = LaneMaps::new(function.tables());
        Machine { function, volatile, maps, held: Held::default() }
    }

    pub fn read(&mut self, operand: RegOperand, dead: Option<Piece>) -> Content {
        if operand.is_undef() {
            return undefined();
        }
        if operand.flags.contains(RegFlags::INTERNAL) {
            return Content::new();
        }
        if let Some(reg) = operand.reg.vreg() {
            let whole = overlay(&self.held.get(Place::Virtual(reg)), dead);
            return self.maps.extract(&whole, operand.sub);
        }
        let mut content = Content::new();
        let Some(reg) = operand.reg.phys() else { return content };
        let is_constant = self.function.target.is_constant_reg(reg);
        for (unit, lane) in unit_lanes(self.function.tables(), reg) {
            let held = match is_constant {
                true => smallvec![Piece::whole(Source::Constant(unit))],
                false => self.held.get(Place::Unit(unit)),
            };
            content.extend(held.iter().filter_map(|piece| Some(piece.within(LaneMask(1))?.turned(lane?))));
        }
        content
    }

    fn write(&mut self, def: RegOperand, value: &[Piece]) {
        if let Some(reg) = def.reg.vreg() {
            let whole = if def.is_undef() { undefined() } else { self.held.get(Place::Virtual(reg)) };
            let content = self.maps.insert(&whole, def.sub, value);
            self.held.set(Place::Virtual(reg), content);
        } else if let Some(reg) = def.reg.phys() {
            for (unit, lane) in unit_lanes(self.function.tables(), reg) {
                let part = |piece: &Piece| piece.turned(opposite(lane?)).within(LaneMask(1));
                self.held.set(Place::Unit(unit), value.iter().filter_map(part).collect());
            }
        }
    }

    pub fn clobber(&mut self, def: RegOperand) {
        self.write(RegOperand { flags: def.flags - RegFlags::UNDEF, ..def }, &undefined());
    }

    fn call(&mut self, mask: &str) {
        let tables = self.function.tables();
        for &unit in self.volatile {
            if tables.unit_roots(unit).any(|reg| !mask_may_preserve(tables, mask, reg)) {
                self.held.set(Place::Unit(unit), undefined());
            }
        }
    }

    pub fn write_results(&mut self, inst: Inst, trace: &Trace) {
        let function = self.function;
        let mut defs: SmallVec<[RegOperand; 4]> = SmallVec::new();
        for operand in function.operands(inst) {
            match *operand {
                Operand::Other(OtherKind::RegMask, mask) => self.call(function.text(mask)),
                Operand::Reg(def) if def.is_def() => defs.push(def),
                _ => {}
            }
        }
        // `undef` forgets the lanes that no operand writes, and an explicit def outranks an implicit one.
        for def in defs.iter_mut().filter(|def| def.is_undef()) {
            self.write(*def, &undefined());
            def.flags -= RegFlags::UNDEF;
        }
        for (rank, &def) in defs.iter().enumerate().rev() {
            let value = self.result(inst, rank, trace);
            self.write(def, &value);
        }
    }

    fn result(&mut self, inst: Inst, rank: usize, trace: &Trace) -> Content {
        let opcode = self.function.opcode(inst);
        match (opcode, rank) {
            (Opcode::COPY, 0) => trace.read(inst, 1).into(),
            (Opcode::PHI, 0) => self.held.get(Place::Incoming(inst)),
            (Opcode::SUBREG_TO_REG, 0) => self.insert(&undefined(), inst, 2, trace),
            (Opcode::INSERT_SUBREG, 0) => self.insert(trace.read(inst, 1), inst, 2, trace),
            (Opcode::REG_SEQUENCE, 0) => {
                let sources = (1..self.function.operands(inst).len()).step_by(2);
                sources.fold(undefined(), |whole, position| self.insert(&whole, inst, position, trace))
            }
            _ if is_copy(opcode) || opcode == Opcode::IMPLICIT_DEF => undefined(),
            (_, 0) if is_copy_among_terminators(self.function, inst) => trace.read(inst, 1).into(),
            _ => smallvec![Piece::whole(Source::Result(inst, rank as u16))],
        }
    }

    /// `whole`, with what the operand at `position` read in the subregister that the next one names.
    fn insert(&mut self, whole: &[Piece], inst: Inst, position: usize, trace: &Trace) -> Content {
        let known = 0..self.function.tables().subreg_count() as i64;
        let index = match self.function.operands(inst).get(position + 1) {
            Some(&Operand::SubRegIndex(index)) => index,
            Some(&Operand::Imm(index)) if known.contains(&index) => SubReg(index as u16),
            _ => return Content::new(),
        };
        self.maps.insert(whole, index, trace.read(inst, position))
    }
}
