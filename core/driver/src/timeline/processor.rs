//! Where an input's processor is not simply the one that its flags name: it may be unknown, or not the
//! one that selection is written for.

use std::sync::Arc;

use super::flags::{ALLOCATION, COALESCER, REWRITER};
use super::{FlagError, Input, Task};
use crate::mir::{Diagnostic, Function, Reading};
use crate::pass::PassKind;
use crate::pass::amdgpu::select;
use crate::paste::{Document, Form, Snapshot};
use crate::target::{Family, TableSource, Target, TargetError, TargetSpec, UNKNOWN_PROCESSOR};

pub(super) fn lacks_processor(function: &Function) -> bool {
    let header = &function.header;
    function.vregs.is_empty() && !header.ir.defines(&header.name) && function.target.spec.cpu.is_empty()
}

impl Input {
    /// Sizes depend on the processor, which only flags and a function's IR can name.
    pub(super) fn doubt_processor(&mut self, tables: &dyn TableSource) {
        let (Document { module, snapshots, .. }, spec) = (&mut self.document, &mut self.flags.target);
        // A dump's function keeps no IR, but has taken its target from the module in the log.
        let is_unnamed = |dump: &Snapshot| !dump.has_vregs && dump.target.spec.cpu.is_empty();
        let is_open = |target: &Target| match target.family {
            Family::Amdgcn => true,
            Family::RiscV | Family::Avr => target.spec.features.is_empty(),
            _ => false,
        };
        let is_in_doubt = spec.cpu.is_empty()
            && module
                .functions
                .iter()
                .any(|it| matches!(it.target.family, Family::Amdgcn | Family::RiscV | Family::Avr))
            && (snapshots.iter().any(|dump| is_unnamed(dump) && is_open(&dump.target))
                || module.any(&|function| lacks_processor(function) && is_open(&function.target)));
        let Some(Ok(mut target)) = is_in_doubt.then(|| Target::new(spec, tables)) else { return };
        spec.cpu = UNKNOWN_PROCESSOR.to_owned();
        target.spec.cpu.clone_from(&spec.cpu);
        let target = Arc::new(target);
        let functions = module.functions.iter_mut().filter(|it| lacks_processor(it)).map(|it| &mut it.target);
        let dumps = snapshots.iter_mut().filter(|dump| is_unnamed(dump)).map(|dump| &mut dump.target);
        functions.chain(dumps).for_each(|unnamed| *unnamed = target.clone());
        self.doubtful = Some(target);
    }

    /// IR needs `llc` to take it to the pass that is wanted, unless our own selection can and is asked to.
    pub(super) fn leave_to_llc(&mut self, were_named: bool, was_stopped: bool) {
        let triple = self.flags.target.triple.to_ascii_lowercase();
        let can_select = triple.is_empty() || triple.starts_with("amdgcn") || triple.starts_with("r600");
        let starts_late =
            self.flags.passes().next().is_some_and(|kind| !kind.takes_ir() && kind.matches_llvm);
        let is_ours = can_select && !starts_late;
        let selects = self.flags.passes().any(|kind| kind.name == select::KIND.name);
        if self.document.form != Form::Ir
            || is_ours
            || (!selects && self.flags.passes().all(PassKind::takes_ir))
        {
            return;
        }
        let last = self.flags.passes().last().filter(|_| was_stopped);
        if !were_named && !can_select && last.is_none_or(|kind| kind.matches_llvm) {
            self.flags.tasks = Task::named(
                last.map_or(COALESCER, |kind| if kind.name == REWRITER { ALLOCATION } else { kind.name }),
            )
            .ok();
            self.flags.reading = Some(Reading::Compile);
        }
        let first = self.flags.passes().next().filter(|kind| !kind.takes_ir());
        let stop = first.map_or(COALESCER, |kind| kind.name);
        let program = format!("llc {}", self.flags.for_compiling());
        let command = format!("{} -stop-before={stop}", program.trim_end());
        let flag = format!("-mtriple={}", self.flags.target.triple);
        self.flags.refuse(flag, FlagError::NeedsLlc { pass: stop, command });
    }

    /// Selection is written for one processor, whatever the module or the flags name.
    pub(super) fn prepare_selection(&mut self, tables: &dyn TableSource) {
        if self.ir.functions.is_empty()
            || !self.flags.refused.is_empty()
            || self.flags.passes().all(|kind| kind.name != select::KIND.name)
        {
            return;
        }
        let spec = TargetSpec { options: self.flags.target.options.clone(), ..select::target_spec() };
        match Target::new(&spec, tables).map(Arc::new) {
            Ok(target) => {
                self.ir.functions.iter_mut().for_each(|function| function.target = Some(target.clone()))
            }
            Err(TargetError::TablesNeeded(name)) => self.document.tables_needed = Some(name),
            Err(error) => self.document.diagnostics.push(Diagnostic::error(1, 1, error.to_string())),
        }
        if self.flags.target != spec {
            self.note(format!(
                "Selected instructions for {} {}, the one target that selection has",
                spec.triple, spec.cpu
            ));
            self.flags.target = spec;
        }
    }
}
