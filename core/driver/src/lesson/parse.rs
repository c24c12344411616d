//! Reads lessons and their index. A mistake costs its own line, and the rest is still read.

use super::mistakes::{Line, Mistakes, lines};
use super::{Choice, Claim, Index, Lesson, Page, Parsed, Prose, Question, Scene, Subject, Term, settings};
use crate::mir::Diagnostic;

/// Each page holds its input, and is played at each edit.
const MOST_PAGES: usize = 200;
const MOST_BYTES: usize = 1 << 20;
/// How far into a text `is_lesson` looks.
pub const OPENING_BYTES: usize = 1 << 12;

/// Whether the text opens as a lesson does, or else soon has one of its sections.
pub fn is_lesson(text: &str) -> bool {
    let opening = || lines(&text[..text.floor_char_boundary(OPENING_BYTES)]).filter(|it| !it.text.is_empty());
    let is_heading = |line: Line| setting(line).is_some_and(|(name, _)| name == "title" || name == "summary");
    let is_known = |line: Line| header(line).is_some_and(|it| it.0 == "page" || it == ("input".into(), ""));
    // `title:` may also be a label in the plain notation, or open a bug report.
    let has_more = || opening().nth(1).is_none_or(is_heading) || opening().any(|line| header(line).is_some());
    let has_page = || lines(&text[..text.floor_char_boundary(MOST_BYTES)]).any(is_known);
    opening().any(is_known) || opening().next().is_some_and(is_heading) && (has_more() || has_page())
}

pub fn parse_index(text: &str) -> Result<Index, Diagnostic> {
    let mut index = Index::default();
    for line in lines(text).filter(|line| !line.text.is_empty()) {
        match setting(line) {
            Some((name, file)) if name == "lesson" => index.lessons.push(file.to_owned()),
            Some((name, file)) if name == "gallery" => index.gallery.push(file.to_owned()),
            _ => return Err(Diagnostic::error(line.number, 1, "expected `lesson: FILE` or `gallery: FILE`")),
        }
    }
    Ok(index)
}

/// The title and the summary, for a list of lessons. It reads no page.
pub fn describe(text: &str) -> [&str; 2] {
    let settings = || lines(text).take_while(|&line| header(line).is_none()).filter_map(setting);
    ["title", "summary"]
        .map(|wanted| settings().find(|(name, _)| name == wanted).map_or("", |(_, value)| value))
}

/// Runs nothing, so numbers and terms stay as they are written.
pub fn parse(text: &str) -> Parsed {
    let (lesson, mistakes) = read(text);
    Parsed { lesson, mistakes: mistakes.sorted() }
}

pub(super) fn read(text: &str) -> (Option<Lesson>, Mistakes<'_>) {
    if text.len() > MOST_BYTES {
        let mut mistakes = Mistakes::new("");
        mistakes.error(1, "", format!("a lesson has at most {} MiB", MOST_BYTES >> 20));
        return (None, mistakes);
    }
    let mut mistakes = Mistakes::new(text);
    let mut lesson = sections(&mut mistakes);
    if lesson.title.is_empty() {
        mistakes.error(1, "", "the lesson has no `title:`");
    }
    match lesson.pages.last_mut().map(|page| page.question.take()) {
        None => mistakes.error(mistakes.lines.len().max(1) as u32, "", "the lesson has no `== page`"),
        Some(Some(last)) => {
            mistakes.error(last.prompt.line, "", "a question needs a page after it to answer it")
        }
        Some(None) => {}
    }
    (Some(lesson).filter(|lesson| !lesson.pages.is_empty()), mistakes)
}

pub(super) fn sections(mistakes: &mut Mistakes) -> Lesson {
    let (all, mut lesson, mut scene) = (mistakes.lines.clone(), Lesson::default(), None);
    for section in all.chunk_by(|_, &next| header(next).is_none()) {
        let (top, body) = (section[0].number, &section[1..]);
        let Some((kind, title)) = header(section[0]) else {
            heading(section, &mut lesson, mistakes);
            continue;
        };
        match (kind.as_str(), &mut scene) {
            ("input", _) => scene = Some(input(top, body)),
            ("term", _) => lesson.terms.extend(term(top, title, body, mistakes)),
            ("page", _) if lesson.pages.len() == MOST_PAGES => {
                mistakes.error(top, "", format!("a lesson has at most {MOST_PAGES} pages"));
                break;
            }
            ("page", Some(scene)) => lesson.pages.push(page(Prose::new(top, title), body, scene, mistakes)),
            ("page", None) => mistakes.error(top, "", "a page needs an `== input` above it"),
            _ => mistakes.error(top, &kind, "expected `== input`, `== page TITLE` or `== term NAME`"),
        }
    }
    lesson
}

/// The kind of section that `line` opens, and its title.
fn header(line: Line<'_>) -> Option<(String, &str)> {
    let (kind, title) = first_word(after_mark(line, "==")?);
    Some((kind.to_ascii_lowercase(), title))
}

fn after_mark<'a>(line: Line<'a>, mark: &str) -> Option<&'a str> {
    line.text.strip_prefix(mark)?.strip_prefix([' ', '\t'])
}

fn setting(line: Line<'_>) -> Option<(String, &str)> {
    let (name, value) = line.text.split_once(':')?;
    Some((name.trim().to_ascii_lowercase(), value.trim()))
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| line.text.split_whitespace()).collect::<Vec<_>>().join(" ")
}

fn heading(lines: &[Line], lesson: &mut Lesson, mistakes: &mut Mistakes) {
    for &line in lines.iter().filter(|line| !line.text.is_empty()) {
        match setting(line) {
            Some((name, value)) if name == "title" => lesson.title = value.to_owned(),
            Some((name, value)) if name == "summary" => lesson.summary = value.to_owned(),
            _ => mistakes.error(line.number, "", "a lesson starts with `title:`, `summary:` and `== input`"),
        }
    }
}

fn input(top: u32, lines: &[Line]) -> Scene {
    let lines = &lines[lines.iter().take_while(|line| line.text.is_empty()).count()..];
    let text = lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
    let line = lines.first().map_or(top, |first| first.number);
    Scene { input: format!("{}\n", text.trim_end()), line, ..Scene::default() }
}

fn term(top: u32, name: &str, lines: &[Line], mistakes: &mut Mistakes) -> Option<Term> {
    let also = lines.first().and_then(|&line| setting(line)).filter(|(name, _)| name == "also");
    let meaning = joined(&lines[also.iter().len()..]);
    if name.is_empty() || meaning.is_empty() {
        mistakes.error(top, "", "a term reads `== term NAME`, with its meaning on the lines below");
        return None;
    }
    let also = also.map(|(_, names)| settings::list(names, &[',']).map(str::to_owned).collect());
    Some(Term { name: name.to_owned(), also: also.unwrap_or_default(), meaning: Prose::new(top, &meaning) })
}

/// A page's settings change `scene`, so they hold until the next input.
fn page(title: Prose, lines: &[Line], scene: &mut Scene, mistakes: &mut Mistakes) -> Page {
    let mut page = Page { line: title.line, title, ..Page::default() };
    let mut groups = lines.split(|line| line.text.is_empty());
    (scene.part, scene.show) = (None, None);
    for &line in groups.next().unwrap_or_default() {
        match setting(line) {
            Some((name, value)) if name == "claim" => page.claims.extend(claim(line.number, value, mistakes)),
            Some((name, value)) => {
                if let Err((words, cause)) = settings::set(scene, &name, value) {
                    mistakes.error(line.number, words, cause);
                }
            }
            None => {
                mistakes.error(line.number, "", "expected `name: value`; a blank line goes before the prose")
            }
        }
    }
    for group in groups.filter(|group| !group.is_empty()) {
        if page.question.is_some() {
            mistakes.error(group[0].number, "", "the question comes last on its page");
        } else if after_mark(group[0], "?").is_some() {
            page.question = question(group, mistakes);
        } else {
            page.paragraphs.push(Prose::new(group[0].number, &joined(group)));
        }
    }
    page.scene = scene.clone();
    page
}

fn question(lines: &[Line], mistakes: &mut Mistakes) -> Option<Question> {
    let (mut question, top) = (Question::default(), lines[0].number);
    for item in lines.chunk_by(|_, &next| ["+", "-", "!"].iter().all(|mark| after_mark(next, mark).is_none()))
    {
        let (line, whole) = (item[0].number, joined(item));
        match (first_word(&whole), question.choices.last_mut()) {
            (("?", prompt), _) => question.prompt = Prose::new(line, prompt),
            (("!", why), Some(Choice { why: place @ None, .. })) => *place = Some(Prose::new(line, why)),
            (("!", _), _) => {
                mistakes.error(line, "", "one `!` follows a choice, to say why it is right or wrong")
            }
            ((mark, rest), _) => {
                let (text, test) = rest.split_once("=>").map_or((rest, None), |(text, it)| (text, Some(it)));
                let claim = test.and_then(|test| claim(line, test, mistakes));
                let text = Prose::new(line, text.trim());
                question.choices.push(Choice { text, right: mark == "+", why: None, claim });
            }
        }
    }
    if question.choices.len() < 2 || question.choices.iter().filter(|choice| choice.right).count() != 1 {
        mistakes.error(top, "", "a question needs one right choice (`+`) and a wrong one (`-`)");
        return None;
    }
    Some(question)
}

fn claim(line: u32, whole: &str, mistakes: &mut Mistakes) -> Option<Claim> {
    let (subject, rest) = first_word(whole);
    let (verb, text) = first_word(rest);
    let present = verb.eq_ignore_ascii_case("has");
    if !(present || verb.eq_ignore_ascii_case("lacks")) || text.is_empty() {
        mistakes.error(line, whole.trim(), "a claim reads `SUBJECT has TEXT` or `SUBJECT lacks TEXT`");
        return None;
    }
    let subject = match subject.to_ascii_lowercase().as_str() {
        "outcome" => Subject::Outcome,
        "explanation" => Subject::Explanation,
        "code" => Subject::Code,
        "offsets" => Subject::Offsets,
        "graph" => Subject::Graph,
        "copies" => Subject::Copies,
        "problems" => Subject::Problems,
        _ => Subject::Interval(subject.to_owned()),
    };
    Some(Claim { subject, present, text: text.to_owned(), line })
}
