//! IR without the names of its values and blocks, or the numbers of its attributes and metadata.

use rustc_hash::FxHashMap;

/// Each local name becomes its place among the names, in the order in which they first appear.
pub fn anonymous(ir: &str) -> Vec<String> {
    let mut places: FxHashMap<&str, usize> = FxHashMap::default();
    let mut words = Vec::new();
    for line in ir.lines().filter_map(|line| line.split(" ; ").next()) {
        let label = line.trim_end().strip_suffix(':').filter(|_| !line.starts_with(' '));
        for word in line.split([' ', ',', '(', ')', '[', ']']).filter(|word| !word.is_empty()) {
            let is_numbered = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit());
            let next = places.len();
            match label.or(word.strip_prefix('%')) {
                Some(name) => words.push(format!("%{}", places.entry(name).or_insert(next))),
                None if word.strip_prefix(['#', '!']).is_some_and(is_numbered) => {}
                None => words.push(word.to_owned()),
            }
        }
    }
    words
}
