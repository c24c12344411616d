//! A diff of the step, of its pass, of run A against run B, or of our result against what `llc` printed.

use lanescope_core::timeline::{Diff, DiffLine, LineKind};
use lanescope_core::view::{is_debug_line, without_annotations};
use lanescope_protocol::{ListChanges, Scope, Side, Text};
use yew::prelude::*;

use super::llc_output::LlcOutput;
use crate::engine::use_answer;
use crate::screen::Screen;
use crate::widgets::{FIRST_ROWS, Rows, button, count, element, prose, text, toggle};
use lanescope_model::{Action, Model};

/// More would take the page too long to receive. Export has the whole code.
const MOST_LINES: usize = 10_000;
/// A PNG of more would be too small to read.
const MOST_LINES_DRAWN: usize = 400;

pub fn scopes(screen: &Screen) -> Html {
    let scopes = [(Scope::Step, "This step"), (Scope::Pass, "Whole pass"), (Scope::Llc, "Against llc")];
    let choice = |(scope, label): (Scope, &str)| {
        toggle(
            "chip",
            label.into(),
            screen.model.document.look.changes == scope,
            screen.on(Action::SetScope(scope)),
        )
    };
    let sides = screen.model.document.setup.compare.as_ref().map(|_| (Scope::Sides, "A against B"));
    element("div", "segments", scopes.into_iter().chain(sides).map(choice))
}

pub fn draw(screen: &Screen) -> Html {
    let is_against_llc = screen.model.document.look.changes == Scope::Llc;
    let llc_output = is_against_llc.then(|| html! { <LlcOutput screen={screen.clone()} /> });
    let diff = |&side: &Side| html! { <Changes key={side as usize} screen={screen.clone()} {side} /> };
    element(
        "div",
        "changes",
        [llc_output.unwrap_or_default(), sides(&screen.model).iter().map(diff).collect()],
    )
}

/// Those that have a diff of their own.
fn sides(model: &Model) -> &'static [Side] {
    if model.document.look.changes.is_between_runs() { &[Side::First] } else { model.sides() }
}

/// `None` while there is no run, or no output of `llc` to compare it with.
fn question(model: &Model, side: Side, limit: usize) -> Option<ListChanges> {
    let (scope, llc_output) = (model.document.look.changes, model.document.llc_output.clone());
    let mut frame = model.frame(side).filter(|_| scope != Scope::Llc || !llc_output.is_empty())?;
    // Only a step's own diff is made anew for each step.
    frame.step = match scope {
        Scope::Step | Scope::Sides => frame.step,
        Scope::Pass => model.track(side)?.stage_at(frame.step).map_or(0, |stage| stage.first_step),
        Scope::Llc => 0,
    };
    let beside = if scope == Scope::Sides { model.step_of(Side::Second) } else { 0 };
    Some(ListChanges { frame, scope, beside, llc_output, limit })
}

/// The summary and the diff, for `drawing::of_lines`.
pub async fn lines(screen: &Screen) -> Option<Vec<(&'static str, String)>> {
    let mut all = Vec::new();
    for &side in sides(&screen.model) {
        let asked = question(&screen.model, side, MOST_LINES_DRAWN)?;
        let diff = screen.engine.ask(asked.clone()).await.ok()?.ok()?;
        let listed = listed(&diff, screen.model.document.look.shows_debug);
        all.push(("", heading(&screen.model, &asked, &diff, &listed).replace('`', "")));
        all.extend(listed.iter().map(|line| {
            let band = match line.kind {
                LineKind::Removed => "line-removed",
                LineKind::Added => "line-added",
                LineKind::Same | LineKind::Gap => "",
            };
            (band, signed(line))
        }));
    }
    (!all.is_empty()).then_some(all)
}

#[derive(Properties)]
struct ChangesProps {
    screen: Screen,
    side: Side,
}

impl PartialEq for ChangesProps {
    fn eq(&self, _: &ChangesProps) -> bool {
        false
    }
}

#[component]
fn Changes(ChangesProps { screen, side }: &ChangesProps) -> Html {
    let model = &screen.model;
    let held = use_state_eq(|| FIRST_ROWS);
    let on_miss = use_callback(held.setter(), |rows, held| held.set(rows));
    let (scope, question) = (model.document.look.changes, question(model, *side, MOST_LINES));
    let answer = use_answer(&screen.engine, question.clone());
    let shows_debug = model.document.look.shows_debug;
    let lines = use_memo((answer.as_ref().map(|answer| answer.0.clone()), shows_debug), |_| {
        let diff = answer.as_ref().and_then(|answer| answer.1.as_ref().ok());
        diff.map_or_else(Vec::new, |diff| listed(diff, shows_debug))
    });
    if question.is_none() {
        return Html::default();
    }
    let Some((asked, diff)) = answer.as_deref().filter(|_| model.track(Side::First).is_some()) else {
        return Html::default();
    };
    let words = diff.as_ref().map_or_else(String::clone, |diff| heading(model, asked, diff, &lines));
    let clear = (scope == Scope::Llc)
        .then(|| button("link", "Clear".into(), screen.on(Action::SetLlcOutput(Text::default()))));
    let shown = lines.iter().take(held.end).skip(held.start).map(line).collect::<Html>();
    let first_change = lines.iter().position(is_change);
    html! {
        <div class="diff-side">
            { element("p", "diff-summary", [element("span", "", [prose(&words)])].into_iter().chain(clear)) }
            <Rows label="Diff" total={lines.len()} held={(*held).clone()} reveal={(first_change.map_or(0, |row| row + 1), asked.frame.step)} {on_miss}>
                { shown }
            </Rows>
        </div>
    }
}

fn is_change(line: &DiffLine) -> bool {
    matches!(line.kind, LineKind::Added | LineKind::Removed)
}

/// Debug instructions and annotations are folded, but a run of changes keeps its annotations if only they differ.
fn listed(Diff { lines, .. }: &Diff, shows_debug: bool) -> Vec<DiffLine> {
    if shows_debug {
        return lines.clone();
    }
    let mut kept: Vec<DiffLine> = Vec::new();
    for run in lines.chunk_by(|a, b| is_change(a) && is_change(b)) {
        let listed = || run.iter().filter(|line| !is_debug_line(&line.text));
        let side =
            |kind| listed().filter(move |line| line.kind == kind).map(|line| without_annotations(&line.text));
        let keeps = is_change(&run[0]) && side(LineKind::Removed).eq(side(LineKind::Added));
        let text = |line: &DiffLine| if keeps { line.text.clone() } else { without_annotations(&line.text) };
        kept.extend(listed().map(|line| DiffLine { kind: line.kind, text: text(line) }));
    }
    kept
}

fn heading(model: &Model, asked: &ListChanges, diff: &Diff, listed: &[DiffLine]) -> String {
    let stage = model.track(asked.frame.side).and_then(|track| track.stage_at(asked.frame.step));
    if asked.scope == Scope::Pass && stage.is_some_and(|stage| stage.failure.is_some()) {
        return "This pass fails, so it has no result.".to_owned();
    }
    let changed = |lines: &[DiffLine]| lines.iter().filter(|line| is_change(line)).count();
    match changed(&diff.lines) - changed(listed) {
        0 => summary(model, asked, diff),
        hidden => format!("{} Folded away: {}.", summary(model, asked, diff), count(hidden, "debug line")),
    }
}

fn summary(model: &Model, asked: &ListChanges, diff: &Diff) -> String {
    let (removed, added) = (count(diff.removed, "line"), count(diff.added, "line"));
    let cut = if diff.is_cut {
        format!(" Only the first {} are shown.", count(asked.limit, "line"))
    } else {
        String::new()
    };
    let side = if sides(model).len() > 1 { ["A: ", "B: "][asked.frame.side as usize] } else { "" };
    let words = match (asked.scope, diff.is_empty()) {
        (Scope::Sides, true) => {
            "Here A and B have the same code, apart from names and annotations.".to_owned()
        }
        (Scope::Sides, false) => {
            let numbers = if diff.is_renumbered { ", shown with A's numbers" } else { "" };
            format!("{removed} only in A (−), {added} only in B (+){numbers}.{cut}")
        }
        (Scope::Step, true) if asked.frame.step == 0 => {
            "This is the input, so nothing has changed yet.".to_owned()
        }
        (Scope::Step, true) => "This step leaves the code as it was.".to_owned(),
        (Scope::Pass, true) => "This pass leaves the code as it was.".to_owned(),
        (Scope::Llc, true) => {
            "Our result is the same as llc's, apart from names, kill flags and annotations.".to_owned()
        }
        (Scope::Llc, false) => {
            let remark = diff.remark.iter().map(|remark| format!(" {remark}")).collect::<String>();
            let numbers = if diff.is_renumbered { ", shown with our numbers" } else { "" };
            format!("{removed} only in ours (−), {added} only in llc's (+){numbers}.{cut}{remark}")
        }
        (_, false) => format!("{removed} removed, {added} added.{cut}"),
    };
    format!("{side}{words}")
}

fn signed(line: &DiffLine) -> String {
    let sign = match line.kind {
        LineKind::Same => " ",
        LineKind::Removed => "−",
        LineKind::Added => "+",
        LineKind::Gap => "⋯",
    };
    format!("{sign} {}", line.text)
}

fn line(line: &DiffLine) -> Html {
    let class = match line.kind {
        LineKind::Same => "row diff",
        LineKind::Removed => "row diff removed",
        LineKind::Added => "row diff added",
        LineKind::Gap => "row diff gap",
    };
    text("div", class, signed(line))
}
