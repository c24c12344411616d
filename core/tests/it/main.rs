//! The engine through its public interface. One binary, to save link time.

#![allow(clippy::unwrap_used)]

mod back;
mod bugs;
mod checks;
mod coalescer;
mod compile;
mod dumps;
mod exports;
mod flags;
mod front;
mod generated;
mod greedy;
mod guilty;
mod intervals;
mod ir;
mod ir_pointers;
mod lessons;
mod link;
mod link_excerpts;
mod link_passing;
mod locations;
mod machine_cp;
mod mir_text;
mod paste;
mod pictures;
mod pressure;
mod readers;
mod reduce;
mod registers;
mod relax;
mod reserved;
mod run_lines;
mod runs;
mod ssa;
mod support;
mod textbook;
mod timeline;
mod transcript;
mod verifier;
mod whole_compile;
