//! The commands that have no peer, each on a small input and a large one.

use anyhow::Result;
use lanescope_testgen::plain;
use xshell::cmd;

use super::{Bench, cases, words};
use crate::bench::table;

const PROGRAMS: [&str; 2] = ["adler32-aarch64", "ltable-riscv64"];
const KERNELS: [usize; 2] = [10, 100];
const PLAIN_STATEMENTS: [usize; 2] = [300, 3000];
const COLOURINGS: [&str; 4] = ["aggressive", "briggs", "george", "iterated"];
const BUG: &str = "subreg-def-reads";

/// Of `llc-22` with these words.
pub fn log(bench: &Bench<'_>, name: &str, words: &[String]) -> Result<String> {
    bench.cached(&format!("{name}.log"), || {
        Ok(cmd!(bench.shell, "llc-22 {words...} -print-after-all -o /dev/null").read_stderr()? + "\n")
    })
}

pub fn measure(bench: &Bench<'_>) -> Result<()> {
    table::head("Other commands", &["command", "input", "MB of text", "ms", "MB"]);
    let row = |command: &str, files: &[&String], status: i32| -> Result<()> {
        if bench.wants(command) {
            let cost = bench.ours(&[words(command), files.iter().copied().cloned().collect()].concat())?;
            let path = std::path::Path::new(files[0]);
            let [size, memory] = [path.metadata()?.len() as f64 / 1e6, cost.megabytes].map(table::cell);
            let name = path.file_name().unwrap_or_default().display().to_string();
            table::line([format!("`{command}`"), name, size, cost.cell(status), memory]);
        }
        Ok(())
    };
    for (folder, name) in
        bench.options.programs().into_iter().flat_map(|folder| PROGRAMS.map(|it| (folder, it)))
    {
        let path = folder.join(format!("{name}.ll"));
        let call = [cases::flags_of_program(bench, &path)?, vec![path.display().to_string()]].concat();
        let first = log(bench, name, &call)?;
        let second =
            log(bench, &format!("{name}-no-sinking"), &[call, words("-disable-machine-sink")].concat())?;
        for command in ["run", "run --check", "report"] {
            row(command, &[&first], 0)?;
        }
        row("diff", &[&first, &second], 1)?;
    }
    for statements in KERNELS {
        let (coalescer, greedy) = (
            cases::kernel(bench, "coalescer", 1, statements)?,
            cases::kernel(bench, "greedy", 1, statements)?,
        );
        row("run --check", &[&coalescer], 0)?;
        row("run --check -run-pass=regalloc", &[&greedy], 0)?;
        row("run --explain -run-pass=regalloc", &[&greedy], 0)?;
        row("link", &[&coalescer], 0)?;
        row(&format!("reduce --differs-from {BUG}"), &[&coalescer], 0)?;
        row("run -run-pass=iterated-coalescing -k=64", &[&coalescer], 0)?;
    }
    for statements in PLAIN_STATEMENTS {
        let program =
            bench.cached(&format!("plain-{statements}.txt"), || Ok(plain::program(2, statements)))?;
        for pass in COLOURINGS {
            row(&format!("run -run-pass={pass}-coalescing -k=8"), &[&program], 0)?;
        }
    }
    Ok(())
}
