//! The engine through its public interface. One binary, to save link time.

mod mir_text;
mod paste;
mod coalescer;
mod reserved;
mod flags;
mod link;
mod support;
mod timeline;
