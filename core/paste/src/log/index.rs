//! Sorts the dumps of a log by function.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::ir;
use super::scan::{self, Entry, Kind, MODULE};
use crate::snapshot::Content;

pub struct Index<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Those with machine code, in the order in which it first appears.
    pub functions: Vec<Logged<'a>>,
    /// The last dump of the whole module that comes before any machine code.
    pub module: Option<Range<usize>>,
}

#[derive(Default)]
pub struct Logged<'a> {
    pub name: &'a str,
    pub dumps: Vec<Dump>,
    /// A position in `dumps`.
    pub first_machine: Option<usize>,
    /// The text of its last dump.
    latest: &'a str,
    /// How many of its last dumps show only loops or regions.
    open_parts: usize,
}

pub struct Dump {
    /// A position in `entries`.
    pub entry: usize,
    pub line: u32,
    pub content: Content,
}

impl<'a> Index<'a> {
    pub fn of(text: &'a str) -> Index<'a> {
        let entries = scan::entries(text);
        let (mut all, mut positions) = (Vec::<Logged>::new(), FxHashMap::default());
        let (mut order, mut module, mut current) = (Vec::new(), None, None);
        for (at, entry) in entries.iter().enumerate() {
            let mut named = |all: &mut Vec<Logged<'a>>, name| {
                *positions.entry(name).or_insert_with(|| {
                    all.push(Logged { name, ..Logged::default() });
                    all.len() - 1
                })
            };
            let dump = |content| Dump { entry: at, line: entry.line + 1, content };
            let unchanged = || Dump { line: entry.line, ..dump(Content::Unchanged) };
            match entry.kind {
                Kind::Machine(name) => {
                    let position = named(&mut all, name);
                    order.extend(all[position].first_machine.is_none().then_some(position));
                    let code = entry.code.clone();
                    all[position].add_machine(&text[code.clone()], dump(Content::Machine(code)));
                }
                Kind::Omitted(MODULE) => all
                    .iter_mut()
                    .filter(|it| it.first_machine.is_none())
                    .for_each(|it| it.add_unchanged(unchanged())),
                Kind::Omitted(name) => {
                    let position = *current.insert(named(&mut all, name));
                    all[position].add_unchanged(unchanged());
                }
                Kind::Module | Kind::Definitions => {
                    if entry.kind == Kind::Module && order.is_empty() {
                        module = Some(entry.code.clone());
                    }
                    let (mut line, mut counted) = (entry.line + 1, entry.code.start);
                    for (name, range) in ir::definitions(text, entry.code.clone()) {
                        line +=
                            scan::lines_in(&text[std::mem::replace(&mut counted, range.start)..range.start]);
                        let position = *current.insert(named(&mut all, name));
                        let dump = Dump { line, ..dump(Content::Ir(range.clone())) };
                        all[position].add_ir(&text[range.clone()], range, dump);
                    }
                }
                Kind::Part => {
                    if let Some(function) =
                        current.map(|at| &mut all[at]).filter(|it| it.first_machine.is_none())
                    {
                        function.add_part(dump(Content::Parts(Vec::new())), &entries);
                    }
                }
                Kind::Other => {}
            }
        }
        let functions = order.into_iter().map(|position| std::mem::take(&mut all[position])).collect();
        Index { entries, functions, module }
    }

    /// Whether some function is shown at two different passes. `-print-before` of one pass gives an input.
    pub fn has_passes(&self) -> bool {
        self.functions.iter().any(|function| {
            let machine = &function.dumps[function.first_machine.unwrap_or(0)..];
            machine.iter().any(|dump| self.entries[dump.entry].title != self.entries[machine[0].entry].title)
        })
    }
}

impl<'a> Logged<'a> {
    fn add(&mut self, text: &'a str, dump: Dump) {
        let is_same = std::mem::replace(&mut self.latest, text) == text;
        self.dumps.push(if is_same { Dump { content: Content::Unchanged, ..dump } } else { dump });
    }

    fn add_unchanged(&mut self, dump: Dump) {
        if !self.dumps.is_empty() {
            self.close_parts(None);
            self.dumps.push(dump);
        }
    }

    fn add_machine(&mut self, text: &'a str, dump: Dump) {
        self.close_parts(None);
        self.first_machine.get_or_insert(self.dumps.len());
        self.add(text, dump);
    }

    /// Passes on the module still print a function's IR once it has been compiled.
    fn add_ir(&mut self, text: &'a str, range: Range<usize>, dump: Dump) {
        if self.first_machine.is_none() {
            self.close_parts(Some(range));
            self.add(text, dump);
        }
    }

    /// Such passes take turns on each loop or region. Each becomes one step.
    fn add_part(&mut self, dump: Dump, entries: &[Entry<'_>]) {
        let (open, entry) = (self.dumps.len() - self.open_parts, &entries[dump.entry]);
        let known = self.dumps[open..].iter().position(|other| entries[other.entry].title == entry.title);
        let at = known.map_or(self.dumps.len(), |at| open + at);
        if known.is_none() {
            self.dumps.push(dump);
            self.open_parts += 1;
        }
        if let Content::Parts(ranges) = &mut self.dumps[at].content {
            ranges.push(entry.code.clone());
        }
    }

    fn close_parts(&mut self, whole: Option<Range<usize>>) {
        let open = self.dumps.len() - std::mem::take(&mut self.open_parts);
        for dump in &mut self.dumps[open..] {
            match (&mut dump.content, &whole) {
                (Content::Parts(ranges), Some(whole)) => ranges.push(whole.clone()),
                (content, _) => *content = Content::Unchanged,
            }
        }
    }
}
