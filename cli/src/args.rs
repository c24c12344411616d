//! The arguments that are the command's own. Those that describe a run are `Flags`, and come off first.

use std::fmt::Write;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};
use lanescope_core::timeline::FlagError;
use lanescope_core::{pass, target};

use crate::{diff, link, open, reduce, report, run};

#[derive(Parser)]
#[command(name = "lanescope", version, about = "LLVM back-end passes, one decision at a time")]
pub enum Command {
    /// Run passes on a file, as llc does
    Run(run::Args),
    /// Serve the page on loopback, and open a file in it
    Open(open::Args),
    /// Print a link that opens the page on a step
    Link(link::Args),
    /// Find the pass where two compiles part
    Diff(diff::Args),
    /// List a compile's moves, spills and reloads with their reasons, and its register pressure
    Report(report::Args),
    /// Shrink an input while a failure stays
    Reduce(reduce::Args),
}

/// Fails on a flag in `llc`'s spelling that is not known. Exits with status 2 on any other wrong call, and with
/// 0 after `--help`.
pub fn parse(words: Vec<String>, passed_on: Vec<String>) -> Result<Command, FlagError> {
    let mut command = Command::command();
    if words.iter().any(|word| ["-h", "-help", "--help", "help"].contains(&word.as_str())) {
        command = command.mut_subcommands(|subcommand| subcommand.after_help(flags_help()));
    }
    let spelt = words.iter().cloned().map(with_two_dashes);
    let matches =
        command.try_get_matches_from(["lanescope".to_owned()].into_iter().chain(spelt).chain(passed_on));
    matches.and_then(|matches| Command::from_arg_matches(&matches)).map_err(|error| {
        let unknown =
            error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
        let name = unknown.map(ToString::to_string);
        let typed = words
            .into_iter()
            .find(|word| word.split('=').next() == name.as_ref().and_then(|name| name.get(1..)));
        typed.map_or_else(|| error.exit(), FlagError::UnknownFlag)
    })
}

/// `llc` spells long flags with one dash. An unknown one is then refused whole, not letter by letter.
fn with_two_dashes(word: String) -> String {
    let name = word.split('=').next().unwrap_or("");
    let is_long = name.len() > 2 && name.starts_with('-') && !name.starts_with("--") && name != "-o-";
    if is_long { format!("-{word}") } else { word }
}

fn flags_help() -> String {
    let mut help = String::from(
        "llc's flags (without them: the RUN: line, then the IR module, then the code):
  -mtriple=T -march=A -mcpu=C -mattr=F  The target
  -run-pass=P,..  -passes=P,..          Passes, `pipeline`, `none`, print<live-intervals>, print<block-offsets>
  -stop-after=P -stop-before=P          Carry on the compile that printed the code, up to there
  -start-before=P -start-after=P        Begin there, as llc does
  -verify-machineinstrs                 Run the machine verifier; so does -verify-coalescing
  --reading=compile|run-pass            Answer as the compile that printed the code, or as llc -run-pass
  --run-line=N                          Follow the file's Nth RUN: line, or with 0 none
  --bug NAME                            Turn on a historic bug; `--bug list` describes them
",
    );
    for option in target::OPTIONS {
        let value = if option.is_switch() { "" } else { "=V" };
        let _ = writeln!(help, "  {:37} {}", format!("-{}{value}", option.name), option.help);
    }
    help += "\nPasses and their options:\n";
    for kind in pass::all() {
        let _ = writeln!(help, "  {:38}{}", kind.name, kind.title);
        // A round, such as `greedy<sgpr>`, has the options of its pass.
        for option in kind.options.iter().filter(|_| !kind.name.contains('<')) {
            let _ =
                writeln!(help, "    {:36}{}", format!("-{}={}", option.name, option.default), option.help);
        }
    }
    help
}
