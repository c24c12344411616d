//! Two runs as a whole: where they part, what that comes to, and how their passes and functions line up.

use std::cell::Cell;
use std::rc::Rc;

use lanescope_core::compile::{Comparison, PassPair, Total};
use lanescope_model::{Action, Model};
use lanescope_protocol::{CompareFunction, Parting, Scope, Side, Sides};
use yew::prelude::*;

use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, count, element, number, prose, scroller, text, toggle};

/// A log of a whole program has thousands. `lanescope diff` lists them all.
const MOST_FUNCTIONS: usize = 300;

pub fn draw(screen: &Screen) -> Html {
    let model = &screen.model;
    let own = match model.line_up() {
        Some(comparison) => vec![
            element("p", "headline", [prose(&comparison.headline())]),
            totals(&comparison.totals),
            passes(screen, comparison),
        ],
        None if model.both_sides().is_some() && model.sides().len() < 2 => {
            vec![text("p", "warn", "B lacks this function.")]
        }
        None => Vec::new(),
    };
    // What it has found holds until an input or a flag changes.
    let functions = html! { <Functions key={&*model.document.label.id} screen={screen.clone()} /> };
    scroller("Comparison", [element("div", "compare", own), [functions].into_iter().collect()])
}

fn totals(totals: &[Total]) -> Html {
    let row = |Total { name, values: [a, b], .. }: &Total| {
        let change = if a == b { String::new() } else { format!("{:+}", *b as i64 - *a as i64) };
        let cells = [number(*a as usize), number(*b as usize), change].map(|cell| text("td", "", cell));
        element("tr", "", [text("th", "", name)].into_iter().chain(cells))
    };
    let head = element("tr", "", ["Total", "A", "B", "Change"].map(|title| text("th", "", title)));
    element("table", "side-totals", [element("tbody", "", [head].into_iter().chain(totals.iter().map(row)))])
}

fn passes(screen: &Screen, comparison: &Comparison) -> Html {
    let steps = [Side::First, Side::Second].map(|side| screen.model.step_of(side));
    let row = |pass: &PassPair| {
        let name = match &pass.names {
            [Some(a), Some(b)] if a != b => format!("{a} / {b}"),
            [Some(name), None] => format!("{name} (only A)"),
            [None, Some(name)] => format!("{name} (only B)"),
            [name, _] => name.clone().unwrap_or_default(),
        };
        let sign = if pass.differs { text("span", "bad", "≠ ") } else { text("span", "muted", "= ") };
        let target = pass.steps;
        let go = screen.call(move |screen, _| {
            screen.act(Action::GoToBoth(target));
            screen.act(Action::SetScope(Scope::Sides));
        });
        element("li", "", [toggle("plain", [sign, name.into()].into_iter().collect(), steps == target, go)])
    };
    let acts = |pass: &&PassPair| pass.changes_code.contains(&true);
    let list = |passes: &[PassPair]| element("ul", "lines", passes.iter().filter(acts).map(row));
    // Folded, so that the pass where they part is in view.
    let (earlier, rest) = comparison.passes.split_at(comparison.first.unwrap_or(0));
    let before = earlier.iter().filter(acts).count();
    let summary = text("summary", "muted", format!("{} before they part", number(before)));
    let folded = (before > 0).then(|| element("details", "", [summary, list(earlier)]));
    [text("h3", "", "Passes that change the code"), folded.unwrap_or_default(), list(rest)]
        .into_iter()
        .collect()
}

#[component]
fn Functions(ScreenProps { screen }: &ScreenProps) -> Html {
    let (partings, is_asked) = (use_mut_ref(Vec::<Option<Parting>>::new), use_state(|| false));
    let (model, update) = (&screen.model, use_force_update());
    let all = model.both_sides().map_or(&[][..], |Sides { functions, .. }| functions);
    let listed = &all[..all.len().min(MOST_FUNCTIONS)];
    let (engine, known, total) = (screen.engine.clone(), partings.clone(), listed.len());
    use_effect_with((*is_asked, model.run.as_ref().map(|run| run.id)), move |&(is_asked, run)| {
        let is_wanted = Rc::new(Cell::new(is_asked));
        let goes_on = is_wanted.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let first = known.borrow().len();
            for position in (first..total).take_while(|_| goes_on.get()) {
                let answer = engine.ask(CompareFunction { run: run.unwrap_or(0), position }).await;
                if let Some(answer) = answer.ok().filter(|_| goes_on.get()) {
                    known.borrow_mut().push(answer);
                    update.force_update();
                } else {
                    return;
                }
            }
        });
        move || is_wanted.set(false)
    });
    if all.len() < 2 {
        return Html::default();
    }
    let partings = partings.borrow();
    let row = |(position, names): (usize, &[Option<String>; 2])| {
        let parting = partings.get(position).and_then(Option::as_ref);
        function(screen, model, names, parting)
    };
    let differing = partings.iter().flatten().filter(|parting| parting.differs).count();
    let progress = match *is_asked {
        false => button("", "Compare them all".into(), Callback::from(move |_| is_asked.set(true))),
        true => text(
            "p",
            "muted",
            format!("Of {} compared, {} differ.", number(partings.len()), number(differing)),
        ),
    };
    let more = (all.len() > listed.len())
        .then(|| text("li", "muted", format!("and {}", count(all.len() - listed.len(), "other"))));
    let rows = element("ul", "lines", listed.iter().enumerate().map(row).chain(more));
    element("div", "compare", [text("h3", "", "Functions"), progress, rows])
}

fn function(screen: &Screen, model: &Model, names: &[Option<String>; 2], parting: Option<&Parting>) -> Html {
    let [Some(name), partner] = names else {
        return text("li", "muted", format!("{} (only B)", names[1].as_deref().unwrap_or_default()));
    };
    let label = if partner.is_some() { name.clone() } else { format!("{name} (only A)") };
    let open = toggle(
        "plain",
        label.into(),
        model.function_name() == Some(name),
        screen.on(Action::SetFunction(name.clone())),
    );
    let words = parting
        .map(|parting| element("p", if parting.differs { "warn" } else { "muted" }, [prose(&parting.words)]));
    element("li", "", [open, words.unwrap_or_default()])
}
