//! A function at one step, with the pass that holds it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Flags;
use crate::analysis::live::{LiveIntervals, Unreached};
use crate::bug::Bugs;
use crate::pass::relax::{self, Layout};
use crate::pass::{Code, CodeRef, Decision, Detail, Failure, Pass, Step};
use crate::{ir, mir};

pub struct State {
    pub(super) pass: Box<dyn Pass>,
    pub(super) step: usize,
    /// What the step that led here decided, if it was replayed in full.
    pub(super) decision: Option<Decision>,
    bugs: Bugs,
    fresh: OnceCell<Result<LiveIntervals, Unreached>>,
    /// The start of the next pass, if that has computed the intervals of this code.
    lender: OnceCell<Rc<State>>,
    /// IR as a log shows it.
    printed: Option<String>,
}

impl State {
    pub(super) fn new(pass: Box<dyn Pass>, step: usize, bugs: Bugs) -> State {
        State {
            pass,
            step,
            decision: None,
            bugs,
            fresh: OnceCell::new(),
            lender: OnceCell::new(),
            printed: None,
        }
    }

    /// Code that no pass holds.
    pub(super) fn still(code: Code, bugs: Bugs) -> State {
        State::new(Box::new(Still(code)), 0, bugs)
    }

    pub(super) fn printed_as(self, text: String) -> State {
        State { printed: Some(text), ..self }
    }

    pub(super) fn printed(&self) -> Option<&str> {
        self.printed.as_deref()
    }

    /// The pass, to run on. It is copied only if something else still holds the state.
    pub(super) fn resume(self: Rc<State>) -> Box<dyn Pass> {
        Rc::try_unwrap(self).map_or_else(|shared| shared.pass.checkpoint(), |state| state.pass)
    }

    pub fn pass(&self) -> &dyn Pass {
        &*self.pass
    }

    pub fn code(&self) -> CodeRef<'_> {
        self.pass.code()
    }

    /// `None` for IR.
    pub fn machine(&self) -> Option<&mir::Function> {
        self.code().machine()
    }

    pub fn name(&self) -> &str {
        match self.code() {
            CodeRef::Machine(function) => &function.header.name,
            CodeRef::Ir(function) => &function.header.name,
        }
    }

    /// The line of the source that `inst` came from, if any did.
    pub fn line_of(&self, inst: mir::Inst) -> Option<u32> {
        let line = match self.code() {
            CodeRef::Machine(function) => function.insts.get(inst)?.line,
            CodeRef::Ir(function) => function.values.get(inst)?.line,
        };
        (line > 0).then_some(line)
    }

    /// The blocks, printed.
    pub fn text(&self) -> String {
        match self.code() {
            CodeRef::Machine(function) => mir::print::body(function),
            CodeRef::Ir(function) => self.printed.clone().unwrap_or_else(|| ir::print::function(function)),
        }
    }

    pub fn to_code(&self) -> Code {
        match self.code() {
            CodeRef::Machine(function) => Code::Machine(Box::new(function.clone())),
            CodeRef::Ir(function) => Code::Ir(Box::new(function.clone())),
        }
    }

    /// Where each block and branch lies: as the pass has them, or else measured now.
    pub fn layout(&self, flags: &Flags) -> Result<Layout, Failure> {
        let function = self.machine().ok_or_else(|| Failure::new("instructions are not selected yet"))?;
        let options = &flags.settings.options;
        match self.pass.offsets() {
            Some(offsets) => Ok(Layout::new(function, offsets, &relax::branch_bits(options)?)),
            None => relax::layout(function, options),
        }
    }

    /// Saves computing intervals twice. `start` is one of LLVM's passes, before its first step.
    pub(super) fn borrow_intervals(&self, start: &Rc<State>) {
        // LLVM's analysis may split a register, and its intervals are then those of other code.
        let vregs = |state: &State| state.machine().map(|function| function.vregs.len());
        if vregs(self) == vregs(start) {
            self.lender.set(start.clone()).ok();
        }
    }

    /// The intervals that the pass keeps, or else ones computed at the first call. `None` for IR.
    pub fn intervals(&self) -> Option<Result<&LiveIntervals, Unreached>> {
        if let Some(kept) = self.pass.intervals().or_else(|| self.lender.get()?.pass.intervals()) {
            return Some(Ok(kept));
        }
        let function = self.machine()?;
        let fresh = self.fresh.get_or_init(|| LiveIntervals::compute(function, self.bugs));
        Some(fresh.as_ref().map_err(|&unreached| unreached))
    }
}

/// A pass with nothing to do.
#[derive(Clone)]
pub(super) struct Still(pub Code);

impl Pass for Still {
    fn step(&mut self, _: Detail) -> Result<Option<Step>, Failure> {
        Ok(None)
    }

    fn code(&self) -> CodeRef<'_> {
        self.0.as_ref()
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        self.0
    }
}
