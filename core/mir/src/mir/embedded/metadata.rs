//! Finds metadata nodes in the module's text, and fields in a node.

use super::{EmbeddedIr, unescape, unquote, words};
use crate::mir::lines::Lines;

/// The text of a node such as `!DILocation(line: 3, scope: !7)`.
#[derive(Clone, Copy)]
pub struct MetadataNode<'a>(&'a str);

impl EmbeddedIr {
    /// `text` starts with a reference such as `!7`, or with a node written in place.
    pub fn metadata<'a>(&'a self, text: &'a str) -> Option<MetadataNode<'a>> {
        let Some(id) = node_id(text) else { return Some(MetadataNode(text)) };
        let nodes = self.nodes.get_or_init(|| {
            let numbered = Lines::new(&self.text).filter_map(|line| {
                let value = line.start + line.text.find('=')? + 1;
                Some((node_id(line.code())?, value..line.end()))
            });
            numbered.collect()
        });
        Some(MetadataNode(&self.text[nodes.get(&id)?.clone()]))
    }
}

fn node_id(text: &str) -> Option<u32> {
    words(text).next()?.strip_prefix('!')?.parse().ok()
}

impl<'a> MetadataNode<'a> {
    /// The node's text from the field's value on.
    pub fn field(self, name: &str) -> Option<&'a str> {
        let (mut words, mut depth, mut previous) = (words(self.0), 0, "");
        words.find(|&word| {
            depth += i32::from(word == "(") - i32::from(word == ")");
            std::mem::replace(&mut previous, word) == name && word == ":" && depth == 1
        })?;
        Some(&self.0[words.next()?.as_ptr() as usize - self.0.as_ptr() as usize..])
    }

    pub fn number(self, name: &str) -> Option<u32> {
        words(self.field(name)?).next()?.parse().ok()
    }

    pub fn string(self, name: &str) -> Option<String> {
        Some(unescape(unquote(words(self.field(name)?).next()?)))
    }
}
