//! What the user can ask for by name. Buttons, keys, the palette and the list of keys all use these.

use lanescope_core::timeline::{Direction, Filter, Touching};
use lanescope_core::view::Selection;
use lanescope_protocol::{Among, Describe, Frame, Inspect, Layout, Opening, Pane, Scope, Side, Why};
use wasm_bindgen::JsCast;

use crate::browser;
use crate::screen::Screen;
use lanescope_model::{Action, Dialog, InEditor, Notice, Source};

pub struct Command {
    pub title: &'static str,
    /// As `KeyboardEvent.key` spells it; empty for none.
    pub key: &'static str,
    pub run: fn(&Screen),
}

macro_rules! commands {
    ($($name:ident $key:literal $title:literal => $run:expr;)*) => {
        $(pub static $name: Command = Command { title: $title, key: $key, run: $run };)*

        pub fn all() -> impl Iterator<Item = &'static Command> {
            [$(&$name),*].into_iter()
        }
    };
}

commands! {
    NEXT "ArrowRight" "Next step" => |screen| step(screen, Direction::Forwards);
    PREVIOUS "ArrowLeft" "Previous step" => |screen| step(screen, Direction::Backwards);
    FIRST "Home" "First step: the input" => |screen| screen.act(Action::GoTo(0));
    LAST "End" "Last step" => |screen| screen.act(Action::GoTo(usize::MAX));
    PLAY "p" "Play or pause" => play;
    NEXT_PART "]" "Step into the decision: its next part" => |screen| open_part(screen, Direction::Forwards);
    PREVIOUS_PART "[" "Previous part of the decision" => |screen| open_part(screen, Direction::Backwards);
    SKIP "c" "Skip steps that change nothing" => skip_unchanged;
    DEBUG_INFO "i" "Show or fold debug instructions, locations and memory operands" => |screen| screen.act(Action::ShowDebug(!screen.model.document.look.shows_debug));
    NEXT_PASS "}" "Next pass that changes the code" => |screen| pass(screen, Direction::Forwards);
    PREVIOUS_PASS "{" "Previous pass that changes the code" => |screen| pass(screen, Direction::Backwards);
    NEXT_TOUCHING "n" "Next step that touches the selection" => |screen| touching(screen, Direction::Forwards);
    PREVIOUS_TOUCHING "N" "Previous step that touches the selection" => |screen| touching(screen, Direction::Backwards);
    ONLY_TOUCHING "t" "Only the steps that touch the selection, or all again" => only_touching;
    WHY "w" "Why? Go to the decision on the selection" => |screen| why(screen, screen.model.document.look.selection);
    FIRST_BAD "b" "First step that fails a check" => first_bad;
    FIRST_DIFFERENCE "d" "First step where the compared runs differ" => first_difference;
    BACK_OUT "Escape" "Leave the part, the selection, or a maximised pane" => back_out;
    NEXT_PICTURE "v" "Put the keyboard in a picture, then in the next" => |_| browser::focus_next(".picture-scroller");
    REPAIRS "" "Show what was repaired in the input" => show_repairs;
    OPEN "o" "Open a file" => |_| pick_file("input[type=file]");
    PASTE "" "Paste your own input" => |screen| screen.act(Action::InEditor(InEditor::SelectAll));
    SEARCH "/" "Search the source" => |screen| screen.act(Action::InEditor(InEditor::Find));
    SHARE "s" "Share a link" => |screen| screen.act(Action::SetDialog(Some(Dialog::Share)));
    EXPORT "e" "Export a test, the code or a bug report" => |screen| screen.act(Action::SetDialog(Some(Dialog::Export)));
    COMPARE "" "Compare with a second run, or stop comparing" => |screen| screen.act(screen.model.comparison());
    COMPARE_FILE "" "Compare with another log or file" => |_| pick_file(".second-input[type=file]");
    SWAP "" "Swap runs A and B" => |screen| screen.act(Action::SwapSides);
    PRACTISE "" "Practice: predict each step, or stop" => |screen| screen.act(Action::Practise(!screen.model.document.look.practises));
    COMPARE_LLC "" "Compare with the output of llc" => compare_with_llc;
    LEARN "" "Lessons, historic bugs and recent work" => |screen| screen.act(Action::ShowPane(Pane::Guide));
    NEXT_PAGE ">" "Next page of the lesson" => |screen| screen.act(Action::TurnPage(screen.model.page_number() + 1));
    PREVIOUS_PAGE "<" "Previous page of the lesson" => |screen| screen.act(Action::TurnPage(screen.model.page_number().saturating_sub(1)));
    WRITE_LESSON "" "Write a lesson of your own" => |screen| screen.act(Action::Fetch(Source::Starter));
    GLOSSARY "" "Glossary" => |screen| screen.act(Action::SetDialog(Some(Dialog::Glossary)));
    EXAMPLE "" "Open the example" => |screen| screen.act(Action::OpenExample);
    TEXTBOOK "" "Open a textbook program, to colour its graph" => open_textbook;
    CANCEL "" "Cancel the run" => |screen| screen.act(Action::Cancel);
    RUN_AGAIN "" "Run again" => |screen| screen.act(Action::RunAgain);
    RESET_PANES "" "Reset the panes" => |screen| screen.act(Action::SetLayout(Layout::default()));
    THEME "" "Switch between light and dark" => |_| browser::switch_theme();
    PALETTE "Ctrl+K" "Search for a command, function, register, instruction, block or step" => |screen| screen.act(Action::SetDialog(Some(Dialog::Palette)));
    KEYS "?" "Keys" => |screen| screen.act(Action::SetDialog(Some(Dialog::Keys)));
}

impl Command {
    pub fn key_label(&self) -> &'static str {
        match self.key {
            "ArrowRight" => "→",
            "ArrowLeft" => "←",
            "Escape" => "Esc",
            "N" => "Shift+N",
            key => key,
        }
    }
}

fn say(screen: &Screen, text: &str) {
    screen.tell(Notice::Passing(text.to_owned()));
}

fn step(screen: &Screen, direction: Direction) {
    let filter = &screen.model.document.look.filter;
    if *filter == Filter::default() {
        screen.act(Action::Move(if direction == Direction::Forwards { 1 } else { -1 }));
    } else {
        screen.act(Action::Find(direction, Among::Passing(filter.clone())));
    }
}

/// Goes to the pass's last step, which in a log is its dump.
fn pass(screen: &Screen, direction: Direction) {
    let Some(track) = screen.model.track(Side::First) else { return };
    let (step, is_log) = (screen.model.document.step, track.is_log());
    let stages = track.stages.iter().filter(|stage| stage.changes_code && stage.is_dump == is_log);
    let mut ends = stages.map(|stage| stage.first_step + stage.steps - 1);
    let found = match direction {
        Direction::Forwards => ends.find(|&end| end > step),
        Direction::Backwards => ends.rfind(|&end| end < step),
    };
    match found {
        Some(step) => screen.act(Action::GoTo(step)),
        None => say(screen, "No further pass changes the code."),
    }
}

fn play(screen: &Screen) {
    let starts = !screen.model.is_playing && screen.model.last_step() > 0;
    if starts && screen.model.document.step == screen.model.last_step() {
        screen.act(Action::GoTo(0));
    }
    screen.act(Action::Play(starts));
}

fn open_part(screen: &Screen, direction: Direction) {
    let count = screen.step(Side::First).map_or(0, |step| step.explanation.parts.len());
    let part = match (direction, screen.model.document.look.part) {
        (Direction::Forwards, open) => Some(open.map_or(0, |part| part + 1)),
        (Direction::Backwards, open) => open.unwrap_or(count).checked_sub(1),
    };
    screen.act(Action::OpenPart(part.filter(|&part| part < count)));
}

fn skip_unchanged(screen: &Screen) {
    let filter = &screen.model.document.look.filter;
    screen.act(Action::SetFilter(Filter { changes_code: !filter.changes_code, ..filter.clone() }));
}

const NOTHING_SELECTED: &str = "Select a register, instruction or block first.";

fn touching(screen: &Screen, direction: Direction) {
    match screen.model.document.look.selection {
        Selection { reg: None, inst: None, block: None, .. } => say(screen, NOTHING_SELECTED),
        selection => screen.act(Action::Find(direction, Among::Touching(selection))),
    }
}

fn only_touching(screen: &Screen) {
    let filter = &screen.model.document.look.filter;
    let selected = screen.selected().and_then(|selected| selected.touching.clone());
    if selected.is_none() && filter.touching.is_none() {
        return say(screen, NOTHING_SELECTED);
    }
    let entity = |touching: &Option<Touching>| touching.as_ref().map(|touching| touching.entity);
    let touching = if entity(&selected) == entity(&filter.touching) { None } else { selected };
    screen.act(Action::SetFilter(Filter { touching, ..filter.clone() }));
    screen.act(Action::ShowPane(Pane::Log));
}

fn show_repairs(screen: &Screen) {
    screen.act(Action::GoTo(0));
    screen.act(Action::ShowPane(Pane::Step));
    screen.spawn(async |screen| {
        browser::next_frame().await;
        // The pane scrolls to its top when it hears of the step, and answers come in order.
        if let Some(frame) = screen.model.frame(Side::First) {
            screen.engine.ask(Describe(Frame { step: 0, ..frame })).await.ok();
        }
        browser::next_frame().await;
        browser::reveal(".repairs");
    });
}

pub fn why(screen: &Screen, selection: Selection) {
    let has_subject = selection.inst.is_some() || selection.reg.is_some();
    let Some(frame) = screen.model.frame(Side::First).filter(|_| has_subject) else {
        return say(screen, "Select an instruction or a register first.");
    };
    screen.spawn(async move |screen| match screen.engine.ask(Why(Inspect { frame, selection })).await {
        Ok(Some(step)) => screen.act(Action::GoTo(step)),
        Ok(None) => say(&screen, "No step decided anything about the selection."),
        Err(_) => {}
    });
}

fn first_bad(screen: &Screen) {
    match screen.model.first_bad() {
        Some((side, found)) => screen.act(Action::ShowFinding(side, found.clone())),
        None => say(screen, "No check has failed."),
    }
}

fn first_difference(screen: &Screen) {
    match screen.model.run.as_ref().and_then(|run| run.first_difference) {
        Some(step) => screen.act(screen.model.parting_steps().map_or(Action::GoTo(step), Action::GoToBoth)),
        None if screen.model.document.setup.compare.is_some() => say(screen, "The two runs do not differ."),
        None => say(screen, "Start a comparison first."),
    }
}

fn back_out(screen: &Screen) {
    let look = &screen.model.document.look;
    screen.act(match () {
        _ if look.part.is_some() => Action::OpenPart(None),
        _ if look.selection != Selection::default() => Action::Select(Selection::default()),
        _ if look.layout.maximised.is_some() => {
            Action::SetLayout(Layout { maximised: None, ..look.layout.clone() })
        }
        _ => Action::Play(false),
    });
}

fn pick_file(selector: &str) {
    if let Ok(Some(input)) = browser::root().query_selector(selector) {
        input.unchecked_into::<web_sys::HtmlElement>().click();
    }
}

fn open_textbook(screen: &Screen) {
    let mut opening = Opening::of(include_str!("../../static/textbook.txt").into());
    // Not a `RUN:` line, which would go when a student types over the program.
    opening.setup.flags = "-run-pass=iterated-coalescing -k=3".to_owned();
    screen.act(Action::Open("Textbook", opening.into()));
}

fn compare_with_llc(screen: &Screen) {
    screen.act(Action::SetScope(Scope::Llc));
    screen.act(Action::ShowPane(Pane::Changes));
}
