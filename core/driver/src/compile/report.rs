//! The moves, spills and reloads of one function, hottest first, and its register pressure.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::moves::{History, MoveCounts, MoveKind};
use super::pressure::has_vregs;
use super::reason::{Reasons, Sentence, render};
use super::{Location, Locations, Pressure, bare_text};
use crate::analysis::dominators::Dominators;
use crate::analysis::frequency::Frequencies;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::mir::{Function, Inst, print};
use crate::sorting::Sorting;
use crate::timeline::{Agreement, Timeline};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub name: String,
    pub counts: MoveCounts,
    pub moves: Vec<Move>,
    pub pressure: Pressure,
    /// What the input lacks for a whole answer.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub kind: MoveKind,
    pub instruction: String,
    pub block: String,
    pub loop_depth: u32,
    /// How often it runs for each call of the function, as LLVM estimates it.
    pub frequency: f64,
    /// Such as `a.h:3:7, inlined at b.c:9:1`.
    pub source: Option<String>,
    /// It has no location itself, and `source` is that of the value that it stores, or of the nearest instruction.
    pub source_is_nearest: bool,
    /// `llc`'s name for the pass.
    pub created_by: String,
    /// Empty if we know none.
    pub reason: String,
    /// The step after which the code has it as `instruction` says.
    pub step: usize,
    pub inst: Inst,
}

/// How hot each block is.
pub(super) struct Heat {
    loops: Loops,
    frequencies: Frequencies,
}

impl Heat {
    pub fn of(function: &Function) -> Heat {
        let graph = Graph::of_blocks(function);
        let loops = Loops::new(&graph, &Dominators::new(&graph));
        Heat { frequencies: Frequencies::new(function, &graph, &loops), loops }
    }

    /// The loop depth, and the runs for each call to three digits.
    pub fn at(&self, function: &Function, inst: Inst) -> (u32, f64) {
        function.block_of(inst).map_or((0, 0.0), |block| {
            let runs = self.frequencies.per_call(self.frequencies.of(block));
            (self.loops.depth(block.as_u32()), format!("{runs:.2e}").parse().unwrap_or(runs))
        })
    }
}

/// The copies of PHIs and of splits have no location. The code that they prepare for stands in.
pub(super) fn nearest_location(function: &Function, inst: Inst) -> Option<Location> {
    const MOST_SEARCHED: usize = 200;
    let along = |next: fn(&Function, Inst) -> Option<Inst>, from| {
        std::iter::successors(from, move |&inst| next(function, inst)).take(MOST_SEARCHED)
    };
    let block = function.block_of(inst)?;
    let later =
        function.successors(block).flat_map(|next| along(Function::next_inst, function.first_inst(next)));
    let mut near =
        along(Function::next_inst, Some(inst)).chain(along(Function::prev_inst, Some(inst))).chain(later);
    near.find_map(|inst| Locations::of(function).get(inst))
}

impl Report {
    /// Of a finished timeline, which stays on its step.
    pub fn of(timeline: &mut Timeline) -> Report {
        let mut report = Report { name: timeline.input().name().to_owned(), ..Report::default() };
        let Some(history) = History::of(timeline) else { return report };
        (report.counts, report.pressure, report.notes) =
            (MoveCounts::of(&history), Pressure::of(timeline), notes(&history));
        let (function, reasons) = (history.function(history.last), Reasons::new(&history));
        let heat = Heat::of(function);
        let describe = |(inst, kind): (Inst, MoveKind)| {
            let (own, (loop_depth, frequency)) = (Locations::of(function).get(inst), heat.at(function, inst));
            let (born, first) = history.origin(history.last, inst);
            let stored = || reasons.source_of_value(born, first).filter(|_| kind == MoveKind::Spill);
            let nearest =
                own.is_none().then(|| stored().or_else(|| nearest_location(function, inst))).flatten();
            let found = Move {
                kind,
                instruction: bare_text(function, inst),
                block: function.block_of(inst).map(|block| print::block(function, block)).unwrap_or_default(),
                loop_depth,
                frequency,
                source_is_nearest: nearest.is_some(),
                source: own.or(nearest).map(|location| location.to_string()),
                created_by: history.states[born].pass.clone(),
                reason: String::new(),
                step: history.states[history.last].step,
                inst,
            };
            (found, reasons.whole(inst))
        };
        let (moves, sentences): (Vec<Move>, Vec<Vec<Sentence>>) = history.moves().map(describe).unzip();
        let texts = render(timeline, &sentences.iter().map(Vec::as_slice).collect::<Vec<_>>());
        report.moves = moves.into_iter().zip(texts).map(|(found, reason)| Move { reason, ..found }).collect();
        report.moves.order_by(|a, b| b.frequency.total_cmp(&a.frequency));
        report
    }
}

pub(super) fn times(runs: f64) -> String {
    if runs == 1.0 { "once".to_owned() } else { format!("{runs} times") }
}

fn notes(history: &History<'_>) -> Vec<String> {
    let last = &history.states[history.last];
    let mut unlike: Vec<String> = (history.timeline.dumps())
        .filter(|(_, dump)| {
            dump.agreement.as_ref().is_some_and(|it| *it != Agreement::Equal)
                && dump.input().machine().is_some()
        })
        .map(|(_, dump)| format!("`{}`", dump.pass_name()))
        .collect();
    unlike.dedup();
    let notes = [
        (
            !unlike.is_empty(),
            format!("We could not repeat what {} did here, so the reasons lack those decisions.", unlike.join(", ")),
        ),
        (
            !history.timeline.shows_every_pass(),
            "The log skips passes, so a move may come from one before the pass that is named. Use `-print-after-all`.".to_owned(),
        ),
        (
            has_vregs(last.function),
            format!("The code ends after `{}`, before allocation is done, so many of these copies may yet go.", last.pass),
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
}

/// Three lines: what and where, the instruction, and why.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Move { kind, frequency, loop_depth, block, instruction, created_by, reason, .. } = self;
        write!(f, "{kind} in {block}, loop depth {loop_depth}, {} for each call", times(*frequency))?;
        if let Some(source) = &self.source {
            write!(f, ", {} {source}", if self.source_is_nearest { "near" } else { "at" })?;
        }
        writeln!(f, "\n    {instruction}\n    Made by {created_by}. {reason}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.name, self.counts)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        self.moves.iter().try_for_each(|found| write!(f, "{found}"))?;
        write!(f, "{}", self.pressure)
    }
}
