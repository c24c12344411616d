//! Plays every lesson on the real engine, and holds it to the course's own rules.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lanescope_core::lesson::{self, Glossary, Lesson, Page, Prose, Span};

use super::played;

/// A page must fit beside its picture, on a small laptop.
const MOST_WORDS: usize = 70;
const MOST_WORDS_BEFORE_QUESTION: usize = 60;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../static/lessons")
}

fn read(file: &str) -> String {
    fs::read_to_string(folder().join(file)).unwrap()
}

fn listed_files() -> Vec<String> {
    let index = lesson::parse_index(&read("index.txt")).unwrap();
    [index.lessons, index.gallery].concat()
}

/// In the order in which they are read.
static COURSE: LazyLock<Vec<Lesson>> =
    LazyLock::new(|| listed_files().iter().map(|file| played(file, &read(file))).collect());

/// The pages that break a rule.
fn pages_where(is_wrong: impl Fn(&Page) -> bool) -> Vec<String> {
    let pages = COURSE.iter().flat_map(|lesson| lesson.pages.iter().map(move |page| (lesson, page)));
    pages
        .filter(|(_, page)| is_wrong(page))
        .map(|(lesson, page)| format!("{}: {}", lesson.title, page.title))
        .collect()
}

#[test]
fn every_answer_is_what_the_engine_does_and_every_wrong_choice_says_why() {
    let lacks = |page: &Page| {
        let mut choices = page.question.iter().flat_map(|question| &question.choices);
        choices.any(|choice| choice.claim.is_none() || !choice.right && choice.why.is_none())
    };
    assert_eq!(pages_where(lacks), [""; 0]);
}

#[test]
fn pages_are_short_and_choose_their_view() {
    let is_long = |page: &Page| {
        let words: usize = page.paragraphs.iter().map(|it| it.to_string().split_whitespace().count()).sum();
        words > if page.question.is_some() { MOST_WORDS_BEFORE_QUESTION } else { MOST_WORDS }
    };
    assert_eq!(pages_where(|page| is_long(page) || page.scene.views.is_empty()), [""; 0]);
}

/// Each use of a term before the page that introduces it. A lesson's title and summary count as its first page's.
fn terms_used_early(course: &[Lesson]) -> Vec<String> {
    let (mut known, mut early) = (BTreeSet::new(), Vec::new());
    for lesson in course {
        let glossary = Glossary::with(lesson.terms.clone());
        let mut heading = Prose::new(1, &format!("{}. {}", lesson.title, lesson.summary));
        glossary.link(&mut heading);
        for mut page in lesson.pages.iter().cloned() {
            let (title, mut spans) = (page.title.to_string(), std::mem::take(&mut heading.spans));
            spans.extend(page.prose_mut().flat_map(|prose| prose.spans.clone()));
            // Introductions come first.
            spans.sort_by_key(|span| !matches!(span, Span::Term { introduces: true, .. }));
            for span in spans {
                let Span::Term { text, term, introduces } = span else { continue };
                if introduces {
                    known.insert(&lesson.terms[term].name);
                } else if !known.contains(&lesson.terms[term].name) {
                    early.push(format!("{}: {title}: {text}", lesson.title));
                }
            }
        }
    }
    early
}

#[test]
fn no_term_comes_before_the_page_that_introduces_it() {
    assert_eq!(terms_used_early(&COURSE), [""; 0]);
}

#[test]
fn an_early_term_is_found_wherever_it_stands_and_in_any_form() {
    let text = "title: Spills\nsummary: Evicting.\n== input\nreturn\n== page Live-ranges\n\nIt froze `lane`.\n\n\
        ? Simplified?\n+ Splitting\n- Threads\n! Commuted.\n\
        == page Spilling\n\n[[Spill]], [[evict]], [[live range]].\n== page Later\n\nSpilled, evicted, live ranges.";
    let early = terms_used_early(&[played("", text)]);
    let words: Vec<_> =
        early.iter().map(|line| line.strip_prefix("Spills: Live-ranges: ").unwrap()).collect();
    let expected = "Spills Evicting Live-ranges froze Simplified Splitting Threads Commuted";
    assert_eq!(words.join(" "), expected);
}

#[test]
fn the_course_introduces_each_term_of_the_glossary_once() {
    let mut counts = vec![0; COURSE[0].terms.len()];
    for mut page in COURSE.iter().flat_map(|lesson| lesson.pages.clone()) {
        for span in page.prose_mut().flat_map(|prose| &prose.spans) {
            if let Span::Term { term, introduces: true, .. } = span {
                counts[*term] += 1;
            }
        }
    }
    let others = COURSE[0].terms.iter().zip(&counts).filter(|&(_, &count)| count != 1);
    assert_eq!(others.map(|(term, _)| &term.name).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(counts.len(), read("glossary.txt").matches("== ").count());
}

/// The page keeps a reader's progress by title.
#[test]
fn titles_differ() {
    assert_eq!(COURSE.iter().map(|lesson| &lesson.title).collect::<BTreeSet<_>>().len(), COURSE.len());
}

#[test]
fn the_teachers_guide_shows_the_starter_and_all_examples_play() {
    for (file, is_starter) in [("teaching.md", true), ("lessons.md", false)] {
        let guide = read(&format!("../../docs/{file}"));
        let example = guide.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        assert!(played(file, example).pages[0].question.is_some());
        assert_eq!(example == read("starter.txt"), is_starter);
    }
}

#[test]
fn the_index_lists_every_file() {
    let names = fs::read_dir(folder()).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let others = ["index.txt", "glossary.txt", "starter.txt"].map(String::from);
    assert_eq!(names.collect::<BTreeSet<_>>(), listed_files().into_iter().chain(others).collect());
}
