//! Times the library, the command line and the page beside their peers. `docs/performance.md` has the method.

mod inputs;
mod library;
mod page;
mod process;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// `lanescope run` beside llc-22: time and peak memory of the whole process
    Cli,
    /// Each stage of the engine, and how it scales
    Library,
    /// Loading, stepping, seeking and scrolling in Chromium
    Page,
    /// The blocks pane beside iongraph-web
    Graph,
}

#[derive(clap::Args)]
pub struct Options {
    /// [default: all]
    parts: Vec<Part>,
    /// In units of about 200 instructions
    #[arg(long, num_args = 1.., default_values_t = [10, 100, 1000])]
    sizes: Vec<usize>,
    /// How many seeds each kernel has
    #[arg(long, default_value_t = 3)]
    seeds: u64,
    /// Only the inputs whose name holds this, such as `kernel` or `relax`
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
    /// Runs of each measurement, of which the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The parity judge's folder, whose `speed` script writes the kernels
    #[arg(long, default_value = "../shared/parity")]
    judge: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        // The library is timed in this process, and large inputs are generated in it.
        return Ok(cmd!(shell, "cargo run --release --package xtask --")
            .args(std::env::args_os().skip(1))
            .run()?);
    }
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    let inputs = if parts == [Part::Graph] { Vec::new() } else { inputs::all(shell, options)? };
    for part in parts {
        match part {
            Part::Cli => process::compare(shell, &inputs, options.runs)?,
            Part::Library => library::measure(shell, &inputs, options.runs)?,
            Part::Page => page::workbench(shell, &inputs, options.runs)?,
            Part::Graph => page::graph(shell, options.runs)?,
        }
    }
    Ok(())
}
