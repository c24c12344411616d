//! A text that has been read, with flags that are complete.
//!
//! What the flags leave open comes from the `RUN:` line, then from the IR module, then from the code.
//! Flags that name both target and passes are a whole command line, which follows a `RUN:` line only
//! if `--run-line` asks for one.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ending::Ending;
use super::plan::{HUGE_SIZE, plan};
use super::processor::lacks_processor;
use super::{FlagError, Flags, Refusal, Timeline, Verdict};
use crate::ir;
use crate::mir::parse::File;
use crate::mir::{Diagnostic, EmbeddedIr, Function, Reading, Repair};
use crate::pass::Code;
use crate::paste::{self, Document, Form, ReadFile};
use crate::target::{TableSource, Target, UNKNOWN_PROCESSOR};

pub struct Input {
    /// See its `diagnostics`, `repairs` and `tables_needed` before running anything.
    pub document: Document,
    /// Reading the same code with these gives the same runs, with or without its `RUN:` lines. `tasks` is
    /// `None` only for a log, or if some flag is `refused`.
    pub flags: Flags,
    /// The position in `document.run_lines` of the one that was followed.
    pub run_line: Option<usize>,
    /// Empty unless the text is IR.
    pub ir: ir::Module,
    /// The target of each function whose processor is in doubt.
    pub(super) doubtful: Option<Arc<Target>>,
}

impl Input {
    pub fn read(text: &str, given: &Flags, tables: &dyn TableSource) -> Result<Input, FlagError> {
        Input::read_shared(&Arc::new(text.to_owned()), given, tables)
    }

    /// Saves a copy of the text.
    pub fn read_shared(
        text: &Arc<String>,
        given: &Flags,
        tables: &dyn TableSource,
    ) -> Result<Input, FlagError> {
        Input::read_with(text, given, File::read, tables)
    }

    /// Unless `read_file` holds every function, `code` and `timeline` are the ways to reach them.
    pub fn read_with(
        text: &Arc<String>,
        given: &Flags,
        read_file: ReadFile,
        tables: &dyn TableSource,
    ) -> Result<Input, FlagError> {
        let (mut flags, mut chosen, mut names_no_processor) = (given.clone(), Ok(None), false);
        flags.refused.retain(|refusal| !refusal.cause.depends_on_text());
        let mut follow = |lines: &[paste::RunLine]| {
            chosen = flags.choose_line(lines);
            let line = chosen.clone().ok().flatten().map(|at| &lines[at]);
            if let Some(line) = line {
                flags = flags.over(Flags::of_run_line(line));
            }
            names_no_processor = flags.target.cpu == UNKNOWN_PROCESSOR;
            if names_no_processor {
                flags.target.cpu.clear();
            }
            let names_triple = line.is_some_and(paste::RunLine::names_triple);
            ((flags.target.clone(), names_triple || !given.target.triple.is_empty()), flags.reading())
        };
        let mut document = paste::read_following(text, &mut follow, read_file, tables);
        let ir = read_ir(&mut document);
        // No compile printed a program in the plain notation.
        let reading = if document.form == Form::Plain { Reading::RunPass } else { flags.reading() };
        flags.target = document.target.clone();
        let mut input = Input { document, flags, run_line: chosen?, ir, doubtful: None };
        // Where `llc`'s own answer is asked for, no processor means its default one.
        let calls_llc =
            given.reading.is_some() || !given.target.triple.is_empty() || input.run_line.is_some();
        if names_no_processor || reading == Reading::Compile || !calls_llc {
            input.doubt_processor(tables);
        }
        input.choose_tasks();
        input.choose_reading(reading);
        input.prepare_selection(tables);
        input.note_skipped();
        Ok(input)
    }

    /// On the whole run. A timeline has one for each pass too.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.flags, usize::MAX, self.document.is_other_version)
    }

    /// The flags with which to run all the same: without those that were refused, and with no `RUN:` line.
    pub fn flags_without_refused(&self) -> Flags {
        let mut flags = Flags { refused: Vec::new(), run_line: Some(0), ..self.flags.clone() };
        if self.flags.refused.iter().any(|refusal| refusal.cause.depends_on_text()) {
            (flags.start, flags.stop) = (None, None);
            flags.others.remove("O");
            flags.others.remove(HUGE_SIZE);
        }
        flags
    }

    /// `flags` without what a `RUN:` line says too, so that an edit to that line takes effect. On this
    /// text they give the same runs.
    pub fn flags_beyond_run_line(&self) -> Flags {
        let at = self.run_line.unwrap_or(0);
        let line = self.document.run_lines.get(at).filter(|_| self.flags.run_line != Some(0));
        let fewer = line.map(Flags::of_run_line).and_then(|line| {
            let (said, all) = (line.words(), Flags { run_line: Some(at + 1), ..self.flags.clone() });
            let rest = all.words().into_iter().filter(|word| !said.contains(word));
            let fewer = Flags::of_words(rest.collect(), None);
            (fewer.over(line).words() == all.words()).then_some(fewer)
        });
        fewer.unwrap_or_else(|| self.flags.clone())
    }

    /// In the order of the text.
    pub fn names(&self) -> Vec<&str> {
        self.document.module.names().chain(self.ir.functions.iter().map(|it| &*it.header.name)).collect()
    }

    /// Of `names`.
    pub fn count(&self) -> usize {
        self.document.module.count() + self.ir.functions.len()
    }

    /// `names`, made unique: the second function called `f` is `f (2)`.
    pub fn labels(&self) -> Vec<String> {
        let names = self.names();
        let (taken, mut counts) = (FxHashSet::from_iter(names.iter().copied()), FxHashMap::default());
        let label = |name| {
            let count: &mut usize = counts.entry(name).or_default();
            loop {
                *count += 1;
                let label = if *count == 1 { String::from(name) } else { format!("{name} ({count})") };
                if *count == 1 || !taken.contains(&*label) {
                    return label;
                }
            }
        };
        names.into_iter().map(label).collect()
    }

    /// Of the function with this one of `labels`.
    pub fn position(&self, label: &str) -> Option<usize> {
        let first = self.names().iter().position(|&name| name == label);
        first.or_else(|| self.labels().iter().position(|known| known == label))
    }

    /// A copy of the function at `index` in `names`.
    pub fn code(&self, index: usize) -> Option<Code> {
        let Some(function) = self.document.module.function(index) else {
            return self.ir.functions.get(index).cloned().map(Box::new).map(Code::Ir);
        };
        let mut function = Box::new(function.into_owned());
        if let Some(target) = self.doubtful.as_ref().filter(|_| lacks_processor(&function)) {
            function.target = target.clone();
        }
        Some(Code::Machine(function))
    }

    /// Copies of those at these positions that are machine code.
    pub fn machine_functions(&self, positions: Range<usize>) -> Vec<Function> {
        let machine = |code| if let Code::Machine(function) = code { Some(*function) } else { None };
        positions.filter_map(|index| machine(self.code(index)?)).collect()
    }

    /// Moves out the functions that are held, which saves copying them. `code` still gives those after them.
    pub fn take_codes(&mut self) -> Vec<Code> {
        let machine = self.document.module.functions.drain(..).map(Box::new).map(Code::Machine);
        machine.chain(self.ir.functions.drain(..).map(Box::new).map(Code::Ir)).collect()
    }

    /// `function`, a state of one of the module's, with the declarations that it needs.
    pub(crate) fn standalone_ir(&self, function: &ir::Function) -> String {
        let mut module = self.ir.clone();
        let name = &function.header.name;
        module
            .functions
            .iter_mut()
            .filter(|old| old.header.name == *name)
            .for_each(|old| old.clone_from(function));
        EmbeddedIr::new(ir::print::module(&module)).slice(name, None, "")
    }

    /// A timeline on step 0 of the function at `index` in `names`. See `Timeline::advance`.
    pub fn timeline(&self, index: usize) -> Option<Timeline> {
        let log = (self.verdict() == Verdict::FromLog)
            .then(|| Timeline::of_log(&self.document, index, &self.flags));
        let mut timeline = log.flatten().or_else(|| {
            Some(Timeline::new(self.code(index)?, &self.flags).with_evidence(&self.document, index))
        })?;
        let crash = self.document.crash.as_ref().filter(|_| self.verdict() == Verdict::FromLog);
        timeline.ending = crash.map(|crash| Ending::new(crash, self.failed_function() == Some(index)));
        timeline.is_other_version = self.document.is_other_version;
        Some(timeline)
    }

    fn choose_tasks(&mut self) {
        let Flags { tasks, start, stop, refused, .. } = &self.flags;
        let is_open = tasks.is_none() && start.is_none() && stop.is_none();
        if (is_open && !self.document.snapshots.is_empty()) || refused.iter().any(|it| it.chooses_passes()) {
            return;
        }
        match plan(&self.flags, &self.document) {
            Ok(plan) => {
                let were_named = self.flags.tasks.replace(plan.tasks).is_some();
                let was_stopped = self.flags.stop.take().is_some();
                self.flags.start = None;
                plan.notes.into_iter().for_each(|note| self.note(note));
                self.leave_to_llc(were_named, was_stopped);
            }
            Err((flag, cause)) => {
                let line = self.run_line.map(|at| &self.document.run_lines[at]);
                let line = line.filter(|line| Flags::of_run_line(line).words().contains(&flag));
                self.flags.refused.push(Refusal { flag, line: line.map(|line| line.line), cause });
            }
        }
    }

    /// Once the flags name the passes, they have to say so if the compile is carried on.
    fn choose_reading(&mut self, reading: Reading) {
        self.document.module.functions.iter_mut().for_each(|function| function.reading = reading);
        if self.document.form != Form::Ir {
            self.flags.reading = None;
            self.flags.reading = Some(reading).filter(|&reading| reading != self.flags.reading());
        }
    }

    pub(super) fn note(&mut self, what: String) {
        self.document.repairs.push(Repair { line: 1, count: 1, what });
    }

    fn note_skipped(&mut self) {
        let module = &self.document.module;
        if !self.flags.honours_optnone || !module.any(&|function| self.flags.skips_coalescer_on(function)) {
            return;
        }
        let functions = (0..module.count()).filter_map(|index| module.function(index));
        let skipped = functions.filter(|function| self.flags.skips_coalescer_on(function));
        let names: Vec<_> = skipped.map(|function| format!("`{}`", function.header.name)).collect();
        self.note(format!(
            "Did not coalesce {}: `-passes` honours `optnone`, and `-run-pass` does not",
            names.join(", ")
        ));
    }
}

fn read_ir(document: &mut Document) -> ir::Module {
    if document.form != Form::Ir {
        return ir::Module::default();
    }
    ir::parse(&document.text).unwrap_or_else(|error| {
        let diagnostic = document.locate(Diagnostic::error(error.line, error.column, error.cause));
        document.diagnostics.push(diagnostic);
        ir::Module::default()
    })
}
