//! `lanescope reduce`.

mod outside;

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lanescope_core::bug::Bug;
use lanescope_core::link::Link;
use lanescope_core::mir::Function;
use lanescope_core::reduce::{Goal, Reducer};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, FlagError, Flags, Input, Verdict};

use crate::compile::{self, Loaded, Request, WholeIr};
use crate::guilty::{self, Before};
use crate::link::Base;
use crate::{Error, Result, interrupt, output};

#[derive(clap::Args)]
pub struct Args {
    /// MIR or IR, or the log or source of a compile that fails; `-` for standard input
    file: PathBuf,
    /// Where the reduced test goes
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// Reduce only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Keep a failed check or pass; this is the default
    #[arg(long, alias = "verify-machineinstrs", group = "goal")]
    check: bool,
    /// Keep a difference from the run with these bug switches, or with `none`
    #[arg(long, value_name = "BUGS", group = "goal")]
    differs_from: Option<String>,
    /// Keep the refusal of the copy on this line
    #[arg(long, value_name = "LINE", group = "goal")]
    refusal: Option<u32>,
    /// Keep the failure of this command. The file goes where %s stands, or else last
    #[arg(long, value_name = "CMD", group = "goal")]
    test: Option<String>,
    /// Keep this command exiting with 0, as llvm-reduce does
    #[arg(long, value_name = "CMD", group = "goal")]
    interesting: Option<String>,
    /// A command that takes longer counts as hanging
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
    #[command(flatten)]
    base: Base,
    #[command(flatten)]
    compile: compile::Args,
}

pub fn main(args: &Args, flags: &Flags) -> Result {
    output::check(&args.output)?;
    args.overwrite.guard(&args.file, &args.output, || Some("all that is reduced away"))?;
    let function = args.function.as_deref();
    let whole_ir = if args.command().is_some() { WholeIr::ByDefault } else { WholeIr::IfLlcIsNeeded };
    let loaded = Request { args: &args.compile, given: flags, function, whole_ir }.load(&args.file)?;
    let (source, input) = (&loaded.source, &loaded.input);
    source.report(input, flags)?;
    source.require_runnable(input)?;
    let (first, before) = (source.choose(input, function)?, before_guilty(&loaded)?);
    let positions = if function.is_some() { first..first + 1 } else { 0..input.count() };
    interrupt::catch();
    let reducer = args.reducer(input, positions, before.as_ref()).map_err(interrupt::or_interrupted);
    let (mut best, flags) = run(reducer.map_err(|error| advised(error, before.as_ref(), input))?);
    if let Some((before, (_, code))) = args.command().and(before.as_ref()).zip(best.split_once("\n\n")) {
        best = format!("{}\n{code}", before.run_line());
    }
    output::write(&args.output, &best)?;
    let url = args.base.url(&link_to_fault(best, &flags)?)?;
    if output::is_standard_stream(&args.output) {
        output::tell(&url);
        return Ok(());
    }
    output::print(&format!("{url}\n"))
}

/// `None` unless the text is the log of a compile that failed.
fn before_guilty(loaded: &Loaded) -> Result<Option<Before>> {
    let is_log = loaded.input.verdict() == Verdict::FromLog;
    let Some((guilty, timeline)) = loaded.input.guilty().filter(|_| is_log) else {
        let nothing = "the compile does not fail; to reduce the code before a pass, name that with -run-pass";
        return if loaded.backend.is_some() { Err(Error::Failed(nothing.to_owned())) } else { Ok(None) };
    };
    output::tell(&format!("note: {}", guilty::describe(&guilty)));
    let before = timeline.and_then(|timeline| guilty::before(loaded, &timeline));
    let lacking = "the log does not have the machine code before that pass; llvm-reduce can shrink the IR";
    before.map(Some).ok_or_else(|| Error::Failed(lacking.to_owned()))
}

/// Says how the failure of a compile might be shown, if the reducer has not seen it.
fn advised(error: Error, before: Option<&Before>, input: &Input) -> Error {
    let (Error::Failed(message), Some(before)) = (&error, before) else { return error };
    let mut message = format!("{message}\nnote: the guilty pass runs with --test 'llc {}'", before.llc_flags);
    if !before.is_from_compiler {
        let lacking = input.export_warning(&before.function);
        message += "\nnote: a dump lacks some of what MIR has; the IR or the source gives all of it";
        message.extend(lacking.map(|warning| format!("\nnote: {warning}")));
    }
    Error::Failed(message)
}

impl Args {
    fn command(&self) -> Option<&String> {
        self.test.as_ref().or(self.interesting.as_ref())
    }

    fn reducer(
        &self,
        input: &Input,
        mut positions: Range<usize>,
        before: Option<&Before>,
    ) -> Result<Reducer<'static>> {
        let (functions, flags) = match before {
            Some(before) => (vec![before.function.clone()], &before.flags),
            None => (input.machine_functions(positions.clone()), &input.flags),
        };
        let functions = &functions[..];
        let nothing = |why: lanescope_core::reduce::NothingToKeep| Error::Failed(why.to_string());
        if let Some(line) = self.command() {
            if functions.is_empty() {
                return Err(Error::Usage(
                    "an outside command is for MIR; for IR, use llvm-reduce".to_owned(),
                ));
            }
            let timeout = Duration::from_secs(self.timeout.into());
            let original = lanescope_core::mir::print::functions(functions);
            let mut test = outside::Test::new(line, self.test.is_some(), timeout, &original)?;
            if before.is_some() && test.fails_in_reading() {
                return Err(Error::Failed(format!(
                    "`{line}` cannot read the code, which is not the compile's failure; name an llc of LLVM 22"
                )));
            }
            return Reducer::with_test(functions, flags, move |text| test.holds(text)).map_err(nothing);
        }
        let goal = if let Some(names) = &self.differs_from {
            let bug =
                |name: &str| Bug::named(name).ok_or_else(|| FlagError::UnknownBug(name.to_owned()).into());
            Goal::Difference(names.split(',').filter(|&name| name != "none").map(bug).collect::<Result<_>>()?)
        } else if let Some(line) = self.refusal {
            let on_line = |f: &Function| f.all_insts().find(|&inst| f.insts[inst].line == line);
            let found =
                functions.iter().enumerate().find_map(|(at, function)| Some((at, on_line(function)?)));
            let (at, copy) =
                found.ok_or_else(|| Error::Usage(format!("there is no instruction on line {line}")))?;
            positions = positions.start + at..positions.start + at + 1;
            Goal::Refusal(copy)
        } else {
            Goal::Fault
        };
        match before {
            Some(_) => Reducer::new(functions, flags, &goal),
            None => Reducer::of_input(input, positions, &goal),
        }
        .map_err(nothing)
    }
}

/// The best test, and the flags under which it fails.
fn run(mut reducer: Reducer<'_>) -> (String, Flags) {
    let mut shown = Instant::now();
    while !interrupt::is_asked_for() && !reducer.step() {
        if shown.elapsed() > Duration::from_secs(1) {
            output::tell(&reducer.progress().to_string());
            shown = Instant::now();
        }
    }
    let progress = reducer.progress();
    output::tell(&format!("{}; {progress}", if progress.done { "done" } else { "stopped" }));
    (reducer.best(), reducer.flags().clone())
}

/// Opens on the first bad step, if there is one.
fn link_to_fault(text: String, flags: &Flags) -> Result<Link> {
    let step = Input::read(&text, flags, &Embedded)?.timeline(0).and_then(|mut timeline| {
        timeline.finish();
        timeline.check(Checking::All);
        timeline.name_step(timeline.fault()?.step)
    });
    Ok(Link { input: text, flags: flags.to_string(), step, ..Link::default() })
}
