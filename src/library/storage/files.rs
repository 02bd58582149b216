//! The table of files: which photo each holds, and whether it can be reached.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::params;
use rustc_hash::FxHashMap;

use super::paths;
use super::place::{Place, nearest_present};
use super::store::{PAGE, Sql, Tables};
use crate::library::indexing::record::File;
use crate::library::{Hit, Library, PhotoId, Result};
use crate::photo::Metadata;

/// So many results are each looked for on disk. Of the rest, one file stands for its folder.
const CHECKED_RESULTS: usize = 200;

const ROWS: &str = "SELECT path, photo, size, modified, away, depth, volume, mark, above, sidecars FROM files";

/// A file as it was when it was last read. Of those that share a path, all but one are away.
pub(crate) struct Row {
    pub file: File,
    pub photo: PhotoId,
    /// Whether the last scan missed it, and did not take it for deleted.
    pub away: bool,
    pub place: Place,
}

impl Row {
    fn read(row: &rusqlite::Row) -> Sql<Self> {
        let file = File { path: paths::of_row(row)?, size: row.get(2)?, modified: row.get(3)?, sidecars: row.get(9)? };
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

    /// Whether it is gone, and the nearest folder above it that is left is the very one that it was.
    pub fn is_deleted(&self) -> bool {
        let path = &self.file.path;
        self.place.has_lost(path) && nearest_present(path).is_some_and(|folder| self.place.still_has(folder, path))
    }

    /// Whether its path leads nowhere at this moment, or to another drive's file.
    pub fn is_offline(&self) -> bool {
        self.now().is_none_or(|now| self.away && !self.is(&now))
    }
}

/// When and where a picture was taken, as axioms are told. Where its files differ, it is what the earliest says.
#[derive(Default, PartialEq)]
pub(crate) struct TimeAndPlace {
    pub taken: Option<String>,
    pub latitude: Option<f64>,
}

/// The metadata in a column of a row, if it has any.
pub(super) fn metadata_in(row: &rusqlite::Row, column: usize) -> Sql<Option<Metadata>> {
    Ok(row.get_ref(column)?.as_bytes_or_null()?.and_then(|text| serde_json::from_slice(text).ok()))
}

/// The bounds between which the paths below a folder lie.
pub(crate) fn bounds(folder: &Path) -> [Vec<u8>; 2] {
    let start = paths::to_bytes(&folder.join("")).to_vec();
    let end = [&start[..start.len().saturating_sub(1)], &[MAIN_SEPARATOR as u8 + 1]].concat();
    [start, end]
}

impl Tables<'_> {
    pub(crate) fn files_at(&self, path: &Path) -> Sql<Vec<Row>> {
        self.rows(&format!("{ROWS} WHERE path = ? ORDER BY away"), [paths::to_bytes(path)], Row::read)
    }

    /// A few of a photo's files, for it may have thousands of copies.
    pub(crate) fn some_files(&self, photo: PhotoId) -> Sql<Vec<Row>> {
        self.rows(&format!("{ROWS} WHERE photo = ? LIMIT 16"), [photo], Row::read)
    }

    /// A page of the files that are `root` or lie below it.
    pub(crate) fn files_below(&self, root: &Path, after: Option<&Row>) -> Sql<Vec<Row>> {
        let [start, end] = bounds(root);
        let root = paths::to_bytes(root);
        let (path, photo) = after.map_or((root, PhotoId(0)), |row| (paths::to_bytes(&row.file.path), row.photo));
        let sql = format!(
            "{ROWS} WHERE (path, photo) > (?, ?) AND path < ? AND (+path = ? OR +path > ?) ORDER BY path, photo LIMIT ?"
        );
        self.rows(&sql, params![path, photo, end, root, start, PAGE as u32], Row::read)
    }

    /// What one of a photo's files said when it was last read.
    pub(crate) fn metadata_at(&self, photo: PhotoId, path: &Path) -> Sql<Option<Metadata>> {
        let read =
            |row: &rusqlite::Row| Ok(Metadata { taken: row.get(1)?, ..metadata_in(row, 0)?.unwrap_or_default() });
        self.row(
            "SELECT metadata, taken FROM files WHERE path = ? AND photo = ?",
            params![paths::to_bytes(path), photo],
            read,
        )
    }

    pub(crate) fn time_and_place(&self, photo: PhotoId) -> Sql<TimeAndPlace> {
        let read = |row: &rusqlite::Row| {
            Ok(TimeAndPlace { taken: row.get(0)?, latitude: metadata_in(row, 1)?.and_then(|said| said.latitude) })
        };
        for dated in ["NOT NULL", "IS NULL"] {
            let sql = format!(
                "SELECT taken, metadata FROM files WHERE photo = ? AND taken {dated} ORDER BY taken, path LIMIT 1"
            );
            if let Some(time_and_place) = self.row(&sql, [photo], read)? {
                return Ok(time_and_place);
            }
        }
        Ok(TimeAndPlace::default())
    }

    /// Has a photo labelled again, unless its labels were made for the occasion that its files now give.
    pub(crate) fn check_occasion(&self, photo: PhotoId, labelled_for: &TimeAndPlace) -> Sql<()> {
        if self.time_and_place(photo)? != *labelled_for {
            self.run("UPDATE labels SET stamp = '' WHERE photo = ?", [photo])?;
        }
        Ok(())
    }

    /// Forgets a file. A photo that is left without one is lost: no search finds it, but its analysis stays a while.
    pub(crate) fn remove_file(&mut self, Row { file, photo, .. }: &Row) -> Sql<()> {
        let time_and_place = self.time_and_place(*photo)?;
        self.run("DELETE FROM files WHERE path = ? AND photo = ?", params![paths::to_bytes(&file.path), photo])?;
        let lose =
            "UPDATE photos SET lost = unixepoch() WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE photo = ?1)";
        self.touch(*photo);
        if self.run(lose, [photo])? > 0 {
            self.run("DELETE FROM labels WHERE photo = ?", [photo])?;
        }
        self.check_occasion(*photo, &time_and_place)
    }
}

impl Library {
    /// How many of some results are offline, as far as that can be told quickly.
    pub(crate) fn count_offline(&self, files: &[(Hit, PathBuf)]) -> Result<usize> {
        let away = self.read(|tables| tables.rows(&format!("{ROWS} WHERE away"), [], Row::read))?;
        let away: FxHashMap<_, _> =
            away.iter().map(|row| ((row.photo, paths::to_bytes(&row.file.path)), row)).collect();
        let mut is_folder_offline: FxHashMap<&[u8], bool> = FxHashMap::default();
        let mut offline = 0;
        for (rank, (hit, path)) in files.iter().enumerate() {
            let bytes = paths::to_bytes(path);
            let folder = &bytes[..bytes.iter().rposition(|&byte| byte == MAIN_SEPARATOR as u8).unwrap_or(0)];
            let is_missing = || !paths::is_uri(path) && !path.is_file();
            offline += usize::from(match away.get(&(hit.photo, bytes)) {
                Some(row) => row.is_offline(),
                None if rank < CHECKED_RESULTS => is_missing(),
                None => *is_folder_offline.entry(folder).or_insert_with(is_missing),
            });
        }
        Ok(offline)
    }

    /// Whether a photo's file cannot be reached at this moment, as when its card or drive is away. A URI never is.
    pub fn is_offline(&self, photo: PhotoId, path: &Path) -> Result<bool> {
        let rows = self.read(|tables| tables.files_at(path))?;
        Ok(!paths::is_uri(path) && rows.iter().find(|row| row.photo == photo).is_none_or(Row::is_offline))
    }

    /// Goes through the files below `root`, a page at a time, and changes those that `choose` picks. Returns how many.
    pub(crate) fn change_below(
        &self,
        root: &Path,
        mut choose: impl FnMut(&Tables, &Row) -> Sql<bool>,
        change: impl Fn(&mut Tables, &Row) -> Sql<()>,
    ) -> Result<usize> {
        let mut page = Vec::new();
        let mut changed = 0;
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
