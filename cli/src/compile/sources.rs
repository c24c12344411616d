//! Puts the source files that a log's locations name at its end.
//!
//! A name in debug information is no reason to read a file: `#line` and IR can name any, and the log may be shared.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::mir::EmbeddedIr;
use lanescope_core::paste;

use crate::output;
use crate::source::Source;

const SOURCE_EXTENSIONS: [&str; 18] = [
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "inc", "cl", "clcpp", "cu", "cuh", "hip", "rs",
    "zig", "swift",
];

pub enum Readable {
    /// What `clang` itself has read.
    Files {
        paths: BTreeSet<PathBuf>,
        stdin: Option<Arc<String>>,
    },
    /// Source files below the folder of an IR file.
    Below(PathBuf),
    Nothing,
}

impl Readable {
    pub fn beside(input: &Path) -> Readable {
        let file =
            input.canonicalize().ok().filter(|file| file.is_file() && !output::is_standard_stream(input));
        file.and_then(|file| file.parent().map(Path::to_owned)).map_or(Readable::Nothing, Readable::Below)
    }

    fn read(&self, name: &str, directory: &str) -> Option<Arc<String>> {
        let real = |folder: &Path| folder.join(name).canonicalize().ok().filter(|path| path.is_file());
        let path = match self {
            Readable::Files { stdin, .. } if name == "<stdin>" => return stdin.clone(),
            Readable::Files { paths, .. } => [directory, "."]
                .into_iter()
                .filter_map(|folder| real(folder.as_ref()))
                .find(|path| paths.contains(path)),
            Readable::Below(top) => {
                let is_source = |path: &PathBuf| {
                    path.extension()
                        .is_some_and(|found| SOURCE_EXTENSIONS.iter().any(|known| found == *known))
                };
                [directory.as_ref(), &**top]
                    .into_iter()
                    .filter_map(real)
                    .find(|path| path.starts_with(top) && is_source(path))
            }
            Readable::Nothing => None,
        };
        Some(Source::load(&path?).ok()?.text)
    }
}

/// `ir` is the module, whose `DIFile`s say where each name is.
pub fn append(log: &mut String, ir: &EmbeddedIr, readable: &Readable) {
    let files = ir.text().lines().filter(|line| line.starts_with('!')).filter_map(|line| {
        let file = ir.metadata(&line[line.find("!DIFile(")?..])?;
        Some((file.string("filename")?, file.string("directory")?))
    });
    let (code, mut done) = (log.len(), BTreeSet::new());
    for (name, directory) in files {
        if !done.contains(&name)
            && log[..code].contains(&format!(" {name}:"))
            && let Some(text) = readable.read(&name, &directory)
        {
            paste::append_source(log, &name, &text);
            done.insert(name);
        }
    }
    if matches!(readable, Readable::Below(_)) && !done.is_empty() {
        output::tell(&format!("note: the log holds the source of {}", Vec::from_iter(done).join(", ")));
    }
}
