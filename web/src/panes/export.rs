//! Saves what a pane shows as a picture.

use gloo::utils::document;
use lanescope_core::view::Picture;
use lanescope_protocol::Pane;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::changes;
use crate::screen::Screen;
use crate::{drawing, image, picture};
use lanescope_model::Notice;
use lanescope_model::layout::PANES;

const PROSE_COLUMNS: usize = 120;
const DIFF_COLUMNS: usize = 200;

pub fn buttons(screen: &Screen, pane: Pane) -> Html {
    // Of the source and the list of steps, the page holds only the lines near the screen.
    if matches!(
        pane,
        Pane::Source | Pane::Log | Pane::Guide | Pane::Lesson | Pane::LessonText | Pane::Options
    ) {
        return Html::default();
    }
    let button = |format: &'static str| {
        let label = format!("Save {} as {format}", PANES[pane as usize].title);
        let onclick = screen.call(move |screen, _| export(screen, pane, format));
        html! { <button type="button" class="quiet" title={label.clone()} aria-label={label} {onclick}>{ format }</button> }
    };
    ["SVG", "PNG"].map(button).into_iter().collect()
}

fn export(screen: &Screen, pane: Pane, format: &str) {
    let view = PANES[pane as usize].name;
    let name = format!("{}-{view}.{}", screen.model.file_stem(), format.to_ascii_lowercase());
    let Some(section) = document().get_element_by_id(&format!("pane-{view}")) else { return };
    screen.spawn(async move |screen| {
        let svg = match pane {
            _ if Picture::of(pane).is_some() => pictures(&screen, &section).await,
            Pane::Changes => {
                changes::lines(&screen).await.map(|lines| drawing::of_lines(&lines, DIFF_COLUMNS))
            }
            _ => prose(&section),
        };
        let words = match svg {
            None => "This pane shows nothing to save.",
            Some(svg) if image::save(&svg, &name).await.is_err() => "The picture could not be saved.",
            Some(_) => return,
        };
        screen.tell(Notice::Passing(words.to_owned()));
    });
}

async fn pictures(screen: &Screen, pane: &Element) -> Option<String> {
    let mut files = Vec::new();
    for draw in picture::export(pane) {
        let note = |words: String| drawing::of_lines(&[("", words)], PROSE_COLUMNS);
        let scene = screen.engine.ask(draw).await.ok()?;
        files.push(scene.file.unwrap_or_else(|| note(scene.note)));
    }
    (!files.is_empty()).then(|| drawing::side_by_side(&files))
}

fn prose(pane: &Element) -> Option<String> {
    let words = pane.query_selector(".scroller").ok()??.unchecked_into::<HtmlElement>().inner_text();
    Some(drawing::of_lines(&Vec::from_iter(words.lines().map(|line| ("", line.to_owned()))), PROSE_COLUMNS))
}
