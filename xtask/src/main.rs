//! The project's chores. Run them as `cargo xtask COMMAND`.

mod differ;
mod project;
mod tables;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Command {
    /// Compare with llc-22 on generated functions
    Differ(differ::Options),
    /// Run every test
    Test,
    /// Regenerate static/tables from LLVM 22
    Tables(tables::Options),
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = project::shell()?;
    match command {
        Command::Differ(options) => differ::run(&shell, &options),
        Command::Test => Ok(xshell::cmd!(shell, "cargo test --workspace").run()?),
        Command::Tables(options) => tables::run(&shell, &options),
    }
}
