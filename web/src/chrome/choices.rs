//! The lists that choose the function, the target, the passes, the `RUN:` line and the answer.

use lanescope_model::{Action, flags};
use lanescope_protocol::{Answer, Choice, Choices, Run};
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::{Select, element};

const ANSWERS: [(Answer, &str, &str); 2] = [
    (Answer::Compile, "The compile, continued", "What the compile that printed this text did next"),
    (Answer::RunPass, "llc -run-pass", "What llc -run-pass makes of this text, which it first renumbers"),
];

/// A longer list takes the browser seconds. The search finds the other functions.
const MOST_FUNCTIONS: usize = 2_000;

pub fn what_runs(screen: &Screen) -> Html {
    let (model, run) = (&screen.model, screen.model.run.clone().unwrap_or_default());
    let Run { reading, choices, .. } = &*run;
    let flag = |label: &'static str, name: &'static str, choice: &Choice, hint: Option<String>| {
        let (given, run) = (model.document.setup.flags.clone(), run.clone());
        let typed = flags::value(&given, name).filter(|_| model.is_running() || choice.offered.is_empty());
        let value = typed.unwrap_or_else(|| choice.chosen.clone());
        let options: Vec<_> = std::iter::once(String::new()).chain(choice.offered.iter().cloned()).collect();
        let on_change = screen
            .with(move |value: String| Action::SetFlags(flags::choose(&given, &run.choices, name, &value)));
        html! { <Select {label} {value} {options} {hint} {on_change} /> }
    };
    let value =
        model.function_name().or(model.document.setup.function.as_deref()).unwrap_or_default().to_owned();
    let first = reading.function.min(reading.functions.len().saturating_sub(MOST_FUNCTIONS / 2));
    let near = reading.functions.iter().skip(first.saturating_sub(MOST_FUNCTIONS / 2)).take(MOST_FUNCTIONS);
    let hint = (reading.functions.len() > MOST_FUNCTIONS)
        .then(|| format!("{value}\nOnly the nearest functions are listed. Ctrl+K finds any."));
    let lists = [
        html! { <Select label="Function" {value} {hint} options={near.cloned().collect::<Vec<_>>()} on_change={screen.with(Action::SetFunction)} /> },
        flag("Target", "mtriple", &choices.triple, None),
        flag("CPU", "mcpu", &choices.cpu, Some(choices.cpu_reason.replace('`', ""))),
        flag("Pass", "run-pass", &choices.passes, None),
    ];
    element("div", "choices", lists)
}

pub fn how_it_runs(screen: &Screen) -> Html {
    let Some(run) = &screen.model.run else { return Html::default() };
    let lists = [run_line(screen, &run.choices), answer(screen, &run.choices)];
    element("div", "choices how", lists.map(Option::unwrap_or_default))
}

/// Shown if there is a line that is not followed.
fn run_line(screen: &Screen, Choices { run_lines, followed, .. }: &Choices) -> Option<Html> {
    if run_lines.len() <= usize::from(followed.is_some()) {
        return None;
    }
    let labels = run_lines
        .iter()
        .zip(1..)
        .map(|(line, number)| format!("{number}: {}", line.words.join(" ").trim_start_matches("run ")));
    let options: Vec<String> = labels.collect();
    let value = followed.and_then(|line| options.get(line)).map_or("none", String::as_str).to_owned();
    let (given, offered) = (screen.model.document.setup.flags.clone(), options.clone());
    let on_change = screen.with(move |label: String| {
        let line = offered.iter().position(|offered| *offered == label);
        Action::SetFlags(line.map_or_else(|| given.clone(), |line| flags::of_run_line(&given, line)))
    });
    Some(html! { <Select label="RUN line" {value} {options} {on_change} /> })
}

fn answer(screen: &Screen, choices: &Choices) -> Option<Html> {
    let (_, value, hint) = ANSWERS.into_iter().find(|(answer, ..)| Some(*answer) == choices.answer)?;
    let options: Vec<String> = ANSWERS.iter().map(|&(_, label, _)| label.to_owned()).collect();
    let given = screen.model.document.setup.flags.clone();
    let on_change = screen.with(move |label: String| {
        let (answer, ..) = ANSWERS[usize::from(label != ANSWERS[0].1)];
        Action::SetFlags(flags::with_answer(&given, answer))
    });
    Some(
        html! { <Select label="Answer" value={value.to_owned()} {options} hint={hint.to_owned()} {on_change} /> },
    )
}
