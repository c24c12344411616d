//! Decides which part has which function. Functions go by position, which every copy of a module shares.

use anyhow::{Context, Result};
use walrus::ir::{Visitor, dfs_in_order};
use walrus::{ElementItems, ExportItem, FunctionId, FunctionKind, Module};

/// In instructions. LLVM merges equal functions under any one of their names, and most such are small.
const LEAST_SIZE: u64 = 40;

pub struct Plan {
    pub part_count: usize,
    /// For each function, the part that the list names it for.
    named: Vec<Option<usize>>,
    in_first: Vec<bool>,
    /// The functions that are called from outside their part, each with that part.
    pub entries: Vec<(usize, usize)>,
}

impl Plan {
    pub fn new(module: &Module, list: &str) -> Result<Plan> {
        let (part_count, named) = named(module, list)?;
        let callees = callees(module);
        // For the first part, and then for each later one.
        let mut reached = vec![vec![false; named.len()]; part_count + 1];
        let mut entries = Vec::new();
        let mut waiting: Vec<(usize, Option<usize>)> = roots(module).map(|root| (root, None)).collect();
        // Entries wait until the first part is complete, as later ones take from it what they can.
        let mut started = 0;
        while let Some((function, part)) = waiting.pop().or_else(|| {
            started += 1;
            entries.get(started - 1).map(|&(entry, part)| (entry, Some(part)))
        }) {
            match named[function] {
                Some(own) if part != Some(own) => {
                    entries.extend(Some((function, own)).filter(|entry| !entries.contains(entry)));
                }
                _ if reached[0][function] => {}
                _ if std::mem::replace(&mut reached[part.map_or(0, |part| part + 1)][function], true) => {}
                _ => waiting.extend(callees[function].iter().map(|&callee| (callee, part))),
            }
        }
        Ok(Plan { part_count, named, in_first: reached.swap_remove(0), entries })
    }

    /// Whether `part` calls the function, or its stub, in the first part.
    pub fn is_imported(&self, function: usize, part: usize) -> bool {
        self.in_first[function] || self.named[function].is_some_and(|own| own != part)
    }
}

/// The number of parts, and each function's. Where two lines match, the earlier wins.
fn named(module: &Module, list: &str) -> Result<(usize, Vec<Option<usize>>)> {
    let is_large = |kind: &FunctionKind| matches!(kind, FunctionKind::Local(it) if it.size() >= LEAST_SIZE);
    let names = module.funcs.iter().map(|it| it.name.as_deref().filter(|_| is_large(&it.kind)));
    let names: Vec<String> = names.map(|name| path(name.unwrap_or_default())).collect();
    let (mut count, mut named) = (0, vec![None; names.len()]);
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            count += 1;
            continue;
        }
        let part = usize::checked_sub(count, 1).context("the list must start with a heading")?;
        // Another compiler may inline it, and the site is then only larger.
        if !names.iter().any(|name| name.starts_with(line)) {
            eprintln!("warning: no function matches `{line}` of parts.txt");
        }
        for (named, _) in named.iter_mut().zip(&names).filter(|(_, name)| name.starts_with(line)) {
            named.get_or_insert(part);
        }
    }
    Ok((count, named))
}

/// Without a method's leading `<`, and the `[hash]` after each crate.
fn path(name: &str) -> String {
    let is_hash = |piece: &str| piece.strip_suffix(']').is_some_and(|it| u64::from_str_radix(it, 16).is_ok());
    let pieces = name.trim_start_matches('<').split_inclusive(['[', ']']);
    pieces.fold(String::new(), |mut path, piece| {
        if is_hash(piece) {
            _ = path.pop()
        } else {
            path += piece
        }
        path
    })
}

/// What is exported, and what may be called through the function table.
fn roots(module: &Module) -> impl Iterator<Item = usize> {
    let exported = module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(function) => Some(function),
        _ => None,
    });
    let in_table = module.elements.iter().flat_map(|element| match &element.items {
        ElementItems::Functions(functions) => &functions[..],
        ElementItems::Expressions(..) => &[],
    });
    exported.chain(module.start).chain(in_table.copied()).map(|function| function.index())
}

fn callees(module: &Module) -> Vec<Vec<usize>> {
    struct Callees(Vec<usize>);
    impl Visitor<'_> for Callees {
        fn visit_function_id(&mut self, function: &FunctionId) {
            self.0.push(function.index());
        }
    }
    let of = |function: &walrus::Function| {
        let mut callees = Callees(Vec::new());
        if let FunctionKind::Local(local) = &function.kind {
            dfs_in_order(&mut callees, local, local.entry_block());
        }
        callees.0
    };
    module.funcs.iter().map(of).collect()
}

#[cfg(test)]
mod tests {
    use walrus::FunctionBuilder;

    use super::*;

    /// Each function calls earlier ones, and the last is exported.
    fn module(functions: &[(&str, &[usize])]) -> Module {
        let (mut module, mut ids) = (Module::default(), Vec::new());
        for &(name, callees) in functions {
            let mut builder = FunctionBuilder::new(&mut module.types, &[], &[]);
            builder.name(name.to_owned());
            (0..LEAST_SIZE).for_each(|_| _ = builder.func_body().i32_const(0).drop());
            callees.iter().for_each(|&callee| _ = builder.func_body().call(ids[callee]));
            ids.push(builder.finish(Vec::new(), &mut module.funcs));
        }
        module.exports.add("main", ids[ids.len() - 1]);
        module
    }

    #[test]
    fn a_part_takes_what_only_it_calls_and_enters_others_through_stubs() {
        let module = module(&[
            ("common", &[]),
            ("helper", &[0]),
            ("app[1f]::check", &[1]),
            ("app[1f]::ir::inner", &[1, 2]),
            ("app[1f]::ir::parse", &[3]),
            ("main", &[0, 4]),
        ]);
        let plan = Plan::new(&module, "[IR]\napp::ir::\n[Checks]\napp::check").unwrap();
        assert_eq!(plan.entries, [(4, 0), (2, 1)]);
        let imported = (0..5).map(|function| plan.is_imported(function, 0));
        assert!(imported.eq([true, false, true, false, false]));
    }
}
