//! A log of a compile as a timeline. Each dump is a stage of one step. Before the dump of a pass that we
//! model stand that pass's decisions, made on LLVM's own state; the dump then says whether they were LLVM's.
//!
//! Each dump is read by itself, and then given the ids of the state before it. So an instruction keeps its
//! id from selection to the end, as it does through our own passes.

mod lineage;
mod modelled;
mod old_ids;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::EntityRef;
pub use modelled::Agreement;
use rustc_hash::FxHashMap;

use super::flags::REWRITER;
use super::record::Recorder;
use super::{Flags, Stage, State, Timeline};
use crate::analysis::slots::Slots;
use crate::explain::{Explanation, Line, Part};
use crate::ir;
use crate::mir::{EmbeddedIr, Function, Inst, Reg};
use crate::pass::{Code, CodeRef, Outcome, Pass, Summary};
use crate::paste::{Document, Dumped, Shown, Snapshot};

static CHANGED: Outcome = Outcome { name: "changed", changes_code: true };
static UNCHANGED: Outcome = Outcome { name: "unchanged", changes_code: false };

/// The dumps that are still to be read.
pub(super) struct Unread {
    dumps: VecDeque<Snapshot>,
    plan: modelled::Plan,
    module: Arc<EmbeddedIr>,
    /// What the last dump showed, and its slots if it printed any.
    latest: Rc<State>,
    slots: Option<Rc<Slots>>,
    /// Our version of the next dump's pass has been started.
    has_tried: bool,
    pub(super) runs_our_passes: bool,
}

/// What a timeline knows of the log that it was made from.
#[derive(Default)]
pub(super) struct Logged {
    /// The title of the first dump, which is step 0.
    pub first_title: String,
    /// No pass is missing between two dumps.
    pub is_whole: bool,
    /// For an instruction that a pass duplicated, or made as a part of another, that other.
    pub parents: FxHashMap<Inst, Inst>,
    /// The stages whose own dumps show only loops or regions.
    partial_dumps: Vec<usize>,
}

impl Timeline {
    /// On step 0, which is the first dump. `None` if the function at this position has no log.
    pub(super) fn of_log(document: &Document, function: usize, flags: &Flags) -> Option<Timeline> {
        let (first, rest) = document.snapshots_of(function).split_first()?;
        let header = &document.module.functions.get(function)?.header;
        let (input, slots) = match first.read("") {
            Shown::Machine(dumped) => {
                (machine_state(dumped.code, &header.name, &document.logged_ir, flags), dumped.slots)
            }
            Shown::Ir(text) => (ir_state(text, first.line, &header.name, flags), None),
            Shown::Unchanged => return None,
        };
        let plan = modelled::Plan::of(document.snapshots_of(function));
        let mut timeline = Timeline::of_state(input.clone(), flags.clone());
        let first_title = first.title.to_string();
        timeline.logged = Some(Logged { first_title, is_whole: plan.is_whole, ..Logged::default() });
        timeline.checks.evidence.is_from_a_dag = plan.is_from_a_dag;
        let (dumps, module) = (rest.iter().cloned().collect(), document.logged_ir.clone());
        let unread = Unread {
            dumps,
            plan,
            module,
            latest: input,
            slots: slots.map(Rc::new),
            has_tried: false,
            runs_our_passes: true,
        };
        timeline.recorder = Some(Recorder::of_log(unread));
        Some(timeline)
    }

    pub fn is_from_log(&self) -> bool {
        self.logged.is_some()
    }

    /// Whether the log shows every pass, so that what changed between two dumps is the work of the later one.
    pub fn shows_every_pass(&self) -> bool {
        self.logged.as_ref().is_none_or(|logged| logged.is_whole)
    }

    /// The title of a log's first dump, which is step 0.
    pub fn first_title(&self) -> Option<&str> {
        Some(&self.logged.as_ref()?.first_title)
    }

    /// The stages that are dumps of a log, with their positions in `stages`.
    pub fn dumps(&self) -> impl DoubleEndedIterator<Item = (usize, &Stage)> + Clone {
        self.stages.iter().enumerate().filter(|(_, stage)| stage.kind.is_none())
    }

    /// The instruction of which a pass of the log made `inst` a duplicate or a part.
    pub fn parent_of(&self, inst: Inst) -> Option<Inst> {
        self.logged.as_ref()?.parents.get(&inst).copied()
    }

    /// Starts our version of the next dump's pass, or else reads that dump. `None` once all are read.
    pub(super) fn go_on_in_log(&mut self, unread: &mut Unread) -> Option<Option<Box<dyn Pass>>> {
        if unread.runs_our_passes
            && !std::mem::replace(&mut unread.has_tried, true)
            && let Some(pass) = self.start_modelled(unread)
        {
            return Some(Some(pass));
        }
        let snapshot = unread.dumps.pop_front()?;
        unread.has_tried = false;
        self.add_dump(&snapshot, unread);
        Some(None)
    }

    fn add_dump(&mut self, snapshot: &Snapshot, unread: &mut Unread) {
        let (input, refusal) = (unread.latest.clone(), self.take_back_failed_stage());
        let ours = self
            .stages
            .last()
            .filter(|stage| stage.kind.is_some())
            .and_then(|it| it.kind.zip(it.end.clone()));
        let agree = |theirs: CodeRef<'_>| {
            let compared = ours.as_ref().map(|(kind, ours)| Agreement::of(kind, ours, theirs));
            compared.or(refusal.clone().map(Agreement::NotRun))
        };
        let (step, name, slots_before) =
            (self.log.len() + 1, self.input.name().to_owned(), unread.slots.clone());
        let (end, agreement) = match snapshot.read(input.printed().unwrap_or_default()) {
            Shown::Unchanged => (input.clone(), agree(input.code())),
            Shown::Ir(text) => {
                let state = ir_state(text, snapshot.line, &name, &self.flags);
                (state.clone(), agree(state.code()))
            }
            Shown::Machine(mut dumped) => {
                let agreement = agree(CodeRef::Machine(&dumped.code));
                let ours = ours.as_ref().filter(|_| agreement == Some(Agreement::Equal));
                self.continue_ids(&mut dumped, ours.map(|(_, ours)| &**ours), snapshot, unread);
                let Dumped { code, slots, errors } = *dumped;
                self.checks.evidence.add_errors(self.stages.len(), errors);
                unread.slots = slots.map(Rc::new);
                (machine_state(code, &name, &unread.module, &self.flags), agreement)
            }
        };
        // The rewriter is the first to show which registers the allocator chose.
        if ours.is_some_and(|(kind, _)| kind.name == REWRITER) && agreement != Some(Agreement::Equal) {
            let allocated = self.stages.iter_mut().rfind(|stage| stage.agreement.is_some());
            allocated.into_iter().for_each(|dump| dump.agreement.clone_from(&agreement));
        }
        // A dump may differ from the one before only in its slots or properties.
        let is_same = Rc::ptr_eq(&input, &end) || is_same_code(&input, &end);
        let outcome = if is_same { &UNCHANGED } else { &CHANGED };
        self.checks.evidence.add_dump(
            snapshot,
            self.stages.len(),
            step,
            [slots_before.as_deref(), unread.slots.as_deref()],
        );
        if let Some(logged) = self.logged.as_mut().filter(|_| snapshot.shows_only_parts() && !is_same) {
            logged.partial_dumps.push(self.stages.len());
        }
        self.log.push(Summary { outcome, inst: None, block: None, regs: [Reg::NONE; 2] });
        self.inst_counts.push(self.inst_count(&end) as u32);
        unread.latest = end.clone();
        self.stages.push(Stage {
            name: snapshot.title.to_string(),
            kind: None,
            steps: step..step + 1,
            failure: None,
            agreement,
            start: input.clone(),
            input,
            end: Some(end),
        });
    }

    /// How many ids are taken, once `state` has its own.
    fn inst_count(&self, state: &State) -> usize {
        let taken = self.inst_counts.last().map_or(0, |&count| count as usize);
        taken.max(state.machine().map_or(0, |function| function.insts.len()))
    }

    /// `ours` is our result of the pass, if it is the same code. It knows for certain which instruction is which.
    fn continue_ids(
        &mut self,
        dumped: &mut Dumped,
        ours: Option<&State>,
        snapshot: &Snapshot,
        unread: &Unread,
    ) {
        let earlier = ours.unwrap_or(&unread.latest);
        let Some(old) = earlier.machine() else { return };
        let slots = unread.slots.as_deref().zip(dumped.slots.as_ref()).filter(|_| ours.is_none());
        let found = lineage::between(old, &dumped.code, slots, snapshot.pass());
        let mut count = self.inst_count(earlier);
        let mut fresh = || {
            count += 1;
            Inst::new(count - 1)
        };
        let ids: Vec<Inst> = found.earlier.iter().map(|known| known.unwrap_or_else(&mut fresh)).collect();
        if let Some(logged) = &mut self.logged {
            logged.parents.extend(found.parents.iter().map(|&(inst, parent)| (ids[inst.index()], parent)));
        }
        dumped.slots = dumped.slots.take().map(|slots| renamed_slots(&slots, &dumped.code, &ids));
        dumped.code.reindex_insts(&ids, count);
        dumped.code.reindex_vregs(old);
    }

    /// For a step that is a dump.
    pub(super) fn explain_dump(&self, index: usize) -> Explanation {
        let stage = &self.stages[index];
        let outcome = self.log[stage.steps.start - 1].outcome;
        let mut explanation =
            Explanation { headline: format!("`{}`: {}.", stage.name, outcome.name), parts: Vec::new() };
        if let Some(agreement) = &stage.agreement {
            agreement.explain(&mut explanation);
        }
        if self.logged.as_ref().is_some_and(|logged| logged.partial_dumps.contains(&index)) {
            let text = "This pass prints only its loops or regions. This is the next dump of the whole function, so it also has \
                        what the passes up to that dump did.";
            explanation.parts.push(Part { title: "The dump".into(), lines: vec![Line::new(text)] });
        }
        explanation
    }
}

fn machine_state(mut function: Function, name: &str, module: &Arc<EmbeddedIr>, flags: &Flags) -> Rc<State> {
    let header = function.header_mut();
    (header.name, header.ir) = (name.to_owned(), module.clone());
    Rc::new(State::still(Code::Machine(Box::new(function)), flags.settings.bugs))
}

/// The diffs are of LLVM's own text, so IR that we cannot read lacks only its pictures.
fn ir_state(text: String, line: u32, name: &str, flags: &Flags) -> Rc<State> {
    let mut function =
        ir::parse(&text).ok().and_then(|mut module| module.functions.pop()).unwrap_or_default();
    Arc::make_mut(&mut function.header).name = name.into();
    // Debug records are left out of `text`, so only the function's own line is known.
    function.values.values_mut().for_each(|value| value.line = line);
    Rc::new(State::still(Code::Ir(Box::new(function)), flags.settings.bugs).printed_as(text))
}

fn is_same_code(before: &State, after: &State) -> bool {
    let Some((old, new)) = before.machine().zip(after.machine()) else { return false };
    let shape = |function: &Function, inst| (function.opcode(inst), function.operands(inst).len());
    old.all_insts().map(|inst| shape(old, inst)).eq(new.all_insts().map(|inst| shape(new, inst)))
        && before.text() == after.text()
}

fn renamed_slots(slots: &Slots, function: &Function, ids: &[Inst]) -> Slots {
    let mut entries = Vec::new();
    for &block in &function.layout {
        let (start, end) = (slots.block_start(block), slots.block_end(block));
        entries.push((start, None, block));
        entries.extend(
            slots.insts_between(start, end).map(|(slot, inst)| (slot, Some(ids[inst.index()]), block)),
        );
    }
    entries.extend(function.layout.last().map(|&last| (slots.end(), None, last)));
    Slots::numbered(entries)
}
