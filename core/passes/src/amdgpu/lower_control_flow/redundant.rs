//! Where nested `if`s end together, the outer restore brings back the inner one's threads too.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::Failure;
use crate::analysis::live_variables::refresh_flags;
use crate::edit::{Place, reg_at};
use crate::mir::{Block, Function, Inst, Operand, Text};
use crate::tables::{Opcode, OpcodeFlags};
use crate::target::{Branch, falls_through, is_exec, is_scalar_alu, is_scalar_reg, terminators};

impl Lowering {
    /// Returns the restore that went, its block, and the one that does its work.
    #[doc(alias = "optimizeEndCf")]
    pub(super) fn drop_next_redundant(&mut self) -> Result<Option<(Inst, Block, Inst)>, Failure> {
        while let Some(restore) = self.restores.0.pop().filter(|_| self.optimises) {
            let function = &self.editor.function;
            let Some(block) = function.block_of(restore) else { continue };
            let outer =
                next_to_depend_on_mask(function, restore, block).filter(|it| self.restores.1.contains(it));
            let Some(outer) = outer else { continue };
            if !self.whole_masks.contains(&reg_at(function, outer, 2)?.reg) {
                continue;
            }
            let saved = reg_at(function, restore, 2)?.reg;
            self.editor.erase(restore);
            if let Some(saved) = saved.vreg() {
                refresh_flags(&mut self.editor.function, &self.editor.mentions, saved);
            }
            self.bypass_if_empty(block)?;
            return Ok(Some((restore, block, outer)));
        }
        Ok(None)
    }

    #[doc(alias = "removeMBBifRedundant")]
    fn bypass_if_empty(&mut self, block: Block) -> Result<(), Failure> {
        let function = &self.editor.function;
        let insts: Vec<Inst> = function.block_insts(block).collect();
        let is_idle = |&inst: &Inst| {
            function.insts[inst].is_debug() || Branch::of(function, inst).is_some_and(|it| !it.is_conditional)
        };
        let place = insts.iter().all(is_idle).then(|| function.place_of(block)).flatten();
        let Some((place, to)) = place.filter(|&place| place > 0).zip(function.successors(block).next())
        else {
            return Ok(());
        };
        let above = function.layout[place - 1];
        let needs_jump = falls_through(function, above, block) && function.layout.get(place + 1) != Some(&to);
        insts.into_iter().for_each(|inst| self.editor.erase(inst));
        let function = &mut self.editor.function;
        for from in function.predecessors(block).to_vec() {
            for inst in terminators(function, from).collect::<Vec<_>>() {
                for operand in function.operands_mut(inst).iter_mut().filter(|it| it.block() == Some(block)) {
                    *operand = Operand::Block(to, Text::EMPTY);
                }
            }
            function.redirect_edge(from, block, to);
        }
        function.remove_edge(block, to);
        function.layout.remove(place);
        if needs_jump {
            self.editor.locate_at(self.editor.function.first_terminator(above));
            self.emit(Place { block: above, before: None }, "S_BRANCH", &[Operand::Block(to, Text::EMPTY)])?;
        }
        Ok(())
    }
}

/// Looks on into further blocks as long as there is only one way to go.
fn next_to_depend_on_mask(function: &Function, after: Inst, mut block: Block) -> Option<Inst> {
    let (mut cursor, mut seen) = (function.next_inst(after), FxHashSet::from_iter([block]));
    loop {
        match cursor {
            Some(inst) if depends_on_mask(function, inst) => return Some(inst),
            Some(inst) => cursor = function.next_inst(inst),
            None => {
                let mut ways = function.successors(block);
                block = ways.next().filter(|&next| ways.len() == 0 && seen.insert(next))?;
                cursor = function.first_inst(block);
            }
        }
    }
}

#[doc(alias = "mayReadEXEC")]
fn depends_on_mask(function: &Function, inst: Inst) -> bool {
    let is_scalar = match function.opcode(inst) {
        Opcode::COPY | Opcode::SUBREG_TO_REG => {
            function.reg_operands(inst).take(1).all(|to| is_scalar_reg(function, to.reg))
        }
        _ => is_scalar_alu(function, inst) && !function.has_flag(inst, OpcodeFlags::CALL),
    };
    let names_mask = function.reg_operands(inst).any(|it| it.is_use() && is_exec(function, it.reg));
    !function.has_flag(inst, OpcodeFlags::META) && (!is_scalar || names_mask)
}
