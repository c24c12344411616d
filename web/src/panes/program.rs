//! The source program, with the instructions of the line that is selected.

use lanescope_core::compile::{ListedLine, ListingRow, Place, file_name};
use lanescope_core::view::Selection;
use lanescope_model::Action;
use lanescope_protocol::{ListProgram, Side};
use yew::prelude::*;

use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{FIRST_ROWS, Rows, count, element, text, toggle};

/// Of a line, at the pane's usual width.
const FITTING_COLUMNS: usize = 42;

#[component]
pub fn Program(ScreenProps { screen }: &ScreenProps) -> Html {
    let (wanted, preferred) = (use_state_eq(|| FIRST_ROWS), use_state_eq(|| None));
    let selected = screen.model.document.look.selection.inst;
    let question =
        screen.model.frame(Side::First).map(|frame| ListProgram { frame, selected, preferred: *preferred });
    let answer = use_answer(&screen.engine, question);
    let on_miss = use_callback(wanted.setter(), |rows, wanted| wanted.set(rows));
    let Some((asked, lanescope_protocol::Program { listing, step })) = answer.as_deref() else {
        return Html::default();
    };
    let row = |row: &ListingRow| match row {
        ListingRow::File { name, has_text } => {
            let hint = (!has_text)
                .then(|| text("span", "muted", format!("Drop {} here to see its text", file_name(name))));
            element("div", "row listed-file", [text("strong", "", name)].into_iter().chain(hint))
        }
        ListingRow::Gap => text("div", "row listed muted", "     ⋯"),
        ListingRow::Line(listed) => line(screen, listed, *step, preferred.setter()),
        ListingRow::Inst { inst, text } => {
            let select = screen.on(Action::Show(*step, Selection::of_inst(*inst)));
            toggle("row listed listed-inst", text.as_str().into(), asked.selected == Some(*inst), select)
        }
    };
    let total = listing.rows.len();
    let held = wanted.start.min(total)..wanted.end.min(total);
    let rows: Html = listing.rows[held.clone()].iter().map(row).collect();
    // With nothing selected, the list stays where the user has scrolled it.
    let reveal = listing.current.map_or((usize::MAX, 0), |row| (row, 0));
    // Rows have one height, so a long line that is selected is repeated below them.
    let whole = listing.rows.iter().filter_map(|row| match row {
        ListingRow::Line(line) if line.is_selected && line.text.len() > FITTING_COLUMNS => Some(element(
            "p",
            "",
            [text("span", "muted", format!("{} ", line.place.line)), line.text.trim().into()],
        )),
        _ => None,
    });
    let whole = element("div", "whole-lines", whole);
    html! { <><Rows label="Lines of the program" {total} {held} {reveal} {on_miss}>{ rows }</Rows>{ whole }</> }
}

fn line(screen: &Screen, line: &ListedLine, step: usize, prefer: UseStateSetter<Option<Place>>) -> Html {
    let content = [text("span", "number", line.place.line), line.text.as_str().into()];
    let Some(first) = line.first else { return element("div", "row listed muted", content) };
    let place = line.place;
    let select = screen.call(move |screen, _| {
        prefer.set(Some(place));
        screen.act(Action::Show(step, Selection::of_inst(first)));
    });
    let insts = text("span", "unseen", count(line.insts, "instruction"));
    let content =
        [text("span", "tally", line.insts)].into_iter().chain(content).chain([insts]).collect::<Html>();
    let class = if line.is_selected { "row listed chosen" } else { "row listed" };
    html! { <button type="button" {class} title={line.text.trim().to_owned()} onclick={select}>{ content }</button> }
}
