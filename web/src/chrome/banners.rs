//! Lines across the page: a comparison, a link's note, and whatever went wrong.

use lanescope_protocol::{Failure, Keep, Refusal, Remedy, Side, Text};
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::{Field, Icon, button, element, icon_button, number, prose, text};
use crate::{browser, commands, dialogs};
use lanescope_model::{Action, Dialog, InEditor, Notice, Status, flags};

pub fn draw(screen: &Screen) -> Html {
    let model = &screen.model;
    let dismiss = |label: &str, action| icon_button(Icon::CLOSE, label.to_owned(), true, screen.on(action));
    let note = (!model.document.note.is_empty() && model.dialog != Some(Dialog::Share)).then(|| {
        let close = dismiss("Remove the note", Action::SetNote(String::new()));
        element(
            "div",
            "banner note",
            [text("strong", "", "Note"), text("p", "", &model.document.note), close],
        )
    });
    let notice = match &model.notice {
        Some(Notice::Warning(words)) => Some(("banner warn", words)),
        Some(Notice::Error(words)) => Some(("banner bad", words)),
        _ => None,
    };
    let notice =
        notice.map(|(class, words)| banner(class, words, [dismiss("Dismiss", Action::Notify(None))]));
    let alerts = [notice, trouble(screen), failure(screen), refusal(screen), unused_cpu(screen)]
        .map(Option::unwrap_or_default);
    html! {
        <>
            { model.document.setup.compare.as_ref().map(|flags| comparison(screen, flags)) }
            <input type="file" class="unseen second-input" tabindex="-1" aria-label="Input of run B" />
            { note }
            <div role="alert">{ for alerts }</div>
        </>
    }
}

fn banner(class: &'static str, words: &str, buttons: impl IntoIterator<Item = Html>) -> Html {
    element("div", class, [element("p", "", [prose(words)])].into_iter().chain(buttons))
}

fn trouble(screen: &Screen) -> Option<Html> {
    let again = commands::RUN_AGAIN.button(screen, "", "Run again");
    Some(match &screen.model.status {
        Status::Crashed(cause) => {
            let save = screen
                .call(|screen, _| browser::download_text("input.txt", &screen.model.document.setup.text));
            let words = format!("Your input is safe. {cause}");
            banner("banner bad", &words, [again, button("", "Download the input".into(), save)])
        }
        Status::Refused(reason) => {
            let reset = button("", "Clear the flags".into(), screen.on(Action::SetFlags(String::new())));
            banner(
                "banner bad",
                reason,
                [again].into_iter().chain((!screen.model.document.setup.flags.is_empty()).then_some(reset)),
            )
        }
        Status::Cancelled => banner("banner warn", "The run was cancelled.", [again]),
        Status::Ended if !screen.model.run.as_ref()?.is_complete => {
            banner("banner warn", "The run was cancelled. These are its steps so far.", [again])
        }
        _ => return None,
    })
}

fn go_to_line(screen: &Screen, line: u32) -> Html {
    let go = screen.on(Action::InEditor(InEditor::GoTo { line, column: 1 }));
    button("", format!("Go to line {line}").into(), go)
}

fn failure(screen: &Screen) -> Option<Html> {
    let Failure { words, message, step, line } = screen.model.run.as_ref()?.failure.as_ref()?;
    let go = step.clone().map(|(function, step)| {
        let go = screen.call(move |screen, _| {
            if screen.model.function_name() != Some(&function) {
                screen.act(Action::SetFunction(function.clone()));
            }
            screen.act(Action::GoTo(step));
        });
        button("", "Go to the failure".into(), go)
    });
    let said = message.as_ref().map(|it| format!(" `{}`", it.replace('`', "'"))).unwrap_or_default();
    Some(banner(
        "banner bad failure",
        &format!("{words}{said}"),
        go.or(line.map(|line| go_to_line(screen, line))),
    ))
}

fn refusal(screen: &Screen) -> Option<Html> {
    let Refusal { text, line, remedy } = screen.model.run.as_ref()?.choices.refusal.as_ref()?;
    let show = line.map(|line| go_to_line(screen, line));
    let remedy = match remedy {
        Remedy::Flags(flags) => {
            button("", "Run without it".into(), screen.on(Action::SetFlags(flags.clone())))
        }
        Remedy::Command(command) => {
            let command = Text::from(command.as_str());
            button(
                "",
                "Copy the command".into(),
                screen.call(move |screen, _| dialogs::copy(screen, command.clone())),
            )
        }
    };
    Some(banner("banner warn", &format!("No pass has run: {text}."), show.into_iter().chain([remedy])))
}

/// The user chose a processor, and the function runs on another.
fn unused_cpu(screen: &Screen) -> Option<Html> {
    let (given, choices) = (&screen.model.document.setup.flags, &screen.model.run.as_ref()?.choices);
    let is_unused = |cpu: &String| *cpu != choices.cpu.chosen && !choices.cpu_reason.is_empty();
    let cpu = flags::value(given, "mcpu").filter(is_unused).filter(|_| !screen.model.is_running())?;
    let drop = screen.on(Action::SetFlags(flags::with(given, "mcpu", "")));
    Some(banner("banner warn", &choices.cpu_reason, [button("", format!("Drop -mcpu={cpu}").into(), drop)]))
}

/// The name of B's own input, or the ways to give it one.
fn second_input(screen: &Screen) -> Html {
    let document = &screen.model.document;
    let open = commands::COMPARE_FILE.button(screen, "", "Open B");
    let paste = html! {
        <input type="text" class="second-input" aria-label="Paste the input of run B" placeholder="Paste B" />
    };
    let own = (!document.setup.compare_text.is_empty()).then(|| {
        let title = Some(&*document.label.second_title).filter(|title| !title.is_empty());
        let drop = screen.on(Action::SetSecondInput(String::new(), Text::default()));
        let drop = icon_button(Icon::CLOSE, "Give B the input of A again".to_owned(), true, drop);
        element("span", "tag", [text("span", "", title.unwrap_or("Its own input")), drop])
    });
    [own.unwrap_or_default(), open, paste].into_iter().collect()
}

fn comparison(screen: &Screen, second: &str) -> Html {
    let model = &screen.model;
    let field = |label: &'static str, side, value: &str, on_change: Callback<String>| {
        let placeholder = model.track(side).map(|track| track.flags.clone()).unwrap_or_default();
        html! { <Field {label} value={value.to_owned()} {placeholder} {on_change} /> }
    };
    let verdict = match model.run.as_ref().filter(|run| run.is_complete && run.tracks.len() == 2) {
        Some(_) if model.awaits_answer() => Html::default(),
        Some(run) => match run.first_difference {
            Some(_) if model.has_two_inputs() => {
                commands::FIRST_DIFFERENCE.button(screen, "", "Where they part")
            }
            None if model.has_two_inputs() => text("span", "muted", "No pass differs"),
            Some(step) => commands::FIRST_DIFFERENCE.button(
                screen,
                "",
                &format!("First difference: step {}", number(step)),
            ),
            None => text("span", "muted", "No step differs"),
        },
        None if model.both_sides().is_some() && model.sides().len() < 2 => {
            text("span", "warn", "B lacks this function")
        }
        None => Html::default(),
    };
    let differs =
        !model.has_two_inputs() && model.run.as_ref().is_some_and(|run| run.first_difference.is_some());
    let bugs = |side| model.track(side).map(|track| &track.bugs);
    let reduce = (differs && bugs(Side::First) != bugs(Side::Second)).then(|| {
        button("", "Reduce".into(), screen.on(Action::SetDialog(Some(Dialog::Reduce(Keep::Difference)))))
    });
    element(
        "div",
        "banner comparison",
        [
            text("span", "side", "A"),
            field("Flags of run A", Side::First, &model.document.setup.flags, screen.with(Action::SetFlags)),
            text("span", "side", "B"),
            field(
                "Flags of run B",
                Side::Second,
                second,
                screen.with(|flags| Action::SetCompare(Some(flags))),
            ),
            second_input(screen),
            commands::SWAP.button(screen, "quiet", "Swap"),
            verdict,
            reduce.unwrap_or_default(),
            icon_button(Icon::CLOSE, "Stop comparing".to_owned(), true, screen.on(Action::SetCompare(None))),
        ],
    )
}
