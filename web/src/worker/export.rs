//! Makes links and exports of the current step.

use lanescope_core::link::{Address, FILE_EXTENSION, LLC_OUTPUT, Link, LinkedLesson, MAX_COMMENT_LINK_CHARS};
use lanescope_core::paste;
use lanescope_core::timeline::{Test, Timeline};
use lanescope_protocol::{Export, Exported, Frame, Inside, Look, Product, Share, Shared};
use serde_json::{Map, Value};

use crate::session::{Session, no_function};
use crate::tables::Fetched;
use crate::{Answer, fetch, string_of, tables};

/// Most dumps of a long log repeat the one before, and a link keeps only their titles.
const MOST_UNPACKED_LOG_BYTES: usize = 1 << 20;

pub fn share(session: &mut Session, share: &Share) -> Answer<Shared> {
    let link = link(session, share);
    let llc_output = link.view.get(LLC_OUTPUT).and_then(Value::as_str).unwrap_or_default();
    Ok(Shared {
        url: url(&link, share).map(|url| url.as_str().into()),
        can_shorten: !session.timelines.is_empty(),
        inside: Inside {
            flags: link.flags.clone(),
            input: link.input.as_str().into(),
            second_flags: link.compare.clone().unwrap_or_default(),
            second_input: link.compare_input.as_deref().unwrap_or_default().into(),
            llc_output: llc_output.into(),
            lesson: link.lesson.as_ref().map_or("", |lesson| &lesson.text).into(),
        },
    })
}

fn url(link: &Link, share: &Share) -> Answer<String> {
    let fragment = link.to_fragment().map_err(|error| error.to_string())?;
    Ok(format!("{}#{fragment}", share.base))
}

fn html(link: &Link, share: &Share) -> Answer<String> {
    let address = share.base.parse().ok().filter(|address: &Address| !address.is_local());
    link.to_html(address.as_ref(), |path| match fetch::bytes(path) {
        Ok(bytes) => Ok(bytes.to_vec()),
        // Offline, there are only the tables that have been used.
        Err(_) if tables::is_unused(path) => Ok(Vec::new()),
        Err(cause) => Err(format!("The site's {path} could not be loaded ({cause}).")),
    })
}

fn link(session: &Session, share: &Share) -> Link {
    if let Some(bookmark) = share.lesson.as_ref().filter(|_| share.only_lesson) {
        let lesson = Some(LinkedLesson { text: string_of(&bookmark.text), page: 0 });
        return Link { lesson, note: share.note.clone(), ..Link::default() };
    }
    let name = session.input.labels().into_iter().nth(session.function);
    let mut view = Map::new();
    if let Some(Value::Object(fields)) = without_defaults(json(&share.look), &json(&Look::default())) {
        view = fields;
    }
    if !share.llc_output.is_empty() {
        view.insert(LLC_OUTPUT.to_owned(), string_of(&share.llc_output).into());
    }
    let mut link = Link {
        flags: session.input.flags.to_string(),
        compare: session.second.as_ref().map(|second| second.input.flags.to_string()),
        compare_input: None,
        function: name.filter(|_| session.function > 0),
        // Past the end of the first run, only the second has the step.
        step: session.timelines.iter().find_map(|timeline| timeline.name_step(share.frame.step)),
        note: share.note.clone(),
        view,
        lesson: share.lesson.as_ref().map(|it| LinkedLesson { text: string_of(&it.text), page: it.page }),
        input: String::new(),
    };
    if !(share.only_function && link.hold_only(&session.text, &session.input, session.function, &Fetched)) {
        link.input = whole(&session.text, session.timelines.first());
    }
    if let Some(second) = session.second.as_ref().filter(|second| second.has_own_text) {
        match (share.only_function, second.partner(session.function)) {
            // Without the function, B has nothing to show, and its others are not asked for.
            (true, None) => link.compare = None,
            (true, Some(partner)) if link.compare_with_only(&second.text, &second.input, partner) => {}
            _ => link.compare_input = Some(whole(&second.text, session.timelines.get(1))),
        }
    }
    link
}

fn whole(text: &str, timeline: Option<&Timeline>) -> String {
    let packs = timeline.is_some_and(Timeline::is_from_log) && text.len() > MOST_UNPACKED_LOG_BYTES;
    if packs { paste::pack_log(text) } else { text.to_owned() }
}

fn json(look: &Look) -> Value {
    serde_json::to_value(look).expect("a look's keys are names and numbers")
}

fn without_defaults(value: Value, default: &Value) -> Option<Value> {
    match value {
        _ if value == *default => None,
        Value::Object(fields) => {
            let kept = fields.into_iter().filter_map(|(key, value)| {
                let value = without_defaults(value, &default[&key])?;
                Some((key, value))
            });
            Some(Value::Object(kept.collect()))
        }
        other => Some(other),
    }
}

pub fn export(session: &mut Session, Export { share, product }: &Export) -> Answer<Exported> {
    let exported =
        |extension: &str, text: &str| Exported { extension: extension.to_owned(), text: text.into() };
    match product {
        Product::LinkFile => return Ok(exported(FILE_EXTENSION, &link(session, share).to_file())),
        Product::Html => return Ok(exported("html", &html(&link(session, share), share)?)),
        _ => {}
    }
    let (input, _) = session.source(share.side);
    if let Some(refusal) = input.export_refusal() {
        return Err(refusal);
    }
    let url = (*product == Product::Report).then(|| url(&link(session, share), share).ok()).flatten();
    for (timeline, step) in session.timelines.iter_mut().zip([share.frame.step, share.beside]) {
        timeline.seek(step);
    }
    let timeline = session.timelines.get(share.side as usize).ok_or_else(no_function)?;
    let Test { extension, text, .. } = match product {
        Product::Report => {
            let url = url.filter(|url| url.len() <= MAX_COMMENT_LINK_CHARS).unwrap_or_default();
            let report = match (&session.comparison, &session.timelines[..]) {
                (Some(comparison), [a, b]) => comparison.export_markdown([a, b], &url),
                _ => timeline.export_markdown(&url),
            };
            return Ok(exported("md", &report));
        }
        Product::Output => timeline.export_code(),
        _ => timeline.export_test(&input, &Fetched),
    };
    Ok(exported(&extension, &text))
}

pub fn obstacle(session: &mut Session, frame: Frame) -> Answer<Option<String>> {
    let (input, _) = session.source(frame.side);
    let timeline = session.timelines.get_mut(frame.side as usize).ok_or_else(no_function)?;
    timeline.seek(frame.step);
    Ok(input.export_refusal().or_else(|| timeline.export_test(&input, &Fetched).warning))
}
