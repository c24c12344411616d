//! The project's chores. Run them as `cargo xtask COMMAND`.

use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};
use xtask::{project, site, test};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Command {
    /// Build the page and open it; installs what is missing
    Serve(site::ServeOptions),
    /// Run every test; installs what is missing
    Test,
    /// Build the site into dist/, and a binary that embeds it into target/dist/
    Dist(site::DistOptions),
    /// List the other commands: benchmarks, the tables, and comparisons with LLVM
    More,
    #[command(external_subcommand)]
    Measure(Vec<OsString>),
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = project::shell()?;
    match command {
        Command::Serve(options) => site::serve(&shell, &options),
        Command::Test => test::run(&shell),
        Command::Dist(options) => site::dist(&shell, &options),
        Command::More => measure(&["--help".into()]),
        Command::Measure(arguments) => measure(&arguments),
    }
}

/// In the caller's directory, from which the arguments name files.
fn measure(arguments: &[OsString]) -> Result<()> {
    let shell = Shell::new()?;
    Ok(cmd!(shell, "cargo run --quiet --package measure -- {arguments...}").quiet().run()?)
}
