//! What reading has to say about a text: what is wrong with it, and what was changed to read it.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    /// Part of the text could not be read.
    Error,
    /// The text was read, but names something that is not modelled.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    pub severity: Severity,
    pub cause: String,
}

impl Diagnostic {
    pub fn error(line: u32, column: u32, cause: impl Into<String>) -> Diagnostic {
        Diagnostic { line, column, severity: Severity::Error, cause: cause.into() }
    }

    pub fn warning(line: u32, column: u32, cause: impl Into<String>) -> Diagnostic {
        Diagnostic { line, column, severity: Severity::Warning, cause: cause.into() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{}:{}: {severity}: {}", self.line, self.column, self.cause)
    }
}

/// One kind of change, made `count` times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    /// Where it was first made.
    pub line: u32,
    pub count: u32,
    pub what: String,
}

/// Each list stops growing at this length, so that no input makes it slow or unreadable.
const MOST: usize = 200;

/// How many more there are than each list holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unlisted {
    pub errors: usize,
    pub warnings: usize,
    pub repairs: usize,
}

#[derive(Debug, Default)]
pub struct Notes {
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub repairs: Vec<Repair>,
    /// Some repair was of what another version of LLVM writes.
    pub has_ported: bool,
    /// The lines after which the text leaves some out.
    pub gaps: BTreeSet<u32>,
    error_count: usize,
    broken_lines: BTreeSet<u32>,
    warning_causes: FxHashSet<String>,
    unlisted_repairs: FxHashSet<String>,
}

impl Notes {
    /// For reading these lines apart from the others.
    pub(super) fn within(lines: Range<u32>, gaps: &BTreeSet<u32>, has_ported: bool) -> Notes {
        Notes { gaps: gaps.range(lines).copied().collect(), has_ported, ..Notes::default() }
    }

    /// Likewise, for notes that `absorb` will take back.
    pub(super) fn fork(&self, lines: Range<u32>) -> Notes {
        let broken_lines = self.broken_lines.range(lines.clone()).copied().collect();
        Notes { broken_lines, ..Notes::within(lines, &self.gaps, self.has_ported) }
    }

    /// As if they had been noted here, provided that `fork` lists all of its repairs.
    pub(super) fn absorb(&mut self, fork: Notes) {
        self.has_ported |= fork.has_ported;
        self.error_count += fork.unlisted().errors;
        fork.errors.into_iter().chain(fork.warnings).for_each(|diagnostic| self.report(diagnostic));
        self.warning_causes.extend(fork.warning_causes);
        for Repair { line, count, what } in fork.repairs {
            self.repeated_repair(line, count, &what);
        }
    }

    /// A warning counts only where its cause first appears.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        match diagnostic.severity {
            Severity::Error => {
                self.error_count += 1;
                self.broken_lines.insert(diagnostic.line);
                if self.errors.len() < MOST {
                    self.errors.push(diagnostic);
                }
            }
            Severity::Warning => {
                if self.warning_causes.insert(diagnostic.cause.clone()) && self.warnings.len() < MOST {
                    self.warnings.push(diagnostic);
                }
            }
        }
    }

    pub fn unlisted(&self) -> Unlisted {
        Unlisted {
            errors: self.error_count.saturating_sub(MOST),
            warnings: self.warning_causes.len().saturating_sub(MOST),
            repairs: self.unlisted_repairs.len(),
        }
    }

    /// For a warning that would only follow from an error on the same line.
    pub fn report_unless_broken(&mut self, diagnostic: Diagnostic) {
        if !self.broken_lines.contains(&diagnostic.line) {
            self.report(diagnostic);
        }
    }

    /// A repair of what another version of LLVM writes.
    pub fn port(&mut self, line: u32, what: &str) {
        self.has_ported = true;
        self.repair(line, what);
    }

    pub fn repair(&mut self, line: u32, what: &str) {
        self.repeated_repair(line, 1, what);
    }

    fn repeated_repair(&mut self, line: u32, count: u32, what: &str) {
        if let Some(known) = self.repairs.iter_mut().find(|known| known.what == what) {
            known.count += count;
        } else if self.repairs.len() < MOST {
            self.repairs.push(Repair { line, count, what: what.to_owned() });
        } else {
            self.unlisted_repairs.insert(what.to_owned());
        }
    }
}
