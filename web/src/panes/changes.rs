//! A diff of the step, of its pass, or of our result against what `llc` printed.

use lanescope_core::timeline::{Diff, DiffLine, LineKind};
use lanescope_protocol::{ListChanges, Scope, Side, Text};
use yew::prelude::*;

use super::llc_output::LlcOutput;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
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
    element("div", "segments", scopes.map(choice))
}

pub fn draw(screen: &Screen) -> Html {
    let is_against_llc = screen.model.document.look.changes == Scope::Llc;
    let llc_output = is_against_llc.then(|| html! { <LlcOutput screen={screen.clone()} /> });
    let diff = html! { <Changes screen={screen.clone()} /> };
    element("div", "changes", [llc_output.unwrap_or_default(), diff])
}

/// `None` while there is no run, or no output of `llc` to compare it with.
fn question(model: &Model, limit: usize) -> Option<ListChanges> {
    let (scope, llc_output) = (model.document.look.changes, model.document.llc_output.clone());
    let mut frame = model.frame(Side::First).filter(|_| scope != Scope::Llc || !llc_output.is_empty())?;
    // Only a step's own diff is made anew for each step.
    frame.step = match scope {
        Scope::Step => frame.step,
        Scope::Pass => model.track(Side::First)?.stage_at(frame.step).map_or(0, |stage| stage.first_step),
        Scope::Llc => 0,
    };
    Some(ListChanges { frame, scope, llc_output, limit })
}

/// The summary and the diff, for `drawing::of_lines`.
pub async fn lines(screen: &Screen) -> Option<Vec<(&'static str, String)>> {
    let asked = question(&screen.model, MOST_LINES_DRAWN)?;
    let diff = screen.engine.ask(asked.clone()).await.ok()?.ok()?;
    let lines = diff.lines.iter().map(|line| {
        let band = match line.kind {
            LineKind::Removed => "line-removed",
            LineKind::Added => "line-added",
            LineKind::Same | LineKind::Gap => "",
        };
        (band, signed(line))
    });
    Some([("", summary(&asked, &diff).replace('`', ""))].into_iter().chain(lines).collect())
}

#[component]
fn Changes(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    let held = use_state_eq(|| FIRST_ROWS);
    let on_miss = use_callback(held.setter(), |rows, held| held.set(rows));
    let (scope, question) = (model.document.look.changes, question(model, MOST_LINES));
    let answer = use_answer(&screen.engine, question.clone());
    if question.is_none() {
        return Html::default();
    }
    let Some((asked, diff)) = answer.as_deref().filter(|_| model.track(Side::First).is_some()) else {
        return Html::default();
    };
    let words = diff.as_ref().map_or_else(String::clone, |diff| summary(asked, diff));
    let clear = (scope == Scope::Llc)
        .then(|| button("link", "Clear".into(), screen.on(Action::SetLlcOutput(Text::default()))));
    let lines = diff.as_ref().map_or(&[][..], |diff| &diff.lines);
    let shown = lines.iter().take(held.end).skip(held.start).map(line).collect::<Html>();
    let first_change = lines.iter().position(|line| matches!(line.kind, LineKind::Added | LineKind::Removed));
    html! {
        <div class="diff-side">
            { element("p", "diff-summary", [element("span", "", [prose(&words)])].into_iter().chain(clear)) }
            <Rows label="Diff" total={lines.len()} held={(*held).clone()} reveal={(first_change.map_or(0, |row| row + 1), asked.frame.step)} {on_miss}>
                { shown }
            </Rows>
        </div>
    }
}

fn summary(asked: &ListChanges, diff: &Diff) -> String {
    let (removed, added) = (count(diff.removed, "line"), count(diff.added, "line"));
    let cut = if diff.is_cut {
        format!(" Only the first {} are shown.", count(asked.limit, "line"))
    } else {
        String::new()
    };
    match (asked.scope, diff.is_empty()) {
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
    }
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
