//! The lanescope engine: LLVM back-end passes that run one decision at a time.
//!
//! It does no I/O and uses no web types. `docs/architecture.md` maps the folders.

pub mod analysis;
pub mod bug;
pub mod check;
pub mod explain;
pub mod generate;
pub mod ir;
pub mod lesson;
pub mod link;
pub mod mir;
pub mod order;
pub mod paged;
pub mod pass;
pub mod paste;
pub mod reduce;
pub mod tables;
pub mod target;
pub mod timeline;
pub mod view;
