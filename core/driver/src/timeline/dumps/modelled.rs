//! Which passes of a log we can repeat, and whether we then get what LLVM got.

use std::rc::Rc;

use super::Unread;
use crate::explain::{Explanation, Line, Part, Tone};
use crate::ir::{self, likeness::fingerprints};
use crate::mir::{Function, Reading};
use crate::pass::{Code, CodeRef, Pass, PassKind, structurize};
use crate::paste::Snapshot;
use crate::target::{Family, allocation, assume_function_info, assume_vcc_hints};
use crate::timeline::flags::{COALESCER, GREEDY, LIVE_VARIABLES, PROPAGATION, REWRITER};
use crate::timeline::{Diff, LineKind, State, Task, Timeline, Verdict};

const MOST_LINES_OF_A_DIFFERENCE: usize = 16;

/// How our run of a pass compares with the dump after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agreement {
    Equal,
    /// From our result to LLVM's.
    Differs(Diff),
    /// Why our version of the pass refused this code.
    NotRun(String),
}

impl Agreement {
    pub(super) fn of(kind: &PassKind, ours: &State, theirs: CodeRef<'_>) -> Agreement {
        let diff = match (ours.code(), theirs) {
            (CodeRef::Machine(ours), CodeRef::Machine(theirs)) => Agreement::diff(kind, ours, theirs),
            (CodeRef::Ir(ours), CodeRef::Ir(theirs)) if fingerprints(ours) == fingerprints(theirs) => {
                Diff::default()
            }
            (CodeRef::Ir(_), CodeRef::Ir(theirs)) => {
                Diff::of_texts(&ours.text(), &ir::print::function(theirs), MOST_LINES_OF_A_DIFFERENCE)
            }
            _ => return Agreement::NotRun("the dump after it is in another language".into()),
        };
        if diff.is_empty() { Agreement::Equal } else { Agreement::Differs(diff) }
    }

    fn diff(kind: &PassKind, ours: &Function, theirs: &Function) -> Diff {
        let diff = match kind.name {
            // Its flags are its whole result.
            LIVE_VARIABLES => Diff::with_kill_flags,
            name if name.starts_with(GREEDY) || name == REWRITER => Diff::of_allocations,
            _ => Diff::ignoring_spelling,
        };
        diff(ours, theirs, MOST_LINES_OF_A_DIFFERENCE)
    }

    pub(in crate::timeline) fn verdict(&self) -> Option<Verdict> {
        match self {
            Agreement::Equal => Some(Verdict::EqualToCompile),
            Agreement::Differs(_) => Some(Verdict::DiffersFromCompile),
            Agreement::NotRun(_) => None,
        }
    }

    pub(super) fn explain(&self, explanation: &mut Explanation) {
        explanation.headline += &match self {
            Agreement::Equal => " Our run of it is equal to your compile.".to_owned(),
            Agreement::NotRun(cause) => format!(" Its decisions are not shown: {cause}."),
            Agreement::Differs(_) => {
                " Our run of it differs from your compile, so the timeline goes on from LLVM's code."
                    .to_owned()
            }
        };
        let Agreement::Differs(diff) = self else { return };
        let first = diff.lines.iter().take_while(|line| line.kind != LineKind::Gap);
        let lines = first.filter_map(|line| match line.kind {
            LineKind::Removed => Some(Line::new(format!("We have `{}`", line.text.trim())).toned(Tone::Bad)),
            LineKind::Added => Some(Line::new(format!("LLVM has `{}`", line.text.trim())).toned(Tone::Good)),
            _ => None,
        });
        explanation.parts.push(Part { title: "The first difference".into(), lines: lines.collect() });
    }
}

/// What the titles of a function's dumps say about its compile.
pub(super) struct Plan {
    pub is_whole: bool,
    pub is_from_a_dag: bool,
    is_unoptimised: bool,
}

impl Plan {
    pub fn of(dumps: &[Snapshot]) -> Plan {
        let has = |pass| dumps.iter().any(|dump| Snapshot::follows(&dump.title, pass));
        // Nobody asks for the dump of either pass alone, so a log that has one is taken to have them all.
        let is_whole = has("processimp") || has("localstack");
        Plan {
            is_whole,
            is_from_a_dag: has("finalizeisel") && !has("irtranslator"),
            is_unoptimised: is_whole && (has("regallocfast") || has("fastregisteralloc")),
        }
    }
}

/// Our pass of the name in a title. Old titles have only a description.
fn kind_of(title: &str) -> Option<&'static PassKind> {
    let name = if Snapshot::follows_coalescer(title) { COALESCER } else { Snapshot::pass_of(title) };
    named(name).filter(|kind| kind.matches_llvm && (!kind.takes_ir() || kind.name == structurize::KIND.name))
}

fn named(name: &str) -> Option<&'static PassKind> {
    if let [Task::Pass(kind)] = Task::named(name).ok()?[..] { Some(kind) } else { None }
}

/// Which registers this run of `greedy` allocates. `later` are the dumps after its own.
fn round<'a>(function: &Function, later: impl Iterator<Item = &'a Snapshot> + Clone) -> Option<&'static str> {
    let rounds_left =
        later.clone().filter(|dump| dump.title.starts_with("After") && dump.pass() == GREEDY).count();
    let regs =
        || function.all_insts().flat_map(|inst| function.reg_operands(inst)).filter_map(|it| it.reg.vreg());
    let is_vector = |class| function.target.class_traits(class).is_rvv();
    match (function.target.family, rounds_left) {
        (Family::Amdgcn, 0) => Some("greedy<vgpr>"),
        // Plain `greedy` says why it cannot repeat the round of whole waves.
        (Family::Amdgcn, _) if later.clone().any(|dump| dump.pass() == "si-lower-sgpr-spills") => {
            Some("greedy<sgpr>")
        }
        (Family::Amdgcn, _) => regs().any(|reg| allocation::is_whole_wave(function, reg)).then_some(GREEDY),
        (Family::RiscV, 1) => {
            regs().any(|reg| function.vregs[reg].class.is_some_and(is_vector)).then_some("greedy<rvv>")
        }
        (_, 0) => Some(GREEDY),
        _ => None,
    }
}

impl Timeline {
    /// `None` if we do not model the pass of the next dump, or the log lacks the state before it.
    pub(super) fn start_modelled(&mut self, unread: &Unread) -> Option<Box<dyn Pass>> {
        let next = unread.dumps.front()?;
        let mut kind = kind_of(&next.title).filter(|_| next.title.starts_with("After"))?;
        let previous = self.stages.last().map_or(self.first_title()?, |stage| &stage.name);
        let is_before_it = previous.starts_with("Before") && Snapshot::pass_of(previous) == next.pass();
        if !unread.plan.is_whole && !is_before_it {
            return None;
        }
        let function = match unread.latest.code() {
            CodeRef::Machine(function) if !kind.takes_ir() => function,
            // IR that could not be read has no blocks.
            CodeRef::Ir(function) if kind.takes_ir() && !function.blocks.is_empty() => {
                let input = State::still(unread.latest.to_code(), self.flags.settings.bugs);
                return self.start_stage(kind, Rc::new(input));
            }
            _ => return None,
        };
        // Once copies have become real moves, LLVM's pass takes those for copies.
        if kind.name == PROPAGATION && self.dumps().any(|(_, it)| Snapshot::follows(&it.name, "postrapseudo"))
        {
            return None;
        }
        if kind.name == GREEDY {
            let is_one_round = matches!(function.target.family, Family::Amdgcn | Family::RiscV | Family::X86);
            let name = round(function, unread.dumps.iter().skip(1));
            kind = named(name.filter(|_| unread.plan.is_whole || !is_one_round)?)?;
        }
        let input = if kind.name == REWRITER {
            self.allocation_for_rewriter()?
        } else {
            let mut function = function.clone();
            if function.target.family == Family::Amdgcn
                && function.header.ir.signature(&function.header.name).is_some()
            {
                assume_function_info(&mut function);
            }
            if kind.name.starts_with(GREEDY)
                && let Some((_, dump)) =
                    self.dumps().find(|(_, dump)| dump.pass_name() == "si-shrink-instructions")
                && let Some(shrunk) = dump.output().and_then(State::machine)
            {
                assume_vcc_hints(&mut function, shrunk);
            }
            function.reading = Reading::Compile;
            Rc::new(State::still(Code::Machine(Box::new(function)), self.flags.settings.bugs))
        };
        self.flags.settings.is_unoptimised = unread.plan.is_unoptimised;
        self.start_stage(kind, input)
    }

    /// A dump does not show which registers the allocator chose, so the rewriter takes ours. That needs our
    /// code to be LLVM's still.
    fn allocation_for_rewriter(&self) -> Option<Rc<State>> {
        let at = self.stages.iter().rposition(|stage| stage.kind.is_some())?;
        let (ours, dump, later) = (&self.stages[at], self.stages.get(at + 1)?, self.stages.get(at + 2..)?);
        let is_idle = later.iter().all(|stage| !self.log[stage.steps.start - 1].outcome.changes_code);
        ours.end
            .clone()
            .filter(|_| ours.assigns_registers() && dump.agreement == Some(Agreement::Equal) && is_idle)
    }

    /// LLVM's compile went on where our pass gave up. Returns why it did.
    pub(super) fn take_back_failed_stage(&mut self) -> Option<String> {
        let stage = self.stages.pop_if(|stage| stage.failure.is_some())?;
        self.log.truncate(stage.steps.start - 1);
        self.inst_counts.truncate(self.log.len());
        self.checkpoints.forget_stage(self.stages.len());
        Some(stage.failure?.message)
    }
}
