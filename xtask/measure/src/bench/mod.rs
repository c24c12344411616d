//! Times the library, the command line and the page beside their peers. `docs/performance.md` has the method.

mod cli;
mod inputs;
mod library;
mod one_function;
mod page;
mod process;
mod table;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// `lanescope run` beside llc-22: time and peak memory of the whole process
    Cli,
    /// Each pass on one thread, beside llc-22 -time-passes
    Passes,
    /// The command line on ten times the input
    Growth,
    /// `report`, `diff`, `link`, `reduce`, checks, logs and colouring
    Features,
    /// Each stage of the engine, and how it scales
    Library,
    /// A first visit, opening, stepping, seeking and scrolling in Chromium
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
    /// The folder that the judge's `programs` script has filled; without it, there is no real program
    #[arg(long)]
    programs: Option<PathBuf>,
    /// In minutes: some of the programs, and none of the generated shapes
    #[arg(long)]
    short: bool,
    /// A site that is already built
    #[arg(long)]
    site: Option<PathBuf>,
    #[command(flatten)]
    cli: cli::Options,
}

impl Options {
    fn programs(&self) -> Option<&Path> {
        self.programs.as_deref()
    }

    fn is_short(&self) -> bool {
        self.short
    }
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    let needs_inputs = parts.iter().any(|part| match part {
        Part::Cli | Part::Passes | Part::Page => !options.is_short(),
        other => *other == Part::Library,
    });
    if cfg!(debug_assertions) && needs_inputs {
        // The library is timed in this process, and large inputs are generated in it.
        return Ok(cmd!(shell, "cargo run --release --package measure --")
            .args(std::env::args_os().skip(1))
            .run()?);
    }
    let inputs = if needs_inputs { inputs::all(shell, options)? } else { Vec::new() };
    for part in parts {
        match part {
            Part::Cli | Part::Passes | Part::Growth | Part::Features => {
                cli::run(shell, options, *part, &inputs)?
            }
            Part::Library => library::measure(shell, &inputs, options.runs)?,
            Part::Page => page::workbench(shell, options, &inputs)?,
            Part::Graph => page::graph(shell, options, options.runs)?,
        }
    }
    Ok(())
}
