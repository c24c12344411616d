//! Gives each picture its props. In a comparison, a pane holds one picture for each side.

use lanescope_web::{Pane, Side};
use yew::prelude::*;

use crate::app::App;
use crate::commands;
use crate::model::Action;
use crate::pane::PaneProps;
use crate::widgets::{element, text};

pub fn draw(app: &App, pane: Pane) -> Html {
    element("div", "sides", app.model.sides().iter().filter_map(|&side| picture(app, pane, side)))
}

fn picture(app: &App, _pane: Pane, side: Side) -> Option<Html> {
    let model = &app.model;
    let _props = PaneProps {
        engine: app.runner.engine(),
        frame: model.frame(side)?,
        part: model.look.part,
        selection: model.look.selection,
        on_select: app.with(Action::Select),
        on_why: app.call(|app, inst| commands::why(app, Some(inst))),
        saved: app.saved.clone(),
    };
    let letter = (model.sides().len() > 1).then(|| text("span", "side", ["A", "B"][side as usize]));
    Some(html! { <div key={format!("{} {}", model.counts.pictures, side as usize)}>{ letter }</div> })
}

pub fn export_buttons(_app: &App, _pane: Pane) -> Html {
    Html::default()
}
