//! Stable sorts that share their code.
//!
//! Each use of the standard library's sorts compiles to kilobytes of its own, which the page must download.
//! These take about twice as long on a long slice, so a sort that shows in a profile should use those.

use std::cmp::Ordering;

/// Up to this length, inserting each item is fastest.
const SHORT: usize = 16;

pub trait Sorting<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        sort(self.len(), &mut Slice(self, compare));
    }
}

trait Items {
    fn compare(&mut self, a: usize, b: usize) -> Ordering;
    fn swap(&mut self, a: usize, b: usize);
}

struct Slice<'a, T, F>(&'a mut [T], F);

impl<T, F: FnMut(&T, &T) -> Ordering> Items for Slice<'_, T, F> {
    fn compare(&mut self, a: usize, b: usize) -> Ordering {
        (self.1)(&self.0[a], &self.0[b])
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }
}

#[inline(never)]
fn sort(len: usize, items: &mut dyn Items) {
    if len <= SHORT {
        for mut at in 1..len {
            while at > 0 && items.compare(at - 1, at).is_gt() {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
        return;
    }
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&a, &b| items.compare(a, b));
    // Follows each cycle of the permutation, and marks the places that have their item.
    for start in 0..len {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            if source == at {
                break;
            }
            items.swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        for len in 0..200 {
            let mut items: Vec<(usize, usize)> = (0..len).map(|at| ((at * at * 31 + len) % 13, at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|&(key, _)| key);
            items.order_by_key(|&(key, _)| key);
            assert_eq!(items, expected);
        }
    }
}
