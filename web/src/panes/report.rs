//! What a compile cost: its moves and spills, and its register pressure.

use lanescope_model::Action;
use lanescope_protocol::{Entry, ListReport, Side, Table};
use yew::prelude::*;

use crate::browser;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, count, element, prose, scroller, text, toggle};

const ROWS_AT_A_TIME: usize = 100;

#[component]
pub fn Report(ScreenProps { screen }: &ScreenProps) -> Html {
    let question = screen.model.frame(Side::First).map(|frame| ListReport { run: frame.run });
    let answer = use_answer(&screen.engine, question.clone()).filter(|it| Some(&it.0) == question.as_ref());
    let most = use_state(|| ROWS_AT_A_TIME);
    use_effect_with(answer.is_some(), |_| browser::reveal(".report [aria-current]"));
    let Some((_, tables)) = answer.as_deref() else {
        return scroller("Report", question.map(|_| text("p", "muted", "Making the report…")));
    };
    let chosen = screen.model.document.look.report.min(tables.len().saturating_sub(1));
    let chips = tables.iter().enumerate().map(|(index, table)| {
        toggle("chip", table.title.as_str().into(), index == chosen, screen.on(Action::SetReport(index)))
    });
    let Some(table) = tables.get(chosen) else {
        return scroller("Report", [text("p", "muted", "There is no machine code to report on.")]);
    };
    let rest = table.rows.len().saturating_sub(*most);
    let (show, more) = (most.setter(), *most + ROWS_AT_A_TIME);
    let more = (rest > 0).then(|| {
        button(
            "link",
            format!("and {}", count(rest, "more row")).into(),
            Callback::from(move |_| show.set(more)),
        )
    });
    let lead = table.lead.iter().map(|entry| element("p", "", [link(screen, entry, &entry.reason)]));
    let content = lead.chain([rows(screen, table, *most)]).chain(more);
    [element("div", "chips", chips), scroller("Report", content)].into_iter().collect()
}

fn link(screen: &Screen, entry: &Entry, words: &str) -> Html {
    match entry.target {
        Some((step, selection)) => {
            button("plain", prose(words), screen.on(Action::ShowPeak(step, selection)))
        }
        None => prose(words),
    }
}

fn rows(screen: &Screen, table: &Table, most: usize) -> Html {
    let document = &screen.model.document;
    let row = |entry: &Entry| {
        // The whole row takes a click; the button in its first cell is for the keyboard.
        let cells = entry.cells.iter().enumerate().map(|(column, words)| {
            let is_button = column == 0 && entry.target.is_some();
            let content = if is_button { button("plain", prose(words), Callback::noop()) } else { prose(words) };
            let is_long = column > 0 && words.starts_with('`');
            html! { <td class={classes!(is_long.then_some("long"))} title={is_long.then(|| words.replace('`', ""))}>{ content }</td> }
        });
        let onclick = entry.target.map(|(step, selection)| screen.on(Action::ShowRow(step, selection)));
        let current = (entry.target == Some((document.step, document.look.selection))).then_some("true");
        let reason = (!entry.reason.is_empty()).then(|| {
            let words =
                html! { <td colspan={(entry.cells.len() - 1).to_string()}>{ prose(&entry.reason) }</td> };
            element("tr", "reason", [element("td", "", []), words])
        });
        html! { <tbody aria-current={current} {onclick}>{ element("tr", "", cells) }{ reason }</tbody> }
    };
    let heads = element("tr", "", table.heads.iter().map(|head| text("th", "", head)));
    let heads = (!table.rows.is_empty()).then(|| element("thead", "", [heads]));
    element("table", "report", heads.into_iter().chain(table.rows.iter().take(most).map(row)))
}
