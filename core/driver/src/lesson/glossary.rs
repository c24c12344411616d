//! Finds the glossary's terms in prose, in any of their forms.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::mistakes::Mistakes;
use super::{Prose, Span, Term, parse};

const SHARED: &str = include_str!("../../../../static/lessons/glossary.txt");
const MOST_WORDS: usize = 5;

pub struct Glossary {
    pub terms: Vec<Term>,
    /// In lower case, with one space between words.
    forms: FxHashMap<String, usize>,
}

impl Glossary {
    /// The course's terms, after `own`, which replace those of the same name.
    pub fn with(own: Vec<Term>) -> Glossary {
        let (mut terms, mut shared) = (own, parse::sections(&mut Mistakes::new(SHARED)).terms);
        shared.retain(|term| terms.iter().all(|own| !own.name.eq_ignore_ascii_case(&term.name)));
        terms.extend(shared);
        let mut forms = FxHashMap::default();
        // A term's own spelling goes before a form of another: a lesson may define `spilling` apart from `spill`.
        for inflect in [|name| vec![name], inflections] {
            for (position, term) in terms.iter().enumerate() {
                for form in [&term.name].into_iter().chain(&term.also).flat_map(|name| inflect(key(name))) {
                    forms.entry(form).or_insert(position);
                }
            }
        }
        Glossary { terms, forms }
    }

    /// The first term in `text`, and of several there the longest.
    fn find(&self, text: &str) -> Option<(Range<usize>, usize)> {
        words(text).find_map(|first| {
            let rest = &text[first.start..];
            let ends = words(rest).take(MOST_WORDS).map(|word| word.end);
            let found = ends.filter_map(|end| Some((end, *self.forms.get(&key(&rest[..end]))?))).last();
            found.map(|(end, term)| (first.start..first.start + end, term))
        })
    }

    pub fn link(&self, prose: &mut Prose) {
        prose.refine(|text| {
            let (place, term) = self.find(text)?;
            Some((place.clone(), Span::Term { text: text[place].to_owned(), term, introduces: false }))
        });
    }

    /// Reads each `[[term]]`.
    pub(super) fn introduce(&self, prose: &mut Prose, mistakes: &mut Mistakes) {
        let line = prose.line;
        prose.replace(["[[", "]]"], |text, whole| {
            let term = self.forms.get(&key(text));
            if term.is_none() {
                mistakes.warning(line, whole, format!("the glossary has no `{text}`; add `== term {text}`"));
            }
            Some(Span::Term { text: text.to_owned(), term: *term?, introduces: true })
        });
    }
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        start..start + word.len()
    })
}

fn key(text: &str) -> String {
    text.to_lowercase().replace('-', " ")
}

/// Plurals and the forms of a verb. Some are no English words, which does no harm.
fn inflections(name: String) -> Vec<String> {
    let (head, last) = name.split_at(name.char_indices().next_back().map_or(0, |(at, _)| at));
    let endings: &[&str] = match last {
        "e" => &["es", "ed", "ing"],
        "y" => &["ys", "ies", "ied", "ying"],
        _ => {
            let doubled = [format!("{last}ed"), format!("{last}ing")];
            let endings = ["s", "es", "ed", "ing"].into_iter().chain(doubled.iter().map(String::as_str));
            return endings.map(|ending| format!("{name}{ending}")).collect();
        }
    };
    endings.iter().map(|ending| format!("{head}{ending}")).collect()
}
