//! How large a text may be.

pub const MAX_INPUT_BYTES: usize = 256 << 20;
pub const MAX_INPUT_LINES: usize = 5_000_000;
/// `-print-after-all` makes gigabytes of one source file. Positions in a text have 32 bits, and a browser's
/// whole memory has no more.
const LOG_FACTOR: usize = if usize::BITS > 32 { 15 } else { 4 };
pub const MAX_LOG_BYTES: usize = LOG_FACTOR * MAX_INPUT_BYTES;

/// The most bytes and lines for a text that begins with `start`.
pub fn limits(start: &[u8]) -> (usize, usize) {
    let is_log = memchr::memmem::find(&start[..start.len().min(1 << 16)], b"*** IR Dump ").is_some();
    let factor = if is_log { LOG_FACTOR } else { 1 };
    (factor * MAX_INPUT_BYTES, factor * MAX_INPUT_LINES)
}
