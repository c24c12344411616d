//! A MIR file, of which any function can be read by itself.
//!
//! A function that has been read takes some kilobytes, however short its text. So of a file with very many, only
//! the first are held, and each of the others is read again when it is needed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::{ChooseTarget, Outline, Part, function, header};
use crate::mir::lines::Lines;
use crate::mir::module::{Question, Unheld};
use crate::mir::{Diagnostic, EmbeddedIr, Function, Header, Module, Notes, Reading, Texts};
use crate::target::Target;

pub const MOST_HELD: usize = 2048;
const MOST_BATCHES: usize = 1024;

/// Is given the size of each job, and does them all, in any order and on any threads.
pub type Spread = fn(&[usize], &(dyn Fn(usize) + Sync));

pub struct File {
    outline: Outline,
    ir: Arc<EmbeddedIr>,
    reading: Reading,
    /// Each function's name and target.
    heads: Vec<(Box<str>, Arc<Target>)>,
}

impl File {
    /// `ir` is the outline's IR module.
    pub fn new(
        outline: Outline,
        ir: Arc<EmbeddedIr>,
        reading: Reading,
        choose_target: &mut ChooseTarget<'_>,
        notes: &mut Notes,
    ) -> File {
        let head = |index: usize| {
            let header = Header::new(header::name(outline.field(index, "name")), ir.clone());
            let target = choose_target(&header, notes);
            (header.name.into(), target)
        };
        let heads = (0..outline.function_count()).map(head).collect();
        File { outline, ir, reading, heads }
    }

    /// Holds every function.
    pub fn read(self, notes: &mut Notes) -> Module {
        let functions = (0..self.heads.len()).map(|index| self.function(index, notes)).collect();
        Module { functions, ir: self.ir, unheld: None }
    }

    /// Gives the same functions and notes as `read`, and holds at most `MOST_HELD`.
    pub fn read_spread(self, spread: Spread, notes: &mut Notes) -> Module {
        let batches = batches(0..self.heads.len());
        let read = |batch: &Range<usize>, notes: &mut Notes| {
            let mut held = Vec::new();
            for index in batch.clone() {
                held.extend(Some(self.function(index, notes)).filter(|_| index < MOST_HELD));
            }
            held
        };
        let results: Vec<_> = batches.iter().map(|_| OnceLock::new()).collect();
        spread(&self.sizes(&batches), &|at| {
            let mut own = notes.fork(self.outline.lines_of(batches[at].clone()).unwrap_or_default());
            results[at].get_or_init(|| (read(&batches[at], &mut own), own));
        });
        let (mut functions, had_ported) = (Vec::new(), notes.has_ported);
        let mut ported_from = if had_ported { 0 } else { usize::MAX };
        for (batch, result) in batches.iter().zip(results) {
            // Once something has been ported, a compile's later functions get more repairs.
            let result = result.into_inner().filter(|(_, own)| {
                let is_stale =
                    self.reading == Reading::Compile && !had_ported && (notes.has_ported || own.has_ported);
                !is_stale && own.unlisted().repairs == 0
            });
            if let Some((held, own)) = result {
                functions.extend(held);
                notes.absorb(own);
                continue;
            }
            for index in batch.clone() {
                functions.extend(read(&(index..index + 1), notes));
                ported_from = if notes.has_ported { ported_from.min(index + 1) } else { ported_from };
            }
        }
        let (ir, has_more) = (self.ir.clone(), functions.len() < self.heads.len());
        let rest = || Arc::new(Rest { file: self, spread, gaps: notes.gaps.clone(), ported_from }) as _;
        Module { functions, ir, unheld: has_more.then(rest) }
    }

    fn sizes(&self, batches: &[Range<usize>]) -> Vec<usize> {
        batches.iter().map(|batch| batch.clone().map(|index| self.outline.body_len(index)).sum()).collect()
    }

    fn function(&self, index: usize, notes: &mut Notes) -> Function {
        let (part, (name, target)) = (self.outline.part(index), &self.heads[index]);
        let header = header::read(&part, self.ir.clone(), notes);
        if !self.ir.is_empty() && !self.ir.defines(name) {
            notes.report(Diagnostic::warning(
                part.line,
                1,
                format!("the IR module does not define `{name}`"),
            ));
        }
        let empty = |source: &Arc<String>| {
            let mut function = Function::new(header, target.clone(), Texts::new(source.clone()));
            function.reading = self.reading;
            function
        };
        let Some(field) = part.encoded_body else {
            return function(empty(self.outline.source()), &part, notes);
        };
        let decoded = Arc::new(header::decoded_body(field, notes));
        let part = Part { body: Lines::decoded_from_line(&decoded, field.number()), ..part };
        function(empty(&decoded), &part, notes)
    }
}

/// Runs of functions, each of which is one job for a thread.
pub fn batches(all: Range<usize>) -> Vec<Range<usize>> {
    let length = all.len().div_ceil(MOST_BATCHES).max(1);
    all.clone().step_by(length).map(|start| start..all.end.min(start + length)).collect()
}

/// With what a function's first reading knew of the text around it.
struct Rest {
    file: File,
    spread: Spread,
    gaps: BTreeSet<u32>,
    ported_from: usize,
}

impl Unheld for Rest {
    fn count(&self) -> usize {
        self.file.heads.len()
    }

    fn name(&self, index: usize) -> &str {
        &self.file.heads[index].0
    }

    fn function(&self, index: usize) -> Function {
        let lines = self.file.outline.lines_of(index..index + 1).unwrap_or_default();
        self.file.function(index, &mut Notes::within(lines, &self.gaps, index >= self.ported_from))
    }

    fn any(&self, holds: Question<'_>) -> bool {
        let (batches, is_found) = (batches(MOST_HELD..self.count()), AtomicBool::new(false));
        (self.spread)(&self.file.sizes(&batches), &|at| {
            let mut open = batches[at].clone().take_while(|_| !is_found.load(Ordering::Relaxed));
            is_found.fetch_or(open.any(|index| holds(&self.function(index))), Ordering::Relaxed);
        });
        is_found.into_inner()
    }
}
