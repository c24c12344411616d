//! The description of a run, in `llc`'s words. The command line, `RUN:` lines, the page and links
//! all spell it this way, and this is the one place that reads it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Report;
use crate::bug::Bug;
use crate::pass::{self, PassKind, PassOption, Settings};
use crate::paste;
use crate::target::TargetSpec;

pub(super) const COALESCER: &str = "register-coalescer";
pub(super) const RELAXATION: &str = "branch-relaxation";

/// What `-passes=pipeline` runs after the passes on IR.
const MACHINE_PIPELINE: [&str; 7] = [
    "phi-node-elimination",
    "si-lower-control-flow",
    "twoaddressinstruction",
    COALESCER,
    "regalloc",
    "postrapseudos",
    RELAXATION,
];

/// Names in LLVM's new pass manager, and analyses, which every pass here computes for itself.
const PASS_ALIASES: [(&str, &str); 4] = [
    ("two-address-instruction", "twoaddressinstruction"),
    ("post-ra-pseudos", "postrapseudos"),
    ("liveintervals", "none"),
    ("require<live-intervals>", "none"),
];

/// An empty field, or `None`, was not given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Flags {
    pub target: TargetSpec,
    /// Empty for `-run-pass=none`.
    pub tasks: Option<Vec<Task>>,
    /// Applied, and cleared, once the tasks are known.
    pub stop_after: Option<&'static str>,
    pub settings: Settings,
}

#[derive(Clone, Copy)]
pub enum Task {
    Pass(&'static PassKind),
    Print(Report),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagError {
    UnknownFlag(String),
    UnknownPass(String),
    UnknownBug(String),
    MissingValue(String),
    NotInPipeline(&'static str),
    OpenQuote,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Task::Pass(kind) => kind.name,
            Task::Print(report) => report.name(),
        }
    }

    pub fn all() -> impl Iterator<Item = Task> {
        pass::all().map(Task::Pass).chain(Report::ALL.map(Task::Print))
    }

    /// The tasks that one name in `-passes=` stands for.
    pub fn named(name: &str) -> Result<Vec<Task>, FlagError> {
        let name = paste::pass_name(name);
        let name = PASS_ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |&(_, name)| name);
        let find = |name: &str| Task::all().find(|task| task.name() == name);
        match name {
            "none" => Ok(Vec::new()),
            "pipeline" => {
                let on_ir = pass::front::PASSES.iter().map(Task::Pass);
                Ok(on_ir.chain(MACHINE_PIPELINE.into_iter().filter_map(find)).collect())
            }
            _ => Ok(vec![find(name).ok_or_else(|| FlagError::UnknownPass(name.to_owned()))?]),
        }
    }
}

impl Flags {
    /// Reads words as a shell would split them.
    pub fn parse(line: &str) -> Result<Flags, FlagError> {
        let (flags, rest) = Flags::extract(shlex::split(line).ok_or(FlagError::OpenQuote)?)?;
        rest.into_iter().next().map_or(Ok(flags), |word| Err(FlagError::UnknownFlag(word)))
    }

    /// Takes the words that describe a run, and returns the others.
    pub fn extract(words: Vec<String>) -> Result<(Flags, Vec<String>), FlagError> {
        let mut flags = Flags::default();
        let (rest, errors) = flags.take(words);
        errors.into_iter().next().map_or(Ok((flags, rest)), Err)
    }

    /// Takes what it can from `words`. Returns the words that are not about a run, and what was wrong.
    pub(super) fn take(&mut self, words: Vec<String>) -> (Vec<String>, Vec<FlagError>) {
        let (mut rest, mut errors, mut architecture) = (Vec::new(), Vec::new(), String::new());
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or("");
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let option = pass::all().flat_map(|kind| kind.options).find(|option| option.name == name);
            let is_ours = ["mtriple", "march", "mcpu", "mattr", "run-pass", "passes", "stop-after", "bug"];
            if option.is_none() && !is_ours.contains(&name) {
                rest.push(word);
                continue;
            }
            let switched_on = option.is_some_and(is_switch).then_some("true");
            let Some(value) = attached.or(switched_on).map(str::to_owned).or_else(|| words.next()) else {
                errors.push(FlagError::MissingValue(word));
                continue;
            };
            match name {
                "march" => architecture = value,
                _ => errors.extend(self.set(name, value).err()),
            }
        }
        if !architecture.is_empty() {
            let end = self.target.triple.find('-').unwrap_or(self.target.triple.len());
            self.target.triple.replace_range(..end, paste::architecture(&architecture));
        }
        (rest, errors)
    }

    fn set(&mut self, name: &str, value: String) -> Result<(), FlagError> {
        let listed = || value.split(',').map(str::trim).filter(|item| !item.is_empty());
        match name {
            "mtriple" => self.target.triple = value,
            "mcpu" => self.target.cpu = value,
            "mattr" if self.target.features.is_empty() => self.target.features = value,
            "mattr" => self.target.features = format!("{},{value}", self.target.features),
            "run-pass" | "passes" => {
                for name in listed() {
                    let tasks = Task::named(name)?;
                    self.tasks.get_or_insert_default().extend(tasks);
                }
            }
            "stop-after" => self.stop_after = Task::named(&value)?.last().map(|task| task.name()),
            "bug" => {
                for name in listed() {
                    let bug = Bug::named(name).ok_or_else(|| FlagError::UnknownBug(name.to_owned()))?;
                    self.settings.bugs = self.settings.bugs.iter().chain([bug]).collect();
                }
            }
            _ => drop(self.settings.options.insert(name.to_owned(), value)),
        }
        Ok(())
    }

    pub fn tasks(&self) -> &[Task] {
        self.tasks.as_deref().unwrap_or_default()
    }

    pub fn passes(&self) -> impl Iterator<Item = &'static PassKind> {
        self.tasks().iter().filter_map(|task| match *task {
            Task::Pass(kind) => Some(kind),
            Task::Print(_) => None,
        })
    }

    /// What `extract` reads back as the same flags.
    pub fn words(&self) -> Vec<String> {
        let TargetSpec { triple, cpu, features } = &self.target;
        let names: Vec<&str> = self.tasks().iter().map(|task| task.name()).collect();
        let tasks =
            if names.is_empty() && self.tasks.is_some() { "none".to_owned() } else { names.join(",") };
        let tasks_flag = if self.passes().count() == names.len() { "run-pass" } else { "passes" };
        let stop = self.stop_after.unwrap_or_default();
        [
            ("mtriple", &**triple),
            ("mcpu", cpu),
            ("mattr", features),
            (tasks_flag, &tasks),
            ("stop-after", stop),
        ]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .chain(self.settings.options.iter().map(|(name, value)| (&**name, &**value)))
        .map(|(name, value)| format!("-{name}={value}"))
        .chain(self.settings.bugs.iter().map(|bug| format!("--bug={}", bug.name())))
        .collect()
    }
}

fn is_switch(option: &PassOption) -> bool {
    matches!(option.default, "true" | "false")
}

/// The words, with each value quoted for a shell if it needs to be.
impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "+,-.:@_".contains(c);
        let quoter = shlex::Quoter::new().allow_nul(true);
        let quote = |word: String| match word.split_once('=') {
            Some((flag, value)) if !value.chars().all(is_plain) => {
                format!("{flag}={}", quoter.quote(value).unwrap_or_default())
            }
            _ => word,
        };
        f.write_str(&self.words().into_iter().map(quote).collect::<Vec<_>>().join(" "))
    }
}

impl From<Flags> for String {
    fn from(flags: Flags) -> String {
        flags.to_string()
    }
}

impl TryFrom<String> for Flags {
    type Error = FlagError;

    fn try_from(line: String) -> Result<Flags, FlagError> {
        Flags::parse(&line)
    }
}

impl PartialEq for Task {
    fn eq(&self, other: &Task) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Task {}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FlagError::UnknownFlag(word) => write!(f, "unknown flag `{word}`"),
            FlagError::UnknownPass(name) => {
                let known: Vec<_> = Task::all().map(Task::name).collect();
                write!(f, "lanescope has no pass `{name}`; it has {}, pipeline and none", known.join(", "))
            }
            FlagError::UnknownBug(name) => {
                write!(f, "there is no bug switch `{name}`; there are {}", Bug::ALL.map(Bug::name).join(", "))
            }
            FlagError::MissingValue(flag) => write!(f, "`{flag}` needs a value"),
            FlagError::NotInPipeline(name) => write!(f, "cannot stop after `{name}`, which does not run"),
            FlagError::OpenQuote => f.write_str("a quote in the flags is not closed"),
        }
    }
}

impl std::error::Error for FlagError {}
