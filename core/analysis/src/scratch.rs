//! Data that is needed afresh for each register, block or search.

use std::ops::{Deref, DerefMut};

use cranelift_entity::{EntityRef, SecondaryMap};

/// A map that is cleared in constant time.
#[derive(Clone)]
pub struct Stamped<K: EntityRef, V: Copy + Default> {
    entries: SecondaryMap<K, (u32, V)>,
    round: u32,
}

impl<K: EntityRef, V: Copy + Default> Default for Stamped<K, V> {
    fn default() -> Self {
        Stamped { entries: SecondaryMap::new(), round: 1 }
    }
}

impl<K: EntityRef, V: Copy + Default> Stamped<K, V> {
    pub fn clear(&mut self) {
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.entries.clear();
            1
        });
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        let (round, value) = self.entries[key];
        (round == self.round).then_some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let (round, value) = &mut self.entries[key];
        (*round == self.round).then_some(value)
    }

    /// True if the key had no value.
    #[inline]
    pub fn set(&mut self, key: K, value: V) -> bool {
        if self.entries.get(key).is_none() {
            self.entries.resize(key.index() + key.index() / 2 + 32);
        }
        std::mem::replace(&mut self.entries[key], (self.round, value)).0 != self.round
    }

    pub fn remove(&mut self, key: K) {
        self.entries[key].0 = 0;
    }
}

/// Room to work in, or a cache. No result depends on it, so a checkpoint gets an empty one.
#[derive(Default)]
pub struct Scratch<T>(T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Scratch::default()
    }
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
