//! One page of a lesson. Its prose scrolls; its question and its buttons stay in view.

use lanescope_core::lesson::{Choice, Lesson, Page, Question};
use lanescope_model::{Action, Source};
use lanescope_protocol::Pane;
use yew::prelude::*;

use crate::lessons::{self, use_shelves, with_terms, without_terms};
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{Icon, button, count, element, icon_button, prose, single, text};
use crate::{browser, commands};

const CHANGED: &str = "This page speaks of the lesson's own program and flags, which Reset page brings back.";

#[component]
pub fn Player(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    let number = model.page_number();
    // A screen reader goes on from the new page's title, and a second Enter presses nothing.
    use_effect_with((model.counts.lessons, number, model.page().is_some()), |_| {
        browser::focus_unless_outside(".page-title", "#pane-lesson")
    });
    let Some((lesson, page)) = model.course.lesson.as_deref().zip(model.page()) else {
        let words = if model.course.mistakes.is_some() {
            "This lesson has no page to show yet."
        } else {
            "Reading…"
        };
        return [element("div", "padded spring", [text("p", "muted", words)]), buttons(screen, None)]
            .into_iter()
            .collect();
    };
    let content = [
        element("p", if number == 0 { "muted" } else { "muted lesson-title" }, [prose(&lesson.title)]),
        html! { <h3 class="page-title" tabindex="-1">{ without_terms(&page.title) }</h3> },
        skipped_answer(screen).unwrap_or_default(),
        if model.has_changed_run() { text("p", "warn", CHANGED) } else { Html::default() },
        page.paragraphs.iter().map(|paragraph| element("p", "", [with_terms(screen, paragraph)])).collect(),
    ];
    let below = match &page.question {
        Some(content) => question(screen, content),
        None if number + 1 == lesson.pages.len() => html! { <Ending screen={screen.clone()} /> },
        None => Html::default(),
    };
    let views = Vec::from_iter(page.scene.views.iter().map(|view| view.name())).join(" ");
    let names = page.names.iter().map(|name| &*name.text).chain(page.nodes.iter().map(|(label, _)| &**label));
    let names = Vec::from_iter(names).join("\n");
    // The key starts each page at its top.
    html! {
        <>
            <div key={format!("{} {number}", model.counts.lessons)} class="lesson" data-views={views} data-names={names}>
                <div class="scroller" tabindex="0" role="group" aria-label="Page">
                    { element("div", "padded", content) }
                </div>
                { below }
            </div>
            <div key="buttons">{ buttons(screen, Some((lesson, page))) }</div>
        </>
    }
}

fn buttons(screen: &Screen, shown: Option<(&Lesson, &Page)>) -> Html {
    let (model, number) = (&screen.model, screen.model.page_number());
    let press = |class, label: &str, action| button(class, label.into(), single(screen.on(action)));
    let edit = Action::ShowPane(Pane::LessonText);
    let mut buttons = vec![
        icon_button(Icon::CLOSE, "Leave the lesson".to_owned(), true, screen.on(Action::LeaveLesson)),
        match model.course.errors() {
            0 => press("link", "Edit", edit),
            mistakes => press("link bad", &count(mistakes, "mistake"), edit),
        },
    ];
    if let Some((lesson, _)) = shown {
        let pages = lesson.pages.len();
        let reset = model.has_left_scene().then(|| press("link", "Reset page", Action::TurnPage(number)));
        buttons.extend([
            reset.unwrap_or_default(),
            text("span", "muted spring", format!("{} of {pages}", number + 1)),
            number.checked_sub(1).map(|back| press("", "Back", Action::TurnPage(back))).unwrap_or_default(),
            match () {
                _ if number + 1 == pages => press("", "All lessons", Action::ShowPane(Pane::Guide)),
                _ if model.awaits_answer() => press("", "Show me", Action::TurnPage(number + 1)),
                _ => press("primary", "Next", Action::TurnPage(number + 1)),
            },
        ]);
    }
    element("div", "lesson-buttons", buttons)
}

fn question(screen: &Screen, question: &Question) -> Html {
    let page = screen.model.page_number();
    let tried = Vec::from_iter(screen.model.answers(page));
    let choices = question.choices.iter().enumerate().map(|(choice, content)| {
        let (class, said) = match (tried.contains(&choice), content.right) {
            (true, true) => ("answer right", " (right)"),
            (true, false) => ("answer wrong", " (wrong)"),
            (false, _) => ("answer", ""),
        };
        let label = [without_terms(&content.text), text("span", "unseen", said)].into_iter().collect();
        button(class, label, single(screen.on(Action::Answer { page, choice })))
    });
    let result = tried.last().and_then(|&choice| question.choices.get(choice)).map(|it| result(screen, it));
    html! {
        <div class="question" role="group" aria-label="Question">
            { element("p", "headline", [with_terms(screen, &question.prompt)]) }
            { element("div", "answers", choices) }
            <div role="status">{ result }</div>
        </div>
    }
}

fn result(screen: &Screen, choice: &Choice) -> Html {
    let (class, verdict, usual) = match choice.right {
        true => ("result good", "✓ Right. ", "Next shows it."),
        false => ("result bad", "✕ Not quite. ", "Try another."),
    };
    let why = choice.why.as_ref().map_or_else(|| usual.into(), |why| with_terms(screen, why));
    element("p", class, [text("strong", "", verdict), why])
}

/// For the reader who turned the page without answering its question.
fn skipped_answer(screen: &Screen) -> Option<Html> {
    let question = screen.model.open_question(screen.model.page_number().checked_sub(1)?)?;
    let right = question.choices.iter().find(|choice| choice.right)?;
    Some(element(
        "p",
        "result",
        [without_terms(&question.prompt), " ".into(), element("strong", "", [without_terms(&right.text)])],
    ))
}

/// Offers the lesson that follows one of ours.
#[component]
fn Ending(ScreenProps { screen }: &ScreenProps) -> Html {
    let shelves = use_shelves();
    let title = &screen.model.document.label.title;
    let mut entries = shelves.iter().flatten().flatten();
    let next = entries.find(|entry| entry.title == *title).and_then(|_| entries.next()).map(|entry| {
        let open = Action::Fetch(Source::Lesson(entry.file.clone(), lessons::progress(&entry.title).page));
        button("primary", prose(&format!("Next lesson: {}", entry.title)), single(screen.on(open)))
    });
    let glossary = commands::GLOSSARY.button(screen, "link", "Glossary");
    element("div", "ending actions", [text("strong", "good", "✓ The end"), next.unwrap_or(glossary)])
}
