//! What goes into a link: the choice, and the very text.

use lanescope_core::link::{Address, MAX_CLICKABLE_LINK_CHARS};
use lanescope_protocol::{Frame, Share, Shared, Side, Text};
use yew::prelude::*;

use crate::engine::use_answer;
use crate::screen::Screen;
use crate::widgets::{checkbox, count, element, text};

/// Laying out more text would block the page.
pub const MOST_SHOWN_CHARS: usize = 200_000;
/// Chromium opens no longer address.
const MOST_URL_CHARS: usize = 2 << 20;

pub struct Contents {
    /// `None` if there is no run.
    pub share: Option<Share>,
    /// `None` until it is ready, and if no browser would open it.
    pub url: Option<Text>,
    /// Why others may not be able to open the link.
    pub obstacle: Option<String>,
    /// The choice of what goes in, and that text.
    pub view: Html,
}

#[hook]
pub fn use_contents(screen: &Screen, address: &Address, title: &'static str) -> Contents {
    let (is_whole, is_from_start) = (use_state(|| false), use_state(|| false));
    let document = &screen.model.document;
    let share = screen.model.run.as_ref().map(|run| Share {
        frame: Frame { run: run.id, side: Side::First, step: document.step },
        beside: screen.model.step_of(Side::Second),
        side: Side::First,
        look: screen.look(),
        note: document.note.clone(),
        llc_output: document.llc_output.clone(),
        lesson: document.bookmark.clone(),
        only_lesson: *is_from_start,
        // A lesson holds all of its inputs anyway.
        only_function: !*is_whole && document.bookmark.is_none(),
        base: address.to_string(),
    });
    let answer = use_answer(&screen.engine, share.clone()).filter(|_| share.is_some());
    let shared = answer.as_deref().map(|(_, shared)| shared);
    let is_current = answer.as_ref().map(|answer| &answer.0) == share.as_ref();
    let url = shared.filter(|_| is_current).and_then(|shared| shared.url.clone().ok());
    let choice = match shared {
        _ if screen.model.is_in_lesson() => checkbox(
            "Open on the first page".into(),
            *is_from_start,
            Callback::from(move |is_on| is_from_start.set(is_on)),
        ),
        Some(Shared { can_shorten: false, .. }) => {
            text("span", "warn", "No function was read, so all of the text")
        }
        _ => checkbox("The whole input".into(), *is_whole, Callback::from(move |is_on| is_whole.set(is_on))),
    };
    let texts = match shared {
        Some(shared) => texts(shared, &document.note),
        None if share.is_none() && !screen.model.is_running() => {
            text("p", "bad", "There is no run to share.")
        }
        None => text("p", "muted", "Packing…"),
    };
    let warning = Some(screen.model.course.errors()).filter(|&errors| errors > 0).map(|errors| {
        text(
            "p",
            "warn",
            format!("The lesson has {}, which its readers will meet.", count(errors, "mistake")),
        )
    });
    let view = warning.into_iter().chain([preview(title, choice, texts)]).collect();
    let obstacle = shared.and_then(|shared| obstacle(shared, address));
    Contents { share, url: url.filter(|url| url.len() <= MOST_URL_CHARS), obstacle, view }
}

fn texts(Shared { inside, .. }: &Shared, note: &str) -> Html {
    let [flags, second_flags, note] = [&inside.flags, &inside.second_flags, note].map(Text::from);
    let parts = [
        ("Lesson", &inside.lesson),
        ("Flags", &flags),
        ("Input", &inside.input),
        ("Flags of B", &second_flags),
        ("Input of B", &inside.second_input),
        ("Output of llc", &inside.llc_output),
        ("Note", &note),
    ];
    let parts = parts.into_iter().filter(|(_, content)| !content.is_empty());
    parts
        .map(|(title, content)| {
            [text("p", "muted", title), part(title, content)].into_iter().collect::<Html>()
        })
        .collect()
}

pub fn part(title: &'static str, content: &Text) -> Html {
    let shown = String::from(content.to_js().slice(0, MOST_SHOWN_CHARS as u32));
    let rest = content.len().saturating_sub(MOST_SHOWN_CHARS);
    let rest =
        (rest > 0).then(|| format!("And {}, which the download shows.", count(rest, "more character")));
    html! {
        <>
            <pre class="code" data-part={title}>{ shown }</pre>
            { rest.map(|rest| text("p", "warn", rest)) }
        </>
    }
}

pub fn preview(title: &'static str, choice: Html, texts: Html) -> Html {
    html! {
        <>
            { element("div", "actions", [text("strong", "spring", title), choice]) }
            <div class="preview inside" tabindex="0" role="group" aria-label={title}>{ texts }</div>
        </>
    }
}

fn obstacle(shared: &Shared, address: &Address) -> Option<String> {
    let too_long =
        |length, place| format!("At {}, the link is too long for {place}.", count(length, "character"));
    match shared.url.as_ref().map(Text::len) {
        Err(reason) => Some(reason.clone()),
        Ok(length) if length > MOST_URL_CHARS => Some(too_long(length, "a browser")),
        Ok(_) if address.is_local() => Some("The link is local: it opens only on this machine.".to_owned()),
        Ok(length) => (length > MAX_CLICKABLE_LINK_CHARS).then(|| too_long(length, "a GitHub comment")),
    }
}
