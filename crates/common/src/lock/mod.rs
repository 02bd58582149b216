//! The one way in which programs take turns at a file, on any file system.

mod marker;

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use marker::{Claimant, Marker};

/// How long a wait for a lock goes unmentioned.
pub(crate) const SILENCE: Duration = Duration::from_secs(1);
/// The time between two attempts.
const PAUSE: Duration = Duration::from_millis(10);

/// A turn. It ends when this is dropped, or when its process does.
pub struct Lock {
    _file: File,
    /// Stands in for the system's lock where there is none, as on Lustre, or on NFS without its lock service.
    _marker: Option<Marker>,
}

impl Lock {
    /// Waits for the lock of the file `path`, which is made if need be and guards `what`. If that takes a while, it
    /// says so.
    pub fn take(path: &Path, what: impl std::fmt::Display) -> io::Result<Self> {
        let start = Instant::now();
        let mut claimant = Claimant::new(path);
        let mut has_told = false;
        loop {
            // Opened anew each time, for some programs remove the file when their turn ends.
            let file = open(path)?;
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file, _marker: None }),
                Err(TryLockError::WouldBlock) => {}
                // File systems refuse with many codes: ENOLCK, ENOSYS, EOPNOTSUPP and EINVAL among them.
                Err(TryLockError::Error(_)) => {
                    if let Some(marker) = claimant.try_claim()? {
                        return Ok(Self { _file: file, _marker: Some(marker) });
                    }
                }
            }
            if !has_told && start.elapsed() > SILENCE {
                tell_of_wait(&what);
                has_told = true;
            }
            std::thread::sleep(PAUSE);
        }
    }
}

/// Opens for writing, which NFS demands of a lock's holder. Another user's file may only be read.
fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).write(true).truncate(false).open(path).or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => File::open(path).map_err(|_| error),
        _ => Err(error),
    })
}

pub(crate) fn tell_of_wait(what: impl std::fmt::Display) {
    log::warn!("waiting for another program to finish with {what}");
}
