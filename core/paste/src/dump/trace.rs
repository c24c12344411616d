//! An excerpt of `-debug-only=regalloc`: instructions and intervals among a pass's running commentary.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sections::Section;
use crate::mir::{Function, Notes};
use crate::shapes;
use crate::sheet::{Row, line_of};
use crate::sorting::Sorting;

/// Where instructions have slots, a line with none that starts with a plain word is not one of them.
fn is_commentary(code: &str) -> bool {
    let word = code.split([' ', '\t', ':']).next().unwrap_or(code);
    let is_plain = word.len() > 1 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    is_plain && word.starts_with(char::is_alphabetic) && !shapes::is_statement(code)
}

/// Leaves each instruction as it is first shown, and each register with its first class. `rows` start at
/// row `start` of the text.
pub fn without_commentary(rows: &mut [Row<'_>], start: usize, notes: &mut Notes) {
    if !rows.iter().any(|row| shapes::slot_prefix(row.code()).is_some()) {
        return;
    }
    let mut is_trace = false;
    for (index, row) in rows.iter_mut().enumerate().filter(|(_, row)| is_commentary(row.code())) {
        is_trace |= row.starts_with("Considering merging");
        row.clear();
        notes.repair(line_of(start + index), "Ignored text that is not code");
    }
    let (mut slots, mut classes) = (FxHashSet::default(), FxHashMap::default());
    for (index, row) in rows.iter_mut().enumerate().filter(|_| is_trace) {
        match shapes::slot_prefix(row.code()) {
            Some((slot, _)) if slots.insert(slot) => {
                row.rewrite(with_first_classes(row.code(), &mut classes))
            }
            Some(_) => {
                row.clear();
                notes.repair(line_of(start + index), "Read each instruction as the trace first shows it");
            }
            None => {}
        }
    }
}

/// A join may narrow a register's class between one line and the next.
fn with_first_classes(code: &str, classes: &mut FxHashMap<String, String>) -> String {
    let mut rewrite = |word: &str| {
        let (operand, rest) = word.split_once(':').filter(|_| word.starts_with('%'))?;
        let (class, tail) = rest.split_at(rest.find([',', '(', ';']).unwrap_or(rest.len()));
        let first = classes.entry(operand.split('.').next()?.to_owned()).or_insert_with(|| class.to_owned());
        Some(format!("{operand}:{first}{tail}"))
    };
    let words = code.split_inclusive([' ', '\t']).map(|piece| {
        let word = piece.trim_end();
        rewrite(word).map_or_else(|| piece.to_owned(), |new| new + &piece[word.len()..])
    });
    words.collect()
}

/// A trace shows copies in the order of the work list, and a report in that of its complaints.
pub fn order_by_slot(function: &mut Function, section: &Section) {
    for block in function.layout.clone() {
        let numbered =
            function.block_insts(block).map(|inst| Some((section.slot_on(function.insts[inst].line)?, inst)));
        let Some(mut insts) = numbered.collect::<Option<Vec<_>>>() else { continue };
        insts.order();
        for (_, inst) in insts {
            function.remove(inst);
            function.insert(inst, block, None);
        }
    }
}
