//! `lanescope run` beside `llc-22`: whole process against whole process, and pass against pass.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::cases::Case;
use super::{Bench, words};
use crate::bench::table::{self, median};

/// Each pass's row in `-time-passes`.
const ROWS: [(&str, &str); 8] = [
    ("register-coalescer", "Register Coalescer"),
    ("branch-relaxation", "Branch relaxation pass"),
    ("livevars", "Live Variable Analysis"),
    ("phi-node-elimination", "Eliminate PHI nodes for register allocation"),
    ("si-lower-control-flow", "SI Lower control flow pseudo instructions"),
    ("twoaddressinstruction", "Two-Address instruction pass"),
    ("greedy", "Greedy Register Allocator"),
    ("virtregrewriter", "Virtual Register Rewriter"),
];
/// The rows that are neither a pass of the job nor an analysis for one.
const OTHER_ROWS: [&str; 3] = ["MIR Printing Pass", "Free MachineFunction", "Total"];

pub fn processes(bench: &Bench<'_>, cases: &[Case]) -> Result<()> {
    let columns = ["input", "llc-22 ms", "ms", "times as fast", "llc-22 MB", "MB", "same output"];
    table::head("lanescope run, whole process", &columns);
    let (lanescope, their_output) = (&bench.lanescope, bench.scratch.path().join("theirs.mir"));
    for Case { name, words: own } in cases {
        let theirs = bench.cost(Path::new("llc-22"), &[own.clone(), words("-o -")].concat())?;
        std::fs::rename(bench.output(), &their_output)?;
        let ours = bench.ours(&[words("run"), own.clone(), words("-o -")].concat())?;
        let mut cells = vec![name.clone(), theirs.cell(0), ours.cell(0)];
        if theirs.status == Some(0) && ours.status == Some(0) {
            let is_same =
                cmd!(bench.shell, "{lanescope} run {own...} --against {their_output}").output().is_ok();
            cells.extend([theirs.ms / ours.ms, theirs.megabytes, ours.megabytes].map(table::cell));
            cells.push(if is_same { "yes" } else { "NO" }.to_owned());
        }
        table::line(cells);
    }
    Ok(())
}

/// A row of `llc` holds the pass's own preparation, and our start holds that and the analyses. So the ratio of the
/// steps alone flatters us, and only that of a whole job compares equal work.
pub fn passes(bench: &Bench<'_>, cases: &[Case]) -> Result<()> {
    let columns = ["input", "pass", "llc-22 ms", "start ms", "steps ms", "times as fast"];
    table::head("Each pass alone, on one thread; `all` has the analyses on both sides", &columns);
    for Case { name, words } in cases {
        let lanescope = &bench.lanescope;
        let reports = || {
            let theirs =
                cmd!(bench.shell, "llc-22 {words...} -time-passes -o /dev/null").read_stderr().ok()?;
            let ours =
                cmd!(bench.shell, "{lanescope} run {words...} --time -filetype=null").read_stderr().ok()?;
            Some((their_rows(&theirs), our_rows(&ours)))
        };
        let Some(first) = reports() else { continue };
        let total = first.0.iter().find(|row| row.0 == "Total").map_or(0.0, |row| row.1);
        let runs: Vec<_> =
            [first].into_iter().chain((1..bench.runs_after(total)).map_while(|_| reports())).collect();
        let theirs = |counts: &dyn Fn(&str) -> bool| {
            median(runs.iter().map(|run| run.0.iter().filter(|row| counts(&row.0)).map(|row| row.1).sum()))
        };
        let ours = |counts: &dyn Fn(&str) -> bool| {
            let sum = |run: &(_, Vec<(String, [f64; 2])>), column: usize| {
                run.1.iter().filter(|row| counts(&row.0)).map(|row| row.1[column]).sum()
            };
            [0, 1].map(|column| median(runs.iter().map(|run| sum(run, column))))
        };
        let line = |pass: &str, theirs: f64, [start, steps]: [f64; 2], ours: f64| {
            let times = [theirs, start, steps].map(|ms| format!("{ms:.2}"));
            table::line(
                [name.clone(), pass.to_owned()].into_iter().chain(times).chain([table::cell(theirs / ours)]),
            );
        };
        for (pass, title) in ROWS.into_iter().filter(|(pass, _)| runs[0].1.iter().any(|row| row.0 == *pass)) {
            let own = ours(&|row| row == pass);
            // These two have analyses with rows of their own.
            let is_start_apart = ["register-coalescer", "greedy"].contains(&pass);
            line(
                pass,
                theirs(&|row| row == title),
                own,
                if is_start_apart { own[1] } else { own[0] + own[1] },
            );
        }
        let own = ours(&|_| true);
        line("all", theirs(&|row| !OTHER_ROWS.contains(&row)), own, own[0] + own[1]);
    }
    Ok(())
}

/// The name and wall time of each row in the first table.
fn their_rows(report: &str) -> Vec<(String, f64)> {
    let row = |line: &str| {
        // Wall time is the last figure that a percentage follows.
        let (figures, name) = line.rsplit_once("%)")?;
        let seconds: f64 = figures.rsplit_once('(')?.0.split_whitespace().next_back()?.parse().ok()?;
        Some((name.split(" #").next()?.trim().to_owned(), seconds * 1e3))
    };
    let table = report.lines().skip_while(|line| !line.contains("Pass execution timing report"));
    table.map(row).skip_while(Option::is_none).map_while(|row| row).collect()
}

/// Each pass with the times of its start and its steps.
fn our_rows(report: &str) -> Vec<(String, [f64; 2])> {
    let row = |line: &str| {
        let (pass, rest) = line.strip_prefix("time: ")?.split_once(": ")?;
        let mut figures = rest.split(' ').filter_map(|word| word.parse().ok());
        Some((pass.to_owned(), [figures.next()?, figures.next()?]))
    };
    report.lines().filter_map(row).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_table_of_passes_is_read() {
        let report = "  Pass execution timing report\n  ---User Time---  --- Name ---\n\
            0.5 ( 50.0%)   0.2500 ( 49.2%)  Slot index numbering #2\n  1.0 (100.0%)   0.5000 (100.0%)  Total\n\n\
            0.1 (100.0%)   0.1000 (100.0%)  Seed Live Regs\n";
        assert_eq!(
            super::their_rows(report),
            [("Slot index numbering".into(), 250.0), ("Total".into(), 500.0)]
        );
    }
}
