//! `lanescope diff`: where two compiles part.

use std::fmt::Write;
use std::path::PathBuf;

use annotate_snippets::Level;
use lanescope_core::compile::{Comparison, Compile, FunctionPair, Total, pair_functions};
use lanescope_core::timeline::{Diff, Flags, Input, Timeline};
use serde_json::{Value, json};

use crate::compile::{self, Loaded, Request, WholeIr};
use crate::{Error, Result, output, threads};

const SIDES: [&str; 2] = ["A", "B"];
/// Of each function's diff, unless that function alone is asked for.
const MOST_LINES: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A log, MIR, IR or source
    a: PathBuf,
    /// The other [default: the same file, compiled another way]
    b: Option<PathBuf>,
    /// Compare only this function, and show its whole diff
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Report as data
    #[arg(long)]
    json: bool,
    /// List how the passes line up
    #[arg(long)]
    list_passes: bool,
    /// The llc for both sides; or, given twice, for each
    #[arg(long, value_name = "PROGRAM")]
    llc: Vec<PathBuf>,
    /// The clang for both sides; or, given twice, for each
    #[arg(long, value_name = "PROGRAM")]
    clang: Vec<PathBuf>,
    /// A flag for A's compiler alone
    #[arg(long, value_name = "FLAG", require_equals = true)]
    only_a: Vec<String>,
    /// A flag for B's compiler alone
    #[arg(long, value_name = "FLAG", require_equals = true)]
    only_b: Vec<String>,
    /// Given twice: write each side's compile to a file that the page reads
    #[arg(long, value_name = "FILE")]
    save: Vec<PathBuf>,
    /// More flags for both compilers
    #[arg(last = true, value_name = "COMPILER_FLAGS")]
    more: Vec<String>,
}

/// A function of either side, or of both.
struct Compared {
    names: [Option<String>; 2],
    /// With the diff where they first part.
    both: Option<(Comparison, Option<Diff>)>,
    /// Why a side's passes ended early.
    failures: [Option<String>; 2],
}

/// As with `diff`, status 1 means a difference and nothing else.
pub fn main(args: &Args, flags: &Flags) -> Result {
    match compare(args, flags) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Error::Reported),
        Err(Error::Reported) => Err(Error::Usage("the two cannot be compared".to_owned())),
        Err(Error::Failed(message) | Error::Usage(message)) => Err(Error::Usage(message)),
    }
}

/// Whether the two are the same.
fn compare(args: &Args, flags: &Flags) -> Result<bool> {
    args.check()?;
    let (a, b) = (args.load(0, flags)?, args.load(1, flags)?);
    let inputs = [&a.input, &b.input];
    let labels = inputs.map(Input::labels);
    let mut pairs = pair_functions(inputs);
    if let Some(name) = &args.function {
        pairs.retain(|pair| (0..2).any(|side| pair[side].is_some_and(|at| labels[side][at] == *name)));
        if pairs.is_empty() {
            a.source.choose(&a.input, Some(name))?;
        }
    }
    let limit = if args.function.is_some() || args.json { usize::MAX } else { MOST_LINES };
    let mut compared = Vec::new();
    let work = |at: usize, hand_in: &mut dyn FnMut(_)| {
        hand_in(Compared::new([&a, &b], &labels, pairs[at], limit, args.json));
    };
    threads::in_order(pairs.len(), work, |function| compared.push(function));
    let functions = compared.into_iter().collect::<std::result::Result<Vec<_>, _>>().map_err(|message| {
        output::tell_styled(&message);
        Error::Reported
    })?;
    let totals: Vec<_> = functions.iter().filter_map(|it| Some(&it.both.as_ref()?.0.totals[..])).collect();
    let (totals, is_same) = (Total::sum(&totals), functions.iter().all(Compared::is_same));
    if args.json {
        let functions: Vec<_> = functions.iter().map(Compared::json).collect();
        let version = env!("CARGO_PKG_VERSION");
        let all = json!({ "version": version, "same": is_same, "totals": by_name(&totals), "functions": functions });
        output::print(&format!("{all:#}\n"))?;
    } else {
        let mut text = format!("--- A: {}\n+++ B: {}\n", a.source.name, b.source.name);
        let is_shown = |it: &&Compared| !it.is_same() || args.list_passes || functions.len() == 1;
        functions.iter().filter(is_shown).for_each(|function| function.write(&mut text, args.list_passes));
        if functions.len() > 1 {
            let differing = functions.iter().filter(|function| !function.is_same()).count();
            let _ =
                writeln!(text, "\n{differing} of {} functions differ. {}", functions.len(), listed(&totals));
        }
        output::print(&text)?;
    }
    Ok(is_same)
}

impl Args {
    fn check(&self) -> Result {
        let differs = |programs: &[PathBuf]| programs.len() == 2;
        let is_stdin = |path: &PathBuf| output::is_standard_stream(path);
        let wrong = match () {
            _ if self.llc.len() > 2 || self.clang.len() > 2 => {
                "--llc and --clang are given once, or once for each side"
            }
            _ if !self.save.is_empty() && (self.save.len() != 2 || self.save[0] == self.save[1]) => {
                "--save is given twice, with a file for each side"
            }
            _ if is_stdin(&self.a) && self.b.as_ref().is_none_or(is_stdin) => {
                "only one side can be standard input"
            }
            _ if self.b.is_some()
                || differs(&self.llc)
                || differs(&self.clang)
                || self.only_a != self.only_b =>
            {
                return Ok(());
            }
            _ => {
                "give a second file, or compile this one in two ways: with --llc twice, --clang twice or --only-b=FLAG"
            }
        };
        Err(Error::Usage(wrong.to_owned()))
    }

    fn load(&self, side: usize, flags: &Flags) -> Result<Loaded> {
        let own = |given: &[PathBuf]| given.get(side).or(given.first()).cloned();
        let only = [&self.only_a, &self.only_b][side];
        let args = compile::Args {
            clang: own(&self.clang),
            llc: own(&self.llc),
            save: own(&self.save),
            more: [&self.more[..], only].concat(),
            ..compile::Args::default()
        };
        let request = Request {
            args: &args,
            given: flags,
            function: self.function.as_deref(),
            whole_ir: WholeIr::ByDefault,
        };
        let loaded = request.load(self.b.as_ref().filter(|_| side == 1).unwrap_or(&self.a))?;
        if !loaded.is_compiled && (self.b.is_none() || !only.is_empty()) {
            let name = &loaded.source.name;
            return Err(Error::Usage(format!(
                "no compiler runs on {name}, so it cannot be compiled in two ways"
            )));
        }
        // What the reader repaired in two whole logs would bury the answer.
        if loaded.input.document.has_errors() {
            loaded.source.report(&loaded.input, flags)?;
        }
        loaded.source.choose(&loaded.input, None)?;
        // The code of a test can be compared even if its `RUN:` line cannot be followed.
        for refusal in &loaded.input.flags.refused {
            if refusal.line.is_none() {
                return Err(Error::Usage(refusal.to_string()));
            }
            output::tell(&format!("note: no pass runs on {}: {refusal}", loaded.source.name));
        }
        Ok(loaded)
    }
}

impl Compared {
    /// The numbers of steps count our own decisions, which nothing else here needs. Fails with a message.
    fn new(
        sides: [&Loaded; 2],
        labels: &[Vec<String>; 2],
        pair: FunctionPair,
        limit: usize,
        numbers_steps: bool,
    ) -> std::result::Result<Compared, String> {
        let names = [0, 1].map(|side| pair[side].map(|at| labels[side][at].clone()));
        let timeline = |side: usize| sides[side].input.timeline(pair[side]?);
        let Some(mut timelines) = timeline(0).zip(timeline(1)).map(<[Timeline; 2]>::from) else {
            return Ok(Compared { names, both: None, failures: [None, None] });
        };
        for (timeline, side) in timelines.iter_mut().zip(sides) {
            if numbers_steps {
                timeline.finish()
            } else {
                timeline.finish_without_decisions()
            }
            // The line would be missing from one side, and pass for a difference.
            if let Some(error) = timeline.unreadable_line() {
                let place = Some((error.line, Some(error.column)));
                return Err(side.source.message(Level::ERROR, &error.cause, place, None));
            }
        }
        let comparison = Comparison::of(
            [0, 1].map(|side| Compile { input: &sides[side].input, timeline: &timelines[side] }),
        );
        let failures = timelines.each_ref().map(|it| it.failure().map(|failure| failure.message.clone()));
        let diff = comparison.first.map(|first| comparison.diff(first, timelines.each_mut(), limit));
        Ok(Compared { names, both: Some((comparison, diff)), failures })
    }

    fn is_same(&self) -> bool {
        self.both.as_ref().is_some_and(|(both, _)| both.first.is_none())
            && self.failures[0] == self.failures[1]
    }

    fn name(&self) -> String {
        match &self.names {
            [Some(a), Some(b)] if a != b => format!("{a} ({b} in B)"),
            [a, b] => a.clone().or(b.clone()).unwrap_or_default(),
        }
    }

    fn write(&self, text: &mut String, lists_passes: bool) {
        let Some((comparison, diff)) = &self.both else {
            let _ =
                writeln!(text, "\n{}: Only in {}.", self.name(), SIDES[usize::from(self.names[0].is_none())]);
            return;
        };
        let _ = writeln!(text, "\n{}: {}", self.name(), comparison.headline());
        for (side, failure) in SIDES.iter().zip(&self.failures) {
            failure.iter().for_each(|failure| _ = writeln!(text, "A pass fails in {side}: {failure}"));
        }
        let _ = writeln!(text, "{}", listed(&comparison.totals));
        for pass in comparison.passes.iter().filter(|_| lists_passes) {
            let [a, b] = [0, 1].map(|side| match &pass.names[side] {
                Some(name) => format!("{}{name}", if pass.changes_code[side] { '*' } else { ' ' }),
                None => String::new(),
            });
            let _ = writeln!(
                text,
                "{}",
                format!("  {a:40} {} {b}", if pass.differs { '≠' } else { '=' }).trim_end()
            );
        }
        diff.iter().for_each(|diff| _ = write!(text, "{diff}"));
    }

    fn json(&self) -> Value {
        let mut function = json!({ "name": self.names.iter().flatten().next(), "names": self.names, "same": self.is_same() });
        if let Some((comparison, diff)) = &self.both {
            let place = |position: Option<usize>| {
                let pass = comparison.passes[position?].names.iter().flatten().next();
                Some(json!({ "pass": pass, "run": comparison.run_of(position?), "position": position }))
            };
            function["headline"] = json!(comparison.headline());
            function["first"] = json!(place(comparison.first));
            function["lasting"] = json!(place(comparison.lasting));
            function["diff"] = json!(diff.as_ref().map(Diff::to_string));
            function["totals"] = by_name(&comparison.totals);
            function["passes"] = json!(comparison.passes);
            function["failures"] = json!(self.failures);
        }
        function
    }
}

fn listed(totals: &[Total]) -> String {
    totals.iter().map(Total::to_string).collect::<Vec<_>>().join(", ")
}

fn by_name(totals: &[Total]) -> Value {
    totals.iter().map(|total| (total.name.clone(), json!(total.values))).collect()
}
