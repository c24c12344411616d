//! A table whose clones share what neither has changed.
//!
//! Going back in a pass starts from a clone of its state, and a few steps change very little of that.
//! So entries lie in small pages, and a page is copied only when a table that shares it writes to it.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, Keys};
// It has no weak references, so a write to an unshared page takes no atomic exchange.
use triomphe::Arc;

const PAGE: usize = 32;

/// Past its end, every entry reads as the default, and writing one makes the table grow.
#[derive(Clone)]
pub struct Paged<K, V> {
    pages: Vec<Arc<[V; PAGE]>>,
    len: usize,
    blank: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for Paged<K, V> {
    fn default() -> Self {
        Paged { pages: Vec::new(), len: 0, blank: V::default(), key: PhantomData }
    }
}

impl<K: EntityRef, V> Paged<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn is_valid(&self, key: K) -> bool {
        key.index() < self.len
    }

    pub fn get(&self, key: K) -> Option<&V> {
        self.is_valid(key).then(|| &self[key])
    }

    pub fn push(&mut self, value: V) -> K
    where
        V: Clone + Default,
    {
        let key = K::new(self.len);
        self[key] = value;
        key
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.len = 0;
    }

    pub fn keys(&self) -> Keys<K> {
        Keys::with_len(self.len)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.keys().map(|key| (key, &self[key]))
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.keys().map(|key| &self[key])
    }

    /// Every key whose entry may differ in `other`. That is few, if one is a recent clone of the other.
    pub fn unshared_keys(&self, other: &Self) -> impl Iterator<Item = K> {
        let is_shared = |&page: &usize| {
            self.pages.get(page).zip(other.pages.get(page)).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
        };
        let (count, len) = (self.pages.len().max(other.pages.len()), self.len.max(other.len));
        let pages = (0..count).filter(move |page| !is_shared(page));
        pages.flat_map(move |page| page * PAGE..len.min((page + 1) * PAGE)).map(K::new)
    }

    /// Shares no page afterwards.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V>
    where
        V: Clone,
    {
        self.pages.iter_mut().flat_map(Arc::make_mut).take(self.len)
    }

    /// The new pages share one blank page, so a table with few entries is small.
    #[cold]
    fn own_page(&mut self, page: usize)
    where
        V: Clone + Default,
    {
        if self.pages.len() <= page {
            self.pages.resize(page + 1, Arc::new(std::array::from_fn(|_| V::default())));
        }
        Arc::make_mut(&mut self.pages[page]);
    }
}

impl<K: EntityRef, V> Index<K> for Paged<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        match self.pages.get(key.index() / PAGE) {
            Some(page) => &page[key.index() % PAGE],
            None => &self.blank,
        }
    }
}

impl<K: EntityRef, V: Clone + Default> IndexMut<K> for Paged<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        self.len = self.len.max(key.index() + 1);
        let page = key.index() / PAGE;
        if !self.pages.get(page).is_some_and(Arc::is_unique) {
            self.own_page(page);
        }
        &mut Arc::get_mut(&mut self.pages[page]).expect("the page is not shared")[key.index() % PAGE]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::Inst;

    #[test]
    fn a_clone_shares_all_but_the_pages_that_change() {
        let mut table: Paged<Inst, usize> = Paged::default();
        let keys: Vec<Inst> = (0..100).map(|value| table.push(value)).collect();
        let clone = table.clone();
        table[keys[40]] = 0;
        assert_eq!((table[keys[40]], table[keys[41]]), (0, 41));
        assert!(clone.values().copied().eq(0..100));
        assert!(table.unshared_keys(&clone).eq(keys[32..64].iter().copied()));
    }

    #[test]
    fn only_writing_makes_it_grow() {
        let (mut table, far) = (Paged::<Inst, u8>::default(), Inst::new(70));
        assert_eq!((table[far], table.get(far), table.len()), (0, None, 0));
        table[far] = 1;
        assert_eq!((table.values_mut().count(), table.get(far)), (71, Some(&1)));
    }
}
