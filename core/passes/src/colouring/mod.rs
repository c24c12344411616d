//! Register allocation by graph colouring, with four ways to coalesce, as compiler textbooks teach it.
//!
//! ```text
//! b = a                a and b are one node        r1 = r1 + 1
//! c = b + 1      =>    and c is another      =>    return r1
//! return c
//! ```
//!
//! Nodes are joined in the graph alone. The code changes in two kinds of step: when spill code is written, after
//! which a new `Round` starts with no joins, and at the end, when each register is replaced by its colour.
//!
//! The method and aggressive coalescing are Chaitin's (1981, 1982). Optimistic colouring and the first conservative
//! test are those of Briggs, Cooper and Torczon (1994). The second test and iterated coalescing are George and
//! Appel's (1996).

mod build;
mod decision;
mod graph;
mod judge;
mod palette;
mod round;
mod spill;

use std::sync::Arc;

pub use decision::{Decision, Occasion};
pub use graph::{Edge, Graph, Move, Node, Progress, Standing};
pub use judge::{Neighbour, Test, Verdict};
pub use round::Round;

use crate::analysis::live::LiveFunction;
use crate::bug::Bugs;
use crate::greedy::input::{drop_physical_kills, problem_with};
use crate::live_edit::physical::PhysRegs;
use crate::mir::{Function, Inst, Property};
use crate::{
    Code, CodeRef, Detail, Failure, Needs, Pass, PassKind, PassOption, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary, rewriter,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Joins whatever does not interfere.
    Aggressive,
    Briggs,
    George,
    /// Simplifies between joins, and tries a move again when degrees have fallen.
    Iterated,
}

pub const K: PassOption =
    PassOption { name: "k", default: "4", help: "K, the number of registers to colour with" };

const fn kind(name: &'static str, title: &'static str, start: fn(Code, &Settings) -> Started) -> PassKind {
    PassKind {
        name,
        aliases: &[],
        title,
        matches_llvm: false,
        pipelines: Pipelines::None,
        needs: Needs::MachineCode,
        proof: Proof::Allocation,
        picture: Picture::Interference,
        options: &[K],
        start,
    }
}

pub const AGGRESSIVE: PassKind = kind("aggressive-coalescing", "Aggressive coalescing", |code, settings| {
    start(code, settings, Strategy::Aggressive)
});
pub const BRIGGS: PassKind =
    kind("briggs-coalescing", "Conservative coalescing (Briggs)", |code, settings| {
        start(code, settings, Strategy::Briggs)
    });
pub const GEORGE: PassKind =
    kind("george-coalescing", "Conservative coalescing (George)", |code, settings| {
        start(code, settings, Strategy::George)
    });
pub const ITERATED: PassKind =
    kind("iterated-coalescing", "Iterated coalescing (George and Appel)", |code, settings| {
        start(code, settings, Strategy::Iterated)
    });

impl PassKind {
    /// Whether it is one of the passes of this module.
    pub fn colours_a_graph(&self) -> bool {
        self.options.first().is_some_and(|option| option.name == K.name)
    }
}

#[derive(Clone)]
struct Colouring {
    round: Round,
    k: usize,
    /// Why the round's graph was built, until a step has said so.
    news: Option<Occasion>,
    rewritten: Option<Arc<Function>>,
}

fn start(code: Code, settings: &Settings, strategy: Strategy) -> Started {
    let (mut function, k) = (crate::machine_code(code)?, settings.number(&K)? as usize);
    crate::require_whole(&function)?;
    if !function.target.models_allocation() {
        return Err(Failure::new(
            "colouring needs the allocation order and spill code of the target, which are modelled for AMDGPU, \
             AArch64, RISC-V, X86 and the plain machine",
        ));
    } else if !function.header.tracks_liveness {
        return Err(Failure::new("colouring needs each block's live-ins: set `tracksRegLiveness`"));
    } else if function.header.flag("hasEHFunclets") == Some(true) {
        return Err(Failure::new("colouring across funclets is not modelled"));
    }
    for inst in function.all_insts() {
        if let Some(problem) = problem_with(&function, inst).or_else(|| open_tie(&function, inst)) {
            return Err(Failure::new(problem).at(Some(inst)));
        }
    }
    function.set_property(Property::IsSsa, false);
    let first_temporary = function.vregs.len() as u32;
    let round = Round::new(function, strategy, k, first_temporary)?;
    Ok(Box::new(Colouring { round, k, news: Some(Occasion::First), rewritten: None }))
}

fn open_tie(function: &Function, inst: Inst) -> Option<String> {
    let partner = |position: u8| function.operands(inst).get(usize::from(position))?.reg();
    let is_open =
        function.reg_operands(inst).any(|own| own.tied.and_then(partner).is_some_and(|it| it.reg != own.reg));
    is_open.then(|| {
        "colouring needs tied operands to name one register: run `twoaddressinstruction` first".into()
    })
}

impl Colouring {
    fn decide(&mut self) -> Result<Decision, Failure> {
        if let Some(occasion) = self.news.take() {
            return Ok(Decision::Built(occasion));
        } else if let Some(decision) = self.round.next()? {
            return Ok(decision);
        }
        let (groups, mut function) = (spill::victims(&self.round, self.k)?, self.round.code.function.clone());
        if groups.is_empty() {
            return self.rewrite(function);
        }
        let made = spill::rewrite(&mut function, &groups)?;
        self.round = Round::new(function, self.round.strategy, self.k, self.round.code.first_temporary)?;
        self.news = Some(Occasion::AfterSpills);
        Ok(Decision::SpillCode { regs: groups.concat(), made })
    }

    fn rewrite(&mut self, mut function: Function) -> Result<Decision, Failure> {
        let (graph, old) = (&self.round.graph, &self.round.code.function);
        drop_physical_kills(&mut function, &PhysRegs::new(old));
        let mut code = LiveFunction::new(function, Bugs::default())
            .map_err(|_| Failure::new("some read of a register has no def"))?;
        code.track_physical();
        // Computing intervals may have split a register, so its operands say which node it was.
        for reg in code.function.vregs.keys() {
            let was = code.mentions.of(reg).first().and_then(|mention| old.operand(mention.id).reg());
            code.homes.set_phys(reg, was.and_then(|was| graph.colour(graph.leader(was.reg))));
        }
        let function = rewriter::rewrite_at_once(code)?;
        let copies = graph.moves.iter().map(|of| of.copy);
        let (kept, erased) = copies.partition(|&copy| {
            function.block_of(copy).is_some() && rewriter::copy_ends(&function, copy).is_some()
        });
        self.rewritten = Some(Arc::new(function));
        Ok(Decision::Rewritten { erased, kept })
    }

    fn function(&self) -> &Function {
        self.rewritten.as_deref().unwrap_or(&self.round.code.function)
    }
}

impl Pass for Colouring {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        if self.rewritten.is_some() {
            return Ok(None);
        }
        let decision = self.decide()?;
        let inst = if let Decision::Copy { copy, .. } = decision { Some(copy) } else { None };
        let block = inst.and_then(|inst| self.function().block_of(inst));
        Ok(Some(Step {
            summary: Summary { outcome: decision.outcome(), inst, block, regs: decision.nodes() },
            decision: (detail == Detail::Full).then(|| crate::Decision::Colouring(Box::new(decision))),
        }))
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(self.function())
    }

    fn colouring(&self) -> Option<&Round> {
        Some(&self.round)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.function().clone()))
    }
}
