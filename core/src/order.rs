//! Stable sorting, compiled once.
//!
//! `slice::sort` brings several kilobytes of code for each type and closure, and the page has to
//! download them all. Here one sort works on positions, and a caller adds only its comparison.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order(&mut self)
    where
        T: Ord;

    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order(&mut self)
    where
        T: Ord,
    {
        let swaps = swaps(self.len(), &|a, b| self[a].cmp(&self[b]));
        apply(self, swaps);
    }

    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let swaps = swaps(self.len(), &|a, b| key(&self[a]).cmp(&key(&self[b])));
        apply(self, swaps);
    }
}

fn apply<T>(items: &mut [T], swaps: Vec<u32>) {
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other as usize);
    }
}

/// For each place in turn, the one to swap it with. Empty if all is in order.
#[inline(never)]
#[expect(clippy::disallowed_methods, reason = "this is the one sort")]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<u32> {
    if (1..count).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<u32> = (0..count as u32).collect();
    sources.sort_by(|&a, &b| compare(a as usize, b as usize));
    for place in 0..count {
        // An item that lay in an earlier place has been swapped away since.
        while (sources[place] as usize) < place {
            sources[place] = sources[sources[place] as usize];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "the standard sort is the reference")]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut items: Vec<(u8, usize)> = (0..count).map(|place| (random.u8(..12), place)).collect();
            let (mut expected, mut whole) = (items.clone(), items.clone());
            expected.sort_by_key(|item| item.0);
            items.order_by(|item| item.0);
            whole.order();
            assert_eq!((&items, &whole), (&expected, &expected));
        }
    }
}
