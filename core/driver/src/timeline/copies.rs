//! What two coalescers made of each copy of one program: a textbook's beside LLVM's, or any two.
//!
//! Both runs take the code out of SSA in the same way, so a copy has one id in both.

use serde::{Deserialize, Serialize};

use super::flags::COALESCER;
use super::{Stage, Timeline};
use crate::analysis::slots::Slot;
use crate::mir::{Function, Inst, VReg, print};
use crate::pass::colouring::{self, Round, Verdict};
use crate::pass::{Decision, Summary};
use crate::tables::Opcode;

/// Each row costs a replay. Of more copies than this, only those with two fates are listed.
const MOST_ROWS: usize = 60;
const LONGEST_CHAIN: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copies {
    /// Of each run's coalescer.
    pub titles: [String; 2],
    pub total: usize,
    pub removed: [usize; 2],
    /// How many copies only one run removes.
    pub differing: usize,
    pub rows: Vec<CopyRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyRow {
    pub copy: Inst,
    pub text: String,
    pub fates: [CopyFate; 2],
    /// Where LLVM and a textbook part for a reason that is worth knowing.
    pub lesson: Option<Contrast>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyFate {
    pub is_removed: bool,
    /// The step that settled it, with its outcome and its sentence.
    pub step: usize,
    pub outcome: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contrast {
    pub title: String,
    pub text: String,
    /// The instruction that it speaks of.
    pub inst: Inst,
}

impl Stage {
    fn coalesces(&self) -> bool {
        self.kind.is_some_and(|kind| kind.name == COALESCER || kind.colours_a_graph())
    }

    fn leaves(&self, copy: Inst) -> bool {
        self.output().and_then(|state| state.machine()).is_some_and(|function| is_copy(function, copy))
    }

    /// A copy that became a store or a load is gone, but nothing is saved.
    fn removes(&self, copy: Inst) -> bool {
        let round = self.output().and_then(|state| state.pass().colouring());
        !self.leaves(copy) && round.is_none_or(|round| is_copy(&round.code.function, copy))
    }

    pub(super) fn spilled_copies(&self) -> usize {
        let Some(input) = self.input().machine().filter(|_| self.coalesces()) else { return 0 };
        input.all_insts().filter(|&it| is_copy(input, it) && !self.leaves(it) && !self.removes(it)).count()
    }
}

impl Timeline {
    /// The position of the first coalescer among the stages, with its input.
    fn coalescer(&self) -> Result<(usize, &Function), String> {
        let at =
            self.stages.iter().position(Stage::coalesces).ok_or("Both runs need a pass that coalesces.")?;
        let stage = &self.stages[at];
        let ends = stage.input().machine().zip(stage.output().and_then(|state| state.machine()));
        let why = || stage.failure.as_ref().map_or("it was stopped", |failure| &failure.message);
        ends.map(|(input, _)| (at, input))
            .ok_or_else(|| format!("{} did not finish: {}.", stage.title(), why()))
    }

    /// Both runs must have ended, and move to some other step. The error is a sentence.
    pub fn compare_copies(&mut self, other: &mut Timeline) -> Result<Copies, String> {
        let ((ours, input), (theirs, their_input)) = (self.coalescer()?, other.coalescer()?);
        if !input.all_insts().eq(their_input.all_insts()) || print::body(input) != print::body(their_input) {
            return Err(
                "The two coalescers are given different code. Run the same passes before both.".into()
            );
        }
        let copies = input.all_insts().filter(|&inst| is_copy(input, inst));
        let mut all: Vec<_> = copies
            .map(|copy| (copy, [&self.stages[ours], &other.stages[theirs]].map(|it| it.removes(copy))))
            .collect();
        let differs = |&(_, [a, b]): &(Inst, [bool; 2])| a != b;
        let mut result = Copies {
            titles: [&self.stages[ours], &other.stages[theirs]].map(|stage| stage.title().to_owned()),
            total: all.len(),
            removed: [0, 1].map(|side| all.iter().filter(|(_, is_removed)| is_removed[side]).count()),
            differing: all.iter().filter(|it| differs(it)).count(),
            rows: Vec::new(),
        };
        all.retain(|it| result.total <= MOST_ROWS || differs(it));
        let listed: Vec<_> =
            all.into_iter().take(MOST_ROWS).map(|(copy, _)| (copy, print::inst(input, copy))).collect();
        for (copy, text) in listed {
            let fates = [self.fate(ours, copy), other.fate(theirs, copy)];
            let lesson = contrast(copy, (self, &fates[0]), (other, &fates[1]))
                .or_else(|| contrast(copy, (other, &fates[1]), (self, &fates[0])));
            result.rows.push(CopyRow { copy, text, fates, lesson });
        }
        Ok(result)
    }

    /// Moves to the step that settled `copy`: the last on it, unless it went in a step on something else.
    fn fate(&mut self, stage: usize, copy: Inst) -> CopyFate {
        let (is_gone, is_removed) = (!self.stages[stage].leaves(copy), self.stages[stage].removes(copy));
        let steps = self.stages[stage].steps.clone();
        let own = steps.clone().rfind(|&step| self.summary_of(step).is_some_and(|it| it.inst == Some(copy)));
        let takes_it = |it: &Summary| it.outcome.changes_code || it.outcome == &colouring::Decision::JOINED;
        let mut step = own.unwrap_or(steps.start);
        if is_gone && !(is_removed && own.and_then(|step| self.summary_of(step)).is_some_and(takes_it)) {
            let mut last = steps.end - 1;
            while step < last {
                let middle = step.midpoint(last);
                self.seek(middle);
                let is_there = self.after().machine().is_some_and(|function| is_copy(function, copy));
                (step, last) = if is_there { (middle + 1, last) } else { (step, middle) };
            }
        }
        self.seek(step);
        let outcome = self.summary().map_or("", |it| it.outcome.name);
        let (outcome, reason) = match self.summary() {
            _ if own.is_none() && !is_gone => ("not tried", "No step is about this copy.".to_owned()),
            Some(it) if it.outcome == &colouring::Decision::REWRITTEN => {
                ("same colour", "It was not joined, but both ends happen to get one colour.".to_owned())
            }
            _ if own != Some(step) && outcome != colouring::Decision::SPILL_CODE.name => {
                ("erased", format!("It goes along in another step. {}", self.explanation().headline))
            }
            _ => (outcome, self.explanation().headline.clone()),
        };
        CopyFate { is_removed, step, outcome: outcome.to_owned(), reason }
    }
}

fn is_copy(function: &Function, inst: Inst) -> bool {
    function.block_of(inst).is_some() && function.opcode(inst) == Opcode::COPY
}

/// Each timeline is on the step of its fate.
fn contrast(copy: Inst, book: (&Timeline, &CopyFate), llvm: (&Timeline, &CopyFate)) -> Option<Contrast> {
    use crate::pass::coalescer::{Decision::Copy, Fate, Refusal};
    let (Decision::Colouring(ours), Decision::Coalescer(theirs)) = (book.0.decision()?, llvm.0.decision()?)
    else {
        return None;
    };
    let (colouring::Decision::Copy { verdict, ends, .. }, Copy(theirs)) = (&**ours, &**theirs) else {
        return None;
    };
    let say = |title: &str, text: &str| Some(Contrast { title: title.into(), text: text.into(), inst: copy });
    let is_joined =
        matches!(theirs.fate, Fate::Joined | Fate::CopiedBack(_) | Fate::Identity) && llvm.1.is_removed;
    match (verdict, theirs.fate) {
        _ if book.1.is_removed == llvm.1.is_removed => None,
        (&Verdict::Interfere(at), _) if is_joined => {
            let round = book.0.before().pass().colouring()?;
            let (function, [written, live]) = (&round.code.function, equal_at(round, at, *ends)?);
            let (place, [written, live]) =
                (print::inst(function, at), [written, live].map(|it| print::reg(function, it)));
            let text = format!(
                "`{place}` writes `{written}` while `{live}` is live, so the graph has an edge. But both hold the same \
                 value there. LLVM compares values, and finds no conflict."
            );
            Some(Contrast { title: "Values beat interference".into(), text, inst: at })
        }
        (Verdict::Part, _) if is_joined => say(
            "Lanes beat whole registers",
            "A node is a whole register. LLVM follows each lane, and can join a register into one.",
        ),
        (Verdict::Risky(_), _) if is_joined => say(
            "LLVM does not count registers",
            "It joins whatever has no conflict, and its allocator splits the result again if it does not fit.",
        ),
        (_, Fate::Rematerialised { .. }) if theirs.turn.copy == copy => {
            say("No join is needed", "LLVM computes the value again in place of the copy.")
        }
        (Verdict::Join { .. }, _) if matches!(theirs.notes.refusal, Some(Refusal::NotReserved(_))) => say(
            "LLVM leaves it to the allocator",
            "Its coalescer joins nothing into a register that can be allocated. The copy becomes a hint, which `regalloc` follows if it can.",
        ),
        _ => None,
    }
}

/// If `at` is a copy into one of `nodes`, and all that is live of the other has the value that it copies: its
/// destination, and one such register.
fn equal_at(round: &Round, at: Inst, nodes: [crate::mir::Reg; 2]) -> Option<[VReg; 2]> {
    let (function, live, graph) = (&round.code.function, &round.code.live, &round.graph);
    let written = function.reg_operands(at).next().filter(|_| is_copy(function, at))?.reg.vreg()?;
    let (slot, other) =
        (live.slots.of(at).reg(), nodes.into_iter().find(|&it| it != graph.leader(written.into()))?);
    let mut rivals = graph.members(other);
    let source = function.reg_operands(at).nth(1)?.reg;
    rivals.retain(|&reg| source != reg.into() && live.of(reg).main.is_live_at(slot));
    let value = origin(round, written, slot)?;
    rivals.iter().all(|&reg| origin(round, reg, slot) == Some(value)).then_some([written, *rivals.first()?])
}

/// The def that the value of `reg` at `slot` comes from, through copies of whole registers.
fn origin(round: &Round, mut reg: VReg, mut slot: Slot) -> Option<(VReg, Slot)> {
    let (function, live) = (&round.code.function, &round.code.live);
    for _ in 0..LONGEST_CHAIN {
        let range = &live.of(reg).main;
        let def = range.def(range.value_at(slot)?);
        let is_whole =
            |&inst: &Inst| function.reg_operands(inst).all(|it| it.sub.is_none() && !it.is_undef());
        let copy = live
            .slots
            .inst_at(def)
            .filter(|&inst| !def.is_block() && is_copy(function, inst))
            .filter(is_whole);
        match copy.and_then(|copy| function.reg_operands(copy).nth(1)?.reg.vreg()) {
            Some(source) => (reg, slot) = (source, def.base()),
            None => return Some((reg, def)),
        }
    }
    None
}
