//! Plays every lesson on the real engine, and tests what it claims.

use std::fs;
use std::path::{Path, PathBuf};

use lanescope_core::lesson;
use lanescope_core::target::Embedded;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../static/lessons")
}

fn listed_files() -> Vec<String> {
    let index = lesson::parse_index(&fs::read_to_string(folder().join("index.txt")).unwrap()).unwrap();
    [index.lessons, index.gallery].concat()
}

#[test]
fn every_answer_is_what_the_engine_does() {
    let mut mistakes = Vec::new();
    for file in listed_files() {
        let played = lesson::play(&fs::read_to_string(folder().join(&file)).unwrap(), &Embedded);
        mistakes.extend(played.mistakes.iter().filter(|it| it.is_error()).map(|it| format!("{file}:{it}")));
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn the_index_lists_every_file() {
    let mut present: Vec<_> = fs::read_dir(folder())
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    let mut listed =
        [listed_files(), ["index.txt", "glossary.txt", "starter.txt"].map(String::from).into()].concat();
    present.sort();
    listed.sort();
    assert_eq!(present, listed);
}
