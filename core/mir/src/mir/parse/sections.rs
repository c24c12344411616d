//! Splits a file into its IR module and functions, and each function into its top-level fields.
//!
//! The IR, the body and the register table are nearly all of a file, so they are found by
//! indentation alone and never reach the YAML library.

use std::ops::Range;
use std::sync::Arc;

use crate::mir::lines::{Line, Lines};
use crate::mir::{Diagnostic, Notes, port};

/// It holds only positions, since a file may have a million functions.
#[derive(Default)]
pub struct Outline {
    source: Arc<String>,
    ir: Span,
    functions: Vec<Spans>,
    /// Those of all functions.
    fields: Vec<Span>,
}

/// Whole lines. The default stands for something that the text lacks.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
    line: u32,
}

#[derive(Default)]
struct Spans {
    line: u32,
    /// Positions in `Outline::fields`.
    fields: Range<u32>,
    registers: Span,
    /// From the `body:` line on.
    body: Span,
}

/// One function.
#[derive(Clone, Default)]
pub struct Part<'a> {
    pub line: u32,
    /// Each key, and the lines from that key to the next.
    pub fields: Vec<(&'a str, Lines<'a>)>,
    /// From the `registers:` line on.
    pub registers: Lines<'a>,
    /// From the line after `body:` on.
    pub body: Lines<'a>,
    /// From the `body:` line on, if the body is quoted or folded and not a block as it stands.
    pub encoded_body: Option<Lines<'a>>,
    /// These three are as in `Fragment`.
    pub is_fragment: bool,
    pub is_dump: bool,
    pub lists_successors: bool,
}

enum Open<'a> {
    Nothing,
    Ir(Lines<'a>),
    Field(&'a str, Lines<'a>),
    /// From the `body:` line on.
    Body(Lines<'a>),
}

impl Outline {
    pub fn of_file(text: &Arc<String>, notes: &mut Notes) -> Outline {
        let mut outline = Outline { source: text.clone(), ..Outline::default() };
        let mut open = Open::Nothing;
        // The indentation of the current function's keys.
        let mut margin = None;
        let mut lines = Lines::new(text);
        while let (here, Some(line)) = (lines, lines.next()) {
            let indent = line.indent();
            // Nearly every line lies inside something, and that takes no look at its words.
            let floor = if matches!(open, Open::Ir(_)) { Some(0) } else { margin };
            if !matches!(open, Open::Nothing) && floor.is_some_and(|floor| indent > floor) {
                continue;
            }
            let code = &line.text[indent..];
            let is_marker = indent == 0 && (code.starts_with("---") || code.trim_end() == "...");
            let is_inside = match open {
                Open::Nothing => false,
                Open::Ir(_) => !code.starts_with('#'),
                Open::Field(..) => code.starts_with("- "),
                Open::Body(_) => !Outline::starts_field(code) || code.starts_with("liveins:"),
            };
            if !is_marker && (is_inside || code.is_empty() || code.starts_with('#')) {
                continue;
            }
            outline.close(std::mem::replace(&mut open, Open::Nothing), line.start);
            if is_marker {
                margin = None;
                if code.trim_start_matches('-').trim_start().starts_with('|') {
                    open = Open::Ir(lines);
                }
            } else if let Some(key) = key_of(code) {
                if margin.is_none() || (key == "name" && outline.is_named()) {
                    let next = outline.fields.len() as u32;
                    outline.functions.push(Spans {
                        line: line.number,
                        fields: next..next,
                        ..Spans::default()
                    });
                    margin = Some(indent);
                }
                if key == "body"
                    && let Some(last) = outline.functions.last().filter(|last| last.body.line > 0)
                {
                    if outline.lines(last.body).skip(1).all(|line| line.text.trim().is_empty()) {
                        notes.repair(line.number, "Ignored a repeated `body:` line");
                    } else {
                        notes.report(Diagnostic::error(line.number, 1, "this function already has a body"));
                    }
                }
                open = if key == "body" { Open::Body(here) } else { Open::Field(key, here) };
            } else {
                notes.report(stray(line));
            }
        }
        outline.close(open, text.len());
        outline
    }

    /// Whether `code` starts with a top-level key that some version of LLVM has.
    pub fn starts_field(code: &str) -> bool {
        key_of(code).is_some_and(port::is_function_key)
    }

    fn is_named(&self) -> bool {
        self.functions.len().checked_sub(1).is_some_and(|last| self.field(last, "name").is_some())
    }

    fn close(&mut self, open: Open<'_>, end: usize) {
        let span =
            |from: Lines<'_>| Span { start: from.start() as u32, end: end as u32, line: from.number() };
        match (open, self.functions.last_mut()) {
            (Open::Ir(lines), _) => self.ir = span(lines),
            (Open::Field("registers", lines), Some(function)) => function.registers = span(lines),
            (Open::Field(_, lines), Some(function)) => {
                self.fields.push(span(lines));
                function.fields.end += 1;
            }
            (Open::Body(lines), Some(function)) => function.body = span(lines),
            _ => {}
        }
    }

    fn lines(&self, span: Span) -> Lines<'_> {
        Lines::within(&self.source, span.start as usize..span.end as usize, span.line)
    }

    pub(super) fn source(&self) -> &Arc<String> {
        &self.source
    }

    pub(super) fn function_count(&self) -> usize {
        self.functions.len()
    }

    pub(super) fn body_len(&self, index: usize) -> usize {
        self.lines(self.functions[index].body).text().len()
    }

    fn fields(&self, index: usize) -> impl Iterator<Item = (&str, Lines<'_>)> {
        let Range { start, end } = self.functions[index].fields;
        let fields = self.fields[start as usize..end as usize].iter().map(|&span| self.lines(span));
        fields.map(|lines| (key_of(lines.text().trim_ascii_start()).unwrap_or(""), lines))
    }

    pub(super) fn field(&self, index: usize, key: &str) -> Option<Lines<'_>> {
        self.fields(index).find(|field| field.0 == key).map(|field| field.1)
    }

    pub(super) fn part(&self, index: usize) -> Part<'_> {
        let Spans { line, registers, body, .. } = self.functions[index];
        let (fields, registers, mut body) =
            (self.fields(index).collect(), self.lines(registers), self.lines(body));
        let encoded_body = Some(body).filter(|&field| !is_literal_block(field));
        body.next();
        Part { line, fields, registers, body, encoded_body, ..Part::default() }
    }

    /// The lines from the first field of these functions to that of the next, counted from 1.
    pub fn lines_of(&self, functions: Range<usize>) -> Option<Range<u32>> {
        let start = |index: usize| self.functions.get(index).map(|function| function.line);
        Some(start(functions.start)?..start(functions.end).unwrap_or(u32::MAX))
    }

    /// The lines of the functions' bodies and register tables.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        let lines =
            self.functions.iter().flat_map(|it| self.lines(it.body).skip(1).chain(self.lines(it.registers)));
        lines.map(|line| line.text)
    }

    /// The IR module, without the block's indentation.
    pub fn ir_text(&self) -> String {
        let ir = self.lines(self.ir);
        let Some(margin) = ir.clone().find(|line| !line.text.trim().is_empty()).map(|line| line.indent())
        else {
            return String::new();
        };
        let mut text = String::with_capacity(ir.text().len());
        for line in ir.filter(|line| !line.text.starts_with('#')) {
            text.push_str(&line.text[margin.min(line.indent())..]);
            text.push('\n');
        }
        text.truncate(text.trim_end().len() + 1);
        text
    }
}

/// A `body:` that has lost its `|` counts too.
fn is_literal_block(mut field: Lines<'_>) -> bool {
    let value = field.next().and_then(|line| line.text.split_once(':')).map_or("", |(_, value)| value);
    match value.split('#').next().unwrap_or(value).trim() {
        "" => field
            .find(|line| !line.text.is_empty())
            .is_none_or(|line| !line.code().starts_with(['|', '>', '"', '\''])),
        value => value
            .strip_prefix('|')
            .is_some_and(|rest| rest.bytes().all(|byte| b"+-123456789".contains(&byte))),
    }
}

fn key_of(code: &str) -> Option<&str> {
    let length = code.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    (length > 0 && code[length..].trim_start().starts_with(':')).then(|| &code[..length])
}

fn stray(line: Line<'_>) -> Diagnostic {
    Diagnostic::error(line.number, line.indent() as u32 + 1, "expected a field such as `name:` or `body:`")
}
