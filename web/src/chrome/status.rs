//! The bottom line: progress, what was read, and what the checks say.

use gloo::timers::callback::Timeout;
use lanescope_protocol::{Pane, Run, Side};
use yew::prelude::*;

use crate::commands;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, count, element, number, text, verdict};
use lanescope_model::{Action, InEditor, Notice, Status};

const NOTICE_MS: u32 = 3500;

#[component]
pub fn StatusBar(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    let passing = if let Some(Notice::Passing(words)) = &model.notice { Some(words.clone()) } else { None };
    let dismiss = screen.on(Action::Notify(None));
    use_effect_with(passing.clone(), move |passing| {
        let timer = passing.is_some().then(|| Timeout::new(NOTICE_MS, move || dismiss.emit(())));
        move || drop(timer)
    });
    let facts = match (&model.status, &model.run) {
        (Status::Reading, _) => progress(screen, "Reading".to_owned()),
        (Status::Running { pass, steps }, _) => {
            progress(screen, format!("{pass}: {}", count(*steps, "step")))
        }
        (_, Some(run)) => facts(screen, run).into_iter().flatten().collect(),
        _ => Html::default(),
    };
    html! {
        <footer class="bar status">
            { text("span", "title", &model.document.label.title) }
            { facts }
            { element("span", "spring", []) }
            { text("span", "muted hint", "Runs in your browser. Nothing is uploaded.") }
            <div role="status">{ passing.map(|words| text("p", "toast", words)) }</div>
        </footer>
    }
}

fn progress(screen: &Screen, words: String) -> Html {
    let bar = html! { <progress aria-label="Running" /> };
    element(
        "span",
        "running",
        [bar, text("span", "", words), commands::CANCEL.button(screen, "link", "Cancel")],
    )
}

fn facts(screen: &Screen, run: &Run) -> [Option<Html>; 5] {
    let reading = &run.reading;
    let error = run.first_error().map(|error| {
        let (line, column) = (error.line, error.column);
        let go = screen.on(Action::InEditor(InEditor::GoTo { line, column }));
        button("link bad", format!("Error at line {line}, column {column}: {}", error.cause).into(), go)
    });
    let repairs = (!reading.repairs.is_empty())
        .then(|| commands::REPAIRS.button(screen, "link warn", &count(reading.repairs.len(), "repair")));
    let size =
        format!("{} in {}", count(reading.items, &reading.item), count(reading.functions.len(), "function"));
    [Some(text("span", "muted", size)), verdicts(run), error, repairs, checks(screen)]
}

/// B's too, if it is another.
fn verdicts(run: &Run) -> Option<Html> {
    let second = run.tracks.get(1).and_then(|track| track.stages.last()).map(|stage| stage.verdict);
    let Some(second) = second.filter(|&second| Some(second) != run.verdict) else {
        return run.verdict.map(verdict);
    };
    Some(
        [text("span", "side", "A"), verdict(run.verdict?), text("span", "side", "B"), verdict(second)]
            .into_iter()
            .collect(),
    )
}

fn checks(screen: &Screen) -> Option<Html> {
    let model = &screen.model;
    let fails = |&side: &Side| {
        model.track(side).is_some_and(|it| it.stages.iter().any(|stage| stage.failure.is_some()))
    };
    let failing = model.sides().iter().copied().find(fails);
    model.track(Side::First).filter(|_| !model.awaits_answer())?;
    Some(match (model.first_bad(), &model.findings) {
        (Some((side, found)), _) => {
            let also = model.first_bad_of(Side::Second).filter(|_| side == Side::First);
            let also =
                also.map(|found| format!(", and at step {} in B", number(found.step))).unwrap_or_default();
            let words =
                format!("✕ A check fails at step {}{}{also}", number(found.step), model.in_side(side));
            commands::FIRST_BAD.button(screen, "link bad", &words)
        }
        (None, _) if failing.is_some() => {
            commands::LAST.button(screen, "link bad", &format!("✕ The pass fails{}", model.in_side(failing?)))
        }
        (None, _) if model.run.as_ref()?.choices.refusal.is_some() => return None,
        (None, Some(findings)) => {
            let both = match model.sides().len() {
                2.. => " in A and B",
                _ if model.run.as_ref()?.failure.is_some() => " in this function",
                _ => "",
            };
            let words = match findings[0].len() + findings[1].len() {
                0 => format!("✓ Checks pass{both}"),
                notes => format!("✓ Checks pass{both}, with {}", count(notes, "note")),
            };
            button("link good", words.into(), screen.on(Action::ShowPane(Pane::Checks)))
        }
        (None, None) => model.can_check().then(|| text("span", "muted", "Checking…"))?,
    })
}
