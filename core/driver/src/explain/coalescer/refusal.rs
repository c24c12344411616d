//! Why there was no join, and why each technique that was tried next did not apply.

use super::verdicts::{other, own_lanes};
use super::words::{State, about, value};
use crate::explain::{Line, Mark, Part, Tone};
use crate::mir::{VReg, print};
use crate::pass::coalescer::{Conflict, Mismatch, Obstacle, Pair, Pairing, Reason, Refusal, Technique};
use crate::tables::LaneMask;
use crate::target::coalescing::Veto;

/// A clause that completes "the copy stays, because".
pub(super) fn cause(state: State<'_>, refusal: Refusal, pairing: Option<Pairing>) -> String {
    let classed = |reg: VReg| format!("{} (`{}`)", state.reg(reg), print::class(state.function, reg));
    match refusal {
        Refusal::Mismatch(Mismatch::BothPhysical) => "both registers are physical".into(),
        Refusal::Mismatch(Mismatch::NotInClass(reg, phys)) => {
            format!("{} cannot live in {}", classed(reg), state.reg(phys))
        }
        Refusal::Mismatch(Mismatch::OtherPartOfItself) => "it moves one part of a register to another".into(),
        Refusal::Mismatch(Mismatch::NoCommonClass(from, to)) => {
            format!(
                "no register class can hold both {} and {} in these positions",
                classed(from),
                classed(to)
            )
        }
        Refusal::NothingToAllocate(class) => {
            format!("every register of {} is reserved in this function", state.class(class))
        }
        Refusal::Veto(Veto::ZeroExtends) => "the target needs it to clear the upper 32 bits".into(),
        Refusal::Veto(Veto::Barrier) => {
            "the target's `COALESCER_BARRIER` keeps this value out of a scalable register".into()
        }
        Refusal::Veto(Veto::BlockIsFull(class)) => format!(
            "the target limits how many registers as wide as {} one block may build by joins, and this block has had its share",
            state.class(class)
        ),
        Refusal::Veto(Veto::ScarceClass(class)) => {
            format!("the target never joins into {}, which has too few registers", state.class(class))
        }
        Refusal::Veto(Veto::PairLeavesBlock(reg)) => {
            format!(
                "the target has few register pairs, and {} would hold one outside this block",
                state.reg(reg)
            )
        }
        Refusal::Veto(Veto::FewFreePairs(reg)) => {
            format!(
                "physical registers leave the target fewer than three register pairs while {} is live",
                state.reg(reg)
            )
        }
        Refusal::Veto(Veto::PairAcrossCall(reg)) => {
            format!(
                "{} is live across a call, where the target would have to spill a whole vector pair",
                state.reg(reg)
            )
        }
        Refusal::TooLarge(reg) => format!(
            "{} has {} values and has used up its attempts (a cut-off to save compile time)",
            state.reg(reg),
            state.live.of(reg).main.defs.len()
        ),
        Refusal::Conflict(conflict) => match pairing {
            Some(Pairing::Virtual(pair)) => conflict_clause(state, &pair, conflict),
            _ => "the registers interfere".into(),
        },
        Refusal::NotReserved(reg) => {
            format!("{} is not reserved, so this choice is left to the allocator", state.reg(reg))
        }
        Refusal::PartlyReserved(reg) => format!("only a part of {} is reserved", state.reg(reg)),
        Refusal::SeveralValues(reg) => {
            format!("{} has more than one value, and a reserved register takes only one", state.reg(reg))
        }
        Refusal::SeveralUses(reg) => {
            format!("{} has other uses besides this copy to a reserved register", state.reg(reg))
        }
        Refusal::LeavesItsBlock(reg) => format!(
            "{} is not local to this block, so the reserved register's def cannot move up",
            state.reg(reg)
        ),
        Refusal::ReservedWritten(inst) => {
            format!("{} writes the reserved register while the virtual one is live", state.brief(inst))
        }
        Refusal::ReservedLost(block) => format!(
            "the virtual register is live where `{}` enters or leaves a funclet, which clobbers every register",
            print::block(state.function, block)
        ),
        Refusal::ReservedRead(inst) => {
            format!("{} still reads the reserved register's old value", state.brief(inst))
        }
    }
}

fn conflict_clause(state: State<'_>, pair: &Pair, conflict: Conflict) -> String {
    let (reg, victim, def) =
        (state.reg(conflict.reg), state.reg(other(pair, conflict.reg)), value(conflict.def));
    let lanes = state.lanes(pair.class, conflict.lanes);
    let victim = if conflict.lanes.covers(state.function.tables().class_lanes(pair.class)) {
        victim
    } else if lanes_of(state, pair, conflict, other(pair, conflict.reg)).is_none() {
        format!("{victim} in lanes {lanes}")
    } else {
        format!("lanes {lanes} of {victim}")
    };
    match conflict.reason {
        Reason::EarlyClobber => {
            format!("the early-clobber def of {reg} at {def} would overwrite {victim} before the read there")
        }
        Reason::SameInstSameLanes => format!("one instruction defines both {reg} and {victim}, at {def}"),
        Reason::TaintEscapes => {
            format!("the def of {reg} at {def} would overwrite {victim}, live out of the block")
        }
        _ => format!("the def of {reg} at {def} would overwrite {victim}, live until {}", conflict.needed_at),
    }
}

/// The conflict's lanes as `reg` numbers them; `None` if they are all that it has.
fn lanes_of(state: State<'_>, pair: &Pair, conflict: Conflict, reg: VReg) -> Option<LaneMask> {
    Some(own_lanes(state, pair, reg, conflict.lanes)).filter(|own| !own.covers(state.function.lanes_of(reg)))
}

pub(super) fn part(state: State<'_>, refusal: Refusal, pairing: Option<Pairing>) -> Part {
    let mut text = format!("{}.", cause(state, refusal, pairing));
    text[..1].make_ascii_uppercase();
    let mut lines = match (refusal, pairing) {
        (Refusal::Conflict(conflict), Some(Pairing::Virtual(pair))) => conflict_lines(state, &pair, conflict),
        (Refusal::ReservedWritten(inst) | Refusal::ReservedRead(inst), _) => vec![state.line_at(inst, text)],
        (Refusal::TooLarge(reg) | Refusal::SeveralValues(reg) | Refusal::SeveralUses(reg), _) => {
            vec![about(reg, text)]
        }
        _ => vec![Line::new(text)],
    };
    lines[0].tone = Tone::Bad;
    Part { title: "Why there is no join".into(), lines }
}

fn conflict_lines(state: State<'_>, pair: &Pair, conflict: Conflict) -> Vec<Line> {
    let victim = other(pair, conflict.reg);
    let mark = |reg: VReg, slot, label: &str| Mark {
        lanes: lanes_of(state, pair, conflict, reg),
        label: Some(label.into()),
        ..state.mark(reg, slot)
    };
    let place =
        |slot| state.live.slots.inst_at(slot).map_or(String::new(), |inst| format!(": {}", state.inst(inst)));
    let needed = match state.live.slots.inst_at(conflict.needed_at) {
        Some(_) => format!("It is still needed at {}{}", conflict.needed_at, place(conflict.needed_at)),
        None => format!(
            "It is live out of {}.",
            state.block(state.live.slots.block_at(conflict.needed_at.just_before()))
        ),
    };
    let held = format!(
        "{} holds its value from {}{}",
        state.reg(victim),
        value(conflict.other_def),
        place(conflict.other_def)
    );
    let text =
        format!("{} is written at {}{}", state.reg(conflict.reg), value(conflict.def), place(conflict.def));
    vec![
        Line::new(text).marked(mark(conflict.reg, conflict.def, "conflict")),
        Line::new(held).marked(mark(victim, conflict.other_def, "defined")),
        Line::new(needed).marked(mark(victim, conflict.needed_at, "needed")),
    ]
}

pub(super) fn tried(state: State<'_>, tried: &[(Technique, Obstacle)]) -> Part {
    let line = |&(technique, obstacle): &(Technique, Obstacle)| {
        let name = match technique {
            Technique::Rematerialise => "Rematerialising the source",
            Technique::CopyBack => "Keeping the destination's old value",
            Technique::Commute => "Commuting the source's def",
            Technique::Hoist => "Moving the copy to a predecessor",
        };
        let Line { text, mark, .. } = obstacle_line(state, obstacle);
        Line::new(format!("{name}: no, {text}.")).marked(mark)
    };
    Part { title: "Tried next".into(), lines: tried.iter().map(line).collect() }
}

fn obstacle_line(state: State<'_>, obstacle: Obstacle) -> Line {
    let at = |inst, predicate: &str| state.line_at(inst, format!("{} {predicate}", state.brief(inst)));
    match obstacle {
        Obstacle::SourceIsPhysical => Line::new("the source is a physical register"),
        Obstacle::SourceIsUndefined => Line::new("the source has no value here"),
        Obstacle::SourceIsPhi => Line::new("the source is a PHI value, which no one instruction defines"),
        Obstacle::DefIsCopy(inst) => at(inst, "is itself a copy"),
        Obstacle::DefIsUnknown(inst) => at(inst, "is not in LLVM 22's tables, so `llc` may decide otherwise"),
        Obstacle::DefIsCostly(inst) => at(inst, "costs more than a copy"),
        Obstacle::DefCannotRepeat(inst) => at(inst, "cannot be repeated elsewhere"),
        Obstacle::DefIsPartial(inst) => at(inst, "defines only a part of the source"),
        Obstacle::WouldWiden => Line::new("both registers would have to grow"),
        Obstacle::WouldClobber => Line::new("other lanes of the destination are in use"),
        Obstacle::WrongClass(inst) => at(inst, "cannot write that physical register"),
        Obstacle::OperandChanged(reg) => {
            about(reg, format!("{} may not hold the same value here", state.reg(reg)))
        }
        Obstacle::NotCopiedFromDestination => Line::new("the source was not copied from the destination"),
        Obstacle::DestinationEndsElsewhere => {
            Line::new("that value is not the destination's last before the copy, in this block")
        }
        Obstacle::NotTwoAddress(inst) => at(inst, "is no commutable two-address instruction"),
        Obstacle::OtherOperandDiffers(inst) => {
            at(inst, "is not the last use of the destination, as its other operand")
        }
        Obstacle::DestinationInTheWay => Line::new("another value of the destination may be in the way"),
        Obstacle::TiedUse(inst) => at(inst, "has the source tied to its def"),
        Obstacle::NotTwoPredecessors => {
            Line::new("the block does not have exactly two ordinary predecessors")
        }
        Obstacle::SourceIsNoPhi => Line::new("the source is not a PHI value"),
        Obstacle::NoReverseCopy => Line::new("neither predecessor ends with the reverse copy"),
        Obstacle::PredecessorBranches(block) => {
            Line::new(format!("{} has other successors, so it may run more often", state.block(block)))
                .marked(Mark { block: Some(block), ..Mark::default() })
        }
    }
}
