//! What opens over the page.

mod palette;
mod reduce;
mod sharing;

use lanescope_web::Text;
use yew::prelude::*;

use crate::app::App;
use crate::model::{Action, Dialog, Notice};
use crate::widgets::{Modal, element, text};
use crate::{commands, glue};

pub fn current(app: &App) -> Html {
    let on_close = app.on(Action::SetDialog(None));
    let app = app.clone();
    let (title, content) = match app.model.dialog {
        None => return Html::default(),
        Some(Dialog::Keys) => ("Keys", keys()),
        Some(Dialog::Palette) => ("Commands", html! { <palette::Palette {app} /> }),
        Some(Dialog::Share) => ("Share this step", html! { <sharing::ShareLink {app} /> }),
        Some(Dialog::Export) => ("Export this step", sharing::exports(&app)),
        Some(Dialog::Reduce(keep)) => ("Reduce", html! { <reduce::Reduction {app} {keep} /> }),
    };
    html! { <Modal key={title} {title} {on_close}>{ content }</Modal> }
}

fn keys() -> Html {
    let commands = commands::all().filter(|command| !command.key.is_empty());
    let others = [
        ("Esc", "In the editor: leave it, so that the step keys work"),
        ("Ctrl+V", "Outside the editor: open the pasted text or link"),
    ];
    let rows = commands.map(|command| (command.key_label(), command.title)).chain(others);
    let rows =
        rows.flat_map(|(key, title)| [element("dt", "", [text("kbd", "", key)]), text("dd", "", title)]);
    element("dl", "keys", rows)
}

pub fn copy(app: &App, text: Text) {
    app.spawn(async move |app| {
        app.tell(Notice::Passing(match glue::copy_text(&text.0).await {
            Ok(()) => "Copied.".to_owned(),
            Err(_) => "The browser allows no copying here. Select the text, or download it.".to_owned(),
        }));
    });
}

/// A dialog covers the status bar, so it repeats what that would say.
fn said(app: &App) -> Html {
    let words = if let Some(Notice::Passing(words)) = &app.model.notice { words } else { "" };
    html! { <span class="muted spring" role="status">{ words }</span> }
}
