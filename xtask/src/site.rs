//! Builds, serves and weighs the site, and builds the binary that embeds it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::project::{self, announce};
use crate::tools;

/// For the page, the worker, the editor, the lessons and the AMDGPU tables, gzipped. It only falls.
const FIRST_LOAD_BUDGET: usize = 1_000_000;

#[derive(clap::Args)]
pub struct ServeOptions {
    /// The port, on loopback. `lanescope link` assumes the default
    #[arg(long, default_value_t = 8377)]
    port: u16,
    /// Rebuild quickly after an edit, and run slowly
    #[arg(long)]
    debug: bool,
    /// Open no browser
    #[arg(long)]
    no_browser: bool,
}

#[derive(clap::Args)]
pub struct DistOptions {
    /// Build no binary
    #[arg(long)]
    site_only: bool,
}

pub fn serve(shell: &Shell, options: &ServeOptions) -> Result<()> {
    tools::install(shell)?;
    let (trunk, port) = (tools::find(shell, "trunk")?, options.port.to_string());
    let (release, open) =
        ((!options.debug).then_some("--release"), (!options.no_browser).then_some("--open"));
    announce(&format!("Building the page, to serve it at http://127.0.0.1:{port}/"));
    Ok(cmd!(shell, "{trunk} serve --address 127.0.0.1 --port {port} {release...} {open...}").run()?)
}

/// Builds `dist/`.
pub fn build(shell: &Shell) -> Result<PathBuf> {
    tools::install(shell)?;
    announce("Building the site");
    let trunk = tools::find(shell, "trunk")?;
    cmd!(shell, "{trunk} build --release").run()?;
    Ok(project::root().join("dist"))
}

pub fn dist(shell: &Shell, options: &DistOptions) -> Result<()> {
    let site = build(shell)?;
    if options.site_only {
        return Ok(());
    }
    check_budget(&site)?;
    announce("Building the binary");
    let binary = {
        let _site = shell.push_env("LANESCOPE_SITE", &site);
        project::build_cli(shell, "release")?
    };
    // A later `cargo build --release` replaces the original with one that has no site.
    let folder = shell.create_dir(project::target().join("dist"))?;
    shell.copy_file(&binary, &folder)?;
    announce(&format!("The site is in {}, and the binary in {}", site.display(), folder.display()));
    Ok(())
}

fn check_budget(site: &Path) -> Result<()> {
    let mut files = first_load(site)?;
    files.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    for (path, bytes) in files.iter().take(6) {
        eprintln!("{bytes:>9}  {}", path.strip_prefix(site)?.display());
    }
    let total: usize = files.iter().map(|(_, bytes)| bytes).sum();
    eprintln!("{total:>9}  bytes gzipped in the first load, of {FIRST_LOAD_BUDGET} allowed");
    ensure!(total < FIRST_LOAD_BUDGET, "the first load is over its budget");
    Ok(())
}

/// Every file but those that are fetched on demand, with its size at gzip's default level.
fn first_load(folder: &Path) -> Result<Vec<(PathBuf, usize)>> {
    const GZIP_FRAME_BYTES: usize = 18;
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(first_load(&path)?);
        } else if !is_on_demand(&path) {
            let packed = miniz_oxide::deflate::compress_to_vec(&std::fs::read(&path)?, 6);
            files.push((path, packed.len() + GZIP_FRAME_BYTES));
        }
    }
    Ok(files)
}

/// The tables of other targets, and the later parts of the engine.
fn is_on_demand(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("part-") || name.ends_with(".bin") && name != "amdgcn.bin"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_counts_all_but_what_is_fetched_on_demand() {
        let shell = Shell::new().unwrap();
        let site = shell.create_temp_dir().unwrap();
        let mut state = 1u64;
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 56) as u8
        });
        let noise: Vec<u8> = noise.take(FIRST_LOAD_BUDGET / 2).collect();
        for name in ["release/worker.wasm", "release/part-1.wasm", "release/tables/x86.bin"] {
            shell.write_file(site.path().join(name), &noise).unwrap();
        }
        assert!(check_budget(site.path()).is_ok());
        shell.write_file(site.path().join("release/tables/amdgcn.bin"), &noise).unwrap();
        assert!(check_budget(site.path()).is_err());
    }
}
