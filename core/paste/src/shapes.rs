//! Tells from one line, without its indentation, what kind of text it is.

use crate::mir::asm_flags;
use crate::mir::parse::{Outline, is_instruction_flag, is_suffix_keyword, register_flag};

/// A dump's `128B` or a message's `128r`, and the text after it.
pub fn slot_prefix(code: &str) -> Option<(u32, &str)> {
    let digits = code.bytes().take_while(u8::is_ascii_digit).count();
    let rest = code[digits..].strip_prefix(['B', 'e', 'r']).filter(|rest| rest.starts_with([' ', '\t']))?;
    Some((code[..digits].parse().ok()?, rest.trim_ascii_start()))
}

pub fn without_slot(code: &str) -> &str {
    slot_prefix(code).map_or(code, |(_, rest)| rest)
}

/// The number after one of the spellings of a block, and the text after it.
pub fn block_number(code: &str) -> Option<(u32, &str)> {
    let rest = ["bb.", "BB#", "%bb."].iter().find_map(|prefix| code.strip_prefix(prefix))?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    Some((rest[..digits].parse().ok()?, &rest[digits..]))
}

fn is_keyword(word: &str) -> bool {
    register_flag(word).is_some() || is_instruction_flag(word) || asm_flags::extra(word).is_some()
}

/// Two plain words in a row, outside comments, strings and brackets.
pub fn is_sentence(code: &str) -> bool {
    let end = code.bytes().position(|byte| b";\"(<`".contains(&byte)).unwrap_or(code.len());
    let code = code[..end].split("::").next().and_then(|code| code.split("/*").next()).unwrap_or("");
    let mut after_plain = false;
    code.split_ascii_whitespace().any(|word| {
        let letters = word.trim_end_matches([',', '.', ':', '?', '!']);
        let is_plain = letters.starts_with(char::is_alphabetic)
            && letters.chars().skip(1).all(|c| c.is_lowercase() || c == '\'')
            && !is_keyword(letters);
        std::mem::replace(&mut after_plain, is_plain) && is_plain
    })
}

#[derive(PartialEq, Eq)]
pub enum LineKind<'a> {
    /// A block header, one of its lists, or an instruction.
    Statement,
    /// Such as `RET` or `LLVM 17`: an instruction only if this is an opcode.
    Doubtful(&'a str),
    Other,
}

pub fn line_kind(code: &str) -> LineKind<'_> {
    const LISTS: [&str; 6] =
        ["successors:", "liveins:", "Live Ins:", "Predecessors according", "Successors according", "}"];
    let code = without_slot(code);
    if let Some((_, rest)) = block_number(code) {
        let is_header =
            rest.starts_with(':') || (code.starts_with('b') && (rest.contains(':') || !is_sentence(rest)));
        return if is_header { LineKind::Statement } else { LineKind::Other };
    }
    if LISTS.iter().any(|list| code.starts_with(list)) {
        return LineKind::Statement;
    }
    let mut words =
        code.strip_prefix("* ").unwrap_or(code).split_ascii_whitespace().filter(|word| !is_keyword(word));
    let Some(first) = words.next() else { return LineKind::Other };
    if first.starts_with(['%', '$']) {
        let mut rest = words.skip_while(|word| *word != "=");
        let is_def = rest.next().is_some() && code.split(" =").next().is_some_and(|defs| !is_sentence(defs));
        let names_opcode = rest.next().is_none_or(|word| word.contains(|c: char| c.is_ascii_uppercase()));
        return if is_def && names_opcode { LineKind::Statement } else { LineKind::Other };
    }
    let first = first.trim_end_matches(';');
    let is_opcode = first.starts_with(|c: char| c.is_ascii_alphabetic())
        && first.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && first.bytes().any(|byte| byte.is_ascii_uppercase());
    let second = words.next();
    let has_operands = second.is_none_or(|word| starts_operand(word) || first.contains('_'));
    match () {
        _ if !is_opcode || !has_operands || is_sentence(code) => LineKind::Other,
        _ if code.ends_with([':', '?']) && !code.contains(';') => LineKind::Other,
        _ if first.contains('_') || code.contains(['%', '$', '<', '&']) => LineKind::Statement,
        _ => LineKind::Doubtful(first),
    }
}

pub fn is_statement(code: &str) -> bool {
    line_kind(code) == LineKind::Statement
}

/// Whether `line` is a statement but for marks before it, or words after it that do not end a sentence.
pub fn may_be_code(line: &str) -> bool {
    let code = line.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && !"%$#;".contains(c));
    let is_quoted_in_sentence = line.contains('`') && !line.ends_with('`');
    let has_operand = code.split_once(' ').is_some_and(|(first, rest)| {
        is_statement(first)
            && first.contains('_')
            && rest.starts_with(|c: char| c.is_ascii_digit() || "%$@&".contains(c))
    });
    (line != "}" && is_statement(line))
        || (!is_quoted_in_sentence
            && (is_statement(code) || (has_operand && !code.ends_with(['.', '?', '!', ':']))))
}

/// Such as `...`, `[snip]` or `... 200 more lines ...`.
pub fn is_omission(code: &str) -> bool {
    let inside = code.trim_matches(['[', ']', '(', ')', '<', '>', '-', ' ']);
    inside.starts_with("..")
        || inside.starts_with(['…', '⋮'])
        || inside.eq_ignore_ascii_case("snip")
        || ["snipped", "omitted", "more lines"].iter().any(|end| inside.trim_end_matches('.').ends_with(end))
}

/// Such as `- basic block: %bb.0`, under a verifier's complaint.
pub fn is_report_field(code: &str) -> bool {
    let key = code.strip_prefix("- ").and_then(|field| field.split_once(':'));
    key.is_some_and(|(key, _)| {
        key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b' ' | b'.'))
    })
}

/// Whether `code` starts as an operand does, or as what follows the operands.
pub fn starts_operand(code: &str) -> bool {
    let word = code.split([' ', ',', '(']).next().unwrap_or(code);
    code.starts_with(|c: char| c.is_ascii_digit() || "%$@&!<-:;{(_,".contains(c))
        || register_flag(word).is_some()
        || is_suffix_keyword(word)
        || ["target-flags", "csr_", "pred:", "opt:", "mem:"].iter().any(|start| word.starts_with(start))
}

/// A virtual register's number, and the text of its ranges. A bullet or a short label, such as `RHS =`,
/// may stand before it.
pub fn interval(code: &str) -> Option<(u32, &str)> {
    let start = code.bytes().take(24).position(|byte| byte == b'%')?;
    let label =
        code[..start].trim_start_matches(['-', '*', '+', '•', ' ']).trim_end_matches(['`', ' ', '\t']);
    let is_label = label.is_empty()
        || label.starts_with(char::is_alphabetic) && label.ends_with([':', '='])
        || label.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    let rest = &code[start + 1..];
    let (number, ranges) = rest.strip_prefix("vreg").unwrap_or(rest).split_once([' ', '\t'])?;
    let ranges = ranges.trim_ascii_start().trim_start_matches("= ");
    (is_label && starts_ranges(ranges)).then_some((number.parse().ok()?, ranges.split('`').next()?))
}

pub fn starts_ranges(text: &str) -> bool {
    let has_segment =
        text.strip_prefix('[').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    has_segment || text.starts_with("EMPTY")
}

pub const FUNCTION_BANNER: &str = "Machine code for function ";
pub const COMPLAINT_BANNER: &str = "*** Bad machine code: ";

/// The text after `# Machine code for function `. Markdown can swallow the `#`.
pub fn function_banner(code: &str) -> Option<&str> {
    code.strip_prefix("# ").unwrap_or(code).strip_prefix(FUNCTION_BANNER)
}

/// Of what `function_banner` returns.
pub fn name_and_properties(banner: &str) -> (&str, &str) {
    let split = banner.rsplit_once(": ").filter(|_| !banner.contains("Properties: "));
    split.or(banner.split_once(':')).unwrap_or((banner, ""))
}

/// A line that only a dump has.
pub fn is_dump_line(code: &str) -> bool {
    match code.as_bytes().first() {
        Some(b'#' | b'M') => function_banner(code).is_some(),
        Some(b'*') => code.starts_with(COMPLAINT_BANNER),
        Some(b';') => code.starts_with("; predecessors: %bb."),
        Some(b'0'..=b'9') => slot_prefix(code).is_some_and(|(_, rest)| is_statement(rest)),
        _ => is_old_dump_line(code) && is_statement(code),
    }
}

/// A line in the syntax that dumps had before LLVM 7.
pub fn is_old_dump_line(code: &str) -> bool {
    const SIGNS: [&str; 5] = ["<def", "<imp-", "<kill>", "<BB#", "<earlyclobber"];
    code.starts_with("BB#")
        || code.contains("according to CFG")
        || code
            .split("%vreg")
            .skip(1)
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && code.contains(":%vreg"))
        || (code.contains('<') && SIGNS.iter().any(|sign| code.contains(sign)))
}

pub fn is_dag_line(code: &str) -> bool {
    code.starts_with("SelectionDAG has ")
        || code.contains("selection DAG: ")
        || code.contains(": ch = EntryToken")
}

/// The start of something at the top level of an IR module.
pub fn is_ir_item(code: &str) -> bool {
    const STARTS: [&str; 6] =
        ["declare ", "target triple", "target datalayout", "source_filename", "attributes #", "module asm"];
    is_definition(code)
        || STARTS.iter().any(|start| code.starts_with(start))
        || (code.starts_with(['@', '%', '!', '$'])
            && code.split_once(" = ").is_some_and(|(name, _)| !is_sentence(name)))
}

pub fn is_definition(code: &str) -> bool {
    code.starts_with("define ") && code.contains('@')
}

/// A field that only a MIR file has.
pub fn is_mir_field(code: &str) -> bool {
    Outline::starts_field(code)
        && !code.starts_with("liveins:")
        && !is_sentence(code.split_once(':').map_or("", |(_, value)| value))
}

/// A line of any form that is read here.
pub fn is_any_code(code: &str) -> bool {
    is_statement(code)
        || is_mir_field(code)
        || is_ir_item(code)
        || is_dump_line(code)
        || is_dag_line(code)
        || interval(code).is_some()
        || code.starts_with("0x")
}
