//! Ctrl-C, or a request to terminate. It leaves no unfinished file behind.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::threads::lock;
use crate::{Error, output};

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static IS_ASKED_FOR: AtomicBool = AtomicBool::new(false);
static MUST_CLEAN_UP: AtomicBool = AtomicBool::new(false);
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn stop() {
    let is_due = !IS_CAUGHT.load(Ordering::Relaxed) || IS_ASKED_FOR.swap(true, Ordering::Relaxed);
    if is_due && !MUST_CLEAN_UP.load(Ordering::Relaxed) {
        lock(&DRAFTS).iter().for_each(|draft| drop(std::fs::remove_file(draft)));
        std::process::exit(130);
    }
}

/// From now on the first only asks to stop with the best result so far, and a second stops at once.
pub fn catch() {
    IS_CAUGHT.store(true, Ordering::Relaxed);
    match ctrlc::set_handler(stop) {
        Ok(()) | Err(ctrlc::Error::MultipleHandlers) => {}
        Err(error) => output::tell(&format!("warning: Ctrl-C will lose the result so far: {error}")),
    }
}

pub fn remove_on_exit(draft: &Path) {
    lock(&DRAFTS).push(draft.to_owned());
    // This declines if there is a handler already, or if signals are ignored, as under `nohup`.
    let _ = ctrlc::try_set_handler(stop);
}

pub fn is_asked_for() -> bool {
    IS_ASKED_FOR.load(Ordering::Relaxed)
}

/// A test that was cut short says nothing about the input.
pub fn or_interrupted(error: Error) -> Error {
    if is_asked_for() { Error::Failed("stopped before there was a result".to_owned()) } else { error }
}

/// While one exists, a second Ctrl-C waits too: exiting would leave a process or a folder behind.
pub struct PendingCleanup(());

impl PendingCleanup {
    pub fn new() -> PendingCleanup {
        MUST_CLEAN_UP.store(true, Ordering::Relaxed);
        PendingCleanup(())
    }
}

impl Drop for PendingCleanup {
    fn drop(&mut self) {
        MUST_CLEAN_UP.store(false, Ordering::Relaxed);
    }
}
