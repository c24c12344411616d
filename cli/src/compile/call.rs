//! One call of a compiler. No shell is involved, so a word stays one word.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;

use crate::{Error, Result};

/// A list of passes is shown up to here.
const LONGEST_SHOWN_LIST: usize = 60;
const MOST_SHOWN_LINES: usize = 60;

#[derive(Clone, Default)]
pub struct Call {
    pub program: PathBuf,
    pub words: Vec<String>,
    /// Words that change nothing in the code, and are left out of messages.
    pub bookkeeping: Vec<String>,
    /// The last word: a path that cannot be taken for a flag, or `-`.
    pub file: String,
    pub stdin: Arc<Vec<u8>>,
}

pub struct Ended {
    pub status: ExitStatus,
    pub output: Vec<u8>,
    /// LLVM writes a log a few bytes at a time, which a file takes much faster than a pipe.
    pub errors: File,
}

impl Call {
    pub fn with<W: Into<String>>(&self, words: impl IntoIterator<Item = W>) -> Call {
        let mut call = self.clone();
        call.words.extend(words.into_iter().map(Into::into));
        call
    }

    pub fn run(&self) -> Result<Ended> {
        let cannot = |error| Error::Failed(format!("cannot run {}: {error}", self.program.display()));
        self.spawn().map_err(cannot)
    }

    fn spawn(&self) -> io::Result<Ended> {
        let (mut stdin, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(&self.stdin)?;
        stdin.rewind()?;
        let done = Command::new(&self.program)
            .args(self.words.iter().chain(&self.bookkeeping))
            .args(["-o", "-", &self.file])
            // Naming the frames of a backtrace takes longer than most compiles.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .output()?;
        errors.rewind()?;
        Ok(Ended { status: done.status, output: done.stdout, errors })
    }

    /// What to say if the call did not succeed.
    pub fn complaint(&self, ended: &Ended) -> String {
        let messages = ended.messages();
        let lines: Vec<_> = messages.lines().take(MOST_SHOWN_LINES).collect();
        format!("`{self}` failed ({}):\n{}", ended.status, lines.join("\n"))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |word: &str| match word.get(..LONGEST_SHOWN_LIST).and_then(|start| start.rsplit_once(','))
        {
            Some((start, _)) if word.starts_with("-print-after=") => format!("{start},..."),
            _ => quoted(word),
        };
        let program = self.program.to_string_lossy();
        let words = self.words.iter().map(String::as_str);
        let all = [&*program].into_iter().chain(words).chain(["-o", "-", &self.file]);
        f.write_str(&all.map(show).collect::<Vec<_>>().join(" "))
    }
}

impl Ended {
    /// All of standard error.
    pub fn messages(&self) -> String {
        let (mut file, mut bytes) = (&self.errors, Vec::new());
        let _ = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).trim_end().to_owned()
    }
}

/// For a shell, and on one line.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "+,-./:=@_".contains(c));
    if is_plain {
        word.to_owned()
    } else {
        shlex::try_quote(word).unwrap_or_default().replace(char::is_control, "?")
    }
}

/// Those of `name`, and of `name-NN` from the newest down, that are on `PATH`.
pub fn installed(name: &str) -> impl Iterator<Item = PathBuf> {
    let versioned = (11..=40).rev().map(move |version| format!("{name}-{version}"));
    [name.to_owned()].into_iter().chain(versioned).map(PathBuf::from).filter(|name| locate(name).is_some())
}

/// The file that would run for `program`, behind any symbolic links.
pub fn locate(program: &Path) -> Option<PathBuf> {
    which::which(program).ok()?.canonicalize().ok()
}

/// The major version of the LLVM that `program` is part of.
pub fn version(program: &Path) -> Option<u32> {
    let banner = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?.stdout;
    String::from_utf8_lossy(&banner).split_once(" version ")?.1.split('.').next()?.parse().ok()
}
