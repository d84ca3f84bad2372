//! Independent pieces of work in, such as chains or paths; their results out, in order.

use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::eval::STACK_SIZE;

/// The threads that a run has by default.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Applies `work` to each item on up to `threads` threads, of which the caller's is one.
pub fn in_parallel<I: Send, R: Send>(
    items: Vec<I>,
    threads: usize,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let threads = threads.min(items.len());
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let serve = || {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some((item, result)) = next() {
            *result = Some(work(item));
        }
    };
    thread::scope(|scope| {
        // If a thread cannot be had, the others take its share.
        for _ in 1..threads {
            drop(thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, serve));
        }
        serve();
    });
    results.into_iter().flatten().collect()
}
