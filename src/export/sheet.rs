//! One photo's part of the files of a whole run.

use super::error::Error;
use super::subject::Subject;

/// A file of the whole run that has a piece of text for each photo.
pub(super) trait Sheet: Sync {
    fn file(&self) -> &'static str;
    fn head(&self) -> String;
    fn entry(&self, subject: &Subject) -> Result<String, Error>;
    fn foot(&self) -> &'static str;
}
