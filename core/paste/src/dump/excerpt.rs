//! The lines of a log that are about one function.

use std::collections::BTreeMap;

use super::sections::{self, Section};
use super::{Report, module, reports};
use crate::excerpt::{Transcript, without_folders};
use crate::mir::{EmbeddedIr, Function, Notes};
use crate::prose;
use crate::sheet::Row;

pub fn excerpt(rows: &mut [Row<'_>], mut lines: Transcript, function: &Function) -> String {
    let (reports, module) = (report_texts(rows).into_iter(), module::outline(rows.iter().map(Row::code)));
    let sections = sections::split(rows, &mut Notes::default());
    lines.drop_prose(rows, |rows, notes| {
        sections
            .iter()
            .for_each(|section| prose::around_code(rows, section.rows.clone(), function.tables(), notes))
    });
    let name = &*function.header.name;
    let is_printed = |name: &&str| sections.iter().any(|section| section.name == *name && !section.is_loose);
    let Some(name) = [name, name.strip_suffix(".log").unwrap_or(name)].into_iter().find(is_printed) else {
        // Lines with no banner are all about one function. Above its first state, only reports are read.
        lines.drop_sentences(rows);
        let start = sections.first().map_or(0, |first| first.rows.start);
        let above = reports.filter(|(report, _)| report.line as usize <= start).map(|(_, text)| text);
        return above.chain([lines.text(start..rows.len())]).collect();
    };
    let reports =
        reports.filter(|(report, _)| report.function == name).map(|(report, text)| (report.line, text));
    let own = sections.iter().filter(|section| section.name == name);
    let passages: BTreeMap<u32, String> =
        reports.chain(own.map(|section| (section.line, section_text(section, &lines)))).collect();
    module_text(&module, name, function) + &passages.into_values().collect::<Vec<_>>().join("\n")
}

/// The lines of the log's IR that give the function `name` its processor and features.
pub fn module_text(module: &EmbeddedIr, name: &str, function: &Function) -> String {
    let Some(signature) = module.signature(name) else { return String::new() };
    let groups =
        signature.split(' ').filter(|word| word.starts_with('#')).filter_map(|id| module.attribute_group(id));
    let groups: String = groups.flat_map(|line| [line, "\n"]).collect();
    format!("target triple = \"{}\"\n{signature}\n  unreachable\n}}\n{groups}\n", function.target.spec.triple)
}

fn section_text(section: &Section, lines: &Transcript) -> String {
    let listing = section.intervals.first().map(|_| "********** INTERVALS **********");
    let intervals = listing.into_iter().chain(section.intervals.iter().map(|interval| &*interval.text));
    let intervals: String = intervals.flat_map(|line| [line, "\n"]).collect();
    let has_end = lines.line(section.rows.end).contains("End machine code");
    let code = lines.text(section.line as usize - 1..section.rows.end + usize::from(has_end));
    format!("{intervals}# *** {} ***:\n{code}", section.title)
}

/// Each of the verifier's reports, with its lines.
pub fn report_texts(rows: &[Row<'_>]) -> Vec<(Report, String)> {
    let with_text = |report: Report| {
        let (banner, rest) = rows[report.line as usize - 1..].split_at(1);
        let rest = rest.iter().take_while(|row| !row.starts_with("***") && !row.starts_with("#"));
        let fields = rest.take(16).filter(|row| row.starts_with("- "));
        (report, banner.iter().chain(fields).map(|row| without_folders(row.code()) + "\n").collect())
    };
    reports(rows).into_iter().map(with_text).collect()
}
