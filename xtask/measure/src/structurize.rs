//! Compares the structurizer with `opt-22`, down to each PHI and condition, on files or generated programs.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use lanescope_core::ir::likeness::{fingerprints, graph};
use lanescope_core::ir::{self, Function};
use lanescope_core::pass::structurize::{self, OPT_PASSES};
use lanescope_core::pass::{Code, Detail, Settings};
use lanescope_testgen as generate;
use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub struct Options {
    /// Modules of IR; without any, generated programs
    files: Vec<PathBuf>,
    /// How many programs to generate
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Fail if fewer than this many percent are equal in everything
    #[arg(long, default_value_t = 0.0)]
    min: f64,
    /// Where to save both results for each function that differs
    #[arg(long, default_value = "target/structurize")]
    out: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let modules = match &options.files[..] {
        [] => vec![programs(options.count)],
        files => files.iter().map(|file| shell.read_file(file)).collect::<Result<_, _>>()?,
    };
    let (mut total, mut same_graph, mut same_code) = (0u32, 0, 0);
    for (number, module) in modules.iter().enumerate() {
        let opt = |pass: &str, text: &str| cmd!(shell, "opt-22 -S -passes={pass}").stdin(text).quiet().read();
        let input = opt(OPT_PASSES, module)?;
        let (mut ours, theirs) = (parse(&input)?, parse(&opt("structurizecfg", &input)?)?);
        for (function, expected) in ours.functions.iter_mut().zip(&theirs.functions) {
            let before = ir::print::function(function);
            *function = structurized(function.clone())?;
            let is_same = fingerprints(function) == fingerprints(expected);
            total += 1;
            same_graph += u32::from(graph(function) == graph(expected));
            same_code += u32::from(is_same);
            if !is_same {
                let path = |kind| options.out.join(format!("{number}-{}.{kind}.ll", function.header.name));
                shell.write_file(path("input"), before)?;
                shell.write_file(path("ours"), ir::print::function(function))?;
                shell.write_file(path("llvm"), ir::print::function(expected))?;
            }
        }
        opt("verify", &ir::print::module(&ours))?;
    }
    println!(
        "of {total} functions, {same_graph} have opt-22's blocks and edges, and {same_code} also its instructions"
    );
    ensure!(
        100.0 * f64::from(same_code) >= options.min * f64::from(total),
        "fewer than {}% agree",
        options.min
    );
    Ok(())
}

fn parse(text: &str) -> Result<ir::Module> {
    ir::parse(text).map_err(|error| anyhow!("{error}"))
}

fn programs(count: u64) -> String {
    (0..count).map(|seed| generate::program(seed).replace("@main", &format!("@seed{seed}"))).collect()
}

fn structurized(function: Function) -> Result<Function> {
    let failed = |failure: lanescope_core::pass::Failure| anyhow!(failure.message);
    let mut pass =
        (structurize::KIND.start)(Code::Ir(Box::new(function)), &Settings::default()).map_err(failed)?;
    while pass.step(Detail::Summary).map_err(failed)?.is_some() {}
    let Code::Ir(function) = pass.into_code() else { bail!("the structurizer gave machine code") };
    Ok(*function)
}
