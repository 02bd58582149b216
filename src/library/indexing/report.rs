//! What a run of indexing did.

use crate::spelling::counted;

/// What [`Library::index`](crate::Library::index) did, in files.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Indexed {
    /// New or changed, and analysed.
    pub analysed: usize,
    /// Moved or copied: their content was known.
    pub recognised: usize,
    /// Known at their place, and read again for their metadata or for words.
    pub updated: usize,
    /// As they were.
    pub unchanged: usize,
    /// No longer there.
    pub removed: usize,
    /// Missed, but kept: their card or drive seems to be away.
    pub offline: usize,
    /// Photos that keep older labels, for they have no analysis that the edition can label.
    pub outdated: usize,
    /// Photos that were labelled again, for the knowledge base had changed.
    pub relabelled: usize,
    /// The pictures in formats that are not read.
    pub unread: crate::photo::Unread,
    /// Files and folders of which [`Watch::on_skip`](crate::Watch::on_skip) was told.
    pub skipped: usize,
}

impl Indexed {
    /// What the user should know of the photos that are not up to date.
    pub fn caveats(&self) -> Vec<String> {
        let offline = format!(
            "kept {} as offline, for their card, drive or folder seems to be away. If they are gone for good, index \
             with --prune",
            counted(self.offline, "photo")
        );
        (self.offline > 0).then_some(offline).into_iter().chain(outdated_caveat(self.outdated)).collect()
    }
}

/// Tells of the photos that answer by older labels, if there are any.
pub(crate) fn outdated_caveat(photos: usize) -> Option<String> {
    (photos > 0).then(|| {
        format!(
            "the labels of {} are outdated, for the library has no analysis to make new ones from. Run `ontopic index \
             DIR` on their folders",
            counted(photos, "photo")
        )
    })
}
