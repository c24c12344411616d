//! The life of one instruction: which pass made it, changed it or removed it, and why.

use serde::{Deserialize, Serialize};

use super::bare_text;
use super::moves::{History, MoveKind};
use super::reason::{Reasons, Sentence, render};
use super::report::{Heat, times};
use crate::mir::{Function, Inst, Operand, print};
use crate::timeline::Timeline;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub events: Vec<Event>,
    /// For what is a move or a spill at some time: whether it is one in the end, and how often it runs.
    pub cost: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Our decision if there is one, or else the pass's dump.
    pub step: usize,
    /// What to select there. Before a duplication, that is the original.
    pub inst: Option<Inst>,
    pub pass: String,
    pub what: What,
    /// As the pass left it, or as it found one that it removed.
    pub instruction: String,
    /// Empty if we know none.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    Made,
    Changed,
    Moved,
    Duplicated,
    /// The pass tried to get rid of it.
    Kept,
    Removed,
}

impl Trace {
    /// `inst` is of any state of machine code in the finished timeline, which stays on its step.
    pub fn of(timeline: &mut Timeline, inst: Inst) -> Trace {
        let Some(history) = History::of(timeline) else { return Trace::default() };
        let Some(end) = (0..history.states.len()).rfind(|&state| history.function(state).has_inst(inst))
        else {
            return Trace::default();
        };
        let mut life: Vec<(usize, Inst)> =
            std::iter::successors(Some((end, inst)), |&(state, inst)| history.earlier(state, inst)).collect();
        life.reverse();
        life.extend(Some((end + 1, inst)).filter(|_| end + 1 < history.states.len()));
        let (reasons, cost) = (Reasons::new(&history), cost(&history, &life));
        let events = life.iter().filter_map(|&(state, inst)| event(&reasons, state, inst));
        let (events, sentences): (Vec<Event>, Vec<Vec<Sentence>>) = events.unzip();
        let texts = render(timeline, &sentences.iter().map(Vec::as_slice).collect::<Vec<_>>());
        Trace {
            events: events.into_iter().zip(texts).map(|(event, reason)| Event { reason, ..event }).collect(),
            cost,
        }
    }
}

/// What the pass that led to `state` did with `inst`, if anything.
fn event(reasons: &Reasons<'_>, state: usize, inst: Inst) -> Option<(Event, Vec<Sentence>)> {
    let history = reasons.history;
    let (new, earlier) = (history.function(state), history.earlier(state, inst));
    // Setting a kill flag is no event in an instruction's life.
    let decision = reasons.decision(state, inst).filter(|_| history.states[state].pass != "livevars");
    let decided = || Vec::from_iter(decision.map(Sentence::Decision));
    let kind = history.kind(state, inst);
    let (what, shown, reason) = match earlier
        .map(|(before, was)| (history.function(before), was, history.kind(before, was)))
    {
        None => (What::Made, new, reasons.made(state, inst)),
        Some((old, ..)) if !new.has_inst(inst) => (What::Removed, old, decided()),
        Some((old, was, _)) if was != inst => {
            let is_part = old.opcode(was) != new.opcode(inst);
            (if is_part { What::Changed } else { What::Duplicated }, new, Vec::new())
        }
        Some((_, _, was)) if kind.is_some() && kind != was => (What::Changed, new, reasons.made(state, inst)),
        Some((old, ..)) => {
            let kept = if kind == Some(MoveKind::Move) { reasons.kept(state, inst) } else { Vec::new() };
            match () {
                _ if !kept.is_empty() => (What::Kept, new, kept),
                _ if essence(old, inst) != essence(new, inst) => (What::Changed, new, decided()),
                _ if has_moved(old, new, inst) => (What::Moved, new, Vec::new()),
                _ => (What::Kept, new, vec![Sentence::Decision(decision?)]),
            }
        }
    };
    let (step, pass) = (decision.unwrap_or(history.states[state].step), history.states[state].pass.clone());
    let instruction = bare_text(shown, inst);
    Some((Event { step, inst: Some(inst), pass, what, instruction, reason: String::new() }, reason))
}

/// Without flags, implicit operands and the numbers of blocks.
fn essence(function: &Function, inst: Inst) -> Vec<String> {
    let operands = function.operands(inst).iter().filter_map(|operand| match *operand {
        Operand::Reg(reg) => {
            (!reg.is_implicit()).then(|| format!("{} {}", print::reg(function, reg.reg), reg.sub.0))
        }
        Operand::Block(..) => None,
        _ => Some(print::operand(function, operand)),
    });
    operands.chain([print::opcode(function, inst).to_owned()]).collect()
}

/// Whether other instructions come before it in its block, of those that both states have.
fn has_moved(old: &Function, new: &Function, inst: Inst) -> bool {
    let above = |function: &Function| {
        let above = std::iter::successors(function.prev_inst(inst), |&it| function.prev_inst(it));
        above.filter(|&it| old.has_inst(it) && new.has_inst(it) && !function.insts[it].is_debug()).count()
    };
    let place = |function: &Function| {
        let data = &function.blocks[function.block_of(inst)?];
        Some(format!("{} {}", function.text(data.name), function.text(data.attributes).split(',').next()?))
    };
    let neighbours = |function: &Function| {
        [Function::prev_inst, Function::next_inst].map(|next| {
            let mut others = std::iter::successors(next(function, inst), |&it| next(function, it));
            others.find(|&it| old.has_inst(it) && new.has_inst(it) && !function.insts[it].is_debug())
        })
    };
    let ([old_above, old_below], [new_above, new_below]) = (neighbours(old), neighbours(new));
    let has_other_neighbours = old_above != new_above && old_below != new_below;
    has_other_neighbours && (above(old) != above(new) || place(old) != place(new))
}

fn cost(history: &History<'_>, life: &[(usize, Inst)]) -> String {
    let is_move =
        |&&(state, inst): &&(usize, Inst)| state <= history.last && history.kind(state, inst).is_some();
    let Some(&(state, inst)) = life.iter().rfind(is_move) else { return String::new() };
    let function = history.function(state);
    if let Some(kind) = history.kind(state, inst).filter(|_| state == history.last) {
        let (depth, runs) = Heat::of(function).at(function, inst);
        return format!(
            "It is a {kind} in the end, at loop depth {depth}, and runs about {} for each call.",
            times(runs)
        );
    }
    let (next, pass) = (history.function(state + 1), &history.states[state + 1].pass);
    match next.has_inst(inst).then(|| print::opcode(next, inst)) {
        None => format!("It costs nothing in the end: `{pass}` removed it."),
        Some(opcode @ ("KILL" | "IMPLICIT_DEF")) => {
            format!("It costs nothing in the end: `{pass}` made it a `{opcode}`.")
        }
        Some(opcode) => format!("It is no move in the end: `{pass}` made it a `{opcode}`."),
    }
}
