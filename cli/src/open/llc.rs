//! Takes IR to the pass that is wanted, with the user's own `llc`.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use lanescope_core::pass;
use lanescope_core::timeline::{Flags, Input, Task};

use crate::source::Source;
use crate::{Error, Result, output};

#[derive(clap::Args)]
#[group(id = "llc-args")]
pub struct Args {
    /// The llc that takes IR to the first pass [default: `llc`, else the newest `llc-NN`]
    #[arg(long, value_name = "PROGRAM")]
    llc: Option<PathBuf>,
    /// More flags for llc, such as -O1
    #[arg(last = true, value_name = "LLC_FLAGS")]
    more: Vec<String>,
}

/// The MIR, and the flags for it. `None` if the passes work on IR themselves.
pub fn compile(args: &Args, ir: &Source, input: &Input, given: &Flags) -> Result<Option<(Source, Flags)>> {
    let mut flags = Flags { target: input.document.target.clone(), ..input.flags.clone() };
    let on_ir = |name: &str| pass::front::PASSES.iter().any(|kind| kind.name == name);
    if flags.passes().next().is_some_and(|kind| on_ir(kind.name)) {
        let is_default = Some(flags.tasks()) == Task::named("pipeline").ok().as_deref();
        if given.tasks.is_some() || !is_default {
            return Ok(None);
        }
        flags.tasks = Some(Task::named("register-coalescer")?);
    }
    let first = flags.passes().next().map_or("register-coalescer", |kind| kind.name);
    let mut words = Flags { tasks: None, ..flags.known_to_llvm() }.words();
    words.extend(args.more.iter().cloned());

    let (program, mut done) = run_first_found(args, &words, first, &ir.text)?;
    // Before LLVM 17 the coalescer had another name.
    if first == "register-coalescer" && String::from_utf8_lossy(&done.stderr).contains("is not registered") {
        done = run_first_found(args, &words, "simple-register-coalescing", &ir.text)?.1;
    }
    let command = format!("{} {} -stop-before={first}", program.display(), words.join(" "));
    if !done.status.success() {
        let complaint = String::from_utf8_lossy(&done.stderr);
        return Err(Error::Failed(format!("`{command}` failed on {}:\n{}", ir.name, complaint.trim_end())));
    }
    output::tell(&format!("note: opening the output of `{command}`"));
    Ok(Some((Source::of_bytes(format!("llc's output for {}", ir.name), done.stdout), flags)))
}

fn run_first_found(args: &Args, words: &[String], stop: &str, ir: &str) -> Result<(PathBuf, Output)> {
    let usual =
        ["llc".into()].into_iter().chain((11..=30).rev().map(|version| format!("llc-{version}").into()));
    for program in args.llc.clone().map_or_else(|| usual.collect(), |chosen| vec![chosen]) {
        let mut command = Command::new(&program);
        command.args(words).args([&format!("-stop-before={stop}"), "-o", "-", "-"]);
        match run(&mut command, ir) {
            Ok(done) => return Ok((program, done)),
            Err(error) if error.kind() == ErrorKind::NotFound && args.llc.is_none() => {}
            Err(error) => return Err(Error::Failed(format!("cannot run {}: {error}", program.display()))),
        }
    }
    let advice = "name one with --llc, or follow the IR through lanescope's own passes with -passes=pipeline";
    Err(Error::Failed(format!("there is no llc on PATH to take this IR to machine code: {advice}")))
}

fn run(command: &mut Command, input: &str) -> std::io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        // If llc stops reading, its status and message say why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })
}
