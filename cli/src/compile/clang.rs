//! Takes C, C++ or OpenCL through the user's `clang`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::timeline::Flags;
use tempfile::NamedTempFile;

use super::backend::Backend;
use super::call::{self, Call, Ended};
use super::sources::Readable;
use super::{Args, Module, llc};
use crate::source::Source;
use crate::{Error, Result, output};

/// Clang's name for each language, and its extensions.
const LANGUAGES: [(&str, &[&str]); 6] = [
    ("c", &["c", "i"]),
    ("c++", &["cc", "cpp", "cxx", "c++", "C", "ii"]),
    ("cl", &["cl"]),
    ("clcpp", &["clcpp"]),
    ("hip", &["hip"]),
    ("cuda", &["cu"]),
];
/// Targets for which `clang` takes the processor from `-march`.
const PROCESSOR_IS_ARCHITECTURE: [&str; 6] = ["x86", "i386", "i686", "s390x", "systemz", "mips"];
/// What our own pipeline compiles a kernel for, unless the user says.
const PIPELINE_TARGET: [&str; 3] = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"];
/// Options of `clang -cc1` that shape the code and are not in the IR, each with `llc`'s spelling. One that ends
/// in `=` takes the next word.
const CARRIED_OVER: [(&str, &str); 15] = [
    ("-O0", "-O0"),
    ("-O1", "-O1"),
    ("-Og", "-O1"),
    ("-O3", "-O3"),
    ("-Ofast", "-O3"),
    ("-mrelocation-model", "-relocation-model="),
    ("-target-cpu", "-mcpu="),
    ("-target-feature", "-mattr="),
    ("-target-abi", "-target-abi="),
    ("-mfloat-abi", "-float-abi="),
    ("-ffp-contract=fast", "-fp-contract=fast"),
    ("-ffunction-sections", "-function-sections"),
    ("-fdata-sections", "-data-sections"),
    ("-faddrsig", "-addrsig"),
    ("-femulated-tls", "-emulated-tls"),
];

/// By `-x` after `--`, or else by the extension. `None` for a file that is not for `clang`.
pub fn language(path: &Path, args: &Args) -> Option<&'static str> {
    let named = |name: &str| {
        let mut words = args.more.iter().zip(args.more.iter().skip(1));
        words.any(|(flag, value)| flag == "-x" && value == name) || args.more.contains(&format!("-x{name}"))
    };
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or("");
    let by_extension = || LANGUAGES.iter().find(|(_, extensions)| extensions.contains(&extension));
    Some(LANGUAGES.iter().find(|(name, _)| named(name)).or_else(by_extension)?.0)
}

/// Runs the front end and the optimiser. The back end is `clang`'s own unless `--llc` names another.
pub fn module(path: &Path, language: &'static str, args: &Args, given: &Flags) -> Result<Module> {
    let source = Source::load(path)?;
    let cannot = |error| Error::Failed(format!("cannot make a temporary file: {error}"));
    let dependencies = NamedTempFile::new().map_err(cannot)?;
    let mut call = Call { program: program(args)?, ..Call::default() };
    call.words = words(&call.program, args, given)?;
    let names_target = call.words.iter().any(|word| word == "-target" || word.starts_with("--target="));
    if given.passes().next().is_some_and(|first| first.takes_ir()) {
        // Our passes show the IR, and the wavefront takes its arguments by name.
        call.words.insert(0, "-fno-discard-value-names".to_owned());
        if language == "cl" && !names_target {
            call.words.splice(..0, PIPELINE_TARGET.map(str::to_owned));
        }
    } else if language == "cl" && !names_target {
        output::tell(
            "note: with no target, clang compiles a kernel for this machine. For a GPU add \
             `-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900`, or to watch its threads `-passes=pipeline`",
        );
    }
    call.bookkeeping = ["-fno-crash-diagnostics", "-MD", "-MF"].map(str::to_owned).to_vec();
    call.bookkeeping.push(dependencies.path().to_string_lossy().into_owned());
    call.file = as_operand(path)?;
    let is_piped = output::is_standard_stream(path);
    if is_piped {
        call.stdin = Arc::new(source.text.as_bytes().to_vec());
    }

    let ir = emit_ir(&mut call, args.llc.is_some())?;
    let rule = fs::read(dependencies.path()).unwrap_or_default();
    let read = prerequisites(&String::from_utf8_lossy(&rule)).into_iter().chain([path.to_owned()]);
    let readable = Readable::Files {
        paths: read.filter_map(|path| path.canonicalize().ok()).collect(),
        stdin: is_piped.then(|| source.text.clone()),
    };
    let (backend, ir) = if args.llc.is_some() {
        llc::reading(args, &words_for_llc(&call)?, ir).map_err(|error| with_versions(error, &call, args))?
    } else {
        // Warnings have been shown, and a second file of dependencies is of no use.
        call.bookkeeping = ["-fno-crash-diagnostics", "-w"].map(str::to_owned).to_vec();
        (Backend::Clang { call, language }, String::from_utf8_lossy(&ir).into_owned())
    };
    let ir = Source::of_bytes(format!("the IR of {}", source.name), ir.into_bytes());
    Ok(Module { name: source.name, ir, backend, readable })
}

fn emit_ir(call: &mut Call, is_for_llc: bool) -> Result<Vec<u8>> {
    // The back end breaks some ties by the order of a value's uses.
    let order = ["-Xclang", "-emit-llvm-uselists"].into_iter().filter(|_| is_for_llc);
    let emitting = call.with(["-emit-llvm"].into_iter().chain(order));
    let ended = emitting.run()?;
    let messages = ended.messages();
    if !ended.status.success() {
        if !messages.contains("'-nogpulib'") || call.words.iter().any(|word| word == "-nogpulib") {
            return Err(Error::Failed(emitting.complaint(&ended)));
        }
        output::tell("note: clang finds no device library, and so gets -nogpulib");
        call.words.push("-nogpulib".to_owned());
        return emit_ir(call, is_for_llc);
    }
    output::tell(&format!("note: ran `{emitting}`"));
    if !messages.is_empty() {
        output::tell(&messages);
    }
    Ok(ended.output)
}

/// An `llc` reads the IR of its own release, so the `clang` beside it or of its version comes first.
fn program(args: &Args) -> Result<PathBuf> {
    let matching = |llc: &PathBuf| {
        let beside = call::locate(llc).map(|llc| llc.with_file_name("clang"));
        let numbered = || call::version(llc).map(|version| format!("clang-{version}").into());
        let is_there = |path: &PathBuf| call::locate(path).is_some();
        beside.filter(is_there).or_else(|| numbered().filter(is_there))
    };
    let found = args.clang.clone().or_else(|| args.llc.as_ref().and_then(matching));
    found
        .or_else(|| call::installed("clang").next())
        .ok_or_else(|| Error::Failed("there is no clang on PATH: name one with --clang".to_owned()))
}

fn with_versions(error: Error, clang: &Call, args: &Args) -> Error {
    match (error, call::version(&clang.program), args.llc.as_deref().and_then(call::version)) {
        (Error::Failed(message), Some(clang), Some(llc)) if llc < clang => Error::Failed(format!(
            "{message}\nllc {llc} cannot read the IR of clang {clang}: install clang-{llc}, or name it with --clang"
        )),
        (error, ..) => error,
    }
}

/// The defaults, the flags that describe the run, and the words after `--`, of which later ones win.
fn words(program: &Path, args: &Args, given: &Flags) -> Result<Vec<String>> {
    let (mut for_llvm, mut more) = (llc::words(given), Vec::new());
    let mut typed = args.more.iter().cloned();
    while let Some(word) = typed.next() {
        match word.as_str() {
            // What a build's own command would write.
            "-c" | "-MD" | "-MMD" | "-MP" => {}
            "-o" | "-MF" | "-MT" => drop(typed.next()),
            "-mllvm" | "-Xclang" => more.extend([word].into_iter().chain(typed.next())),
            _ if is_llc_flag(&word) => for_llvm.push(word),
            _ => more.push(word),
        }
    }
    let mut words = Vec::new();
    for word in &for_llvm {
        match word.trim_start_matches('-').split_once('=') {
            Some(("mtriple", triple)) => words.insert(0, format!("--target={triple}")),
            Some(("mcpu", _)) => {}
            Some(("mattr", features)) => {
                let each = features.split(',').filter(|feature| !feature.is_empty());
                let signed = each
                    .map(|name| if name.starts_with(['+', '-']) { name.into() } else { format!("+{name}") });
                words.extend(
                    signed.flat_map(|name| {
                        ["-Xclang".into(), "-target-feature".into(), "-Xclang".into(), name]
                    }),
                );
            }
            _ if word.starts_with("-O") => words.push(word.clone()),
            _ => words.extend(["-mllvm".to_owned(), word.clone()]),
        }
    }
    words.extend(more);
    if let Some(processor) = for_llvm.iter().find_map(|word| word.strip_prefix("-mcpu=")) {
        let asking =
            Call { program: program.into(), words: words.clone(), file: "-".into(), ..Call::default() };
        let Ended { output: triple, .. } = asking.with(["-dumpmachine"]).run()?;
        let is_architecture =
            PROCESSOR_IS_ARCHITECTURE.iter().any(|name| triple.starts_with(name.as_bytes()));
        words.insert(0, format!("-m{}={processor}", if is_architecture { "arch" } else { "cpu" }));
    }
    let level = (!words.iter().any(|word| word.starts_with("-O"))).then_some("-O2");
    let defaults = level.into_iter().chain(["-gline-tables-only", "-S"]);
    Ok(defaults.map(str::to_owned).chain(words).collect())
}

/// Whether lanescope knows `word` from `llc`, and `clang` has no flag of that name. `clang` would take
/// `-enable-misched=false` for the linker's `-e`.
fn is_llc_flag(word: &str) -> bool {
    let is_shared = ["-O", "-march", "-mcpu"].iter().any(|start| word.starts_with(start));
    !is_shared && Flags::extract(vec![word.to_owned()]).is_ok_and(|(flags, _)| flags != Flags::default())
}

/// `clang` has no `--`, and reads `@NAME` as a file of flags even where it passes on only a path's last part.
fn as_operand(path: &Path) -> Result<String> {
    let word = path.to_string_lossy();
    if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('@')) {
        return Err(Error::Usage(format!(
            "clang would read {word} as a file of flags; give it another name"
        )));
    }
    Ok(if word.len() > 1 && word.starts_with(['-', '@']) { format!("./{word}") } else { word.into_owned() })
}

/// The files of the rule that `-MD` writes.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let list = rule.split_once(": ").map_or("", |(_, list)| list);
    let list = list.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    list.split_whitespace().map(|name| name.replace('\0', " ").into()).collect()
}

/// The options with which `llc` does what `clang`'s own back end would.
fn words_for_llc(clang: &Call) -> Result<Vec<String>> {
    let commands = clang.with(["-###"]).run()?.messages();
    let command = commands.lines().find(|line| line.contains("\"-cc1\"")).and_then(shlex::split);
    let (mut options, mut words) = (command.unwrap_or_default().into_iter(), Vec::new());
    while let Some(option) = options.next() {
        match CARRIED_OVER.iter().find(|(name, _)| *name == option) {
            Some((_, flag)) if flag.ends_with('=') => {
                words.extend(options.next().map(|value| format!("{flag}{value}")))
            }
            Some((_, flag)) => words.push((*flag).to_owned()),
            None if option == "-mllvm" => words.extend(options.next()),
            None => {}
        }
    }
    let features: Vec<_> = words.iter().filter_map(|word| word.strip_prefix("-mattr=")).collect();
    let features = (!features.is_empty()).then(|| format!("-mattr={}", features.join(",")));
    words.retain(|word| !word.starts_with("-mattr="));
    words.extend(features);
    Ok(words)
}
