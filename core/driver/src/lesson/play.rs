//! Plays a lesson on the real engine: runs each scene, tests what is said of it, and completes the prose.

use super::mistakes::Mistakes;
use super::{Claim, Glossary, Lesson, Page, Parsed, Position, Scene, claims, named, numbers, parse};
use crate::bug::Bug;
use crate::mir::Diagnostic;
use crate::target::TableSource;
use crate::timeline::{Checking, Flags, Input, Timeline};

/// The runs of one scene.
pub(super) struct Runs {
    pub first: Timeline,
    pub second: Option<Timeline>,
}

pub fn play(text: &str, tables: &dyn TableSource) -> Parsed {
    let (mut lesson, mut mistakes) = parse::read(text);
    if let Some(lesson) = &mut lesson {
        play_pages(&mut lesson.pages, tables, &mut mistakes);
        link_terms(lesson, &mut mistakes);
    }
    Parsed { lesson, mistakes: mistakes.sorted() }
}

fn link_terms(lesson: &mut Lesson, mistakes: &mut Mistakes) {
    let glossary = Glossary::with(std::mem::take(&mut lesson.terms));
    for prose in lesson.pages.iter_mut().flat_map(Page::prose_mut) {
        glossary.introduce(prose, mistakes);
        glossary.link(prose);
    }
    lesson.terms = glossary.terms.clone();
    lesson.terms.iter_mut().for_each(|term| glossary.link(&mut term.meaning));
}

fn play_pages(pages: &mut [Page], tables: &dyn TableSource, mistakes: &mut Mistakes) {
    fn setup(Page { scene, .. }: &Page) -> impl PartialEq {
        (&scene.input, &scene.flags, &scene.bugs, &scene.compare)
    }
    // The choices of the page before, and whether each is right.
    let mut answers: Vec<(Claim, bool)> = Vec::new();
    for alike in pages.chunk_by_mut(|page, next| setup(page) == setup(next)) {
        let mut runs = start(&alike[0], tables, mistakes);
        for page in alike {
            if let Some(runs) = &mut runs {
                play_page(page, runs, &answers, mistakes);
            }
            let choices = page.question.iter().flat_map(|question| &question.choices);
            answers = choices.filter_map(|choice| Some((choice.claim.clone()?, choice.right))).collect();
        }
    }
}

fn start(page: &Page, tables: &dyn TableSource, mistakes: &mut Mistakes) -> Option<Runs> {
    let Scene { flags, bugs, compare, .. } = &page.scene;
    let first = run(page, ("flags:", flags), bugs, tables, mistakes)?;
    if let Some(fault) = first.fault().filter(|_| first.flags().settings.bugs == Default::default()) {
        let cause = format!("with no bug switch on, `{}` fails at step {}", fault.source, fault.step);
        mistakes.refute(page.line, "", cause, &fault.message);
    }
    let second = compare.as_ref().and_then(|flags| run(page, ("compare:", flags), &[], tables, mistakes));
    Some(Runs { first, second })
}

/// Runs and checks the first function of the page's input. `setting` is the one that gave `flags`.
fn run(
    page: &Page,
    (setting, flags): (&str, &str),
    bugs: &[Bug],
    tables: &dyn TableSource,
    mistakes: &mut Mistakes,
) -> Option<Timeline> {
    let scene = &page.scene;
    let flags = bugs.iter().fold(flags.to_owned(), |flags, bug| format!("{flags} --bug={}", bug.name()));
    let input = Flags::parse(&flags).and_then(|flags| Input::read(&scene.input, &flags, tables));
    let input = input.map_err(|error| mistakes.error(page.line, setting, error.to_string())).ok()?;
    let (document, in_lesson) = (&input.document, |line: u32| scene.line + line.saturating_sub(1));
    if let Some(name) = document.tables_needed {
        mistakes.error(scene.line, "", format!("the tables of {name} could not be loaded"));
        return None;
    }
    let repairs = document.repairs.iter().map(|repair| Diagnostic::warning(repair.line, 1, &repair.what));
    for found in document.diagnostics.iter().cloned().chain(repairs) {
        mistakes.add(Diagnostic { line: in_lesson(found.line), ..found }, "");
    }
    for refusal in &input.flags.refused {
        mistakes.error(refusal.line.map_or(page.line, in_lesson), &refusal.flag, refusal.to_string());
    }
    if document.has_errors() || !input.flags.refused.is_empty() {
        return None;
    }
    let Some(mut timeline) = input.timeline(0) else {
        mistakes.error(scene.line, "", "this input holds no function");
        return None;
    };
    timeline.finish();
    timeline.check(Checking::All);
    Some(timeline)
}

fn play_page(page: &mut Page, runs: &mut Runs, answers: &[(Claim, bool)], mistakes: &mut Mistakes) {
    let last = runs.first.last_step();
    let step = match page.scene.step {
        Position::Start => 0,
        Position::Step(step) => step as usize,
        Position::End => last,
    };
    if step > last {
        return mistakes.error(
            page.line,
            "step:",
            format!("there is no step {step}: the run ends at {last}"),
        );
    }
    runs.first.seek(step);
    let parts = runs.first.explanation().parts.len();
    if page.scene.part.is_some_and(|part| part >= parts) {
        mistakes.error(page.line, "part:", format!("the parts of step {step} end at {parts}"));
    }
    let answers = answers.iter().map(|(claim, right)| (claim, *right));
    for (claim, is_meant) in page.claims.iter().map(|claim| (claim, true)).chain(answers) {
        test(claim, is_meant, runs, mistakes);
    }
    let scope = named::Scope::new(&runs.first);
    named::resolve(page, &scope, mistakes);
    page.prose_mut().for_each(|prose| numbers::fill(prose, &scope, mistakes));
}

fn test(claim: &Claim, is_meant: bool, runs: &mut Runs, mistakes: &mut Mistakes) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let place = format!("{} {}", if claim.present { "has" } else { "lacks" }, claim.text);
    match claims::printed(runs, &claim.subject) {
        Ok(printed) if (words(&printed).contains(&words(&claim.text)) == claim.present) != is_meant => {
            let what =
                if is_meant { "this claim is false" } else { "the claim of this wrong choice is true" };
            mistakes.refute(claim.line, &place, format!("{what} at step {}", runs.first.step()), &printed);
        }
        Ok(_) => {}
        Err(cause) => mistakes.error(claim.line, &place, cause),
    }
}
