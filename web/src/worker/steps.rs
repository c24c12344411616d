//! Answers about steps and the selection. Each takes a timeline that is on the step asked about.

use lanescope_core::mir::Inst;
use lanescope_core::pass::Summary;
use lanescope_core::timeline::{Entity, Filter, HandSplit, Stage, Timeline, Touching, names};
use lanescope_core::view::{Picture, Selection};
use lanescope_protocol::{
    Among, Bucket, Find, ListSteps, Offer, Outcome, Selected, Step, StepHistogram, StepRows,
};

use crate::compile;

pub fn describe(timeline: &Timeline, pictures: Vec<Picture>) -> Step {
    let summary = timeline.summary();
    Step {
        outcome: summary.map(outcome),
        explanation: timeline.explanation().clone(),
        line: summary
            .and_then(|summary| line_of(timeline, summary.inst?))
            .or_else(|| compile::dump_line(timeline)),
        is_machine_code: timeline.after().machine().is_some(),
        pictures,
        refused_copy: summary.and_then(|summary| refused_copy(timeline, summary)),
        offers: other_orders(timeline).into_iter().chain(undo_splits(timeline)).collect(),
    }
}

/// What selection makes is not there before its step.
fn line_of(timeline: &Timeline, inst: Inst) -> Option<u32> {
    timeline.before().line_of(inst).or_else(|| timeline.after().line_of(inst))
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
        selection.inst.and_then(|inst| compile::absent(timeline, inst).or_else(|| names::inst(code, inst))),
    ];
    let why = timeline.why_selected(selection.reg, selection.inst);
    let name = reg.clone().or_else(|| words[3].clone()).or_else(|| words[2].clone());
    Selected {
        touching: entity(timeline, timeline.step(), selection)
            .zip(name)
            .map(|(entity, name)| Touching { entity, name }),
        label: words.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        line: selection.inst.and_then(|inst| timeline.after().line_of(inst)),
        location: selection.inst.and_then(|inst| compile::location(timeline, inst)),
        why: why.and_then(|step| Some((step, outcome(timeline.summary_of(step)?)))),
        offers: Vec::from_iter(reg.and_then(|reg| split_here(timeline, selection, &reg))),
    }
}

/// The register, or else the instruction, or else the block that is selected at `step`.
fn entity(timeline: &Timeline, step: usize, selection: &Selection) -> Option<Entity> {
    let is_ir = step < timeline.ir_steps();
    let inst = selection.inst.map(if is_ir { Entity::IrInst } else { Entity::Inst });
    let block = selection.block.map(if is_ir { Entity::IrBlock } else { Entity::Block });
    selection.reg.map(Entity::Reg).or(inst).or(block)
}

pub fn find(timeline: &Timeline, &Find { frame, direction, ref among, count }: &Find) -> Option<usize> {
    let filter = match among {
        Among::Passing(filter) => filter.clone(),
        Among::Touching(selection) => {
            let entity = entity(timeline, frame.step, selection)?;
            Filter { touching: Some(Touching { entity, name: String::new() }), ..Filter::default() }
        }
    };
    let next = |&step: &usize| timeline.find(step, direction, &filter);
    std::iter::successors(next(&frame.step), next).take(count).last()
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
    let matching: Option<Vec<usize>> =
        (asked.filter != Filter::default()).then(|| timeline.matching(&asked.filter).collect());
    let row = |step: usize| {
        let summary = &timeline.log()[step - 1];
        (step, outcome(summary), timeline.label_of(step).unwrap_or_default())
    };
    let (total, current) = match &matching {
        Some(steps) => (steps.len(), steps.partition_point(|&step| step < asked.frame.step)),
        None => (timeline.last_step(), asked.frame.step.saturating_sub(1).min(timeline.last_step())),
    };
    let first = asked.first.unwrap_or(current.saturating_sub(asked.count / 2));
    let steps =
        (first..total).take(asked.count).map(|at| matching.as_ref().map_or(at + 1, |steps| steps[at]));
    StepRows { total, current, first, rows: steps.map(row).collect() }
}
