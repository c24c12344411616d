//! A timeline's steps and findings, as text and as JSON.

use annotate_snippets::Level;
use lanescope_core::check::Severity;
use lanescope_core::mir::{Inst, Reg, print};
use lanescope_core::timeline::{Input, StepFinding, Timeline, Verdict};
use serde_json::{Value, json};

use crate::source::Source;
use crate::{Error, Result};

/// The finished run of the function at `index`, if it has that step.
pub fn timeline_with(step: usize, input: &Input, index: usize) -> Result<Timeline> {
    let mut timeline =
        input.timeline(index).ok_or_else(|| Error::Failed("there is no function".to_owned()))?;
    timeline.finish();
    match timeline.last_step() {
        last if last < step => Err(Error::Usage(format!("there is no step {step}; the last is {last}"))),
        _ => Ok(timeline),
    }
}

/// Hands over the text in pieces, as `write_json` does.
pub fn explain(timeline: &mut Timeline, take: &mut dyn FnMut(&str)) {
    for index in 0..timeline.stages().len() {
        let stage = &timeline.stages()[index];
        take(&format!("== {}: {} ==\n", timeline.input().name(), stage.name));
        let is_from_log = stage.kind.is_none();
        for step in stage.steps.clone() {
            timeline.seek(step);
            take(&format!("step {step}: {}", timeline.explanation()));
            if is_from_log {
                take(&timeline.diff_step(usize::MAX).to_string());
            }
        }
        take(&format!("total: {}\n\n", timeline.totals(index)));
    }
}

/// The text of an object on either side of the items of its empty list `key`.
pub fn around_list(object: &Value, key: &str) -> [String; 2] {
    // A quote within a string has a backslash before it, so only a key is found.
    let (mut start, opening) = (object.to_string(), format!("\"{key}\":["));
    let end = start.split_off(start.find(&opening).map_or(0, |at| at + opening.len()));
    [start, end]
}

pub fn write_json(timeline: &mut Timeline, printed: &str, take: &mut dyn FnMut(&str)) {
    let function = json!({
        "name": timeline.input().name(),
        "passes": [],
        "printed": printed,
        "findings": timeline.findings(),
        "fault": timeline.fault(),
    });
    let [start, end] = around_list(&function, "passes");
    take(&start);
    for index in 0..timeline.stages().len() {
        let pass = json!({
            "name": timeline.stages()[index].name,
            "verdict": verdict_json(timeline.verdict_on(index)),
            "steps": [],
            "totals": timeline.totals(index),
        });
        let [start, end] = around_list(&pass, "steps");
        take(if index > 0 { "," } else { "" });
        take(&start);
        let steps = timeline.stages()[index].steps.clone().filter_map(|step| step_json(timeline, step));
        for (position, step) in steps.enumerate() {
            take(if position > 0 { "," } else { "" });
            take(&step.to_string());
        }
        take(&end);
    }
    take(&end);
}

pub fn verdict_json(verdict: Verdict) -> Value {
    json!({"kind": verdict, "text": verdict.to_string()})
}

fn step_json(timeline: &mut Timeline, step: usize) -> Option<Value> {
    timeline.seek(step);
    let summary = timeline.summary()?;
    // A step may make a register, and the last of allocation takes them all away.
    let name = |reg: Reg| {
        let mut functions =
            [timeline.before(), timeline.after()].into_iter().filter_map(|state| state.machine());
        let function =
            functions.find(|function| reg.vreg().is_none_or(|reg| function.vregs.is_valid(reg)))?;
        Some(print::reg(function, reg))
    };
    let regs = summary.regs.iter().filter(|&&reg| reg != Reg::NONE);
    Some(json!({
        "step": step,
        "outcome": summary.outcome.name,
        "changes_code": summary.outcome.changes_code,
        "line": summary.inst.and_then(|inst| timeline.before().line_of(inst)),
        "registers": regs.filter_map(|&reg| name(reg)).collect::<Vec<_>>(),
        "explanation": timeline.explanation(),
    }))
}

/// Messages on what the checks found, and why a pass failed.
pub fn findings(source: &Source, timeline: &Timeline) -> Vec<String> {
    let mut messages = Vec::new();
    let mut show = |level: Level<'_>, message: &str, step: usize, inst: Option<Inst>| {
        let stage = timeline.stage_of(step).map(|stage| &timeline.stages()[stage]);
        // Ids outlast the steps of a pass, but for selection, whose input is in another language.
        let state = stage.map_or(timeline.input(), |stage| stage.output().unwrap_or(stage.input()));
        let when =
            stage.map_or("before any step".to_owned(), |stage| format!("at step {step} ({})", stage.name));
        let place = inst.and_then(|inst| Some((state.line_of(inst)?, None)));
        messages.push(source.message(
            level,
            message,
            place,
            Some(&format!("in function `{}`, {when}", state.name())),
        ));
    };
    for StepFinding { step, finding } in timeline.findings() {
        let (level, whose) = match finding.severity {
            Severity::Error => (Level::ERROR, ""),
            Severity::Llvm => (Level::WARNING, ", as in LLVM 22"),
            Severity::Note => (Level::NOTE, ""),
        };
        show(level, &format!("[{}{whose}] {}", finding.check, finding.message), *step, finding.inst);
    }
    let is_listed = |message: &str| timeline.findings().iter().any(|at| at.finding.message == message);
    if let Some(failure) = timeline.failure().filter(|failure| !is_listed(&failure.message)) {
        show(Level::ERROR, &failure.message, timeline.last_step(), failure.inst);
    }
    messages
}
