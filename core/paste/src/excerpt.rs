//! The lines of a text that belong to one function, for the texts that say more than a printed function would.

use super::sheet::{Row, line_of};
use super::{
    Document, Form, Log, Unwrapped, around_mir, characters, dump, prose, shapes, states, unwrap_unless_log,
    without_sources,
};
use crate::Crash;
use crate::mir::parse::Outline;
use crate::mir::{Function, Notes, print};

impl Document {
    /// The machine function at `index` by itself, with its intervals, its states in a log, and the
    /// verifier's reports on it. `text` is what the document was read from.
    pub fn excerpt(&self, text: &str, index: usize) -> Option<String> {
        let function = &*self.module.function(index)?;
        if self.form == Form::Plain {
            return Some(self.text.to_string());
        } else if self.form == Form::Mir && self.complaints.is_empty() && !self.has_errors() {
            return Some(print::standalone(function));
        }
        let (text, mut notes) = (characters::with_line_feeds(text), Notes::default());
        let name = function.header.name.strip_suffix(".log").unwrap_or(&function.header.name);
        let crash = self.crash.as_ref().filter(|crash| crash.function.as_deref() == Some(name));
        let ended =
            |log: &Log<'_>| Some(log.excerpt(function)? + &crash.map(Crash::excerpt).unwrap_or_default());
        let cleaned = std::cell::OnceCell::new();
        let mut rows =
            match unwrap_unless_log(without_sources(&text), &cleaned, &mut Document::default(), &mut notes) {
                Unwrapped::Log(log) => return ended(&log),
                Unwrapped::Sheet(sheet) => sheet.rows,
            };
        let lines = Transcript { lines: rows.iter().map(|row| without_folders(row.text())).collect(), notes };
        Some(match self.form {
            Form::Mir => {
                let reports = dump::report_texts(&rows)
                    .into_iter()
                    .filter(|(report, _)| report.function == function.header.name);
                let reports: String = reports.map(|(_, text)| text).collect();
                self.mir_excerpt(&mut rows, lines, index)? + &reports
            }
            Form::Body => body_excerpt(&mut rows, lines, function),
            _ => dump::excerpt(&mut rows, lines, function),
        })
    }

    /// Printing would drop a line that has an error, so such a text is cut instead.
    fn mir_excerpt(&self, rows: &mut [Row<'_>], mut lines: Transcript, index: usize) -> Option<String> {
        let function = &*self.module.function(index)?;
        if !self.has_errors() {
            return Some(print::standalone(function));
        }
        lines.drop_prose(rows, around_mir::strip);
        let own = Outline::of_file(&self.text, &mut Notes::default()).lines_of(index..index + 1)?;
        let own = own.start as usize - 1..own.end as usize - 1;
        let is_field = |&row: &usize| !rows[row].starts_with("#") && !rows[row].text().starts_with("---");
        let fields = lines.text((own.start..own.end.min(rows.len())).filter(is_field));
        Some(print::with_needed_ir(function, fields.strip_suffix("...\n").unwrap_or(&fields)))
    }
}

/// From the function's `name:` line, if it has one, to the next.
fn body_excerpt(rows: &mut [Row<'_>], mut lines: Transcript, function: &Function) -> String {
    let is_label = |&row: &usize| rows[row].starts_with("name:");
    let inside = function.all_insts().find_map(|inst| function.insts[inst].line.checked_sub(1));
    let inside = rows.len().min(inside.unwrap_or(0) as usize);
    let label = (0..inside).rfind(is_label);
    let code = label.map_or(0, |label| label + 1)..(inside..rows.len()).find(is_label).unwrap_or(rows.len());
    lines.drop_prose(rows, |rows, notes| prose::around_code(rows, code.clone(), function.tables(), notes));
    lines.text(label.into_iter().chain(code))
}

/// Each row as it stood before it was read as code.
pub struct Transcript {
    lines: Vec<String>,
    /// Where reading has found gaps.
    notes: Notes,
}

impl Transcript {
    /// Leaves out the rows that `ignore` blanks, but for the titles of states.
    pub fn drop_prose(&mut self, rows: &mut [Row<'_>], ignore: impl FnOnce(&mut [Row<'_>], &mut Notes)) {
        let was_blank: Vec<bool> = rows.iter().map(Row::is_blank).collect();
        ignore(rows, &mut self.notes);
        for index in (0..rows.len()).filter(|&index| rows[index].is_blank() && !was_blank[index]) {
            match states::title(self.lines[index].trim_start()) {
                Some(_) => _ = self.notes.gaps.remove(&line_of(index)),
                None => self.lines[index].clear(),
            }
        }
    }

    /// Leaves out plain words that were skipped, since they can be neither a report nor a trace.
    pub fn drop_sentences(&mut self, rows: &[Row<'_>]) {
        for (line, _) in self.lines.iter_mut().zip(rows).filter(|(_, row)| row.is_blank()) {
            let code = line.trim_start();
            let is_field = code.starts_with("- ") || code.contains(['%', '$', '*']);
            if shapes::is_sentence(code) && !is_field && states::title(code).is_none() {
                line.clear();
            }
        }
    }

    pub fn line(&self, row: usize) -> &str {
        self.lines.get(row).map_or("", String::as_str)
    }

    /// A gap is marked, since what showed it, such as the header of a hunk, is gone.
    pub fn text(&self, rows: impl Iterator<Item = usize>) -> String {
        let mark = |row| if self.notes.gaps.contains(&line_of(row)) { "    ..." } else { "" };
        let lines = rows.flat_map(|row| [self.line(row), mark(row)]).filter(|line| !line.is_empty());
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

/// A dump gives an instruction's place as `; /src/a.c:3:7 @[ /src/b.c:9:1 ]`, or in old releases after `dbg:`.
pub fn without_folders(line: &str) -> String {
    let comment = || {
        let location = line.find("debug-location ")?;
        Some(location + line[location..].find("; ")? + "; ".len())
    };
    let start = comment().or_else(|| Some(line.find(" dbg:")? + " dbg:".len()));
    let (code, places) = line.split_at(start.unwrap_or(line.len()));
    let places = places.split("@[ ").filter_map(|place| place.rsplit(['/', '\\']).next());
    code.to_owned() + &places.collect::<Vec<_>>().join("@[ ")
}
