//! Where things are in the checkout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// A shell whose directory is the root of the checkout.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Builds `lanescope` with one of Cargo's profiles, and returns its path.
pub fn build_cli(shell: &Shell, profile: &str) -> Result<PathBuf> {
    cmd!(shell, "cargo build --package lanescope --profile {profile}").run()?;
    let folder = if profile == "dev" { "debug" } else { profile };
    Ok(target().join(folder).join("lanescope").with_extension(std::env::consts::EXE_EXTENSION))
}

/// Builds a C++ program that links libLLVM, and returns its path.
pub fn build_with_llvm(shell: &Shell, source: &str, name: &str) -> Result<PathBuf> {
    const NEEDS: &str = "this needs LLVM 22: apt-get install llvm-22-dev clang-22";
    let flags = cmd!(shell, "llvm-config-22 --cxxflags --ldflags --libs").read().context(NEEDS)?;
    let (flags, program) = (flags.split_whitespace(), shell.create_dir(target())?.join(name));
    cmd!(shell, "clang++-22 -O1 -Wno-deprecated-declarations {source} {flags...} -o {program}")
        .quiet()
        .run()
        .context(NEEDS)?;
    Ok(program)
}

/// Says what takes the next while.
pub fn announce(what: &str) {
    eprintln!("\n==> {what}");
}
