//! The folders that have been indexed, and what the user has excluded below each.

use std::path::{Path, PathBuf};

use rusqlite::params;
use walkdir::WalkDir;

use super::place::mark_of;
use super::store::{Sql, Tables};
use super::{files, paths};
use crate::library::{Error, Library, Result};
use crate::photo::{self, Exclusions};

/// A row of `folders`.
struct Folder {
    path: PathBuf,
    /// The directory's mark when it was last indexed, by which it is known under another name.
    mark: Option<i64>,
    patterns: Vec<String>,
}

/// The pattern of a folder that the user took out of another.
const EVERYTHING: &str = "**";

impl Folder {
    fn is_removed(&self) -> bool {
        self.patterns == [EVERYTHING]
    }
}

impl Tables<'_> {
    fn folders(&self) -> Sql<Vec<Folder>> {
        let read = |row: &rusqlite::Row| {
            let patterns: Option<String> = row.get(2)?;
            let patterns = patterns.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
            Ok(Folder { path: paths::of_row(row)?, mark: row.get(1)?, patterns })
        };
        self.rows("SELECT path, mark, exclusions FROM folders ORDER BY path", [], read)
    }

    /// Notes a folder that is there now.
    fn add_folder(&self, path: &Path) -> Sql<()> {
        let sql =
            "INSERT INTO folders (path, mark) VALUES (?, ?2) ON CONFLICT DO UPDATE SET mark = ?2 WHERE mark IS NOT ?2";
        self.run(sql, params![paths::to_bytes(path), mark_of(path)]).map(drop)
    }

    /// Notes a folder that the user has named. If they had removed it, that ends.
    pub(crate) fn admit_folder(&self, path: &Path) -> Sql<()> {
        if self.folders()?.iter().any(|folder| folder.path == path && folder.is_removed()) {
            self.remove_folder(path)?;
        }
        self.add_folder(path)
    }

    /// Adds to the patterns of a folder.
    fn add_patterns(&self, path: &Path, patterns: &[String]) -> Sql<()> {
        self.add_folder(path)?;
        let folder = self.folders()?.into_iter().find(|folder| folder.path == path);
        let mut all = folder.map(|folder| folder.patterns).unwrap_or_default();
        for pattern in patterns {
            if !all.contains(pattern) {
                all.push(pattern.clone());
            }
        }
        let all = serde_json::to_string(&all).expect("texts serialise");
        self.run("UPDATE folders SET exclusions = ? WHERE path = ?", params![all, paths::to_bytes(path)]).map(drop)
    }

    fn remove_folder(&self, path: &Path) -> Sql<()> {
        self.run("DELETE FROM folders WHERE path = ?", [paths::to_bytes(path)]).map(drop)
    }

    fn has_files_below(&self, folder: &Path) -> Sql<bool> {
        let sql = "SELECT 1 FROM files WHERE path > ? AND path < ? LIMIT 1";
        Ok(self.value::<bool>(sql, files::bounds(folder))?.is_some())
    }
}

impl Library {
    /// The folders that have been indexed, each before those within it.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        // One that is gone with all its photos stays in the table only for its exclusions.
        self.read(|tables| {
            let mut folders = Vec::new();
            for Folder { path, .. } in tables.folders()?.into_iter().filter(|folder| !folder.is_removed()) {
                if path.exists() || tables.has_files_below(&path)? {
                    folders.push(path);
                }
            }
            Ok(folders)
        })
    }

    /// How many of its files lie in a folder, or below it.
    pub fn files_in(&self, folder: &Path) -> Result<usize> {
        let sql = "SELECT count(*) FROM files WHERE path > ? AND path < ?";
        self.read(|tables| Ok(tables.value::<u32>(sql, files::bounds(folder))?.unwrap_or(0) as usize))
    }

    /// Adds to what [`Library::index`] passes over in these folders from now on, and removes if it has it. An empty
    /// glob among the exclusions ends the earlier ones.
    pub fn exclude(&self, folders: &[PathBuf], exclusions: &Exclusions) -> Result<()> {
        let folders: Vec<PathBuf> =
            folders.iter().filter(|folder| folder.is_dir()).map(|folder| paths::resolved(folder)).collect();
        let patterns: Vec<String> = exclusions.patterns().into_iter().map(String::from).collect();
        self.follow_renamed(&folders)?;
        self.write(|tables| {
            for folder in &folders {
                tables.admit_folder(folder)?;
                if exclusions.ends_earlier() {
                    let is_ended =
                        |known: &Folder| known.path == *folder || known.is_removed() && known.path.starts_with(folder);
                    for ended in tables.folders()?.into_iter().filter(is_ended) {
                        tables.remove_folder(&ended.path)?;
                    }
                }
                tables.add_patterns(folder, &patterns)?;
            }
            Ok(())
        })
    }

    /// Takes folders or files out of the library, and tells how many files that were. Nothing happens to them on disk.
    /// What lies within another indexed folder is excluded there, or the next scan would bring it back.
    pub fn remove(&self, inputs: &[PathBuf]) -> Result<usize> {
        let mut roots = Vec::new();
        for input in inputs {
            let root = paths::resolved(input);
            let is_known = |tables: &mut Tables| {
                let is_listed = tables.folders()?.iter().any(|folder| folder.path.starts_with(&root));
                Ok(is_listed || !tables.files_below(&root, None)?.is_empty())
            };
            if !self.read(is_known)? {
                return Err(Error::NotIndexed(input.clone()));
            }
            roots.push(root);
        }
        let mut removed = 0;
        for root in &roots {
            self.write(|tables| {
                let (within, others): (Vec<_>, Vec<_>) =
                    tables.folders()?.into_iter().partition(|folder| folder.path.starts_with(root));
                within.iter().try_for_each(|folder| tables.remove_folder(&folder.path))?;
                match others.iter().find(|folder| root.starts_with(&folder.path)) {
                    Some(_) if root.is_dir() => tables.add_patterns(root, &[EVERYTHING.to_owned()]),
                    Some(outer) => tables.add_patterns(&outer.path, &[Exclusions::pattern_for(root)]),
                    None => Ok(()),
                }
            })?;
            removed += self.change_below(root, |_, _| Ok(true), |tables, row| tables.remove_file(row))?;
        }
        self.purge_lost().map(|()| removed)
    }

    pub(crate) fn exclusions(&self) -> Result<Exclusions> {
        let mut all = Exclusions::default();
        for folder in self.read(|tables| tables.folders())? {
            all.add_below(&folder.path, &folder.patterns);
        }
        Ok(all)
    }

    /// Gives the exclusions of each folder that has left its path to the same directory, if that is now above or below
    /// one of some roots.
    pub(crate) fn follow_renamed(&self, roots: &[PathBuf]) -> Result<()> {
        let mut missed = self.read(|tables| tables.folders())?;
        missed.retain(|folder| {
            !folder.patterns.is_empty() && folder.mark.is_some() && folder.mark != mark_of(&folder.path)
        });
        if missed.is_empty() {
            return Ok(());
        }
        for root in roots {
            let is_searched = |entry: &walkdir::DirEntry| entry.file_type().is_dir() && !photo::is_hidden(entry.path());
            let below = WalkDir::new(root).min_depth(1).follow_links(true).into_iter().filter_entry(is_searched);
            for path in root.ancestors().map(Path::to_owned).chain(below.flatten().map(walkdir::DirEntry::into_path)) {
                let mark = mark_of(&path);
                for folder in missed.iter().filter(|folder| folder.mark == mark) {
                    let moved = |pattern: &String| Exclusions::pattern_moved(pattern, &folder.path, &path);
                    self.write(|tables| {
                        tables.add_patterns(&path, &Vec::from_iter(folder.patterns.iter().map(moved)))?;
                        // Another directory at the old path keeps them too.
                        if folder.path.is_dir() {
                            tables.add_folder(&folder.path)
                        } else {
                            tables.remove_folder(&folder.path)
                        }
                    })?;
                }
            }
        }
        Ok(())
    }
}
