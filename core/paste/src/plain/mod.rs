//! The plain notation of compiler textbooks, read as a function of the plain machine.
//!
//! ```text
//! loop: b = a
//!       a = b + 1
//!       if a < 10 goto loop
//!       return b
//! ```
//!
//! `statement` reads each line, `blocks` cuts the statements into blocks, `names` makes registers and
//! instructions of them, and `liveness` adds what the notation leaves unsaid.

mod blocks;
mod liveness;
mod names;
mod statement;

use std::sync::Arc;

use self::statement::{Item, Term};
use super::sheet::{Row, line_of};
use crate::mir::{Diagnostic, Function, Header, Notes, Texts};
use crate::tables::Opcode;
use crate::target::Target;

/// So many lines are enough to tell the notation by.
const SAMPLE_LINES: usize = 200;
const NAME: &str = "program";

struct Statement<'a> {
    line: u32,
    column: u32,
    opcode: Opcode,
    terms: Vec<Term<'a>>,
}

/// Whether at least half of the lines are in the notation, or start as if they were, and none has markup.
pub fn is_written_in(rows: &[Row<'_>]) -> bool {
    let (mut plain, mut others) = (0, 0);
    let codes = rows.iter().map(Row::code).filter(|code| !code.is_empty());
    for code in codes.take(SAMPLE_LINES).map(|code| &code[..code.floor_char_boundary(400)]) {
        let (items, fault) = statement::parse(code);
        let has_statement = items.iter().any(|(_, item)| !matches!(item, Item::Label(_)));
        // `%0 = IMPLICIT_DEF` would pass for a copy.
        if code.starts_with(['`', '~', '>']) {
            return false;
        } else if has_statement && !code.starts_with('%')
            || statement::assigns(code) && !code.contains(['%', '$'])
        {
            plain += 1;
        } else if fault.is_some() || has_statement && code.contains("_DEF") {
            others += 1;
        }
    }
    plain > 0 && plain >= others
}

pub fn read(text: &str, notes: &mut Notes) -> Function {
    let header = Header { name: NAME.to_owned(), tracks_liveness: true, ..Header::default() };
    let mut function = Function::new(header, Arc::new(Target::plain()), Texts::default());
    let (mut outline, mut pairs) = (blocks::Outline::default(), Vec::new());
    for (row, code) in text.lines().enumerate() {
        let (line, (items, fault)) = (line_of(row), statement::parse(code));
        for (column, item) in items {
            match item {
                Item::Label(label) => outline.label(label, line, notes),
                Item::Pairs(names) => pairs.extend(names),
                Item::Statement(opcode, terms) => outline.push(Statement { line, column, opcode, terms }),
            }
        }
        fault.into_iter().for_each(|(column, cause)| notes.report(Diagnostic::error(line, column, cause)));
    }
    let placed = outline.lay_out(&mut function, notes);
    names::build(&placed, &pairs, &mut function, notes);
    liveness::complete(&mut function, notes);
    function
}

/// One more than the number in a name that a pass gave, such as `%5`, `a'5` or `bb.5`, so that the next one is new.
fn past_number(name: &str) -> u32 {
    name.rsplit_once(['%', '\'', '.'])
        .and_then(|(_, number)| number.parse::<u32>().ok())
        .map_or(0, |it| it.min(1 << 30) + 1)
}
