//! `lanescope run`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use lanescope_core::bug::Bug;
use lanescope_core::compile::Guilty;
use lanescope_core::lesson::is_lesson;
use lanescope_core::mir::Reading;
use lanescope_core::mir::parse::batches;
use lanescope_core::target::{Embedded, Target, TargetError};
use lanescope_core::timeline::{Against, BugTrial, Checking, Flags, Input, Task, Timeline, Verdict};

use crate::compile::{self, File, Loaded, Request, WholeIr};
use crate::results::{Gathered, Results};
use crate::source::Source;
use crate::{Error, Result, dump, guilty, lesson, output, quick, steps, threads};

/// How much of a report gathers before it is handed on.
const PIECE_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// MIR, a dump, IR, C, C++, OpenCL or a lesson; `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where the code goes. A report takes its place on standard output and in a .txt, .log, .md or .json file
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// `null` writes no code
    #[arg(long, value_parser = ["null"])]
    filetype: Option<String>,
    /// Run only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Run every checker, and name the first bad step
    #[arg(long)]
    check: bool,
    /// Report each decision in words
    #[arg(long, group = "report")]
    explain: bool,
    /// Report each decision as data
    #[arg(long, group = "report")]
    json: bool,
    /// Report which bug switches the input tells apart from their fix
    #[arg(long, group = "report")]
    bug_table: bool,
    /// Report where llc's output in this file differs from ours
    #[arg(long, value_name = "FILE", group = "report")]
    against: Option<PathBuf>,
    /// Write the code before this step as a test, with a RUN: line for its pass
    #[arg(long, value_name = "N", group = "report")]
    export_step: Option<usize>,
    /// Run on one thread, and say how long each pass takes
    #[arg(long, conflicts_with_all = ["report", "check", "function"])]
    time: bool,
    #[command(flatten)]
    compile: compile::Args,
}

impl Args {
    fn request<'a>(&'a self, given: &'a Flags) -> Request<'a> {
        let is_about_steps = self.explain || self.json || self.check || self.export_step.is_some();
        let whole_ir = if is_about_steps { WholeIr::IfLlcIsNeeded } else { WholeIr::OnlyIfAsked };
        Request { args: &self.compile, given, function: self.function.as_deref(), whole_ir }
    }

    fn checking(&self, flags: &Flags) -> Option<Checking> {
        self.check.then_some(Checking::All).or(flags.verifies().then_some(Checking::Verifier))
    }

    fn reports(&self) -> bool {
        self.explain || self.json || self.bug_table || self.against.is_some()
    }

    /// Whether `-o` gets a report. Otherwise it gets the code, and any report goes to standard output.
    fn outputs_report(&self, flags: &Flags) -> bool {
        let prints = flags.tasks().iter().any(|task| matches!(task, Task::Print(_)));
        let extension = self.output.extension().unwrap_or_default();
        let is_for_text =
            ["txt", "log", "md", "json"].iter().any(|text| extension.eq_ignore_ascii_case(text));
        // With `-o /dev/null`, `llc`'s users ask for the report alone.
        let has_no_other_use = self.filetype.is_some() && (self.output.is_file() || !self.output.exists());
        (prints || self.reports())
            && (output::is_standard_stream(&self.output) || is_for_text || has_no_other_use)
    }

    fn shows_dump(&self, input: &Input, given: &Flags) -> bool {
        dump::is_asked_for(input, given) && !self.reports() && self.checking(given).is_none()
    }

    fn guard_inputs(&self, source: &Source, input: &Input, given: &Flags, is_compiled: bool) -> Result {
        if let Some(theirs) = &self.against {
            self.overwrite.guard_all(theirs, &self.output)?;
        }
        if is_compiled
            || self.export_step.is_some()
            || self.shows_dump(input, given)
            || self.outputs_report(&input.flags)
        {
            return self.overwrite.guard_all(&self.file, &self.output);
        }
        let loss = || {
            output::lost_by_printing(&source.text, input, self.function.is_some())
                .filter(|_| self.filetype.is_none())
        };
        self.overwrite.guard(&self.file, &self.output, loss)
    }
}

pub fn main(args: &Args, given: &Flags) -> Result {
    let request = args.request(given);
    let loaded = match request.read(&args.file)? {
        File::Text(source) if is_lesson(&source.text) => return check_lesson(args, given, &source),
        file => request.finish(&args.file, file)?,
    };
    args.guard_inputs(&loaded.source, &loaded.input, given, loaded.is_compiled)?;
    loaded.source.report(&loaded.input, given)?;
    loaded.source.require_runnable(&loaded.input)?;
    if let Some(step) = args.export_step {
        return export(args, &loaded, step);
    }
    // A pasted log is only read, unless it is to be checked.
    let is_judged = loaded.is_compiled || args.check || args.json;
    let guilty = is_judged.then(|| loaded.input.guilty()).flatten().map(|(guilty, _)| guilty);
    let fails = guilty.is_some() && (loaded.is_compiled || args.check);
    let outcome = run(args, given, loaded, guilty.as_ref());
    guilty.iter().filter(|_| fails).for_each(guilty::tell);
    if fails { outcome.and(Err(Error::Reported)) } else { outcome }
}

fn export(args: &Args, loaded: &Loaded, step: usize) -> Result {
    let (source, input, function) = (&loaded.source, &loaded.input, args.function.as_deref());
    let (chosen, names) = (source.choose(input, function)?, input.names());
    let is_meant =
        |&failed: &usize| function.is_none() || (step == 0 && names[failed].strip_suffix(".log") == function);
    let mut timeline =
        steps::timeline_with(step, input, input.failed_function().filter(is_meant).unwrap_or(chosen))?;
    timeline.seek(step);
    if let Some(guilty) = timeline.guilty().filter(|_| step == 0) {
        let lacking =
            || Error::Failed(format!("{guilty} The log does not have the machine code before that pass"));
        let before = guilty::before(loaded, &timeline).ok_or_else(lacking)?;
        output::tell(&format!("note: {}", guilty::describe(guilty)));
        if before.is_from_compiler {
            return output::write(&args.output, &before.test());
        }
    }
    let test = timeline.export_test(input, &Embedded);
    test.warning.iter().for_each(|warning| output::tell(&format!("warning: {warning}")));
    output::write(&args.output, &test.text)
}

fn run(args: &Args, given: &Flags, loaded: Loaded, guilty: Option<&Guilty>) -> Result {
    let Loaded { source, mut input, .. } = loaded;
    let first = source.choose(&input, args.function.as_deref())?;
    if args.shows_dump(&input, given) {
        return output::report(&args.output, &dump::report(&input.document));
    }
    if given.tasks.is_none() && (args.reports() || args.check) {
        explain_idleness(&input, given)?;
    }
    let verdict = input.verdict();
    if !matches!(verdict, Verdict::FollowsLlvm | Verdict::FromLog) && !input.flags.tasks().is_empty() {
        output::tell(&format!("note: {verdict}"));
    }
    let outputs_report = args.outputs_report(&input.flags);
    let wants_code = !outputs_report && args.filetype.is_none();
    let (only, flags) = (args.function.is_some().then_some(first), input.flags.clone());
    let theirs = args.against.as_ref().map(|path| read_theirs(path, &source, &flags)).transpose()?;
    let is_quick = only.is_none()
        && !args.reports()
        && args.checking(&input.flags).is_none()
        && input.flags.tasks.is_some();
    if args.time && !is_quick {
        return Err(Error::Usage("--time is for a run of passes with no verifier".to_owned()));
    }
    let (chosen, mut gathered) =
        (only.map_or(0..input.count(), |only| only..only + 1), Gathered::new(&input, only.is_none()));
    let [opening, closing] = if args.json {
        let all = serde_json::json!({
            "version": 1,
            "flags": input.flags.to_string(),
            "reading": if input.flags.reading() == Reading::Compile { "compile" } else { "run-pass" },
            "verdict": steps::verdict_json(verdict),
            "guilty": guilty,
            "functions": [],
        });
        let [start, end] = steps::around_list(&all, "functions");
        [start, end + "\n"]
    } else if only.is_none() && !args.reports() {
        [dump::bodiless_listings(&input), String::new()]
    } else {
        Default::default()
    };
    output::stream(if outputs_report { &args.output } else { Path::new("-") }, |take| {
        let mut report = |text: &str| take(&output::visible(text));
        report(&opening);
        let mut add = |results| gathered.add(results, &mut report);
        if is_quick {
            let run = quick::Run::new(&source, &mut input, wants_code);
            if args.time {
                add(run.timed())
            } else {
                run.on_every_core(&mut add)
            }
            add(run.failures());
        } else {
            let inspection = Inspection { args, source: &source, input: &input, wants_code, first };
            let batches = batches(chosen.clone());
            match &theirs {
                Some(theirs) => inspection.of(chosen.clone(), Some(theirs), &mut add),
                None => threads::in_order(
                    batches.len(),
                    |at, hand_in| inspection.of(batches[at].clone(), None, hand_in),
                    add,
                ),
            }
        }
        report(&closing);
        Ok(())
    })?;
    if args.check && !gathered.failed && input.document.crash.is_none() {
        let count = chosen.len();
        output::tell(&format!(
            "note: no check failed in {count} function{}",
            if count == 1 { "" } else { "s" }
        ));
    }
    if wants_code {
        gathered.write_code(&args.output, &mut input, only)?;
    }
    let failed = gathered.failed;
    // The process is about to end, which frees memory much faster.
    std::mem::forget((source, input, gathered));
    if failed { Err(Error::Reported) } else { Ok(()) }
}

/// An empty report must not pass for that of a run.
fn explain_idleness(input: &Input, given: &Flags) -> Result {
    if input.flags.tasks.as_ref().is_none_or(|tasks| !tasks.is_empty()) {
        return Ok(());
    }
    if let Err(error @ TargetError::UnknownTriple(_)) = Target::new(&input.flags.target, &Embedded)
        && !given.target.triple.is_empty()
    {
        return Err(Error::Usage(format!("{error}, so no pass can run")));
    }
    output::tell("note: no pass ran");
    Ok(())
}

fn check_lesson(args: &Args, given: &Flags, source: &Source) -> Result {
    let is_about_a_run =
        args.reports() && !args.explain || args.export_step.is_some() || args.function.is_some();
    if is_about_a_run || !given.words().is_empty() {
        let name = &source.name;
        return Err(Error::Usage(format!("{name} is a lesson, which takes only --check, --explain and -o")));
    }
    args.overwrite.guard_all(&args.file, &args.output)?;
    lesson::check(source, args.explain.then_some(&args.output))
}

fn read_theirs<'a>(path: &Path, ours: &Source, flags: &'a Flags) -> Result<Against<'a>> {
    let theirs = Source::load(path)?;
    let against = Against::new(ours.text.clone(), flags, theirs.text.clone(), &Embedded)?;
    theirs.report(&against.theirs, &Flags::default())?;
    Ok(against)
}

/// A run that keeps each function's timeline for long enough to report on it.
struct Inspection<'a> {
    args: &'a Args,
    source: &'a Source,
    input: &'a Input,
    wants_code: bool,
    /// The position of the first function that runs.
    first: usize,
}

impl Inspection<'_> {
    fn of(&self, functions: Range<usize>, theirs: Option<&Against>, hand_in: &mut dyn FnMut(Results)) {
        let (args, mut results) = (self.args, Results::default());
        let their_names = theirs.map(|against| against.theirs.names()).unwrap_or_default();
        let positions: BTreeMap<&str, usize> =
            their_names.into_iter().enumerate().rev().map(|(at, name)| (name, at)).collect();
        for (index, mut timeline) in functions.filter_map(|index| Some((index, self.input.timeline(index)?)))
        {
            timeline.finish();
            if let Some(checking) = args.checking(&self.input.flags) {
                timeline.check(checking);
            }
            let printed = results.note_faults(self.source, &timeline);
            if self.wants_code {
                results.add_code(timeline.output().code());
            }
            if let Some(theirs) = theirs {
                results.compare(&timeline, index, theirs, positions.get(timeline.input().name()).copied());
            }
            let mut report = |text: &str| {
                results.report.push_str(text);
                if results.report.len() >= PIECE_BYTES {
                    hand_in(std::mem::take(&mut results));
                }
            };
            if args.json {
                report(if index > self.first { "," } else { "" });
                steps::write_json(&mut timeline, &printed, &mut report);
                continue;
            } else if args.explain {
                steps::explain(&mut timeline, &mut report);
            } else if args.bug_table {
                report(&bug_table(&timeline));
            }
            report(&printed);
        }
        hand_in(results);
    }
}

fn bug_table(timeline: &Timeline) -> String {
    let mut trial = BugTrial::new(timeline.input().to_code(), timeline.flags());
    let rows = Bug::ALL.map(|bug| format!("  {:32}{}\n", bug.name(), trial.effect(bug)));
    format!("{}:\n{}", timeline.input().name(), rows.concat())
}
