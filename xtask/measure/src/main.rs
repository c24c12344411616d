//! The chores that need the engine or LLVM. `cargo xtask COMMAND` builds and runs this.

mod allocations;
mod bench;
mod differ;
mod logs;
mod occupancy;
mod origins;
mod passes;
mod pipeline;
mod real_allocation;
mod structurize;
mod tables;
mod two_compiles;
mod verifier;

use anyhow::Result;
use clap::Parser;
use xtask::{project, site, test, tools};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Measurements and comparisons with LLVM")]
enum Command {
    /// Compare with llc-22 on generated functions
    Differ(differ::Options),
    /// Compare the passes around PHI elimination with llc-22, on a folder of programs
    Passes(passes::Options),
    /// Compare the verifier with llc-22's, on generated functions with slips in them
    Verifier(verifier::Options),
    /// Run the value checker on allocations by llc-22, whole and with slips in them
    Allocations(allocations::Options),
    /// Count the functions whose allocation is that of the compile which printed them
    RealAllocation(real_allocation::Options),
    /// Check the -print-after-all log of each program in a folder
    Logs(logs::Options),
    /// Plant differences in the programs of a folder, for `lanescope diff` to find
    TwoCompiles(two_compiles::Options),
    /// Compare occupancy and register counts with those in llc-22's assembly
    Occupancy(occupancy::Options),
    /// Check the pass that the report names for each move, against tags inside LLVM
    Origins(origins::Options),
    /// Compare the structurizer with opt-22
    Structurize(structurize::Options),
    /// Take programs from IR to relaxed code, with every check and llc-22's verifier
    Pipeline(pipeline::Options),
    /// Time the library, the command line and the page beside their peers
    Bench(bench::Options),
    /// Regenerate static/tables from LLVM 22
    Tables(tables::Options),
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = project::shell()?;
    match command {
        Command::Differ(options) => differ::run(&shell, &options),
        Command::Passes(options) => passes::run(&shell, &options),
        Command::Verifier(options) => verifier::run(&shell, &options),
        Command::Allocations(options) => allocations::run(&options),
        Command::RealAllocation(options) => real_allocation::run(&shell, &options),
        Command::Logs(options) => logs::run(&shell, &options),
        Command::TwoCompiles(options) => two_compiles::run(&shell, &options),
        Command::Occupancy(options) => occupancy::run(&shell, &options),
        Command::Origins(options) => origins::run(&shell, &options),
        Command::Structurize(options) => structurize::run(&shell, &options),
        Command::Pipeline(options) => pipeline::run(&shell, &options),
        Command::Bench(options) => bench::run(&shell, &options),
        Command::Tables(options) => tables::run(&shell, &options),
    }
}
