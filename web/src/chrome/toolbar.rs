//! What to run, and what to do with it.

use lanescope_protocol::{Pane, Side};
use yew::prelude::*;

use super::choices;
use crate::screen::Screen;
use crate::widgets::{Icon, button, element, text};
use crate::{commands, glue};
use lanescope_model::{Action, layout};

pub fn draw(screen: &Screen) -> Html {
    let logo = html! { <img src={glue::asset_url("icon.svg")} alt="" width="18" height="18" /> };
    let now = &screen.model.document.look.layout;
    let toggle = screen.on(match screen.arrangement().is_open(Pane::Options) {
        true => Action::SetLayout(layout::with_open(now, Pane::Options, false)),
        false => Action::ShowPane(Pane::Options),
    });
    let options = match screen.model.track(Side::First).map_or(0, |track| track.bugs.len()) {
        0 => button("", "Options".into(), toggle),
        bugs => button("alarm", format!("Bugs on: {bugs}").into(), toggle),
    };
    element(
        "div",
        "bar main-bar",
        [
            element("h1", "brand", [logo, text("span", "", "lanescope")]),
            commands::OPEN.button(screen, "quiet", "Open"),
            html! { <input type="file" class="unseen" tabindex="-1" aria-label="Input file" /> },
            commands::LEARN.button(screen, "quiet", "Learn"),
            choices::what_runs(screen),
            options,
            commands::COMPARE.button(screen, "", "Compare"),
            element("span", "spring", []),
            commands::PALETTE.icon(screen, Icon::COMMAND, true),
            commands::THEME.icon(screen, Icon::THEME, true),
            commands::KEYS.icon(screen, Icon::HELP, true),
            commands::EXPORT.button(screen, "", "Export"),
            commands::SHARE.button(screen, "primary", "Share"),
        ],
    )
}
