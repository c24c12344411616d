//! An outside command as the reducer's test.

use std::fs::{self, File};
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{Error, Result, interrupt, output};

pub struct Test {
    words: Vec<String>,
    folder: TempDir,
    timeout: Duration,
    /// `None` where the command has to succeed.
    failure: Option<Ending>,
    /// Last, so that it is dropped once the folder is gone.
    _cleanup: interrupt::PendingCleanup,
}

/// Two failures are the same if these are, so that a crash is not traded for a syntax error.
#[derive(PartialEq)]
struct Ending {
    /// `None` if the command ran out of time.
    status: Option<ExitStatus>,
    /// The letters of the first line that names a cause. Numbers and places change as the input shrinks.
    cause: String,
}

const CANDIDATE: &str = "candidate.mir";
/// How long Ctrl-C can go unnoticed while the command runs.
const POLL: Duration = Duration::from_millis(50);

impl Test {
    /// Runs the command once on `original`, to learn what to keep.
    pub fn new(line: &str, keeps_failure: bool, timeout: Duration, original: &str) -> Result<Test> {
        let cannot = |error: io::Error| Error::Failed(format!("cannot run `{line}`: {error}"));
        let _cleanup = interrupt::PendingCleanup::new();
        let folder = TempDir::new().map_err(cannot)?;
        let words = words(line, &folder.path().join(CANDIDATE).to_string_lossy())?;
        let mut test = Test { words, folder, timeout, failure: None, _cleanup };
        let began = Instant::now();
        let ending = test.run(original).map_err(cannot)?;
        test.timeout = timeout.min(10 * began.elapsed() + Duration::from_secs(5));
        if keeps_failure {
            if ending.is_success() {
                let advice =
                    "for a script that exits with 0 while the input is interesting, use --interesting";
                return Err(Error::Failed(format!("`{line}` does not fail on this input; {advice}")));
            }
            let how = ending.status.map_or("no end in time".to_owned(), |status| status.to_string());
            output::tell(&format!("keeping this failure: {how} {}", ending.cause));
            test.failure = Some(ending);
        }
        Ok(test)
    }

    /// LLVM's errors in reading MIR start with a place in the YAML or in the file.
    pub fn fails_in_reading(&self) -> bool {
        let starts = ["YAML", CANDIDATE].map(|place| cause(&format!("error: {place}")));
        self.failure.as_ref().is_some_and(|kept| starts.iter().any(|start| kept.cause.starts_with(start)))
    }

    pub fn holds(&mut self, text: &str) -> bool {
        self.run(text)
            .is_ok_and(|ending| self.failure.as_ref().map_or(ending.is_success(), |kept| *kept == ending))
    }

    fn run(&self, text: &str) -> io::Result<Ending> {
        let errors = self.folder.path().join("stderr");
        fs::write(self.folder.path().join(CANDIDATE), text)?;
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&errors)?);
        // In a group of its own, whatever it starts can be ended with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // LLVM would otherwise spend most of each crash naming the frames of its backtrace.
        let mut child = command.env("LLVM_DISABLE_SYMBOLIZATION", "1").spawn()?;
        let (began, mut status) = (Instant::now(), None);
        while status.is_none() && began.elapsed() < self.timeout && !interrupt::is_asked_for() {
            status = child.wait_timeout(POLL)?;
        }
        if status.is_none() {
            end_group(&mut child)?;
            child.wait()?;
        }
        // A command that was cut short must not pass for the hang that is being kept.
        if interrupt::is_asked_for() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let errors =
            String::from_utf8_lossy(&fs::read(errors)?).replace(&*self.folder.path().to_string_lossy(), "");
        Ok(Ending { status, cause: cause(&errors) })
    }
}

#[cfg(unix)]
fn end_group(leader: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(leader), Signal::KILL)?)
}

#[cfg(not(unix))]
fn end_group(leader: &mut Child) -> io::Result<()> {
    leader.kill()
}

impl Ending {
    fn is_success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

fn words(line: &str, file: &str) -> Result<Vec<String>> {
    let words = shlex::split(line).filter(|words| !words.is_empty());
    let mut words = words.ok_or_else(|| Error::Usage(format!("`{line}` is not a command")))?;
    if words.iter().any(|word| ["|", "||", "&&", ";", "<", ">", "2>&1", "!"].contains(&word.as_str())) {
        return Err(Error::Usage(
            "no shell runs the command; for one, write \"sh -c '... %s ...'\"".to_owned(),
        ));
    }
    if !line.contains("%s") {
        words.push("%s".to_owned());
    }
    Ok(words.iter().map(|word| word.replace("%s", file)).collect())
}

fn cause(errors: &str) -> String {
    const SIGNS: [&str; 5] = ["Bad machine code", "Assertion", "UNREACHABLE", "ERROR", "error"];
    let line = errors.lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign))).unwrap_or("");
    line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
