//! A step of branch relaxation in words: the branch, the block's shape, the fix, and what it cost.

mod growth;
mod remedy;

use super::{Explanation, Line, Mark, Part, Tone};
use crate::mir::{Block, Function, Inst, print};
use crate::pass::Pass;
use crate::pass::relax::{Action, Decision, Fix, Layout, Offsets};
use crate::target::{ACROSS_SECTIONS, Ending, Reach};

/// Exact offsets take a walk over all blocks, which for each fix of a larger function would be quadratic.
const MOST_BLOCKS_MEASURED: usize = 500;

/// The function on one side of a step, with its exact offsets.
struct Side<'a> {
    function: &'a Function,
    offsets: &'a Offsets,
    /// Empty unless the step `is_measured`.
    layout: Layout,
}

impl<'a> Side<'a> {
    fn of(pass: &'a dyn Pass, decision: &Decision, is_measured: bool) -> Option<Side<'a>> {
        let (function, offsets) = (pass.code().machine()?, pass.offsets()?);
        let layout =
            if is_measured { Layout::new(function, offsets, &decision.bits) } else { Layout::default() };
        Some(Side { function, offsets, layout })
    }

    fn block(&self, block: Block) -> String {
        format!("`{}`", print::block(self.function, block))
    }

    fn inst(&self, inst: Inst) -> String {
        format!("`{}`", print::inst(self.function, inst))
    }

    /// What a block that ends so does, to follow its name.
    fn shape(&self, ending: Ending) -> String {
        match ending {
            Ending::NoBranch => "has no branch".to_owned(),
            Ending::Jump(jump) => format!("ends in a jump to {}", self.block(jump.to)),
            Ending::Conditional(branch) => {
                format!("branches to {} on a condition, and otherwise falls through", self.block(branch.to))
            }
            Ending::ConditionalThenJump(branch, jump) => {
                format!(
                    "branches to {} on a condition, and otherwise jumps to {}",
                    self.block(branch.to),
                    self.block(jump.to)
                )
            }
            Ending::Unanalyzable => "has none of the four shapes that branch analysis knows".to_owned(),
        }
    }
}

pub fn explain(decision: &Decision, before: &dyn Pass, after: &dyn Pass) -> Explanation {
    let is_fix = matches!(decision.action, Action::Fixed(_));
    let is_small =
        before.code().machine().is_some_and(|function| function.layout.len() <= MOST_BLOCKS_MEASURED);
    let sides =
        Side::of(before, decision, is_small && is_fix).zip(Side::of(after, decision, is_small || !is_fix));
    let Some((before, after)) = sides else {
        return Explanation::default();
    };
    let round = decision.round;
    match decision.action {
        Action::Fixed(fix) => Explanation {
            headline: format!(
                "The {} from {} to {} {} but reaches {}, so {}.",
                if fix.branch.is_conditional { "conditional branch" } else { "jump" },
                before.block(fix.block),
                before.block(fix.branch.to),
                match fix.displacement {
                    ACROSS_SECTIONS => "leaves its section".to_owned(),
                    bytes => format!("needs {bytes:+} bytes"),
                },
                span(fix.reach),
                remedy::headline(&fix, &after)
            ),
            parts: [out_of_range(&fix, round, &before)]
                .into_iter()
                .chain(remedy::parts(&fix, &before, &after))
                .chain([if is_small { growth::of_fix } else { growth::of_changed_blocks }(
                    &fix, &before, &after,
                )])
                .collect(),
        },
        Action::EndedRound { fixes } => Explanation {
            headline: format!(
                "Round {round} made {}, so every offset is computed again and round {} starts.",
                count(fixes as usize, "fix", "fixes"),
                round + 1
            ),
            parts: vec![growth::still_far(&after)],
        },
        Action::Settled => Explanation {
            headline: match round {
                1 => "Every branch is in range, so nothing changes.".to_owned(),
                _ => format!("Round {round} finds every branch in range: this is the fixed point."),
            },
            parts: vec![growth::settled(&after)],
        },
    }
}

fn out_of_range(fix: &Fix, round: u32, before: &Side<'_>) -> Part {
    let Fix { branch, displacement, reach, .. } = *fix;
    let excess = (displacement - reach.forward).max(reach.back - displacement);
    let place = match displacement {
        ACROSS_SECTIONS => "in another section, which the linker may put anywhere".to_owned(),
        _ => format!("at {displacement:+}, which is {excess} too far"),
    };
    let mut lines = vec![
        Line::new(format!("{} reaches {} bytes from its own start.", before.inst(branch.inst), span(reach)))
            .marked(at(branch.inst, "too far")),
        Line::new(format!("{} is {place}.", before.block(branch.to)))
            .toned(Tone::Bad)
            .marked(in_block(branch.to)),
    ];
    let exact =
        before.layout.branches.iter().find(|span| span.inst == branch.inst).map(|span| span.displacement);
    if let Some(exact) = exact.filter(|&exact| exact != displacement && displacement != ACROSS_SECTIONS) {
        lines.push(Line::new(format!(
            "By now it is really at {exact:+}: like LLVM, the pass moves the old blocks only when round {round} ends."
        )));
    }
    lines.push(
        Line::new(format!("{} {}.", before.block(fix.block), before.shape(fix.ending)))
            .marked(in_block(fix.block)),
    );
    part(&format!("Out of range in round {round}"), lines)
}

fn span(reach: Reach) -> String {
    format!("{} to {:+}", reach.back, reach.forward)
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

fn part(title: &str, lines: Vec<Line>) -> Part {
    Part { title: title.to_owned(), lines }
}

fn at(inst: Inst, label: &str) -> Mark {
    Mark { inst: Some(inst), label: Some(label.to_owned()), ..Mark::default() }
}

fn in_block(block: Block) -> Mark {
    Mark { block: Some(block), ..Mark::default() }
}
