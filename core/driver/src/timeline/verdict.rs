//! Whose answer a run gives. The page, `--json`, exports and standard error all say it in these words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::flags::GREEDY;
use super::{Flags, Timeline};
use crate::mir::Reading;
use crate::pass::{PassKind, PassOption};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    FollowsLlvm,
    /// LLVM 22's passes, on a text that another version wrote.
    OtherVersion,
    BugSwitchedOn,
    /// The allocator has a budget or a split that `llc` has no flag for.
    ByHand,
    /// The allocator goes on from a compile's text, which lacks some of what breaks its ties.
    MayDiffer,
    /// A pass of our own design has run, so all that comes after it is ours too.
    OwnDesign,
    /// A pass that colours a graph has run.
    Textbook,
    /// The steps are those of a pasted log.
    FromLog,
    /// Our pass, started from a log's state before it, ended in the log's state after it.
    EqualToCompile,
    DiffersFromCompile,
    /// No pass has run, since a flag was refused.
    Refused,
}

impl Verdict {
    /// On the first `passes` passes of completed flags.
    pub(super) fn of(flags: &Flags, passes: usize, is_other_version: bool) -> Verdict {
        let is_by_hand = |option: &PassOption| {
            ["vgprs", "sgprs", "split"].contains(&option.name)
                && flags.settings.text(option) != option.default
        };
        if !flags.refused.is_empty() {
            Verdict::Refused
        } else if flags.tasks.is_none() {
            Verdict::FromLog
        } else if flags.passes().take(passes).any(PassKind::colours_a_graph) {
            Verdict::Textbook
        } else if flags.passes().take(passes).any(|kind| !kind.matches_llvm) {
            Verdict::OwnDesign
        } else if flags.settings.bugs.iter().next().is_some() {
            Verdict::BugSwitchedOn
        } else if flags.passes().take(passes).flat_map(|kind| kind.options).any(is_by_hand) {
            Verdict::ByHand
        } else if is_other_version {
            Verdict::OtherVersion
        } else if flags.reading() == Reading::Compile
            && flags.passes().take(passes).any(|kind| kind.name.starts_with(GREEDY))
        {
            Verdict::MayDiffer
        } else {
            Verdict::FollowsLlvm
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::FollowsLlvm => "Follows LLVM 22",
            Verdict::OtherVersion => "From another LLVM version, run as LLVM 22 would",
            Verdict::BugSwitchedOn => "LLVM 22 with a bug switched on",
            Verdict::ByHand => "LLVM 22 with a budget or a split of your own",
            Verdict::MayDiffer => "LLVM 22's allocator; your compile may differ",
            Verdict::OwnDesign => "Includes passes of our own design",
            Verdict::Textbook => "A textbook algorithm, not LLVM's",
            Verdict::FromLog => "From the log",
            Verdict::EqualToCompile => "Equal to your compile",
            Verdict::DiffersFromCompile => "Differs from your compile",
            Verdict::Refused => "Not run: a flag is refused",
        })
    }
}

impl Timeline {
    /// On the whole run.
    pub fn verdict(&self) -> Verdict {
        self.verdict_on(usize::MAX)
    }

    /// On the run up to and including the pass at this position in `stages`.
    pub fn verdict_on(&self, stage: usize) -> Verdict {
        // The dump that follows one of our passes judges it.
        let dump = self.stages.iter().skip(stage).find(|stage| stage.kind.is_none());
        let compared = dump.and_then(|dump| dump.agreement.as_ref()?.verdict());
        compared.unwrap_or_else(|| Verdict::of(&self.flags, stage.saturating_add(1), self.is_other_version))
    }
}
