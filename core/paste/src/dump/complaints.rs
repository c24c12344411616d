//! Reads the verifier's "Bad machine code" reports, and finds what they name.

use super::numbers::{self, Numbers};
use super::{code, intervals, old};
use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Block, Function, Inst, Reg, print};
use crate::shapes;
use crate::sheet::{Row, line_of};
use crate::tables::LaneMask;

/// One broken function can give thousands of reports. Finding what one names takes a search of the code,
/// so those after this many keep only their message.
const MOST_RESOLVED: usize = 100;
/// How the liveness analysis gives up, after `Use of %6`. The use is on the next line.
pub const NO_DEF: &str = " does not have a corresponding definition on every path";

/// One "Bad machine code" report, and what it names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Complaint {
    /// A position in `module.functions`.
    pub function: usize,
    pub message: String,
    pub line: u32,
    pub block: Option<Block>,
    pub inst: Option<Inst>,
    pub operand: Option<usize>,
    pub reg: Option<Reg>,
    pub lanes: Option<LaneMask>,
}

/// A report as its text has it.
#[derive(Default)]
pub struct Report {
    pub function: String,
    pub line: u32,
    is_resolved: bool,
    message: String,
    block: Option<u32>,
    instruction: String,
    slot: Option<Slot>,
    operand: Option<usize>,
    register: String,
    lanes: String,
}

pub fn reports(rows: &[Row<'_>]) -> Vec<Report> {
    let read = |(index, row): (usize, &Row<'_>)| {
        let mut report = Report { line: line_of(index), ..Report::default() };
        if row.starts_with(shapes::COMPLAINT_BANNER) {
            report.message =
                row.code()[shapes::COMPLAINT_BANNER.len()..].trim_end_matches(['*', ' ']).to_owned();
            let fields = rows[index + 1..].iter().take(16).take_while(|row| !row.code().starts_with("***"));
            for (key, value) in fields.filter_map(|row| row.code().strip_prefix("- ")?.split_once(':')) {
                report.take(key, value.trim());
            }
        } else {
            report.message = row.code().strip_suffix(':').filter(|_| row.first_byte() == b'U')?.to_owned();
            report.take("register", row.code().strip_prefix("Use of ")?.split_once(NO_DEF)?.0);
            report.take("instruction", rows.get(index + 1).map_or("", Row::code));
        }
        Some(report)
    };
    let starts = rows.iter().enumerate().filter(|(_, row)| matches!(row.first_byte(), b'*' | b'U'));
    let mut reports: Vec<Report> = starts.filter_map(read).collect();
    reports.iter_mut().take(MOST_RESOLVED).for_each(|report| report.is_resolved = true);
    reports
}

impl Report {
    fn take(&mut self, key: &str, value: &str) {
        match key {
            "function" => self.function = value.to_owned(),
            "basic block" => self.block = shapes::block_number(value).map(|(number, _)| number),
            "instruction" => {
                self.slot = shapes::slot_prefix(value).map(|(slot, _)| Slot(slot));
                self.instruction = shapes::without_slot(value).to_owned();
            }
            "at" => self.slot = self.slot.or(intervals::slot(value)),
            "v. register" | "p. register" | "register" | "interval" => {
                self.register = old::register(value.split(' ').next().unwrap_or(value));
            }
            "lanemask" => self.lanes = value.to_owned(),
            _ => {
                self.operand =
                    key.strip_prefix("operand ").and_then(|number| number.parse().ok()).or(self.operand)
            }
        }
    }

    fn unresolved(&self, position: usize) -> Complaint {
        Complaint {
            function: position,
            message: self.message.clone(),
            line: self.line,
            ..Complaint::default()
        }
    }

    /// `slots` and `numbers` are those of the dump that came with the report.
    pub fn resolve(
        &self,
        position: usize,
        function: &Function,
        slots: Option<&Slots>,
        numbers: &Numbers,
    ) -> Complaint {
        if !self.is_resolved {
            return self.unresolved(position);
        }
        let block =
            function.layout.iter().copied().find(|&block| Some(function.blocks[block].number) == self.block);
        let at_slot = slots
            .zip(self.slot)
            .and_then(|(slots, slot)| slots.inst_at(slot).filter(|&inst| slots.of(inst) == slot.base()));
        let inst = match at_slot {
            Some(head) => self.most_alike(function, function.bundle(head)).or(at_slot),
            None => self.most_alike(
                function,
                function.all_insts().filter(|&inst| block.is_none() || function.block_of(inst) == block),
            ),
        };
        let operand =
            self.operand.filter(|&operand| inst.is_some_and(|inst| operand < function.operands(inst).len()));
        let named = match self.register.split_at_checked(1) {
            Some(("$", name)) => function.tables().find_reg(name).map(Reg::from),
            Some((_, number)) => {
                number.parse().ok().and_then(|number| numbers.get(&number)).map(|&reg| reg.into())
            }
            None => None,
        };
        let of_operand = inst.zip(operand).and_then(|(inst, operand)| function.operands(inst)[operand].reg());
        let operand_lanes =
            of_operand.filter(|reg| reg.sub.is_some()).map(|reg| function.tables().subreg_lanes(reg.sub));
        Complaint {
            block: block.or_else(|| function.block_of(inst?)),
            inst,
            operand,
            reg: named.or(of_operand.map(|operand| operand.reg)),
            lanes: intervals::lane_mask(&self.lanes, &function.target).or(operand_lanes),
            ..self.unresolved(position)
        }
    }

    /// For the MIR that a pass started from. The report is about the code after it, so it selects
    /// something only if the instruction that it quotes is there word for word.
    pub fn resolve_in_source(&self, position: usize, function: &Function) -> Complaint {
        let found =
            self.is_resolved.then(|| self.resolve(position, function, None, &numbers::shown(function)));
        let is_quoted = |inst| essence(&print::inst(function, inst)) == essence(&self.instruction);
        found.filter(|found| found.inst.is_some_and(is_quoted)).unwrap_or_else(|| self.unresolved(position))
    }

    /// Of the instructions with the quoted opcode, the first of those that agree with the quote for longest.
    fn most_alike(&self, function: &Function, insts: impl Iterator<Item = Inst>) -> Option<Inst> {
        let is_old = shapes::is_old_dump_line(&self.instruction);
        let quote = code::instruction(&self.instruction, is_old, &function.target)
            .unwrap_or_else(|| self.instruction.clone());
        let wanted = essence(&quote);
        let has_opcode = |inst: &Inst| wanted.iter().any(|word| word == print::opcode(function, *inst));
        insts.filter(has_opcode).min_by_key(|&inst| {
            let found = essence(&print::inst(function, inst));
            let shared = found.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
            (wanted.len() - shared, found.len() - shared)
        })
    }
}

/// An instruction's words, without what printers differ in: classes, ties, types and what follows the operands.
fn essence(text: &str) -> Vec<String> {
    let operands = text.split([';', '{']).next().and_then(|text| text.split("::").next()).unwrap_or(text);
    let words = operands
        .split([' ', ','])
        .filter(|word| !word.is_empty() && (word.contains('(') || !word.ends_with(')')));
    words.filter_map(|word| word.split([':', '(']).next()).map(str::to_owned).collect()
}
