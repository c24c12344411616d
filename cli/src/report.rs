//! `lanescope report`: the moves, spills and reloads of a compile, and its register pressure.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use lanescope_core::compile::{Guilty, MoveKind, Report};
use lanescope_core::timeline::{Flags, Verdict};
use serde_json::json;
use textwrap::{Options, WordSplitter};

use crate::compile::{self, Request, WholeIr};
use crate::{Error, Result, guilty, output, threads};

#[derive(clap::Args)]
pub struct Args {
    /// C, C++, OpenCL, IR or a -print-after-all log; `-` for standard input
    file: PathBuf,
    /// Report only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Report as data, with every move
    #[arg(long)]
    json: bool,
    /// List this many of each function's hottest moves, spills and reloads
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// List them all
    #[arg(long, conflicts_with = "top")]
    all: bool,
    /// Where the report goes
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: output::Overwrite,
    #[command(flatten)]
    compile: compile::Args,
}

pub fn main(args: &Args, given: &Flags) -> Result {
    args.overwrite.guard_all(&args.file, &args.output)?;
    output::check(&args.output)?;
    let function = args.function.as_deref();
    let loaded =
        Request { args: &args.compile, given, function, whole_ir: WholeIr::Always }.load(&args.file)?;
    let (source, input) = (&loaded.source, &loaded.input);
    source.report(input, given)?;
    source.require_runnable(input)?;
    if input.verdict() != Verdict::FromLog {
        return Err(Error::Usage(format!(
            "a report follows a whole compile, and {} shows none; give the source, the IR or a -print-after-all \
             log, and name no pass",
            source.name
        )));
    }
    source.choose(input, function)?;
    // The state that a verifier's report is about stands beside the function's log, `NAME.log`.
    let labels = input.labels();
    let is_chosen =
        |label: &str| function.is_none_or(|name| label == name || label.strip_suffix(".log") == Some(name));
    let is_listed =
        |&index: &usize| is_chosen(&labels[index]) && !input.document.snapshots_of(index).is_empty();
    let chosen: Vec<usize> = (0..labels.len()).filter(is_listed).collect();

    let guilty = input.guilty().map(|(guilty, _)| guilty);
    output::stream(&args.output, |take| {
        take(&args.opening(guilty.as_ref()));
        let mut separator = "";
        let work = |at: usize, hand_in: &mut dyn FnMut(String)| {
            let Some(mut timeline) = input.timeline(chosen[at]) else { return };
            timeline.finish();
            hand_in(args.render(Report::of(&mut timeline)));
        };
        threads::in_order(chosen.len(), work, |text| {
            take(std::mem::replace(&mut separator, if args.json { ",\n" } else { "\n" }));
            take(&output::visible(&text));
        });
        take(if args.json { "\n]}\n" } else { "" });
        Ok(())
    })?;
    // The process is about to end, which frees memory much faster.
    std::mem::forget(loaded);
    if guilty.is_some() { Err(Error::Reported) } else { Ok(()) }
}

impl Args {
    fn opening(&self, guilty: Option<&Guilty>) -> String {
        let text = match guilty {
            _ if self.json => format!("{{\"version\":1,\"guilty\":{},\"functions\":[\n", json!(guilty)),
            Some(guilty) => guilty::describe(guilty) + "\n\n",
            None => String::new(),
        };
        output::visible(&text).into_owned()
    }

    fn render(&self, mut report: Report) -> String {
        if self.json {
            return json!(report).to_string();
        }
        // Each part of a spilled tuple has an instruction of its own.
        let mut parts = 1;
        report.moves.dedup_by(|later, first| {
            let is_alike = later.kind != MoveKind::Move
                && !self.all
                && (later.kind, &later.block, &later.reason) == (first.kind, &first.block, &first.reason);
            parts = if is_alike { parts + 1 } else { 1 };
            if is_alike {
                let own = first.instruction.split("  ; and ").next().unwrap_or_default();
                first.instruction = format!("{own}  ; and {} more like it", parts - 1);
            }
            is_alike
        });
        let rest =
            report.moves.split_off(if self.all { usize::MAX } else { self.top }.min(report.moves.len()));
        let (whole, pressure) = (report.to_string(), report.pressure.to_string());
        let mut text = whole.strip_suffix(&pressure).unwrap_or(&whole).to_owned();
        if !rest.is_empty() {
            let _ = writeln!(text, "And {} more that run no more often; --all lists them.", rest.len());
        }
        text += &pressure;
        let is_shown = output::is_standard_stream(&self.output) && io::stdout().is_terminal();
        if is_shown { wrapped(&text, textwrap::termwidth()) } else { text }
    }
}

/// A line goes on below its own start.
fn wrapped(text: &str, width: usize) -> String {
    let wrap = |line: &str| {
        let indent = &line[..line.len() - line.trim_start().len()];
        let options =
            Options::new(width).subsequent_indent(indent).word_splitter(WordSplitter::NoHyphenation);
        textwrap::fill(line, options) + "\n"
    };
    text.lines().map(wrap).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_lines_keep_their_indent() {
        assert_eq!(super::wrapped("move\n  by machine-cse now\n", 14), "move\n  by\n  machine-cse\n  now\n");
    }
}
