//! What `lanescope run` gathers, function by function, before it writes anything.

use std::sync::Arc;

use annotate_snippets::Level;
use lanescope_core::pass::CodeRef;
use lanescope_core::timeline::{Diff, Input, Timeline};
use lanescope_core::{ir, mir};

use crate::source::Source;
use crate::steps;

#[derive(Default)]
pub struct Results {
    pub report: String,
    pub json: Vec<serde_json::Value>,
    /// `None` once some function has none, or if none is wanted.
    pub code: Option<CodeOutput>,
    pub failed: bool,
}

#[derive(Default)]
pub struct CodeOutput {
    machine: Vec<String>,
    /// The IR of each function in `machine`. Selection gives each function a module of its own.
    modules: Vec<Arc<mir::EmbeddedIr>>,
    /// Functions without IR are printed together, since the printer may have to make up a module for them.
    bare: Vec<mir::Function>,
    pub ir: Vec<ir::Function>,
}

impl Results {
    pub fn add_code(&mut self, code: CodeRef<'_>) {
        let Some(output) = &mut self.code else { return };
        match code {
            CodeRef::Machine(function) if function.header.ir.is_empty() => output.bare.push(function.clone()),
            CodeRef::Machine(function) => {
                output.modules.push(function.header.ir.clone());
                output.machine.push(mir::print::function(function));
            }
            CodeRef::Ir(function) => output.ir.push(function.clone()),
        }
    }

    /// Shows findings and failures. What the pipeline prints is added to `printed`.
    pub fn note_faults(&mut self, source: &Source, timeline: &Timeline, printed: &mut String) {
        steps::show_findings(source, timeline);
        let unprinted = timeline.print_reports(printed).err();
        if let Some(failure) = &unprinted {
            let place = failure.inst.and_then(|inst| Some((timeline.input().line_of(inst)?, None)));
            let function = format!("in function `{}`", timeline.input().name());
            source.show(Level::ERROR, &failure.message, place, Some(&function));
        }
        self.failed |= unprinted.is_some() || timeline.fault().is_some();
        if unprinted.is_some() || timeline.failure().is_some() {
            self.code = None;
        }
    }

    pub fn compare(&mut self, timeline: &Timeline, theirs: &Input) {
        let name = timeline.input().name();
        let theirs = theirs.document.module.functions.iter().find(|function| function.header.name == name);
        let both = timeline.output().machine().zip(theirs);
        let diff = both.map(|(ours, theirs)| Diff::ignoring_spelling(ours, theirs, usize::MAX));
        self.failed |= !diff.as_ref().is_some_and(Diff::is_empty);
        self.report += &match diff {
            None => format!("{name}: no machine code to compare\n"),
            Some(diff) if diff.is_empty() => format!("{name}: same\n"),
            Some(diff) => format!("{name}: differs (- ours, + theirs)\n{diff}"),
        };
    }
}

impl CodeOutput {
    pub fn into_parts(self, module: &mut ir::Module) -> Vec<String> {
        if self.ir.is_empty() {
            let head = mir::print::ir_document(self.modules.iter().map(|ir| &**ir));
            return [head]
                .into_iter()
                .chain(self.machine)
                .chain([mir::print::functions(&self.bare)])
                .collect();
        }
        module.functions = self.ir;
        vec![ir::print::module(module)]
    }
}
