//! `repair`: what can still be read of `knowledge.db` goes into a new one, and the rest is named.

mod salvage;

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::example::Damaged;
use super::format;
use super::photos::LARGE_SIDE;
use super::store::{Settings, Store};
use crate::knowledge::learn::Hints;
use crate::knowledge::{DATABASE, Error, Example, KnowledgeBase, Result, Setup};
use crate::parallel;
use crate::photo::{ContentId, Photo};
use salvage::Salvage;

/// What [`KnowledgeBase::repair`] did.
#[derive(Clone, Debug)]
pub struct Repaired {
    /// How many examples are whole.
    pub examples: usize,
    /// The examples that are lost, as far as they can be named.
    pub lost: Vec<String>,
    /// What else is lost.
    pub losses: Vec<Loss>,
    /// Where the file now lies as it was.
    pub backup: PathBuf,
}

impl Repaired {
    /// Whether nothing is lost.
    pub fn is_complete(&self) -> bool {
        self.lost.is_empty() && self.losses.is_empty()
    }
}

/// Something that could not be rescued. It displays as what that means, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Loss {
    #[error(
        "nothing of the file can be read: all examples, renames, moves, hidden concepts and the history are lost. `ontopic train` restores a backup"
    )]
    Everything,
    #[error("examples are lost, and their number cannot be told. `ontopic examples` lists those that remain")]
    UncountedExamples,
    #[error(
        "the settings are lost: renames, moves, hidden concepts, and how it was trained. Make them again, or restore a backup with `ontopic train`"
    )]
    Settings,
    #[error(
        "the latest settings are lost. Renames, moves and hidden concepts are as the history has them from the time of {change}, without that change. Check them with `ontopic concepts`"
    )]
    LatestSettings { change: String },
    #[error("the history is lost, so the changes up to now cannot be undone")]
    History,
    #[error(
        "the large copy of {photo} is lost. Its examples go on with the small one; teach it again to bring that back"
    )]
    LargeCopy { photo: String },
    #[error("large copies of photos are lost. Their examples go on with the small ones")]
    LargeCopies,
    #[error(
        "some photos' other ids and former paths are lost. If a lesson no longer holds on its photo, teach it again"
    )]
    Identities,
}

impl KnowledgeBase {
    /// Makes `knowledge.db` anew from all that is intact, and keeps the old file beside it.
    pub fn repair(&self, setup: &Setup) -> Result<Repaired> {
        let path = self.folder.join(DATABASE);
        if !path.exists() {
            return Err(Error::Missing(self.folder.clone()));
        }
        parallel::apart(|| {
            let _turn = self.take_turn()?;
            if let Err(error @ Error::File(crate::sqlite::Error::TooNew { .. })) = self.open() {
                return Err(error);
            }
            let mut names = (1..).map(|number| path.with_added_extension(format!("before-repair-{number}")));
            let backup = names.find(|name| !name.exists()).expect("the numbers do not end");
            std::fs::copy(&path, &backup).map_err(|source| Error::Write { path: backup.clone(), source })?;
            let store = Store::draft(&path, |draft| Ok(format::KNOWLEDGE_BASE.create(draft)?))?;
            let mut rescue = Rescue { store: &store, lost: Vec::new(), losses: Vec::new() };
            match Salvage::open(&backup) {
                Some(old) => rescue.all(&old)?,
                None => {
                    store.set_settings(&Settings::default())?;
                    rescue.losses.push(Loss::Everything);
                }
            }
            let Rescue { lost, losses, .. } = rescue;
            let sources = self.sources(Some(&store))?;
            let examples = sources.examples.len();
            self.finish(store, sources, setup)?;
            if let Err(missing) = self.require_domain() {
                log::warn!("{missing}");
            }
            Ok(Repaired { examples, lost: lost.iter().map(ToString::to_string).collect(), losses, backup })
        })
    }
}

/// The new file, and what is missing from it so far.
struct Rescue<'a> {
    store: &'a Store,
    lost: Vec<Damaged>,
    losses: Vec<Loss>,
}

impl Rescue<'_> {
    fn all(&mut self, old: &Salvage) -> Result<()> {
        let store = self.store;
        let copy = |table| old.copy(table, store);
        // A photo or the settings are missed where they are needed. The other two only bridge a crash.
        for table in ["photos", "settings", "last_answer", "promised_files"] {
            copy(table);
        }
        let mut has_history = true;
        if old.format <= 1 && !old.has("aliases") {
            // Format 1 has no other tables.
            store.run("INSERT INTO former_photos SELECT id, width, height, length(jpeg) FROM photos", [])?;
        } else {
            has_history = ["changes", "versions"].map(copy).into_iter().all(|is_whole| is_whole);
            if ["former_photos", "aliases", "places"].map(copy).contains(&false) {
                self.losses.push(Loss::Identities);
            }
            if !copy("large_photos") {
                self.losses.push(Loss::LargeCopies);
            }
        }
        self.examples(old)?;
        self.large_copies()?;
        self.settings()?;
        if !has_history || !self.is_history_sound()? {
            store.drop_changes(i64::MAX)?;
            self.losses.push(Loss::History);
        }
        Ok(())
    }

    fn examples(&mut self, old: &Salvage) -> Result<()> {
        let store = self.store;
        // An id that cannot be read would keep every example from being read.
        store.run(
            "DELETE FROM aliases WHERE (typeof(alias), length(alias), typeof(photo), length(photo)) <> ('blob', 32, 'blob', 32)",
            [],
        )?;
        let is_whole = old.copy("examples", store);
        let (examples, damaged) = store.examples()?;
        let copied: BTreeSet<i64> = examples.iter().map(|one| one.id).chain(damaged.iter().map(|one| one.id)).collect();
        self.lost = damaged;
        let is_lost = |example: &Example| {
            example.photo.is_some_and(|id| !self.has_photo(id)) || Hints::from_bytes(&example.context).is_none()
        };
        let unusable: Vec<Damaged> = examples.into_iter().filter(is_lost).map(Damaged::from).collect();
        self.lost.extend(unusable);
        match old.indexed_examples() {
            Some(indexed) => {
                for (id, photo) in indexed.into_iter().filter(|(id, _)| !copied.contains(id)) {
                    let photo = photo.and_then(|photo| store.photo(ContentId::from_bytes(photo)).ok());
                    let name = photo.map(|photo| photo.name).unwrap_or_default();
                    self.lost.push(Damaged { name, ..Damaged::unreadable(id) });
                }
            }
            None if is_whole => {}
            None => self.losses.push(Loss::UncountedExamples),
        }
        self.lost.sort_by_key(|example| example.id);
        for example in &self.lost {
            store.run("DELETE FROM examples WHERE id = ?", [example.id])?;
        }
        // A new example must not get the number of one that the history can bring back.
        let in_history = store.one("SELECT max(id) FROM versions", [], |row| Ok(row.get(0).ok()))?.flatten();
        let last = [old.last_example(), in_history, copied.last().copied()].into_iter().flatten().max();
        store.run("DELETE FROM sqlite_sequence", [])?;
        store.run("INSERT INTO sqlite_sequence VALUES ('examples', ?)", [last.unwrap_or(0)]).map(drop)
    }

    fn has_photo(&self, id: ContentId) -> bool {
        self.store.photo(id).and_then(|photo| photo.decode()).is_ok()
    }

    fn large_copies(&mut self) -> Result<()> {
        let sql = "SELECT DISTINCT photo FROM large_photos JOIN examples USING (photo)";
        for id in self.store.all(sql, [], |row| row.get(0).map(ContentId::from_bytes))? {
            let name = self.store.photo(id)?.name;
            let jpeg = self.store.large_jpeg(id).ok().flatten().unwrap_or_default();
            if Photo::decode(&jpeg, name.as_ref(), LARGE_SIDE).is_err() {
                self.store.run("DELETE FROM large_photos WHERE photo = ?", [id.as_bytes()])?;
                self.losses.push(Loss::LargeCopy { photo: name });
            }
        }
        Ok(())
    }

    /// Where the settings are lost, the nearest change has them as they were on its other side.
    fn settings(&mut self) -> Result<()> {
        if self.store.settings().is_ok() {
            return Ok(());
        }
        let sql = "SELECT what, settings FROM changes WHERE NOT undone ORDER BY id DESC";
        let read = |row: &rusqlite::Row| {
            let settings = serde_json::from_str(row.get_ref(1)?.as_str().unwrap_or_default()).ok();
            Ok(row.get::<_, String>(0).ok().zip(settings))
        };
        let (loss, settings) = match self.store.all(sql, [], read)?.into_iter().flatten().next() {
            Some((change, settings)) => (Loss::LatestSettings { change }, settings),
            None => (Loss::Settings, Settings::default()),
        };
        self.losses.push(loss);
        self.store.run("DELETE FROM settings", [])?;
        self.store.set_settings(&settings)
    }

    /// Whether each change can be stepped over, and would bring back only what is whole.
    fn is_history_sound(&self) -> Result<bool> {
        let is_readable = |row: &rusqlite::Row| {
            let change = <(String, bool, String)>::try_from(row);
            Ok(change.is_ok_and(|(.., settings)| serde_json::from_str::<Settings>(&settings).is_ok()))
        };
        let changes = self.store.all("SELECT what, undone, settings FROM changes", [], is_readable)?;
        let is_usable = |version: std::result::Result<Example, Damaged>| {
            version.is_ok_and(|example| example.photo.is_none_or(|id| self.has_photo(id)))
        };
        Ok(!changes.contains(&false) && self.store.versions().is_ok_and(|versions| versions.into_iter().all(is_usable)))
    }
}
