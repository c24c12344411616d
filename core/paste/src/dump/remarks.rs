//! What stands beside the code of a dump: LLVM's source locations, and what people point at.

use crate::shapes;

/// What starts a remark, after a space. No operand starts so.
const MARKS: [&str; 10] = ["<-", "<=", "<<", "//", "# ", "-- ", "^", "←", "⟵", "⬅"];

/// The positions of `code` that are outside strings and parentheses.
fn outside(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut depth) = (false, 0);
    code.bytes().enumerate().filter(move |&(_, byte)| {
        let was_outside = !in_string && depth == 0;
        match byte {
            b'"' => in_string = !in_string,
            b'(' if !in_string => depth += 1,
            b')' if !in_string && depth > 0 => depth -= 1,
            _ => {}
        }
        was_outside
    })
}

/// Where the `;` of a comment stands.
pub fn comment(code: &str) -> Option<usize> {
    memchr::memchr(b';', code.as_bytes())?;
    outside(code).find(|&(_, byte)| byte == b';').map(|(at, _)| at)
}

/// Where a person's remark starts, such as `<-- this one` or `(this is the copy)`.
pub fn remark(code: &str) -> Option<usize> {
    let starts_remark = |rest: &str| {
        let bracketed = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        MARKS.iter().any(|mark| rest.starts_with(mark)) || bracketed.is_some_and(shapes::is_sentence)
    };
    // Memory operands are bracketed words too.
    let operands_end = || code.find(" :: (").unwrap_or(code.len());
    let spaces = outside(code).filter(|&(_, byte)| byte == b' ' || byte == b'\t').map(|(at, _)| at + 1);
    spaces
        .filter(|&at| starts_remark(&code[at..]))
        .find(|&at| !code[at..].starts_with('(') || at < operands_end())
}
