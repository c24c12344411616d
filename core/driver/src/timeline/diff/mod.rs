//! Line diffs of a step, of a pass, and against what `llc` made of the same input.

mod against;
mod ir_words;
mod numbering;
mod operands;
mod renumbered;
mod rows;
mod versions;

use std::fmt;

use imara_diff::{Algorithm, InternedInput};
use serde::{Deserialize, Serialize};

pub use against::Against;
pub use renumbered::Leniency;

use super::{State, Timeline};
use crate::mir::{Function, print};
use crate::paste::{Document, Snapshot};

const CONTEXT_LINES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    pub lines: Vec<DiffLine>,
    /// These two count the whole diff, also where `lines` was cut at its limit.
    pub removed: usize,
    pub added: usize,
    pub is_cut: bool,
    /// Against `llc`: some line of theirs is spelt otherwise than they printed it.
    pub is_renumbered: bool,
    /// Against `llc`: how to get its answer, if the other reading gives it.
    pub remark: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    pub kind: LineKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LineKind {
    Same,
    Removed,
    Added,
    /// Stands for equal lines that are left out.
    Gap,
}

/// Positions of lines, in the old text and in the new.
#[derive(Clone, Copy)]
enum Edit {
    Keep(u32, u32),
    Remove(u32),
    Add(u32),
}

impl Timeline {
    /// What the current step changed, in at most `limit` lines.
    pub fn diff_step(&self, limit: usize) -> Diff {
        let is_one_function = self.stage().is_none_or(|stage| stage.kind.is_some());
        Diff::between(self.before(), self.after(), is_one_function, limit)
    }

    /// What the pass at position `stage` changed; nothing if it has not ended.
    pub fn diff_stage(&self, stage: usize, limit: usize) -> Diff {
        let stage = self.stages.get(stage).and_then(|stage| Some((stage, stage.output()?)));
        stage.map_or_else(Diff::default, |(stage, output)| {
            Diff::between(stage.input(), output, stage.kind.is_some(), limit)
        })
    }

    /// The state of the function at `position` in `theirs` that is to be compared with our output. In a
    /// log, that is the dump after our last pass, or else the last.
    pub fn counterpart(&self, theirs: &Document, position: usize) -> Option<Function> {
        let dumps = theirs.snapshots_of(position);
        let after_ours = self.stages.last().and_then(|stage| match stage.kind.is_some() {
            true => {
                dumps.iter().position(|dump| dump.title.starts_with("After") && dump.pass() == stage.name)
            }
            false => dumps.iter().rposition(|dump| *dump.title == stage.name),
        });
        let shown =
            dumps[..after_ours.map_or(dumps.len(), |at| at + 1)].iter().rev().find_map(Snapshot::machine);
        shown.or_else(|| Some(theirs.module.function(position)?.into_owned()))
    }
}

impl Diff {
    /// From `ours` to `theirs`, where names of registers, blocks and stack objects, kill flags, memory
    /// operands, symbols and branch weights do not count.
    pub fn ignoring_spelling(ours: &Function, theirs: &Function, limit: usize) -> Diff {
        renumbered::diff(ours, theirs, limit, Leniency::Spelling)
    }

    /// The same without debug instructions, which LLVM's allocator takes out and puts back elsewhere.
    pub fn of_allocations(ours: &Function, theirs: &Function, limit: usize) -> Diff {
        renumbered::diff(ours, theirs, limit, Leniency::DebugInfo)
    }

    /// From one run's code to another's. IR is shown with each side's own names.
    pub fn of_runs(ours: &State, theirs: &State, leniency: Leniency, limit: usize) -> Diff {
        match ours.machine().zip(theirs.machine()) {
            Some((ours, theirs)) => renumbered::diff(ours, theirs, limit, leniency),
            None if Diff::is_same(ours, theirs, leniency) => Diff::default(),
            None => Diff::of_texts(&ours.text(), &theirs.text(), limit),
        }
    }

    /// Whether `of_runs` would be empty.
    pub fn is_same(ours: &State, theirs: &State, leniency: Leniency) -> bool {
        match ours.machine().zip(theirs.machine()) {
            Some((ours, theirs)) => renumbered::is_same(ours, theirs, leniency),
            None => ir_words::anonymous(&ours.text()) == ir_words::anonymous(&theirs.text()),
        }
    }

    /// For two states that name everything alike.
    pub(super) fn with_kill_flags(ours: &Function, theirs: &Function, limit: usize) -> Diff {
        Diff::of_texts(&print::body(ours), &print::body(theirs), limit)
    }

    pub fn is_empty(&self) -> bool {
        self.removed + self.added == 0
    }

    /// Two states of one function share their ids, and so need not be printed to be compared.
    fn between(before: &State, after: &State, is_one_function: bool, limit: usize) -> Diff {
        match before.machine().zip(after.machine()) {
            Some((before, after)) if is_one_function => rows::diff(before, after, limit),
            _ => Diff::of_texts(&before.text(), &after.text(), limit),
        }
    }

    pub(super) fn of_texts(before: &str, after: &str, limit: usize) -> Diff {
        let input = InternedInput::new(before, after);
        let mut changes = imara_diff::Diff::compute(Algorithm::Histogram, &input);
        changes.postprocess_lines(&input);
        let line = |token| input.interner[token].trim_end().to_owned();
        let edits = edits(&changes, input.before.len());
        Diff::new(&edits, limit, |at| line(input.before[at]), |at| line(input.after[at]))
    }

    /// Only the lines that are shown are printed.
    fn new(
        edits: &[Edit],
        limit: usize,
        old: impl Fn(usize) -> String,
        new: impl Fn(usize) -> String,
    ) -> Diff {
        let mut diff = Diff::default();
        let mut shown_to = 0;
        for (at, edit) in edits.iter().enumerate() {
            match edit {
                Edit::Keep(..) => continue,
                Edit::Remove(_) => diff.removed += 1,
                Edit::Add(_) => diff.added += 1,
            }
            let (start, end) = (at.saturating_sub(CONTEXT_LINES), edits.len().min(at + 1 + CONTEXT_LINES));
            let gap = (start > shown_to && shown_to > 0).then_some((LineKind::Gap, String::new()));
            let shown = edits[start.max(shown_to)..end].iter().map(|&edit| match edit {
                Edit::Keep(at, _) => (LineKind::Same, old(at as usize)),
                Edit::Remove(at) => (LineKind::Removed, old(at as usize)),
                Edit::Add(at) => (LineKind::Added, new(at as usize)),
            });
            let room = limit - diff.lines.len();
            diff.is_cut |= usize::from(gap.is_some()) + shown.len() > room;
            diff.lines
                .extend(gap.into_iter().chain(shown).take(room).map(|(kind, text)| DiffLine { kind, text }));
            shown_to = end;
        }
        diff
    }
}

fn edits(changes: &imara_diff::Diff, old_lines: usize) -> Vec<Edit> {
    let mut edits = Vec::with_capacity(old_lines + changes.count_additions() as usize);
    let (mut old, mut new) = (0, 0);
    for hunk in changes.hunks() {
        edits.extend((old..hunk.before.start).zip(new..).map(|(old, new)| Edit::Keep(old, new)));
        (old, new) = (hunk.before.end, hunk.after.end);
        edits.extend(hunk.before.map(Edit::Remove).chain(hunk.after.map(Edit::Add)));
    }
    edits.extend((old..old_lines as u32).zip(new..).map(|(old, new)| Edit::Keep(old, new)));
    edits
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for DiffLine { kind, text } in &self.lines {
            let sign = match kind {
                LineKind::Same => " ",
                LineKind::Removed => "-",
                LineKind::Added => "+",
                LineKind::Gap => "@@",
            };
            writeln!(f, "{sign}{text}")?;
        }
        if self.is_cut {
            writeln!(f, "@@ cut: {} lines removed and {} added in all", self.removed, self.added)?;
        }
        if self.is_renumbered {
            writeln!(f, "@@ their lines are shown with our numbers")?;
        }
        self.remark.iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}
