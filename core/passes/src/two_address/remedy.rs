//! Ways to avoid a copy that would stay, for an instruction with one tie. In order:
//!
//! | Remedy | After a swap too? |
//! | --- | --- |
//! | Swap the sources | |
//! | Move the instruction below the source's last read | no |
//! | Use a form with three addresses | yes |
//! | Move the last read above the instruction | no |
//! | Take a folded load out, and overwrite what it loads | no |

use super::ties::Tie;
use super::{Action, Attempt, NAME, TwoAddress, overlap};
use crate::Failure;
use crate::analysis::live_variables::kills;
use crate::edit::{Place, reg_at};
use crate::editor::Editor;
use crate::mir::{Inst, Operand, Reg, RegFlags, RegOperand, Suffix, Text};
use crate::tables::{Opcode, OpcodeFlags};
use crate::target::{ThreeAddress, commute_with, three_address_form, unfold_load};

impl TwoAddress {
    /// `None` if the source is still to be copied.
    #[doc(alias = "tryInstructionTransform")]
    pub(super) fn find_remedy(
        &mut self,
        inst: Inst,
        tie: Tie,
        attempts: &mut Vec<Attempt>,
    ) -> Result<Option<Action>, Failure> {
        let result = reg_at(&self.editor.function, inst, tie.def)?.reg;
        self.hints.follow(&self.editor, inst, result);
        let swapped = self.choose_source(inst, tie, attempts)?;
        let source = reg_at(&self.editor.function, inst, tie.source)?.reg;
        let source_dies = self.value_dies(inst, source, true);
        let last_read = if swapped || !self.reschedules { None } else { self.last_read_nearby(inst, source) };

        if let Some(last_read) = last_read {
            match self.sink(inst, source, last_read)? {
                None => return Ok(Some(Action::Sunk { source, last_read })),
                Some(obstacle) => attempts.push(Attempt::NotSunk(obstacle)),
            }
        }
        let is_convertible = self.editor.function.has_flag(inst, OpcodeFlags::CONVERTIBLE_TO3ADDR);
        if is_convertible && (!source_dies || self.changes_register(source, result)) {
            if self.convert(inst)? {
                self.hints.unlink(result, source);
                return Ok(Some(Action::Converted { source, source_dies }));
            }
            attempts.push(Attempt::NoThreeAddressForm);
        }
        if let Some(last_read) = last_read {
            match self.hoist(inst, source, last_read)? {
                None => return Ok(Some(Action::Hoisted { source, last_read })),
                Some(obstacle) => attempts.push(Attempt::NotHoisted(obstacle)),
            }
        }
        if !swapped && !source_dies && self.unfold(inst, tie, source)? {
            attempts.push(Attempt::Unfolded);
            self.choose_source(inst, tie, attempts)?;
        }
        Ok(None)
    }

    /// Whether the value arrives in one physical register and leaves in another, which takes a move anyway.
    #[doc(alias = "isProfitableToConv3Addr")]
    fn changes_register(&mut self, source: Reg, result: Reg) -> bool {
        let ends = self.hints.comes_from(source).and_then(|from| Some((from, self.hints.goes_to(result)?)));
        ends.is_some_and(|(from, to)| !overlap(&self.editor.function, from, to))
    }

    fn convert(&mut self, inst: Inst) -> Result<bool, Failure> {
        let Editor { function, defs, .. } = &mut self.editor;
        let form = three_address_form(function, inst, &|reg| defs.only(reg));
        let form = form
            .map_err(|_| self.editor.not_modelled("converting this instruction to three addresses", NAME))?;
        let Some(ThreeAddress { before, form, after, keeps_flags, folded }) = form else { return Ok(false) };
        let (editor, old_depth) = (&mut self.editor, self.hints.depths.get(inst));
        for (opcode, operands) in before {
            let new = editor.add(Place::before(&editor.function, inst), opcode, &operands);
            self.hints.make_room(new, inst);
        }
        editor.replace(inst, form.0, &form.1);
        self.hints.allocate(inst);
        editor.function.substitute_instr_number(inst);
        if !keeps_flags {
            editor.function.insts[inst].prefix = Text::EMPTY;
        }
        if let Some((opcode, operands)) = after {
            let new = editor.add(Place::after(&editor.function, inst), opcode, &operands);
            self.hints.depth += 1;
            self.hints.depths.set(new, self.hints.depth);
            self.hints.allocate(new);
        }
        self.hints.free(old_depth);
        self.hints.depth += 1;
        if let Some(reg) = folded.map(Reg::from).filter(|&reg| editor.uses(reg).next().is_none())
            && let Some(def) = editor.only_def(reg)
        {
            let unread = RegOperand::new(reg, RegFlags::DEF | RegFlags::DEAD);
            editor.rewrite(def, Opcode::IMPLICIT_DEF, &[unread.into()]);
        }
        Ok(true)
    }

    /// Worth it only if the tied operand is a last read afterwards.
    fn unfold(&mut self, inst: Inst, tie: Tie, source: Reg) -> Result<bool, Failure> {
        let function = &mut self.editor.function;
        let loads = function.has_flag(inst, OpcodeFlags::MAY_LOAD);
        let Some(unfolded) = loads.then(|| unfold_load(function, inst)).flatten() else { return Ok(false) };
        let loaded = function.new_vreg(Some(unfolded.class));
        let mut operands = function.operands(inst).to_vec();
        let read = RegOperand::new(loaded, RegFlags::KILLED).into();
        let address = operands.splice(unfolded.address.clone(), [read]);
        let load: Vec<Operand> = std::iter::once(Operand::def(loaded)).chain(address).collect();
        let trial = function.new_inst(unfolded.opcode, &operands);
        if !kills(function, trial, source)
            && commute_with(function, trial, tie.source, unfolded.address.start).is_none()
        {
            self.hints.discard_two();
            return Ok(false);
        }
        let opcode = unfolded.load.map_err(|_| self.editor.not_modelled("unfolding this load", NAME))?;
        let editor = &mut self.editor;
        let load = editor.add(Place::before(&editor.function, inst), opcode, &load);
        editor.rewrite(inst, unfolded.opcode, &operands);
        self.hints.make_room(load, inst);
        self.hints.note_reads(&editor.function, load);
        self.hints.allocate(inst);
        self.hints.free(None);

        let old = Suffix::of(&editor.function, inst);
        let texts = [Suffix { notes: "", number: "", ..old }.text(), Suffix { memory: "", ..old }.text()];
        editor.function.set_suffix(load, &texts[0]);
        editor.function.set_suffix(inst, &texts[1]);
        editor.function.insts[inst].prefix = Text::EMPTY;
        Ok(true)
    }
}
