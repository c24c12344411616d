//! Answers about steps and the selection. Each takes a timeline that is on the step asked about.

use lanescope_core::mir::{Inst, Reg};
use lanescope_core::pass::Summary;
use lanescope_core::timeline::{HandSplit, Stage, State, Timeline};
use lanescope_core::view::{Picture, Selection};
use lanescope_protocol::{Bucket, ListSteps, Offer, Outcome, Selected, Step, StepHistogram, StepRows};

use crate::{compile, names};

pub fn describe(timeline: &Timeline, pictures: Vec<Picture>) -> Step {
    let summary = timeline.summary();
    Step {
        outcome: summary.map(outcome),
        explanation: timeline.explanation().clone(),
        line: summary
            .and_then(|summary| timeline.before().line_of(summary.inst?))
            .or_else(|| compile::dump_line(timeline)),
        pictures,
        refused_copy: summary.and_then(|summary| refused_copy(timeline, summary)),
        offers: other_orders(timeline).into_iter().chain(undo_splits(timeline)).collect(),
    }
}

/// The nodes that the scheduler could choose from, if it had a choice.
fn other_orders(timeline: &Timeline) -> Vec<Offer> {
    const MOST: usize = 8;
    let Some(decision) = timeline.decision() else { return Vec::new() };
    let ready = decision.ready_choices();
    let others = ready.iter().filter(|_| ready.len() > 1).take(MOST).map(|node| Offer {
        label: format!("Take `{}` {}", node.label, node.name),
        option: "schedule-order".to_owned(),
        value: node.option.clone(),
        step: None,
    });
    others.collect()
}

/// The reducer names a copy by its place in the input.
fn refused_copy(timeline: &Timeline, summary: &Summary) -> Option<Inst> {
    let input = timeline.input().machine().filter(|_| summary.outcome.name == "refused")?;
    summary.inst.filter(|&inst| input.insts.is_valid(inst))
}

fn outcome(summary: &Summary) -> Outcome {
    Outcome { name: summary.outcome.name.to_owned(), changes_code: summary.outcome.changes_code }
}

pub fn inspect(timeline: &Timeline, selection: &Selection) -> Selected {
    let code = timeline.after().code();
    // The register file still shows the virtual registers that the rewriter has taken out of the code.
    let begun =
        timeline.stages().iter().take(timeline.stage_of(timeline.step()).map_or(0, |stage| stage + 1));
    let allocated = begun.rev().map(Stage::start).find(|start| start.pass().allocation().is_some());
    let reg =
        selection.reg.and_then(|reg| names::reg(code, reg).or_else(|| names::reg(allocated?.code(), reg)));
    let words = [
        reg.clone(),
        selection.lanes.map(|lanes| lanes.to_string()),
        selection.block.and_then(|block| names::block(code, block)),
        selection.inst.and_then(|inst| names::inst(code, inst)),
    ];
    let why = timeline.why_selected(selection.reg, selection.inst);
    Selected {
        label: words.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        line: selection.inst.and_then(|inst| timeline.after().line_of(inst)),
        location: selection.inst.and_then(|inst| compile::location(timeline, inst)),
        why: why.and_then(|step| Some((step, outcome(timeline.summary_of(step)?)))),
        offers: Vec::from_iter(reg.and_then(|reg| split_here(timeline, selection, &reg))),
    }
}

fn split_here(timeline: &Timeline, selection: &Selection, name: &str) -> Option<Offer> {
    let split = timeline.hand_split(selection.reg?.vreg()?, selection.inst?)?;
    Some(split_offer(
        if split.undoes { "Undo this split".into() } else { format!("Split {name} here") },
        split,
    ))
}

fn undo_splits(timeline: &Timeline) -> impl Iterator<Item = Offer> {
    let all = timeline.undo_hand_splits().into_iter();
    all.map(|split| split_offer(format!("Undo the split `{}`", split.place), split))
}

fn split_offer(label: String, split: HandSplit) -> Offer {
    Offer { label, option: "split".to_owned(), value: split.value, step: split.step }
}

pub fn locate(timeline: &Timeline, line: u32) -> Selection {
    Selection { inst: names::inst_on_line(timeline.after(), line), ..Selection::default() }
}

pub fn histogram(timeline: &Timeline, asked: &StepHistogram) -> Vec<Bucket> {
    let steps = timeline.last_step();
    let mut buckets = vec![(0, 0); asked.buckets.min(steps)];
    let count = buckets.len() as u64;
    for step in timeline.matching(&asked.filter) {
        let (changed, unchanged) = &mut buckets[((step as u64 - 1) * count / steps as u64) as usize];
        *if timeline.log()[step - 1].outcome.changes_code { changed } else { unchanged } += 1;
    }
    buckets
}

pub fn list(timeline: &Timeline, asked: &ListSteps) -> StepRows {
    let steps: Vec<usize> = timeline.matching(&asked.filter).collect();
    let row = |&step: &usize| {
        let summary = &timeline.log()[step - 1];
        (step, outcome(summary), subject(timeline, step, summary).unwrap_or_default())
    };
    let current = steps.partition_point(|&step| step < asked.frame.step);
    let first = asked.first.unwrap_or(current.saturating_sub(asked.count / 2));
    let rows = steps.iter().skip(first).take(asked.count).map(row).collect();
    StepRows { total: steps.len(), current, first, rows }
}

/// What the step is about, as it stood when its pass began, or for something new, when it ended.
fn subject(timeline: &Timeline, step: usize, summary: &Summary) -> Option<String> {
    let stage = &timeline.stages()[timeline.stage_of(step)?];
    let codes = || [Some(stage.input()), stage.output()].into_iter().flatten().map(State::code);
    let inst = || codes().find_map(|code| names::inst(code, summary.inst?));
    let reg = || codes().find_map(|code| names::reg(code, summary.regs[0]));
    let block = || codes().find_map(|code| names::block(code, summary.block?));
    // The allocator decides on a register, and its def says little.
    let is_turn = stage.start().pass().allocation().is_some() && summary.regs[0].vreg().is_some();
    let turn =
        is_turn.then(reg).flatten().map(|reg| match names::reg(stage.input().code(), summary.regs[1]) {
            Some(home) if summary.regs[1] != Reg::NONE => format!("{reg} → {home}"),
            _ => reg,
        });
    turn.or_else(inst).or_else(reg).or_else(block).or_else(|| Some(stage.title().to_owned()))
}
