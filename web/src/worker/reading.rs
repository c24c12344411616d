//! What a text turned out to be, as plain data.

use lanescope_core::mir::{Repair, Severity};
use lanescope_core::paste::{Complaint, Document, Form};
use lanescope_core::timeline::{Flags, Input};
use lanescope_core::view::Selection;
use lanescope_protocol::{Problem, Reading, Remark};

pub fn describe(input: &Input, function: usize, tables: Option<String>) -> Reading {
    let document = &input.document;
    let complaints = document.complaints.iter().filter(|complaint| complaint.function == function);
    let (items, item) = items(input);
    let offer = document.offered_bugs(input.flags.settings.bugs);
    Reading {
        form: form_name(document.form).to_owned(),
        items,
        item: item.to_owned(),
        functions: input.labels(),
        function,
        line: first_line(input, function),
        problems: problems(input),
        repairs: repairs(document),
        offered_bugs: offer.iter().flat_map(|offer| offer.bugs.iter()).collect(),
        complaints: shortened(complaints.map(complaint).collect()),
        llc_commands: if document.form == Form::Ir { llc_commands(input) } else { Vec::new() },
        tables,
    }
}

fn first_line(Input { document, ir, .. }: &Input, function: usize) -> Option<u32> {
    let machine = document.module.functions.get(function);
    let line = machine.and_then(|code| code.insts.values().map(|inst| inst.line).find(|&line| line > 0));
    line.or_else(|| Some(ir.functions.get(function)?.header.line))
}

fn items(Input { document, ir, .. }: &Input) -> (usize, &'static str) {
    if document.form == Form::Intervals {
        let listed = document.given.iter().flat_map(|given| given.intervals.iter());
        return (listed.filter(|(_, interval)| !interval.main.segments.is_empty()).count(), "interval");
    }
    let machine = document.module.functions.iter().map(|function| function.insts.len());
    (machine.chain(ir.functions.iter().map(|function| function.all_insts().count())).sum(), "instruction")
}

/// Errors first, so that none is lost among warnings. A list that is cut short ends by counting the rest.
pub fn problems(Input { document, .. }: &Input) -> Vec<Problem> {
    let of = |severity, unlisted: usize, noun: &str| {
        let is_error = severity == Severity::Error;
        let found = document.diagnostics.iter().filter(|found| found.severity == severity);
        let mut listed: Vec<Problem> = found
            .map(|found| Problem {
                line: found.line,
                column: found.column,
                is_error,
                cause: found.cause.clone(),
            })
            .collect();
        let last = listed.last().filter(|_| unlisted > 0);
        listed.extend(last.map(|last| Problem { cause: format!("and {unlisted} more {noun}"), ..*last }));
        listed
    };
    [
        of(Severity::Error, document.unlisted.errors, "errors"),
        of(Severity::Warning, document.unlisted.warnings, "warnings"),
    ]
    .concat()
}

fn repairs(document: &Document) -> Vec<Remark> {
    let unlisted = document.unlisted.repairs;
    let last = document.repairs.last().filter(|_| unlisted > 0);
    let rest = last.map(|last| Repair {
        line: last.line,
        count: 1,
        what: format!("and {unlisted} more kinds of repair"),
    });
    document.repairs.iter().chain(&rest).map(repair).collect()
}

/// The first report that is left out stands for the rest.
fn shortened(mut reports: Vec<Remark>) -> Vec<Remark> {
    const MOST: usize = 100;
    let all = reports.len();
    reports.truncate(MOST + 1);
    if let Some(next) = reports.get_mut(MOST) {
        next.text = format!("and {} more reports", all - MOST);
    }
    reports
}

fn form_name(form: Form) -> &'static str {
    match form {
        Form::Empty => "Nothing",
        Form::Mir => "MIR",
        Form::Body => "A bare MIR body",
        Form::Dump => "A machine code dump",
        Form::Intervals => "A live interval dump",
        Form::Ir => "LLVM IR",
        Form::Plain => "A program in the plain notation",
        Form::Dag => "A SelectionDAG dump",
    }
}

fn repair(repair: &Repair) -> Remark {
    let text = match repair.count {
        0 | 1 => repair.what.clone(),
        count => format!("{} ({count} times)", repair.what),
    };
    Remark { line: repair.line, text, selection: Selection::default() }
}

fn complaint(complaint: &Complaint) -> Remark {
    let &Complaint { line, block, inst, reg, lanes, .. } = complaint;
    let selection = Selection { block, inst, reg, lanes, ..Selection::default() };
    Remark { line, text: complaint.message.clone(), selection }
}

fn llc_commands(input: &Input) -> Vec<String> {
    let target =
        Flags { target: input.document.target.clone(), refused: Vec::new(), ..input.flags.for_compiling() };
    let command = |pass| format!("llc {target} -stop-before={pass} input.ll -o -");
    ["register-coalescer", "branch-relaxation"].map(command).into()
}
