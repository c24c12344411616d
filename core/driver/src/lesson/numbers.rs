//! Answers each `{{quantity OPERAND}}` in prose, in the spelling of the pictures.

use std::fmt::Display;

use super::claims::{graph, machine};
use super::mistakes::Mistakes;
use super::named::{Moment, Names, Scope};
use super::parse::first_word;
use super::{Prose, Span};
use crate::analysis::live::{Interval, LiveIntervals, Range};
use crate::analysis::slots::Slot;
use crate::mir::{Block, Inst, VReg, print};
use crate::pass::colouring::Graph;
use crate::pass::relax::{BlockSpan, BranchSpan, Layout};
use crate::tables::{LaneMask, Opcode};
use crate::timeline::{Entity, State, Timeline};

type Answer<T = String> = Result<T, String>;
type Quantity = (&'static str, fn(&Query) -> Answer);

const QUANTITIES: [Quantity; 17] = [
    ("row", |it| Ok(it.slot()?.to_string())),
    ("slot", |it| Ok(it.slot()?.reg().to_string())),
    ("start", |it| Ok(it.extent()?.0.to_string())),
    ("end", |it| Ok(it.extent()?.1.to_string())),
    ("value", |it| it.value()),
    ("mask", |it| {
        Ok(it.lanes()?.ok_or("a mask is that of a part of a register, as in `%0.sub1`")?.to_string())
    }),
    ("offset", |it| Ok(format!("{:#x}", it.span()?.offset))),
    ("size", |it| {
        Ok(format!("{:#x}", if it.operand.is_empty() { it.layout()?.size() } else { it.span()?.size }))
    }),
    ("distance", |it| Ok(format!("{:+}", it.branch()?.displacement))),
    ("reach", |it| Ok(format!("{:+}", it.branch()?.reach.ok_or("a long branch reaches anywhere")?.forward))),
    ("degree", |it| it.node(|graph, reg| Some(graph.nodes[reg].degree.to_string()))),
    ("k", |it| it.node(|graph, reg| Some(graph.k(reg).to_string()))),
    ("colour", |it| it.colour()),
    ("count", |it| Ok(it.names.count(it.operand).to_string())),
    ("copies", |it| it.copies()),
    ("step", |it| Ok(it.timeline.step().to_string())),
    ("said", |it| it.said()),
];

struct Query<'a> {
    timeline: &'a Timeline,
    state: &'a State,
    names: &'a Names,
    operand: &'a str,
}

pub fn fill(prose: &mut Prose, scope: &Scope, mistakes: &mut Mistakes) {
    let line = prose.line;
    prose.replace(["{{", "}}"], |text, whole| {
        let (moment, text) = match first_word(text) {
            (when, rest) if when.eq_ignore_ascii_case("before") => (Moment::Before, rest),
            (when, rest) if when.eq_ignore_ascii_case("input") => (Moment::Input, rest),
            _ => (Moment::After, text),
        };
        let (name, operand) = first_word(text);
        let Some((_, answer)) = QUANTITIES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
            let all = QUANTITIES.map(|(name, _)| name).join(", ");
            mistakes.warning(line, whole, format!("this stays text, since a number is one of {all}"));
            return None;
        };
        let (state, names) = scope.at(moment);
        let answer = answer(&Query { timeline: scope.timeline, state, names, operand });
        answer.map(Span::Number).map_err(|cause| mistakes.error(line, whole, cause)).ok()
    });
}

pub fn live(state: &State) -> Answer<&LiveIntervals> {
    machine(state)?;
    state
        .intervals()
        .and_then(Result::ok)
        .ok_or_else(|| "some register is read where no def reaches".to_owned())
}

/// With `L0003` for `L0000000000000003`, as the page writes it.
pub fn interval_text(interval: impl Display) -> String {
    interval.to_string().replace("L000000000000", "L")
}

impl Query<'_> {
    fn entity(&self) -> Answer<Entity> {
        Ok(self.names.require(self.operand)?.entity)
    }

    fn is_not(&self, kind: &str) -> String {
        format!("`{}` is not {kind}", self.operand)
    }

    fn reg(&self) -> Answer<VReg> {
        let reg = if let Entity::Reg(reg) = self.entity()? { reg.vreg() } else { None };
        reg.ok_or_else(|| self.is_not("a virtual register"))
    }

    fn block(&self) -> Answer<Block> {
        if let Entity::Block(block) = self.entity()? {
            Ok(block)
        } else {
            Err(self.is_not("a machine block"))
        }
    }

    fn inst(&self) -> Answer<Inst> {
        let Entity::Inst(inst) = self.entity()? else { return Err(self.is_not("a machine instruction")) };
        Ok(inst)
    }

    fn slot(&self) -> Answer<Slot> {
        let slots = &live(self.state)?.slots;
        self.block().map(|block| slots.block_start(block)).or_else(|_| {
            let slot = Some(slots.of(self.inst()?)).filter(|&slot| slot != Slot::INVALID);
            slot.ok_or_else(|| self.is_not("numbered"))
        })
    }

    fn lanes(&self) -> Answer<Option<LaneMask>> {
        let (tables, _) = (machine(self.state)?.tables(), self.reg()?);
        let lanes = |(_, part)| {
            let index = tables.find_subreg(part).ok_or_else(|| self.is_not("a part of a register"))?;
            Ok(tables.subreg_lanes(index))
        };
        self.operand.split_once('.').map(lanes).transpose()
    }

    fn interval(&self, reg: VReg) -> Answer<&Interval> {
        live(self.state)?.table().get(reg).ok_or_else(|| self.is_not("live"))
    }

    fn extent(&self) -> Answer<(Slot, Slot)> {
        let interval = self.interval(self.reg()?)?;
        let range: Option<&Range> = match self.lanes()?.filter(|_| interval.has_subranges()) {
            Some(lanes) => interval.subranges_over(lanes).next().map(|it| &it.range),
            None => Some(&interval.main),
        };
        range.and_then(Range::extent).ok_or_else(|| self.is_not("live"))
    }

    /// The number of the value that an instruction writes.
    fn value(&self) -> Answer {
        let (inst, slot) = (self.inst()?, self.slot()?.reg());
        let mut written = machine(self.state)?.reg_operands(inst).filter(|operand| operand.is_def());
        let value = written.find_map(|operand| self.interval(operand.reg.vreg()?).ok()?.main.value_at(slot));
        Ok(value.ok_or_else(|| self.is_not("a def of a virtual register"))?.as_u32().to_string())
    }

    fn layout(&self) -> Answer<Layout> {
        self.state.layout(self.timeline.flags()).map_err(|failure| failure.message)
    }

    fn span(&self) -> Answer<BlockSpan> {
        let block = self.block()?;
        self.layout()?
            .blocks
            .into_iter()
            .find(|span| span.block == block)
            .ok_or_else(|| self.is_not("placed"))
    }

    /// The last of its block.
    fn branch(&self) -> Answer<BranchSpan> {
        let block = self.block()?;
        let last = self.layout()?.branches.into_iter().rfind(|branch| branch.from == block);
        last.ok_or_else(|| self.is_not("a block with a branch"))
    }

    /// About the node that the operand is a part of.
    fn node<T>(&self, ask: impl Fn(&Graph, VReg) -> Option<T>) -> Answer<T> {
        let (graph, reg) = (graph(self.timeline, self.state)?.1, self.reg()?);
        let node = graph.nodes.get(reg).and_then(|_| graph.leader(reg.into()).vreg());
        node.and_then(|node| ask(&graph, node)).ok_or_else(|| self.is_not("such a node of the graph"))
    }

    fn colour(&self) -> Answer {
        Ok(print::reg(machine(self.state)?, self.node(|graph, reg| graph.colour(reg.into()))?))
    }

    fn copies(&self) -> Answer {
        let function = machine(self.state)?;
        Ok(function.all_insts().filter(|&inst| function.opcode(inst) == Opcode::COPY).count().to_string())
    }

    /// The word after the operand in the step's explanation.
    fn said(&self) -> Answer {
        let all = self.timeline.explanation().to_string().replace('`', "");
        let missing = || format!("the step's explanation has no word after `{}`", self.operand);
        let word = all.split_once(self.operand).and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(word.ok_or_else(missing)?.trim_end_matches(['.', ',', ':', ';', ')']).to_owned())
    }
}
