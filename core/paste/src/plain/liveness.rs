//! Adds what machine code states and the notation leaves unsaid: the inputs, the machine registers that are live
//! into each block, and that a def of one half need not keep the other.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::mir::{Block, Diagnostic, Function, Inst, LiveIn, Notes, Operand, Reg, RegFlags, VReg, print};
use crate::tables::{LaneMask, Opcode, PhysReg, plain};

/// One half of a name, or one register of the machine.
type Cell = usize;

const MACHINE_CELLS: usize = plain::REGISTERS as usize;

#[derive(Clone, Copy)]
struct Access {
    block: Block,
    inst: Inst,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    /// A write to the pair's other half.
    Beside,
}

fn cell(reg: VReg, half: usize) -> Cell {
    MACHINE_CELLS + 2 * reg.index() + half
}

/// For each cell, in the order in which they happen in each block.
fn accesses(function: &Function) -> Vec<Vec<Access>> {
    let (tables, mut all) = (function.tables(), vec![Vec::new(); MACHINE_CELLS + 2 * function.vregs.len()]);
    let mut note = |block, inst, reg: Reg, lanes: LaneMask, kind| match (reg.vreg(), reg.phys()) {
        (Some(reg), _) => {
            for half in (0..2).filter(|half| function.lanes_of(reg).0 >> half & 1 != 0) {
                let own = (lanes.0 >> half & 1 != 0).then_some(kind);
                let kind = own.or((kind == Kind::Write).then_some(Kind::Beside));
                all[cell(reg, half)].extend(kind.map(|kind| Access { block, inst, kind }));
            }
        }
        (_, reg) => {
            let units = reg.into_iter().flat_map(|reg| tables.units(reg));
            units.for_each(|unit| all[unit.index()].push(Access { block, inst, kind }));
        }
    };
    for &block in &function.layout {
        for inst in function.block_insts(block) {
            let is_phi = function.opcode(inst) == Opcode::PHI;
            // Defs come first among the operands.
            for it in function.reg_operands(inst).rev().filter(|it| it.is_def() || !is_phi) {
                let kind = if it.is_def() { Kind::Write } else { Kind::Read };
                note(block, inst, it.reg, tables.subreg_lanes(it.sub), kind);
            }
        }
        // A PHI reads at the end of the block that the value comes from.
        for next in function.successors(block) {
            for phi in function.block_insts(next).take_while(|&inst| function.opcode(inst) == Opcode::PHI) {
                let sources = function.operands(phi)[1..].as_chunks::<2>().0.iter();
                for it in
                    sources.filter(|[_, from]| from.block() == Some(block)).filter_map(|[it, _]| it.reg())
                {
                    note(block, phi, it.reg, tables.subreg_lanes(it.sub), Kind::Read);
                }
            }
        }
    }
    all
}

/// Each block holds the last cell of which the fact is true, so nothing is cleared between cells.
#[derive(Clone, Copy, Default)]
struct Facts {
    writes: Option<Cell>,
    live_in: Option<Cell>,
    live_out: Option<Cell>,
}

pub fn complete(function: &mut Function, notes: &mut Notes) {
    let (mut facts, mut inputs) = (SecondaryMap::<Block, Facts>::new(), Vec::<(VReg, Inst)>::new());
    let (entry, is_whole) = (function.layout[0], notes.errors.is_empty());
    for (cell, accesses) in accesses(function).iter().enumerate() {
        let (own, mut pending) = (Some(cell), Vec::new());
        for access in accesses {
            match access.kind {
                Kind::Read if facts[access.block].writes != own => pending.push((access.block, access.inst)),
                Kind::Write => facts[access.block].writes = own,
                _ => {}
            }
        }
        pending.reverse();
        while let Some((block, reader)) = pending.pop() {
            if std::mem::replace(&mut facts[block].live_in, own) == own {
                continue;
            } else if cell < MACHINE_CELLS {
                function.blocks[block]
                    .live_ins
                    .push(LiveIn { reg: PhysReg(cell as u16 + 1), lanes: LaneMask::ALL });
            } else if block == entry {
                inputs.push((VReg::new((cell - MACHINE_CELLS) / 2), reader));
            }
            for &from in function.predecessors(block) {
                facts[from].live_out = own;
                pending.extend((facts[from].writes != own).then_some((from, reader)));
            }
        }
        for local in accesses.chunk_by(|a, b| a.block == b.block) {
            let mut is_live = facts[local[0].block].live_out == own;
            for &Access { inst, kind, .. } in local.iter().rev() {
                if kind != Kind::Beside {
                    is_live = kind == Kind::Read;
                } else if !is_live {
                    let defs = function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut);
                    let is_it = |reg: VReg| self::cell(reg, cell % 2) == cell;
                    defs.filter(|it| it.is_def() && it.reg.vreg().is_some_and(is_it))
                        .for_each(|def| def.flags |= RegFlags::UNDEF);
                }
            }
        }
    }
    inputs.dedup_by_key(|input| input.0);
    add_inputs(function, &inputs, notes, is_whole);
}

/// Each of `inputs` comes with an instruction that reads it before it is set.
fn add_inputs(function: &mut Function, inputs: &[(VReg, Inst)], notes: &mut Notes, is_whole: bool) {
    let Some(&(_, reader)) = inputs.first() else { return };
    let input = function.new_inst(plain::INPUT, &Vec::from_iter(inputs.iter().map(|it| Operand::def(it.0))));
    let entry = function.layout[0];
    function.insert(input, entry, function.first_inst(entry));
    let added = print::inst(function, input);
    let added = &added[..added.floor_char_boundary(200)];
    notes.repair(function.insts[reader].line, &format!("Added `{added}`, for what is read before it is set"));
    let has_phis = function.all_insts().any(|inst| function.opcode(inst) == Opcode::PHI);
    if has_phis && is_whole && !function.defines_each_register_once() {
        let mut is_set = SecondaryMap::<VReg, bool>::new();
        let defs = function.all_insts().skip(1).flat_map(|inst| function.reg_operands(inst));
        defs.filter(|it| it.is_def()).filter_map(|it| it.reg.vreg()).for_each(|reg| is_set[reg] = true);
        for &(reg, reader) in inputs.iter().filter(|input| is_set[input.0]) {
            let name = print::reg(function, reg);
            let cause = format!(
                "a path comes here before `{name}` is set, which a program with a phi does not allow"
            );
            notes.report(Diagnostic::error(function.insts[reader].line, 1, cause));
        }
    }
}
