//! Regenerates `static/tables` from libLLVM.

mod pack;

use anyhow::{Result, ensure};
use lanescope_core::tables::unpack::unpack;
use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub struct Options {
    /// Names of files in static/tables, without `.bin` [default: all]
    targets: Vec<String>,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let scratch = shell.create_temp_dir()?;
    let (raw, targets) = (shell.create_dir(scratch.path().join("raw"))?, &options.targets);
    let generator =
        crate::project::build_with_llvm(shell, "xtask/measure/src/tables/generator/main.cpp", "generator")?;
    // LLVM warns about many of the subtargets that are tried.
    cmd!(shell, "{generator} {raw} {targets...}").quiet().ignore_stderr().run()?;
    for path in shell.read_dir(&raw)? {
        let arrays = shell.read_binary_file(&path)?;
        let bytes = pack::pack(&arrays);
        ensure!(unpack(&bytes) == Some(arrays), "{} does not survive packing", path.display());
        let name = path.strip_prefix(&raw)?;
        shell.write_file(shell.current_dir().join("static/tables").join(name), bytes)?;
    }
    Ok(())
}
