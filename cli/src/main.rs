//! The `lanescope` command. `docs/cli.md` is its manual.

mod args;
mod compile;
mod diff;
mod dump;
mod guilty;
mod interrupt;
mod lesson;
mod link;
mod open;
mod output;
mod quick;
mod reduce;
mod report;
mod results;
mod run;
mod site;
mod source;
mod spool;
mod steps;
mod threads;

use std::process::ExitCode;

use args::Command;
use lanescope_core::bug::Bug;
use lanescope_core::timeline::{FlagError, Flags};

/// A tenth to a third of a run would otherwise go to `malloc` and page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command did not succeed.
enum Error {
    /// The call was wrong.
    Usage(String),
    Failed(String),
    /// Bad input or a failed check, which has been shown with its place.
    Reported,
}

type Result<T = ()> = std::result::Result<T, Error>;

impl From<FlagError> for Error {
    fn from(error: FlagError) -> Error {
        Error::Usage(error.to_string())
    }
}

fn main() -> ExitCode {
    let (message, status) = match dispatch() {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Reported) => return ExitCode::from(1),
        Err(Error::Failed(message)) => (message, 1),
        Err(Error::Usage(message)) => (message, 2),
    };
    output::tell(&format!("error: {message}"));
    ExitCode::from(status)
}

fn dispatch() -> Result {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let words = words.collect::<std::result::Result<Vec<_>, _>>();
    let mut words = words.map_err(|word| Error::Usage(format!("the argument {word:?} is not UTF-8")))?;
    let passed_on = words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    let (flags, rest) = match Flags::extract(words) {
        Err(FlagError::UnknownBug(name)) if name == "list" => {
            return output::print(
                &Bug::ALL.map(|bug| format!("{:32}{}\n", bug.name(), bug.description())).concat(),
            );
        }
        extracted => extracted?,
    };
    match args::parse(rest, passed_on)? {
        Command::Run(args) => run::main(&args, &flags),
        Command::Open(args) => open::main(&args, &flags),
        Command::Reduce(args) => reduce::main(&args, &flags),
        Command::Diff(args) => diff::main(&args, &flags),
        Command::Report(args) => report::main(&args, &flags),
        Command::Link(args) => link::main(&args, &flags),
    }
}
