//! Reading a query with what a library knows, and saving one under a name.

use crate::dataset::label_key;
use crate::knowledge::{self, KnowledgeBase};
use crate::library::query::{Context, SavedSearch};
use crate::library::storage::block::Key;
use crate::library::storage::columns::Columns;
use crate::library::storage::field::Field;
use crate::library::{Edition, Error, Library, Query, Result};
use rusqlite::params;

/// The longest name of a saved search, in characters.
const LONGEST_NAME: usize = 200;
const REMOVE: &str = "DELETE FROM searches WHERE name = ?";

impl Library {
    /// [`Query::parse`], which also knows this library's saved searches, and the places and people of its photos.
    pub fn query(&self, text: &str, edition: &Edition) -> Result<Query> {
        let saved = self.saved_in_order("rowid")?;
        // A saved query keeps its meaning, whatever names were saved after it.
        let known = saved.iter().position(|search| search.current(edition) == text).unwrap_or(saved.len());
        // A name such as "Trip (2024)" needs its quotes only among other terms.
        let is_name = saved[..known].iter().any(|search| search.name.eq_ignore_ascii_case(text.trim()));
        let text = &if is_name && !text.contains('"') { format!("\"{}\"", text.trim()) } else { text.to_owned() };
        let is_in_metadata = |fields: &[Field], words: &str| self.is_in_metadata(fields, words).unwrap_or(false);
        Ok(Query::read(text, edition, Context { saved: &saved, known, is_in_metadata: &is_in_metadata })?)
    }

    /// Whether any file has some words in one of some fields.
    pub(crate) fn is_in_metadata(&self, fields: &[Field], words: &str) -> Result<bool> {
        let keys = fields.iter().map(|&field| Key::Metadata(field, words.to_owned()));
        let wanted: Vec<(String, Key)> = keys.map(|key| (key.to_string(), key)).collect();
        let has = |columns: &Columns| {
            columns.paths()?;
            Ok(columns.load(wanted.iter())?.0.values().any(|files| !files.is_empty()))
        };
        self.read(|tables| {
            for number in tables.blocks()? {
                if tables.with_columns(number, has)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Saves a query, so that its name means it in searches. If OWL 2 EL can express it, it also becomes a scene of the
    /// knowledge base, which `annotate` and exports give. Tells whether it did.
    pub fn save(&self, base: &KnowledgeBase, name: &str, text: &str, edition: &Edition) -> Result<bool> {
        let name = name.trim();
        let query = self.query(text, edition)?;
        self.check(&query)?;
        let is_other = |search: &SavedSearch| {
            label_key(&search.name) == label_key(name) && (search.name != name || search.query != text)
        };
        if let Some(other) = self.saved_searches()?.into_iter().find(is_other) {
            return Err(Error::SearchExists(other.name));
        }
        let definition = query.class_expression();
        if let Some(definition) = definition.clone() {
            base.save_scene(name, definition)?;
        } else if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(Error::SearchName(LONGEST_NAME));
        } else if edition.domain().find_any_form(name).is_some() {
            return Err(knowledge::Error::NameTaken(name.to_owned()).into());
        }
        if self.save_search(name, text)? { Ok(definition.is_some()) } else { Err(Error::SearchExists(name.to_owned())) }
    }

    /// Removes a saved scene, and the search that was saved with it.
    pub fn remove_scene(&self, base: &KnowledgeBase, name: &str, edition: &Edition) -> Result<()> {
        let scene = edition.domain().require(name)?;
        base.remove_scene(name)?;
        self.remove_name(edition.domain().name(scene), edition).map(drop)
    }

    /// [`Library::remove_search`], but the saved searches that use its name get its query instead.
    pub fn remove_name(&self, name: &str, edition: &Edition) -> Result<bool> {
        let saved = self.saved_in_order("rowid")?;
        let Some(position) = saved.iter().position(|search| search.name == name) else { return Ok(false) };
        self.write(|tables| {
            for (known, later) in saved.iter().enumerate().skip(position + 1) {
                let context = Context { saved: &saved, known, ..Context::NONE };
                let text = crate::library::query::inlined(&later.current(edition), edition, context, position);
                let sql = "UPDATE searches SET query = ?, grammar = ? WHERE name = ?";
                tables.run(sql, params![text, SavedSearch::GRAMMAR, later.name])?;
            }
            Ok(tables.run(REMOVE, [name])? > 0)
        })
    }

    /// The saved searches, by name.
    pub fn saved_searches(&self) -> Result<Vec<SavedSearch>> {
        self.saved_in_order("name")
    }

    fn saved_in_order(&self, column: &str) -> Result<Vec<SavedSearch>> {
        let read =
            |row: &rusqlite::Row| Ok(SavedSearch { name: row.get(0)?, query: row.get(1)?, grammar: row.get(2)? });
        self.read(|tables| {
            tables.rows(&format!("SELECT name, query, grammar FROM searches ORDER BY {column}"), [], read)
        })
    }

    /// Saves a search. Returns `false`, and changes nothing, if another query has that name.
    pub fn save_search(&self, name: &str, query: &str) -> Result<bool> {
        let sql = "INSERT INTO searches VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET grammar = ?3 WHERE query = ?2";
        self.write(|tables| Ok(tables.run(sql, params![name, query, SavedSearch::GRAMMAR])? > 0))
    }

    /// Removes a saved search, and tells whether there was one.
    pub fn remove_search(&self, name: &str) -> Result<bool> {
        self.write(|tables| Ok(tables.run(REMOVE, [name])? > 0))
    }
}
