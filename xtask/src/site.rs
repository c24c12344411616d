//! Builds, serves and weighs the site, and builds the binary that embeds it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::project::{self, announce};
use crate::tools;

/// For all that a first visit through a link fetches, gzipped.
const FIRST_VISIT_BUDGET: usize = 2_260_000;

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
    compile_and_install(shell, if options.debug { "dev" } else { "web" })?;
    let (trunk, port) = (tools::find(shell, "trunk")?, options.port.to_string());
    let (release, open) =
        ((!options.debug).then_some("--release"), (!options.no_browser).then_some("--open"));
    announce(&format!("Assembling the page, to serve it at http://127.0.0.1:{port}/"));
    Ok(cmd!(shell, "{trunk} serve --address 127.0.0.1 --port {port} {release...} {open...}").run()?)
}

/// Trunk would compile the page and then the worker, each ending on one core. Here both are compiled at
/// once, while the tools are installed, and Trunk finds them done.
fn compile_and_install(shell: &Shell, profile: &str) -> Result<()> {
    tools::install_wasm_target(shell)?;
    let target = tools::WASM;
    std::thread::scope(|scope| {
        let installing = scope.spawn(|| tools::install(&project::shell()?));
        announce("Compiling the page and its engine; the first time takes about three minutes on two cores");
        cmd!(shell, "cargo build --package lanescope-web --bins --target {target} --profile {profile}")
            .run()?;
        installing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    tools::put_on_path(shell)
}

/// Builds `dist/`.
pub fn build(shell: &Shell) -> Result<PathBuf> {
    compile_and_install(shell, "web")?;
    announce("Assembling the site");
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
    let files = first_visit(site)?;
    for (path, bytes) in files.iter().take(6) {
        eprintln!("{bytes:>9}  {}", path.strip_prefix(site)?.display());
    }
    let total: usize = files.iter().map(|(_, bytes)| bytes).sum();
    eprintln!("{total:>9}  bytes gzipped in a first visit, of {FIRST_VISIT_BUDGET} allowed");
    ensure!(total < FIRST_VISIT_BUDGET, "a first visit is over its budget");
    Ok(())
}

/// Largest first. The service worker fetches every file but the tables, and a link needs those of one target.
fn first_visit(site: &Path) -> Result<Vec<(PathBuf, usize)>> {
    let (tables, mut files): (Vec<_>, Vec<_>) = gzipped_sizes(site)?
        .into_iter()
        .partition(|(path, _)| path.parent().is_some_and(|folder| folder.ends_with("tables")));
    files.extend(tables.into_iter().max_by_key(|&(_, bytes)| bytes));
    files.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    Ok(files)
}

/// Every file below `folder`, with its size at gzip's default level.
fn gzipped_sizes(folder: &Path) -> Result<Vec<(PathBuf, usize)>> {
    const GZIP_FRAME_BYTES: usize = 18;
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(gzipped_sizes(&path)?);
        } else {
            let packed = miniz_oxide::deflate::compress_to_vec(&std::fs::read(&path)?, 6);
            files.push((path, packed.len() + GZIP_FRAME_BYTES));
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_counts_every_file_but_the_tables_of_only_one_target() {
        let shell = Shell::new().unwrap();
        let site = shell.create_temp_dir().unwrap();
        let mut state = 1u64;
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 56) as u8
        });
        let noise: Vec<u8> = noise.take(FIRST_VISIT_BUDGET / 3).collect();
        for name in ["release/worker.wasm", "release/tables/arm.bin", "release/tables/x86.bin"] {
            shell.write_file(site.path().join(name), &noise).unwrap();
        }
        assert!(check_budget(site.path()).is_ok());
        shell.write_file(site.path().join("release/lessons/1.txt"), &noise).unwrap();
        assert!(check_budget(site.path()).is_err());
    }
}
