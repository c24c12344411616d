//! Shrinks an input while a failure stays.
//!
//! Each edit is tried on runs of items, long runs first, and all edits again until none helps. A candidate
//! is repaired and verified, then printed and read back, so what is tested is exactly what the user gets.

mod blocks;
mod edits;
mod goal;
mod ir_edits;
mod program;
mod repair;

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

pub use self::goal::Goal;
use self::goal::Symptom;
use self::program::{Choice, Program};
use crate::mir::{Function, Inst};
use crate::timeline::{Flags, Input};

pub struct Reducer<'a> {
    flags: Flags,
    test: Test<'a>,
    program: Program,
    text: String,
    /// What the verifier says of the input. A candidate may add nothing to it.
    complaints: Vec<String>,
    tried: FxHashSet<u64>,
    cursor: Cursor,
    progress: Progress,
}

enum Test<'a> {
    /// The position is that of the chosen copy among the function's instructions.
    Own(Symptom, Option<usize>),
    Outside(Box<dyn FnMut(&str) -> bool + 'a>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub functions: usize,
    pub blocks: usize,
    pub instructions: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub input: Size,
    pub best: Size,
    /// How often the failure was tested for.
    pub tests: usize,
    pub done: bool,
}

/// The input does not show the failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NothingToKeep(&'static str);

/// The next edit to try. Runs go from the end, so that a removal renumbers nothing that is still to come.
#[derive(Clone, Copy, Default)]
struct Cursor {
    choice: Choice,
    /// 0 before the edit's first run.
    length: usize,
    end: usize,
    round_helped: bool,
}

impl<'a> Reducer<'a> {
    /// Reduces the first of `functions` that shows `goal`'s failure under `flags`.
    pub fn new(functions: &[Function], flags: &Flags, goal: &Goal) -> Result<Reducer<'a>, NothingToKeep> {
        let programs = functions.iter().map(|function| Program::Machine(vec![function.clone()]));
        Reducer::of_first(programs, flags, goal)
    }

    /// The same for the functions at these positions of `input`, which may be IR.
    pub fn of_input(
        input: &Input,
        positions: Range<usize>,
        goal: &Goal,
    ) -> Result<Reducer<'a>, NothingToKeep> {
        let Some(functions) = input.ir.functions.get(positions.clone()) else {
            return Reducer::new(&input.machine_functions(positions), &input.flags, goal);
        };
        let programs =
            functions.iter().filter_map(|function| Program::of_ir(&input.standalone_ir(function), function));
        Reducer::of_first(programs, &input.flags, goal)
    }

    fn of_first(
        mut programs: impl Iterator<Item = Program>,
        flags: &Flags,
        goal: &Goal,
    ) -> Result<Reducer<'a>, NothingToKeep> {
        let start = |program: Program| {
            let test =
                Test::Own(Symptom::of(&program.first(), flags, goal)?, position(&program, goal.copy()));
            Some(Reducer::start(program, flags, test))
        };
        programs.find_map(start).ok_or(NothingToKeep(goal.absence()))
    }

    /// `test` gets a whole file, and says whether the failure is still there.
    pub fn with_test(
        functions: &[Function],
        flags: &Flags,
        test: impl FnMut(&str) -> bool + 'a,
    ) -> Result<Reducer<'a>, NothingToKeep> {
        let program = Program::Machine(functions.to_vec());
        let mut reducer = Reducer::start(program.clone(), flags, Test::Outside(Box::new(test)));
        let text = reducer.text.clone();
        let fails = !functions.is_empty() && reducer.still_fails(&text, &program, None);
        fails.then_some(reducer).ok_or(NothingToKeep("the test does not hold for the input"))
    }

    fn start(program: Program, flags: &Flags, test: Test<'a>) -> Reducer<'a> {
        let mut flags = flags.clone();
        // The IR may be dropped, and with it the attributes that name the processor.
        if let [only] = program.machine() {
            flags.target = only.target.spec.clone();
        }
        let size = program.size();
        Reducer {
            text: program.file(&flags),
            flags,
            test,
            complaints: program.machine().iter().flat_map(repair::complaints).collect(),
            program,
            tried: FxHashSet::default(),
            cursor: Cursor::default(),
            progress: Progress { input: size, best: size, ..Progress::default() },
        }
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The flags, bug switches included, under which `best` fails.
    pub fn flags(&self) -> &Flags {
        &self.flags
    }

    /// The smallest failing input so far, as a test file.
    pub fn best(&self) -> String {
        match &self.test {
            Test::Own(symptom, _) => {
                let comment = if self.is_ir() { ';' } else { '#' };
                format!("{comment} {}\n{}", symptom.describe(&self.program.first(), &self.flags), self.text)
            }
            Test::Outside(_) => self.text.clone(),
        }
    }

    pub fn is_ir(&self) -> bool {
        matches!(self.program, Program::Ir(_))
    }

    /// The step of `best` that fails, or that refuses the copy.
    pub fn failing_step(&self) -> Option<usize> {
        let Test::Own(symptom, copy) = &self.test else { return None };
        symptom.step(&self.program.first(), &self.flags, inst_at(&self.program, *copy))
    }

    pub fn finish(&mut self) {
        while !self.step() {}
    }

    /// Tries one candidate, and says whether the reduction has ended. It may be left at any point.
    pub fn step(&mut self) -> bool {
        let Some(run) = self.next_run() else { return true };
        if let Some(candidate) = self.program.edited(self.cursor.choice, run, &self.complaints) {
            self.consider(&candidate);
        }
        false
    }

    fn consider(&mut self, candidate: &Program) {
        let chosen = if let Test::Own(_, copy) = self.test { copy } else { None };
        let copy = position(candidate, inst_at(&self.program, chosen));
        let text = candidate.file(&self.flags);
        if text == self.text || !self.tried.insert(FxBuildHasher.hash_one(&text)) {
            return;
        }
        let Some(read) = candidate.read_back(&text).filter(|read| self.still_fails(&text, read, copy)) else {
            return;
        };
        self.progress.best = read.size();
        self.cursor.round_helped = true;
        if let [only] = read.machine() {
            self.flags.target = only.target.spec.clone();
        }
        (self.program, self.text) = (read, text);
    }

    fn still_fails(&mut self, text: &str, program: &Program, copy: Option<usize>) -> bool {
        self.progress.tests += 1;
        match &mut self.test {
            Test::Outside(test) => test(text),
            Test::Own(symptom, position) => {
                let holds = symptom.recurs(&program.first(), &self.flags, inst_at(program, copy));
                *position = if holds { copy } else { *position };
                holds
            }
        }
    }

    fn next_run(&mut self) -> Option<Range<usize>> {
        while !self.progress.done {
            let cursor = &mut self.cursor;
            let (count, in_runs) = self.program.items(cursor.choice);
            let end = cursor.end.min(count);
            if end > 0 {
                cursor.end = end.saturating_sub(cursor.length);
                return Some(cursor.end..end);
            }
            cursor.length = match cursor.length {
                0 if in_runs => count.div_ceil(2).max(1),
                0 => 1,
                length => length.min(count) / 2,
            };
            if cursor.length > 0 {
                cursor.end = count;
            } else if let Some(next) = self.program.after(cursor.choice) {
                // An edit may have done away with the items that were still to come.
                (cursor.choice, cursor.end) = (next, 0);
            } else {
                self.progress.done = !std::mem::take(cursor).round_helped;
            }
        }
        None
    }
}

/// Reading a file back keeps the positions of its instructions, and not their ids.
fn position(program: &Program, inst: Option<Inst>) -> Option<usize> {
    let inst = inst?;
    program.machine().first()?.all_insts().position(|other| other == inst)
}

fn inst_at(program: &Program, position: Option<usize>) -> Option<Inst> {
    program.machine().first()?.all_insts().nth(position?)
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Progress { input, best, tests, .. } = self;
        write!(f, "instructions: {} of {}, ", best.instructions, input.instructions)?;
        write!(f, "blocks: {} of {}, tests: {tests}", best.blocks, input.blocks)
    }
}

impl fmt::Display for NothingToKeep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is nothing to reduce: {}", self.0)
    }
}

impl std::error::Error for NothingToKeep {}
