//! Reading a lesson, and writing one.

use lanescope_model::layout::{Arrangement, Room};
use lanescope_model::{Action, Model, Origin, Source};
use lanescope_protocol::Pane;

use crate::browser::Browser;

const LESSON: &str = "title: Joins

== input
return 1

== page Asked
view: checks, lanes

? Which?
- Wrong
+ Right

== page Answered
step: 2

== input
return 2

== page Last
";
/// In the last page.
const LAST_LINE: u32 = 19;

fn opened(source: Source, text: &str) -> Browser {
    let mut browser = Browser::default();
    browser.new_tab();
    browser.settle(0);
    browser.file = ("joins.txt".to_owned(), text.into());
    act(&mut browser, Action::Fetch(source));
    browser
}

fn ours() -> Browser {
    opened(Source::Lesson(String::new(), 0), LESSON)
}

fn act(browser: &mut Browser, action: Action) {
    browser.act(0, action);
    browser.settle(0);
}

fn reload(browser: &mut Browser) {
    browser.reload(0);
    browser.settle(0);
}

fn model(browser: &Browser) -> &Model {
    &browser.tabs[0].model
}

/// The page, the input and the step.
fn place(browser: &Browser) -> (usize, &str, usize) {
    let model = model(browser);
    (model.page_number(), model.document.setup.text.as_str().trim(), model.document.step)
}

fn open_panes(browser: &Browser) -> Vec<Pane> {
    let columns = Arrangement::new(model(browser), &[]).columns();
    columns.iter().flatten().filter_map(|slot| Some(slot.open?.pane)).collect()
}

fn saved_lessons(browser: &Browser) -> Vec<&str> {
    browser
        .saved
        .iter()
        .filter_map(|saved| Some(saved.session.opening.lesson.as_ref()?.text.as_str()))
        .collect()
}

#[test]
fn a_wrong_answer_keeps_the_question_and_its_answer_hidden() {
    let mut browser = ours();
    let has_list = |browser: &Browser| {
        let columns = Arrangement::new(model(browser), &[]).columns();
        columns.iter().flatten().flat_map(|slot| &slot.tabs).any(|kind| kind.pane == Pane::Log)
    };
    act(&mut browser, Action::Answer { page: 0, choice: 0 });
    reload(&mut browser);
    assert!(model(&browser).awaits_answer() && !has_list(&browser));
    for choice in [1, 0] {
        act(&mut browser, Action::Answer { page: 0, choice });
    }
    assert_eq!(Vec::from_iter(model(&browser).answers(0)), [0, 1]);
    assert!(!model(&browser).awaits_answer() && has_list(&browser));
    assert_eq!(place(&browser), (0, "return 1", 0));
}

#[test]
fn reading_one_of_ours_notes_progress_and_saves_nothing() {
    let mut browser = ours();
    for page in [1, 2, 3] {
        act(&mut browser, Action::TurnPage(page));
    }
    assert_eq!(place(&browser), (2, "return 2", 0));
    assert_eq!(browser.tabs[0].progress, [(1, false), (2, true)]);
    assert_eq!((browser.saved.len(), browser.tabs[0].history.len()), (0, 2));
}

#[test]
fn an_edited_input_is_kept_and_the_lesson_goes_on() {
    for mut browser in [ours(), opened(Source::File, LESSON)] {
        browser.edit(0, "return 7");
        browser.settle(0);
        reload(&mut browser);
        assert_eq!(place(&browser), (0, "return 7", 0));
        assert!(model(&browser).has_left_scene());
        act(&mut browser, Action::TurnPage(1));
        assert_eq!(place(&browser), (1, "return 1", 2));
        assert!(browser.saved.iter().any(|saved| saved.text.as_str() == "return 7"));
        browser.traverse(0, 1);
        browser.settle(0);
        assert_eq!(place(&browser), (0, "return 7", 0));
    }
}

#[test]
fn a_page_opens_only_its_views_and_the_step_once_the_reader_moves() {
    let mut browser = ours();
    assert_eq!(open_panes(&browser), [Pane::Lanes, Pane::Checks, Pane::Lesson]);
    act(&mut browser, Action::Move(1));
    assert_eq!(open_panes(&browser), [Pane::Lanes, Pane::Checks, Pane::Step, Pane::Lesson]);
    act(&mut browser, Action::Resize(Room::of(390.0, 750.0)));
    assert_eq!(open_panes(&browser), [Pane::Checks, Pane::Lesson]);
    for pane in [Pane::Guide, Pane::Lesson] {
        act(&mut browser, Action::ShowPane(pane));
        assert_eq!(open_panes(&browser), [Pane::Checks, pane]);
    }
}

#[test]
fn any_pane_of_the_workbench_can_have_the_stage() {
    for pane in Pane::views() {
        let mut browser = opened(Source::File, &LESSON.replace("checks, lanes", pane.name()));
        for width in [1366.0, 390.0] {
            act(&mut browser, Action::Resize(Room::of(width, 650.0)));
            assert_eq!(open_panes(&browser), [pane, Pane::Lesson]);
        }
    }
}

#[test]
fn an_author_sees_the_page_under_the_cursor_and_has_one_entry_of_saved_work() {
    let mut browser = opened(Source::Starter, LESSON);
    assert!(browser.saved.is_empty());
    let edited = LESSON.replace("return 2", "return 3");
    act(&mut browser, Action::EditLesson(edited.as_str().into(), LAST_LINE));
    assert_eq!(place(&browser), (2, "return 3", 0));
    act(&mut browser, Action::PointInLesson(13));
    assert_eq!(place(&browser), (1, "return 1", 2));
    assert_eq!(saved_lessons(&browser), [edited]);
    assert_eq!(browser.saved[0].text.as_str().trim(), "return 1");
    assert!(browser.tabs[0].progress.is_empty());
}

#[test]
fn a_text_with_no_page_is_kept_too() {
    let mut browser = opened(Source::File, "title: Half");
    assert!(open_panes(&browser).contains(&Pane::LessonText) && model(&browser).page().is_none());
    for text in [LESSON, "title: Cut", LESSON, ""] {
        act(&mut browser, Action::EditLesson(text.into(), 1));
        reload(&mut browser);
        assert_eq!(model(&browser).document.lesson_text(), Some(&text.into()));
        assert_eq!((saved_lessons(&browser), place(&browser)), (vec![text], (0, "return 1", 0)));
    }
}

#[test]
fn leaving_a_lesson_keeps_its_text_and_its_input() {
    let mut browser = opened(Source::File, LESSON);
    act(&mut browser, Action::LeaveLesson);
    assert!(!model(&browser).is_in_lesson() && model(&browser).document.label.origin == Origin::Unsaved);
    assert_eq!((saved_lessons(&browser), place(&browser).1), (vec![LESSON], "return 1"));
}
