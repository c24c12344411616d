//! The engine through its public interface. One binary, to save link time.

mod reserved;
mod support;
