//! One page of a lesson. A question is answered by the page after it, whose scene shows what happens.

use lanescope_core::lesson::{Prose, Question, Span};
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::{button, element, prose, text};
use lanescope_model::{Action, Course};

pub fn draw(screen: &Screen, course: &Course) -> Html {
    let (page, pages) = (course.current(), course.lesson.pages.len());
    let turn = |class, label: &str, to| {
        button(class, label.into(), screen.on(Action::TurnPage(course.turned_to(to, None))))
    };
    let leave = |class, label: &str| button(class, label.into(), screen.on(Action::LeaveCourse));
    let onward = match &page.question {
        _ if course.page + 1 == pages => leave("primary", "Done"),
        Some(_) => turn("", "Show me", course.page + 1),
        None => turn("primary", "Next", course.page + 1),
    };
    let buttons = [
        leave("link", "All lessons"),
        text("span", "muted spring", format!("{} of {pages}", course.page + 1)),
        course.page.checked_sub(1).map(|back| turn("", "Back", back)).unwrap_or_default(),
        onward,
    ];
    let content = [
        element("p", "muted", [prose(&course.lesson.title)]),
        element("h3", "page-title", [spans(&page.title)]),
        verdict(course).unwrap_or_default(),
        page.paragraphs.iter().map(|paragraph| element("p", "", [spans(paragraph)])).collect(),
        page.question.as_ref().map(|content| question(screen, course, content)).unwrap_or_default(),
    ];
    // The key starts each page at its top.
    html! {
        <>
            <div key={course.page} class="scroller" tabindex="0" role="group" aria-label="Lesson">
                { element("div", "padded lesson", content) }
            </div>
            <div key="buttons" class="lesson-buttons">{ for buttons }</div>
        </>
    }
}

fn question(screen: &Screen, course: &Course, question: &Question) -> Html {
    let choices = question.choices.iter().enumerate().map(|(index, choice)| {
        button(
            "answer",
            spans(&choice.text),
            screen.on(Action::TurnPage(course.turned_to(course.page + 1, Some(index)))),
        )
    });
    element(
        "div",
        "question",
        [element("p", "headline", [spans(&question.prompt)])].into_iter().chain(choices),
    )
}

fn verdict(course: &Course) -> Option<Html> {
    let choices = &course.lesson.pages[course.page.checked_sub(1)?].question.as_ref()?.choices;
    let right = choices.iter().find(|choice| choice.right)?;
    let (class, words) = match course.answer.and_then(|index| choices.get(index)) {
        Some(choice) if choice.right => ("result good", "✓ Right: "),
        Some(_) => ("result bad", "✕ Not quite. The answer: "),
        None => ("result", "The answer: "),
    };
    Some(html! { <p {class} role="status">{ text("strong", "", words) }{ spans(&right.text) }</p> })
}

fn spans(prose: &Prose) -> Html {
    let draw = |span: &Span| match span {
        Span::Code(code) => text("code", "", code.as_str()),
        other => other.text().into(),
    };
    prose.spans.iter().map(draw).collect()
}
