//! Plays every lesson on the real engine, and tests what it claims.

use std::fs;
use std::path::{Path, PathBuf};

use lanescope_core::lesson::{self, Claim, Lesson, Position, Scene, Subject};
use lanescope_core::mir::print;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{self, Checking, Flags, Input, Timeline};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../static/lessons")
}

fn listed_files() -> Vec<String> {
    let index = lesson::parse_index(&fs::read_to_string(folder().join("index.txt")).unwrap()).unwrap();
    [index.lessons, index.gallery].concat()
}

fn show(scene: &Scene) -> Timeline {
    let mut flags = Flags::default();
    flags.settings.bugs = scene.bugs.iter().copied().collect();
    let input = Input::read(&scene.input, &flags, &Embedded).unwrap();
    assert!(input.document.diagnostics.is_empty(), "{:#?}", input.document.diagnostics);
    assert!(input.document.repairs.is_empty(), "{:#?}", input.document.repairs);
    let mut timeline = input.timeline(0).unwrap();
    timeline.finish();
    timeline.check(Checking::All);
    timeline.seek(match scene.step {
        Position::Start => 0,
        Position::Step(step) => step as usize,
        Position::End => timeline.last_step(),
    });
    timeline
}

fn printed(timeline: &Timeline, subject: &Subject) -> String {
    let state = timeline.after();
    match subject {
        Subject::Outcome => timeline.summary().map_or("", |summary| summary.outcome.name).to_owned(),
        Subject::Explanation => timeline.explanation().to_string(),
        Subject::Code => state.text(),
        Subject::Offsets => {
            let mut offsets = String::new();
            timeline::run(
                state.to_code(),
                &Flags::parse("-passes=print<block-offsets>").unwrap(),
                &mut offsets,
            )
            .unwrap();
            offsets
        }
        Subject::Problems => {
            timeline.fault().map_or("none".to_owned(), |fault| format!("{}: {}", fault.source, fault.message))
        }
        Subject::Interval(name) => {
            let (function, intervals) = (state.machine().unwrap(), state.intervals().unwrap().unwrap());
            let found = intervals.iter().find(|&(reg, _)| print::reg(function, reg) == *name);
            // `L0003` for `L0000000000000003`, as the page writes it.
            found.map_or("empty".to_owned(), |(_, interval)| {
                interval.to_string().replace("L000000000000", "L")
            })
        }
    }
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What is wrong with a lesson, with the line of each mistake.
fn play(lesson: &Lesson) -> Vec<String> {
    let mut mistakes = Vec::new();
    for (position, page) in lesson.pages.iter().enumerate() {
        let timeline = show(&page.scene);
        let asked = position.checked_sub(1).and_then(|before| lesson.pages[before].question.as_ref());
        let answers =
            asked.iter().flat_map(|question| &question.choices).map(|choice| (&choice.claim, choice.right));
        for (Claim { subject, present, text, line }, holds) in
            page.claims.iter().map(|claim| (claim, true)).chain(answers)
        {
            let printed = printed(&timeline, subject);
            if (words(&printed).contains(&words(text)) == *present) != holds {
                mistakes
                    .push(format!("line {line}: the claim is {}, as the engine prints\n{printed}", !holds));
            }
        }
        if matches!(page.scene.step, Position::Step(step) if step as usize != timeline.step()) {
            mistakes.push(format!("`{}`: the run has only {} steps", page.title, timeline.last_step()));
        }
        let code = timeline.before().text() + &timeline.after().text();
        if page
            .scene
            .select
            .as_ref()
            .is_some_and(|name| !code.contains(name.strip_prefix("%bb").unwrap_or(name)))
        {
            mistakes.push(format!("`{}`: the selection is not in the code", page.title));
        }
        if let Some(fault) = timeline.fault().filter(|_| page.scene.bugs.is_empty()) {
            mistakes.push(format!("`{}`: with no bug switch, {}", page.title, fault.message));
        }
    }
    mistakes
}

#[test]
fn every_answer_is_what_the_engine_does() {
    let mut mistakes = Vec::new();
    for file in listed_files() {
        let text = fs::read_to_string(folder().join(&file)).unwrap();
        let lesson = lesson::parse(&text).unwrap_or_else(|error| panic!("{file}, {error}"));
        mistakes.extend(play(&lesson).into_iter().map(|mistake| format!("{file}, {mistake}")));
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn a_wrong_answer_is_caught() {
    let text = fs::read_to_string(folder().join(&listed_files()[0])).unwrap();
    let mut lesson = lesson::parse(&text).unwrap();
    let question = lesson.pages.iter_mut().find_map(|page| page.question.as_mut()).unwrap();
    question.choices.iter_mut().for_each(|choice| choice.right = !choice.right);
    let choices = question.choices.len();
    assert_eq!(play(&lesson).len(), choices);
}

#[test]
fn the_index_lists_every_file() {
    let mut present: Vec<_> = fs::read_dir(folder())
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    let mut listed = [listed_files(), vec!["index.txt".to_owned()]].concat();
    present.sort();
    listed.sort();
    assert_eq!(present, listed);
}
