//! Undo and redo. A change keeps the other version of each example that it touched, and of the settings. A step in
//! either direction exchanges those with the present ones.

use rusqlite::params;

use super::example::Role;
use super::store::{Settings, Store, json};
use crate::knowledge::{KnowledgeBase, Result, Setup};

/// How many changes can be undone.
const DEPTH: i64 = 200;
/// How many bytes the history may hold on to. The last change stays, however large.
const ROOM: i64 = 256 << 20;

/// The changes that can be taken back or made again, each as a phrase such as "teaching Heather". The next comes first.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// What [`KnowledgeBase::undo`] takes back.
    pub undo: Vec<String>,
    /// What [`KnowledgeBase::redo`] makes again.
    pub redo: Vec<String>,
}

impl KnowledgeBase {
    /// Takes back the last change to the examples or the concepts, and tells what it was. `None` if there is none.
    pub fn undo(&self, setup: &Setup) -> Result<Option<String>> {
        self.step(false, setup)
    }

    /// Makes the change again that was last undone, unless another has been made since.
    pub fn redo(&self, setup: &Setup) -> Result<Option<String>> {
        self.step(true, setup)
    }

    /// What can be undone and redone.
    pub fn history(&self) -> Result<History> {
        let Some(store) = self.open()? else { return Ok(History::default()) };
        let phrases = |undone| Ok(store.changes(undone)?.into_iter().map(|(_, what)| what).collect());
        phrases(false).and_then(|undo| Ok(History { undo, redo: phrases(true)? }))
    }

    /// Identifies the change that undo would take back.
    #[cfg(feature = "cli")]
    pub(crate) fn last_change(&self) -> Result<Option<i64>> {
        let Some(store) = self.open()? else { return Ok(None) };
        Ok(store.changes(false)?.first().map(|&(id, _)| id))
    }

    /// Empties the history, and so erases the photos of the examples that were removed.
    pub fn clear_history(&self, setup: &Setup) -> Result<()> {
        self.change(setup, |store, _| store.drop_changes(i64::MAX))
    }

    fn step(&self, undone: bool, setup: &Setup) -> Result<Option<String>> {
        if self.open()?.is_none() {
            return Ok(None);
        }
        let stepped = self.transact(setup, |store, sources| {
            let Some((change, what)) = store.changes(undone)?.into_iter().next() else { return Ok(None) };
            sources.settings = store.exchange(change, &sources.settings)?;
            Ok(Some(what))
        });
        stepped.map(|(what, _)| what)
    }
}

impl Store {
    /// The changes that are done, or undone, the nearest to the present first.
    fn changes(&self, undone: bool) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, what FROM changes WHERE undone = ?1 ORDER BY iif(?1, id, -id)";
        self.all(sql, [undone], |row| row.try_into())
    }

    /// Steps over a change, and returns the settings on its other side.
    fn exchange(&self, change: i64, settings: &Settings) -> Result<Settings> {
        let other = self.one("SELECT settings FROM changes WHERE id = ?", [change], |row| row.get::<_, String>(0))?;
        let other = other.and_then(|text| serde_json::from_str(&text).ok());
        self.run("UPDATE changes SET undone = NOT undone, settings = ? WHERE id = ?", params![json(settings), change])?;
        for sql in [
            "INSERT INTO versions SELECT 0, id, now.photo, now.role, now.terms, now.mask, now.text, now.context,
                 now.checksum FROM versions LEFT JOIN examples now USING (id) WHERE change = ?",
            "DELETE FROM examples WHERE id IN (SELECT id FROM versions WHERE change = ?)",
            "INSERT INTO examples SELECT id, photo, role, terms, mask, text, context, checksum FROM versions
                 WHERE change = ? AND role NOT NULL",
            "DELETE FROM versions WHERE change = ?",
            "UPDATE versions SET change = ? WHERE change = 0",
        ] {
            self.run(sql, [change])?;
        }
        other.ok_or_else(|| self.damaged("its history"))
    }

    /// Makes a step of what this transaction has changed, if anything. Without `what`, its newest example names it.
    pub(crate) fn record(&self, what: Option<String>, before: &Settings, after: &Settings) -> Result<()> {
        let unchanged =
            "DELETE FROM versions WHERE change = 0 AND (photo, role, terms, mask, text, context, checksum) IS
            (SELECT photo, role, terms, mask, text, context, checksum FROM examples WHERE id = versions.id)";
        self.run(unchanged, [])?;
        let newest = "SELECT id FROM versions WHERE change = 0 ORDER BY id DESC";
        let newest = self.one(newest, [], |row| row.get(0))?;
        if newest.is_none() && before == after {
            return Ok(());
        }
        let example =
            newest.map(|id| self.examples_between(id, id)).transpose()?.into_iter().flatten().flatten().next();
        let what =
            what.unwrap_or_else(|| match example.as_ref().map(|example| (example.role, &example.terms[0].name)) {
                Some((Role::Taught, name)) => format!("teaching {name}"),
                Some((Role::Rejected, name)) => format!("rejecting {name}"),
                Some((Role::Described, name)) => format!("describing {name}"),
                Some((Role::Trained, _)) => "training".to_owned(),
                None => "changing the settings".to_owned(),
            });
        self.run("DELETE FROM versions WHERE change IN (SELECT id FROM changes WHERE undone)", [])?;
        self.run("DELETE FROM changes WHERE undone", [])?;
        self.run("INSERT INTO changes VALUES (NULL, ?, 0, ?)", [what, json(before)])?;
        self.run("UPDATE versions SET change = (SELECT max(id) FROM changes) WHERE change = 0", [])?;
        self.shorten_history()
    }

    fn shorten_history(&self) -> Result<()> {
        let sql = "SELECT min(id), count(*),
              (SELECT total(length(settings)) FROM changes)
            + (SELECT total(length(mask) + length(context)) FROM versions)
            + (SELECT total(length(bytes)) FROM analyses WHERE example IN (SELECT id FROM versions EXCEPT SELECT id FROM examples))
            + (SELECT total(length(jpeg)) FROM photos WHERE id IN held)
            + (SELECT total(length(jpeg)) FROM large_photos WHERE photo IN held) FROM changes";
        let sql = format!("WITH held AS (SELECT photo FROM versions EXCEPT SELECT photo FROM examples) {sql}");
        while let Some((oldest, count, bytes)) = self.one::<(i64, i64, f64)>(&sql, [], |row| row.try_into())?
            && count > 1
            && (count > DEPTH || bytes > ROOM as f64)
        {
            self.drop_changes(oldest)?;
        }
        Ok(())
    }

    /// Drops the changes up to one.
    pub(super) fn drop_changes(&self, last: i64) -> Result<()> {
        self.run("DELETE FROM versions WHERE change <= ?", [last])?;
        self.run("DELETE FROM changes WHERE id <= ?", [last]).map(drop)
    }
}
