//! Every test: the engine's and the command line's, the scripts' types, and the page's in a browser.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::project::{self, announce};
use crate::{site, tools};

const CHROMIUM_NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

pub fn run(shell: &Shell) -> Result<()> {
    if let Err(missing) = chromium(shell) {
        announce(&format!("The other tests run first, but {missing}"));
    }
    announce("Testing the engine and the command line");
    cmd!(shell, "cargo test --workspace --exclude lanescope-web").run()?;
    let site = site::build(shell)?;
    let npm = tools::find(shell, "npm")?;
    announce("Checking the scripts' types");
    cmd!(shell, "{npm} run typecheck").run()?;
    cmd!(shell, "{npm} exec -- tsc -p xtask/bench").run()?;
    announce("Testing the page");
    shell.set_var("CHROMIUM", chromium(shell)?);
    shell.set_var("LANESCOPE", project::build_cli(shell, "dev")?);
    cmd!(shell, "{npm} test").env("LANESCOPE_SITE", site).run()?;
    announce("All tests passed");
    Ok(())
}

pub fn chromium(shell: &Shell) -> Result<PathBuf> {
    let chosen = shell.var("CHROMIUM").ok();
    chosen
        .as_deref()
        .into_iter()
        .chain(CHROMIUM_NAMES)
        .find_map(|name| tools::find(shell, name).ok())
        .context(
            "the browser tests need Chromium or Chrome: install one (on Debian, `apt-get install chromium`), \
         or set CHROMIUM to its path",
        )
}
