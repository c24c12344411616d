//! Reads a link.

use lanescope_core::link::{LLC_OUTPUT, Link, LinkError};
use lanescope_protocol::{Bookmark, Goal, Opening, Setup};
use serde_json::Value;

use crate::Answer;
use crate::tables::Fetched;

pub fn read(text: &str) -> Answer<Opening> {
    opening(if Link::is_file(text) { Link::from_file(text) } else { Link::from_fragment(text) })
}

pub fn find(text: &str) -> Answer<Option<Opening>> {
    Link::in_text(text, &Fetched).map(opening).transpose()
}

fn opening(link: Result<Link, LinkError>) -> Answer<Opening> {
    let Link { flags, compare, compare_input, function, step, note, view, lesson, input } =
        link.map_err(|error| error.to_string())?;
    Ok(Opening {
        setup: Setup {
            text: input.as_str().into(),
            flags,
            compare,
            compare_text: compare_input.unwrap_or_default().as_str().into(),
            function,
        },
        goal: step.map_or(Goal::START, Goal::Named),
        llc_output: view.get(LLC_OUTPUT).and_then(Value::as_str).unwrap_or_default().into(),
        // A view that this release cannot read costs the selection, not the link.
        look: serde_json::from_value(Value::Object(view)).unwrap_or_default(),
        note,
        lesson: lesson.map(|it| Bookmark {
            text: it.text.as_str().into(),
            page: it.page,
            answers: Vec::new(),
        }),
    })
}
