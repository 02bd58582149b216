//! A lock for file systems that have none: whoever creates the marker file has the turn.
//!
//! The marker's name, and its two lines with a process id and a host, are those that `huggingface_hub` uses there. A
//! holder that is killed leaves its marker behind. So a marker counts as abandoned when its process has ended, or when
//! its holder has stopped touching it, which is all that can be seen from another machine.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

/// How often a holder touches its marker.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long a marker must stay untouched to count as abandoned.
const PATIENCE: Duration = Duration::from_secs(30);

/// A marker that this process holds.
pub struct Marker {
    path: PathBuf,
    /// Dropping it ends the heartbeat.
    _alive: mpsc::Sender<()>,
}

impl Marker {
    /// `None` if it exists.
    fn create(path: &Path) -> io::Result<Option<Self>> {
        let mut file = match File::create_new(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
            created => created?,
        };
        if let Err(error) = file.write_all(own_text().as_bytes()).and_then(|()| file.sync_data()) {
            _ = fs::remove_file(path);
            return Err(error);
        }
        let (alive, ended) = mpsc::channel();
        let marker = Self { path: path.to_owned(), _alive: alive };
        std::thread::Builder::new().spawn(move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                _ = file.set_modified(SystemTime::now());
            }
        })?;
        Ok(Some(marker))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // A process that was suspended for long may have lost its turn.
        if State::of(&self.path).is_some_and(|state| state.text == own_text()) {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// What can be seen of a marker.
#[derive(Clone, PartialEq)]
struct State {
    text: String,
    touched: SystemTime,
}

impl State {
    fn of(path: &Path) -> Option<Self> {
        // Reading comes first, for NFS refreshes a file's times when it is opened.
        let text = fs::read_to_string(path).unwrap_or_default();
        Some(Self { text, touched: fs::metadata(path).ok()?.modified().ok()? })
    }

    fn has_holder_ended(&self) -> bool {
        let mut lines = self.text.lines();
        let process = lines.next().and_then(|line| line.parse().ok());
        lines.next() == Some(&host()) && process.is_some_and(has_ended)
    }
}

/// Watches one marker. It goes by this machine's clock alone, for another's may be wrong.
struct Observer {
    path: PathBuf,
    /// Its last state, and since when it has had that.
    seen: Option<(State, Instant)>,
}

impl Observer {
    fn is_abandoned(&mut self) -> bool {
        let Some(state) = State::of(&self.path) else { return false };
        self.seen.take_if(|(earlier, _)| *earlier != state);
        let (state, since) = self.seen.get_or_insert_with(|| (state, Instant::now()));
        state.has_holder_ended() || since.elapsed() > PATIENCE
    }
}

/// One who waits for a marker.
pub struct Claimant {
    marker: Observer,
    /// Held while an abandoned marker is removed. Otherwise a second claimant could remove the first one's new marker.
    removal: Observer,
}

impl Claimant {
    pub fn new(lock: &Path) -> Self {
        let observer = |extension| Observer { path: lock.with_added_extension(extension), seen: None };
        Self { marker: observer("soft"), removal: observer("removal") }
    }

    /// `None` while another holds the marker.
    pub fn try_claim(&mut self) -> io::Result<Option<Marker>> {
        if self.marker.is_abandoned() {
            match Marker::create(&self.removal.path)? {
                Some(_removal) if self.marker.is_abandoned() => crate::files::remove(&self.marker.path)?,
                None if self.removal.is_abandoned() => crate::files::remove(&self.removal.path)?,
                _ => {}
            }
        }
        Marker::create(&self.marker.path)
    }
}

fn own_text() -> String {
    format!("{}\n{}\n", std::process::id(), host())
}

#[cfg(unix)]
fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

#[cfg(not(unix))]
fn host() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

#[cfg(unix)]
fn has_ended(process: u32) -> bool {
    let process = i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw);
    process.is_some_and(|process| rustix::process::test_kill_process(process) == Err(rustix::io::Errno::SRCH))
}

/// Here the heartbeat alone tells.
#[cfg(not(unix))]
fn has_ended(_process: u32) -> bool {
    false
}
