//! Keeps a register on the stack: a load before each use, and a store after each def, through a new register each.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Round, Standing};
use crate::Failure;
use crate::analysis::constraints::narrow;
use crate::analysis::dominators::Dominators;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::mir::{Function, Inst, Operand, Place, RegFlags, RegOperand, VReg, print};
use crate::rewriter::copy_ends;
use crate::tables::{OpcodeFlags, RegClass};
use crate::target::allocation::{Access, SpillCode, SpillSlot};
use crate::target::{ReservedRegs, reserved_regs};

/// Deeper loops count no more, so that a cost stays finite.
const DEEPEST: u32 = 12;

/// Spilling a register of spill code would gain nothing, and after a terminator there is no place for a store.
pub(super) fn costs(function: &Function, first_temporary: u32) -> SecondaryMap<VReg, f64> {
    let graph = Graph::of_blocks(function);
    let (loops, mut costs) = (Loops::new(&graph, &Dominators::new(&graph)), SecondaryMap::new());
    for &block in &function.layout {
        let each = 10u64.pow(loops.depth(block.as_u32()).min(DEEPEST)) as f64;
        for inst in function.block_insts(block).filter(|&inst| !function.insts[inst].is_debug()) {
            for (reg, operand) in function.reg_operands(inst).filter_map(|it| Some((it.reg.vreg()?, it))) {
                let is_last = operand.is_def() && function.has_flag(inst, OpcodeFlags::TERMINATOR);
                costs[reg] += if is_last || reg.as_u32() >= first_temporary { f64::INFINITY } else { each };
            }
        }
    }
    costs
}

/// The registers to spill, a group for each node that has no colour. For a node that cannot be spilled, that is the
/// cheapest register that is live beside it.
pub(super) fn victims(round: &Round, k: usize) -> Result<Vec<Vec<VReg>>, Failure> {
    let (graph, code, mut groups) = (&round.graph, &round.code, Vec::new());
    let can_spill = |reg: &VReg| code.costs[*reg].is_finite();
    let mut stuck = Vec::new();
    for node in graph.with_standing(Standing::Spilled) {
        let members: Vec<VReg> = graph.members(node.into()).into_iter().filter(can_spill).collect();
        if members.is_empty() { stuck.push(node) } else { groups.push(members) }
    }
    // Other spills may make room for it.
    let stuck = stuck.into_iter().take(if groups.is_empty() { usize::MAX } else { 0 });
    for node in stuck {
        let range = &code.live.of(node).main;
        let is_beside = |&reg: &VReg| {
            range.first_overlap(&code.live.of(reg).main).is_some() && graph.weight(node, reg.into()) > 0
        };
        let rivals = graph.nodes.keys().filter(can_spill).filter(is_beside);
        let Some(cheapest) = rivals.min_by(|&a, &b| code.costs[a].total_cmp(&code.costs[b])) else {
            let function = &code.function;
            let names_it = |&inst: &Inst| function.operands_naming(inst, node.into()).next().is_some();
            let is_own = |&inst: &Inst| function.insts[inst].line > 0;
            let users = || function.all_insts().filter(names_it);
            let inst = users().find(is_own).or_else(|| users().next());
            let text = inst.map_or(String::new(), |inst| print::inst(function, inst));
            let cause = format!("`{text}` needs more than K = {k} registers, even with all else spilled");
            return Err(Failure::new(cause).at(inst));
        };
        groups.extend(Some(vec![cheapest]).filter(|group| !groups.contains(group)));
    }
    Ok(groups)
}

struct Spiller<'a> {
    function: &'a mut Function,
    writer: SpillCode,
    reserved: ReservedRegs,
    slots: SecondaryMap<VReg, Option<(SpillSlot, RegClass)>>,
    made: Vec<Inst>,
}

/// The registers of a group share a slot if they have one class. Returns the new instructions.
pub(super) fn rewrite(function: &mut Function, groups: &[Vec<VReg>]) -> Result<Vec<Inst>, Failure> {
    let (mut writer, mut slots) = (SpillCode::new(function), SecondaryMap::new());
    for group in groups {
        let mut shared: Vec<(SpillSlot, RegClass)> = Vec::new();
        for (&reg, class) in
            group.iter().filter_map(|reg| Some((reg, function.vregs[*reg].class?))).collect::<Vec<_>>()
        {
            if !shared.iter().any(|slot| slot.1 == class) {
                shared.push((
                    writer.new_slot(function, class).ok_or_else(|| unmodelled(function, class))?,
                    class,
                ));
            }
            slots[reg] = shared.iter().copied().find(|slot| slot.1 == class);
        }
    }
    let is_head = |&inst: &Inst| !function.insts[inst].inside_bundle && !function.insts[inst].is_debug();
    let heads: Vec<Inst> = function.all_insts().filter(is_head).collect();
    let mut spiller =
        Spiller { reserved: reserved_regs(function), function, writer, slots, made: Vec::new() };
    heads.into_iter().try_for_each(|head| spiller.inst(head))?;
    Ok(spiller.made)
}

fn unmodelled(function: &Function, class: RegClass) -> Failure {
    Failure::new(format!(
        "spilling a register of the class `{}` is not modelled",
        function.tables().class_name(class)
    ))
}

impl Spiller<'_> {
    fn slot(&self, operand: RegOperand) -> Option<(SpillSlot, RegClass)> {
        self.slots[operand.reg.vreg()?]
    }

    fn inst(&mut self, head: Inst) -> Result<(), Failure> {
        // Uses come first, so that a copy from one slot to another takes only one new register.
        while let Some((operand, slot)) = {
            let operands = self.function.bundle(head).flat_map(|inst| self.function.reg_operands(inst));
            operands.filter_map(|it| Some((it, self.slot(it)?))).last()
        } {
            if self.replace_copy(head, operand, slot)? {
                break;
            }
            let Some(reg) = operand.reg.vreg() else { break };
            let (temporary, mut reads, mut writes) = (self.function.new_vreg_like(reg), false, false);
            for inst in self.function.bundle(head).collect::<SmallVec<[Inst; 2]>>() {
                let operands = self.function.operands_mut(inst).iter_mut().filter_map(Operand::reg_mut);
                for own in operands.filter(|own| own.reg == operand.reg) {
                    (reads, writes) = (reads || own.reads(), writes || own.is_def());
                    own.reg = temporary.into();
                    own.flags -= RegFlags::DEAD | RegFlags::KILLED;
                }
            }
            let value = RegOperand::new(temporary, RegFlags::empty());
            if reads {
                self.access(Place::before(self.function, head), Access::Load, value, slot)?;
            }
            if writes {
                self.access(Place::after(self.function, head), Access::Store, value, slot)?;
            }
        }
        Ok(())
    }

    /// A copy to or from the slot is itself the store or the load, and one within the slot is nothing.
    fn replace_copy(
        &mut self,
        copy: Inst,
        spilled: RegOperand,
        slot: (SpillSlot, RegClass),
    ) -> Result<bool, Failure> {
        let (function, tables) = (&*self.function, self.function.tables());
        let is_simple = |ends: &[RegOperand; 2]| {
            ends.iter().all(|end| end.sub.is_none() && !end.is_undef())
                && function.operands(copy).len() == 2
                && function.bundle(copy).count() == 1
        };
        let Some([to, from]) = copy_ends(function, copy).filter(is_simple) else { return Ok(false) };
        let (access, other) = if spilled.is_def() { (Access::Store, from) } else { (Access::Load, to) };
        let fits = match (other.reg.vreg(), other.reg.phys()) {
            (Some(reg), _) => {
                function.vregs[reg].class.is_some_and(|class| tables.is_subclass(class, slot.1))
            }
            (_, reg) => {
                reg.is_some_and(|reg| tables.class_contains(slot.1, reg) && !self.reserved.contains(reg))
            }
        };
        match self.slot(other) {
            Some(same) if same == slot => {}
            None if fits => self.access(Place::before(function, copy), access, other, slot)?,
            _ => return Ok(false),
        }
        self.function.remove(copy);
        Ok(true)
    }

    fn access(
        &mut self,
        place: Place,
        access: Access,
        value: RegOperand,
        (slot, class): (SpillSlot, RegClass),
    ) -> Result<(), Failure> {
        let written = self.writer.write(self.function, place, access, (value, class), slot);
        let (inst, narrowed) = written.ok_or_else(|| unmodelled(self.function, class))?;
        value.reg.vreg().zip(narrowed).into_iter().for_each(|(reg, class)| narrow(self.function, reg, class));
        self.made.push(inst);
        Ok(())
    }
}
