//! The current step, as a test for LLVM's tree and as text for a bug report.

mod obstacles;
mod read_back;

use std::fmt::Write;

use super::flags::{LIVE_VARIABLES, PHI_ELIMINATION};
use super::{Flags, Input, Report, Task, Timeline, Verdict};
use crate::bug::Bugs;
use crate::mir::{self, print};
use crate::pass::CodeRef;
use crate::pass::PassKind;
use crate::tables::plain;
use crate::target::{TableSource, UNKNOWN_PROCESSOR};

/// Enough for any one step, and short enough for a comment.
pub(crate) const REPORT_DIFF_LINES: usize = 200;

/// Also what a pasted report is known by.
pub(crate) const REPORT_LINK_LABEL: &str = "Open this step in lanescope";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// `mir`, `ll`, or `txt` for the plain notation.
    pub extension: String,
    pub text: String,
    /// Why `llc` cannot read it, or would not give our answer. The text says so too.
    pub warning: Option<String>,
}

impl Test {
    /// `function` by itself, under a `RUN:` line with as much of `flags` as `llc` has. If that is not
    /// all, the line before it gives the whole command for lanescope.
    pub fn of_machine(function: &mir::Function, flags: &Flags) -> Test {
        let text = flags.run_lines() + &print::standalone(function);
        Test { extension: extension(function).to_owned(), text, warning: None }
    }

    pub(crate) fn of_ir(module: &str, flags: &Flags) -> Test {
        let pass = flags.known_to_llvm().passes().next().map_or("verify", |kind| kind.name);
        let text = format!("{}; RUN: opt -S -passes={pass} -o - %s\n\n{module}", own_line(';', flags));
        Test { extension: "ll".to_owned(), text, warning: None }
    }
}

fn extension(function: &mir::Function) -> &'static str {
    if function.target.is_plain() { "txt" } else { "mir" }
}

fn own_line(comment: char, flags: &Flags) -> String {
    let flags = Flags { run_line: None, ..flags.clone() };
    let is_needed = flags.known_to_llvm() != flags;
    if is_needed { format!("{comment} lanescope run {} %s\n", one_line(&flags)) } else { String::new() }
}

fn one_line(flags: &Flags) -> String {
    flags.to_string().replace(char::is_control, " ")
}

impl Flags {
    /// The comments and the blank line at the top of a MIR test.
    pub fn run_lines(&self) -> String {
        if self.target.triple == plain::NAME {
            return format!("# lanescope run {} %s\n\n", one_line(&Flags { run_line: None, ..self.clone() }));
        }
        format!("{}# RUN: llc {} -o - %s\n\n", own_line('#', self), one_line(&self.known_to_llvm()))
    }

    /// The leading passes that LLVM has too, with their options and none of our own flags.
    pub fn known_to_llvm(&self) -> Flags {
        let is_known = |task: &Task| match *task {
            Task::Pass(kind) => kind.matches_llvm,
            Task::Print(report) => report == Report::LiveIntervals,
            Task::Analysis(_) => true,
        };
        let mut known = self.with_tasks(self.tasks().iter().copied().take_while(is_known).collect());
        (known.settings.bugs, known.reading) = (Bugs::default(), None);
        if known.target.cpu == UNKNOWN_PROCESSOR {
            known.target.cpu.clear();
        }
        known
    }

    /// Those with which `llc` takes IR towards these passes.
    pub fn for_compiling(&self) -> Flags {
        Flags { tasks: None, ..self.known_to_llvm() }
    }

    /// One pass of the run, after the analyses that it had and that `llc` can compute on its input.
    fn alone(&self, kind: &'static PassKind) -> Vec<Task> {
        let earlier = self.tasks().iter().take_while(|task| task.name() != kind.name);
        let is_analysis = |task: &&Task| matches!(task, Task::Analysis(_)) || task.name() == LIVE_VARIABLES;
        let analyses = earlier.filter(is_analysis).filter(|_| kind.name == PHI_ELIMINATION);
        analyses.copied().chain([Task::Pass(kind)]).collect()
    }

    /// Options of other passes are left out.
    fn with_tasks(&self, tasks: Vec<Task>) -> Flags {
        let mut flags = Flags { tasks: Some(tasks), start: None, stop: None, run_line: None, ..self.clone() };
        flags.refused.retain(|refusal| !refusal.chooses_passes());
        let names: Vec<_> = flags.passes().flat_map(|kind| kind.options).map(|option| option.name).collect();
        flags.settings.options.retain(|name, _| names.contains(&name.as_str()));
        flags
    }
}

impl Timeline {
    /// The code before the current step, with its pass to run on it. On step 0, the whole run; or of a compile
    /// that failed, the code before the guilty pass.
    pub fn export_test(&self, input: &Input, tables: &dyn TableSource) -> Test {
        if let Some(test) = self.export_guilty(input).filter(|_| self.step() == 0) {
            return test;
        }
        let tasks = self.stage().map(|stage| stage.kind.map_or(Vec::new(), |kind| self.flags.alone(kind)));
        let flags = self.flags.with_tasks(tasks.unwrap_or_else(|| self.flags.tasks().to_vec()));
        // A log has no whole module, so its first test is its first machine code.
        let first_machine =
            self.dumps().find_map(|(_, dump)| dump.output().filter(|it| it.machine().is_some()));
        let is_logged_ir = self.is_from_log() && self.before().machine().is_none();
        let state = first_machine.filter(|_| is_logged_ir && self.step() == 0).unwrap_or(self.before());
        let (mut test, comment) = match state.code() {
            CodeRef::Ir(_) if is_logged_ir => {
                let warning = "The log does not show the declarations and types that this function needs.";
                (Test { warning: Some(warning.to_owned()), ..Test::of_ir(&state.text(), &flags) }, ';')
            }
            CodeRef::Machine(function) => (read_back::test(function, input, &flags, tables), '#'),
            CodeRef::Ir(function) => (Test::of_ir(&input.standalone_ir(function), &flags), ';'),
        };
        let commands_end = test.text.find("\n\n").unwrap_or(0);
        let remarks = [self.verdict_here().to_string()].into_iter().chain(test.warning.clone());
        test.text.insert_str(
            commands_end,
            &remarks.map(|remark| format!("\n{comment} {remark}")).collect::<String>(),
        );
        test
    }

    fn export_guilty(&self, input: &Input) -> Option<Test> {
        let (guilty, (function, flags)) = (self.guilty()?, self.before_guilty()?);
        let (target, pass) = (one_line(&flags.for_compiling()), guilty.start.as_ref()?.flags());
        let warning = input.export_warning(&function);
        let lines = [format!("RUN: llc {target} {pass} -o - %s"), guilty.to_string()]
            .into_iter()
            .chain(warning.clone());
        let comments: String =
            lines.map(|line| format!("# {}\n", line.replace(char::is_control, " "))).collect();
        Some(Test {
            extension: "mir".to_owned(),
            text: comments + "\n" + &print::standalone(&function),
            warning,
        })
    }

    /// The function after the current step, and nothing else of its module but what it refers to. After
    /// the last step, that includes what passes did without a step.
    pub fn export_code(&self) -> Test {
        let is_at_end = self.step() == self.last_step() && self.is_finished() && self.failure().is_none();
        let state = if is_at_end { self.output() } else { self.after() };
        let (extension, text) = match state.machine() {
            Some(function) => (extension(function), print::unabridged(function)),
            None => ("ll", state.text()),
        };
        Test { extension: extension.to_owned(), text, warning: None }
    }

    /// On the run up to the current step's pass. On step 0, on all of it.
    fn verdict_here(&self) -> Verdict {
        self.stage_of(self.step()).map_or(self.verdict(), |stage| self.verdict_on(stage))
    }

    /// The current step, its reason, its diff and what the checks found on it. `url` may be empty.
    pub fn export_markdown(&self, url: &str) -> String {
        let (verdict, name) = (self.verdict_here(), self.input.name());
        let mut facts = format!("lanescope run {}\n{verdict}\nfunction {name}\n", self.flags);
        let pass = self.stage().map(|stage| format!(", in {}", stage.name)).unwrap_or_default();
        let _ = write!(facts, "step {} of {}{pass}\n\n{}", self.step(), self.last_step(), self.explanation());
        for found in self.findings().iter().filter(|found| found.step == self.step()) {
            let _ = writeln!(facts, "{}", found.finding);
        }
        let mut report = fenced("text", &facts);
        let diff = self.diff_step(REPORT_DIFF_LINES);
        if !diff.is_empty() {
            report += &format!("\n{}", fenced("diff", &diff.to_string()));
        }
        if !url.is_empty() {
            report += &format!("\n[{REPORT_LINK_LABEL}](<{}>)\n", url.replace(['<', '>', '\n'], ""));
        }
        report
    }
}

/// The fence is longer than any run of backticks inside, so the user's names stay text.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}{fence}\n")
}
