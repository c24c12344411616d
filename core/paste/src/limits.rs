//! How large a text may be.

pub const MAX_INPUT_BYTES: usize = 256 << 20;
pub const MAX_INPUT_LINES: usize = 5_000_000;
/// `-print-after-all` makes gigabytes of one source file. Positions in a text have 32 bits, and a browser's
/// whole memory has no more.
const LOG_FACTOR: usize = if usize::BITS > 32 { 15 } else { 4 };
pub const MAX_LOG_BYTES: usize = LOG_FACTOR * MAX_INPUT_BYTES;
/// The lines of a real log average 40 bytes or more, so it meets the other limit first.
const MAX_LOG_LINES: usize = 2 * LOG_FACTOR * MAX_INPUT_LINES;

/// The most bytes and lines for a text that begins with `start`.
pub fn limits(start: &[u8]) -> (usize, usize) {
    let is_log = memchr::memmem::find(&start[..start.len().min(1 << 16)], b"*** IR Dump ").is_some();
    if is_log { (MAX_LOG_BYTES, MAX_LOG_LINES) } else { (MAX_INPUT_BYTES, MAX_INPUT_LINES) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_log_of_short_lines_may_have_all_of_its_bytes() {
        let dump = "# *** IR Dump After Machine CSE ***:\nbb.0:\n  %0:gpr = COPY $x10\n  $x10 = COPY %0:gpr\n  PseudoRET implicit killed $x10, implicit killed $x11\n";
        let (bytes, lines) = super::limits(dump.as_bytes());
        assert!(bytes / dump.len() * dump.lines().count() < lines);
    }
}
