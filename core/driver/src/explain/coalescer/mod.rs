//! A step of the coalescer in words: the copy, the pair, each verdict, and what came of it.

mod changes;
mod refusal;
mod verdicts;

use super::words;
use super::{Explanation, Line, Part};
use crate::mir::{VReg, print};
use crate::pass::Pass;
use crate::pass::coalescer::{CopyDecision, Decision, Fate, Move, Pair, Pairing, Refusal, Round, Turn};
use words::{State, about};

pub fn explain(decision: &Decision, before: &dyn Pass, after: &dyn Pass) -> Explanation {
    let (Some(before), Some(after)) = (State::of(before), State::of(after)) else {
        return Explanation::default();
    };
    match *decision {
        Decision::Copy(ref decision) => copy(decision, before, after),
        Decision::LateUpdate(reg) => Explanation {
            headline: format!(
                "Trimmed {}, once for all of its copies that were rematerialised.",
                before.reg(reg)
            ),
            parts: vec![changes::part(before, after, &[reg])],
        },
        Decision::Inflated { reg, from, to } => {
            let text = format!(
                "A join gave it {}, but every operand that is left accepts {}.",
                before.class(from),
                before.class(to)
            );
            Explanation {
                headline: format!(
                    "Inflated {} to {}, which gives the allocator more choice.",
                    before.reg(reg),
                    before.class(to)
                ),
                parts: vec![Part { title: "The class".into(), lines: vec![about(reg, text)] }],
            }
        }
    }
}

fn copy(decision: &CopyDecision, before: State<'_>, after: State<'_>) -> Explanation {
    let CopyDecision { turn, fate, notes } = decision;
    let Some(ends) = Move::of(before.function, turn.copy) else { return Explanation::default() };
    let mut parts = vec![turn_part(before, turn)];
    match &notes.pairing {
        Some(Pairing::Virtual(pair)) => {
            parts.push(pair_part(before, pair));
            parts.extend(notes.ranges.iter().map(|range| verdicts::part(before, pair, range)));
        }
        Some(Pairing::Physical(pair)) => {
            let text = format!("{} would be replaced by {}.", before.reg(pair.vreg), before.reg(pair.phys));
            parts.push(Part { title: "The pair".into(), lines: vec![about(pair.vreg, text)] });
        }
        None => {}
    }
    if let Some(cause) = notes.refusal {
        // Where two values meet is the point of the step, and the verdicts are how it was found.
        let place = if matches!(cause, Refusal::Conflict(_)) { 0 } else { parts.len() };
        parts.insert(place, refusal::part(before, cause, notes.pairing));
    }
    parts.push(refusal::tried(before, &notes.tried));
    // What becomes of a refused copy depends on later steps, so the timeline says that.
    if !matches!(fate, Fate::Refused { .. }) {
        let mut regs: Vec<VReg> = [ends.to, ends.from].iter().filter_map(|end| end.reg.vreg()).collect();
        regs.dedup();
        parts.push(changes::part(before, after, &regs));
    }
    parts.retain(|part| !part.lines.is_empty());
    Explanation { headline: headline(before, decision, ends), parts }
}

fn headline(state: State<'_>, CopyDecision { turn, fate, notes }: &CopyDecision, ends: Move) -> String {
    let (copy, to, from) = (state.inst(turn.copy), state.reg(ends.to.reg), state.reg(ends.from.reg));
    match (*fate, notes.pairing) {
        (Fate::Joined, Some(Pairing::Virtual(pair))) => {
            let [kept, merged] = pair.sides;
            let place = if merged.sub.is_some() {
                format!(" as its {}", state.sub(merged.sub))
            } else {
                String::new()
            };
            format!(
                "Joined {} into {}{place}, so {copy} is gone.",
                state.reg(merged.reg),
                state.reg(kept.reg)
            )
        }
        (Fate::Joined | Fate::JoinedReserved, _) => {
            format!("Joined {from} and {to}: the reserved register serves both, so {copy} is gone.")
        }
        (Fate::Dead, _) => format!("Erased {copy}: nothing reads {to}."),
        (Fate::UndefErased, _) => format!("Erased {copy}: what it copies is undefined."),
        (Fate::UndefBecameImplicitDef, _) => format!(
            "Turned {copy} into an `IMPLICIT_DEF`: what it copies is undefined, but {to} needs a def."
        ),
        (Fate::Identity, _) => format!("Erased {copy}: it copies a register to itself."),
        (Fate::Rematerialised { def, .. }, _) => {
            format!("Rematerialised {copy}: repeating {} costs no more than the copy.", state.brief(def))
        }
        (Fate::CopiedBack(outward), _) => {
            format!(
                "Extended {to} and erased {copy}: it only brings back what {} took.",
                state.brief(outward)
            )
        }
        (Fate::Commuted(def), _) => {
            format!("Commuted {}, so that it writes {to} itself and {copy} is gone.", state.brief(def))
        }
        (Fate::Hoisted(Some(block)), _) => {
            format!(
                "Hoisted {copy} into {}: on the other way in, {to} already holds that value.",
                state.block(block)
            )
        }
        (Fate::Hoisted(None), _) => {
            format!("Erased {copy}: on both ways into the block, {to} already holds that value.")
        }
        (Fate::Refused { .. }, pairing) => {
            format!(
                "Refused {copy}: {}.",
                notes.refusal.map(|cause| refusal::cause(state, cause, pairing)).unwrap_or_default()
            )
        }
    }
}

fn turn_part(state: State<'_>, turn: &Turn) -> Part {
    let slot = state.live.slots.of(turn.copy);
    let block = state.block(state.live.slots.block_at(slot));
    let mut lines = vec![state.line_at(
        turn.copy,
        format!("{} at {} in {block}, loop depth {}.", state.inst(turn.copy), slot.reg(), turn.loop_depth),
    )];
    lines.push(Line::new(match turn.round {
        Round::WithItsBlock => "It comes up with its block: deeper loops first, then blocks with more edges.",
        Round::Local => "One of its registers lives in a single block, so it waited for the other copies of its loop depth.",
        Round::Retry => "It was refused before, and other joins may have changed that.",
    }));
    if let Some(rival) = turn.yielded_to.filter(|_| turn.round != Round::Retry) {
        let text = format!(
            "By the terminal rule it came after its block's other copies: its destination is in no other copy, and overlapped {}, which is.",
            state.reg(rival)
        );
        lines.push(about(rival, text));
    }
    Part { title: "The copy".into(), lines }
}

fn pair_part(state: State<'_>, pair: &Pair) -> Part {
    let mut lines = vec![Line::new(format!(
        "The joined register would be {}, of class {}.",
        state.reg(pair.kept().reg),
        state.class(pair.class)
    ))];
    lines.extend(pair.sides.map(|side| {
        let part = if side.sub.is_some() {
            format!("its {}", state.sub(side.sub))
        } else {
            "the whole of it".into()
        };
        about(
            side.reg,
            format!(
                "{} (`{}`) would be {part}.",
                state.reg(side.reg),
                print::class(state.function, side.reg)
            ),
        )
    }));
    Part { title: "The pair".into(), lines }
}
