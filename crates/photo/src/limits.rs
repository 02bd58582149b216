//! How large a photo may be, and how large ones share memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Fault;
use crate::error::MAX_PIXELS;

/// Decodes that need more bytes than this take turns.
const LARGE_DECODE: u64 = 256 << 20;

/// Refuses a declared size before anything is allocated for it.
pub fn check_size(width: u32, height: u32) -> Result<(), Fault> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Fault::damaged("it declares no pixels")),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Fault::TooManyPixels { width, height }),
    }
}

/// A buffer whose pages cost nothing until written, so a header that promises more than its file holds is cheap.
pub fn zeroed(bytes: u64) -> Result<Vec<u8>, Fault> {
    let bytes = usize::try_from(bytes).map_err(|_| Fault::OutOfMemory)?;
    bytemuck::allocation::try_zeroed_vec(bytes).map_err(|()| Fault::OutOfMemory)
}

/// Waits for other large decodes if this one is large, so that peak memory does not multiply by the thread count.
pub(super) fn take_turn(bytes: u64) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    (bytes > LARGE_DECODE).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}
