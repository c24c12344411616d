//! A processor's features, after `-mattr` has had its say.

use crate::tables::processors::{Processor, Processors};

pub(super) struct Features {
    tables: &'static Processors,
    enabled: Vec<bool>,
}

impl Features {
    /// Like `llc`, this ignores a feature that the target does not have.
    pub fn new(tables: &'static Processors, processor: Processor, changes: &str) -> Features {
        let mut features = Features { tables, enabled: vec![false; tables.features.len()] };
        for &feature in tables.numbers.get(processor.features) {
            features.enabled[usize::from(feature)] = true;
        }
        for change in changes.to_ascii_lowercase().split(',').map(str::trim) {
            match change.strip_prefix('-') {
                Some(name) => features.turn_off(name),
                None => features.turn_on(change.trim_start_matches('+')),
            }
        }
        features
    }

    #[inline]
    pub fn has(&self, name: &str) -> bool {
        self.tables.features.find(name).is_some_and(|feature| self.enabled[usize::from(feature)])
    }

    pub fn enabled(&self) -> impl Iterator<Item = &'static str> + use<'_> {
        let numbers = self.enabled.iter().zip(0..).filter(|&(&on, _)| on);
        numbers.map(|(_, feature)| self.tables.features.get(feature))
    }

    /// Which combination of the target's key features is on.
    pub fn key(&self) -> usize {
        self.tables.keys.iter().enumerate().map(|(bit, name)| usize::from(self.has(name)) << bit).sum()
    }

    fn turn_on(&mut self, name: &str) {
        // A wavefront has one size, so asking for one overrules the processor's.
        if name.starts_with("wavefrontsize") {
            for size in ["wavefrontsize16", "wavefrontsize32", "wavefrontsize64"] {
                self.turn_off(size);
            }
        }
        let mut pending = Vec::from_iter(self.tables.features.find(name));
        while let Some(feature) = pending.pop() {
            self.enabled[usize::from(feature)] = true;
            pending.extend(self.tables.implied(feature));
        }
    }

    /// What implies a feature goes with it.
    fn turn_off(&mut self, name: &str) {
        let mut gone = Vec::from_iter(self.tables.features.find(name));
        let mut next = 0;
        while let Some(&feature) = gone.get(next) {
            self.enabled[usize::from(feature)] = false;
            for other in 0..self.enabled.len() as u16 {
                if self.tables.implied(other).contains(&feature) && !gone.contains(&other) {
                    gone.push(other);
                }
            }
            next += 1;
        }
    }
}
