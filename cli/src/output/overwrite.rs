//! Keeps `-o` from destroying, unasked, what only an input file holds.

use std::path::Path;

use lanescope_core::pass::amdgpu::select;
use lanescope_core::paste::{self, Form};
use lanescope_core::timeline::Input;
use same_file::Handle;

use super::is_standard_stream;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Overwrite {
    /// Let -o replace the input even if that loses some of it
    #[arg(long)]
    overwrite: bool,
}

impl Overwrite {
    /// Refuses if `output` is `input`, under any name, and `loss` names what would then be gone.
    pub fn guard(&self, input: &Path, output: &Path, loss: impl FnOnce() -> Option<&'static str>) -> Result {
        match (!self.overwrite && is_same_file(input, output)).then(loss).flatten() {
            Some(lost) => Err(Error::Usage(format!(
                "{} is the input, and writing over it would lose {lost}; name another file, or add --overwrite",
                output.display()
            ))),
            None => Ok(()),
        }
    }

    /// For an output that is not the input's code.
    pub fn guard_all(&self, input: &Path, output: &Path) -> Result {
        self.guard(input, output, || Some("its code"))
    }
}

/// For a flag that has no `--overwrite`.
pub fn refuse_same_file(input: &Path, output: &Path) -> Result {
    match is_same_file(input, output) {
        true => Err(Error::Usage(format!("{} is the input; name another file", output.display()))),
        false => Ok(()),
    }
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    // Opening a pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let written = (!is_standard_stream(output)).then(|| handle(output)).flatten();
    written.is_some()
        && written == if is_standard_stream(input) { Handle::stdin().ok() } else { handle(input) }
}

/// What `text` has that the printed code of `input`, or of just one of its functions, would lack.
pub fn lost_by_printing(text: &str, input: &Input, prints_one: bool) -> Option<&'static str> {
    let filled = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let selects = input.flags.passes().any(|kind| !kind.takes_ir() || kind.name == select::KIND.name);
    if input.document.form == Form::Ir && selects {
        Some("its IR")
    } else if prints_one && input.count() > 1 {
        Some("its other functions")
    } else if text.lines().any(paste::is_test_directive) {
        Some("its RUN: and CHECK lines")
    } else {
        (filled(&input.document.text) < filled(text)).then_some("the lines that are not read as code")
    }
}
