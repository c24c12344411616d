//! The time of `llc-22`, as a whole process.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};

use super::inputs::Input;
use super::table;

/// `None` if it fails.
pub fn llc_ms(input: &Input, output: &Path) -> Result<Option<f64>> {
    let mut command = Command::new("llc-22");
    command.args(input.flags.words()).arg(&input.path).args(["-o", "-"]);
    command.stdout(File::create(output)?).stderr(Stdio::null());
    let began = Instant::now();
    let status = command.status().context("cannot run llc-22")?;
    Ok(status.success().then(|| table::elapsed_ms(began)))
}
