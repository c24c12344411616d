//! What `lanescope run` makes of some functions.

use std::path::Path;

use annotate_snippets::Level;
use lanescope_core::mir::print::Documents;
use lanescope_core::pass::CodeRef;
use lanescope_core::timeline::{Against, Diff, Input, Timeline};
use lanescope_core::{ir, mir};

use crate::source::Source;
use crate::spool::Spool;
use crate::{Result, output, steps};

#[derive(Default)]
pub struct Results {
    pub report: String,
    /// For standard error.
    pub messages: Vec<String>,
    machine: Documents,
    ir: Vec<ir::Function>,
    /// A pass has failed, so no code is written.
    lacks_code: bool,
    pub failed: bool,
}

impl Results {
    pub fn add_code(&mut self, code: CodeRef<'_>) {
        match code {
            CodeRef::Machine(function) => self.machine.add(function),
            CodeRef::Ir(function) => self.ir.push(function.clone()),
        }
    }

    /// For a pass that has given up.
    pub fn fail(&mut self) {
        (self.failed, self.lacks_code) = (true, true);
    }

    /// Notes findings and failures. Returns what the pipeline prints.
    pub fn note_faults(&mut self, source: &Source, timeline: &Timeline) -> String {
        self.messages.extend(steps::findings(source, timeline));
        let mut printed = String::new();
        let unprinted = timeline.print_reports(&mut printed).err();
        if let Some(failure) = &unprinted {
            let place = failure.inst.and_then(|inst| Some((timeline.input().line_of(inst)?, None)));
            let function = format!("in function `{}`", timeline.input().name());
            self.messages.push(source.message(Level::ERROR, &failure.message, place, Some(&function)));
        }
        self.failed |= timeline.fault().is_some();
        if unprinted.is_some() || timeline.failure().is_some() {
            self.fail();
        }
        printed
    }

    /// `index` is the function's position in our input, and `position` that in theirs.
    pub fn compare(&mut self, timeline: &Timeline, index: usize, against: &Against, position: Option<usize>) {
        let name = timeline.input().name();
        let diff = position.and_then(|at| against.diff(timeline, index, at, usize::MAX));
        self.failed |= !diff.as_ref().is_some_and(Diff::is_empty);
        self.report += &match diff {
            None => format!("{name}: no machine code to compare\n"),
            Some(diff) if diff.is_empty() => format!("{name}: same\n"),
            Some(diff) => format!("{name}: differs (- ours, + theirs)\n{diff}"),
        };
    }
}

/// Takes results in the order of the functions. It keeps the code, since none is written if a pass fails.
#[derive(Default)]
pub struct Gathered {
    /// Without their text, which is in `code`.
    machine: Vec<Documents>,
    code: Spool,
    /// The empty functions that follow `code`.
    bodiless: String,
    ir: Vec<ir::Function>,
    lacks_code: bool,
    pub failed: bool,
}

impl Gathered {
    pub fn new(input: &Input, is_whole_file: bool) -> Gathered {
        let names = input.document.module.bodiless().into_iter().filter(|_| is_whole_file);
        Gathered { bodiless: names.map(mir::print::empty_function).collect(), ..Gathered::default() }
    }

    pub fn add(&mut self, mut results: Results, report: &mut dyn FnMut(&str)) {
        results.messages.iter().for_each(|message| output::tell_styled(message));
        report(&results.report);
        if !results.machine.text.is_empty() {
            self.code.push(std::mem::take(&mut results.machine.text));
            self.machine.push(results.machine);
        }
        self.ir.append(&mut results.ir);
        self.lacks_code |= results.lacks_code;
        self.failed |= results.failed;
    }

    /// `only` is the position of the one function that has run.
    pub fn write_code(&mut self, path: &Path, input: &mut Input, only: Option<usize>) -> Result {
        if self.lacks_code {
            return Ok(());
        } else if self.ir.is_empty() {
            return output::stream(path, |take| {
                mir::print::top_of_file(&Vec::from_iter(&self.machine), take);
                self.code.replay(take)?;
                take(&self.bodiless);
                Ok(())
            });
        }
        // A module cannot be printed without its other functions.
        let replaced = only.map_or(0..input.ir.functions.len(), |only| only..only + 1);
        input.ir.functions.splice(replaced, self.ir.drain(..));
        output::write(path, &ir::print::module(&input.ir))
    }
}
