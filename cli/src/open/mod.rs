//! `lanescope open`.

mod server;

use std::path::{Path, PathBuf};

use lanescope_core::link::{FILE_EXTENSION, Link};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::Flags;

use crate::compile::{self, Loaded, Request, WholeIr};
use crate::link::{Position, public_address};
use crate::{Error, Result, output, site};

#[derive(clap::Args)]
pub struct Args {
    /// MIR, a dump, a saved link, a lesson, IR, C, C++ or OpenCL; `-` for standard input
    file: Option<PathBuf>,
    #[command(flatten)]
    position: Position,
    /// The port, on loopback [default: 8377, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    site: site::Args,
    #[command(flatten)]
    compile: compile::Args,
}

pub fn main(args: &Args, flags: &Flags) -> Result {
    let mut site = args.site.load()?;
    if let Some((address, page)) = public_address()?.zip(site.get_mut("index.html")) {
        *page = address.written_into(&String::from_utf8_lossy(page)).into_bytes().into();
    }
    let mut fragment = String::new();
    if let Some(path) = &args.file {
        // A URL cannot hold a large file. Other users of this machine cannot guess this name.
        let token = token()?;
        site.insert(
            format!("{token}.{FILE_EXTENSION}"),
            link_to(path, args, flags)?.to_file().into_bytes().into(),
        );
        fragment = format!("#open={token}");
    }
    let server = server::Server::listen(args.port)?;
    let url = format!("http://127.0.0.1:{}/{fragment}", server.port());
    output::print(&format!("{url}\n"))?;
    if !args.no_browser && open::that_detached(&url).is_err() {
        output::tell("note: no browser could be started; open the address above");
    }
    output::tell("Serving until Ctrl-C.");
    server.serve(site);
    Ok(())
}

/// Errors in the text stop nothing: the page shows them in place.
fn link_to(path: &Path, args: &Args, flags: &Flags) -> Result<Link> {
    let function = args.position.function.as_deref();
    let request = Request { args: &args.compile, given: flags, function, whole_ir: WholeIr::ByDefault };
    let file = request.read(path)?;
    if let Some(link) = args.position.link_to_lesson(&file, flags)? {
        return Ok(link);
    }
    if let compile::File::Text(source) = &file
        && let Some(link) = Link::in_text(&source.text, &Embedded)
    {
        return link.map_err(|error| Error::Failed(format!("{}: {error}", source.name)));
    }
    let Loaded { source, input, .. } = request.finish(path, file)?;
    args.position.link(&source, &input)
}

fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::Failed(format!("cannot get random bytes: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
