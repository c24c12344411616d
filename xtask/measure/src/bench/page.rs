//! The page in Chromium. The scripts in `xtask/bench` serve and drive it, and print one figure a word.

use std::path::PathBuf;

use anyhow::{Context, Result};
use lanescope_core::link::Link;
use lanescope_core::timeline::StepName;
use xshell::{Shell, cmd};

use super::inputs::Input;
use super::table::{self, median};
use super::{Options, one_function, process};
use crate::{site, test, tools};

const IONGRAPH: &str = "iongraph-web@0.1.16";
const SMALL: usize = 2_000;
const MEDIUM: usize = 20_000;
const LARGE: usize = 200_000;

/// Tells the scripts where the site and the browser are.
fn prepare(shell: &Shell, options: &Options) -> Result<()> {
    shell.set_var("CHROMIUM", test::chromium(shell)?);
    shell.set_var("LANESCOPE_SITE", options.site.clone().map_or_else(|| site::build(shell), Ok)?);
    Ok(())
}

fn printed(shell: &Shell, script: &str, subject: impl AsRef<std::ffi::OsStr>, count: u32) -> Result<String> {
    let (subject, count) = (subject.as_ref(), count.to_string());
    Ok(cmd!(shell, "node --import tsx xtask/bench/{script}.ts {subject} {count}").read()?)
}

fn figures(printed: String) -> Result<Vec<f64>> {
    Ok(printed.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

/// `shapes` are the generated functions among the other parts' inputs.
pub fn workbench(shell: &Shell, options: &Options, shapes: &[Input]) -> Result<()> {
    let runs = options.runs;
    let kernels = |instructions| one_function::kernels(shell, &options.judge, instructions);
    let (small, mut medium, large) = (kernels(SMALL)?, kernels(MEDIUM)?, kernels(LARGE)?);
    let mut featured = Vec::new();
    if let Some(folder) = options.programs() {
        let programs = one_function::programs(shell, folder)?;
        featured = vec![programs[0].path.clone(), one_function::log(shell, folder)?];
        medium.extend(programs);
    }
    prepare(shell, options)?;
    visits(shell, &small[1], runs)?;

    let is_wanted = |input: &&Input| input.family.contains(&options.only);
    opening(shell, medium.iter().filter(is_wanted), runs)?;
    let is_shape = |input: &&Input| {
        let is_compiled = input.family.contains("kernel") || input.family.ends_with("many-functions");
        input.has_peer() && !is_compiled && input.instructions >= LARGE
    };
    let large = large.iter().filter(is_wanted).chain(shapes.iter().filter(is_shape));
    stepping(shell, large, if options.is_short() { 40 } else { 100 })?;
    for path in featured {
        table::head(&format!("Features, on {}", path.display()), &["feature", "ms"]);
        println!("{}", printed(shell, "features", path, 1)?);
    }
    Ok(())
}

fn visits(shell: &Shell, kernel: &Input, runs: u32) -> Result<()> {
    let columns = ["link", "step painted, ms", "kB by then", "kB in all", "files sent twice"];
    table::head("A first visit at 20 Mbit/s and 40 ms", &columns);
    let scratch = shell.create_temp_dir()?;
    let example = PathBuf::from("static/example.mir");
    for (name, path) in [("the example", &example), ("a kernel of 2,000 instructions", &kernel.path)] {
        let step = StepName { pass: "register-coalescer".to_owned(), position: 3, ..StepName::default() };
        let link = Link { input: shell.read_file(path)?, step: Some(step), ..Link::default() };
        let fragment = scratch.path().join("fragment");
        shell.write_file(&fragment, link.to_fragment()?)?;
        let figures = figures(printed(shell, "visit", &fragment, runs)?)?;
        table::line([name.to_owned()].into_iter().chain(figures.iter().map(|it| format!("{it:.0}"))));
    }
    Ok(())
}

fn opening<'a>(shell: &Shell, inputs: impl Iterator<Item = &'a Input>, runs: u32) -> Result<()> {
    let columns = [&PEER_COLUMNS[..], &["run finished", "painted again in that tab"]].concat();
    table::head("From text to a painted result, in ms", &columns);
    inputs
        .into_iter()
        .try_for_each(|input| row(shell, input, runs, printed(shell, "opening", &input.path, runs)?))
}

fn stepping<'a>(shell: &Shell, inputs: impl Iterator<Item = &'a Input>, presses: u32) -> Result<()> {
    let moves = ["forwards", "95%", "back", "95%", "seek", "slowest", "frames a second", "longest task"];
    table::head("Steps and seeks until they are painted, in ms", &[&PEER_COLUMNS[..], &moves].concat());
    inputs
        .into_iter()
        .try_for_each(|input| row(shell, input, 1, printed(shell, "stepping", &input.path, presses)?))
}

const PEER_COLUMNS: [&str; 5] = ["input", "instructions", "native llc-22", "times as fast", "painted"];

/// The script has `printed` the number of instructions first, and then the time until the result was painted.
fn row(shell: &Shell, input: &Input, llc_runs: u32, printed: String) -> Result<()> {
    let figures = figures(printed)?;
    let ([instructions, painted], _) =
        figures.split_first_chunk().context("the script printed too little")?;
    let scratch = shell.create_temp_dir()?;
    let llc = (0..llc_runs).map_while(|_| process::llc_ms(input, &scratch.path().join("output")).transpose());
    let llc = median(llc.collect::<Result<Vec<_>>>()?);
    let cells = [llc, llc / painted].into_iter().chain(figures[1..].iter().copied()).map(table::cell);
    table::line([input.family.clone(), instructions.to_string()].into_iter().chain(cells));
    Ok(())
}

pub fn graph(shell: &Shell, options: &Options, runs: u32) -> Result<()> {
    prepare(shell, options)?;
    let npm = tools::find(shell, "npm")?;
    cmd!(shell, "{npm} install --silent --prefix .tools/peers --no-save --legacy-peer-deps {IONGRAPH}")
        .run()?;
    let columns = ["blocks", IONGRAPH, "the pane", "times as fast", "the whole page, from text"];
    table::head("Graph layout and first paint, in ms", &columns);
    for blocks in ["100", "800", "2500"] {
        if let [theirs, ours, whole] = figures(printed(shell, "graph", blocks, runs)?)?[..] {
            println!("| {blocks} | {theirs:.0} | {ours:.0} | {:.1} | {whole:.0} |", theirs / ours);
        }
    }
    Ok(())
}
