//! Which function and which pass of one compile is which of the other.

use rustc_hash::FxHashMap;

use crate::compile::states::PassState;

/// Passes that changed both their name and their title, or gave way to another, as `key` spells them.
const RENAMED: [[&str; 2]; 12] = [
    ["simpleregistercoalescing", "registercoalescer"],
    ["ragreedy", "greedy"],
    ["phielimination", "phinodeelimination"],
    ["expandiselpseudos", "finalizeisel"],
    ["expandpostrapseudos", "postrapseudos"],
    ["prologepiloginserter", "prologepilog"],
    ["machinesinking", "machinesink"],
    ["peepholeoptimizer", "peepholeopt"],
    ["postmachinescheduler", "postmisched"],
    ["postrasched", "postmisched"],
    ["x86evextovexcompress", "x86compressevex"],
    ["riscvsextwremoval", "riscvoptwinstrs"],
];

/// The most pairs of passes that are weighed against each other.
const MOST_CELLS: usize = 1 << 22;

/// Positions on either side; at least one is there.
pub type Pair = [Option<usize>; 2];

/// Case, punctuation, a round such as `<sgpr>` and the new pass manager's `Pass` do not count.
fn key(name: &str) -> String {
    let letters = name.split('<').next().unwrap_or(name).chars().filter(char::is_ascii_alphanumeric);
    let key: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    let key = key.strip_suffix("pass").unwrap_or(&key);
    RENAMED.iter().find(|[old, _]| *old == key).map_or(key, |[_, new]| new).to_owned()
}

/// The most passes that can be paired in order. Where a pass runs more often on one side, the runs that
/// both change the code, or both leave it, go together. Between two pairs, A's passes come before B's.
pub fn passes(sides: &[Vec<PassState<'_>>; 2]) -> Vec<Pair> {
    let mut numbers: FxHashMap<String, usize> = FxHashMap::default();
    let mut number = |name| {
        let next = numbers.len();
        *numbers.entry(key(name)).or_insert(next)
    };
    let [a, b] =
        [0, 1].map(|side| sides[side].iter().map(|it| it.names().map(&mut number)).collect::<Vec<_>>());
    let worth = |i: usize, j: usize| match a[i].iter().any(|name| b[j].contains(name)) {
        true if sides[0][i].is_changed != sides[1][j].is_changed => 4,
        true => 5 + u32::from(sides[0][i].is_changed),
        false => 0,
    };
    // No one compile has this many passes, so they are only taken in turn.
    if (a.len() + 1).saturating_mul(b.len() + 1) > MOST_CELLS {
        let paired = (0..a.len().min(b.len())).take_while(|&at| worth(at, at) > 0).count();
        let rest =
            (paired..a.len()).map(|i| [Some(i), None]).chain((paired..b.len()).map(|j| [None, Some(j)]));
        return (0..paired).map(|at| [Some(at); 2]).chain(rest).collect();
    }
    let width = b.len() + 1;
    let mut best = vec![0; (a.len() + 1) * width];
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        let at = i * width + j;
        best[at] = (best[at + width + 1] + worth(i, j)).max(best[at + width]).max(best[at + 1]);
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < a.len() || j < b.len() {
        let at = i * width + j;
        let pair = match () {
            _ if i == a.len() => [None, Some(j)],
            _ if j == b.len() => [Some(i), None],
            _ if worth(i, j) > 0 && best[at] == best[at + width + 1] + worth(i, j) => [Some(i), Some(j)],
            _ if best[at] == best[at + width] => [Some(i), None],
            _ => [None, Some(j)],
        };
        (i, j) = (i + usize::from(pair[0].is_some()), j + usize::from(pair[1].is_some()));
        pairs.push(pair);
    }
    pairs
}

/// Without the numbers that LLVM appends to keep names apart, as in `f.llvm.4711` or `f.12`.
fn stem(mut name: &str) -> &str {
    while let Some((rest, last)) = name.rsplit_once('.')
        && (matches!(last, "llvm" | "__uniq") || last.bytes().all(|byte| byte.is_ascii_digit()))
    {
        name = rest;
    }
    name
}

/// A's functions in order, then those that only B has. Two lone functions go together whatever their names.
pub fn functions([a, b]: [&[String]; 2]) -> Vec<Pair> {
    if let ([_], [_]) = (a, b) {
        return vec![[Some(0); 2]];
    }
    let (mut partners, mut is_taken) = (vec![None; a.len()], vec![false; b.len()]);
    for spelling in [(|name| name) as fn(&str) -> &str, stem] {
        let mut free: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for at in (0..b.len()).rev().filter(|&at| !is_taken[at]) {
            free.entry(spelling(&b[at])).or_default().push(at);
        }
        for (name, partner) in a.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = free.get_mut(spelling(name)).and_then(Vec::pop);
            partner.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    let only_b = (0..b.len()).filter(|&at| !is_taken[at]).map(|at| [None, Some(at)]);
    partners.into_iter().enumerate().map(|(at, partner)| [Some(at), partner]).chain(only_b).collect()
}
