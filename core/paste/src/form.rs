//! Recognises what a text is.

use serde::{Deserialize, Serialize};

use super::shapes::{self, LineKind};
use super::sheet::Row;
use super::states;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Empty,
    Mir,
    /// Blocks or instructions with no header.
    Body,
    /// `-print-after-all` or `-debug-only` output, or a verifier's report.
    Dump,
    /// Live intervals, perhaps with some of their code.
    Intervals,
    Ir,
    /// A SelectionDAG dump.
    Dag,
    /// The notation of textbooks: `c = b + a`.
    Plain,
}

/// A line of the plain notation can pass for a bare instruction, but for no other form.
pub fn is_plain(rows: &[Row<'_>]) -> bool {
    super::plain::is_written_in(rows) && matches!(recognise(rows), Form::Empty | Form::Body)
}

/// C has lines that can pass for bare instructions, or for the plain notation.
pub fn is_source_code(rows: &[Row<'_>]) -> bool {
    let codes = || rows.iter().map(Row::code);
    let opens_body = |code: &str| code.contains(") {") || code.contains("){") || code == "{";
    let is_machine_code = |code: &str| code.starts_with(['%', '$']) || shapes::block_number(code).is_some();
    !codes().any(is_machine_code)
        && codes().any(opens_body)
        && codes().any(|code| code.ends_with(';') || code.contains("; }"))
        && matches!(recognise(rows), Form::Empty | Form::Body)
}

/// A report often holds several forms. The one that says most about the machine code is read.
pub fn recognise(rows: &[Row<'_>]) -> Form {
    let codes = || rows.iter().map(Row::code).filter(|code| !code.is_empty());
    let first = |test: fn(&str) -> bool| codes().position(test);
    let is_body_key = |code: &str| {
        code.strip_prefix("body:").is_some_and(|rest| rest.trim_start().starts_with(['|', '>', '"', '\'']))
    };
    let is_marker = |code: &str| code == "---" || code == "--- |";
    if rows.iter().any(|row| row.first_byte() == b'b' && is_body_key(row.code()))
        || (codes().any(is_marker) && codes().any(|code| code.starts_with("name:") || code == "--- |"))
    {
        return Form::Mir;
    }
    let function = first(|code| shapes::function_banner(code).is_some());
    let dag = rows
        .iter()
        .map(Row::code)
        .filter(|code| !code.is_empty())
        .take(function.unwrap_or(usize::MAX))
        .any(shapes::is_dag_line);
    if dag {
        Form::Dag
    } else if function.is_some() {
        Form::Dump
    } else if first(|code| shapes::interval(code).is_some()).is_some() {
        Form::Intervals
    } else if first(|code| !code.starts_with(';') && shapes::is_dump_line(code)).is_some() {
        Form::Dump
    } else if first(shapes::is_definition).is_some() {
        Form::Ir
    } else if first(shapes::is_statement).is_some() {
        if first(shapes::is_dump_line).is_some() || states::find(rows).len() > 1 {
            Form::Dump
        } else {
            Form::Body
        }
    } else if first(|code| code.starts_with("declare ") || code.starts_with("target triple")).is_some() {
        Form::Ir
    } else if first(shapes::is_mir_field).is_some() {
        Form::Mir
    } else if first(|code| {
        matches!(shapes::line_kind(code), LineKind::Doubtful(_)) || code.starts_with(['%', '$'])
    })
    .is_some()
    {
        Form::Body
    } else {
        Form::Empty
    }
}
