//! What the coalescer asks of a target.
