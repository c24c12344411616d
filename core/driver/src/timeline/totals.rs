//! What one pass did, in numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Timeline;
use super::flags::RELAXATION;
use crate::mir::Function;
use crate::sorting::Sorting;
use crate::tables::Opcode;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Each outcome with its number of steps, the commonest first.
    pub outcomes: Vec<(String, usize)>,
    /// Before and after a pass on machine code.
    pub copies: Option<(usize, usize)>,
    /// Of the copies that went, those that a colouring pass made into a store or a load.
    pub spilled_copies: usize,
    /// Before and after relaxation, as LLVM estimates them.
    pub bytes: Option<(u64, u64)>,
}

impl Timeline {
    /// `stage` is a position in `stages`.
    pub fn totals(&self, stage: usize) -> Totals {
        let Some(stage) = self.stages.get(stage) else { return Totals::default() };
        let mut outcomes: Vec<(String, usize)> = Vec::new();
        for step in &self.log[stage.steps.start - 1..stage.steps.end - 1] {
            match outcomes.iter_mut().find(|(name, _)| name == step.outcome.name) {
                Some((_, count)) => *count += 1,
                None => outcomes.push((step.outcome.name.to_owned(), 1)),
            }
        }
        outcomes.order_by_key(|&(_, count)| std::cmp::Reverse(count));
        let ends = stage.input().machine().zip(stage.output().and_then(|state| state.machine()));
        let relaxed = ends.filter(|_| stage.name == RELAXATION);
        Totals {
            outcomes,
            copies: ends.map(|(before, after)| (copies(before), copies(after))),
            spilled_copies: stage.spilled_copies(),
            bytes: relaxed.and_then(|(before, after)| bytes(before).zip(bytes(after))),
        }
    }
}

fn copies(function: &Function) -> usize {
    function
        .all_insts()
        .filter(|&inst| matches!(function.opcode(inst), Opcode::COPY | Opcode::SUBREG_TO_REG))
        .count()
}

fn bytes(function: &Function) -> Option<u64> {
    crate::pass::relax::Offsets::measure(function).ok().map(|offsets| offsets.sizes.values().sum())
}

/// Such as `31 joined, 1 refused; 31 copies removed, 1 kept`.
impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcomes: Vec<_> = self.outcomes.iter().map(|(name, count)| format!("{count} {name}")).collect();
        f.write_str(&if outcomes.is_empty() { "nothing to decide".to_owned() } else { outcomes.join(", ") })?;
        let copies = |count: usize| format!("{count} {}", if count == 1 { "copy" } else { "copies" });
        match self.copies {
            Some((before, after)) if after > before => write!(f, "; {} added", copies(after - before))?,
            Some((before, after)) if before > 0 => write!(
                f,
                "; {} removed, {after} kept",
                copies((before - after).saturating_sub(self.spilled_copies))
            )?,
            _ => {}
        }
        if self.spilled_copies > 0 {
            write!(f, ", {} turned into spill code", self.spilled_copies)?;
        }
        let Some((before, after)) = self.bytes else { return Ok(()) };
        write!(f, "; {} bytes added ({before:#x} to {after:#x}, estimated)", after as i64 - before as i64)
    }
}
