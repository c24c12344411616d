//! Seeking, searching and naming steps.

use std::cell::Cell;

use lanescope_core::mir::{Inst, print};
use lanescope_core::pass::CodeRef;
use lanescope_core::timeline::{self, Direction, Entity, Filter, Found, StepName, Timeline};

use super::{TWO_COPIES, finished, generated, read};

const TWICE: &str = "-run-pass=register-coalescer,register-coalescer";

fn fingerprint(timeline: &Timeline) -> (String, String, String) {
    (timeline.before().text(), timeline.after().text(), timeline.explanation().to_string())
}

#[test]
fn a_step_looks_the_same_however_it_is_reached() {
    let input = read(&generated(1, 900), TWICE);
    let (mut plain, mut sliced) = (input.timeline(0).unwrap(), input.timeline(0).unwrap());
    plain.finish();
    // Each reading of this clock takes 5 ms, which makes many slices and some checkpoints. Some steps seem slow.
    let now = Cell::new(0.0);
    let tick = || if now.get() % 70.0 < 5.0 { 45.0 } else { 5.0 };
    while !sliced.advance(&|| now.replace(now.get() + tick()), 30.0) {
        sliced.seek(usize::MAX);
    }
    assert_eq!(plain.log(), sliced.log());

    let (last, boundary) = (plain.last_step(), plain.stages()[1].steps.start);
    assert!(boundary > 300, "the run is too short to leave a state behind: {boundary}");
    let mut rng = fastrand::Rng::with_seed(7);
    let mut route = vec![last, boundary, boundary - 1, boundary - 2, boundary - 3, boundary - 1, 1, 0, 1, 2];
    route.extend((0..8).flat_map(|_| {
        [0, 1, 2, 1, 0].map({
            let around = rng.usize(..last - 2);
            move |offset| around + offset
        })
    }));
    route.extend((boundary - 140..boundary - 1).rev().step_by(9));
    let mut in_order = route.clone();
    in_order.sort();
    let wanted = in_order.into_iter().map(|step| {
        plain.seek(step);
        (step, fingerprint(&plain))
    });
    let wanted: std::collections::BTreeMap<_, _> = wanted.collect();
    for step in route {
        sliced.seek(step);
        assert_eq!(sliced.decision().is_some(), step > 0);
        assert!(fingerprint(&sliced) == wanted[&step], "step {step}");
    }
}

#[test]
fn the_last_step_shows_what_the_fast_path_gives() {
    for seed in 0..10 {
        let input = read(&generated(seed, 60), "-passes=register-coalescer,print<live-intervals>");
        let (mut printed, mut printed_too) = (String::new(), String::new());
        let pass = timeline::run(input.code(0).unwrap(), &input.flags, &mut printed).unwrap();
        let CodeRef::Machine(output) = pass.code() else { panic!("not machine code") };
        let mut timeline = Timeline::finished(input.code(0).unwrap(), &input.flags);
        timeline.print_reports(&mut printed_too).unwrap();
        assert_eq!(printed, printed_too);
        timeline.seek(usize::MAX);
        assert!(timeline.step() == 0 || timeline.after().text() == print::body(output));
    }
}

#[test]
fn filters_find_steps_either_way() {
    let timeline = finished(TWO_COPIES, "");
    let joined = Filter { outcomes: vec!["joined".into()], ..Filter::default() };
    let [step] = timeline.matching(&joined).collect::<Vec<_>>()[..] else { panic!("one copy is joined") };
    assert_eq!(
        timeline.find(0, Direction::Forwards, &Filter { changes_code: true, ..Filter::default() }),
        Some(step)
    );
    assert_eq!(timeline.find(usize::MAX, Direction::Backwards, &joined), Some(step));
    assert_eq!(timeline.find(step, Direction::Forwards, &joined), None);
    assert_eq!(timeline.find(step, Direction::Backwards, &joined), None);

    let survivor = Inst::from_u32(2);
    let last_word = timeline.last_decision_on(survivor).unwrap();
    assert!(!timeline.summary_of(last_word).unwrap().outcome.changes_code);
    assert_eq!(timeline.steps_touching(Entity::Inst(survivor)).last(), Some(&last_word));
    assert_eq!(timeline.totals(0).copies, Some((3, 2)));
    assert!(timeline.totals(0).to_string().ends_with("; 1 copy removed, 2 kept"));
}

#[test]
fn every_step_is_found_by_its_name_also_in_the_shortened_text() {
    let mut link = lanescope_core::link::Link { input: generated(2, 120), ..Default::default() };
    let input = read(&link.input, TWICE);
    let timeline = Timeline::finished(input.code(0).unwrap(), &input.flags);
    assert!(link.keep_only(&input, 0, &lanescope_core::target::Embedded));
    let shortened = finished(&link.input, &input.flags.to_string());
    assert_eq!(timeline.name_step(0), None);
    for step in 1..=timeline.last_step() {
        assert_eq!(shortened.find_step(&timeline.name_step(step).unwrap()), Found { step, exact: true });
    }
}

#[test]
fn a_step_that_is_gone_opens_on_the_nearest() {
    let timeline = finished(TWO_COPIES, "");
    let copy = Inst::from_u32(2);
    let name = timeline.name_step(timeline.last_decision_on(copy).unwrap()).unwrap();
    let nearest =
        |name: StepName| Some(timeline.find_step(&name)).filter(|found| !found.exact).map(|found| found.step);
    assert_eq!(nearest(StepName { attempt: 9, ..name.clone() }), timeline.last_decision_on(copy));
    assert_eq!(nearest(StepName { inst: Some(99), position: 1, ..name.clone() }), Some(2));
    assert_eq!(
        nearest(StepName { inst: Some(99), position: usize::MAX, ..name.clone() }),
        Some(timeline.last_step())
    );
    assert_eq!(nearest(StepName { pass: "gone".into(), ..name }), Some(0));
}
