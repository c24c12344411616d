//! The calling convention and the attributes in the first line of a `define`.

use std::ops::Range;

use super::words::{unquote, words};
use crate::mir::text::span_in;

/// Spans of the signature, which are empty for what it lacks.
#[derive(Debug)]
pub(super) struct Parts {
    pub convention: Range<usize>,
    /// From the parameters to the opening brace.
    pub attributes: Range<usize>,
}

impl Parts {
    pub fn of(signature: &str) -> Parts {
        let before_name = words(signature).take_while(|word| !word.starts_with('@'));
        let convention = before_name.filter(|word| !word.starts_with('%')).find(|word| is_convention(word));
        let (mut rest, mut depth) = (words(signature).skip_while(|word| !word.starts_with('@')), 0);
        let closing = rest.find(|&word| {
            depth += i32::from(word == "(") - i32::from(word == ")");
            word == ")" && depth == 0
        });
        let end =
            rest.find(|&word| word == "{").map_or(signature.len(), |brace| span_in(signature, brace).start);
        Parts {
            convention: convention.map_or(0..0, |word| span_in(signature, word)),
            attributes: closing.map_or(0..0, |word| span_in(signature, word).end..end),
        }
    }
}

fn is_convention(word: &str) -> bool {
    const FAMILIES: [&str; 9] =
        ["amdgpu_", "aarch64_", "arm_", "x86_", "riscv_", "spir_", "ptx_", "avr_", "msp430_"];
    word.ends_with("cc")
        || (FAMILIES.iter().any(|family| word.starts_with(family))
            && !matches!(word, "x86_fp80" | "x86_mmx" | "x86_amx"))
}

/// Each name with its value, which may be empty, and both without quotes.
pub(super) fn attributes(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut words = words(text).peekable();
    std::iter::from_fn(move || {
        let name = words.next()?;
        Some((unquote(name), words.next_if_eq(&"=").and_then(|_| words.next()).map_or("", unquote)))
    })
}
