//! Which block of a dump is which of the state before it.

use rustc_hash::FxHashMap;

use super::likeness::{Side, exact, hash};
use crate::mir::Block;

/// In order, the items of `old` and `new` that have the same key.
pub fn pair_up<T: Copy>(old: &[(T, u64)], new: &[(T, u64)]) -> Vec<(T, T)> {
    let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    old.iter().enumerate().rev().for_each(|(at, &(_, key))| waiting.entry(key).or_default().push(at));
    new.iter().filter_map(|&(item, key)| Some((old[waiting.get_mut(&key)?.pop()?].0, item))).collect()
}

/// A pass may number all blocks afresh. Then only their names and their code say which is which.
pub fn paired_blocks(old: &Side<'_>, new: &Side<'_>) -> Vec<(Block, Block)> {
    let [mut olds, mut news] = [old, new].map(|side| {
        let function = side.function;
        let describe = |&block: &Block| {
            let data = &function.blocks[block];
            let of_ir = function.text(data.attributes).split(',').find(|it| it.contains("%ir-block."));
            let code = function.block_insts(block).fold(0, |all, inst| hash((all, exact(side, inst))));
            (block, [u64::from(data.number), hash((function.text(data.name), of_ir)), code])
        };
        function.layout.iter().map(describe).collect::<Vec<_>>()
    });
    let names: FxHashMap<u64, u64> = olds.iter().map(|(_, [number, name, _])| (*number, *name)).collect();
    let keeps_numbers =
        news.iter().all(|(_, [number, name, _])| names.get(number).is_none_or(|old| old == name));
    let rounds: &[&[usize]] = if keeps_numbers { &[&[0]] } else { &[&[0, 1, 2], &[1, 2], &[1], &[2]] };
    let mut pairs = Vec::new();
    for fields in rounds {
        let keyed = |blocks: &[(Block, [u64; 3])]| {
            let key = |facts: &[u64; 3]| fields.iter().fold(0, |all, &field| hash((all, facts[field])));
            blocks.iter().enumerate().map(|(at, (_, facts))| (at, key(facts))).collect::<Vec<_>>()
        };
        let mut is_paired = [vec![false; olds.len()], vec![false; news.len()]];
        for (a, b) in pair_up(&keyed(&olds), &keyed(&news)) {
            pairs.push((olds[a].0, news[b].0));
            (is_paired[0][a], is_paired[1][b]) = (true, true);
        }
        for (blocks, is_paired) in [&mut olds, &mut news].into_iter().zip(is_paired) {
            let mut is_paired = is_paired.into_iter();
            blocks.retain(|_| is_paired.next() == Some(false));
        }
    }
    pairs
}
