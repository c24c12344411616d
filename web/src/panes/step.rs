//! The current step: what was decided, why, and what can be done about the selection.

use lanescope_core::explain::{Line, Mark, Part, Tone};
use lanescope_core::view::Selection;
use lanescope_protocol::{Keep, Offer, Selected, Side, Step};
use yew::prelude::*;

use super::input;
use crate::commands;
use crate::screen::Screen;
use crate::widgets::{
    Icon, button, count, element, icon_button, number, outcome, prose, scroller, text, toggle, verdict,
};
use lanescope_model::{Action, Dialog, flags};

/// A verdict on each of a thousand values is for whoever opens that part.
const LINES_WHEN_CLOSED: usize = 12;
const LINES_WHEN_OPEN: usize = 400;

pub fn draw(screen: &Screen) -> Html {
    let content = match &screen.model.run {
        Some(run) if screen.model.document.step + screen.model.step_of(Side::Second) == 0 => {
            input::draw(screen, run)
        }
        _ => decisions(screen),
    };
    let spoken = screen.step(Side::First).map(|step| {
        format!("Step {}. {}", screen.model.document.step, screen.sentence(&step.explanation.headline))
    });
    html! {
        <>
            { scroller("Explanation", [content]) }
            if screen.model.document.look.practises { <super::practice::Practice screen={screen.clone()} /> }
            { screen.selected().map(|selected| selection(screen, selected)) }
            <p class="unseen" aria-live="polite">{ spoken.map(|words| words.replace('`', "")) }</p>
        </>
    }
}

/// In a comparison both headlines come first, so that both are in view.
fn decisions(screen: &Screen) -> Html {
    let sides = screen.model.sides();
    let (mut heads, mut rest) = (Vec::new(), Vec::new());
    for &side in sides.iter() {
        let Some((head, reasons)) = decision(screen, side) else { continue };
        if sides.len() == 1 {
            return element("div", "decision", [head].into_iter().chain(reasons));
        }
        heads.push(element("div", "decision", [head]));
        let title = element("p", "facts", [letter(side), text("span", "muted", "Reasons")]);
        rest.extend(reasons.map(|reasons| element("div", "decision", [title, reasons])));
    }
    heads.into_iter().chain(rest).collect()
}

fn letter(side: Side) -> Html {
    text("span", "side", ["A", "B"][side as usize])
}

/// What was decided, and the reasons if the run is at a step.
fn decision(screen: &Screen, side: Side) -> Option<(Html, Option<Html>)> {
    let model = &screen.model;
    let (track, step) = (model.track(side)?, screen.step(side)?);
    let letter = (model.sides().len() > 1).then(|| letter(side));
    let Some(stage) = track.stage_at(model.step_of(side)) else {
        let words = match model.step_of(side) {
            0 => "This run is at its input.".to_owned(),
            _ => format!("This run ended at step {}.", number(track.last_step)),
        };
        let ended = text("span", "muted", words);
        return Some((element("p", "facts", letter.into_iter().chain([ended])), None));
    };
    let facts = [
        letter,
        step.outcome.as_ref().map(outcome),
        Some(text("span", "", &stage.title)),
        Some(verdict(stage.verdict)),
    ];
    let parts =
        step.explanation.parts.iter().enumerate().map(|(index, content)| part(screen, side, index, content));
    let mut body = [
        element("ol", "parts", parts),
        if side == Side::First { actions(screen, step) } else { Html::default() },
    ];
    // The way back from a split must be in view.
    if step.offers.iter().any(|offer| offer.option == "split") {
        body.reverse();
    }
    let head = [
        element("p", "facts", facts.into_iter().flatten()),
        element("p", "headline", [prose(&screen.sentence(&step.explanation.headline))]),
    ];
    let totals = (!model.hides_answers())
        .then(|| element("p", "totals", [text("strong", "", "Whole pass: "), stage.summary.as_str().into()]));
    let reasons =
        [super::checks::on_step(screen, side), body.into_iter().collect(), totals.unwrap_or_default()];
    Some((head.into_iter().collect(), Some(reasons.into_iter().collect())))
}

fn part(screen: &Screen, side: Side, index: usize, part: &Part) -> Html {
    let is_open = screen.model.document.look.part == Some(index);
    let open = screen.on(Action::OpenPart((!is_open).then_some(index)));
    let shown = if is_open { LINES_WHEN_OPEN } else { LINES_WHEN_CLOSED };
    // In a comparison, a closed part keeps only the lines that the other run does not have.
    let other = screen.step([Side::Second, Side::First][side as usize]).map(|step| &step.explanation.parts);
    let other =
        other.map(|parts| parts.iter().find(|it| it.title == part.title).map_or(&[][..], |it| &it.lines));
    let differs = |line: &Line| {
        other.is_some_and(|lines| !lines.iter().take(LINES_WHEN_OPEN).any(|it| it.text == line.text))
    };
    let listed = || part.lines.iter().filter(|line| is_open || other.is_none() || differs(line));
    let more = listed().count().checked_sub(shown).filter(|&more| more > 0);
    let more = more.map(|more| text("li", "muted", format!("and {}", count(more, "more line"))));
    let lines = listed().take(shown).map(|content| line(screen, side, content, differs(content))).chain(more);
    let title = toggle("part-title", prose(&part.title), is_open, open);
    element("li", if is_open { "part open" } else { "part" }, [title, element("ul", "lines", lines)])
}

fn line(screen: &Screen, side: Side, line: &Line, differs: bool) -> Html {
    let class = match line.tone {
        Tone::Plain => "",
        Tone::Good => "good",
        Tone::Bad => "bad",
    };
    let words = prose(&screen.sentence(&line.text));
    let points = line.mark != Mark::default() && side == Side::First;
    let content =
        if points { button("plain", words, screen.on(Action::Select((&line.mark).into()))) } else { words };
    html! { <li class={classes!(class, differs.then_some("differs"))}>{ content }</li> }
}

pub fn actions(screen: &Screen, step: &Step) -> Html {
    let reduce = step.refused_copy.map(|copy| {
        let dialog = Dialog::Reduce(Keep::Refusal(copy));
        button("", "Reduce to this refusal".into(), screen.on(Action::SetDialog(Some(dialog))))
    });
    element("div", "actions", step.offers.iter().map(|choice| offer(screen, choice)).chain(reduce))
}

fn offer(screen: &Screen, offer: &Offer) -> Html {
    let flags = flags::with(&screen.model.document.setup.flags, &offer.option, &offer.value);
    let action = match offer.step {
        Some(step) => Action::Overrule(flags, step),
        None => Action::SetFlags(flags),
    };
    button("", prose(&offer.label), screen.on(action))
}

fn selection(screen: &Screen, selected: &Selected) -> Html {
    let clear = icon_button(
        Icon::CLOSE,
        "Clear the selection".to_owned(),
        true,
        screen.on(Action::Select(Selection::default())),
    );
    let now = screen.model.document.step;
    let is_told = |step: usize| step < now || step > now && !screen.model.hides_answers();
    let why = selected.why.as_ref().filter(|(step, _)| is_told(*step)).map(|(step, outcome)| {
        commands::WHY.button(screen, "primary", &format!("Why? Step {}: {}", number(*step), outcome.name))
    });
    let touching = [
        commands::PREVIOUS_TOUCHING.icon(screen, Icon::PREVIOUS, true),
        commands::NEXT_TOUCHING.icon(screen, Icon::NEXT, true),
        commands::ONLY_TOUCHING.button(screen, "", "Its steps"),
    ];
    let buttons =
        why.into_iter().chain(touching).chain(selected.offers.iter().map(|choice| offer(screen, choice)));
    let label = screen.inst(&selected.label);
    let name = element("div", "name", [html! { <code title={label.clone()}>{ label }</code> }, clear]);
    let location = selected.location.as_ref().map(|location| text("p", "muted location", location));
    element("div", "selection", [name, location.unwrap_or_default(), element("div", "actions", buttons)])
}
