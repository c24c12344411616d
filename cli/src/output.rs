//! Writing results and messages.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes to a file, or for `-` to standard output.
pub fn write(path: &Path, text: &str) -> Result {
    stream(path, |take| take(text))
}

/// Writes the pieces that `produce` hands over, as they come.
pub fn stream(path: &Path, produce: impl Fn(&mut dyn FnMut(&str))) -> Result {
    let write_all = |out: &mut dyn Write| {
        let mut written = Ok(());
        produce(&mut |piece| {
            if written.is_ok() {
                written = out.write_all(piece.as_bytes());
            }
        });
        written?;
        out.flush()
    };
    let written = if is_standard_stream(path) {
        write_all(&mut io::stdout().lock())
    } else {
        File::create(path).and_then(|mut file| write_all(&mut file))
    };
    match written {
        // A reader such as `head` has seen all it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| Error::Failed(format!("cannot write {}: {error}", path.display()))),
    }
}

pub fn print(text: &str) -> Result {
    write(Path::new("-"), text)
}

/// A line on standard error, where a failure to write has nowhere to be reported.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}
