//! Cuts a module down to what one machine function refers to.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{EmbeddedIr, words};
use crate::mir::lines::Lines;

/// A definition, declaration, type, attribute group or metadata node.
struct Item<'a> {
    /// `None` for what is always kept, such as the triple.
    name: Option<&'a str>,
    text: Cow<'a, str>,
}

impl EmbeddedIr {
    /// The IR that `mir`, the text of `function`, needs. Other functions lose their bodies, and this
    /// one gets `new_body` if there is one.
    pub(crate) fn slice(&self, function: &str, new_body: Option<&str>, mir: &str) -> String {
        let own = self.definitions.get(function).map(|range| range.start);
        // A block address can name a block of any function.
        let keep_all = self.text.contains("blockaddress(") || mir.contains("blockaddress(");
        let items = self.items(|start| match () {
            _ if keep_all => None,
            _ if Some(start) == own => new_body,
            _ => Some("unreachable"),
        });
        let mut unreached: FxHashMap<&str, usize> =
            items.iter().enumerate().filter_map(|(index, item)| Some((item.name?, index))).collect();
        let mut kept: Vec<bool> = items.iter().map(|item| item.name.is_none()).collect();
        let mut pending: Vec<&str> = vec![mir, self.signature(function).unwrap_or("")];
        pending.extend(items.iter().filter(|item| item.name.is_none()).map(|item| &*item.text));
        while let Some(text) = pending.pop() {
            for index in words(text).filter_map(|word| unreached.remove(word)) {
                kept[index] = true;
                pending.push(&items[index].text);
            }
        }
        items.iter().zip(kept).filter(|(_, kept)| *kept).flat_map(|(item, _)| [&*item.text, "\n"]).collect()
    }

    fn items<'b>(&self, new_body: impl Fn(usize) -> Option<&'b str>) -> Vec<Item<'_>> {
        let mut items = Vec::new();
        let mut lines = Lines::new(&self.text);
        while let Some(line) = lines.next() {
            let Some(first) = words(line.text).next() else { continue };
            // An item runs on while a bracket is open, and a definition until its body has been seen.
            let (mut depth, mut last, mut opened) = (0, line, first != "define");
            let mut body = None;
            loop {
                for word in words(last.text) {
                    if word == "{" && depth == 0 {
                        body = Some(word.as_ptr().addr() - self.text.as_ptr().addr());
                        opened = true;
                    }
                    depth += i32::from(matches!(word, "{" | "(" | "["))
                        - i32::from(matches!(word, "}" | ")" | "]"));
                }
                let Some(next) = (depth > 0 || !opened).then(|| lines.next()).flatten() else { break };
                last = next;
            }
            let whole = &self.text[line.start..last.end()];
            let name = match first {
                "source_filename" => continue,
                "define" | "declare" => words(whole).find(|word| word.starts_with('@')),
                "attributes" => words(whole).nth(1),
                "!llvm.module.flags" | "!llvm.dbg.cu" => None,
                _ => Some(first).filter(|word| word.starts_with(['@', '%', '!'])),
            };
            let text = match body.filter(|_| first == "define").zip(new_body(line.start)) {
                Some((body, new)) => format!("{}{{ {new} }}", &self.text[line.start..body]).into(),
                None => whole.into(),
            };
            items.push(Item { name, text });
        }
        items
    }
}
