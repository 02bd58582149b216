//! A block's columns as bytes: making them, storing them, and reading them back.
//!
//! Columns only repeat other tables. Where one is damaged, the block is made again on the spot.

use rusqlite::params;
use rusqlite::types::FromSqlError;

use super::block::{self, Block, EncodedColumns, Key};
use super::metadata::{self, FileMetadata};
use super::paths;
use super::store::{self, Sql, Tables};
use super::summary::Summary;
use crate::library::PhotoId;

/// The columns of one block.
pub enum Columns<'a> {
    Stored(&'a Tables<'a>, u32),
    InMemory(EncodedColumns),
}

impl Columns<'_> {
    /// Reads a column, if the block has it.
    pub fn read<T>(&self, name: &str, decode: impl FnOnce(&[u8]) -> Option<T>) -> Sql<Option<T>> {
        let (tables, number) = match self {
            Self::Stored(tables, number) => (tables, number),
            Self::InMemory(made) => {
                return Ok(made.iter().find(|column| column.0 == name).and_then(|column| decode(&column.1)));
            }
        };
        tables.row("SELECT bytes FROM columns WHERE block = ? AND name = ?", params![number, name], |row| {
            let stored = row.get_ref(0)?.as_blob()?.split_last_chunk();
            let whole = stored.filter(|(bytes, sum)| crc32fast::hash(bytes).to_le_bytes() == **sum);
            let column = whole.and_then(|(bytes, _)| decode(bytes));
            Ok(column.ok_or_else(|| FromSqlError::Other("a column fails its checksum".into()))?)
        })
    }

    /// The column of paths, which every block has that is up to date.
    pub fn paths(&self) -> Sql<Vec<u8>> {
        self.read(paths::COLUMN, |bytes| Some(bytes.to_vec()))?.ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    /// A block with some columns, each given with its name.
    pub fn load<'k>(&self, wanted: impl Iterator<Item = &'k (String, Key)>) -> Sql<Block> {
        let mut block = Block::default();
        for (name, key) in wanted {
            let column = match key {
                Key::Metadata(field, words) => self.read(name, |bytes| metadata::matching(bytes, *field, words))?,
                _ => self.read(name, block::decode)?,
            };
            block.0.extend(column.map(|column| (key.clone(), column)));
        }
        Ok(block)
    }
}

impl Tables<'_> {
    /// Reads from the columns of a block, whole or not.
    pub(crate) fn with_columns<T>(&self, number: u32, mut read: impl FnMut(&Columns) -> Sql<T>) -> Sql<T> {
        read(&Columns::Stored(self, number)).or_else(|_| {
            self.damaged.borrow_mut().insert(number);
            read(&Columns::InMemory(self.block_columns(number)?.0))
        })
    }

    /// The columns of some photos, in the order of their ids, and of their files.
    pub(crate) fn columns_of(
        &self,
        photos: &[(PhotoId, &str, &Summary)],
        files: &[FileMetadata],
    ) -> Sql<EncodedColumns> {
        let ids: Vec<PhotoId> = photos.iter().map(|photo| photo.0).collect();
        Ok(Block::of(photos).encoded().chain(self.word_columns(&ids)?).chain(metadata::columns(files)).collect())
    }

    /// The columns of a block, and its photos whose summary cannot be read.
    fn block_columns(&self, number: u32) -> Sql<(EncodedColumns, Vec<PhotoId>)> {
        let sql = "SELECT photo, stamp, summary FROM labels WHERE photo >= ?1 * ?2 AND photo < (?1 + 1) * ?2";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, store::summary(row, 2)?));
        let rows: Vec<(PhotoId, String, _)> = self.rows(sql, [number, block::PHOTOS], read)?;
        let whole = rows.iter().filter_map(|(photo, stamp, summary)| Some((*photo, stamp.as_str(), summary.as_ref()?)));
        let whole = Vec::from_iter(whole);
        let columns = self.columns_of(&whole, &self.files_with_metadata(whole.iter().map(|photo| photo.0))?)?;
        Ok((columns, rows.iter().filter(|row| row.2.is_none()).map(|row| row.0).collect()))
    }

    pub(super) fn rebuild(&self, number: u32) -> Sql<()> {
        let (mut columns, unread) = self.block_columns(number)?;
        for photo in unread {
            // It is made again from the analysis.
            self.run("UPDATE labels SET stamp = '' WHERE photo = ?", [photo])?;
        }
        self.run("DELETE FROM columns WHERE block = ?", [number])?;
        // By name, so that the small columns that most queries read share a page.
        columns.sort_unstable();
        for (name, mut bytes) in columns {
            // Rows are used as indices, so damage must not go unnoticed.
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            self.run("INSERT INTO columns VALUES (?, ?, ?)", params![number, name, bytes])?;
        }
        Ok(())
    }
}
