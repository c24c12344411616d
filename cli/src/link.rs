//! `lanescope link`.

use std::env;
use std::path::{Path, PathBuf};

use lanescope_core::link::{ADDRESS_VARIABLE, Address, HTML_TEMPLATE, Link, MAX_CLICKABLE_LINK_CHARS};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

use crate::compile::{self, Loaded, Request, WholeIr};
use crate::source::Source;
use crate::{Error, Result, lesson, output, site, steps};

#[derive(clap::Args)]
pub struct Args {
    /// MIR, a dump, a lesson, IR, C, C++ or OpenCL; `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    position: Position,
    #[command(flatten)]
    base: Base,
    /// Hold nothing but the function that the link opens on, as with --function
    #[arg(long)]
    only_function: bool,
    /// Hold the whole text, even with --function
    #[arg(long, conflicts_with = "only_function")]
    whole_input: bool,
    /// A few words that the page shows to whoever opens the link
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
    /// Write a file instead: NAME.html opens by itself in a browser, and any other in lanescope
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
    #[command(flatten)]
    site: site::Args,
    #[command(flatten)]
    compile: compile::Args,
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
    /// Where the page is hosted [default: $LANESCOPE_URL, or where `lanescope open` serves it]
    #[arg(long, value_name = "URL")]
    base: Option<String>,
}

const AS_A_FILE: &str = "`lanescope link -o NAME.html` writes a file that opens anywhere";

pub fn main(args: &Args, flags: &Flags) -> Result {
    if let Some(path) = &args.output {
        args.overwrite.guard_all(&args.file, path)?;
    }
    let function = args.position.function.as_deref();
    let only = function.filter(|_| !args.whole_input);
    let request =
        Request { args: &args.compile, given: flags, function: only, whole_ir: WholeIr::IfLlcIsNeeded };
    let file = request.read(&args.file)?;
    let link = match args.position.link_to_lesson(&file, flags)? {
        Some(link) => {
            if let compile::File::Text(source) = &file {
                lesson::check(source, None)?;
            }
            link
        }
        None => {
            let Loaded { source, input, .. } = request.finish(&args.file, file)?;
            source.report(&input, flags)?;
            let mut link = args.position.link(&source, &input)?;
            if args.only_function || only.is_some() {
                link.keep_only(&input, source.choose(&input, link.function.as_deref())?, &Embedded);
            }
            link
        }
    };
    let link = Link { note: args.note.clone(), ..link };
    match &args.output {
        Some(path) if is_html(path) => output::write(path, &html(&link, args)?),
        Some(path) => output::write(path, &link.to_file()),
        None => output::print(&(args.base.url(&link)? + "\n")),
    }
}

fn is_html(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case("html") || found.eq_ignore_ascii_case("htm"))
}

fn html(link: &Link, args: &Args) -> Result<String> {
    let site = args.site.load()?;
    let release = site.keys().find_map(|path| path.strip_suffix(HTML_TEMPLATE)).unwrap_or_default();
    let given = args.base.base.as_deref().map(str::parse).transpose().map_err(Error::Usage)?;
    link.to_html(given.or(public_address()?).as_ref(), |path| match site.get(&format!("{release}{path}")) {
        Some(bytes) => Ok(bytes.to_vec()),
        None => Err(Error::Failed(format!("the site has no {path}; build it again with `cargo xtask dist`"))),
    })
}

/// From the environment, or else from that of the build.
pub fn public_address() -> Result<Option<Address>> {
    let text = env::var(ADDRESS_VARIABLE).ok().or(option_env!("LANESCOPE_URL").map(str::to_owned));
    let address = text.filter(|text| !text.is_empty()).map(|text| text.parse());
    address.transpose().map_err(|cause| Error::Usage(format!("{ADDRESS_VARIABLE}: {cause}")))
}

impl Position {
    /// A link to the first page, if the file is a lesson.
    pub fn link_to_lesson(&self, file: &compile::File, flags: &Flags) -> Result<Option<Link>> {
        let compile::File::Text(source) = file else { return Ok(None) };
        let link = Link::of_lesson(&source.text);
        if link.is_some() && (self.function.is_some() || self.step > 0 || *flags != Flags::default()) {
            let words = "is a lesson, whose pages choose their own flags, function and step";
            return Err(Error::Usage(format!("{} {words}", source.name)));
        }
        Ok(link)
    }

    /// A link to this position in the whole text.
    pub fn link(&self, source: &Source, input: &Input) -> Result<Link> {
        let mut link =
            Link { input: source.text.to_string(), flags: input.flags.to_string(), ..Link::default() };
        let failed = input.failed_function().filter(|_| self.function.is_none());
        if self.function.is_none() && self.step == 0 && failed.is_none() {
            return Ok(link);
        }
        let index = failed.map_or_else(|| source.choose(input, self.function.as_deref()), Ok)?;
        link.function = Some(input.labels().swap_remove(index));
        if self.step > 0 {
            link.step = steps::timeline_with(self.step, input, index)?.name_step(self.step);
        }
        Ok(link)
    }
}

impl Base {
    pub fn url(&self, link: &Link) -> Result<String> {
        let fragment = link.to_fragment().map_err(|error| Error::Failed(format!("{error} {AS_A_FILE}.")))?;
        let url = format!("{}#{fragment}", self.address()?);
        if url.len() > MAX_CLICKABLE_LINK_CHARS {
            let length = url.len();
            output::tell(&format!(
                "warning: at {length} characters this link is too long for a GitHub comment; {AS_A_FILE}"
            ));
        }
        Ok(url)
    }

    fn address(&self) -> Result<String> {
        if let Some(base) = &self.base {
            return Ok(base.split('#').next().unwrap_or_default().to_owned());
        }
        let address = public_address()?.unwrap_or_else(Address::local);
        if address.is_local() {
            output::tell(&format!(
                "note: this link is local, and opens only where `lanescope open` runs; set {ADDRESS_VARIABLE} to a hosted page, or {AS_A_FILE}"
            ));
        }
        Ok(address.to_string())
    }
}
