//! The `name: value` lines that set a page's scene.

use super::{Position, Scene};
use crate::bug::Bug;
use crate::pane::Pane;

/// The words at fault, and the cause.
type Refusal<'a> = (&'a str, String);

pub fn list<'a>(value: &'a str, separators: &[char]) -> impl Iterator<Item = &'a str> {
    value.split(separators).map(str::trim).filter(|item| !is_none(item))
}

fn is_none(value: &str) -> bool {
    value.is_empty() || value.eq_ignore_ascii_case("none")
}

pub fn set<'a>(scene: &mut Scene, name: &str, value: &'a str) -> Result<(), Refusal<'a>> {
    let (optional, words) = ((!is_none(value)).then(|| value.to_owned()), list(value, &[' ', '\t', ',']));
    match name {
        "run" => {
            let missing = || ("", "this input has no `RUN:` line to replace; use `flags:`".to_owned());
            let (before, rest) = scene.input.split_once("RUN:").ok_or_else(missing)?;
            scene.input = format!("{before}RUN: {value}\n{}", rest.split_once('\n').unwrap_or_default().1);
        }
        "flags" => scene.flags = optional.unwrap_or_default(),
        "compare" => scene.compare = optional,
        "bugs" => {
            let unknown = |name| (name, format!("no bug switch is called `{name}`"));
            let named = |name: &'a str| Bug::named(&name.to_ascii_lowercase()).ok_or_else(|| unknown(name));
            scene.bugs = words.map(named).collect::<Result<_, _>>()?;
        }
        "step" => {
            scene.step = match (value.to_ascii_lowercase().as_str(), value.parse()) {
                ("start", _) | (_, Ok(0)) => Position::Start,
                ("end", _) => Position::End,
                (_, Ok(step)) => Position::Step(step),
                _ => return Err((value, "a step is `start`, `end` or a number".to_owned())),
            }
        }
        "part" => {
            let part = value.parse().ok().and_then(|part: usize| part.checked_sub(1));
            scene.part = Some(part.ok_or_else(|| (value, "a part is a number from 1".to_owned()))?);
        }
        "view" => {
            let all = || Pane::views().map(Pane::name).collect::<Vec<_>>().join(", ");
            let named = |name| Pane::named(name).ok_or_else(|| (name, format!("a view is one of {}", all())));
            scene.views = words.map(named).collect::<Result<_, _>>()?;
        }
        "select" => scene.select = optional,
        "show" => scene.show = Some(list(value, &[',']).map(str::to_owned).collect()),
        _ => return Err(("", format!("a page has no setting `{name}`; a blank line goes before the prose"))),
    }
    Ok(())
}
