//! Two compiles of a function, pass by pass: where they part, and what that comes to.
//!
//! The passes are lined up by name. After each pair the two sides' code is compared, and after the passes
//! between two pairs, which only one side has. Those are judged together, since a new pass may have taken
//! over the work of an old one.

mod line_up;
mod totals;

use serde::{Deserialize, Serialize};

pub use totals::Total;

use super::states::{PassState, pass_states};
use crate::timeline::{Diff, Input, Leniency, REPORT_DIFF_LINES, Timeline, fenced};

/// One side: a function of an input, run to its end.
#[derive(Clone, Copy)]
pub struct Compile<'a> {
    pub input: &'a Input,
    pub timeline: &'a Timeline,
}

/// Positions in each side's `Input::names`; at least one is there.
pub type FunctionPair = [Option<usize>; 2];

pub fn pair_functions(inputs: [&Input; 2]) -> Vec<FunctionPair> {
    line_up::functions([&inputs[0].labels(), &inputs[1].labels()])
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub passes: Vec<PassPair>,
    /// The position in `passes` of the first after which the code differs.
    pub first: Option<usize>,
    /// That of the one from which it differs to the end. It is later than `first` if the two meet again.
    pub lasting: Option<usize>,
    /// Whether the sides are taken to be different versions of LLVM.
    pub crosses_versions: bool,
    pub totals: Vec<Total>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassPair {
    /// `None` on a side that does not run the pass here.
    pub names: [Option<String>; 2],
    /// Where each side stands after it.
    pub steps: [usize; 2],
    pub changes_code: [bool; 2],
    pub differs: bool,
}

impl Comparison {
    pub fn of(sides: [Compile<'_>; 2]) -> Comparison {
        let states = sides.map(|side| pass_states(side.timeline));
        let pairs = line_up::passes(&states);
        // Each side's latest state, after each pair.
        let (mut reached, mut latest) = (Vec::new(), [None; 2]);
        let mut passes = Vec::new();
        for pair in &pairs {
            latest = [0, 1].map(|side| pair[side].or(latest[side]));
            reached.push(latest);
            let own = [0, 1].map(|side| pair[side].map(|at| &states[side][at]));
            passes.push(PassPair {
                names: own.map(|state| state.map(PassState::pass)),
                steps: [0, 1].map(|side| states[side][latest[side].unwrap_or(0)].step),
                changes_code: own.map(|state| state.is_some_and(|state| state.is_changed)),
                differs: false,
            });
        }
        let is_other = sides.map(|side| side.input.document.is_other_version);
        let is_renamed = |pass: &PassPair| matches!(&pass.names, [Some(a), Some(b)] if a != b);
        let are_logs = sides.iter().all(|side| side.timeline.is_from_log());
        let mut comparison = Comparison {
            crosses_versions: is_other[0] != is_other[1] || (are_logs && passes.iter().any(is_renamed)),
            totals: totals::of(sides.map(|side| side.timeline)),
            ..Comparison::default()
        };

        // Each version spells IR in its own way, and a log may leave out the passes on IR.
        let shows_ir_passes =
            [0, 1].map(|side| states[side].get(1).is_some_and(|it| it.state.machine().is_none()));
        let compares_ir = !comparison.crosses_versions && shows_ir_passes[0] == shows_ir_passes[1];
        let is_alone = |at: usize| pairs[at].contains(&None);
        let (positions, mut differs) = (Vec::from_iter(0..pairs.len()), false);
        for group in positions.chunk_by(|&a, &b| is_alone(a) && is_alone(b)) {
            let acts = |&at: &usize| passes[at].changes_code.contains(&true) && !reached[at].contains(&None);
            let cause = group.iter().copied().find(acts);
            let before = differs;
            if let (Some(_), Some(&[Some(a), Some(b)])) = (cause, group.last().map(|&last| &reached[last])) {
                let is_end = a + 1 == states[0].len() && b + 1 == states[1].len();
                let [a, b] = [states[0][a].state, states[1][b].state];
                let is_ir = [a, b].map(|state| state.machine().is_none());
                if is_end || is_ir == [false; 2] || (is_ir == [true; 2] && compares_ir) {
                    differs = !Diff::is_same(a, b, comparison.leniency());
                }
            }
            for &at in group {
                passes[at].differs = if Some(at) < cause { before } else { differs };
            }
            if differs && !before {
                (comparison.first, comparison.lasting) = (comparison.first.or(cause), cause);
            }
        }
        Comparison { passes, lasting: comparison.lasting.filter(|_| differs), ..comparison }
    }

    pub fn leniency(&self) -> Leniency {
        if self.crosses_versions { Leniency::Version } else { Leniency::DebugInfo }
    }

    /// From A's code to B's, after the pass at `position`. Both timelines move there.
    pub fn diff(&self, position: usize, timelines: [&mut Timeline; 2], limit: usize) -> Diff {
        let [a, b] = timelines;
        a.seek(self.passes[position].steps[0]);
        b.seek(self.passes[position].steps[1]);
        Diff::of_runs(a.after(), b.after(), self.leniency(), limit)
    }

    /// The step of the other side that goes with `step` of `side`: as far into the same pass, or else
    /// where the other side waits.
    pub fn step_beside(&self, side: usize, step: usize) -> usize {
        // One side's end goes with the other's.
        let has_ended = self.passes.last().is_none_or(|last| step >= last.steps[side]);
        let at = self.passes.iter().position(|pass| pass.steps[side] >= step).filter(|_| !has_ended);
        let Some(at) = at.or(self.passes.len().checked_sub(1)) else { return step };
        let (end, start) = (self.passes[at].steps, self.passes[at.saturating_sub(1)].steps);
        match step < end[side] && start[1 - side] < end[1 - side] {
            true => (start[1 - side] + (step - start[side])).min(end[1 - side]),
            false => end[1 - side],
        }
    }

    /// A bug report on both timelines, each at its step.
    pub fn export_markdown(&self, [a, b]: [&Timeline; 2], url: &str) -> String {
        let totals: String = self.totals.iter().map(|total| format!("{total}\n")).collect();
        let mut report = fenced("text", &format!("{}\n{totals}", self.headline()));
        let diff = Diff::of_runs(a.after(), b.after(), self.leniency(), REPORT_DIFF_LINES);
        if !diff.is_empty() {
            report += &format!("\nFrom A to B, at these steps:\n\n{}", fenced("diff", &diff.to_string()));
        }
        format!("{report}\nRun A:\n\n{}\nRun B:\n\n{}", a.export_markdown(""), b.export_markdown(url))
    }

    /// Such as ``They part at `machine-cse`, which only A runs.``
    pub fn headline(&self) -> String {
        let Some(first) = self.first else { return "The code is the same after every pass.".to_owned() };
        let is_input = |name: &String| name == "input" || (first == 0 && name.starts_with("before "));
        let start = match self.passes[first].names.iter().flatten().all(is_input) {
            true => "The inputs differ".to_owned(),
            false => format!("They part at {}", self.describe(first)),
        };
        let meeting = self.passes[first..].iter().position(|pass| !pass.differs);
        match (meeting.map(|later| self.describe(first + later)), self.lasting) {
            (None, _) => format!("{start}."),
            (Some(meeting), None) => format!("{start}. They meet again at {meeting}, and end the same."),
            (Some(meeting), Some(lasting)) => {
                format!(
                    "{start}. They meet again at {meeting}, and part for good at {}.",
                    self.describe(lasting)
                )
            }
        }
    }

    /// Which run of its pass the one at `position` is, from 1, on the first side that has it.
    pub fn run_of(&self, position: usize) -> usize {
        let side = usize::from(self.passes[position].names[0].is_none());
        let name = &self.passes[position].names[side];
        self.passes[..=position].iter().filter(|pass| pass.names[side] == *name).count()
    }

    fn describe(&self, position: usize) -> String {
        let run = match self.run_of(position) {
            1 => String::new(),
            run => format!("run {run} of "),
        };
        let has_ended = |side: usize| self.passes[position..].iter().all(|pass| pass.names[side].is_none());
        match &self.passes[position].names {
            [Some(a), Some(b)] if a != b => format!("{run}`{a}` (`{b}` in B)"),
            [Some(name), None] if has_ended(1) => format!("{run}`{name}`, which B does not reach"),
            [None, Some(name)] if has_ended(0) => format!("{run}`{name}`, which A does not reach"),
            [Some(name), None] => format!("{run}`{name}`, which only A runs"),
            [None, Some(name)] => format!("{run}`{name}`, which only B runs"),
            [name, _] => format!("{run}`{}`", name.as_deref().unwrap_or_default()),
        }
    }
}
