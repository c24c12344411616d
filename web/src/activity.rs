//! The root's `data-state`: `busy` while anything is on its way to the screen.
//!
//! The attribute is set directly, not through a render, so that it is `busy` before the event that
//! started the work has returned, and `ready` only once the frame that shows the result is painted.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Waker};

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use crate::browser;

/// What takes a core or the network from the page waits until the user has paused this long.
pub const PAUSE_MS: u32 = 400;

thread_local! {
    static OPEN: Cell<u32> = const { Cell::new(0) };
    static STARTED: Cell<u32> = const { Cell::new(0) };
    static POINTER_MOVES: Cell<u32> = const { Cell::new(0) };
    static FAILED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the page `busy` while it lives, and until the next frame after that.
pub struct Busy(());

impl Busy {
    pub fn begin() -> Busy {
        OPEN.set(OPEN.get() + 1);
        STARTED.set(STARTED.get().wrapping_add(1));
        show("busy");
        Busy(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        OPEN.set(OPEN.get() - 1);
        if OPEN.get() > 0 {
            return;
        }
        let started = STARTED.get();
        spawn_local(async move {
            // Yew spreads a long render over several tasks, and the frame may give a pane its size.
            finish_rendering();
            browser::next_frame().await;
            TimeoutFuture::new(0).await;
            finish_rendering();
            if STARTED.get() == started {
                show(if FAILED.get() { "error" } else { "ready" });
            }
        });
    }
}

/// Keeps the page `busy` until `task` has ended.
pub fn spawn(task: impl Future<Output = ()> + 'static) {
    let busy = Busy::begin();
    spawn_local(async move {
        task.await;
        drop(busy);
    });
}

/// Chooses whether the page comes to rest in `error` or in `ready`.
pub fn set_failed(failed: bool) {
    FAILED.set(failed);
    drop(Busy::begin());
}

pub fn note_pointer() {
    POINTER_MOVES.set(POINTER_MOVES.get().wrapping_add(1));
}

/// Ends once the page and the pointer have been at rest for this long.
pub async fn pause(milliseconds: u32) {
    let counts = || (STARTED.get(), POINTER_MOVES.get());
    loop {
        let earlier = counts();
        TimeoutFuture::new(milliseconds).await;
        if counts() == earlier && OPEN.get() == 0 {
            return;
        }
    }
}

/// Awaits one slice of a long job. If the page had work meanwhile, it then gets the cores until the user pauses.
pub async fn giving_way<T>(slice: impl Future<Output = T>) -> T {
    let earlier = STARTED.get();
    let result = slice.await;
    if STARTED.get() != earlier {
        pause(PAUSE_MS).await;
    }
    result
}

/// One poll runs all that Yew has queued. Two tasks that awaited it would wake each other for ever.
fn finish_rendering() {
    let _ = pin!(yew::scheduler::flush()).poll(&mut Context::from_waker(Waker::noop()));
}

fn show(state: &str) {
    browser::set_root_attribute("data-state", state);
}
