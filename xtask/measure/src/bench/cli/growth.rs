//! What ten times the input costs, on shapes that have been quadratic.

use anyhow::Result;
use lanescope_testgen::large;

use super::{Bench, features, words};
use crate::bench::table;

type Shape = (&'static str, fn(usize) -> String, usize);

const COPIES: Shape = ("copies", |count| large::copies_in_one_block(count).file(), 50_000);
const BRANCHES: Shape = ("branches", |count| large::branches_to_one_exit(count).file(), 10_000);
const PHI: Shape = ("phi-inputs", |count| large::phi(count).file(), 10_000);
const FUNCTIONS: Shape = ("functions", |count| large::small_functions(count).file(), 400_000);
/// IR, of which `llc` makes a log. It takes minutes to print ten times as much.
const LOGGED_CALLS: Shape = ("logged-calls", large::ir_with_calls, 500);
const LOGGED_BRANCHES: Shape = ("logged-branches", large::ir_with_one_exit, 300);

const ROWS: [(&str, Shape); 13] = [
    ("run", COPIES),
    ("run --explain", COPIES),
    ("run --json", COPIES),
    ("run", BRANCHES),
    ("run --explain", BRANCHES),
    ("run --json", BRANCHES),
    ("report", LOGGED_CALLS),
    ("report", LOGGED_BRANCHES),
    ("run", PHI),
    ("run --explain", PHI),
    ("run", FUNCTIONS),
    ("run --run-line=0", FUNCTIONS),
    ("run --json", FUNCTIONS),
];

pub fn measure(bench: &Bench<'_>) -> Result<()> {
    let columns = ["command", "input", "MB of text", "ms", "MB", "MB of output", "time", "memory", "output"];
    table::head("The larger input, and its factors over one of a tenth the size", &columns);
    for (command, (shape, text, size)) in ROWS {
        let file = |count: usize| match command {
            "report" => {
                let ir = bench.cached(&format!("{shape}-{count}.ll"), || Ok(text(count)))?;
                features::log(bench, &format!("{shape}-{count}"), &[ir])
            }
            _ => bench.cached(&format!("{shape}-{count}.mir"), || Ok(text(count))),
        };
        let (small, large) = (file(size / 10)?, file(size)?);
        if !bench.wants(&format!("{command} {shape}")) {
            continue;
        }
        let text_megabytes = std::fs::metadata(&large)?.len() as f64 / 1e6;
        let [small, large] = [small, large].map(|file| bench.ours(&[words(command), vec![file]].concat()));
        let (small, large) = (small?, large?);
        let figures = [
            large.megabytes,
            large.output_megabytes,
            large.ms / small.ms,
            large.megabytes / small.megabytes,
            large.output_megabytes / small.output_megabytes,
        ];
        let first =
            [format!("`{command}`"), format!("{size} {shape}"), table::cell(text_megabytes), large.cell(0)];
        table::line(first.into_iter().chain(figures.map(table::cell)));
    }
    Ok(())
}
