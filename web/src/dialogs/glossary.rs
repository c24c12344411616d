//! The meaning of one term, or of all.

use lanescope_core::lesson::Term;
use lanescope_protocol::ListTerms;
use yew::prelude::*;

use crate::commands;
use crate::engine::use_answer;
use crate::lessons::{with_terms, without_terms};
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{element, prose};

fn entry(term: &Term, meaning: Html) -> [Html; 2] {
    [element("dt", "", [prose(&term.name)]), element("dd", "", [meaning])]
}

pub fn one_term(screen: &Screen, position: usize) -> Html {
    let term = screen.model.course.lesson.as_ref().and_then(|lesson| lesson.terms.get(position));
    let entries = term.into_iter().flat_map(|term| entry(term, with_terms(screen, &term.meaning)));
    let all = commands::GLOSSARY.button(screen, "link", "All terms");
    [element("dl", "glossary", entries), element("div", "actions", [all])].into_iter().collect()
}

/// In a lesson it has the lesson's own terms too.
#[component]
pub fn Glossary(ScreenProps { screen }: &ScreenProps) -> Html {
    let own = screen.model.course.lesson.as_ref().map(|lesson| &lesson.terms);
    let ours = use_answer(&screen.engine, own.is_none().then_some(ListTerms));
    let mut terms = Vec::from_iter(own.or(ours.as_ref().map(|answer| &answer.1)).into_iter().flatten());
    terms.sort_by_cached_key(|term| term.name.to_ascii_lowercase());
    let entries = terms.into_iter().flat_map(|term| entry(term, without_terms(&term.meaning)));
    html! { <div class="preview" tabindex="0" role="group" aria-label="Terms">{ element("dl", "glossary", entries) }</div> }
}
