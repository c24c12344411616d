//! The page in Chromium. The scripts in `xtask/bench` drive it, and print one figure a word.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::inputs::Input;
use super::process;
use super::table::{self, median};
use crate::{project, site, test, tools};

const IONGRAPH: &str = "iongraph-web@0.1.16";

/// `lanescope open`, for as long as this lives.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(shell: &Shell) -> Result<Server> {
        shell.set_var("CHROMIUM", test::chromium(shell)?);
        let site = site::build(shell)?;
        let mut command = Command::new(project::build_cli(shell, "release")?);
        command.args(["open", "--no-browser", "--port=0", "--site"]).arg(site);
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut server = Server { process, url: String::new() };
        let printed = BufReader::new(server.process.stdout.take().context("the server has no output")?);
        server.url = printed.lines().next().context("the server did not start")??;
        Ok(server)
    }

    fn figures(&self, shell: &Shell, script: &str, subject: &str, runs: u32) -> Result<Vec<f64>> {
        let (url, runs) = (&self.url, runs.to_string());
        let printed =
            cmd!(shell, "node --import tsx xtask/bench/{script}.ts {url} {subject} {runs}").read()?;
        Ok(printed.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn workbench(shell: &Shell, inputs: &[Input], runs: u32) -> Result<()> {
    let server = Server::start(shell)?;
    let scratch = shell.create_temp_dir()?;
    let columns = [
        "input",
        "instructions",
        "native llc-22",
        "times as fast",
        "text to finished pass",
        "and painted",
        "again in that tab",
        "forwards, 95%",
        "back, 95%",
        "slowest seek",
        "frames a second",
        "longest task",
    ];
    table::head("The page in Chromium, in ms", &columns);
    // The page runs one function at a time, so a file of many is no match for llc's whole run.
    for input in inputs.iter().filter(|input| input.has_peer() && !input.family.ends_with("many-functions")) {
        let output = scratch.path().join("output");
        let llc = (0..runs).map_while(|_| process::llc_ms(input, &output).transpose());
        let llc = median(llc.collect::<Result<Vec<_>>>()?);
        let ours = server.figures(shell, "workbench", &input.path.to_string_lossy(), runs)?;
        let ratio = llc / ours.first().context("the script printed nothing")?;
        table::row(input, [llc, ratio].into_iter().chain(ours).map(table::cell));
    }
    Ok(())
}

pub fn graph(shell: &Shell, runs: u32) -> Result<()> {
    let server = Server::start(shell)?;
    let npm = tools::find(shell, "npm")?;
    cmd!(shell, "{npm} install --silent --prefix .tools/peers --no-save --legacy-peer-deps {IONGRAPH}")
        .run()?;
    let columns = ["blocks", IONGRAPH, "the pane", "times as fast", "the whole page, from text"];
    table::head("Graph layout and first paint, in ms", &columns);
    for blocks in ["100", "800", "2500"] {
        if let [theirs, ours, whole] = server.figures(shell, "graph", blocks, runs)?[..] {
            println!("| {blocks} | {theirs:.0} | {ours:.0} | {:.1} | {whole:.0} |", theirs / ours);
        }
    }
    Ok(())
}
