//! The project's chores. Run them as `cargo xtask COMMAND`.

mod project;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Command {
    /// Run every test
    Test,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = project::shell()?;
    match command {
        Command::Test => Ok(xshell::cmd!(shell, "cargo test --workspace").run()?),
    }
}
