//! Why a move or a spill is there, in a few sentences.
//!
//! A sentence is either read off LLVM's own states, or it is the headline of one of our decisions. A decision
//! counts only if our run of its pass was equal to the compile.

mod hint;
mod origin;
mod spill;

use std::cell::OnceCell;

use super::moves::{History, MoveKind, is_allocator};
use super::{Locations, bare_text};
use crate::analysis::live::LiveIntervals;
use crate::mir::{Function, Inst, print};
use crate::target::ReservedRegs;
use crate::timeline::{Stage, Timeline};

pub(super) enum Sentence {
    Text(String),
    /// The headline of this step.
    Decision(usize),
}

pub(super) struct Reasons<'a> {
    pub history: &'a History<'a>,
    /// For each state.
    intervals: Vec<OnceCell<Option<LiveIntervals>>>,
    reserved: Vec<OnceCell<ReservedRegs>>,
    rounds: Vec<OnceCell<Option<spill::Round>>>,
    /// For each state that our own pass led to, the last step on each instruction.
    decisions: Vec<OnceCell<Vec<usize>>>,
}

impl<'a> Reasons<'a> {
    pub fn new(history: &'a History<'a>) -> Reasons<'a> {
        fn cells<T>(history: &History<'_>) -> Vec<OnceCell<T>> {
            history.states.iter().map(|_| OnceCell::new()).collect()
        }
        Reasons {
            history,
            intervals: cells(history),
            reserved: cells(history),
            rounds: cells(history),
            decisions: cells(history),
        }
    }

    fn intervals(&self, state: usize) -> Option<&LiveIntervals> {
        let compute = || LiveIntervals::compute(self.history.function(state), Default::default()).ok();
        self.intervals[state].get_or_init(compute).as_ref()
    }

    /// The step in which our run of the pass that led to `state` made `inst`, or else last decided on it.
    pub fn decision(&self, state: usize, inst: Inst) -> Option<usize> {
        let (timeline, stage): (_, &Stage) = (self.history.timeline, self.history.states[state].ours?);
        let last = self.decisions[state].get_or_init(|| {
            let mut last = vec![0; self.history.function(state).insts.len()];
            for (step, inst) in
                stage.steps.clone().filter_map(|step| Some((step, timeline.summary_of(step)?.inst?)))
            {
                last.get_mut(inst.as_u32() as usize).into_iter().for_each(|last| *last = step);
            }
            last
        });
        let birth = timeline.birth_of(inst).filter(|step| stage.steps.contains(step));
        let birth = birth.or_else(|| timeline.spill_folded_into(stage, inst));
        birth.or(last.get(inst.as_u32() as usize).copied().filter(|&step| step > 0))
    }

    /// Why the pass that led to `state` made `inst`, or made it a move or a spill. Empty if we cannot say.
    pub fn made(&self, state: usize, inst: Inst) -> Vec<Sentence> {
        let kind = self.history.kind(state, inst);
        let decision = self.decision(state, inst);
        match kind {
            Some(kind) if is_allocator(&self.history.states[state].pass) => {
                let part = decision.and_then(|step| self.part_in(state, inst, step));
                let facts = self.why_evicted(state, inst, kind).into_iter().chain(part);
                facts.map(Sentence::Text).chain(decision.map(Sentence::Decision)).collect()
            }
            _ if let Some(step) = decision.filter(|_| kind != Some(MoveKind::Move)) => {
                vec![Sentence::Decision(step)]
            }
            Some(kind) => Vec::from_iter(self.why_made(state, inst, kind, decision)),
            None => Vec::new(),
        }
    }

    /// All that we can say of `inst`, which is a move or a spill in the last state.
    pub fn whole(&self, inst: Inst) -> Vec<Sentence> {
        let history = self.history;
        let (born, first) = history.origin(history.last, inst);
        let mut sentences = self.made(born, first);
        if history.kind(born, first) == Some(MoveKind::Move) {
            let lives = std::iter::successors(Some((history.last, inst)), |&(state, inst)| {
                history.earlier(state, inst)
            });
            let mut lives: Vec<(usize, Inst)> = lives.take_while(|&(state, _)| state > born).collect();
            lives.reverse();
            sentences.extend(lives.into_iter().flat_map(|(state, inst)| self.kept(state, inst)));
        }
        sentences
    }

    /// Why the pass that led to `state` could not get rid of the copy `inst`, if it is one that tries.
    pub fn kept(&self, state: usize, inst: Inst) -> Vec<Sentence> {
        let Some(before) =
            state.checked_sub(1).filter(|&before| self.history.function(before).has_inst(inst))
        else {
            return Vec::new();
        };
        if self.history.states[state].ours.is_some_and(|stage| stage.name == "register-coalescer") {
            return Vec::from_iter(self.decision(state, inst).map(Sentence::Decision));
        }
        self.why_ends_differ(before, inst)
    }
}

/// Turns sentences into text. It moves through the steps once, and goes back to where it was.
pub(super) fn render(timeline: &mut Timeline, reasons: &[&[Sentence]]) -> Vec<String> {
    let mut is_needed = vec![false; timeline.last_step() + 1];
    for sentence in reasons.iter().copied().flatten() {
        if let Sentence::Decision(step) = *sentence {
            is_needed[step] = true;
        }
    }
    let current = timeline.step();
    let mut headline = |(step, is_needed): (usize, bool)| {
        is_needed.then(|| {
            timeline.run_on_to(step);
            timeline.explanation().headline.clone()
        })
    };
    let headlines: Vec<Option<String>> = is_needed.into_iter().enumerate().map(&mut headline).collect();
    timeline.seek(current);
    let text = |sentence: &Sentence| match sentence {
        Sentence::Text(text) => text.clone(),
        Sentence::Decision(step) => {
            format!(
                "{} (step {step}).",
                headlines[*step].as_deref().unwrap_or_default().trim_end_matches('.')
            )
        }
    };
    reasons.iter().map(|sentences| sentences.iter().map(text).collect::<Vec<_>>().join(" ")).collect()
}

/// A call by its callee and anything else by its opcode, with its source line.
fn describe(function: &Function, inst: Inst) -> String {
    use crate::mir::{Operand, OtherKind};
    let callee = function.operands(inst).iter().find_map(|operand| match *operand {
        Operand::Other(OtherKind::Global | OtherKind::External, text) => {
            function.text(text).rsplit(' ').next()
        }
        _ => None,
    });
    let name = match callee {
        _ if !is_call(function, inst) => format!("`{}`", excerpt(function, inst)),
        Some(callee) => format!("the call of `{callee}`"),
        None => "a call".to_owned(),
    };
    Locations::of(function).get(inst).map_or(name.clone(), |place| format!("{name} at {}", place.short()))
}

fn is_call(function: &Function, inst: Inst) -> bool {
    function.has_flag(inst, crate::tables::OpcodeFlags::CALL)
}

/// Without implicit operands, and not much longer than a line.
fn excerpt(function: &Function, inst: Inst) -> String {
    const MOST: usize = 100;
    let text = bare_text(function, inst);
    let text = text.split(" implicit").next().unwrap_or(&text).trim_end_matches(',');
    let text = text.replace("renamable ", "").replace("killed ", "");
    text.char_indices().nth(MOST).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

fn named(function: &Function, reg: impl Into<crate::mir::Reg>) -> String {
    format!("`{}`", print::reg(function, reg))
}
