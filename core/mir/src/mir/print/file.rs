//! Prints a file: the IR module, and then a YAML document for each function.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::write_function;
use crate::mir::embedded::words;
use crate::mir::lines::Lines;
use crate::mir::{EmbeddedIr, Function};

/// For a guess at the size, which saves copying the text as it grows.
const USUAL_LINE_BYTES: usize = 64;

/// Functions that have been printed, with what the top of their file needs to know of them.
#[derive(Default)]
pub struct Documents {
    pub text: String,
    /// Functions read from MIR share one module, but selection gives each function its own.
    modules: Vec<Arc<EmbeddedIr>>,
    names: Vec<Box<str>>,
    /// Those that code with no IR module names.
    globals: BTreeSet<String>,
}

impl Documents {
    pub fn add(&mut self, function: &Function) {
        let start = self.text.len();
        self.text.reserve(USUAL_LINE_BYTES * (function.insts.len() + function.vregs.len()));
        write_function(function, &mut self.text);
        if function.header.ir.is_empty() {
            self.note_globals(start);
        }
        if self.modules.last().is_none_or(|last| !Arc::ptr_eq(last, &function.header.ir)) {
            self.modules.push(function.header.ir.clone());
        }
        self.names.push(function.header.name.as_str().into());
    }

    fn note_globals(&mut self, start: usize) {
        let text = Some(&self.text[start..]).filter(|text| text.contains('@')).unwrap_or("");
        for word in text.lines().filter(|line| line.contains('@')).flat_map(words) {
            if word.len() > 1 && word.starts_with('@') {
                self.globals.insert(word[1..].trim_matches('"').to_owned());
            }
        }
    }

    /// The file for `text`, which is the document of `function`, without that function's IR.
    pub(super) fn with_stub_ir(function: &Function, text: String) -> String {
        let names = vec![function.header.name.as_str().into()];
        let mut documents = Documents { text, names, ..Documents::default() };
        documents.note_globals(0);
        documents.into_file()
    }

    /// With `ir` in place of the functions' own.
    pub(super) fn under(self, ir: Arc<EmbeddedIr>) -> Documents {
        Documents { modules: vec![ir], ..self }
    }

    pub(super) fn into_file(self) -> String {
        let mut file = String::new();
        top_of_file(&[&self], &mut |piece| file.push_str(piece));
        file + &self.text
    }
}

/// Hands over, in pieces, what stands above the text of `all`. It does not look at that text.
pub fn top_of_file(all: &[&Documents], take: &mut dyn FnMut(&str)) {
    let ir = joined_ir(all);
    write_ir(&if ir.is_empty() { stub_ir(all).into() } else { ir }, take);
}

fn joined_ir<'a>(all: &[&'a Documents]) -> Cow<'a, str> {
    let mut modules: Vec<&EmbeddedIr> = all.iter().flat_map(|it| &it.modules).map(|ir| &**ir).collect();
    modules.dedup_by(|a, b| std::ptr::eq(*a, *b) || a.text() == b.text());
    let mut ir = Cow::from(modules.first().map_or("", |first| first.text()));
    let later = modules.iter().skip(1).flat_map(|module| module.text().split_inclusive('\n'));
    later.filter(|line| !line.starts_with("target ")).for_each(|line| ir.to_mut().push_str(line));
    ir
}

/// `llc` needs a declaration of each global that the code names.
fn stub_ir(all: &[&Documents]) -> String {
    let mut globals = BTreeSet::new();
    globals.extend(all.iter().flat_map(|it| &it.globals).map(String::as_str));
    let mut ir = String::new();
    if !globals.is_empty() {
        for name in all.iter().flat_map(|it| &it.names) {
            globals.remove(&**name);
            ir.extend(["define void @\"", &name.replace('"', "\\22"), "\"() { unreachable }\n"]);
        }
    }
    ir.extend(globals.into_iter().flat_map(|name| ["@\"", name, "\" = external global i8\n"]));
    ir
}

pub(super) fn write_ir(ir: &str, take: &mut dyn FnMut(&str)) {
    const PIECE_BYTES: usize = 1 << 16;
    if ir.is_empty() {
        return;
    }
    let mut piece = String::from("--- |\n");
    // The first line sets the block's indentation, so it must have none of its own.
    for line in Lines::new(ir.trim_start()) {
        piece.extend(["  ", line.text, "\n"]);
        if piece.len() >= PIECE_BYTES {
            take(&piece);
            piece.clear();
        }
    }
    take(&(piece + "...\n"));
}
