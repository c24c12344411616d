//! Finds the user's `llc`, and gives it IR.

use std::sync::Arc;

use lanescope_core::bug::Bugs;
use lanescope_core::target::UNKNOWN_PROCESSOR;
use lanescope_core::timeline::Flags;

use super::Args;
use super::backend::Backend;
use super::call::{self, Call};
use crate::{Error, Result, output};

/// Every target's pipeline begins with this pass, or has it among its first few.
const FIRST_PASS: &str = "pre-isel-intrinsic-lowering";

/// What `llc` has of `flags`, for a compile from start to end. A flag that lanescope does not know is not among
/// them, since a file's `RUN:` line could then load a plugin.
pub fn words(flags: &Flags) -> Vec<String> {
    let Flags { target, settings, others, .. } = flags.clone();
    let mut known = Flags { target, settings, others, ..Flags::default() };
    known.settings.bugs = Bugs::default();
    known.settings.options.retain(|name, _| !["vgprs", "sgprs", "split"].contains(&name.as_str()));
    if known.target.cpu == UNKNOWN_PROCESSOR {
        known.target.cpu.clear();
    }
    known.words()
}

/// `flags`, and then the words after `--`. For `llc` an option needs no `-mllvm`.
pub fn words_for_ir(args: &Args, flags: &Flags) -> Vec<String> {
    let more = args.more.iter().filter(|word| *word != "-mllvm");
    let more: Vec<_> = more.map(|word| word.replacen("--target=", "-mtriple=", 1)).collect();
    without_repeats(words(flags), more)
}

/// `words` without the flags that `more` has too, and then `more`. `llc` refuses some flags a second time.
pub fn without_repeats(mut words: Vec<String>, more: Vec<String>) -> Vec<String> {
    let name = |word: &str| {
        let flag = word.trim_start_matches('-').split('=').next().unwrap_or("");
        if flag.starts_with('O') { "O" } else { flag }.to_owned()
    };
    words.retain(|word| name(word) == "mattr" || more.iter().all(|later| name(later) != name(word)));
    words.extend(more);
    words
}

/// The first `llc` that takes `ir` up to `pass`, the call that did, and the MIR. A system's `llc` is often too
/// old for the IR, with a newer one beside it. A crash is the user's to see.
pub fn first_to_reach(
    args: &Args,
    words: &[String],
    ir: Vec<u8>,
    pass: &str,
) -> Result<(Backend, Call, Vec<u8>)> {
    let programs = args.llc.clone().map_or_else(|| call::installed("llc").collect(), |chosen| vec![chosen]);
    let (stdin, mut complaints) = (Arc::new(ir), Vec::new());
    for program in programs {
        let is_unversioned = args.llc.is_none() && program.as_os_str() == "llc";
        let older = is_unversioned.then(|| call::version(&program)).flatten().filter(|&version| version < 22);
        let (words, file, stdin) = (words.to_vec(), "-".to_owned(), stdin.clone());
        let backend = Backend::Llc(Call { program, words, file, stdin, ..Call::default() });
        let (call, ended) = backend.try_stopping_before(pass)?;
        if ended.status.success() {
            if let Some(version) = older {
                output::tell(&format!("note: the `llc` on PATH is LLVM {version}; --llc names another"));
            }
            return Ok((backend, call, ended.output));
        }
        complaints.push(call.complaint(&ended));
        if ended.status.code() != Some(1) {
            break;
        }
    }
    if complaints.is_empty() {
        let advice =
            "name one with --llc, or follow the IR through lanescope's own passes with -passes=pipeline";
        complaints.push(format!("there is no llc on PATH to take this IR to machine code: {advice}"));
    }
    Err(Error::Failed(complaints.join("\n")))
}

/// The `llc` for `ir`, which may be bitcode, and the module as that reads it: as text, with the triple,
/// processor and features of the flags.
pub fn reading(args: &Args, words: &[String], ir: Vec<u8>) -> Result<(Backend, String)> {
    // `llc` takes only one stop.
    let early: Vec<_> = words.iter().filter(|word| !word.contains("-stop-")).cloned().collect();
    let (backend, _, mir) = first_to_reach(args, &early, ir, FIRST_PASS)?;
    let mir = String::from_utf8_lossy(&mir);
    let module = mir.lines().skip_while(|line| *line != "--- |").skip(1).take_while(|line| *line != "...");
    let module = module.flat_map(|line| [line.strip_prefix("  ").unwrap_or(line), "\n"]).collect();
    Ok((Backend::Llc(Call { words: words.to_vec(), ..backend.call().clone() }), module))
}
