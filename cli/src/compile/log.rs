//! Runs a back end from start to end, and makes one text of all that it prints: the command, the module,
//! the machine code after each pass, any crash, and the source.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader};

use lanescope_core::mir::EmbeddedIr;
use lanescope_core::paste::{self, FAILED, FAILED_IN, Snapshot};
use lanescope_core::timeline::Flags;

use super::backend::Backend;
use super::call::Ended;
use super::{Module, llc, sources};
use crate::source::no_such_function;
use crate::{Error, Result, output};

const MACHINE_CODE: &str = "# Machine code for function ";
const TITLE: &str = "*** IR Dump ";
/// Spares a large log a copy when its last line is added.
const ROOM_FOR_THE_END: usize = 1 << 10;
const MOST_SHOWN_MESSAGES: usize = 20;

/// With `function`, of that one alone.
pub fn of(module: &Module, function: Option<&str>) -> Result<String> {
    let ir = EmbeddedIr::new(module.ir.text.to_string());
    let names = ir.defined_names();
    if let Some(name) = function.filter(|name| !names.contains(name)) {
        return Err(no_such_function(&module.name, name, &names));
    } else if names.is_empty() {
        return Err(Error::Failed(format!("{} holds no function", module.name)));
    }
    // The filter is a list with commas.
    let function = function.filter(|name| !name.contains(','));
    let filter = function.map(|name| format!("-filter-print-funcs={name}"));
    let options: Vec<_> = [module.backend.printing("after")?].into_iter().chain(filter).collect();
    let call = module.backend.with(&options);
    output::tell(&format!("note: reading the log of `{call}`"));
    let ended = call.run()?;

    let mut log = format!("# $ {call}\n{}", run_line(&module.backend.options_beyond_target()));
    log += "*** IR Dump Before Code Generation ***\n";
    log += &function.map_or_else(|| ir.text().to_owned(), |name| ir.slice(name, None, ""));
    let start = log.len();
    let messages = copy_dumps(&ended, &mut log)
        .map_err(|error| Error::Failed(format!("cannot read the log: {error}")))?;
    messages.iter().for_each(|message| output::tell(message));
    if !log[start..].contains(MACHINE_CODE) {
        return Err(without_code(&log[start..], &ended));
    }
    if !ended.status.success() {
        let name = crashed_pass(&log[start..], &module.backend).map(|name| format!("{FAILED_IN}{name}"));
        let _ = writeln!(log, "{FAILED}{}{}", ended.status, name.unwrap_or_default());
        output::tell(&format!("warning: the compiler failed with {}, and the log ends there", ended.status));
    }
    let mut log = paste::pack_log(&log);
    sources::append(&mut log, &ir, &module.readable);
    Ok(log)
}

/// A stack dump has only the description of a pass. The title of a dump before it has its name too.
fn crashed_pass(printed: &str, backend: &Backend) -> Option<String> {
    let frame = printed.rsplit_once("Running pass '")?.1.lines().next()?;
    let (description, function) = frame.split_once("' on function '@")?;
    if description.starts_with("Verify ") {
        return None;
    }
    let filter = format!("-filter-print-funcs={}", function.trim_matches(['\'', '"']));
    let again = backend.with(&[backend.printing("before").ok()?, filter]).run().ok()?.messages();
    let title = again.rsplit_once(TITLE)?.1.lines().next()?.trim_end_matches(['*', ':', ' ']);
    title.contains(&format!(" {description} (")).then(|| Snapshot::pass_of(title).to_owned())
}

/// The options that our own passes must follow too.
fn run_line(options: &[String]) -> String {
    let known = options.iter().filter_map(|word| Flags::extract(vec![word.clone()]).ok());
    let words = known.flat_map(|(flags, _)| llc::words(&flags));
    match Flags::extract(words.filter(|word| !word.starts_with("-verify-")).collect()) {
        Ok((flags, _)) if flags != Flags::default() => {
            format!("# lanescope run {} %s\n", flags.to_string().replace(char::is_control, " "))
        }
        _ => String::new(),
    }
}

/// Returns the compiler's first errors and warnings. Some of `clang`'s optimiser has the names of passes in the
/// back end, and is left out.
fn copy_dumps(ended: &Ended, log: &mut String) -> io::Result<Vec<String>> {
    let (mut reader, mut bytes) = (BufReader::with_capacity(1 << 16, &ended.errors), Vec::new());
    let (mut is_optimiser, mut has_begun, mut messages) = (false, false, Vec::new());
    log.reserve_exact(ended.errors.metadata()?.len() as usize + ROOM_FOR_THE_END);
    while reader.read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        if line.trim_start_matches(['#', ';', ' ']).starts_with(TITLE) {
            is_optimiser = !has_begun && line.contains(" on ");
            has_begun = !is_optimiser;
        } else if messages.len() < MOST_SHOWN_MESSAGES && is_message(&line) {
            messages.push(line.trim_end().to_owned());
        }
        if !is_optimiser {
            log.push_str(&line);
        }
        bytes.clear();
    }
    Ok(messages)
}

fn is_message(line: &str) -> bool {
    !line.starts_with([' ', '\t', '@', '!'])
        && !line.starts_with(|c: char| c.is_ascii_digit())
        && ["error: ", "warning: ", "LLVM ERROR: ", " is not a recognized "]
            .iter()
            .any(|sign| line.contains(sign))
}

fn without_code(printed: &str, ended: &Ended) -> Error {
    if ended.status.success() {
        return Error::Failed(
            "the compiler printed no machine code; with -flto, the linker makes it".to_owned(),
        );
    }
    let places = printed.lines().filter(|line| line.contains("Running pass ") || line.contains("Assertion "));
    let places: String = places.flat_map(|line| ["\n", line]).collect();
    Error::Failed(format!("the compiler failed with {} before it printed machine code{places}", ended.status))
}
