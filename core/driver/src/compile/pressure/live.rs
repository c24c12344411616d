//! Where each register file is fullest, in machine code at any stage.
//!
//! Live intervals exist only between leaving SSA and allocation, and only for sound code. So liveness is
//! found here by walking backwards: for virtual registers to a fixed point, and for physical ones from the
//! blocks' lists of live-ins. What an instruction writes counts there, even if nothing reads it.

use super::files::{PARTS, RegisterFiles};
use crate::analysis::graph::Graph;
use crate::mir::{Block, Function, Inst, Reg, RegOperand, VReg};
use crate::sorting::Sorting;
use crate::tables::{LaneMask, Opcode, PhysReg};
use crate::target::{ReservedRegs, reserved_regs};

/// The first place at which a file holds the most.
#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub registers: u32,
    /// `None` if the file is never used.
    pub inst: Option<Inst>,
    /// The peak is on entry to the block that `inst` opens.
    is_before: bool,
}

type LiveSet = Vec<(VReg, LaneMask)>;

pub struct Liveness<'a> {
    function: &'a Function,
    files: &'a RegisterFiles,
    reserved: ReservedRegs,
    tracks_lanes: bool,
    /// By register: the lanes that anything writes. The others hold nothing, even where they are read.
    written: Vec<LaneMask>,
    /// By block: what is live on entry, and what the PHIs of its successors read from it.
    live_ins: Vec<LiveSet>,
    phi_reads: Vec<LiveSet>,
    /// What is live at the point that the walk has reached: by virtual register, and by unit.
    lanes: Vec<LaneMask>,
    units: Vec<bool>,
    /// The virtual registers that have been live in this block.
    seen: Vec<VReg>,
    /// For each of the files' registers, how many of its units are live.
    live_units: Vec<u8>,
    /// By file, in `PARTS`.
    levels: Vec<u32>,
}

fn at(reg: VReg) -> usize {
    reg.as_u32() as usize
}

/// A bundle's head only repeats the operands of its parts.
pub fn counts(function: &Function, inst: Inst) -> bool {
    !function.insts[inst].is_debug() && function.opcode(inst) != Opcode::BUNDLE
}

impl<'a> Liveness<'a> {
    pub fn new(function: &'a Function, files: &'a RegisterFiles) -> Liveness<'a> {
        let no_lanes = vec![LaneMask(0); function.vregs.len()];
        let mut liveness = Liveness {
            function,
            files,
            reserved: reserved_regs(function),
            tracks_lanes: function.target.tracks_subreg_liveness(),
            written: no_lanes.clone(),
            live_ins: vec![Vec::new(); function.blocks.len()],
            phi_reads: vec![Vec::new(); function.blocks.len()],
            lanes: no_lanes,
            units: vec![false; files.tables.unit_count()],
            seen: Vec::new(),
            live_units: vec![0; files.registers.len()],
            levels: vec![0; files.names.len()],
        };
        if !function.vregs.is_empty() && !function.layout.is_empty() {
            liveness.note_defs_and_phis();
            liveness.solve();
        }
        liveness
    }

    fn named_lanes(&self, operand: RegOperand) -> LaneMask {
        let is_part = self.tracks_lanes && operand.sub.is_some();
        if is_part { self.files.tables.subreg_lanes(operand.sub) } else { LaneMask::ALL }
    }

    fn note_defs_and_phis(&mut self) {
        let function = self.function;
        for inst in function.all_insts() {
            for def in function.reg_operands(inst).filter(|operand| operand.is_def()) {
                let lanes = self.named_lanes(def);
                def.reg.vreg().into_iter().for_each(|reg| self.written[at(reg)] |= lanes);
            }
            for pair in function.operands(inst).windows(2).filter(|_| is_phi(function, inst)) {
                if let (Some(read), Some(from)) = (pair[0].reg().filter(|it| it.reads()), pair[1].block()) {
                    let lanes = self.named_lanes(read);
                    self.phi_reads[from.as_u32() as usize].extend(read.reg.vreg().map(|reg| (reg, lanes)));
                }
            }
        }
    }

    fn solve(&mut self) {
        let function = self.function;
        let order = Graph::of_blocks(function).postorder();
        let mut is_stale = vec![true; function.blocks.len()];
        while order.iter().any(|&block| is_stale[block as usize]) {
            for &number in &order {
                if !std::mem::take(&mut is_stale[number as usize]) {
                    continue;
                }
                let block = Block::from_u32(number);
                self.walk(block, &mut |_, _, _| {});
                let live = self.live_vregs();
                // Sets only grow.
                let size = |set: &LiveSet| set.iter().map(|(_, lanes)| lanes.0.count_ones()).sum::<u32>();
                if size(&live) > size(&self.live_ins[number as usize]) {
                    self.live_ins[number as usize] = live;
                    function
                        .predecessors(block)
                        .iter()
                        .for_each(|from| is_stale[from.as_u32() as usize] = true);
                }
            }
        }
    }

    fn live_vregs(&self) -> LiveSet {
        let mut numbers: Vec<u32> = self.seen.iter().map(|reg| reg.as_u32()).collect();
        numbers.order();
        numbers.dedup();
        let all = numbers.into_iter().map(VReg::from_u32).map(|reg| (reg, self.lanes[at(reg)]));
        all.filter(|(_, lanes)| lanes.any()).collect()
    }

    /// The file of `reg`, and the `PARTS` of it that `lanes` take.
    fn size(&self, reg: VReg, lanes: LaneMask) -> Option<(usize, u32)> {
        let footprint = self.files.footprint(self.function.vregs[reg].class?)?;
        Some((footprint.file, footprint.parts(lanes)))
    }

    fn set_lanes(&mut self, reg: VReg, lanes: LaneMask) {
        let old = std::mem::replace(&mut self.lanes[at(reg)], lanes);
        if old == lanes {
            return;
        }
        self.seen.extend(old.is_empty().then_some(reg));
        if let Some(((file, before), (_, after))) = self.size(reg, old).zip(self.size(reg, lanes)) {
            self.levels[file] = self.levels[file] + after - before;
        }
    }

    fn add_lanes(&mut self, reg: VReg, lanes: LaneMask) {
        self.set_lanes(reg, self.lanes[at(reg)] | (lanes & self.written[at(reg)]));
    }

    fn set_units(&mut self, reg: PhysReg, lanes: LaneMask, is_live: bool) {
        for (unit, own) in self.files.tables.units_with_lanes(reg) {
            let Some(holder) = self.files.holder(unit).filter(|_| own.is_empty() || own.overlaps(lanes))
            else {
                continue;
            };
            let register = self.files.registers[holder];
            if self.units[unit.index()] == is_live || self.reserved.contains(register.reg) {
                continue;
            }
            self.units[unit.index()] = is_live;
            let (count, level) = (&mut self.live_units[holder], &mut self.levels[register.file]);
            *level -= PARTS * u32::from(*count > 0);
            *count = if is_live { *count + 1 } else { *count - 1 };
            *level += PARTS * u32::from(*count > 0);
        }
    }

    fn add(&mut self, operand: RegOperand) {
        if let Some(reg) = operand.reg.vreg() {
            self.add_lanes(reg, self.named_lanes(operand));
        } else if let Some(reg) = operand.reg.phys() {
            self.set_units(reg, LaneMask::ALL, true);
        }
    }

    fn remove(&mut self, def: RegOperand) {
        if let Some(reg) = def.reg.vreg() {
            let ended = match def.reads() {
                false => LaneMask::ALL,
                true if self.tracks_lanes => self.named_lanes(def),
                true => LaneMask(0),
            };
            self.set_lanes(reg, self.lanes[at(reg)] & !ended);
        } else if let Some(reg) = def.reg.phys() {
            self.set_units(reg, LaneMask::ALL, false);
        }
    }

    fn enter_from_below(&mut self, block: Block) {
        self.seen.drain(..).for_each(|reg| self.lanes[at(reg)] = LaneMask(0));
        self.units.fill(false);
        self.live_units.fill(0);
        self.levels.fill(0);
        let function = self.function;
        let mut live = self.phi_reads[block.as_u32() as usize].clone();
        for next in function.successors(block) {
            live.extend(&self.live_ins[next.as_u32() as usize]);
            function.blocks[next].live_ins.iter().for_each(|it| self.set_units(it.reg, it.lanes, true));
        }
        live.into_iter().for_each(|(reg, lanes)| self.add_lanes(reg, lanes));
    }

    /// Visits each instruction, last first, and then the point before the first.
    fn walk(&mut self, block: Block, visit: &mut dyn FnMut(&Liveness<'_>, Inst, bool)) {
        self.enter_from_below(block);
        let (function, mut first) = (self.function, None);
        for inst in function.block_insts_rev(block).filter(|&inst| counts(function, inst)) {
            let defs = function.reg_operands(inst).filter(|it| it.is_def());
            let reads = function.reg_operands(inst).filter(|it| it.is_use() && it.reads());
            let reads = reads.filter(|_| !is_phi(function, inst));
            defs.clone().for_each(|def| self.add(def));
            if defs.clone().any(RegOperand::is_early_clobber) {
                reads.clone().for_each(|read| self.add(read));
            }
            visit(self, inst, false);
            defs.for_each(|def| self.remove(def));
            reads.for_each(|read| self.add(read));
            first = Some(inst);
        }
        first.into_iter().for_each(|inst| visit(self, inst, true));
    }

    /// One for each file.
    pub fn peaks(&mut self) -> Vec<Peak> {
        let mut peaks = vec![Peak::default(); self.levels.len()];
        for &block in self.function.layout.iter().rev() {
            self.walk(block, &mut |live, inst, is_before| {
                for (peak, level) in peaks.iter_mut().zip(&live.levels) {
                    let registers = level.div_ceil(PARTS);
                    if registers >= peak.registers.max(1) {
                        *peak = Peak { registers, inst: Some(inst), is_before };
                    }
                }
            });
        }
        peaks
    }

    /// What `file` holds at its peak, each with its size in `PARTS`.
    pub fn values(&mut self, file: usize, peak: Peak) -> Vec<(Reg, u32)> {
        let mut values = Vec::new();
        let Some(block) = peak.inst.and_then(|inst| self.function.block_of(inst)) else { return values };
        self.walk(block, &mut |live, inst, is_before| {
            if (Some(inst), is_before) != (peak.inst, peak.is_before) {
                return;
            }
            for (reg, lanes) in live.live_vregs() {
                let size = live.size(reg, lanes).filter(|&(own, parts)| own == file && parts > 0);
                values.extend(size.map(|(_, parts)| (reg.into(), parts)));
            }
            let held = live.files.registers.iter().zip(&live.live_units);
            let held = held.filter(|&(register, &units)| register.file == file && units > 0);
            values.extend(held.map(|(register, _)| (register.reg.into(), PARTS)));
        });
        values
    }
}

fn is_phi(function: &Function, inst: Inst) -> bool {
    function.opcode(inst) == Opcode::PHI || crate::mir::print::opcode(function, inst) == "G_PHI"
}
