//! What the engine prints for each subject of a claim.

use std::borrow::Cow;

use super::Subject;
use super::numbers::{interval_text, live};
use super::play::Runs;
use crate::mir::{Function, Reg, print};
use crate::pass::colouring::{Graph, Standing};
use crate::pass::relax;
use crate::timeline::{State, Timeline, names};

pub fn printed(runs: &mut Runs, subject: &Subject) -> Result<String, String> {
    let (timeline, state) = (&runs.first, runs.first.after());
    Ok(match subject {
        Subject::Outcome => timeline.summary().map_or("", |summary| summary.outcome.name).to_owned(),
        Subject::Explanation => timeline.explanation().to_string(),
        Subject::Code => state.text(),
        Subject::Offsets => relax::print_offsets(machine(state)?).map_err(|failure| failure.message)?,
        Subject::Graph => graph(timeline, state).map(|(function, graph)| graph_text(function, &graph))?,
        Subject::Copies => {
            let second = runs.second.as_mut().ok_or("a claim about copies needs a `compare:`")?;
            copies_text(&mut runs.first, second)?
        }
        Subject::Problems => {
            timeline.fault().map_or("none".to_owned(), |fault| format!("{}: {}", fault.source, fault.message))
        }
        Subject::Interval(name) => {
            let unknown = || {
                format!(
                    "a claim is about outcome, explanation, code, offsets, graph, copies, problems or a \
                     register, and there is no `{name}`"
                )
            };
            let (function, live) = (machine(state)?, live(state)?);
            match live.iter().find(|&(reg, _)| print::reg(function, reg) == *name) {
                Some((_, interval)) => interval_text(interval),
                None if name.starts_with('%') || names::find(state.code(), name).is_some() => {
                    "empty".to_owned()
                }
                None => return Err(unknown()),
            }
        }
    })
}

pub fn machine(state: &State) -> Result<&Function, String> {
    state.machine().ok_or_else(|| "this needs machine code, and the step has IR".to_owned())
}

/// The graph that the picture has at `state`.
pub fn graph<'a>(timeline: &'a Timeline, state: &'a State) -> Result<(&'a Function, Cow<'a, Graph>), String> {
    let is_input = std::ptr::eq(state, timeline.input());
    let opening = || timeline.stages().first().filter(|_| is_input)?.start().pass().colouring();
    if let Some(round) = state.pass().colouring().or_else(opening) {
        return Ok((&round.code.function, Cow::Borrowed(&round.graph)));
    }
    let function = machine(state)?;
    let mut graph = Graph::without_edges(function, usize::MAX);
    graph.find_edges(function, live(state)?, None).map_err(|failure| failure.message)?;
    Ok((function, Cow::Owned(graph)))
}

/// A line for each node, as `a&b degree 2: a&b-c a&b-r1`, or `a&b is r2` once it has a colour.
fn graph_text(function: &Function, graph: &Graph) -> String {
    let name = |node: Reg| graph.name(function, node);
    let lines = graph.nodes.iter().filter_map(|(reg, node)| {
        let own = name(reg.into());
        Some(match node.standing {
            Standing::InGraph => {
                let edges: String = graph.neighbours(reg).map(|to| format!(" {own}-{}", name(to))).collect();
                format!("{own} degree {}:{edges}\n", node.degree)
            }
            Standing::Stacked => format!("{own} is on the stack\n"),
            Standing::Coloured(colour) => format!("{own} is {}\n", name(colour.into())),
            _ => return None,
        })
    });
    lines.collect()
}

fn copies_text(first: &mut Timeline, second: &mut Timeline) -> Result<String, String> {
    let step = first.step();
    let copies = first.compare_copies(second);
    first.seek(step);
    let lines = copies?.rows.into_iter().map(|row| {
        let [ours, theirs] = row.fates.map(|fate| fate.outcome);
        format!("{}: {ours}, {theirs}. {}\n", row.text, row.lesson.map(|it| it.title).unwrap_or_default())
    });
    Ok(lines.collect())
}
