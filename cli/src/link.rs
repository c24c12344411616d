//! `lanescope link`.

use std::path::PathBuf;

use lanescope_core::link::{FILE_EXTENSION, Link, MAX_COMMENT_LINK_CHARS};
use lanescope_core::timeline::{Flags, Input};

use crate::source::Source;
use crate::{Error, Result, output, steps};

#[derive(clap::Args)]
pub struct Args {
    /// MIR, IR or a dump; `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    position: Position,
    #[command(flatten)]
    base: Base,
    /// Leave out the other functions, and fields that hold their default
    #[arg(long)]
    only_function: bool,
    /// A few words that the page shows to whoever opens the link
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
    /// Write a file with the same content instead, which the page and `lanescope open` take
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct Position {
    /// The function to open on
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The step to open on; 0 is the input
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub step: usize,
}

#[derive(clap::Args)]
pub struct Base {
    /// Where the page is hosted [default: where `lanescope open` serves it]
    #[arg(long, value_name = "URL")]
    base: Option<String>,
}

/// Where `lanescope open` and `cargo xtask serve` listen, if it is free.
pub const LOCAL_PORT: u16 = 8377;

pub fn main(args: &Args, flags: &Flags) -> Result {
    let source = Source::load(&args.file)?;
    let input = source.read(flags)?;
    let mut link = Link { note: args.note.clone(), ..args.position.link(&source, &input)? };
    if args.only_function {
        match input.only(source.choose(&input, args.position.function.as_deref())?) {
            Some(text) => link.input = text,
            None => {
                output::tell("note: only MIR and IR files can be cut down, so the link holds all of this one")
            }
        }
    }
    match &args.output {
        Some(path) => output::write(path, &link.to_file()),
        None => output::print(&(args.base.url(&link)? + "\n")),
    }
}

impl Position {
    /// A link to this position in the whole text.
    pub fn link(&self, source: &Source, input: &Input) -> Result<Link> {
        let mut link =
            Link { input: source.text.to_string(), flags: input.flags.to_string(), ..Link::default() };
        if self.function.is_none() && self.step == 0 {
            return Ok(link);
        }
        let index = source.choose(input, self.function.as_deref())?;
        link.function = Some(input.names()[index].to_owned());
        if self.step > 0 {
            link.step = steps::timeline_with(self.step, input, index)?.name_step(self.step);
        }
        Ok(link)
    }
}

impl Base {
    pub fn url(&self, link: &Link) -> Result<String> {
        let base = self.base.clone().unwrap_or_else(|| format!("http://127.0.0.1:{LOCAL_PORT}/"));
        let as_file = format!("`lanescope link -o NAME.{FILE_EXTENSION}` writes a file instead");
        let fragment = link.to_fragment().map_err(|error| Error::Failed(format!("{error} {as_file}.")))?;
        let url = format!("{}#{fragment}", base.split('#').next().unwrap_or_default());
        if url.len() > MAX_COMMENT_LINK_CHARS {
            let length = url.len();
            output::tell(&format!(
                "warning: at {length} characters this link is too long for a GitHub comment; --only-function shortens it, and {as_file}"
            ));
        }
        Ok(url)
    }
}
