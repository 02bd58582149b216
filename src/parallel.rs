//! Work on all cores whose results are used as they come, in order.

use std::collections::VecDeque;
use std::sync::mpsc;

/// How many items each thread may be ahead of the one that is being used. It bounds memory.
const AHEAD: usize = 4;

/// Runs `work` on the thread pool and hands each result to `consume` on the calling thread, in the items' order.
/// Stops at `consume`'s first error. Call it from outside the pool, for it waits.
pub fn in_order<T: Send, R: Send, E>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    rayon::in_place_scope_fifo(|scope| {
        let (mut pending, work) = (VecDeque::new(), &work);
        loop {
            for item in items.by_ref().take(AHEAD * rayon::current_num_threads() - pending.len()) {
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
