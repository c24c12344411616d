//! Writing results and messages.

mod file;
mod overwrite;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

pub use overwrite::{Overwrite, lost_by_printing, refuse_same_file};

use crate::{Error, Result};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes to a file, or for `-` to standard output.
pub fn write(path: &Path, text: &str) -> Result {
    stream(path, |take| {
        take(text);
        Ok(())
    })
}

/// Writes the pieces that `produce` hands over, as they come.
pub fn stream(path: &Path, produce: impl FnOnce(&mut (dyn FnMut(&str) + Send)) -> io::Result<()>) -> Result {
    let is_shown = is_standard_stream(path) && io::stdout().is_terminal();
    let write_all = |out: &mut (dyn Write + Send)| {
        let mut written = Ok(());
        produce(&mut |piece| {
            if written.is_ok() {
                let piece = if is_shown { visible(piece) } else { piece.into() };
                written = out.write_all(piece.as_bytes());
            }
        })?;
        written?;
        out.flush()
    };
    let written = if is_standard_stream(path) {
        write_all(&mut io::stdout())
    } else {
        file::write(path, |file| write_all(file))
    };
    match written {
        // A reader such as `head` has seen all it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| cannot_write(path, &error)),
    }
}

/// For a command that works long before it writes.
pub fn check(path: &Path) -> Result {
    if is_standard_stream(path) {
        Ok(())
    } else {
        file::check(path).map_err(|error| cannot_write(path, &error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot write {}: {error}", path.display()))
}

/// Writes text that is meant for reading, and so may reach a terminal through a pipe or a file.
pub fn report(path: &Path, text: &str) -> Result {
    write(path, &visible(text))
}

pub fn print(text: &str) -> Result {
    report(Path::new("-"), text)
}

/// A line on standard error.
pub fn tell(line: &str) {
    tell_styled(&visible(line));
}

/// For a line whose control characters are all our own. A failure to write has nowhere to be reported.
pub fn tell_styled(line: &str) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// Spells out, as JSON does, the control characters by which a name could command a terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    // LLVM starts a name that must not be mangled with U+0001, which does nothing in a terminal.
    let is_command = |c: char| c.is_control() && !matches!(c, '\n' | '\t' | '\u{1}');
    // Reports are large, and a test of bytes with no early exit is done many at a time.
    let may_command = |byte: u8| (byte < b' ' && byte != b'\n') | (byte == 0x7f) | (byte == 0xc2);
    if !text.bytes().fold(false, |found, byte| found | may_command(byte)) || !text.contains(is_command) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_command(character) {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown.into()
}
