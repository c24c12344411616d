//! Takes the folder in which Trunk has staged the site, and cuts the engine into parts.
//!
//! `worker_bg.wasm` keeps what it takes to step through the coalescer. What `parts.txt` names goes to
//! `part-N.wasm`, and leaves a stub that has the worker load that file. So the list decides what is
//! downloaded when, and never what the engine does.

mod cut;
mod plan;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walrus::{Module, ModuleConfig};

use plan::Plan;

fn main() -> Result<()> {
    let site = PathBuf::from(std::env::args_os().nth(1).context("name the site's folder")?);
    let (page, worker) = (site.join("page_bg.wasm"), site.join("worker_bg.wasm"));
    read(&page)?.emit_wasm_file(&page)?;

    let mut first = read(&worker)?;
    let plan = Plan::new(&first, include_str!("../parts.txt"))?;
    for part in 0..plan.part_count {
        let mut later = read(&worker)?;
        cut::later(&mut later, &plan, part)?;
        cut::share(&mut first, &later);
        later.emit_wasm_file(site.join(format!("part-{part}.wasm")))?;
    }
    cut::first(&mut first, &plan)?;
    first.emit_wasm_file(&worker)
}

/// It will be written without names, and with alike functions side by side, where gzip finds them.
fn read(path: &Path) -> Result<Module> {
    let mut config = ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    config.function_order(|module, all| all.sort_by_key(|it| &module.funcs.get(it.id()).name));
    config.parse_file(path)
}
