//! The one search: commands, panes, bug switches and functions, which the page knows, and then the
//! registers, blocks, instructions and steps that the worker finds.

use lanescope_core::bug::Bug;
use lanescope_core::timeline::{Entity, Hit, Place, Query};
use lanescope_core::view::Selection;
use lanescope_protocol::{LookUp, Pane, Side};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{number, text, truth};
use crate::{browser, commands};
use lanescope_model::layout::PANES;
use lanescope_model::{Action, flags};

const MOST_OF_A_KIND: usize = 50;
const SHOW_PANE: &str = "Show pane: ";

struct Entry {
    title: String,
    key: &'static str,
    run: Callback<()>,
}

#[derive(Clone, Default)]
struct Typed {
    words: String,
    chosen: usize,
    is_entered: bool,
}

#[component]
pub fn Palette(ScreenProps { screen }: &ScreenProps) -> Html {
    // Keys may come faster than renders, so each goes on from what the one before left.
    let (typed, render) = (use_mut_ref(Typed::default), use_force_update());
    let state = typed.borrow().clone();
    let words = state.words.clone();
    let frame = screen.model.frame(Side::First).filter(|_| !words.trim().is_empty());
    let question = frame.map(|frame| LookUp { frame, words: words.clone(), most: MOST_OF_A_KIND });
    let answer = use_answer(&screen.engine, question.clone()).filter(|_| question.is_some());
    let mut entries = entries(screen, &words);
    // Enter may come before the hits do, and must not choose among those for earlier words.
    let is_known =
        state.chosen < entries.len() || answer.as_ref().map(|answer| &answer.0) == question.as_ref();
    entries.extend(answer.iter().flat_map(|answer| &answer.1).map(|hit| found(screen, hit)));
    let chosen = state.chosen.min(entries.len().saturating_sub(1));
    let run = |entry: &Entry| {
        let run = entry.run.clone();
        screen.call(move |screen, ()| {
            screen.act(Action::SetDialog(None));
            run.emit(());
        })
    };
    let enter = entries.get(chosen).filter(|_| state.is_entered && is_known).map(run);
    use_effect_with(enter.is_some(), move |_| enter.iter().for_each(|enter| enter.emit(())));
    use_effect_with((chosen, entries.len()), |_| browser::reveal("#commands [aria-selected=true]"));

    let (own, render_again) = (typed.clone(), render.clone());
    let oninput = move |event: InputEvent| {
        let words = event.target_unchecked_into::<HtmlInputElement>().value();
        own.replace(Typed { words, ..Typed::default() });
        render_again.force_update();
    };
    let last = entries.len().saturating_sub(1);
    let onkeydown = move |event: KeyboardEvent| {
        let chosen = typed.borrow().chosen.min(last);
        let (chosen, is_entered) = match &*event.key() {
            "ArrowDown" => (chosen + 1, false),
            "ArrowUp" => (chosen.saturating_sub(1), false),
            "Enter" => (chosen, true),
            _ => return,
        };
        typed.replace_with(|old| Typed { chosen, is_entered, ..old.clone() });
        render.force_update();
        event.prevent_default();
    };
    let rows = entries.iter().enumerate().map(|(index, entry)| {
        html! {
            <li id={format!("command-{index}")} role="option" aria-selected={truth(index == chosen)} onclick={run(entry).reform(|_| ())}>
                { text("span", "", &entry.title) }{ (!entry.key.is_empty()).then(|| text("kbd", "", entry.key)) }
            </li>
        }
    });
    html! {
        <>
            <input type="text" autofocus=true role="combobox" aria-label="Search" aria-expanded="true" aria-controls="commands"
                aria-activedescendant={(!entries.is_empty()).then(|| format!("command-{chosen}"))} autocomplete="off"
                placeholder="A command, function, register, instruction, block or step" {oninput} {onkeydown} />
            <ul id="commands" class="commands" role="listbox" aria-label="Results" tabindex="0">{ for rows }</ul>
            // Always there: with one sibling more or less, the field would be made anew.
            <p class="muted" hidden={!(entries.is_empty() && is_known)}>{ "Nothing has all of these words." }</p>
        </>
    }
}

fn entries(screen: &Screen, words: &str) -> Vec<Entry> {
    let (query, given) = (Query::new(words), &screen.model.document.setup.flags);
    let step = words.trim().parse().ok().map(|step| (format!("Go to step {step}"), Action::GoTo(step)));
    let is_there = |pane| screen.model.is_in_lesson() || !matches!(pane, Pane::Lesson | Pane::LessonText);
    let panes = PANES
        .iter()
        .filter(|kind| is_there(kind.pane))
        .map(|kind| (format!("{SHOW_PANE}{}", kind.title), Action::ShowPane(kind.pane)));
    let bugs = Bug::ALL.map(|bug| {
        let is_on = flags::has_bug(given, bug);
        let title = format!("Switch {} bug: {}", if is_on { "off" } else { "on" }, bug.name());
        (title, Action::SetFlags(flags::with_bug(given, bug, !is_on)))
    });
    let is_hit = |(title, _): &(String, Action)| query.matches(title);
    let functions = screen.model.run.iter().flat_map(|run| &run.reading.functions);
    let functions = functions.map(|name| (format!("Function: {name}"), Action::SetFunction(name.clone())));
    let actions = step.into_iter().chain(panes).chain(bugs).filter(is_hit);
    let actions = actions.chain(functions.filter(is_hit).take(MOST_OF_A_KIND));
    let commands = commands::all().filter(|command| query.matches(command.title)).map(|command| Entry {
        title: command.title.to_owned(),
        key: command.key_label(),
        run: screen.call(|screen, ()| (command.run)(screen)),
    });
    let actions = actions.map(|(title, action)| Entry { title, key: "", run: screen.on(action) });
    let mut entries: Vec<Entry> = commands.chain(actions).collect();
    let named_pane = format!("{SHOW_PANE}{}", words.trim());
    if let Some(at) = entries.iter().position(|entry| entry.title.eq_ignore_ascii_case(&named_pane)) {
        entries[..=at].rotate_right(1);
    }
    entries
}

fn found(screen: &Screen, Hit { text, place }: &Hit) -> Entry {
    let (kind, action) = match *place {
        Place::Step(step) => (format!("Step {}", number(step)), Action::GoTo(step)),
        Place::Code(entity) => {
            let kind = match entity {
                Entity::Reg(_) => "Register",
                Entity::Inst(_) | Entity::IrInst(_) => "Instruction",
                Entity::Block(_) | Entity::IrBlock(_) => "Block",
            };
            (kind.to_owned(), Action::Select(Selection::from(entity)))
        }
    };
    Entry { title: format!("{kind}: {}", screen.inst(text)), key: "", run: screen.on(action) }
}
