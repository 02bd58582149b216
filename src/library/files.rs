//! The table of files: which photo each holds, and whether it can be reached.

use std::path::{MAIN_SEPARATOR, Path};

use rusqlite::params;

use super::place::Place;
use super::record::File;
use super::store::{PAGE, Sql, Tables};
use super::{Library, PhotoId, Result, paths};

const ROWS: &str = "SELECT path, photo, size, modified, away, depth, volume, mark, sidecars FROM files";

/// A file as it was when it was last read. Of those that share a path, all but one are away.
pub(super) struct Row {
    pub file: File,
    pub photo: PhotoId,
    /// Whether the last scan missed it, and did not take it for deleted.
    pub away: bool,
    pub place: Place,
}

impl Row {
    fn read(row: &rusqlite::Row) -> Sql<Self> {
        let file = File { path: paths::of_row(row)?, size: row.get(2)?, modified: row.get(3)?, sidecars: row.get(8)? };
        Ok(Self { file, photo: row.get(1)?, away: row.get(4)?, place: Place::in_row(row, 5)? })
    }

    /// Whether the file at its path is unchanged.
    pub fn is(&self, now: &File) -> bool {
        (self.file.size, self.file.modified) == (now.size, now.modified)
    }

    /// The file at its path, if there is one.
    pub fn now(&self) -> Option<File> {
        let data = self.file.path.metadata().ok().filter(|data| data.is_file())?;
        Some(File::new(self.file.path.clone(), data.len(), data.modified().unwrap_or(std::time::UNIX_EPOCH)))
    }

    /// Whether its path leads nowhere at this moment, or to another drive's file.
    pub fn is_offline(&self) -> bool {
        self.now().is_none_or(|now| self.away && !self.is(&now))
    }
}

/// The bounds between which the paths below a folder lie.
pub(super) fn bounds(folder: &Path) -> [Vec<u8>; 2] {
    let start = paths::to_bytes(&folder.join("")).to_vec();
    let end = [&start[..start.len().saturating_sub(1)], &[MAIN_SEPARATOR as u8 + 1]].concat();
    [start, end]
}

impl Tables<'_> {
    pub(super) fn files_at(&self, path: &Path) -> Sql<Vec<Row>> {
        self.rows(&format!("{ROWS} WHERE path = ? ORDER BY away"), [paths::to_bytes(path)], Row::read)
    }

    /// A few of a photo's files, for it may have thousands of copies.
    pub(super) fn some_files(&self, photo: PhotoId) -> Sql<Vec<Row>> {
        self.rows(&format!("{ROWS} WHERE photo = ? LIMIT 16"), [photo], Row::read)
    }

    /// A page of the files that are `root` or lie below it.
    pub(super) fn files_below(&self, root: &Path, after: Option<&Row>) -> Sql<Vec<Row>> {
        let ([start, end], root) = (bounds(root), paths::to_bytes(root));
        let (path, photo) = after.map_or((root, PhotoId(0)), |row| (paths::to_bytes(&row.file.path), row.photo));
        let sql = format!(
            "{ROWS} WHERE (path, photo) > (?, ?) AND path < ? AND (+path = ? OR +path > ?) ORDER BY path, photo LIMIT ?"
        );
        self.rows(&sql, params![path, photo, end, root, start, PAGE as u32], Row::read)
    }

    /// Forgets a file. A photo that is left without one is lost: no search finds it, but its analysis stays a while.
    pub(super) fn remove_file(&mut self, Row { file, photo, .. }: &Row) -> Sql<()> {
        self.run("DELETE FROM files WHERE path = ? AND photo = ?", params![paths::to_bytes(&file.path), photo])?;
        let lose =
            "UPDATE photos SET lost = unixepoch() WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE photo = ?1)";
        self.touch(*photo);
        if self.run(lose, [photo])? > 0 {
            self.run("DELETE FROM labels WHERE photo = ?", [photo])?;
        }
        Ok(())
    }
}

impl Library {
    /// Whether a photo's file cannot be reached at this moment, as when its card or drive is away. A URI never is.
    pub fn is_offline(&self, photo: PhotoId, path: &Path) -> Result<bool> {
        let rows = self.read(|tables| tables.files_at(path))?;
        Ok(!paths::is_uri(path) && rows.iter().find(|row| row.photo == photo).is_none_or(Row::is_offline))
    }

    /// Goes through the files below `root`, a page at a time, and changes those that `choose` picks. Returns how many.
    pub(super) fn change_below(
        &self,
        root: &Path,
        mut choose: impl FnMut(&Tables, &Row) -> Sql<bool>,
        change: impl Fn(&mut Tables, &Row) -> Sql<()>,
    ) -> Result<usize> {
        let (mut page, mut changed) = (Vec::new(), 0);
        loop {
            let mut chosen = Vec::new();
            page = self.read(|tables| {
                let next = tables.files_below(root, page.last())?;
                for (index, row) in next.iter().enumerate() {
                    chosen.extend(choose(tables, row)?.then_some(index));
                }
                Ok(next)
            })?;
            if !chosen.is_empty() {
                self.write(|tables| chosen.iter().try_for_each(|&index| change(tables, &page[index])))?;
            }
            changed += chosen.len();
            if page.len() < PAGE {
                return Ok(changed);
            }
        }
    }
}
