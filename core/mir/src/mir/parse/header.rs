//! Reads a function's YAML fields.

use std::sync::Arc;

use super::body::Reader;
use super::sections::Part;
use crate::mir::lines::Lines;
use crate::mir::{Diagnostic, EmbeddedIr, Header, Notes, Yaml};

/// What `read` will call the function that has this `name:` field.
pub fn name(field: Option<Lines<'_>>) -> String {
    let name = field.and_then(|field| Yaml::parse(field).ok()?.remove("name"));
    if let Some(Yaml::Scalar(name)) = name { name } else { super::UNNAMED.to_owned() }
}

/// Each field is parsed alone, so that a broken one costs no other.
pub fn read(part: &Part<'_>, ir: Arc<EmbeddedIr>, notes: &mut Notes) -> Header {
    let mut fields = Vec::with_capacity(part.fields.len());
    for &(key, lines) in &part.fields {
        match Yaml::parse(lines) {
            Ok(Yaml::Map(found)) => fields.extend(found),
            Ok(_) => {
                notes.report(Diagnostic::error(lines.number(), 1, format!("expected a space after `{key}:`")))
            }
            Err(error) => notes.report(error),
        }
    }
    let mut header = Header { ir, fields: Yaml::Map(fields), ..Header::default() };
    header.tracks_liveness = header.flag("tracksRegLiveness") == Some(true);
    header.fields.remove("tracksRegLiveness");
    header.name = match header.fields.remove("name") {
        Some(Yaml::Scalar(name)) => name,
        _ => {
            notes.repair(part.line, "Named the function `pasted`, since the text gives it no name");
            super::UNNAMED.to_owned()
        }
    };
    header
}

/// `field` runs from the `body:` line on.
pub fn decoded_body(field: Lines<'_>, notes: &mut Notes) -> String {
    let not_text = || Diagnostic::error(field.number(), 1, "expected `body: |` and the function's blocks");
    let decoded = Yaml::parse(field).and_then(|map| Ok(map.get("body").ok_or_else(not_text)?.to_owned()));
    decoded.map_err(|error| notes.report(error)).unwrap_or_default()
}

impl Reader<'_, '_> {
    /// Moves the rows of `liveins:` whose register is known into `Header::live_ins`.
    pub fn function_live_ins(&mut self, line: u32) {
        let Some(Yaml::List(mut rows)) = self.function.header_mut().fields.remove("liveins") else { return };
        let mut known = Vec::new();
        rows.retain(|row| {
            let receiver = row.get("virtual-reg").and_then(|name| name.strip_prefix('%')?.parse().ok());
            let receiver = receiver.map(|number| self.numbered_vreg(number));
            let name = row.get("reg").unwrap_or("").trim_start_matches(['$', '%']);
            let reg = self.find_phys(name, line, 1);
            known.extend(reg.map(|reg| (reg, receiver)));
            reg.is_none()
        });
        let header = self.function.header_mut();
        header.live_ins = known;
        if !rows.is_empty() {
            header.fields.set("liveins", Yaml::List(rows));
        }
    }
}
