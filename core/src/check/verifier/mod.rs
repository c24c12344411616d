//! The machine verifier: what must hold of any machine function, on any target, judged from its tables.

mod blocks;
mod intervals;
mod operands;
mod reach;

use super::{Finding, MAX_FINDINGS};
use crate::analysis::live::LiveIntervals;
use crate::mir::{Block, Function, Inst, print};

const CHECK: &str = "verifier";

pub fn verify(function: &Function, intervals: Option<&LiveIntervals>) -> Vec<Finding> {
    let mut report = Report { function, findings: Vec::new() };
    blocks::verify(function, &mut report);
    operands::verify(function, &mut report);
    reach::verify(function, &mut report);
    if let Some(intervals) = intervals {
        intervals::verify(function, intervals, &mut report);
    }
    report.findings
}

struct Report<'a> {
    function: &'a Function,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, finding: impl FnOnce() -> Finding) {
        if self.findings.len() < MAX_FINDINGS {
            self.findings.push(finding());
        }
    }

    fn block(&mut self, block: Block, fault: &str) {
        let function = self.function;
        self.add(|| {
            Finding::error(CHECK, format!("`{}` {fault}", print::block(function, block))).in_block(block)
        });
    }

    fn inst(&mut self, inst: Inst, fault: &str) {
        let function = self.function;
        self.add(|| Finding::error(CHECK, format!("`{}` {fault}", print::inst(function, inst))).at(inst));
    }

    fn operand(&mut self, inst: Inst, position: usize, fault: &str) {
        let function = self.function;
        let operand = &function.operands(inst)[position];
        self.add(|| {
            let message = format!(
                "`{}` in `{}` {fault}",
                print::operand(function, operand),
                print::inst(function, inst)
            );
            Finding { reg: operand.reg().map(|own| own.reg), ..Finding::error(CHECK, message).at(inst) }
        });
    }
}
