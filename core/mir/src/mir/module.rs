//! The contents of one `.mir` file.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{EmbeddedIr, Function};

#[derive(Clone, Default)]
pub struct Module {
    pub ir: Arc<EmbeddedIr>,
    /// All of them, unless `parse::File::read_spread` has left some `unheld`.
    pub functions: Vec<Function>,
    pub unheld: Option<Arc<dyn Unheld>>,
}

pub type Question<'a> = &'a (dyn Fn(&Function) -> bool + Sync);

/// The functions that are read again for each use. A trait, so that the page carries none of its code.
pub trait Unheld: Send + Sync {
    /// Positions and the count are those of the whole file.
    fn count(&self) -> usize;
    fn name(&self, index: usize) -> &str;
    fn function(&self, index: usize) -> Function;
    fn any(&self, holds: Question<'_>) -> bool;
}

impl Module {
    pub fn count(&self) -> usize {
        self.unheld.as_ref().map_or(self.functions.len(), |unheld| unheld.count())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|index| match &self.unheld {
            Some(unheld) => unheld.name(index),
            None => &self.functions[index].header.name,
        })
    }

    pub fn function(&self, index: usize) -> Option<Cow<'_, Function>> {
        let unheld = || Some(self.unheld.as_ref().filter(|it| index < it.count())?.function(index));
        self.functions.get(index).map(Cow::Borrowed).or_else(|| unheld().map(Cow::Owned))
    }

    pub fn any(&self, holds: Question<'_>) -> bool {
        self.functions.iter().any(holds) || self.unheld.as_ref().is_some_and(|unheld| unheld.any(holds))
    }

    /// The functions that only the IR defines. `llc` takes each for a machine function with no blocks.
    pub fn bodiless(&self) -> Vec<&str> {
        let mut names = self.ir.defined_names();
        let with_code: FxHashSet<&str> = self.names().filter(|_| !names.is_empty()).collect();
        let is_compiled =
            |name: &str| !self.ir.signature(name).unwrap_or("").contains(" available_externally ");
        names.retain(|name| !with_code.is_empty() && !with_code.contains(name) && is_compiled(name));
        names
    }
}
