//! What the checks found.

use lanescope_core::check::{Finding, Severity};
use lanescope_core::timeline::StepFinding;
use lanescope_protocol::{Keep, Side};
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::{button, count, element, number, prose, scroller, text};
use lanescope_model::{Action, Dialog};

const MOST_LISTED: usize = 100;
const MOST_ON_STEP: usize = 3;

pub fn draw(screen: &Screen) -> Html {
    let model = &screen.model;
    let headline = match (&model.findings, model.first_bad()) {
        (_, Some((side, found))) => {
            format!("The first bad step is {}{}.", number(found.step), model.in_side(side))
        }
        (Some(_), None) => "No check found an error.".to_owned(),
        (None, _) if model.can_check() => "Checking…".to_owned(),
        (None, _) => "The checks wait for a whole run of input without errors.".to_owned(),
    };
    let of_side = |&side: &Side| model.findings_of(side).iter().map(move |found| (side, found));
    let mut findings: Vec<_> = model.sides().iter().flat_map(of_side).collect();
    findings.sort_by_key(|(_, found)| found.finding.severity);
    let more = findings
        .len()
        .checked_sub(MOST_LISTED + 1)
        .map(|more| text("li", "muted", format!("and {}", count(more + 1, "more finding"))));
    let list =
        findings.into_iter().take(MOST_LISTED).map(|(side, found)| finding(screen, side, found)).chain(more);
    scroller(
        "Findings",
        [
            text("p", "", headline),
            element("ul", "lines", list),
            reduce_button(screen, model.first_bad_of(Side::First).is_some()),
        ],
    )
}

/// The errors of the current step, and the way to reduce them or a pass's failure.
pub fn on_step(screen: &Screen, side: Side) -> Html {
    let model = &screen.model;
    let (findings, step) = (model.findings_of(side).iter(), model.step_of(side));
    let errors = findings.filter(|found| found.step == step && found.finding.is_error());
    // A pass's own failure is in the headline already.
    let headline = screen.step(side).map_or("", |step| &step.explanation.headline);
    let errors = errors.filter(|found| !headline.contains(&found.finding.message));
    let errors: Vec<Html> = errors.take(MOST_ON_STEP).map(|found| finding(screen, side, found)).collect();
    let outcome = screen.step(side).and_then(|step| step.outcome.as_ref());
    let fails = !errors.is_empty() || outcome.is_some_and(|outcome| outcome.name == "failed");
    [element("ul", "lines faults", errors), reduce_button(screen, fails && side == Side::First)]
        .into_iter()
        .collect()
}

fn reduce_button(screen: &Screen, fails: bool) -> Html {
    let reduce = || {
        button(
            "",
            "Reduce this failure".into(),
            screen.on(Action::SetDialog(Some(Dialog::Reduce(Keep::Fault)))),
        )
    };
    element("div", "actions", fails.then(reduce))
}

fn finding(screen: &Screen, side: Side, found: &StepFinding) -> Html {
    let Finding { check, severity, message, .. } = &found.finding;
    let source = text(
        "span",
        "muted",
        format!("Step {}{}, {check}, {severity}: ", number(found.step), screen.model.in_side(side)),
    );
    let go = screen.on(Action::ShowFinding(side, found.clone()));
    element(
        "li",
        if *severity == Severity::Error { "bad" } else { "" },
        [button("plain", [source, prose(message)].into_iter().collect(), go)],
    )
}
