//! Work on all cores that cannot deadlock.
//!
//! Each call has a pool of its own, as large as rayon's current one. In a shared pool, a job that holds a lock could
//! wait for threads that wait for that lock, or take up a job that needs it.

use std::collections::VecDeque;
use std::sync::mpsc;

/// How many items each thread may be ahead of the one that is being used. It bounds memory.
const AHEAD: usize = 4;

fn pool() -> rayon::ThreadPool {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    pool.expect("the system can start threads")
}

/// Runs a job that both takes a lock and uses parallel iterators.
pub fn apart<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let pool = pool();
    // Through a plain thread, for a thread of another pool would take up that pool's jobs while it waits.
    let ended = std::thread::scope(|scope| scope.spawn(|| pool.install(job)).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on all cores and hands each result to `consume` on the calling thread, in the items' order.
/// Stops at `consume`'s first error.
pub fn in_order<T: Send, R: Send, E>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let pool = pool();
    pool.in_place_scope_fifo(|scope| {
        let mut pending = VecDeque::new();
        let work = &work;
        loop {
            for item in items.by_ref().take(AHEAD * pool.current_num_threads() - pending.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(work(item))));
                pending.push_back(receiver);
            }
            // A job that sent nothing has panicked, and the scope passes that on as it ends.
            match pending.pop_front().map(|receiver| receiver.recv()) {
                Some(Ok(result)) => consume(result)?,
                _ => return Ok(()),
            }
        }
    })
}
