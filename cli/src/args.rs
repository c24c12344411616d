//! The arguments that are the command's own. Those that describe a run are `Flags`, and come off first.

use std::fmt::Write;

use clap::{CommandFactory, FromArgMatches, Parser};
use lanescope_core::pass;

use crate::{link, open, reduce, run};

#[derive(Parser)]
#[command(name = "lanescope", version, about = "LLVM back-end passes, one decision at a time")]
pub enum Command {
    /// Run passes on a file, as llc does
    Run(run::Args),
    /// Serve the page on loopback, and open a file in it
    Open(open::Args),
    /// Print a link that opens the page on a step
    Link(link::Args),
    /// Shrink an input while a failure stays
    Reduce(reduce::Args),
}

/// Exits with status 2 on a wrong call, and with 0 after `--help`.
pub fn parse(words: Vec<String>, passed_on: Vec<String>) -> Command {
    let mut command = Command::command();
    if words.iter().any(|word| ["-h", "-help", "--help", "help"].contains(&word.as_str())) {
        command = command.mut_subcommands(|subcommand| subcommand.after_help(flags_help()));
    }
    let words =
        ["lanescope".to_owned()].into_iter().chain(words.into_iter().map(with_two_dashes)).chain(passed_on);
    Command::from_arg_matches(&command.get_matches_from(words)).unwrap_or_else(|error| error.exit())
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
  -stop-after=P                         End the pipeline early
  --bug NAME                            Turn on a historic bug; `--bug list` describes them

Passes and their options:
",
    );
    for kind in pass::all() {
        let _ = writeln!(help, "  {:38}{}", kind.name, kind.title);
        for option in kind.options {
            let _ =
                writeln!(help, "    {:36}{}", format!("-{}={}", option.name, option.default), option.help);
        }
    }
    help
}
