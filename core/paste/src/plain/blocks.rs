//! Cuts statements into blocks, at labels and after jumps, and connects them.

use rustc_hash::FxHashMap;

use super::statement::{Term, Word};
use super::{Statement, past_number};
use crate::mir::{Block, Diagnostic, Function, Notes};
use crate::tables::{Opcode, plain};

/// The statements between one label or jump and the next.
#[derive(Default)]
struct Run<'a> {
    label: &'a str,
    statements: Vec<Statement<'a>>,
}

#[derive(Default)]
pub struct Outline<'a> {
    runs: Vec<Run<'a>>,
    /// Positions in `runs`.
    labels: FxHashMap<&'a str, usize>,
}

/// A statement in its block, with the blocks that it jumps to or, for a PHI, that its sources come from.
pub type Placed<'a> = (Block, Statement<'a>, Vec<Block>);

fn is_test(statement: &Statement<'_>) -> bool {
    plain::opposite(statement.opcode).is_some()
}

fn destination<'a>(statement: &Statement<'a>) -> Option<Word<'a>> {
    match statement.terms.last() {
        Some(&Term::Label(label)) if statement.opcode != Opcode::PHI => Some(label),
        _ => None,
    }
}

impl Run<'_> {
    fn falls_through(&self) -> bool {
        !self.statements.last().is_some_and(|last| matches!(last.opcode, plain::GOTO | plain::RETURN))
    }
}

impl<'a> Outline<'a> {
    pub fn label(&mut self, label: Word<'a>, line: u32, notes: &mut Notes) {
        if *self.labels.entry(label.text).or_insert(self.runs.len()) == self.runs.len() {
            self.runs.push(Run { label: label.text, statements: Vec::new() });
        } else {
            notes.report(Diagnostic::error(
                line,
                label.column,
                format!("`{}` is a label already", label.text),
            ));
        }
    }

    pub fn push(&mut self, statement: Statement<'a>) {
        let takes_it = |run: &&mut Run<'a>| {
            let follows_test = run.statements.last().is_some_and(is_test);
            run.falls_through() && (!follows_test || statement.opcode == plain::GOTO)
        };
        match self.runs.last_mut().filter(takes_it) {
            Some(run) => run.statements.push(statement),
            None => self.runs.push(Run { label: "", statements: vec![statement] }),
        }
    }

    /// Adds the blocks and their edges to `function`. What has an error is left out.
    pub fn lay_out(mut self, function: &mut Function, notes: &mut Notes) -> Vec<Placed<'a>> {
        self.drop_jumps_to_nowhere(notes);
        if self.runs.last().is_none_or(Run::falls_through) {
            self.push(Statement { line: 0, column: 1, opcode: plain::RETURN, terms: Vec::new() });
        }
        // Code with an error has lost lines, and what follows from that is not worth a report.
        let is_whole = notes.errors.is_empty();
        let mut report = |line, column, cause: String| {
            is_whole.then(|| notes.report(Diagnostic::error(line, column, cause)));
        };
        let blocks = self.add_blocks(function);
        let (mut placed, mut follows_reached) = (Vec::new(), true);
        for (run, &block) in std::mem::take(&mut self.runs).into_iter().zip(&blocks) {
            let Some(block) = block else {
                if let Some(first) = run.statements.first().filter(|it| it.line > 0 && follows_reached) {
                    report(first.line, first.column, "no path leads to this statement".to_owned());
                    follows_reached = false;
                }
                continue;
            };
            follows_reached = true;
            let (named, mut is_at_top) = (|label: Word| blocks[*self.labels.get(label.text)?], true);
            for statement in run.statements {
                is_at_top &= statement.opcode == Opcode::PHI;
                let blocks = match statement.opcode {
                    Opcode::PHI if is_at_top => sources(&statement, function.predecessors(block), &named),
                    Opcode::PHI => Err((statement.column, "a phi comes first after its label".to_owned())),
                    _ => Ok(Vec::from_iter(destination(&statement).and_then(named))),
                };
                match blocks {
                    Ok(blocks) => placed.push((block, statement, blocks)),
                    Err((column, cause)) => report(statement.line, column, cause),
                }
            }
        }
        placed
    }

    fn drop_jumps_to_nowhere(&mut self, notes: &mut Notes) {
        for run in &mut self.runs {
            run.statements.retain(|statement| {
                let unknown = destination(statement).filter(|label| !self.labels.contains_key(label.text));
                let report = |label: Word| {
                    let cause = format!("no line has the label `{}:`", label.text);
                    notes.report(Diagnostic::error(statement.line, label.column, cause));
                };
                unknown.map(report).is_none()
            });
        }
    }

    fn successors(&self, at: usize) -> Vec<usize> {
        let named = self.runs[at].statements.iter().filter_map(destination).map(|it| self.labels[it.text]);
        let mut next: Vec<usize> = named.chain(self.runs[at].falls_through().then_some(at + 1)).collect();
        next.dedup();
        next
    }

    /// For each run its block, unless no path reaches it.
    fn add_blocks(&self, function: &mut Function) -> Vec<Option<Block>> {
        let (mut is_reached, mut pending, mut loops_to_start) =
            (vec![false; self.runs.len()], vec![0], false);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_reached[at], true) {
                let next = self.successors(at);
                loops_to_start |= next.contains(&0);
                pending.extend(next);
            }
        }
        let first_number = self.runs.iter().map(|run| past_number(run.label)).max().unwrap_or(0);
        let mut add = |label: &str| {
            let block = function.add_block(first_number + function.layout.len() as u32);
            function.blocks[block].name = function.texts.add(label);
            function.layout.push(block);
            block
        };
        // The inputs need a block that runs once.
        let entry = loops_to_start.then(|| add(""));
        let blocks: Vec<_> =
            self.runs.iter().zip(is_reached).map(|(run, is)| is.then(|| add(run.label))).collect();
        entry.zip(blocks[0]).into_iter().for_each(|(entry, first)| function.add_edge(entry, first, None));
        for (at, from) in blocks.iter().enumerate().filter_map(|(at, block)| Some((at, (*block)?))) {
            let next = self.successors(at).into_iter().filter_map(|next| blocks[next]);
            next.for_each(|to| function.add_edge(from, to, None));
        }
        blocks
    }
}

/// The block of each source of a PHI: by its label, or else in the order of the text.
fn sources(
    phi: &Statement<'_>,
    predecessors: &[Block],
    named: &dyn Fn(Word) -> Option<Block>,
) -> Result<Vec<Block>, (u32, String)> {
    let values = phi.terms.iter().filter(|term| matches!(term, Term::Use(..))).count();
    if values != predecessors.len() {
        let paths = predecessors.len();
        let cause = format!(
            "a phi has a value for each path into its block, so this one needs {paths}, not {values}"
        );
        return Err((phi.column, cause));
    }
    let mut blocks = Vec::new();
    for term in &phi.terms {
        let &Term::Label(label) = term else { continue };
        let from = named(label).filter(|from| predecessors.contains(from) && !blocks.contains(from));
        let cause = || format!("no other path comes here straight from a block `{}`", label.text);
        blocks.push(from.ok_or_else(|| (label.column, cause()))?);
    }
    match blocks.len() {
        0 => Ok(predecessors.to_vec()),
        labelled if labelled == values => Ok(blocks),
        _ => Err((phi.column, "give a label to each value of a phi, or to none".to_owned())),
    }
}
