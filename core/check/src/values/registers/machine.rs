//! Runs a function on symbols, through registers and spill slots.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::super::content::{Content, Held, Piece, Place, Source, opposite, undefined};
use super::super::trace::{Recipe, Trace};
use super::super::volatile_units;
use super::geometry::{Geometry, Run, lane_range};
use super::pairs::{Pair, Side};
use super::roles::{Positions, Role, Roles};
use super::spill_code::narrowable_offset;
use crate::mir::effects::mask_may_preserve;
use crate::mir::{Block, Function, Inst, Operand, OtherKind, RegFlags, RegOperand};
use crate::tables::{LaneMask, Opcode, PhysReg, RegUnit};
use crate::target::Family;

/// For each def, by position, what it writes.
type Results = SmallVec<[(u16, Content); 2]>;

pub struct Machine<'a, 'b> {
    function: &'a Function,
    side: &'b Side<'a>,
    roles: &'b mut Roles,
    /// By the later instruction. `None` while running the earlier function.
    pairs: Option<&'b FxHashMap<Inst, &'b Pair>>,
    geometry: Geometry<'a>,
    held: Held,
    volatile: Vec<RegUnit>,
    clobbered: FxHashMap<&'a str, Vec<RegUnit>>,
    trace: Trace<'a>,
}

fn whole(source: Source) -> Content {
    smallvec![Piece::whole(source)]
}

/// `len` lanes of `content` from `start` on, moved to lane `to`.
fn moved(content: &[Piece], start: u32, len: u32, to: u32) -> impl Iterator<Item = Piece> {
    let turn = ((to % 64) as u8 + opposite((start % 64) as u8)) % 64;
    let lanes = lane_range(start, len.min(64u32.saturating_sub(to)));
    content.iter().filter_map(move |piece| Some(piece.within(lanes)?.turned(turn)))
}

/// Says of each lane that `content` leaves out that it is undefined.
fn padded(mut content: Content) -> Content {
    let missing = content.iter().fold(LaneMask::ALL, |missing, piece| missing & !piece.lanes);
    content.extend(Piece::whole(Source::Undefined).within(missing));
    content
}

impl<'a, 'b> Machine<'a, 'b> {
    pub fn run(
        side: &'b Side<'a>,
        roles: &'b mut Roles,
        pairs: Option<&'b FxHashMap<Inst, &'b Pair>>,
    ) -> Trace<'a> {
        let function = side.function;
        let (geometry, volatile, trace) =
            (Geometry::new(function), volatile_units(function), Trace::empty(function));
        let (held, clobbered) = Default::default();
        let mut machine =
            Machine { function, side, roles, pairs, geometry, held, volatile, clobbered, trace };
        function.layout.iter().for_each(|&block| machine.run_block(block));
        machine.trace
    }

    fn run_block(&mut self, block: Block) {
        let (function, side) = (self.function, self.side);
        for live in function.blocks[block].live_ins.iter().filter(|_| function.blocks[block].is_landing_pad) {
            // The unwinder sets the registers that the pad receives. The others are live through the call.
            if is_set_by_unwinder(function, live.reg) {
                let shape = self.roles.shape(&format!("exception in {}", live.reg.index()));
                let runs = self.geometry.runs(RegOperand::new(live.reg, Default::default()));
                self.write(&runs, &whole(Source::Literal(shape, 0)));
            }
        }
        for head in function.block_insts(block).filter(|&inst| !function.insts[inst].inside_bundle) {
            // The copies of a bundle read all that they read before any writes.
            if function.bundle(head).all(|inst| matches!(side.roles[inst], Role::Move { .. })) {
                let all: SmallVec<[_; 1]> =
                    function.bundle(head).map(|inst| (inst, self.results(inst))).collect();
                all.into_iter().for_each(|(inst, results)| self.commit(inst, &results));
                continue;
            }
            for inst in function.bundle(head).filter(|&inst| !matches!(side.roles[inst], Role::Nothing)) {
                let results = self.results(inst);
                self.commit(inst, &results);
            }
        }
        self.trace.note_exit(block, &mut self.held);
    }

    fn runs(&mut self, operand: &Operand) -> Rc<[Run]> {
        match (operand.reg(), self.roles.spill_slot(self.function, operand)) {
            (Some(reg), _) => self.geometry.runs(reg),
            (_, Some(slot)) => Rc::new([Run { place: Place::Stack(slot), at: 0, start: 0, len: 64 }]),
            _ => Rc::new([]),
        }
    }

    fn read(&mut self, operand: &Operand) -> Content {
        let reg = operand.reg();
        if reg.is_some_and(RegOperand::is_undef) {
            return undefined();
        }
        let is_constant =
            reg.and_then(|it| it.reg.phys()).is_some_and(|it| self.function.target.is_constant_reg(it));
        let mut content = Content::new();
        for run in self.runs(operand).iter() {
            let held = match run.place {
                Place::Unit(unit) if is_constant => whole(Source::Constant(unit)),
                place => self.held.get(place),
            };
            content.extend(moved(&held, run.at, run.len, run.start));
        }
        padded(content)
    }

    /// Before the pass, a def ends the value of each unit that it touches, as LLVM's liveness has it.
    fn write(&mut self, runs: &[Run], value: &[Piece]) {
        for run in runs {
            let is_ended = self.pairs.is_none() && matches!(run.place, Place::Unit(_));
            let old = if is_ended { undefined() } else { self.held.get(run.place) };
            let kept = old.iter().filter_map(|piece| piece.within(!lane_range(run.at, run.len)));
            self.held.set(run.place, kept.chain(moved(value, run.start, run.len, run.at)).collect());
        }
    }

    /// Notes what the instruction reads, and returns what it will write.
    fn results(&mut self, inst: Inst) -> Results {
        let function = self.function;
        for def in function.reg_operands(inst).filter(|it| it.is_early_clobber() && it.tied.is_none()) {
            let runs = self.geometry.runs(def);
            self.write(&runs, &undefined());
        }
        for (id, operand) in function.operand_ids(inst).zip(function.operands(inst)) {
            if operand
                .reg()
                .map_or(matches!(operand, Operand::Other(OtherKind::StackSlot, _)), RegOperand::is_use)
            {
                let content = self.read(operand);
                self.trace.note_read(id, &content);
            }
        }
        if let Some(pair) = self.pairs.and_then(|pairs| pairs.get(&inst)) {
            if let Some(address) = pair.folded.filter(|_| self.roles.slot_position(function, inst).is_none())
            {
                let (shape, inputs) = self.roles.load(function, inst, address.into());
                self.trace.recipes.insert(inst, Recipe { shape, inputs });
            }
            return pair.defs.iter().map(|&(was, is)| (is, whole(Source::Result(pair.old, was)))).collect();
        }
        match &self.side.roles[inst] {
            Role::Move { to, from } => self.shifted(inst, to, from),
            Role::Pure { shape, inputs, outputs } => {
                self.trace.recipes.insert(inst, Recipe { shape: *shape, inputs: inputs.clone() });
                if let Some(offset) = narrowable_offset(function, inst) {
                    // Each word is a result of its own, ranked by its address.
                    let word = |at: u8| {
                        let source = self.trace.made_by(inst, offset + 4 * u16::from(at));
                        Piece { lanes: lane_range(0, 2), source, turn: 0 }.turned(2 * at)
                    };
                    return smallvec![(0, (0..32).map(word).collect())];
                }
                outputs
                    .iter()
                    .zip(0..)
                    .map(|(&at, rank)| (at, whole(self.trace.made_by(inst, rank))))
                    .collect()
            }
            Role::Fixed => {
                let operands = function.operands(inst).iter().zip(0..);
                let defs = operands.filter(|(operand, _)| operand.reg().is_some_and(RegOperand::is_def));
                defs.map(|(_, at)| (at, whole(Source::Result(inst, at)))).collect()
            }
            Role::Undefine if function.reg_operands(inst).next().is_some_and(RegOperand::is_def) => {
                smallvec![(0, undefined())]
            }
            Role::Undefine | Role::Nothing => Results::new(),
        }
    }

    /// An operand carries as many lanes as its opcode's class has, which for a spill is what reaches memory.
    fn shifted(&mut self, inst: Inst, to: &Positions, from: &Positions) -> Results {
        let desc = self.function.desc(inst);
        let mut width = |at: u16| {
            let is_register = self.function.operands(inst)[usize::from(at)].reg().is_some();
            let class = desc.operand(at.into()).and_then(|operand| operand.class).filter(|_| is_register);
            class.map_or(64, |class| self.geometry.class_width(class))
        };
        let (mut value, mut start) = (Content::new(), 0);
        for &at in from {
            value.extend(moved(self.trace.read(inst, at.into()), 0, width(at), start));
            start += width(at);
        }
        let mut start = 0;
        let part = |&at: &u16| {
            start += width(at);
            (at, padded(moved(&value, start - width(at), width(at), 0).collect()))
        };
        to.iter().map(part).collect()
    }

    fn commit(&mut self, inst: Inst, results: &Results) {
        let function = self.function;
        let operands = function.operands(inst);
        // A use of a wider register may still cover a `killed` source, and then finds those lanes undefined.
        if let (Opcode::COPY, None, &[_, Operand::Reg(source), ..]) =
            (function.opcode(inst), self.pairs, operands)
            && source.flags.contains(RegFlags::KILLED | RegFlags::RENAMABLE)
        {
            let runs = self.geometry.runs(source);
            self.write(&runs, &undefined());
        }
        for (operand, at) in operands.iter().zip(0..) {
            match *operand {
                Operand::Other(OtherKind::RegMask, mask) => self.call(function.text(mask)),
                Operand::Reg(def) if def.is_def() => {
                    if let Some(reg) = def.reg.vreg().filter(|_| def.is_undef()) {
                        self.held.set(Place::Virtual(reg), undefined());
                    }
                    if results.iter().all(|result| result.0 != at)
                        && !self.only_marks_liveness(inst, def, results)
                    {
                        let runs = self.geometry.runs(def);
                        self.write(&runs, &undefined());
                    }
                }
                _ => {}
            }
        }
        // An explicit def outranks an implicit one.
        for (at, value) in results.iter().rev() {
            let runs = self.runs(&operands[usize::from(*at)]);
            self.write(&runs, value);
        }
    }

    /// Whether `def` names a whole register only to say that it is live, though just a part is written.
    fn only_marks_liveness(&self, inst: Inst, def: RegOperand, results: &Results) -> bool {
        let (tables, operands) = (self.function.tables(), self.function.operands(inst));
        let mut written = results.iter().filter_map(|result| operands[usize::from(result.0)].reg());
        let is_a_part = |part: RegOperand| match part.reg.phys().zip(def.reg.phys()) {
            Some((part, whole)) => tables.regs_overlap(part, whole),
            None => part.reg == def.reg,
        };
        let is_read = || {
            self.function.reg_operands(inst).any(|it| it.is_use() && it.is_implicit() && it.reg == def.reg)
        };
        written.any(is_a_part) && (self.pairs.is_some() || is_read())
    }

    fn call(&mut self, mask: &'a str) {
        let tables = self.function.tables();
        let is_lost =
            |&unit: &RegUnit| tables.unit_roots(unit).any(|reg| !mask_may_preserve(tables, mask, reg));
        let lost = self
            .clobbered
            .entry(mask)
            .or_insert_with(|| self.volatile.iter().copied().filter(is_lost).collect());
        lost.iter().for_each(|&unit| self.held.set(Place::Unit(unit), undefined()));
    }
}

/// The exception's pointer and selector.
fn is_set_by_unwinder(function: &Function, reg: PhysReg) -> bool {
    let names: &[&str] = match function.target.family {
        Family::X86 => &["rax", "rdx", "eax", "edx"],
        Family::AArch64 => &["x0", "x1"],
        _ => &["x10", "x11"],
    };
    names.contains(&function.tables().reg_name(reg))
}
