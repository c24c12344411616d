//! Two coalescers side by side, with a row for each copy.

use std::rc::Rc;

use lanescope_core::mir::Inst;
use lanescope_core::timeline::{Copies, CopyFate, CopyRow};
use lanescope_core::view::Selection;
use lanescope_model::Action;
use lanescope_protocol::CompareCopies;
use yew::prelude::*;

use crate::browser;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, element, number, prose, scroller, text};

#[component]
pub fn CopyTable(ScreenProps { screen }: &ScreenProps) -> Html {
    let question = screen.model.run.as_ref().map(|run| CompareCopies { run: run.id });
    let answer = use_answer(&screen.engine, question);
    let in_lesson = screen.model.is_in_lesson();
    use_effect_with(answer.as_ref().filter(|_| in_lesson).map(Rc::as_ptr), |shown| {
        shown.iter().for_each(|_| browser::reveal(".copies .apart"))
    });
    match answer.as_deref().map(|answer| &answer.1) {
        Some(Ok(copies)) => scroller("Copies", table(screen, copies)),
        Some(Err(why)) => element("p", "padded muted", [prose(why)]),
        None => Html::default(),
    }
}

fn table(screen: &Screen, copies: &Copies) -> Vec<Html> {
    let head = [0, 1].map(|side| {
        let removed = format!("Removes {} of {}", number(copies.removed[side]), number(copies.total));
        let title = [text("span", "side", ["A", "B"][side]), copies.titles[side].as_str().into()];
        element("th", "", [element("p", "facts", title), text("p", "muted", removed)])
    });
    let head = element("tr", "", [text("th", "", "Copy")].into_iter().chain(head));
    let rows = copies.rows.iter().map(|content| row(screen, content));
    let rest = (copies.rows.len() < copies.total).then(|| {
        let (shown, differing) = (copies.rows.len(), number(copies.differing));
        text(
            "p",
            "muted",
            format!("These are {shown} of the {differing} copies that only one of the two removes."),
        )
    });
    let table = element("table", "copies", [element("thead", "", [head])].into_iter().chain(rows));
    [table].into_iter().chain(rest).collect()
}

fn row(screen: &Screen, row: &CopyRow) -> Html {
    let select = |inst: Inst| Action::Select(Selection::of_inst(inst));
    // Each run goes to its own step on the copy, so that the two reasons stand side by side.
    let (copy, steps) = (row.copy, row.fates.each_ref().map(|fate| fate.step));
    let cell = |fate: &CopyFate| {
        let go = screen.call(move |screen, _| {
            [select(copy), Action::GoToBoth(steps)].into_iter().for_each(|it| screen.act(it))
        });
        let (class, sign) = if fate.is_removed { ("good", "✓") } else { ("bad", "✕") };
        let verdict = text("strong", class, format!("{sign} {}", fate.outcome));
        let link = button("link", format!("Step {}", number(fate.step)).into(), go);
        element(
            "td",
            "",
            [
                element("p", "facts", [verdict, link]),
                element("p", "", [prose(&screen.sentence(&fate.reason))]),
            ],
        )
    };
    let name = element(
        "th",
        "",
        [button("plain", text("code", "", screen.inst(&row.text)), screen.on(select(copy)))],
    );
    let lesson = row.lesson.as_ref().map(|lesson| {
        let words = [text("strong", "", format!("{}. ", lesson.title)), prose(&screen.sentence(&lesson.text))];
        html! { <tr><td /><td colspan="2" class="contrast">{ button("plain", words.into_iter().collect(), screen.on(select(lesson.inst))) }</td></tr> }
    });
    let own = element("tr", "", [name].into_iter().chain(row.fates.iter().map(cell)));
    let differs = row.fates[0].is_removed != row.fates[1].is_removed;
    element("tbody", if differs { "apart" } else { "" }, [own].into_iter().chain(lesson))
}
