//! The place of the lesson's editor, and what the check of its text says.

use lanescope_core::lesson::Mistake;
use yew::prelude::*;

use crate::browser;
use crate::screen::Screen;
use crate::widgets::{button, count, element, prose, text};

pub fn draw(screen: &Screen) -> Html {
    let verdict = match screen.model.course.mistakes.as_deref() {
        None => text("p", "muted", "Checking…"),
        Some([]) if screen.model.page().is_none() => Html::default(),
        Some([]) => text("p", "good", "✓ No mistakes, and every claim holds."),
        Some(all @ [Mistake { diagnostic, .. }, ..]) => {
            let words =
                format!("✕ {}. Line {}: {}", count(all.len(), "mistake"), diagnostic.line, diagnostic.cause);
            element("p", "bad", [prose(&words)])
        }
    };
    html! {
        <>
            { element("div", "lesson-editor", []) }
            <div class="lesson-verdict" role="status">{ verdict }</div>
        </>
    }
}

pub fn download(screen: &Screen) -> Html {
    let save = screen.call(|screen, _| {
        let document = &screen.model.document;
        let words = document.label.title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        let stem = Vec::from_iter(words.take(8)).join("-").to_lowercase();
        let name = format!("{}.txt", if stem.is_empty() { "lesson" } else { &stem });
        document.lesson_text().into_iter().for_each(|text| browser::download_text(&name, text));
    });
    button("chip", "Download".into(), save)
}
