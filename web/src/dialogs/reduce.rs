//! Shrinks the input while its failure stays. It can be stopped at any time with the best so far.

use std::cell::Cell;
use std::rc::Rc;

use lanescope_protocol::{Goal, Keep, Opening, Reduce, Reduced, Side};
use yew::prelude::*;

use crate::engine::{Engine, Fault};
use crate::screen::Screen;
use crate::widgets::{button, count, element, number, text};
use crate::{background, browser};
use lanescope_model::{Action, Dialog, flags};

#[derive(Properties)]
pub struct ReductionProps {
    pub screen: Screen,
    pub keep: Keep,
}

impl PartialEq for ReductionProps {
    fn eq(&self, _: &ReductionProps) -> bool {
        false
    }
}

type Latest = Option<Result<Rc<Reduced>, String>>;

#[component]
pub fn Reduction(ReductionProps { screen, keep }: &ReductionProps) -> Html {
    let (latest, stopped) = (use_state(|| Latest::None), use_state(|| false));
    let (own, keep, show) = (screen.clone(), *keep, latest.setter());
    use_effect_with(*stopped, move |&stopped| {
        let wanted = Rc::new(Cell::new(true));
        let job = own.model.run.as_ref().filter(|_| !stopped).map(|run| {
            let other_bugs =
                own.model.track(Side::Second).map(|track| track.bugs.clone()).unwrap_or_default();
            let (question, wanted) = (Reduce { run: run.id, keep, other_bugs }, wanted.clone());
            background::start(&own, async move |engine: Engine| {
                while wanted.get() {
                    let answer = match engine.ask(question.clone()).await {
                        Err(Fault::Stopped) => return,
                        Err(Fault::Refused(reason)) => Err(reason),
                        Ok(reduced) => Ok(Rc::new(reduced)),
                    };
                    wanted.set(wanted.get() && answer.as_ref().is_ok_and(|reduced| !reduced.progress.done));
                    show.set(Some(answer));
                }
            })
        });
        move || drop((job, wanted.replace(false)))
    });
    let stop = button(
        "",
        "Stop".into(),
        Callback::from({
            let stopped = stopped.setter();
            move |_| stopped.set(true)
        }),
    );
    let working = |words| {
        vec![
            text("p", "", words),
            html! { <progress aria-label="Reducing" /> },
            element("div", "actions", [stop]),
        ]
    };
    let children = match &*latest {
        Some(Err(reason)) => vec![text("p", "bad", reason)],
        None if *stopped => vec![text("p", "", "Stopped before anything was tried.")],
        None => working("Finding the failure…".to_owned()),
        Some(Ok(reduced)) if reduced.progress.done || *stopped => result(screen, keep, reduced),
        Some(Ok(reduced)) => working(sizes(reduced)),
    };
    children.into_iter().collect()
}

fn sizes(Reduced { progress, .. }: &Reduced) -> String {
    let (best, input) = (progress.best, progress.input);
    format!(
        "{} of {} and {} of {} are left after {}.",
        number(best.instructions),
        count(input.instructions, "instruction"),
        number(best.blocks),
        count(input.blocks, "block"),
        count(progress.tests, "test")
    )
}

fn result(screen: &Screen, keep: Keep, reduced: &Rc<Reduced>) -> Vec<Html> {
    let mut opening = Opening::of(reduced.text.clone());
    (opening.setup.flags, opening.goal) = (reduced.flags.clone(), Goal::END);
    if let Some(second) = screen.model.track(Side::Second).filter(|_| keep == Keep::Difference) {
        let with = |flags: String, &bug| flags::with_bug(&flags, bug, true);
        opening.setup.compare = Some(second.bugs.iter().fold(flags::without_bugs(&reduced.flags), with));
        opening.goal = Goal::FirstDifference;
    }
    let open = Action::Open("Reduced", Rc::new(opening));
    let (opened, best) = (open.clone(), reduced.text.clone());
    let share = screen.call(move |screen, _| {
        screen.act(opened.clone());
        screen.act(Action::SetDialog(Some(Dialog::Share)));
    });
    let buttons = [
        element("span", "spring", []),
        button(
            "",
            "Download the test".into(),
            Callback::from(move |_| browser::download_text("reduced.mir", &best)),
        ),
        button("", "Open and share".into(), share),
        button("primary", "Open".into(), screen.on(open)),
    ];
    let state = if reduced.progress.done { "Done." } else { "Stopped." };
    let preview = String::from(reduced.text.to_js().slice(0, 4000));
    vec![
        html! { <p role="status">{ format!("{state} {}", sizes(reduced)) }</p> },
        html! { <pre class="preview" tabindex="0">{ preview }</pre> },
        element("div", "actions", buttons),
    ]
}
