//! Replaces a file only once its new content is whole, so that a full disk leaves the old one.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::interrupt;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn write(path: &Path, produce: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let Some(target) = replaceable(path)? else {
        // Appending truncates nothing that the shell has opened for `/dev/stdout`.
        return produce(&mut File::options().append(true).open(path)?);
    };
    let mut draft = draft_for(&target)?;
    interrupt::remove_on_exit(draft.path());
    produce(draft.as_file_mut())?;
    draft.persist(target)?;
    Ok(())
}

/// Fails as `write` would before its first byte, and changes nothing.
pub fn check(path: &Path) -> io::Result<()> {
    replaceable(path)?.map_or(Ok(()), |target| draft_for(&target).map(drop))
}

/// Where the file is, or is to be, behind any symbolic links. `None` for a device, a pipe, or the
/// name of an open stream, whose reader would not see a new file.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(None);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    Ok(Some(path))
}

/// A temporary file beside `target`, since a rename cannot leave the file system.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    // A rename would succeed over a file that may not be written.
    let old = match File::options().append(true).open(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    let folder = target.parent().unwrap_or(target);
    let draft =
        tempfile::Builder::new().prefix(".lanescope-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}

/// As far as this user may: only root can give a file away.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = (fchown(file, None, Some(old.gid())), fchown(file, Some(old.uid()), None));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
