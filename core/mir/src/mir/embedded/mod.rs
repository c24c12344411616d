//! The IR module at the top of a MIR file. It is kept as text, and read only as far as machine
//! passes need it: the triple, and each function's attributes and calling convention.

mod metadata;
mod signature;
mod slice;
mod words;

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
pub(crate) use words::unescape;
use words::unquote;
pub(super) use words::words;

use super::lines::Lines;

const ABI_FLAG: &str = "!\"target-abi\", !";

#[derive(Debug, Default)]
pub struct EmbeddedIr {
    text: String,
    /// It has only signatures and attributes, and so is never printed.
    is_outline: bool,
    triple: Range<usize>,
    abi: Range<usize>,
    /// The first line of each `define`, by the function's name.
    definitions: FxHashMap<String, Definition>,
    /// The names and values in each attribute group, by `#N`.
    groups: FxHashMap<String, Vec<(String, String)>>,
    /// What follows the `=` of each numbered metadata node.
    nodes: OnceLock<FxHashMap<u32, Range<usize>>>,
}

#[derive(Debug)]
struct Definition {
    signature: Range<usize>,
    /// Passes ask for these often, and a signature can be long.
    parts: OnceLock<signature::Parts>,
}

impl EmbeddedIr {
    pub fn new(text: String) -> EmbeddedIr {
        let mut ir = EmbeddedIr::default();
        let mut lines = Lines::new(&text);
        while let Some(line) = lines.next() {
            let code = line.code();
            let after_equals = || line.start + line.text.find('=').map_or(0, |at| at + 1)..line.end();
            if code.starts_with("define ") {
                let mut last = line;
                while !words(last.text).any(|word| word == "{")
                    && let Some(next) = lines.next()
                {
                    last = next;
                }
                if let Some(name) =
                    words(&text[line.start..last.end()]).find_map(|word| word.strip_prefix('@'))
                {
                    let definition = Definition { signature: line.start..last.end(), parts: OnceLock::new() };
                    ir.definitions.insert(unescape(unquote(name)), definition);
                }
            } else if let Some(id) = code.strip_prefix("attributes ").and_then(|rest| words(rest).next()) {
                let attributes = signature::attributes(&text[after_equals()]);
                ir.groups.insert(
                    id.to_owned(),
                    attributes.map(|(name, value)| (name.into(), value.into())).collect(),
                );
            } else if code.starts_with("target triple") {
                ir.triple = after_equals();
            } else if let Some(at) =
                (code.starts_with('!') && code.contains(ABI_FLAG)).then(|| line.text.find(ABI_FLAG)).flatten()
            {
                ir.abi = line.start + at + ABI_FLAG.len()..line.end();
            }
        }
        EmbeddedIr { text, ..ir }
    }

    /// `text` has no more than the triple, the first line of each definition, and attributes.
    pub fn outline(text: String) -> EmbeddedIr {
        EmbeddedIr { is_outline: true, ..EmbeddedIr::new(text) }
    }

    /// Empty for an outline.
    pub fn text(&self) -> &str {
        if self.is_outline { "" } else { &self.text }
    }

    /// The line that defines a group such as `#0`.
    pub fn attribute_group(&self, id: &str) -> Option<&str> {
        self.text
            .lines()
            .find(|line| line.strip_prefix("attributes ").and_then(|rest| words(rest).next()) == Some(id))
    }

    pub fn is_empty(&self) -> bool {
        self.text().is_empty()
    }

    /// Empty if the module has none.
    pub fn triple(&self) -> &str {
        words(&self.text[self.triple.clone()]).next().map_or("", unquote)
    }

    /// The module's `target-abi` flag.
    pub fn abi(&self) -> Option<&str> {
        words(&self.text[self.abi.clone()]).next().map(unquote)
    }

    pub fn defines(&self, function: &str) -> bool {
        !self.is_outline && self.definitions.contains_key(function)
    }

    /// In the order of the text.
    pub fn defined_names(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.definitions.iter().map(|(name, it)| (it.signature.start, name.as_str())).collect();
        names.sort_unstable();
        names.into_iter().map(|(_, name)| name).collect()
    }

    /// The text from `define` to the opening brace.
    pub fn signature(&self, function: &str) -> Option<&str> {
        Some(&self.text[self.definition(function)?.signature.clone()])
    }

    fn definition(&self, function: &str) -> Option<&Definition> {
        // The timeline of a function that a verifier's report is also about is called `f.log`.
        let logged = || self.definitions.get(function.strip_suffix(".log").filter(|_| self.is_outline)?);
        self.definitions.get(function).or_else(logged)
    }

    fn parts(&self, function: &str) -> Option<(&str, &signature::Parts)> {
        let Definition { signature, parts } = self.definition(function)?;
        let text = &self.text[signature.clone()];
        Some((text, parts.get_or_init(|| signature::Parts::of(text))))
    }

    pub(super) fn calling_convention(&self, function: &str) -> &str {
        self.parts(function).map_or("", |(text, parts)| &text[parts.convention.clone()])
    }

    pub(super) fn attribute(&self, function: &str, name: &str) -> Option<&str> {
        let (text, parts) = self.parts(function)?;
        signature::attributes(&text[parts.attributes.clone()]).find_map(|(own, value)| {
            match own.starts_with('#').then(|| self.groups.get(own)).flatten() {
                Some(group) => group.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str()),
                None => (own == name).then_some(value),
            }
        })
    }
}
