//! Step 0: what the text was read as, what was repaired, and what will run on it.

use lanescope_core::bug::Bug;
use lanescope_protocol::{Remark, Run, Side, Stage, Text, Track};
use yew::prelude::*;

use crate::dialogs;
use crate::screen::Screen;
use crate::widgets::{Icon, button, element, icon_button, prose, text, verdict};
use lanescope_model::{Action, InEditor, flags};

pub fn draw(screen: &Screen, run: &Run) -> Html {
    let (reading, cpu_reason) = (&run.reading, &run.choices.cpu_reason);
    let headline = match (run.tracks.is_empty(), run.last_step()) {
        (true, _) if !run.pictures.is_empty() => {
            "A SelectionDAG dump, as given. There are no steps to take.".into()
        }
        (true, _) if reading.problems.is_empty() => {
            "Paste MIR, LLVM IR, a dump or a verifier report, or drop a file.".into()
        }
        (true, _) => "No function could be read.".into(),
        (false, 0) if run.choices.refusal.is_some() => {
            format!("{}, as given. No pass has run.", reading.form).into()
        }
        (false, 0) => format!("{}, as given. There are no steps to take.", reading.form).into(),
        (false, _) if run.tracks[0].is_compile() => compile(&run.tracks[0]),
        (false, _) => {
            html! { <>{ format!("{}, before any pass. Press ", reading.form) }<kbd>{ "→" }</kbd>{ " to step." }</> }
        }
    };
    let errors = reading.problems.iter().map(|problem| {
        let class = if problem.is_error { "bad" } else { "" };
        at_line(screen, class, problem.line, problem.column, &problem.cause)
    });
    let repairs = reading.repairs.iter().map(|repair| at_line(screen, "", repair.line, 1, &repair.text));
    let stages = run
        .tracks
        .iter()
        .take(1)
        .filter(|track| !track.is_compile())
        .flat_map(|track| track.stages.iter().map(|content| stage(screen, content)));
    element(
        "div",
        "decision",
        [
            element("p", "headline", [headline]),
            offered_bugs(screen, &reading.offered_bugs),
            super::checks::on_step(screen, Side::First),
            screen.step(Side::First).map(|step| super::step::actions(screen, step)).unwrap_or_default(),
            section("Problems", errors),
            section(
                "The verifier reported",
                reading.complaints.iter().map(|remark| complaint(screen, remark)),
            ),
            section("Passes", stages),
            section(
                "Processor",
                (!cpu_reason.is_empty()).then(|| element("li", "", [prose(cpu_reason)])).into_iter(),
            ),
            if reading.repairs.is_empty() {
                Html::default()
            } else {
                element("div", "repairs", [section("Repairs", repairs)])
            },
            section(
                "For LLVM's own machine code, run one of these and paste its output over the source",
                reading.llc_commands.iter().map(|line| command(screen, line)),
            ),
        ],
    )
}

/// The Passes pane lists them.
fn compile(track: &Track) -> Html {
    let (all, changed) =
        (track.passes().count(), track.passes().filter(|(_, dump)| dump.changes_code).count());
    let words = format!("A compile: {changed} of its {all} passes change the code. Press ");
    [words.into(), text("kbd", "", "}"), " for the next of those, or click a row of the report.".into()]
        .into_iter()
        .collect()
}

fn section(title: &str, items: impl Iterator<Item = Html>) -> Html {
    let items: Vec<Html> = items.collect();
    if items.is_empty() {
        return Html::default();
    }
    element("div", "", [text("h3", "", title), element("ul", "lines", items)])
}

fn offered_bugs(screen: &Screen, bugs: &[Bug]) -> Html {
    if bugs.is_empty() {
        return Html::default();
    }
    let names: Vec<String> = bugs.iter().map(|bug| format!("`{}`", bug.name())).collect();
    let with_bugs = flags::with_bugs(&screen.model.document.setup.flags, bugs);
    let words = format!("This test shows its failure only with the bug {} switched on.", names.join(" and "));
    let switch_on = button("primary", "Switch it on".into(), screen.on(Action::SetFlags(with_bugs)));
    [element("p", "", [prose(&words)]), element("div", "actions", [switch_on])].into_iter().collect()
}

fn at_line(screen: &Screen, class: &'static str, line: u32, column: u32, words: &str) -> Html {
    let go = screen.on(Action::InEditor(InEditor::GoTo { line, column }));
    let place = (line > 0).then(|| text("span", "muted", format!("Line {line}: ")));
    element("li", class, [button("plain", place.into_iter().chain([prose(words)]).collect(), go)])
}

fn complaint(screen: &Screen, remark: &Remark) -> Html {
    element("li", "bad", [button("plain", prose(&remark.text), screen.on(Action::Select(remark.selection)))])
}

fn stage(screen: &Screen, stage: &Stage) -> Html {
    let title = element("span", "facts", [text("strong", "", &stage.title), verdict(stage.verdict)]);
    if screen.model.hides_answers() {
        return element("li", "", [title]);
    }
    let result = element("span", "muted", [prose(stage.failure.as_ref().unwrap_or(&stage.summary))]);
    let go = screen.on(Action::GoTo(stage.first_step - usize::from(stage.steps == 0)));
    element(
        "li",
        if stage.failure.is_some() { "bad" } else { "" },
        [button("plain", [title, result].into_iter().collect(), go)],
    )
}

fn command(screen: &Screen, line: &str) -> Html {
    let copied = Text::from(line);
    let copy = screen.call(move |screen, _| dialogs::copy(screen, copied.clone()));
    element(
        "li",
        "command",
        [text("code", "", line), icon_button(Icon::COPY, "Copy the command".to_owned(), true, copy)],
    )
}
