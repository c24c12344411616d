//! Decides which site `lanescope open` serves.
//!
//! Building the site takes minutes and needs Node, so an ordinary build embeds none and serves the
//! checkout's `dist/`. `cargo xtask dist` names a site to embed in `LANESCOPE_SITE`. Under
//! `cargo install --git`, the binary outlives its checkout, so the site is built here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=LANESCOPE_SITE");
    println!("cargo::rustc-check-cfg=cfg(embeds_site)");
    let checkout = path_in("CARGO_MANIFEST_DIR").join("..");
    // Cargo leaves this mark in the checkouts that it makes.
    let is_installing = checkout.join(".cargo-ok").exists();
    let site = match env::var_os("LANESCOPE_SITE") {
        Some(site) if site.is_empty() => return Ok(()),
        Some(site) => checkout.join(site),
        None if is_installing => build_site(&checkout)?,
        None => return Ok(()),
    };
    println!("cargo::rerun-if-changed={}", site.display());
    println!("cargo::rustc-env=EMBEDDED_SITE={}", site.display());
    println!("cargo::rustc-cfg=embeds_site");
    Ok(())
}

fn path_in(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_default().into()
}

/// Works on a copy, since Cargo's checkout must stay as it is.
fn build_site(checkout: &Path) -> io::Result<PathBuf> {
    let copy = path_in("OUT_DIR").join("checkout");
    copy_tree(checkout, &copy)?;
    let built = Command::new(path_in("CARGO"))
        .args(["xtask", "dist", "--site-only"])
        .current_dir(&copy)
        .env("CARGO_TARGET_DIR", copy.join("target"))
        // These are meant for the native binary.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .stdout(io::stderr())
        .status()?;
    if !built.success() {
        eprintln!(
            "The page could not be built; see above. To install without it, set LANESCOPE_SITE to nothing."
        );
        return Err(io::Error::other("the page could not be built"));
    }
    Ok(copy.join("dist"))
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        match from.join(&name) {
            _ if name == ".git" || name == ".cargo-ok" => {}
            folder if folder.is_dir() => copy_tree(&folder, &to.join(name))?,
            file => drop(fs::copy(file, to.join(name))?),
        }
    }
    Ok(())
}
