//! The passes of a log: which changed the code, and how our own runs of them compare.

use lanescope_core::timeline::Verdict;
use lanescope_model::Action;
use lanescope_protocol::{Side, Stage, Track};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, count, text};

#[component]
pub fn Passes(ScreenProps { screen }: &ScreenProps) -> Html {
    let (query, document) = (use_state(String::new), &screen.model.document);
    let track = screen.model.track(Side::First);
    let current = track.and_then(|track| track.passes().find(|(_, dump)| document.step <= dump.first_step));
    let current = current.filter(|_| document.step > 0).map(|(_, dump)| dump.first_step);
    use_effect_with(current, |_| browser::reveal(".pass-row[aria-current]"));
    let Some(track) = track else { return Html::default() };
    let words = query.to_ascii_lowercase();
    let is_listed = |&(_, dump): &(Option<&Stage>, &Stage)| match words.trim() {
        "" => dump.changes_code || !document.look.filter.changes_code || current == Some(dump.first_step),
        words => dump.title.to_ascii_lowercase().contains(words),
    };
    let rows = track.passes().filter(is_listed).map(|(ours, dump)| row(screen, ours, dump, current));
    let set = query.setter();
    let oninput = move |event: InputEvent| set.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <>
            <div class="pass-search">
                <input type="search" aria-label="Find a pass" placeholder="Find a pass" {oninput} />
                { agreement(screen, track) }
            </div>
            <div class="scroller" tabindex="0" role="group" aria-label="List of passes">{ for rows }</div>
        </>
    }
}

fn agreement(screen: &Screen, track: &Track) -> Html {
    let with = |verdict| track.passes().map(|(_, dump)| dump).filter(move |dump| dump.verdict == verdict);
    match (with(Verdict::DiffersFromCompile).next(), with(Verdict::EqualToCompile).count()) {
        (Some(dump), _) => {
            let words = format!("≠ Our run first differs at {}", dump.pass);
            button("link warn", words.into(), screen.on(Action::GoTo(dump.first_step)))
        }
        (None, 0) => Html::default(),
        (None, 1) => text("p", "good", "= Our pass is equal to your compile"),
        (None, equal) => text("p", "good", format!("= Our {equal} passes are equal to your compile")),
    }
}

fn row(screen: &Screen, ours: Option<&Stage>, dump: &Stage, current: Option<usize>) -> Html {
    let class = if dump.changes_code { "plain outcome changed" } else { "plain outcome" };
    let onclick = screen.on(Action::GoTo(dump.first_step));
    let decisions = ours.filter(|ours| ours.steps > 0).map(|ours| {
        button("link", count(ours.steps, "step").into(), screen.on(Action::GoTo(ours.first_step)))
    });
    let sign = match dump.verdict {
        Verdict::EqualToCompile => Some(text("strong", "good", "=")),
        Verdict::DiffersFromCompile => Some(text("strong", "warn", "≠")),
        _ => None,
    };
    let is_current = (current == Some(dump.first_step)).then_some("step");
    html! {
        <div key={dump.first_step} class="row step-row pass-row" aria-current={is_current} title={format!("{}\n{}", dump.title, dump.verdict)}>
            { button(class, dump.pass.as_str().into(), onclick) }{ decisions }{ sign }
        </div>
    }
}
