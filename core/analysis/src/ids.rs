//! Liveness sorts a list of blocks for each register, which a comparison sort makes its main cost.

use cranelift_entity::EntityRef;

use crate::tables::set_bits;

/// Sorts ids of which no two are equal, in linear time if they lie close together.
pub fn sort_distinct<K: EntityRef>(ids: &mut [K]) {
    if ids.len() < 2 {
        return;
    }
    let (low, high) =
        ids.iter().fold((usize::MAX, 0), |(low, high), id| (low.min(id.index()), high.max(id.index())));
    let words = high.saturating_sub(low) / 32 + 1;
    if words > ids.len() {
        return ids.sort_unstable_by_key(|id| id.index());
    }
    let mut bits = vec![0u32; words];
    ids.iter().map(|id| id.index() - low).for_each(|bit| bits[bit / 32] |= 1 << (bit % 32));
    ids.iter_mut().zip(set_bits(bits.into_iter())).for_each(|(id, bit)| *id = K::new(low + bit));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinct_ids_are_sorted_whether_close_or_far_apart() {
        for step in [1, 7, 1000] {
            let expected: Vec<_> = (5..90).map(|number| crate::mir::Block::new(number * step)).collect();
            let mut ids = expected.clone();
            fastrand::Rng::with_seed(1).shuffle(&mut ids);
            sort_distinct(&mut ids);
            assert_eq!(ids, expected);
        }
    }
}
