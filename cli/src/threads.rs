//! Work on many functions at once, on every core.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;
/// With so many pieces ahead of their turn, a job waits.
const MOST_WAITING: usize = 256;

/// False if the system gives no more threads.
static HAS_POOL: LazyLock<bool> = LazyLock::new(|| {
    rayon_core::ThreadPoolBuilder::new().stack_size(STACK_BYTES).use_current_thread().build_global().is_ok()
});

/// Jobs start in the order of their numbers.
fn each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    let jobs =
        || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&job| job < count);
    if count > 1 && *HAS_POOL {
        rayon_core::broadcast(|_| jobs().for_each(work));
    } else {
        jobs().for_each(work);
    }
}

/// Does a job for each of `sizes`. A large one that came last would keep one core busy alone.
pub fn largest_first(sizes: &[usize], work: &(dyn Fn(usize) + Sync)) {
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&job| Reverse(sizes[job]));
    each(order.len(), &|at| work(order[at]));
}

/// Gives `take` the pieces that the jobs make, job by job, each as soon as its turn has come.
pub fn in_order<T: Send>(
    count: usize,
    work: impl Fn(usize, &mut dyn FnMut(T)) + Sync,
    take: impl FnMut(T) + Send,
) {
    let queue = Queue { turn: 0, waiting: BTreeMap::new(), waiting_count: 0, ended: BTreeSet::new(), take };
    let (queue, has_moved) = (Mutex::new(queue), Condvar::new());
    each(count, &|job| {
        let mut hand_in = |piece| {
            let is_full = |queue: &mut Queue<T, _>| queue.turn != job && queue.waiting_count >= MOST_WAITING;
            has_moved
                .wait_while(lock(&queue), is_full)
                .unwrap_or_else(PoisonError::into_inner)
                .add(job, piece);
        };
        // The others would wait for ever on a job that has panicked.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(job, &mut hand_in)));
        lock(&queue).end(job);
        has_moved.notify_all();
        outcome.unwrap_or_else(|cause| panic::resume_unwind(cause));
    });
}

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Queue<T, F> {
    turn: usize,
    waiting: BTreeMap<usize, Vec<T>>,
    waiting_count: usize,
    ended: BTreeSet<usize>,
    take: F,
}

impl<T, F: FnMut(T)> Queue<T, F> {
    fn add(&mut self, job: usize, piece: T) {
        if job == self.turn {
            return (self.take)(piece);
        }
        self.waiting.entry(job).or_default().push(piece);
        self.waiting_count += 1;
    }

    fn end(&mut self, job: usize) {
        self.ended.insert(job);
        while self.ended.remove(&self.turn) {
            self.turn += 1;
            let due = self.waiting.remove(&self.turn).unwrap_or_default();
            self.waiting_count -= due.len();
            due.into_iter().for_each(&mut self.take);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_come_in_order_and_few_are_ahead() {
        let (jobs, pieces) = (6, 20 * MOST_WAITING);
        let (made, mut taken, mut most_ahead) = (AtomicUsize::new(0), Vec::new(), 0);
        let work = |job: usize, hand_in: &mut dyn FnMut(usize)| {
            for piece in 0..pieces {
                made.fetch_add(1, Ordering::Relaxed);
                hand_in(job * pieces + piece);
            }
        };
        in_order(jobs, work, |piece| {
            taken.push(piece);
            most_ahead = most_ahead.max(made.load(Ordering::Relaxed) - taken.len());
        });
        assert!(taken.into_iter().eq(0..jobs * pieces));
        assert!(most_ahead <= MOST_WAITING + jobs, "{most_ahead}");
    }
}
