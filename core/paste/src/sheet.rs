//! The text as rows that repairs edit in place, and the way back from an edited position.
//!
//! No repair adds or removes a row, so line numbers stay the user's. A row that is not wanted is
//! made blank.

use std::borrow::Cow;
use std::ops::Range;

use crate::mir::Diagnostic;
use crate::mir::lines::Lines;
use crate::sorting::Sorting;

#[derive(Default)]
pub struct Row<'a> {
    text: Cow<'a, str>,
    indent: u32,
    /// The first and last byte of its code, or zero. Most repairs can pass over a row by these alone.
    ends: [u8; 2],
    has_tab_in_indent: bool,
    /// How many columns to the right its text stands in the user's.
    shift: i32,
    /// Its words were changed, so only the column at which it starts is known.
    is_rewritten: bool,
    /// False only in a row that is as it was read.
    is_edited: bool,
}

impl<'a> Row<'a> {
    fn set(&mut self, text: Cow<'a, str>) {
        let (bytes, mut indent) = (text.as_bytes(), 0);
        self.has_tab_in_indent = false;
        while let Some(&byte) = bytes.get(indent).filter(|&&byte| byte <= b' ' && byte.is_ascii_whitespace())
        {
            self.has_tab_in_indent |= byte == b'\t';
            indent += 1;
        }
        self.indent = indent as u32;
        self.ends = [bytes.get(indent).copied().unwrap_or(0), bytes.last().copied().unwrap_or(0)];
        (self.text, self.is_edited) = (text, true);
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Without indentation.
    pub fn code(&self) -> &str {
        &self.text[self.indent()..]
    }

    pub fn indent(&self) -> usize {
        self.indent as usize
    }

    pub fn first_byte(&self) -> u8 {
        self.ends[0]
    }

    pub fn last_byte(&self) -> u8 {
        self.ends[1]
    }

    /// Whether its code does.
    #[inline(always)]
    pub fn starts_with(&self, start: &str) -> bool {
        start.as_bytes().first() == Some(&self.first_byte()) && self.code().starts_with(start)
    }

    pub fn has_tab_in_indent(&self) -> bool {
        self.has_tab_in_indent
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn clear(&mut self) {
        self.set(Cow::Borrowed(""));
    }

    pub fn drop_start(&mut self, bytes: usize) {
        self.shift += self.text[..bytes].chars().count() as i32;
        self.set(match self.text {
            Cow::Borrowed(text) => text[bytes..].into(),
            Cow::Owned(ref text) => text[bytes..].to_owned().into(),
        });
    }

    pub fn drop_end(&mut self, bytes: usize) {
        let length = self.text[..self.text.len() - bytes].trim_ascii_end().len();
        self.set(match self.text {
            Cow::Borrowed(text) => text[..length].into(),
            Cow::Owned(ref text) => text[..length].to_owned().into(),
        });
    }

    /// For a change that leaves the row's words `moved` columns to the right of where they were.
    pub fn replace(&mut self, mut text: String, moved: i32) {
        text.truncate(text.trim_ascii_end().len());
        self.set(text.into());
        self.shift -= moved;
    }

    pub fn rewrite(&mut self, code: String) {
        if code != self.code() {
            self.replace(code, -(self.indent() as i32));
            self.is_rewritten = true;
        }
    }
}

/// From `column` of `line` on, the text comes from `from_line`, `shift` columns to the right.
#[derive(Clone, Copy, Debug)]
struct Move {
    line: u32,
    column: u32,
    from_line: u32,
    shift: i32,
    is_exact: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Moves(Vec<Move>);

impl Moves {
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let place = (diagnostic.line, diagnostic.column);
        let before = &self.0[..self.0.partition_point(|moved| (moved.line, moved.column) <= place)];
        let Some(moved) = before.last().filter(|moved| moved.line == diagnostic.line) else {
            return diagnostic;
        };
        let column = if moved.is_exact { diagnostic.column } else { moved.column };
        Diagnostic {
            line: moved.from_line,
            column: column.saturating_add_signed(moved.shift).max(1),
            ..diagnostic
        }
    }
}

pub struct Sheet<'a> {
    pub rows: Vec<Row<'a>>,
    joins: Vec<Move>,
}

/// The repaired text.
pub struct Finished {
    pub text: String,
    pub moves: Moves,
    pub starts: RowStarts,
}

pub struct RowStarts(Vec<u32>);

impl RowStarts {
    pub fn lines<'a>(&self, text: &'a str, rows: Range<usize>) -> Lines<'a> {
        Lines::within(text, self.0[rows.start] as usize..self.0[rows.end] as usize, line_of(rows.start))
    }
}

pub fn line_of(row: usize) -> u32 {
    row as u32 + 1
}

impl<'a> Sheet<'a> {
    /// Rows never end in white space.
    pub fn new(text: &'a str) -> Sheet<'a> {
        let rows = Lines::new(text).map(|line| {
            let mut row = Row::default();
            row.set(line.text.into());
            Row { is_edited: false, ..row }
        });
        // Growing would take twice the room, and the rows of a file of short lines are larger than its text.
        let mut all = Vec::with_capacity(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
        all.extend(rows);
        Sheet { rows: all, joins: Vec::new() }
    }

    /// Moves the text of row `from` to the end of row `to`.
    pub fn join(&mut self, to: usize, from: usize, width: &mut usize) {
        let taken = std::mem::take(&mut self.rows[from]);
        self.rows[to].ends[1] = taken.last_byte();
        let text = self.rows[to].text.to_mut();
        if *width == 0 {
            *width = text.chars().count();
        }
        let column = *width as u32 + 2;
        text.extend([" ", taken.code()]);
        *width += 1 + taken.code().chars().count();
        let shift = taken.shift + taken.indent() as i32 + 1 - column as i32;
        self.joins.push(Move { line: line_of(to), column, from_line: line_of(from), shift, is_exact: true });
    }

    pub fn is_edited(&self) -> bool {
        !self.joins.is_empty() || self.rows.iter().any(|row| row.is_edited)
    }

    pub fn finish(self) -> Finished {
        let mut text = String::with_capacity(self.rows.iter().map(|row| row.text.len() + 1).sum());
        let mut starts = Vec::with_capacity(self.rows.len() + 1);
        let mut moves = self.joins;
        moves.retain(|join| !self.rows[join.line as usize - 1].is_rewritten);
        for (index, row) in self.rows.iter().enumerate() {
            starts.push(text.len() as u32);
            text.push_str(&row.text);
            text.push('\n');
            if !row.is_blank() && (row.shift != 0 || row.is_rewritten) {
                let line = line_of(index);
                moves.push(Move {
                    line,
                    column: 1,
                    from_line: line,
                    shift: row.shift,
                    is_exact: !row.is_rewritten,
                });
            }
        }
        starts.push(text.len() as u32);
        moves.order_by_key(|moved| (moved.line, moved.column));
        Finished { text, moves: Moves(moves), starts: RowStarts(starts) }
    }
}
