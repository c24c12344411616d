//! What the user can ask for by name. Buttons, keys, the palette and the list of keys all use these.

use gloo::timers::future::TimeoutFuture;
use lanescope_core::mir::Inst;
use lanescope_core::timeline::{Direction, Filter};
use lanescope_core::view::Selection;
use lanescope_web::{Find, Layout, Pane, Scope, Side, Why};
use wasm_bindgen::JsCast;

use crate::app::App;
use crate::glue::Editor;
use crate::model::{Action, Dialog, Notice, flags};
use crate::{browser, opening};

pub struct Command {
    pub title: &'static str,
    /// As `KeyboardEvent.key` spells it; empty for none.
    pub key: &'static str,
    pub run: fn(&App),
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
    NEXT "ArrowRight" "Next step" => |app| step(app, Direction::Forwards);
    PREVIOUS "ArrowLeft" "Previous step" => |app| step(app, Direction::Backwards);
    FIRST "Home" "First step: the input" => |app| app.act(Action::GoTo(0));
    LAST "End" "Last step" => |app| app.act(Action::GoTo(usize::MAX));
    PLAY "p" "Play or pause" => play;
    NEXT_PART "]" "Step into the decision: its next part" => |app| open_part(app, Direction::Forwards);
    PREVIOUS_PART "[" "Previous part of the decision" => |app| open_part(app, Direction::Backwards);
    SKIP "c" "Skip steps that change nothing" => skip_unchanged;
    NEXT_TOUCHING "n" "Next step that touches the selection" => |app| touching(app, Direction::Forwards);
    PREVIOUS_TOUCHING "N" "Previous step that touches the selection" => |app| touching(app, Direction::Backwards);
    WHY "w" "Why? Go to the decision on the selected instruction" => |app| why(app, app.model.look.selection.inst);
    FIRST_BAD "b" "First step that fails a check" => first_bad;
    FIRST_DIFFERENCE "d" "First step where the compared runs differ" => first_difference;
    BACK_OUT "Escape" "Leave the part, the selection, or a maximised pane" => back_out;
    OPEN "o" "Open a file" => |_| pick_file();
    PASTE "" "Paste your own input" => |app| in_editor(app, Editor::select_all);
    SEARCH "/" "Search the source" => |app| in_editor(app, Editor::find);
    SHARE "s" "Share a link" => |app| app.act(Action::SetDialog(Some(Dialog::Share)));
    EXPORT "e" "Export a test, the code or a bug report" => |app| app.act(Action::SetDialog(Some(Dialog::Export)));
    COMPARE "" "Compare with a second run, or stop comparing" => compare;
    COMPARE_LLC "" "Compare with the output of llc" => compare_with_llc;
    LEARN "" "Lessons, historic bugs and recent work" => |app| app.act(Action::ShowPane(Pane::Guide));
    EXAMPLE "" "Open the example" => opening::example;
    CANCEL "" "Cancel the run" => |app| app.runner.cancel();
    RUN_AGAIN "" "Run again" => |app| app.act(Action::RunAgain);
    RESET_PANES "" "Reset the panes" => |app| app.act(Action::SetLayout(Layout::default()));
    THEME "" "Switch between light and dark" => |_| browser::switch_theme();
    PALETTE "Ctrl+K" "Command palette" => |app| app.act(Action::SetDialog(Some(Dialog::Palette)));
    KEYS "?" "Keys" => |app| app.act(Action::SetDialog(Some(Dialog::Keys)));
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

fn say(app: &App, text: &str) {
    app.tell(Notice::Passing(text.to_owned()));
}

fn step(app: &App, direction: Direction) {
    let filter = &app.model.look.filter;
    if *filter == Filter::default() {
        app.act(Action::Move(if direction == Direction::Forwards { 1 } else { -1 }));
    } else {
        find(app, direction, filter.clone(), "No further step passes the filter.");
    }
}

fn find(app: &App, direction: Direction, filter: Filter, otherwise: &'static str) {
    let Some(frame) = app.model.frame(Side::First) else { return };
    app.spawn(async move |app| match app.runner.engine().ask(Find { frame, direction, filter }).await {
        Ok(Some(step)) => app.act(Action::GoTo(step)),
        Ok(None) => {
            app.act(Action::Play(false));
            say(&app, otherwise);
        }
        Err(_) => {}
    });
}

fn play(app: &App) {
    let starts = !app.model.is_playing && app.model.last_step() > 0;
    if starts && app.model.step == app.model.last_step() {
        app.act(Action::GoTo(0));
    }
    app.act(Action::Play(starts));
}

fn open_part(app: &App, direction: Direction) {
    let count = app.step(Side::First).map_or(0, |step| step.explanation.parts.len());
    let part = match (direction, app.model.look.part) {
        (Direction::Forwards, open) => Some(open.map_or(0, |part| part + 1)),
        (Direction::Backwards, open) => open.unwrap_or(count).checked_sub(1),
    };
    app.act(Action::OpenPart(part.filter(|&part| part < count)));
}

fn skip_unchanged(app: &App) {
    let filter = &app.model.look.filter;
    app.act(Action::SetFilter(Filter { changes_code: !filter.changes_code, ..filter.clone() }));
}

fn touching(app: &App, direction: Direction) {
    let filter = match app.model.look.selection {
        Selection { reg: reg @ Some(_), .. } => Filter { reg, ..Filter::default() },
        Selection { inst: inst @ Some(_), .. } => Filter { inst, ..Filter::default() },
        Selection { block: block @ Some(_), .. } => Filter { block, ..Filter::default() },
        _ => return say(app, "Select a register, instruction or block first."),
    };
    find(app, direction, filter, "No further step touches the selection.");
}

pub fn why(app: &App, inst: Option<Inst>) {
    let Some((frame, inst)) = app.model.frame(Side::First).zip(inst) else {
        return say(app, "Select an instruction first.");
    };
    app.spawn(async move |app| match app.runner.engine().ask(Why { frame, inst }).await {
        Ok(Some(step)) => app.act(Action::GoTo(step)),
        Ok(None) => say(&app, "No step decided anything about this instruction."),
        Err(_) => {}
    });
}

fn first_bad(app: &App) {
    match app.model.first_bad() {
        Some(found) => crate::panes::show_finding(app, found),
        None => say(app, "No check has failed."),
    }
}

fn first_difference(app: &App) {
    match app.model.run.as_ref().and_then(|run| run.first_difference) {
        Some(step) => app.act(Action::GoTo(step)),
        None if app.model.setup.compare.is_some() => say(app, "The two runs do not differ."),
        None => say(app, "Start a comparison first."),
    }
}

fn back_out(app: &App) {
    let look = &app.model.look;
    app.act(match () {
        _ if look.part.is_some() => Action::OpenPart(None),
        _ if look.selection != Selection::default() => Action::Select(Selection::default()),
        _ if look.layout.maximised.is_some() => {
            Action::SetLayout(Layout { maximised: None, ..look.layout.clone() })
        }
        _ => Action::Play(false),
    });
}

fn pick_file() {
    if let Ok(Some(input)) = browser::root().query_selector("input[type=file]") {
        input.unchecked_into::<web_sys::HtmlElement>().click();
    }
}

/// A folded editor takes no focus, so this waits for its pane to open.
pub fn in_editor(app: &App, work: impl FnOnce(&Editor) + 'static) {
    app.act(Action::ShowPane(Pane::Source));
    app.spawn(async move |app| {
        TimeoutFuture::new(0).await;
        app.editor.get().map(work);
    });
}

/// With a bug switch on, the second run is the fix. Otherwise it keeps today's flags while the first's change.
fn compare(app: &App) {
    let given = &app.model.setup.flags;
    let has_bugs = app.model.track(Side::First).is_some_and(|track| !track.bugs.is_empty());
    app.act(match app.model.setup.compare {
        Some(_) => Action::SetCompare(None),
        None if has_bugs => Action::Contrast(given.clone(), flags::without_bugs(given)),
        None => Action::SetCompare(Some(given.clone())),
    });
}

fn compare_with_llc(app: &App) {
    app.act(Action::SetScope(Scope::Llc));
    app.act(Action::ShowPane(Pane::Changes));
}
