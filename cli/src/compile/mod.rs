//! Turns any file into a text that lanescope reads, with the user's own `clang` and `llc` where it takes them.
//!
//! With no pass named, source and IR become the log of a whole compile. Otherwise they are compiled up to the
//! first pass that is named.

mod backend;
mod call;
mod clang;
mod llc;
mod log;
mod sources;

use std::path::{Path, PathBuf};

pub use backend::Backend;
use lanescope_core::paste::Form;
use lanescope_core::target::TargetSpec;
use lanescope_core::timeline::{FlagError, Flags, Input};
pub use llc::without_repeats;
use sources::Readable;

use crate::source::{self, Source};
use crate::{Error, Result, output};

const BITCODE_STARTS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

#[derive(clap::Args, Clone, Default)]
#[group(id = "compile-args")]
pub struct Args {
    /// The clang for C, C++ and OpenCL [default: one that matches --llc, else `clang`, else the newest `clang-NN`]
    #[arg(long, value_name = "PROGRAM")]
    pub clang: Option<PathBuf>,
    /// The llc for IR, or in place of clang's back end [default: `llc`, else the newest `llc-NN` that takes the file]
    #[arg(long, value_name = "PROGRAM")]
    pub llc: Option<PathBuf>,
    /// Follow every pass of llc, even where IR would otherwise take fewer
    #[arg(long)]
    pub whole_compile: bool,
    /// Write the whole compile, with its source, to a file that every command and the page read
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// More flags for clang, or with IR for llc
    #[arg(last = true, value_name = "COMPILER_FLAGS")]
    pub more: Vec<String>,
}

/// When IR for which no pass is typed gets the whole compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WholeIr {
    OnlyIfAsked,
    /// Unless a `RUN:` line names passes, or our own pipeline takes the IR.
    IfLlcIsNeeded,
    /// Unless a `RUN:` line names passes.
    ByDefault,
    Always,
}

pub struct Request<'a> {
    pub args: &'a Args,
    pub given: &'a Flags,
    /// The only function that a log needs to hold.
    pub function: Option<&'a str>,
    pub whole_ir: WholeIr,
}

pub struct Loaded {
    pub source: Source,
    /// Its diagnostics have not been shown.
    pub input: Input,
    /// Whether a compiler made the text.
    pub is_compiled: bool,
    /// The one that printed it, if it is a log.
    pub backend: Option<Backend>,
}

pub enum File {
    Text(Source),
    Source(Module),
    Bitcode(Module),
}

/// IR as text, with the back end that compiles it.
pub struct Module {
    /// Of the user's file.
    name: String,
    ir: Source,
    backend: Backend,
    readable: Readable,
}

impl Request<'_> {
    /// Source and IR go through a compiler. Any other text is read as it is.
    pub fn load(&self, path: &Path) -> Result<Loaded> {
        self.finish(path, self.read(path)?)
    }

    /// The first half of `load`.
    pub fn read(&self, path: &Path) -> Result<File> {
        if let Some(saved) = &self.args.save {
            output::check(saved)?;
            output::refuse_same_file(path, saved)?;
        }
        if let Some(language) = clang::language(path, self.args) {
            return clang::module(path, language, self.args, self.given).map(File::Source);
        }
        let (name, bytes) = source::read_bytes(path)?;
        match BITCODE_STARTS.iter().any(|start| bytes.starts_with(start)) {
            true => self.module(path, name, self.given, bytes).map(File::Bitcode),
            false => Ok(File::Text(Source::of_bytes(name, bytes))),
        }
    }

    pub fn finish(&self, path: &Path, file: File) -> Result<Loaded> {
        match file {
            File::Text(source) => self.of_text(path, source),
            File::Source(module) if !self.types_passes()? => self.whole(module),
            File::Source(module) | File::Bitcode(module) => self.of_module(module),
        }
    }

    fn of_text(&self, path: &Path, source: Source) -> Result<Loaded> {
        let input = source.read(self.given)?;
        if input.document.form != Form::Ir {
            if self.args.save.is_some() {
                return Err(Error::Usage(format!(
                    "--save is for source and IR, and {} is neither",
                    source.name
                )));
            }
            return Ok(Loaded { source, input, is_compiled: false, backend: None });
        }
        // The user's text may be a whole letter. What was read of it keeps the line numbers.
        let ir = || input.document.text.as_bytes().to_vec();
        let flags = Flags { target: input.document.target.clone(), ..input.flags.clone() };
        if self.wants_whole_ir(&input)? {
            for unknown in flags.refused.iter().filter(|refusal| refusal.line.is_some()) {
                let flag = &unknown.flag;
                output::tell(&format!(
                    "warning: llc does not get the RUN line's {flag}; add it after -- if it should"
                ));
            }
            return self.whole(self.module(path, source.name, &flags, ir())?);
        }
        let Some((pass, rest)) = late_start(&input) else {
            return Ok(Loaded { source, input, is_compiled: false, backend: None });
        };
        let words = llc::words_for_ir(self.args, &flags.for_compiling());
        let (_, call, mir) = llc::first_to_reach(self.args, &words, ir(), pass)?;
        stopped(&source.name, &call, mir, &rest)
    }

    fn module(&self, path: &Path, name: String, flags: &Flags, ir: Vec<u8>) -> Result<Module> {
        let (backend, ir) = llc::reading(self.args, &llc::words_for_ir(self.args, flags), ir)?;
        let ir = Source::of_bytes(format!("the IR of {name}"), ir.into_bytes());
        Ok(Module { name, ir, backend, readable: Readable::beside(path) })
    }

    fn of_module(&self, module: Module) -> Result<Loaded> {
        let input = module.ir.read(&self.beyond_target())?;
        if self.wants_whole_ir(&input)? {
            return self.whole(module);
        }
        let Some((pass, rest)) = late_start(&input) else {
            return Ok(Loaded { source: module.ir, input, is_compiled: true, backend: None });
        };
        let (call, mir) = module.backend.stop_before(pass)?;
        stopped(&module.name, &call, mir, &rest)
    }

    fn whole(&self, module: Module) -> Result<Loaded> {
        let text = log::of(&module, self.function)?;
        let name = match &self.args.save {
            Some(path) => output::write(path, &text).map(|()| path.display().to_string())?,
            None => format!("the log of {}", module.name),
        };
        let source = Source::of_bytes(name, text.into_bytes());
        let mut input = source.read(&self.beyond_target())?;
        // They are about a text that the user did not write.
        input.document.repairs.clear();
        Ok(Loaded { source, input, is_compiled: true, backend: Some(module.backend) })
    }

    /// The flags for what a compiler has made, which names its own target and has none of the file's `RUN:` lines.
    fn beyond_target(&self) -> Flags {
        let target = TargetSpec { options: self.given.target.options.clone(), ..TargetSpec::default() };
        Flags { target, run_line: None, ..self.given.clone() }
    }

    fn is_whole_asked_for(&self) -> bool {
        self.args.whole_compile || self.args.save.is_some() || self.whole_ir == WholeIr::Always
    }

    /// Fails if the whole compile is asked for too.
    fn types_passes(&self) -> Result<bool> {
        let Flags { tasks, start, stop, .. } = self.given;
        let names_passes = tasks.is_some() || start.is_some() || stop.is_some();
        if names_passes && self.is_whole_asked_for() {
            return Err(Error::Usage("a whole compile runs every pass, so none can be named".to_owned()));
        }
        Ok(names_passes)
    }

    fn wants_whole_ir(&self, input: &Input) -> Result<bool> {
        const PASS_FLAGS: [&str; 5] = ["-run-pass", "-passes", "-start-", "-stop-", "-structurizecfg"];
        let mut words = input.run_line.iter().flat_map(|&at| &input.document.run_lines[at].words);
        let is_open = !words.any(|word| PASS_FLAGS.iter().any(|flag| word.starts_with(flag)));
        let is_default = match self.whole_ir {
            WholeIr::IfLlcIsNeeded => needs_llc(input),
            other => other == WholeIr::ByDefault,
        };
        Ok(!self.types_passes()? && (self.is_whole_asked_for() || (is_open && is_default)))
    }
}

/// The pass up to which `llc` has to take the IR, and the flags for its MIR. `None` if our passes take the IR.
fn late_start(input: &Input) -> Option<(&'static str, Flags)> {
    let is_runnable = input.flags.refused.len() == usize::from(needs_llc(input));
    let first = input.flags.passes().next().filter(|kind| is_runnable && !kind.takes_ir())?;
    // The MIR has no `RUN:` line.
    Some((first.name, Flags { target: input.document.target.clone(), run_line: None, ..input.flags.clone() }))
}

fn needs_llc(input: &Input) -> bool {
    input.flags.refused.iter().any(|refusal| matches!(refusal.cause, FlagError::NeedsLlc { .. }))
}

fn stopped(name: &str, call: &call::Call, mir: Vec<u8>, flags: &Flags) -> Result<Loaded> {
    output::tell(&format!("note: reading the output of `{call}`"));
    let source = Source::of_bytes(format!("the MIR of {name}"), mir);
    let input = source.read(flags)?;
    Ok(Loaded { source, input, is_compiled: true, backend: None })
}
