//! What growing code does to the other branches.

use rustc_hash::FxHashSet;

use super::{Side, at, count, part, span};
use crate::explain::{Line, Mark, Part, Tone};
use crate::pass::relax::{BranchSpan, Fix};

const LISTED: usize = 8;

impl Side<'_> {
    fn far_branches(&self) -> impl Iterator<Item = &BranchSpan> {
        self.layout.branches.iter().filter(|branch| !branch.is_in_range())
    }

    fn distance(&self, branch: &BranchSpan) -> String {
        let [from, to] = [branch.from, branch.to].map(|block| self.block(block));
        if branch.crosses_sections {
            return format!("{from} to {to} leaves its section");
        }
        let reach = branch.reach.map(span).unwrap_or_default();
        format!("{from} to {to} needs {:+} and reaches {reach}", branch.displacement)
    }
}

fn list(lines: &mut Vec<Line>, branches: &[&BranchSpan], line: impl Fn(&BranchSpan) -> Line) {
    lines.extend(branches.iter().take(LISTED).map(|branch| line(branch)));
    if branches.len() > LISTED {
        lines.push(Line::new(format!("And {} more.", branches.len() - LISTED)));
    }
}

pub(super) fn of_fix(fix: &Fix, before: &Side<'_>, after: &Side<'_>) -> Part {
    let (old, new) = (before.layout.size(), after.layout.size());
    let mut lines = vec![Line::new(match new.abs_diff(old) {
        0 => format!("The estimated size stays {new:#x} bytes."),
        bytes => format!(
            "The estimated size {} by {bytes} bytes, to {new:#x}.",
            if new > old { "grows" } else { "shrinks" }
        ),
    })];
    let was_far: FxHashSet<_> = before.far_branches().map(|branch| branch.inst).collect();
    let newly_far: Vec<_> = after.far_branches().filter(|branch| !was_far.contains(&branch.inst)).collect();
    list(&mut lines, &newly_far, |branch| {
        let (why, mark) = match before.function.insts.is_valid(branch.inst) {
            true => ("Pushed out of range", at(branch.inst, "pushed out")),
            false => ("New, and too far as well", Mark { block: Some(fix.block), ..Mark::default() }),
        };
        Line::new(format!("{why}: {}.", after.distance(branch))).toned(Tone::Bad).marked(mark)
    });
    if newly_far.is_empty() {
        lines.push(Line::new("No other branch is pushed out of range.").toned(Tone::Good));
    }
    part("Growth", lines)
}

/// For a function that is too large to be measured anew.
pub(super) fn of_changed_blocks(fix: &Fix, before: &Side<'_>, after: &Side<'_>) -> Part {
    let changed: FxHashSet<_> = fix.remedy.blocks().chain([fix.block]).collect();
    let [old, new] =
        [before, after].map(|side| changed.iter().map(|&it| side.offsets.sizes[it]).sum::<u64>());
    let size = match new.abs_diff(old) {
        0 => "The code keeps its size.".to_owned(),
        bytes => format!("The code {} by {bytes} bytes.", if new > old { "grows" } else { "shrinks" }),
    };
    let rest = "In a function of this size, the branches that are pushed out of range are listed when the round ends.";
    part("Growth", vec![Line::new(size), Line::new(rest)])
}

pub(super) fn still_far(after: &Side<'_>) -> Part {
    let far: Vec<_> = after.far_branches().collect();
    let mut lines = vec![match far.len() {
        0 => Line::new("No branch is out of range, but only a round with no fix proves that.")
            .toned(Tone::Good),
        number => Line::new(format!("{} out of range now.", count(number, "branch is", "branches are"))),
    }];
    list(&mut lines, &far, |branch| {
        Line::new(format!("{}.", after.distance(branch))).toned(Tone::Bad).marked(at(branch.inst, "too far"))
    });
    part("With exact offsets", lines)
}

pub(super) fn settled(after: &Side<'_>) -> Part {
    let mut lines = vec![Line::new(format!(
        "The function measures {:#x} bytes. That is the compiler's upper estimate, and offsets are not addresses.",
        after.layout.size()
    ))];
    let slack = |branch: &BranchSpan| {
        branch.reach.map(|reach| (reach.forward - branch.displacement).min(branch.displacement - reach.back))
    };
    let tightest = after
        .layout
        .branches
        .iter()
        .filter_map(|branch| Some((slack(branch)?, branch)))
        .min_by_key(|pair| pair.0);
    if let Some((slack, branch)) = tightest {
        let text =
            format!("The tightest branch has {} bytes to spare: {}.", slack.max(0), after.distance(branch));
        lines.push(Line::new(text).toned(Tone::Good).marked(at(branch.inst, "tightest")));
    }
    part("The result", lines)
}
