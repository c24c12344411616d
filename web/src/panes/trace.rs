//! The life of the selected instruction, with a link to the step of each event.

use lanescope_model::Action;
use lanescope_protocol::{Entry, Side, TraceInst};
use yew::prelude::*;

use crate::browser;
use crate::engine::use_answer;
use crate::screen::ScreenProps;
use crate::widgets::{button, element, number, prose, scroller, text};

#[component]
pub fn Trace(ScreenProps { screen }: &ScreenProps) -> Html {
    let document = &screen.model.document;
    // The values of IR go by the same numbers as machine instructions.
    let is_machine_code = screen.step(Side::First).is_some_and(|step| step.is_machine_code);
    let inst = document.look.selection.inst.filter(|_| is_machine_code);
    let asked = screen.model.frame(Side::First).zip(inst);
    let answer = use_answer(&screen.engine, asked.map(|(frame, inst)| TraceInst { run: frame.run, inst }));
    let traced = answer.as_ref().map(|answer| answer.0.clone());
    use_effect_with((traced, document.step), |_| browser::reveal(".events > :is(.current, .latest)"));
    let Some((_, life)) = answer.as_deref().filter(|answer| asked.is_some() && !answer.1.events.is_empty())
    else {
        let hint = "Select a machine instruction to see which passes made, changed and removed it.";
        return scroller("Trace", [text("p", "muted", hint)]);
    };
    // On a step that has no event, the latest reason is the one to read.
    let steps = life.events.iter().filter_map(|entry| Some((entry.target?.0, entry.reason.is_empty())));
    let mut telling =
        steps.filter(|&(step, is_bare)| step == document.step || step < document.step && !is_bare);
    let latest = telling.next_back().map(|(step, _)| step);
    let event = |entry: &Entry| {
        let ([what, pass, instruction], (step, selection)) = (entry.cells.first_chunk()?, entry.target?);
        let facts = [
            text("strong", "", what),
            pass.as_str().into(),
            text("span", "muted", format!("step {}", number(step))),
        ];
        let content = [
            element("span", "facts", facts),
            text("code", "", instruction),
            element("span", "", [prose(&entry.reason)]),
        ];
        let go = button("plain", content.into_iter().collect(), screen.on(Action::Show(step, selection)));
        let class = match latest == Some(step) {
            true if step == document.step => "current",
            true => "latest",
            false => "",
        };
        Some(element("li", class, [go]))
    };
    let events = element("ol", "lines events", life.events.iter().filter_map(event));
    scroller("Trace", [element("p", "", [prose(&life.cost)]), events])
}
