//! Finding steps, following a selection, comparing, and what is kept of a reduction.

use std::rc::Rc;

use lanescope_core::bug::Bug;
use lanescope_core::lesson;
use lanescope_core::mir::{Inst, VReg};
use lanescope_core::reduce::Progress;
use lanescope_core::timeline::{Direction, Entity, Filter, Touching};
use lanescope_core::view::Selection;
use lanescope_model::{Action, Effect, Model, flags};
use lanescope_protocol::{Among, Find, Keep, Opening, PassOption, Reduced, Run, Track};

fn end_run(model: &mut Model, track: Track) {
    let tracks = vec![Track { last_step: 99, ..track }];
    model.update(Action::Ended(Rc::new(Run { id: model.counts.runs, tracks, ..Run::default() })));
}

fn opened(flags: &str, track: Track) -> Model {
    let (mut model, mut opening) = (Model::new("page".to_owned()), Opening::of("".into()));
    opening.setup.flags = flags.to_owned();
    model.update(Action::Open("Link", Rc::new(opening)));
    end_run(&mut model, track);
    model
}

fn question(effects: Vec<Effect>) -> Option<Find> {
    effects.into_iter().find_map(|effect| if let Effect::Find(find) = effect { Some(find) } else { None })
}

fn press(model: &mut Model, direction: Direction) -> Option<Find> {
    question(model.update(Action::Find(direction, Among::Passing(Filter::default()))))
}

/// Every third step passes the filter.
fn answer(model: &mut Model, find: Find) -> Option<Find> {
    let by = 3 * find.count as isize * if find.direction == Direction::Forwards { 1 } else { -1 };
    let step = find.frame.step.checked_add_signed(by);
    question(model.update(Action::Found(find, step)))
}

#[test]
fn presses_that_come_before_an_answer_all_count() {
    let mut model = opened("", Track::default());
    let first = press(&mut model, Direction::Forwards);
    for direction in [Direction::Forwards; 5].into_iter().chain([Direction::Backwards]) {
        assert!(press(&mut model, direction).is_none());
    }
    let questions = std::iter::successors(first, |find| answer(&mut model, find.clone())).count();
    assert_eq!((model.document.step, questions), (15, 3));
}

#[test]
fn going_elsewhere_gives_up_the_presses_that_wait() {
    let mut model = opened("", Track::default());
    let find = press(&mut model, Direction::Forwards).unwrap();
    press(&mut model, Direction::Forwards);
    model.update(Action::GoTo(50));
    assert!(answer(&mut model, find).is_none());
    assert_eq!(model.document.step, 50);
}

#[test]
fn ids_are_forgotten_where_they_change_their_meaning() {
    let mut model = opened("", Track { ir_steps: 5, ..Track::default() });
    let (inst, reg) = (Selection::of_inst(Inst::from_u32(1)), Entity::Reg(VReg::from_u32(1).into()));
    for (selected, step, kept) in
        [(inst, 4, inst), (inst, 5, Selection::default()), (reg.into(), 0, reg.into())]
    {
        model.update(Action::Select(selected));
        model.update(Action::GoTo(step));
        assert_eq!(model.document.look.selection, kept);
    }
    let touching = Some(Touching { entity: reg, name: "%1".into() });
    model.update(Action::SetFilter(Filter { touching, changes_code: true, ..Filter::default() }));
    model.update(Action::Edit("other".into()));
    assert_eq!(model.document.look.filter, Filter { changes_code: true, ..Filter::default() });
}

fn compared(model: &mut Model) -> (&str, Option<&str>) {
    model.update(model.comparison());
    (&model.document.setup.flags, model.document.setup.compare.as_deref())
}

#[test]
fn the_last_page_of_a_replay_compares_the_bug_with_its_fix() {
    let text = include_str!("../../../../static/lessons/bug-endcf.txt");
    let mut model = Model::new("page".to_owned());
    model.update(Action::Open("Lesson", Opening::of_lesson(text.into(), usize::MAX).into()));
    model.update(Action::LessonRead(text.into(), lesson::parse(text)));
    end_run(&mut model, Track::default());
    assert_eq!(model.document.setup.flags, "");
    assert_eq!(compared(&mut model), ("--bug=endcf-unchained", Some("")));
}

#[test]
fn the_fix_is_not_asked_to_take_a_node_of_the_bug() {
    let given = "-mcpu=a --bug=endcf-unchained -schedule-order=done:0=t4";
    let mut model = opened(given, Track { bugs: vec![Bug::EndcfUnchained], ..Track::default() });
    assert_eq!(compared(&mut model), (given, Some("-mcpu=a")));
    assert_eq!(flags::with_bug(given, Bug::EndcfUnchained, false), "-mcpu=a");
    assert!(flags::with_bug(given, Bug::SubregDefReads, true).contains("-schedule-order"));
}

#[test]
fn no_branch_gets_more_bits_than_it_has() {
    let range = |name: &str, default: &str| PassOption {
        name: name.into(),
        default: default.into(),
        help: String::new(),
        value: String::new(),
        is_branch_range: true,
    };
    let ranges = [range("tbz", "14"), range("bcc", "19")];
    assert_eq!(flags::with_branch_bits("-O2 -tbz=3", ranges.iter(), 16), "-O2 -tbz=14 -bcc=16");
}

#[test]
fn a_reduction_is_kept_until_the_run_changes() {
    let mut model = opened("", Track::default());
    for tests in [9, 2] {
        let progress = Progress { tests, ..Progress::default() };
        let reduced = Reduced { progress, text: "".into(), is_ir: false, flags: String::new(), step: None };
        model.update(Action::Reduced(model.counts.runs, Keep::Fault, Rc::new(reduced)));
    }
    model.update(Action::SetDialog(None));
    assert_eq!(model.reduced.as_ref().map(|(_, reduced)| reduced.progress.tests), Some(9));
    model.update(Action::SetFlags("-O1".into()));
    assert!(model.reduced.is_none());
}
