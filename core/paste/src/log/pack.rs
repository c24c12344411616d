//! Shorter logs that read the same.

use rustc_hash::FxHashMap;

use super::index::Index;
use super::ir;
use super::scan::{self, Kind, MODULE, OMITTED, TITLE_START};
use crate::excerpt::without_folders;
use crate::snapshot::Content;

fn omitted(title: &str, unit: &str) -> String {
    format!("{TITLE_START}{title} on {unit}{OMITTED} ***\n")
}

/// Leaves only the title of a dump that equals the one before it, as `-print-changed` does.
pub fn pack_log(text: &str) -> String {
    let entries = scan::entries(text);
    let mut packed = text[..entries.first().map_or(text.len(), |first| first.all.start)].to_owned();
    let mut latest: FxHashMap<&str, &str> = FxHashMap::default();
    let mut compiled: FxHashMap<&str, &str> = FxHashMap::default();
    for entry in &entries {
        let (code, rest) = (&text[entry.code.clone()], &text[entry.code.end..entry.all.end]);
        let mut definitions = ir::definitions(text, entry.code.clone());
        let is_repeated = |seen: Option<&str>| seen == Some(code) && rest.trim().is_empty();
        let repeated = match entry.kind {
            Kind::Machine(name) => Some(name).filter(|_| is_repeated(compiled.insert(name, code))),
            Kind::Module => Some(MODULE).filter(|_| is_repeated(latest.insert(MODULE, code))),
            Kind::Definitions => match (definitions.next(), definitions.next()) {
                (Some((name, _)), None) => Some(name).filter(|_| is_repeated(latest.insert(name, code))),
                _ => None,
            },
            _ => None,
        };
        match repeated {
            // A late dump of its IR is no step of a function that has been compiled.
            Some(name) if entry.kind == Kind::Definitions && compiled.contains_key(name) => {}
            Some(unit) => packed += &omitted(entry.title, unit),
            None => packed += &text[entry.all.clone()],
        }
    }
    packed
}

/// The dumps of the function at `position`, without the folders of its source files.
pub fn dumps_of(index: &Index<'_>, text: &str, position: usize) -> String {
    let function = &index.functions[position];
    let (mut excerpt, mut latest_ir) = (String::new(), String::new());
    for dump in &function.dumps {
        let entry = &index.entries[dump.entry];
        let rest = &text[entry.code.end..entry.all.end];
        let code = match dump.content.ir(text, &latest_ir) {
            Some(ir) => {
                latest_ir = ir;
                latest_ir.clone()
            }
            None if matches!(entry.kind, Kind::Machine(_))
                && (matches!(dump.content, Content::Machine(..)) || super::has_evidence(rest)) =>
            {
                let lines = text[entry.code.clone()].lines().map(|line| without_folders(line) + "\n");
                lines.chain([super::evidence_text(rest, function.name)]).collect()
            }
            None => {
                excerpt += &omitted(entry.title, function.name);
                continue;
            }
        };
        excerpt.extend([TITLE_START, entry.title, " ***\n", &code]);
    }
    excerpt
}
