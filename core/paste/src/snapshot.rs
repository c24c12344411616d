//! A function as one pass of a log left it. It is read only when it is asked for.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::slots::Slots;
use crate::log;
use crate::mir::{Diagnostic, Function};
use crate::target::Target;

#[derive(Clone)]
pub struct Snapshot {
    /// A position in `module.functions`.
    pub function: usize,
    /// Such as `After Register Coalescer (register-coalescer)`.
    pub title: Arc<str>,
    pub line: u32,
    pub target: Arc<Target>,
    pub has_vregs: bool,
    pub(crate) log: Arc<String>,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Unchanged,
    Read(Arc<Dumped>),
    /// A byte range of the log, from `line` on.
    Machine(Range<usize>),
    Ir(Range<usize>),
    /// A pass on loops or regions prints each, and never the function. The last range is the next dump of that.
    Parts(Vec<Range<usize>>),
}

impl Content {
    /// The IR that it shows, unless that is `latest` again.
    pub(crate) fn ir(&self, log: &str, latest: &str) -> Option<String> {
        let shown = match self {
            Content::Ir(range) => &log[range.clone()],
            Content::Parts(ranges) => {
                let (whole, parts) = ranges.split_last()?;
                let is_known = log::ir::has_parts(latest, parts.iter().map(|range| &log[range.clone()]));
                (!is_known).then(|| &log[whole.clone()])?
            }
            _ => return None,
        };
        Some(log::ir::without_metadata(shown)).filter(|new| new != latest)
    }
}

#[derive(Clone)]
pub struct Dumped {
    pub code: Function,
    /// As printed, if they are.
    pub slots: Option<Slots>,
    pub errors: Vec<Diagnostic>,
}

pub enum Shown {
    Unchanged,
    Machine(Box<Dumped>),
    /// One definition, without its metadata.
    Ir(String),
}

impl Snapshot {
    /// `ir` is what the last dump of IR showed, if there was one.
    pub fn read(&self, ir: &str) -> Shown {
        match &self.content {
            Content::Unchanged => Shown::Unchanged,
            Content::Read(dumped) => {
                let mut dumped = Dumped::clone(dumped);
                dumped.code.target = self.target.clone();
                Shown::Machine(Box::new(dumped))
            }
            Content::Machine(range) => log::read_dump(&self.log[range.clone()], self.line, &self.target)
                .map_or(Shown::Unchanged, |(dumped, _)| Shown::Machine(Box::new(dumped))),
            Content::Ir(..) | Content::Parts(..) => {
                self.content.ir(&self.log, ir).map_or(Shown::Unchanged, Shown::Ir)
            }
        }
    }

    /// `None` unless it is machine code that the pass has changed, or the first.
    pub fn machine(&self) -> Option<Function> {
        if let Shown::Machine(dumped) = self.read("") { Some(dumped.code) } else { None }
    }

    pub fn shows_only_parts(&self) -> bool {
        matches!(self.content, Content::Parts(..))
    }

    pub fn pass(&self) -> &str {
        Snapshot::pass_of(&self.title)
    }

    /// `llc`'s name for the pass. Before LLVM 13 a title has only its description.
    pub fn pass_of(title: &str) -> &str {
        let named = title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        let described = || ["After ", "Before "].iter().find_map(|moment| title.strip_prefix(moment));
        named.map(|(_, name)| name).filter(|name| !name.contains(' ')).or_else(described).unwrap_or(title)
    }

    /// By any of the titles that the pass has had, such as `After Simple Register Coalescing`.
    pub fn follows_coalescer(title: &str) -> bool {
        Snapshot::follows(title, "registercoalesc")
    }

    /// `pass` is in lower case with no spaces, since the two pass managers spell a name differently.
    pub fn follows(title: &str, pass: &str) -> bool {
        is_titled(title, "after", pass)
    }
}

pub(crate) fn is_titled(title: &str, moment: &str, pass: &str) -> bool {
    let title = title.to_ascii_lowercase().replace([' ', '-'], "");
    title.starts_with(moment) && title.contains(pass)
}
