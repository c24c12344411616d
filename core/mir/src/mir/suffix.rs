//! What follows an instruction's operands: notes such as `debug-location !7`, then memory operands.

use super::{Function, Inst, Text};

#[derive(Clone, Copy, Default)]
pub struct Suffix<'a> {
    /// Symbols and metadata that a copy of the instruction shares.
    pub notes: &'a str,
    /// `debug-instr-number N`, by which debug instructions refer to this very instruction.
    pub number: &'a str,
    /// `debug-location ...`.
    pub location: &'a str,
    /// `(load ...), (store ...)`.
    pub memory: &'a str,
}

/// Suffixes are short and mostly empty, so that `str::find` would take longer to set up than to search.
pub(super) fn split_before<'a>(text: &'a str, word: &str) -> (&'a str, &'a str) {
    let mut starts = memchr::memchr_iter(word.as_bytes()[0], text.as_bytes());
    text.split_at(starts.find(|&start| text[start..].starts_with(word)).unwrap_or(text.len()))
}

impl<'a> Suffix<'a> {
    pub fn of(function: &'a Function, inst: Inst) -> Suffix<'a> {
        let text = function.text(function.insts[inst].suffix);
        let (rest, memory) = split_before(text, "::");
        let memory = memory.strip_prefix("::").unwrap_or(memory);
        let (rest, location) = split_before(rest, "debug-location ");
        let (notes, number) = split_before(rest, "debug-instr-number ");
        let [notes, number, location, memory] =
            [notes, number, location, memory].map(|part| part.trim_matches([',', ' ']));
        Suffix { notes, number, location, memory }
    }

    pub fn text(self) -> String {
        let notes: Vec<&str> =
            [self.notes, self.number, self.location].into_iter().filter(|part| !part.is_empty()).collect();
        match (notes.join(", "), self.memory) {
            (notes, "") => notes,
            (notes, memory) => format!("{notes} :: {memory}").trim_start().to_owned(),
        }
    }
}

impl Function {
    /// The `debug-location` of `inst`, as a suffix for a new instruction.
    pub fn location_of(&self, inst: Inst) -> Text {
        let suffix = Some(self.insts[inst].suffix).filter(|suffix| !suffix.is_empty());
        suffix.map_or(Text::EMPTY, |suffix| self.texts.part(suffix, Suffix::of(self, inst).location))
    }

    pub fn set_suffix(&mut self, inst: Inst, text: &str) {
        self.insts[inst].suffix = self.texts.add(text);
    }
}
