//! Shrinks the input while its failure stays. It can be stopped at any time with the best so far, which the
//! model keeps.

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

#[component]
pub fn Reduction(ReductionProps { screen, keep }: &ReductionProps) -> Html {
    let keep = *keep;
    let latest = screen.model.reduced.as_ref().filter(|(kept, _)| *kept == keep).map(|(_, reduced)| reduced);
    let (refusal, stopped) = (use_state(|| None), use_state(|| latest.is_some()));
    let (own, refuse) = (screen.clone(), refusal.setter());
    use_effect_with(*stopped, move |&stopped| {
        let wanted = Rc::new(Cell::new(true));
        let job = own.model.run.as_ref().filter(|_| !stopped).map(|run| {
            let other_bugs =
                own.model.track(Side::Second).map(|track| track.bugs.clone()).unwrap_or_default();
            let (question, wanted) = (Reduce { run: run.id, keep, other_bugs }, wanted.clone());
            let send = own.send.clone();
            background::start(&own, async move |engine: Engine| {
                while wanted.get() {
                    match engine.ask(question.clone()).await {
                        Err(Fault::Stopped) => return,
                        Err(Fault::Refused(reason)) => return refuse.set(Some(reason)),
                        Ok(reduced) => {
                            wanted.set(wanted.get() && !reduced.progress.done);
                            send.emit(Action::Reduced(question.run, keep, Rc::new(reduced)));
                        }
                    }
                }
            })
        });
        move || drop((job, wanted.replace(false)))
    });
    let switch = |label: &str, stops: bool| {
        let stopped = stopped.setter();
        button("", label.into(), Callback::from(move |_| stopped.set(stops)))
    };
    let working = |words| {
        vec![
            text("p", "", words),
            html! { <progress aria-label="Reducing" /> },
            element("div", "actions", [switch("Stop", true)]),
        ]
    };
    let children = match (&*refusal, latest) {
        (Some(reason), _) => vec![text("p", "bad", reason)],
        (_, None) if *stopped => vec![text("p", "", "Stopped before anything was tried.")],
        (_, None) => working("Finding the failure…".to_owned()),
        (_, Some(reduced)) if reduced.progress.done => result(screen, keep, reduced, Html::default()),
        (_, Some(reduced)) if *stopped => result(screen, keep, reduced, switch("Go on", false)),
        (_, Some(reduced)) => working(sizes(reduced)),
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

fn result(screen: &Screen, keep: Keep, reduced: &Rc<Reduced>, go_on: Html) -> Vec<Html> {
    let mut opening = Opening::of(reduced.text.clone());
    (opening.setup.flags, opening.goal) = (reduced.flags.clone(), reduced.step.map_or(Goal::END, Goal::Step));
    if let Some(second) = screen.model.track(Side::Second).filter(|_| keep == Keep::Difference) {
        opening.setup.compare = Some(flags::with_bugs(&flags::without_bugs(&reduced.flags), &second.bugs));
        opening.goal = Goal::FirstDifference;
    }
    let open = Action::Open("Reduced", Rc::new(opening));
    let (opened, best) = (open.clone(), reduced.text.clone());
    let share = screen.call(move |screen, _| {
        screen.act(opened.clone());
        screen.act(Action::SetDialog(Some(Dialog::Share)));
    });
    let name = if reduced.is_ir { "reduced.ll" } else { "reduced.mir" };
    let buttons = [
        go_on,
        element("span", "spring", []),
        button("", "Download the test".into(), Callback::from(move |_| browser::download_text(name, &best))),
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
