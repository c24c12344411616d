//! Gives each picture its props, and any pane its export. In a comparison, a pane holds both sides.

use gloo::utils::document;
use lanescope_web::{Frame, Pane, Side};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::app::App;
use crate::commands;
use crate::model::layout::PANES;
use crate::model::{Action, Notice};
use crate::pane::PaneProps;
use crate::picture::{self, Format};
use crate::widgets::{element, text};

pub fn draw(app: &App, pane: Pane) -> Html {
    element(
        "div",
        "sides",
        [Side::First, Side::Second].into_iter().filter_map(|side| one_side(app, pane, side)),
    )
}

fn one_side(app: &App, pane: Pane, side: Side) -> Option<Html> {
    let model = &app.model;
    // A pasted DAG has a picture, but no steps.
    let without_steps = Frame { run: model.run.as_ref()?.id, ..Frame::default() };
    let props = PaneProps {
        engine: app.runner.engine(),
        frame: model.frame(side).or((side == Side::First).then_some(without_steps))?,
        part: model.look.part,
        selection: model.look.selection,
        on_select: app.with(Action::Select),
        on_why: app.call(|app, inst| commands::why(app, Some(inst))),
        saved: app.saved.clone(),
    };
    let letter = (model.sides().len() > 1).then(|| text("span", "side", ["A", "B"][side as usize]));
    let drawn = picture::pane(pane.picture()?, props);
    Some(
        html! { <div key={format!("{} {}", model.counts.pictures, side as usize)}>{ drawn }{ letter }</div> },
    )
}

pub fn export_buttons(app: &App, pane: Pane) -> Html {
    if matches!(pane, Pane::Guide | Pane::Options) {
        return Html::default();
    }
    let button = |(name, format): (&str, Format)| {
        let label = format!("Save {} as {name}", PANES[pane as usize].title);
        let onclick = app.call(move |app, _| export(app, pane, format));
        html! { <button type="button" class="quiet" title={label.clone()} aria-label={label} {onclick}>{ name }</button> }
    };
    [("SVG", Format::Svg), ("PNG", Format::Png)].map(button).into_iter().collect()
}

fn export(app: &App, pane: Pane, format: Format) {
    let view = PANES[pane as usize].name;
    let name = format!("{}-{view}", app.model.file_stem());
    let Some(section) = document().get_element_by_id(&format!("pane-{view}")) else { return };
    if pane.picture().is_some() {
        return picture::export(&section, &name, format);
    }
    let Some(svg) = text_as_svg(&section) else { return };
    let name = format!("{name}.{}", if format == Format::Svg { "svg" } else { "png" });
    app.spawn(async move |app| {
        if picture::save(&svg, &name).await.is_err() {
            app.tell(Notice::Passing("The picture could not be saved.".to_owned()));
        }
    });
}

/// The lines that the pane holds, which in a long one are those near the screen.
fn text_as_svg(pane: &Element) -> Option<String> {
    const MOST_COLUMNS: usize = 120;
    let holder = pane.query_selector(".cm-content, .scroller").ok()??;
    let rows = holder.query_selector_all(".cm-line, .row").ok()?;
    let row = |index| Some(rows.get(index)?.dyn_into::<HtmlElement>().ok()?.inner_text().replace('\n', "  "));
    let words = match rows.length() {
        0 => holder.unchecked_into::<HtmlElement>().inner_text(),
        count => (0..count).filter_map(row).collect::<Vec<_>>().join("\n"),
    };
    let lines: Vec<Vec<char>> =
        words.lines().map(|line| line.chars().filter(|c| !c.is_control()).collect()).collect();
    let lines: Vec<&[char]> = lines
        .iter()
        .flat_map(|line| line.chunks(MOST_COLUMNS).chain(line.is_empty().then_some(&[][..])))
        .collect();
    let (width, height) = (24 + 73 * lines.iter().map(|line| line.len()).max()? / 10, 16 + 18 * lines.len());
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="{width}" height="{height}"><rect class="paper" width="{width}" height="{height}"/>"#
    );
    for (index, line) in lines.into_iter().enumerate() {
        let escaped = String::from_iter(line).replace('&', "&amp;").replace('<', "&lt;");
        svg += &format!(r#"<text class="line-of-text" x="12" y="{}">{escaped}</text>"#, 21 + 18 * index);
    }
    Some(svg + "</svg>")
}
