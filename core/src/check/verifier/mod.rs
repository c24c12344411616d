//! The machine verifier: what must hold of any machine function, on any target, judged from its tables.

mod blocks;
mod intervals;
mod operands;

use super::reads::{Cause, EmptyRead, empty_reads};
use super::{Finding, MAX_FINDINGS, Severity};
use crate::analysis::live::LiveIntervals;
use crate::mir::{Block, Function, Inst, print};

const CHECK: &str = "verifier";

pub fn verify(function: &Function, intervals: Option<&LiveIntervals>) -> Vec<Finding> {
    let mut report = Report { function, errors: Vec::new(), notes: Vec::new() };
    blocks::verify(function, &mut report);
    operands::verify(function, &mut report);
    reads(function, &mut report);
    if let Some(intervals) = intervals {
        intervals::verify(function, intervals, &mut report);
    }
    [report.errors, report.notes].concat()
}

fn reads(function: &Function, report: &mut Report) {
    for EmptyRead { inst, position, cause } in empty_reads(function) {
        let (severity, fault) = match cause {
            Cause::NoDef => (Severity::Error, "is read on a path with no def"),
            Cause::NoValue => (Severity::Error, "is read where it holds no value"),
            Cause::LaterDef => (Severity::Note, "is read before its def"),
            Cause::NoLane => (Severity::Note, "reads only undefined lanes, but is not `undef`"),
        };
        report.operand(severity, inst, position, fault);
    }
}

struct Report<'a> {
    function: &'a Function,
    errors: Vec<Finding>,
    notes: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, severity: Severity, finding: impl FnOnce() -> Finding) {
        let list = if severity == Severity::Error { &mut self.errors } else { &mut self.notes };
        if list.len() < MAX_FINDINGS {
            list.push(Finding { severity, ..finding() });
        }
    }

    fn block(&mut self, block: Block, fault: &str) {
        let name = print::block(self.function, block);
        self.add(Severity::Error, || Finding::error(CHECK, format!("`{name}` {fault}")).in_block(block));
    }

    fn inst(&mut self, inst: Inst, fault: &str) {
        let text = print::inst(self.function, inst);
        self.add(Severity::Error, || Finding::error(CHECK, format!("`{text}` {fault}")).at(inst));
    }

    fn operand(&mut self, severity: Severity, inst: Inst, position: usize, fault: &str) {
        let function = self.function;
        let operand = &function.operands(inst)[position];
        self.add(severity, || {
            let message = format!(
                "`{}` in `{}` {fault}",
                print::operand(function, operand),
                print::inst(function, inst)
            );
            Finding { reg: operand.reg().map(|own| own.reg), ..Finding::error(CHECK, message).at(inst) }
        });
    }
}
