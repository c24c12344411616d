//! The lanescope engine: LLVM back-end passes that run one decision at a time.
//!
//! It does no I/O and uses no web types. This crate only gathers its layers, which `docs/architecture.md` maps.

pub use lanescope_analysis::{self as analysis, bug};
pub use lanescope_check as check;
pub use lanescope_driver::{compile, explain, lesson, link, pane, practice, reduce, timeline};
pub use lanescope_ir as ir;
pub use lanescope_mir::{mir, paged, tables, target};
pub use lanescope_passes as pass;
pub use lanescope_paste as paste;
pub use lanescope_view as view;
