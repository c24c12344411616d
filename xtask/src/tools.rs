//! Installs what the site's build needs and the machine lacks, without root, into `.tools`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::prebuilt::Package;
use crate::project::{announce, root};

pub const WASM: &str = "wasm32-unknown-unknown";

/// A program that is fetched ready-made where it can be, and else built from crates.io.
struct Tool {
    program: &'static str,
    package: &'static str,
    version: &'static str,
    /// Packages that do the program's real work, and are optimised all the same.
    hot: &'static [&'static str],
    prebuilt: &'static [Package],
}

const TOOLS: [Tool; 2] = [
    Tool {
        program: "trunk",
        package: "trunk",
        version: "0.21.14",
        hot: &[],
        prebuilt: &[Package {
            platform: ("linux", "x86_64"),
            url: "https://conda.anaconda.org/conda-forge/linux-64/trunk-0.21.14-hb23c6cf_0.conda",
            sha256: "557ed80a05771df522f6b5aac9e5cc36c9d1f420508f4dc57a3a8783b8cd2787",
        }],
    },
    // The version must be that of the crate in web/Cargo.toml.
    Tool {
        program: "wasm-bindgen",
        package: "wasm-bindgen-cli",
        version: "0.2.132",
        hot: &["walrus", "wasmparser"],
        prebuilt: &[],
    },
];

pub fn put_on_path(shell: &Shell) -> Result<()> {
    let path = shell.var_os("PATH").unwrap_or_default();
    let own = [root().join(".tools/bin"), root().join("node_modules/.bin")];
    shell.set_var("PATH", env::join_paths(own.into_iter().chain(env::split_paths(&path)))?);
    Ok(())
}

/// Afterwards, every tool is on the `PATH` of `shell`.
pub fn install(shell: &Shell) -> Result<()> {
    put_on_path(shell)?;
    install_node_packages(shell)?;
    TOOLS.iter().filter(|tool| !tool.is_installed(shell)).try_for_each(|tool| tool.install(shell))
}

/// The full path of a program on the `PATH` of `shell`. On Windows, `npm` is `npm.cmd`.
pub fn find(shell: &Shell, program: &str) -> Result<PathBuf> {
    which::which_in(program, shell.var_os("PATH"), root())
        .with_context(|| format!("`{program}` is not on PATH"))
}

fn install_node_packages(shell: &Shell) -> Result<()> {
    let lock = shell.read_file("package-lock.json")?;
    let installed = "node_modules/.installed-lock.json";
    if shell.read_file(installed).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    let npm = find(shell, "npm").context("install Node.js 20 or later")?;
    announce("Installing the npm packages");
    cmd!(shell, "{npm} ci --no-audit --no-fund").run()?;
    Ok(shell.write_file(installed, lock)?)
}

pub fn install_wasm_target(shell: &Shell) -> Result<()> {
    if Path::new(&cmd!(shell, "rustc --print target-libdir --target {WASM}").read()?).exists() {
        return Ok(());
    }
    announce("Installing Rust's WebAssembly target");
    cmd!(shell, "rustup target add {WASM}").run().with_context(|| format!("install Rust's `{WASM}` target"))
}

impl Tool {
    fn is_installed(&self, shell: &Shell) -> bool {
        find(shell, self.program).is_ok_and(|program| {
            let version = cmd!(shell, "{program} --version").ignore_stderr().read().unwrap_or_default();
            version.split_whitespace().any(|word| word == self.version)
        })
    }

    fn install(&self, shell: &Shell) -> Result<()> {
        let platform = (env::consts::OS, env::consts::ARCH);
        if let Some(package) = self.prebuilt.iter().find(|package| package.platform == platform) {
            announce(&format!("Fetching {} {} into .tools", self.program, self.version));
            match package.install(shell, self.program, &root().join(".tools")) {
                Ok(()) if self.is_installed(shell) => return Ok(()),
                Ok(()) => eprintln!("It does not run on this system."),
                Err(error) => eprintln!("{error:#}"),
            }
        }
        self.build(shell)
    }

    /// Unoptimised, which is several times quicker.
    fn build(&self, shell: &Shell) -> Result<()> {
        let Tool { program, package, version, hot, .. } = *self;
        announce(&format!("Building {program} {version} into .tools, once"));
        let settings = hot.iter().map(|hot| format!("--config=profile.dev.package.{hot}.opt-level=1"));
        // A build that is interrupted goes on from here.
        let scratch = root().join(".tools/build");
        cmd!(
            shell,
            "cargo install {package}@{version} --bin {program} --locked --debug --no-default-features"
        )
        .args([
            "--force",
            // The page's build has the terminal's progress bar.
            "--config=term.progress.when='never'",
            "--root",
            ".tools",
            "--config=profile.dev.debug=false",
            "--config=profile.dev.incremental=false",
        ])
        .args(settings)
        .env("CARGO_TARGET_DIR", &scratch)
        .run()?;
        ensure!(self.is_installed(shell), "{program} was built, but does not run");
        Ok(shell.remove_path(scratch)?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wasm_bindgen_has_the_version_of_its_crate() {
        let locked = format!("name = \"wasm-bindgen\"\nversion = \"{}\"", super::TOOLS[1].version);
        assert!(include_str!("../../Cargo.lock").replace('\r', "").contains(&locked));
    }
}
