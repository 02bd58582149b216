//! How a command came out.

/// How a command that ran to its end came out.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Done = 0,
    NothingFound = 1,
    SkippedFiles = 2,
}

pub(super) fn warn_of_unread(unread: &crate::photo::Unread) {
    if !unread.is_empty() {
        tell!("warning: passed over pictures in formats that are not read ({unread}); save them as JPEG or TIFF");
    }
}
