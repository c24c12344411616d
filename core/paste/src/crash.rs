//! How a log ends if the compile did not: a stack dump, a fatal error or a verifier's report after its last
//! dump, or an error between two dumps.

use memchr::memmem;

use crate::excerpt::without_folders;
use crate::shapes::COMPLAINT_BANNER;
use crate::{Document, Snapshot};

/// Starts the line that the command line adds to the log of a compiler that failed.
pub const FAILED: &str = "# The compiler failed with ";
/// Follows it, before `llc`'s name for the pass that was running.
pub const FAILED_IN: &str = ", in the pass ";

const TITLE: &str = "*** IR Dump ";
const RUNNING: &str = "Running pass ";
const CAUSES: [&str; 6] = [
    COMPLAINT_BANNER,
    "LLVM ERROR: ",
    "error in backend: ",
    "Assertion `",
    "Assertion failed",
    "UNREACHABLE executed",
];
const LONGEST_CAUSE: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Crash {
    /// `None` if a pass on the whole module was running.
    pub function: Option<String>,
    /// The description of the innermost pass that was running.
    pub running: Option<String>,
    /// `llc`'s name for that pass, if the log has it.
    pub name: Option<String>,
    /// The description of the pass after which the verifier ran and complained.
    pub verified: Option<String>,
    /// The compiler's own first words on it. A signal has none.
    pub cause: Option<String>,
    /// For an error after which the compile went on: the position of the next dump among its function's.
    pub next_dump: Option<usize>,
}

impl Crash {
    /// `document` is what was read of `text`.
    pub(crate) fn of(text: &str, document: &Document) -> Option<Crash> {
        let last = document.snapshots.iter().max_by_key(|snapshot| snapshot.line)?;
        let tail = &text[memmem::rfind(text.as_bytes(), TITLE.as_bytes()).unwrap_or(0)..];
        let (mut crash, mut banner, mut is_signalled) = (Crash::default(), None, false);
        // IR can quote any of these words.
        for line in tail.lines().filter(|line| !line.contains(" c\"")) {
            if let Some((_, rest)) = line.split_once(RUNNING) {
                (crash.running, crash.function) =
                    frame(rest).map_or((None, None), |(pass, on)| (Some(pass), on));
            } else if let Some(at) =
                CAUSES.iter().find_map(|cause| line.find(cause)).filter(|_| crash.cause.is_none())
            {
                crash.cause = Some(shortened(line[at..].trim_matches(['*', ' '])));
                crash.verified = banner.filter(|_| line.contains(COMPLAINT_BANNER)).map(str::to_owned);
            } else if let Some((_, pass)) = line.split_once("# After ") {
                banner = Some(pass.trim());
            } else if let Some(rest) = line.strip_prefix(FAILED) {
                crash.name = rest.split_once(FAILED_IN).map(|(_, name)| name.trim().to_owned());
                is_signalled |= rest.starts_with("signal");
            }
            is_signalled |= line.contains("Stack dump:");
        }
        let name_of = |dump: &Snapshot| {
            let name = &document.module.functions[dump.function].header.name;
            Some(name.strip_suffix(".log").unwrap_or(name).to_owned())
        };
        if let Some(running) = &crash.running {
            let is_named = |dump: &&Snapshot| dump.title.contains(&format!(" {running} ("));
            // Some passes have had one description for their runs before and after allocation.
            let late = |name: &str| {
                name.strip_prefix("early-").filter(|_| !last.has_vregs).unwrap_or(name).to_owned()
            };
            let titled = || Some(late(document.snapshots.iter().find(is_named)?.pass()));
            crash.name = crash.name.take().or_else(titled);
            return Some(crash);
        } else if crash.cause.is_some() || is_signalled {
            return Some(Crash { function: name_of(last), ..crash });
        }
        let (line, cause) = first_error(text)?;
        let next = document.snapshots.iter().filter(|dump| dump.line > line).min_by_key(|dump| dump.line);
        let position =
            |next: &Snapshot| document.snapshots_of(next.function).iter().position(|it| it.line == next.line);
        Some(Crash {
            function: name_of(next.unwrap_or(last)),
            cause: Some(cause),
            next_dump: next.and_then(position),
            ..crash
        })
    }

    /// Lines that read as this crash after the dumps of its function, without the command or the backtrace.
    pub(crate) fn excerpt(&self) -> String {
        let mut text = String::new();
        if let Some(cause) =
            self.cause.as_ref().filter(|_| self.verified.is_none() && self.next_dump.is_none())
        {
            text += &format!("{cause}\n");
        }
        if let Some((pass, function)) = self.running.as_ref().zip(self.function.as_ref()) {
            text += &format!("Stack dump:\n0.\t{RUNNING}'{pass}' on function '@{function}'\n");
            text.extend(self.name.iter().map(|name| format!("{FAILED}a crash{FAILED_IN}{name}\n")));
        }
        text
    }
}

/// The pass and the function of `'Greedy Register Allocator' on function '@f'`. The new pass manager has
/// double quotes.
fn frame(text: &str) -> Option<(String, Option<String>)> {
    let quote = text.chars().next().filter(|quote| ['\'', '"'].contains(quote))?;
    let (pass, rest) = text[1..].split_once(&format!("{quote} on "))?;
    let function =
        rest.strip_prefix("function ").map(|name| name.trim().trim_matches(['\'', '@', '"']).to_owned());
    Some((pass.to_owned(), function))
}

/// With its line. Code and IR are indented, or start with a slot or a sigil.
fn first_error(text: &str) -> Option<(u32, String)> {
    let first_dump = memmem::find(text.as_bytes(), TITLE.as_bytes())?;
    memmem::find_iter(&text.as_bytes()[first_dump..], "error: ").find_map(|at| {
        let at = first_dump + at;
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let place = &text[start..at];
        let is_code = place.starts_with([' ', '\t', '@', '!', '#', ';', '%']) || place.contains(['"', '\t']);
        (!is_code && (place.is_empty() || place.ends_with(": "))).then(|| {
            let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() as u32 + 1;
            (line, shortened(text[at..].lines().next().unwrap_or("")))
        })
    })
}

fn shortened(cause: &str) -> String {
    without_folders(cause.trim_end()).chars().take(LONGEST_CAUSE).collect()
}
