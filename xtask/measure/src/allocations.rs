//! Runs the value checker on what `llc-22` made of functions, whole and with slips in it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lanescope_core::check::{self, Finding, Freedom, Pairing};
use lanescope_core::mir::{Function, print};
use lanescope_core::paste;
use lanescope_core::target::Embedded;
use lanescope_testgen::slips::Slip;

#[derive(clap::Args)]
pub struct Options {
    /// Pairs of MIR files from `llc-22`: after `-run-pass=none`, then after `-run-pass=greedy,virtregrewriter`
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The second of each pair is after `-run-pass=machine-cp`
    #[arg(long)]
    copies: bool,
    /// How many slips of each kind to try in each function
    #[arg(long, default_value_t = 1)]
    slips: u64,
    /// List the slips that no error follows
    #[arg(long)]
    show_unseen: bool,
}

fn read(path: &Path) -> Result<Vec<Function>> {
    let text = std::fs::read_to_string(path)?;
    Ok(paste::read(&text, &paste::Options::default(), &Embedded).module.functions)
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(options.files.len().is_multiple_of(2), "the files must come in pairs");
    let freedom = if options.copies { Freedom::Renaming } else { Freedom::Allocation };
    let (mut proved, mut count, mut slips) = (0, 0, [(0, 0); Slip::ALL.len()]);
    for pair in options.files.chunks(2) {
        for (before, after) in read(&pair[0])?.iter().zip(&read(&pair[1])?) {
            let judge = |after: &Function| check::registers(before, after, freedom, Pairing::ByOrder);
            let place = format!("{}: {}", pair[1].display(), after.header.name);
            count += 1;
            if let Some(finding) = judge(after).first() {
                println!("{place}: {finding}");
                continue;
            }
            proved += 1;
            for (slip, (seen, tried)) in Slip::ALL.into_iter().zip(&mut slips) {
                for (spoilt, inst) in (0..options.slips).filter_map(|seed| slip.apply(after, count + seed)) {
                    let is_seen = judge(&spoilt).iter().any(Finding::is_error);
                    (*seen, *tried) = (*seen + u32::from(is_seen), *tried + 1);
                    if options.show_unseen && !is_seen {
                        let [was, is] = [after, &spoilt].map(|function| print::inst(function, inst));
                        println!(
                            "{place}: unseen {slip:?} on line {}: {was} => {is}",
                            after.insts[inst].line
                        );
                    }
                }
            }
        }
    }
    println!("{proved} of {count} functions are proved");
    for (slip, (seen, tried)) in Slip::ALL.into_iter().zip(slips) {
        println!("{slip:?}: {seen} of {tried} raise an error");
    }
    ensure!(proved == count, "the check does not accept all that llc-22 made");
    Ok(())
}
