//! Asks what the next step will decide. The right answer takes that step, and a wrong one says why it is wrong.

use lanescope_model::Action;
use lanescope_protocol::{Predict, Side};
use yew::prelude::*;

use crate::commands;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, element, prose, single, text, toggle};

pub fn switch(screen: &Screen) -> Html {
    let is_on = screen.model.document.look.practises;
    toggle("chip", "Practice".into(), is_on, screen.on(Action::Practise(!is_on)))
}

#[component]
pub fn Practice(ScreenProps { screen }: &ScreenProps) -> Html {
    let frame = screen.model.frame(Side::First);
    let answer = use_answer(&screen.engine, frame.map(Predict));
    // The question that was last answered wrongly, and how.
    let tried = use_state(|| (None, Vec::<usize>::new()));
    // Right at the first try, and answered.
    let score = use_state(|| (0, 0));
    let Some((Predict(asked), next)) = answer.as_deref() else { return Html::default() };
    let (asked, wrong) = (*asked, if tried.0 == Some(*asked) { tried.1.clone() } else { Vec::new() });
    let tally = (score.1 > 0)
        .then(|| text("p", "muted", format!("{} of {} right at the first try.", score.0, score.1)));
    let Some(question) = next else {
        let is_over = screen.model.track(Side::First).is_none_or(|track| track.last_step <= asked.step);
        let content = match is_over {
            true => text("p", "", "That was the last step."),
            false => commands::NEXT.button(screen, "answer", "The next step has no choice to make. Take it"),
        };
        return element("div", "practice question", [content].into_iter().chain(tally));
    };
    let choices = question.choices.iter().enumerate().map(|(position, choice)| {
        let (tried, score, wrong_so_far) = (tried.clone(), score.clone(), wrong.clone());
        let is_right = choice.objection.is_none();
        let onclick = screen.call(move |screen, _| match is_right {
            _ if Some(asked) != frame => {}
            true => {
                score.set((score.0 + usize::from(wrong_so_far.is_empty()), score.1 + 1));
                tried.set((None, Vec::new()));
                screen.act(Action::GoTo(asked.step + 1));
            }
            false => tried.set((Some(asked), [&wrong_so_far[..], &[position]].concat())),
        });
        button(
            if wrong.contains(&position) { "answer wrong" } else { "answer" },
            prose(&choice.text),
            single(onclick),
        )
    });
    let objection = wrong.last().and_then(|&position| question.choices.get(position)?.objection.as_deref());
    let objection =
        html! { <p class={objection.map(|_| "result bad")} role="status">{ objection.map(prose) }</p> };
    let prompt = element("p", "headline", [prose(&screen.sentence(&question.prompt))]);
    element(
        "div",
        "practice question",
        [prompt, element("div", "answers", choices), objection, tally.unwrap_or_default()],
    )
}
