use lanescope_core::practice::Question;
use lanescope_core::timeline::Timeline;
use lanescope_testgen::plain::{program, ssa_program};

use super::{APPEL, checked};

fn question_at(timeline: &mut Timeline, outcome: &str) -> Question {
    timeline.seek(timeline.log().iter().position(|step| step.outcome.name == outcome).unwrap() + 1);
    timeline.question().unwrap()
}

fn right(question: &Question) -> Vec<&str> {
    question.choices.iter().filter(|it| it.objection.is_none()).map(|it| &*it.text).collect()
}

#[test]
fn a_wrong_choice_says_why_it_is_wrong() {
    let mut timeline = checked(APPEL, "-run-pass=iterated-coalescing -k=3");
    let spill = question_at(&mut timeline, "may spill");
    assert_eq!(right(&spill), ["Choose for a spill: `saved`"]);
    assert_eq!(
        spill.choices[0].objection.as_deref(),
        Some("`saved` has degree 6, which is not below K = 3.")
    );
    let colour = question_at(&mut timeline, "coloured");
    assert_eq!(
        (&*colour.prompt, right(&colour)),
        ("`sum` leaves the stack. Which colour does it get?", vec!["`r3`"])
    );
    assert_eq!(colour.choices[1].objection.as_deref(), Some("Its neighbour `r2&step` takes that colour."));
    assert_eq!(right(&question_at(&mut timeline, "too risky")), ["No: the conservative test fails"]);
}

#[test]
fn every_question_has_one_right_answer_and_it_is_what_the_pass_does() {
    let (mut asked, passes) =
        (0, ["iterated-coalescing", "aggressive-coalescing", "register-coalescer,regalloc"]);
    for seed in 0..24 {
        let text = if seed % 4 == 0 { ssa_program(seed, 3) } else { program(seed, 20) };
        let mut timeline =
            checked(&text, &format!("-run-pass={} -stress-regalloc=4", passes[seed as usize % 3]));
        for step in 1..=timeline.last_step() {
            timeline.seek(step);
            let Some(question) = timeline.question() else { continue };
            let ([answer], outcome) =
                (right(&question).try_into().unwrap(), timeline.summary().unwrap().outcome.name);
            let start = match outcome {
                _ if question.prompt.ends_with("end?") => outcome,
                "joined" => "Yes",
                "interferes" => "No: they",
                "too risky" => "No: the cons",
                "simplified" => "Simplify",
                "frozen" => "Freeze",
                "may spill" => "Choose",
                "spilled" => "None",
                _ => "`",
            };
            let names = answer.split('`').nth(1).unwrap_or("");
            assert!(
                answer.starts_with(start) && timeline.explanation().headline.contains(names),
                "{question:?}"
            );
            assert!(!format!("{question:?}").contains(" inf "), "{question:?}");
            asked += 1;
        }
    }
    assert!(asked > 500, "{asked}");
}
