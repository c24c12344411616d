//! Gives each picture its props. In a comparison, a pane holds both sides.

use lanescope_core::view::Picture;
use lanescope_protocol::{Frame, Pane, Side};
use yew::prelude::*;

use crate::commands;
use crate::picture::{self, PaneProps};
use crate::screen::Screen;
use crate::widgets::{element, text};
use lanescope_model::Action;

pub fn draw(screen: &Screen, pane: Pane) -> Html {
    element(
        "div",
        "sides",
        [Side::First, Side::Second].into_iter().filter_map(|side| one_side(screen, pane, side)),
    )
}

fn one_side(screen: &Screen, pane: Pane, side: Side) -> Option<Html> {
    let model = &screen.model;
    // A pasted DAG has a picture, but no steps.
    let without_steps = Frame { run: model.run.as_ref()?.id, ..Frame::default() };
    let is_apart = side == Side::Second && model.has_two_inputs();
    let props = PaneProps {
        engine: screen.engine.clone(),
        frame: model.frame(side).or((side == Side::First).then_some(without_steps))?,
        part: model.document.look.part,
        shows_debug: model.document.look.shows_debug,
        selection: if is_apart { model.second_selection } else { model.document.look.selection },
        named: model.named(),
        on_select: screen.with(if is_apart { Action::SelectInSecond } else { Action::Select }),
        on_why: if is_apart { Callback::noop() } else { screen.call(commands::why) },
        saved: screen.saved.clone(),
    };
    let letter = (model.sides().len() > 1).then(|| text("span", "side", ["A", "B"][side as usize]));
    let drawn = picture::pane(Picture::of(pane)?, props);
    Some(
        html! { <div key={format!("{} {}", model.counts.pictures, side as usize)}>{ drawn }{ letter }</div> },
    )
}
