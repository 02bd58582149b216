//! Answers: lessons that have been accepted, and wait on disk to be learned.
//!
//! Each is a file in the folder `answers`, with a copy of its photo. It is no row of `knowledge.db`, because learning
//! keeps other writers out of that for seconds. The transaction that learns an answer records its number, so a crash
//! before its file is removed cannot have it learned twice. An answer that can never be learned leaves a note, which
//! stays until someone has been told.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use ontopic_common::lock::Lock;
use serde::{Deserialize, Serialize};

use super::store::Store;
use super::ticket::{Answering, Ticket};
use crate::dataset::Runs;
use crate::knowledge::{Error, KnowledgeBase, Lesson, Result, Selection};
use crate::{files, photo, sqlite};

const FOLDER: &str = "answers";
/// The extension of an answer's file. That holds [`FORMAT`], the [`Answer`], the photo's file, and a CRC-32 of those.
const WAITING: &str = "answer";
/// The extension of a note.
const REFUSED: &str = "refused";
const FORMAT: u8 = 1;

/// A lesson, and how the program that accepted it would have learned it. Its paths need not be UTF-8.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub concept: String,
    pub parent: Option<String>,
    pub rejected: bool,
    pub mask: Runs,
    /// Where the photo's file was.
    pub photo: OsString,
    pub library: OsString,
    pub classic: bool,
    pub no_words: bool,
    pub model: Option<OsString>,
}

impl Answer {
    pub fn lesson(&self) -> Lesson {
        Lesson {
            concept: self.concept.clone(),
            parent: self.parent.clone(),
            photo: self.photo.clone().into(),
            selection: Selection::Mask(self.mask.to_mask()),
            rejected: self.rejected,
        }
    }

    fn refusal(&self, cause: &Error) -> String {
        let verb = if self.rejected { "rejecting" } else { "teaching" };
        format!("the answer {verb} {} on {} was not learned: {cause}", self.concept, self.photo.display())
    }
}

/// Why an answer can never be learned.
pub struct Refusal {
    pub ticket: Ticket,
    pub message: String,
}

/// The answers of one knowledge base.
pub struct Inbox<'a> {
    base: &'a KnowledgeBase,
    folder: PathBuf,
}

impl KnowledgeBase {
    pub(crate) fn inbox(&self) -> Inbox<'_> {
        Inbox { base: self, folder: self.folder.join(FOLDER) }
    }

    /// The file of a lesson's photo. An answer has its own copy, for the file may be gone by now.
    pub(crate) fn photo_file(&self, lesson: &Lesson) -> Result<Cow<'_, [u8]>> {
        match &self.answering {
            Some(answering) => Ok(Cow::Borrowed(&answering.photo)),
            None => Ok(Cow::Owned(photo::read(&lesson.photo)?)),
        }
    }
}

impl Store {
    pub(crate) fn note_learned(&self, answering: &Answering) -> Result<()> {
        self.run("REPLACE INTO last_answer (rowid, ticket) VALUES (1, ?)", [answering.ticket.0]).map(drop)
    }

    fn last_learned(&self) -> Result<Option<Ticket>> {
        self.one("SELECT ticket FROM last_answer", [], |row| row.get(0).map(Ticket))
    }
}

impl Inbox<'_> {
    /// Stores an answer with the bytes of its photo's file. It reads no ontology, and waits for no learning.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the server accepts answers"))]
    pub fn accept(&self, answer: &Answer, photo: &[u8]) -> Result<()> {
        let mut bytes = postcard::to_extend(answer, vec![FORMAT]).expect("our types serialise");
        bytes.extend_from_slice(photo);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let _turn = self.take_turn(".accepting")?;
        files::sweep(&self.folder);
        // The time keeps a number from coming again once the folder is empty.
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
        let next = self.waiting()?.last().map_or(0, |last| last.0.saturating_add(1));
        self.write(&self.path(Ticket(now.max(next)), WAITING), &bytes)?;
        // The folder may be new.
        files::sync_folder(&self.base.folder);
        Ok(())
    }

    /// The answers that wait, oldest first.
    pub fn waiting(&self) -> Result<Vec<Ticket>> {
        self.tickets(WAITING)
    }

    /// Has `teach` give an answer's lesson to the handle that it gets, unless another program has done that. After an
    /// error the answer still waits, and so must the later ones.
    pub fn learn(&self, ticket: Ticket, teach: impl FnOnce(&KnowledgeBase, &Answer) -> Result<()>) -> Result<()> {
        let path = self.path(ticket, WAITING);
        let _turn = self.take_turn(".learning")?;
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|source| Error::Read { path: path.clone(), source })?,
        };
        let last_learned = self.base.open()?.map(|store| store.last_learned()).transpose()?.flatten();
        let refusal = match unpack(&bytes, &path)? {
            _ if last_learned == Some(ticket) => None,
            None => Some(format!("the answer in {} was damaged, and was not learned. Give it again", path.display())),
            Some((answer, photo)) => {
                // What stands in for a missing ontology would give the names other meanings.
                self.base.require_domain()?;
                let answering = Some(Arc::new(Answering { ticket, photo: photo.to_vec() }));
                match teach(&KnowledgeBase { answering, ..self.base.clone() }, &answer) {
                    Err(error) if is_fault_of_lesson(&error) => Some(answer.refusal(&error)),
                    taught => taught.map(|()| None)?,
                }
            }
        };
        if let Some(message) = refusal {
            self.write(&self.path(ticket, REFUSED), message.as_bytes())?;
        }
        self.remove(path)
    }

    /// The notes of the answers that were refused, oldest first.
    pub fn refusals(&self) -> Result<Vec<Refusal>> {
        // Another program may dismiss a note meanwhile.
        let read =
            |ticket| Some(Refusal { ticket, message: std::fs::read_to_string(self.path(ticket, REFUSED)).ok()? });
        Ok(self.tickets(REFUSED)?.into_iter().filter_map(read).collect())
    }

    /// Removes a note that the user has been shown.
    pub fn dismiss(&self, ticket: Ticket) -> Result<()> {
        self.remove(self.path(ticket, REFUSED))
    }

    fn path(&self, Ticket(number): Ticket, extension: &str) -> PathBuf {
        self.folder.join(format!("{number}.{extension}"))
    }

    fn tickets(&self, extension: &str) -> Result<Vec<Ticket>> {
        if !self.folder.is_dir() {
            return Ok(Vec::new());
        }
        let entries = self.folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|source| Error::Read { path: self.folder.clone(), source })?;
        let ticket = |entry: &std::fs::DirEntry| {
            let ticket = Ticket(entry.path().file_stem()?.to_str()?.parse().ok()?);
            (entry.path() == self.path(ticket, extension)).then_some(ticket)
        };
        let mut tickets: Vec<Ticket> = entries.iter().filter_map(ticket).collect();
        tickets.sort();
        Ok(tickets)
    }

    fn take_turn(&self, name: &str) -> Result<Lock> {
        files::create_private_folder(&self.folder)
            .and_then(|()| Lock::take(&self.folder.join(name), self.folder.display()))
            .map_err(|source| Error::Write { path: self.folder.clone(), source })
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        files::write_atomically(path, bytes).map_err(|source| Error::Write { path: path.to_owned(), source })?;
        files::sync_folder(&self.folder);
        Ok(())
    }

    fn remove(&self, path: PathBuf) -> Result<()> {
        files::remove(&path).map_err(|source| Error::Write { path, source })?;
        files::sync_folder(&self.folder);
        Ok(())
    }
}

/// An answer and its photo's file; `None` if the bytes are damaged.
fn unpack<'b>(bytes: &'b [u8], path: &Path) -> Result<Option<(Answer, &'b [u8])>> {
    let intact = bytes.split_last_chunk().filter(|(content, sum)| crc32fast::hash(content).to_le_bytes() == **sum);
    match intact.and_then(|(content, _)| content.split_first()) {
        Some((&FORMAT, rest)) => Ok(postcard::take_from_bytes(rest).ok()),
        Some((&found, _)) => {
            Err(sqlite::Error::TooNew { path: path.to_owned(), found: found.into(), supported: FORMAT.into() }.into())
        }
        None => Ok(None),
    }
}

/// Whether an error lies in the lesson itself. Any other may pass: a slip in the ontology, a full disk, a missing model.
fn is_fault_of_lesson(error: &Error) -> bool {
    use Error::*;
    matches!(
        error,
        NotALabel { .. }
            | UnknownConcept { .. }
            | Parent { .. }
            | Elsewhere { .. }
            | Photo(_)
            | MaskSize { .. }
            | EmptySelection(_)
    )
}
