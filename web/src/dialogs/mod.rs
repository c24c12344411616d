//! What opens over the page.

mod glossary;
mod palette;
mod reduce;
mod sharing;

use lanescope_protocol::Text;
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::{Modal, element, text};
use crate::{clipboard, commands};
use lanescope_model::{Action, Dialog, Notice};

pub fn current(screen: &Screen) -> Html {
    let on_close = screen.on(Action::SetDialog(None));
    let screen = screen.clone();
    let (title, content) = match screen.model.dialog {
        None => return Html::default(),
        Some(Dialog::Keys) => ("Keys", keys()),
        Some(Dialog::Glossary) => ("Glossary", html! { <glossary::Glossary {screen} /> }),
        Some(Dialog::Term(term)) => ("Glossary", glossary::one_term(&screen, term)),
        Some(Dialog::Palette) => ("Search", html! { <palette::Palette {screen} /> }),
        Some(Dialog::Share) => ("Share this step", html! { <sharing::ShareLink {screen} /> }),
        Some(Dialog::Export) => ("Export this step", html! { <sharing::Exports {screen} /> }),
        Some(Dialog::Reduce(keep)) => ("Reduce", html! { <reduce::Reduction {screen} {keep} /> }),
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

pub fn copy(screen: &Screen, text: Text) {
    clipboard::copy(screen, async { Ok(text) });
}

/// A dialog covers the status bar, so it repeats what that would say.
fn said(screen: &Screen) -> Html {
    let words = if let Some(Notice::Passing(words)) = &screen.model.notice { words } else { "" };
    html! { <span class="muted spring" role="status">{ words }</span> }
}
