//! Shows what the library has to say along the way, such as that it waits for a lock.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// What has been said. Nothing is said twice.
struct Notices(Mutex<BTreeSet<String>>);

impl log::Log for Notices {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("ontopic")
    }

    fn log(&self, record: &log::Record) {
        let mut said = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if self.enabled(record.metadata()) && said.insert(record.args().to_string()) {
            tell!("warning: {}", record.args());
        }
    }

    fn flush(&self) {}
}

/// Prints them to standard error from now on, unless the program has a logger already.
pub fn show() {
    static NOTICES: Notices = Notices(Mutex::new(BTreeSet::new()));
    if log::set_logger(&NOTICES).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}
