//! The engine through its public interface. One binary, to save link time.

mod coalescer;
mod mir_text;
mod paste;
mod reserved;
mod flags;
mod link;
mod support;
mod timeline;
