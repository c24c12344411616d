//! The fields of a function's header: which exist, their defaults, and what they used to be.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::rows;
use crate::mir::parse::Part;
use crate::mir::{Function, Notes, Yaml};

static DEFAULTS: LazyLock<FxHashMap<&str, &str>> =
    LazyLock::new(|| rows(include_str!("fields.txt")).map(|row| (row[0], row[1])).collect());

pub fn is_function_key(key: &str) -> bool {
    DEFAULTS.contains_key(key)
}

pub fn remove_defaults(fields: &mut Yaml) {
    prune(fields, "");
}

fn prune(node: &mut Yaml, path: &str) {
    match node {
        Yaml::Scalar(_) => {}
        Yaml::List(rows) => rows.iter_mut().for_each(|row| prune(row, path)),
        Yaml::Map(fields) => fields.retain_mut(|(key, value)| {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            prune(value, &path);
            match value {
                Yaml::Scalar(text) => !text.is_empty() && DEFAULTS.get(&*path) != Some(&text.as_str()),
                // For these two, being empty is not the same as being absent.
                _ if matches!(&*path, "calleeSavedRegisters" | "machineFunctionInfo") => true,
                Yaml::List(rows) => !rows.is_empty(),
                Yaml::Map(fields) => !fields.is_empty(),
            }
        }),
    }
}

pub fn port(function: &mut Function, part: &Part<'_>, notes: &mut Notes) {
    for (key, lines) in part.fields.iter().filter(|field| !is_function_key(field.0)) {
        function.header_mut().fields.remove(key);
        notes.repair(lines.number(), &format!("Dropped the field `{key}`, which LLVM 22 does not have"));
    }
}
