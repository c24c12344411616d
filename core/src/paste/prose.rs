//! Blanks the words that people write around their code.
//!
//! A line that might be broken code stays, so that it gets an error and is not silently lost.

use rustc_hash::FxHashSet;

use super::shapes::{self, Shape};
use super::sheet::{Row, line_of};
use crate::mir::Notes;
use crate::tables::Tables;

fn ignore(rows: &mut [Row<'_>], index: usize, notes: &mut Notes) {
    if !rows[index].is_blank() {
        rows[index].clear();
        notes.repair(line_of(index), "Ignored text that is not code");
    }
}

pub fn is_comment(row: &Row<'_>) -> bool {
    row.is_blank() || row.code().starts_with([';', '#'])
}

/// Whether a MIR document, or one of its fields, starts at row `index`.
fn starts_document(rows: &[Row<'_>], index: usize) -> bool {
    let has_field = || {
        rows[index + 1..]
            .iter()
            .find(|row| !is_comment(row))
            .is_some_and(|row| shapes::is_mir_field(row.code()))
    };
    match rows[index].code().strip_prefix("---") {
        Some(rest) => rest.trim().starts_with('|') || (!rest.starts_with('-') && has_field()),
        None => shapes::is_mir_field(rows[index].code()),
    }
}

/// For a file that is indented as a whole, as Markdown's code blocks are.
pub fn dedent_mir(rows: &mut [Row<'_>]) {
    let margin =
        (0..rows.len()).find(|&index| starts_document(rows, index)).map_or(0, |first| rows[first].indent());
    if margin > 0 {
        rows.iter_mut().for_each(|row| row.drop_start(margin.min(row.indent())));
    }
}

pub fn around_mir(rows: &mut [Row<'_>], notes: &mut Notes) {
    let (mut is_inside, mut in_body, mut has_ended) = (false, false, false);
    for index in 0..rows.len() {
        let row = &rows[index];
        if (is_inside && row.indent() > 0 && !has_ended) || row.is_blank() || row.code().starts_with('#') {
            in_body |= row.starts_with("body:");
            continue;
        }
        if starts_document(rows, index) {
            (is_inside, in_body, has_ended) = (true, row.code().starts_with("body:"), false);
        } else if row.text() == "..." || row.text() == "---" {
            is_inside = false;
        } else if !is_inside || has_ended {
            ignore(rows, index, notes);
        } else if in_body
            && !is_comment(row)
            && shapes::shape(row.code()) == Shape::Other
            && !row.code().starts_with(['%', '$'])
        {
            // As in YAML, a line in the margin ends the body, unless more of the function follows it.
            let next = rows[index + 1..].iter().take(8).find(|row| !is_comment(row));
            has_ended = !next.is_some_and(|row| row.indent() > 0 && shapes::is_statement(row.code()));
            ignore(rows, index, notes);
        } else if in_body
            && shapes::is_sentence(row.code())
            && !shapes::is_statement(row.code())
            && !is_comment(row)
        {
            ignore(rows, index, notes);
        }
    }
}

/// For the rows of one function's code. The tables settle a line that may be a word or an instruction.
pub fn around_code(rows: &mut [Row<'_>], range: std::ops::Range<usize>, tables: &Tables, notes: &mut Notes) {
    let is_code = |row: &Row<'_>| match shapes::shape(row.code()) {
        Shape::Statement => true,
        Shape::Doubtful(word) => {
            tables.find_opcode(word).is_some()
                || (tables.class_count() == 0 && word.bytes().all(|byte| !byte.is_ascii_lowercase()))
        }
        Shape::Other => false,
    };
    let first = range.clone().find(|&index| is_code(&rows[index])).unwrap_or(range.end);
    let last = range.clone().rfind(|&index| is_code(&rows[index])).unwrap_or(0);
    for index in range {
        let code = rows[index].code();
        // In a dump, nothing else has a slot.
        if is_comment(&rows[index]) || shapes::slot_prefix(code).is_some() || is_code(&rows[index]) {
            continue;
        }
        let is_outside = (index < first || index > last) && !code.starts_with(['%', '$']);
        let is_omission = code.contains("snip") || !code.contains(char::is_alphanumeric);
        if is_outside
            || is_omission
            || shapes::is_sentence(code)
            || code.ends_with(['.', '?', ':']) && !code.contains(['%', '$'])
        {
            ignore(rows, index, notes);
        }
    }
}

/// Between the first and the last piece of IR, only what cannot be IR is dropped. Of a log of IR
/// passes, each function is kept as it first appears.
pub fn around_ir(rows: &mut [Row<'_>], notes: &mut Notes) {
    let is_ir =
        |row: &Row<'_>| !is_comment(row) && (shapes::is_ir_item(row.code()) || row.code().contains('}'));
    let first = rows.iter().position(|row| shapes::is_ir_item(row.code())).unwrap_or(0);
    let last = rows.iter().rposition(is_ir).unwrap_or(0);
    let is_log = rows.iter().any(|row| row.code().contains("*** IR Dump "));
    let mut seen = FxHashSet::default();
    let (mut in_function, mut is_repeat, mut after_gap) = (false, false, false);
    for index in 0..rows.len() {
        let code = rows[index].code();
        if code.is_empty() || code.starts_with(';') {
            after_gap |= index > last;
            continue;
        }
        let starts_function = shapes::is_definition(code.trim_start_matches('}'));
        // A loop pass dumps its blocks with no function around them.
        let is_in_block =
            || rows[index].indent() > 0 || code.split(' ').next().is_some_and(|word| word.ends_with(':'));
        if is_log && !starts_function && !in_function && is_in_block() {
            is_repeat = true;
        } else if is_log && (starts_function || (!in_function && shapes::is_ir_item(code))) {
            let name =
                code.split(if starts_function || code.starts_with("declare") { '(' } else { '=' }).next();
            let name = name.and_then(|name| name.trim_end().rsplit(' ').next()).unwrap_or("");
            is_repeat = !seen.insert(name.to_owned());
        }
        in_function |= starts_function;
        let cannot_be_ir = code.starts_with(['*', '#'])
            || (rows[index].indent() == 0 && code.starts_with(char::is_uppercase));
        let is_prose = index < first || (!in_function && (cannot_be_ir || after_gap));
        in_function &= !(code.ends_with('}') && (starts_function || code == "}"));
        if is_prose {
            after_gap |= index > last;
            ignore(rows, index, notes);
        } else if is_repeat {
            rows[index].clear();
            notes.repair(line_of(index), "Read each IR function as the log first shows it");
        }
    }
}
