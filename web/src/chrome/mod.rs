//! The bars above and below the panes.

mod banners;
mod status;
mod timeline;
mod toolbar;

use yew::prelude::*;

use crate::app::App;
use crate::commands::Command;
use crate::widgets::{Icon, element, icon_button};

pub fn top(app: &App) -> Html {
    let timeline = html! { <timeline::Timeline app={app.clone()} /> };
    element("header", "top", [toolbar::draw(app), timeline, banners::draw(app)])
}

pub fn bottom(app: &App) -> Html {
    html! { <status::StatusBar app={app.clone()} /> }
}

impl Command {
    fn hint(&self) -> String {
        if self.key.is_empty() {
            self.title.to_owned()
        } else {
            format!("{} ({})", self.title, self.key_label())
        }
    }

    pub fn button(&'static self, app: &App, class: &'static str, label: &str) -> Html {
        let onclick = app.call(|app, _| (self.run)(app));
        html! { <button type="button" class={classes!(class)} title={self.hint()} {onclick}>{ label }</button> }
    }

    pub fn icon(&'static self, app: &App, icon: Icon, is_enabled: bool) -> Html {
        icon_button(icon, self.hint(), is_enabled, app.call(|app, _| (self.run)(app)))
    }
}
