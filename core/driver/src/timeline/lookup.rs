//! Finds the registers, blocks, instructions and steps whose text holds some words.

use serde::{Deserialize, Serialize};

use super::{Entity, Timeline, names};
use crate::mir::{Block, Inst, Reg, print};
use crate::pass::CodeRef;

/// Words in any order and either case. The number of a register or block is matched whole, so `%5`
/// does not find `%50`.
pub struct Query(Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// In the code after the current step.
    Code(Entity),
    Step(usize),
}

impl Query {
    pub fn new(words: &str) -> Query {
        Query(words.split_whitespace().map(str::to_ascii_lowercase).collect())
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let is_digit = |c: char| c.is_ascii_digit();
        self.0.iter().all(|word| {
            let is_numbered =
                word.ends_with(is_digit) && ["%", "$", "bb."].iter().any(|it| word.starts_with(it));
            let is_whole = |(at, _)| !(is_numbered && text[at + word.len()..].starts_with(is_digit));
            text.match_indices(word.as_str()).any(is_whole)
        })
    }
}

impl Timeline {
    /// Up to `most` of each kind: registers, blocks, instructions with the debug ones last, then steps.
    pub fn look_up(&self, query: &Query, most: usize) -> Vec<Hit> {
        let (code, mut hits) = (self.after().code(), Vec::new());
        let mut add = |candidates: &mut dyn Iterator<Item = Option<Hit>>| {
            hits.extend(candidates.flatten().filter(|hit| query.matches(&hit.text)).take(most));
        };
        let hit = |entity, text: Option<String>| Some(Hit { text: text?, place: Place::Code(entity) });
        let (blocks, insts): (Vec<Block>, Vec<Inst>) = match code {
            CodeRef::Machine(function) => {
                let of_kind = |is_debug| {
                    function.all_insts().filter(move |&it| function.insts[it].is_debug() == is_debug)
                };
                (function.layout.clone(), of_kind(false).chain(of_kind(true)).collect())
            }
            CodeRef::Ir(function) => (function.layout().collect(), function.all_insts().collect()),
        };
        add(&mut registers(code).into_iter().map(|reg| hit(Entity::Reg(reg), register_text(code, reg))));
        add(&mut blocks.into_iter().map(|block| hit(Entity::of_block(code, block), block_text(code, block))));
        add(&mut insts.into_iter().map(|inst| hit(Entity::of_inst(code, inst), names::inst(code, inst))));
        add(&mut (1..).zip(self.log()).map(|(step, summary)| {
            let text = format!("{} {}", summary.outcome.name, self.label_of(step)?);
            Some(Hit { text, place: Place::Step(step) })
        }));
        hits
    }

    /// The subject of `step` in a list. Earlier steps may have renamed its registers, so the step's own
    /// come first if it lacks one.
    pub fn label_of(&self, step: usize) -> Option<String> {
        let (stage, subject) = (&self.stages[self.stage_of(step)?], self.subject_of(step)?);
        let name =
            |reg| names::reg(stage.input().code(), reg).or_else(|| names::reg(stage.output()?.code(), reg));
        let regs = self.summary_of(step)?.regs;
        let mut own: Vec<String> =
            regs.into_iter().filter(|&reg| reg != Reg::NONE).filter_map(name).collect();
        own.dedup();
        let has_all = Query::new(&own.join(" ")).matches(&subject);
        Some(if has_all { subject } else { format!("{} · {subject}", own.join(", ")) })
    }
}

/// Every virtual register, joined ones too, and the physical ones that the code names.
fn registers(code: CodeRef<'_>) -> Vec<Reg> {
    let Some(function) = code.machine() else { return Vec::new() };
    let mut seen = vec![false; function.tables().reg_count()];
    let named = function.all_insts().flat_map(|inst| function.reg_operands(inst)).map(|operand| operand.reg);
    let is_new = |reg: &Reg| {
        let seen = reg.phys().and_then(|reg| seen.get_mut(usize::from(reg.0)));
        seen.is_some_and(|seen| !std::mem::replace(seen, true))
    };
    function.vregs.keys().map(Reg::from).chain(named.filter(is_new)).collect()
}

fn register_text(code: CodeRef<'_>, reg: Reg) -> Option<String> {
    let class = code.machine().zip(reg.vreg()).map(|(function, reg)| print::class(function, reg));
    Some(names::reg(code, reg)? + &class.map(|class| format!(":{class}")).unwrap_or_default())
}

fn block_text(code: CodeRef<'_>, block: Block) -> Option<String> {
    let label = code.machine().map(|function| format!("%{}", print::block_label(function, block)));
    label.or_else(|| names::block(code, block))
}
