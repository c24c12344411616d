//! What is being reduced, in either language.

use std::ops::Range;
use std::sync::Arc;

use super::{Size, edits, ir_edits, repair};
use crate::ir;
use crate::mir::parse::{self, Outline};
use crate::mir::{EmbeddedIr, Function, Notes, print};
use crate::pass::Code;
use crate::paste;
use crate::timeline::{Flags, Test};

#[derive(Clone)]
pub enum Program {
    /// Only an outside test can need more than one function.
    Machine(Vec<Function>),
    /// One function, with what it refers to.
    Ir(ir::Module),
}

/// One edit on one function; without a function, the removal of functions.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub function: Option<usize>,
    pub edit: usize,
}

impl Program {
    /// `text` defines one function, to be run as `like` is.
    pub fn of_ir(text: &str, like: &ir::Function) -> Option<Program> {
        let mut module = ir::parse(text).ok().filter(|module| module.functions.len() == 1)?;
        module.functions[0].target.clone_from(&like.target);
        Some(Program::Ir(module))
    }

    /// None for IR.
    pub fn machine(&self) -> &[Function] {
        if let Program::Machine(functions) = self { functions } else { &[] }
    }

    pub fn first(&self) -> Code {
        match self {
            Program::Machine(functions) => Code::Machine(Box::new(functions[0].clone())),
            Program::Ir(module) => Code::Ir(Box::new(module.functions[0].clone())),
        }
    }

    pub fn size(&self) -> Size {
        match self {
            Program::Machine(functions) => Size {
                functions: functions.len(),
                blocks: functions.iter().map(|function| function.layout.len()).sum(),
                instructions: functions.iter().map(|function| function.all_insts().count()).sum(),
            },
            Program::Ir(module) => {
                let only = &module.functions[0];
                Size { functions: 1, blocks: only.layout().count(), instructions: only.all_insts().count() }
            }
        }
    }

    /// `None` once each edit has had its turn on each function.
    pub fn after(&self, Choice { function, edit }: Choice) -> Option<Choice> {
        let (functions, edits) = match self {
            Program::Machine(functions) => (functions.len(), edits::EDITS.len()),
            Program::Ir(_) => (1, ir_edits::EDITS.len()),
        };
        if function.is_some() && edit + 1 < edits {
            return Some(Choice { function, edit: edit + 1 });
        }
        let next = function.map_or(0, |function| function + 1);
        (next < functions).then_some(Choice { function: Some(next), edit: 0 })
    }

    /// How many items there are to try `choice` on, and whether it takes several at a time.
    pub fn items(&self, Choice { function, edit }: Choice) -> (usize, bool) {
        match (self, function) {
            (_, None) => (self.machine().len(), true),
            (Program::Machine(functions), Some(at)) => edits::EDITS[edit].items(&functions[at]),
            (Program::Ir(module), Some(at)) => ir_edits::EDITS[edit].items(&module.functions[at]),
        }
    }

    /// `None` if the edit does not apply, or gives the verifier more than its `complaints`.
    pub fn edited(&self, choice: Choice, run: Range<usize>, complaints: &[String]) -> Option<Program> {
        let mut new = self.clone();
        match (&mut new, choice.function) {
            (Program::Machine(functions), None) => {
                functions.drain(run);
                functions.first()?;
            }
            (Program::Machine(functions), Some(at)) => {
                let apply = edits::EDITS[choice.edit].apply;
                functions[at] = repair::edited(&functions[at], complaints, |function| apply(function, run))?;
            }
            (Program::Ir(module), at) => {
                let function = &mut module.functions[at?];
                let was_long = ir_edits::runs_long(function);
                (ir_edits::EDITS[choice.edit].apply)(function, run)?;
                (was_long || !ir_edits::runs_long(function)).then_some(())?;
            }
        }
        Some(new)
    }

    pub fn file(&self, flags: &Flags) -> String {
        match self {
            Program::Machine(functions) => match &functions[..] {
                [only] => Test::of_machine(only, flags).text,
                _ => flags.run_lines() + &print::functions(functions),
            },
            Program::Ir(module) => {
                let name = &module.functions[0].header.name;
                Test::of_ir(&EmbeddedIr::new(ir::print::module(module)).slice(name, None, ""), flags).text
            }
        }
    }

    /// Reads `text`, which is this program's file, for the same targets.
    pub fn read_back(&self, text: &str) -> Option<Program> {
        let like = match self {
            Program::Machine(like) => like,
            Program::Ir(module) => return Program::of_ir(text, &module.functions[0]),
        };
        let (source, mut notes) = (Arc::new(text.to_owned()), Notes::default());
        if like.first()?.target.is_plain() {
            // Reading adds an instruction for what has lost its def, and so would move the others.
            let function = paste::read_plain(text, &mut notes);
            let is_alike =
                notes.errors.is_empty() && function.all_insts().count() == like[0].all_insts().count();
            return is_alike.then(|| Program::Machine(vec![function]));
        }
        let outline = Outline::of_file(&source, &mut notes);
        let ir = Arc::new(EmbeddedIr::new(outline.ir_text()));
        let mut targets = like.iter().map(|function| function.target.clone());
        let mut next_target = |_: &_, _: &mut _| targets.next().unwrap_or_else(|| like[0].target.clone());
        let functions = parse::File::new(outline, ir, like.first()?.reading, &mut next_target, &mut notes)
            .read(&mut notes)
            .functions;
        (notes.errors.is_empty() && functions.len() == like.len()).then_some(Program::Machine(functions))
    }
}
