//! Gives each picture its props. In a comparison, a pane holds both sides.

use lanescope_web::{Frame, Pane, Side};
use yew::prelude::*;

use super::export;
use crate::app::App;
use crate::commands;
use crate::model::Action;
use crate::picture::{self, PaneProps};
use crate::widgets::{element, text};

pub fn draw(app: &App, pane: Pane) -> Html {
    element(
        "div",
        "sides",
        [Side::First, Side::Second].into_iter().filter_map(|side| one_side(app, pane, side)),
    )
}

fn one_side(app: &App, pane: Pane, side: Side) -> Option<Html> {
    let model = &app.model;
    // A pasted DAG has a picture, but no steps.
    let without_steps = Frame { run: model.run.as_ref()?.id, ..Frame::default() };
    let props = PaneProps {
        engine: app.runner.engine(),
        frame: model.frame(side).or((side == Side::First).then_some(without_steps))?,
        part: model.look.part,
        selection: model.look.selection,
        on_select: app.with(Action::Select),
        on_why: app.call(|app, inst| commands::why(app, Some(inst))),
        on_export: app.call(|app, (name, svg)| export::save(app, name, svg)),
        saved: app.saved.clone(),
    };
    let letter = (model.sides().len() > 1).then(|| text("span", "side", ["A", "B"][side as usize]));
    let drawn = picture::pane(pane.picture()?, props);
    Some(
        html! { <div key={format!("{} {}", model.counts.pictures, side as usize)}>{ drawn }{ letter }</div> },
    )
}
