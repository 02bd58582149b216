//! A folder that has a folder of photos for each class, and perhaps `classes.csv` and `rois.csv`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::table::{Table, key};
use super::{Error, Notes, Roi, Warning, wordnet};
use crate::photo;

const CLASS: &[&str] = &["class", "classname", "name", "folder"];
const SYNSET: &[&str] = &["wordnet30", "wordnet", "wnid", "synset", "offset"];
/// Other columns may be private notes, and stay out of the ontology.
const TEXTS: &[&str] = &["gloss", "size", "description", "coat", "color", "colour", "shape", "texture"];
const PHOTO: &[&str] = &["photo", "file", "filename", "path", "image", "name"];
const RECTANGLE: [&[&str]; 4] = [&["x", "left"], &["y", "top"], &["width", "w"], &["height", "h"]];

/// A photo, or a rectangle on it, of a known class.
#[derive(Clone, Debug)]
pub(super) struct Example {
    pub class: String,
    pub path: PathBuf,
    /// Its path below the folder, with `/` between the parts.
    pub name: String,
    pub roi: Option<Roi>,
}

/// What `classes.csv` says of a class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ClassRow {
    pub synset: Option<u32>,
    /// The cells of text that are not empty, each with its column's name.
    pub texts: Vec<(String, String)>,
}

/// Photos sorted into classes by the folder that they are in.
#[derive(Debug)]
pub struct Folder {
    /// Its absolute path.
    pub(super) root: PathBuf,
    pub(super) examples: Vec<Example>,
}

impl Folder {
    /// Lists the photos, and gives them the rectangles of `rois.csv`. None is decoded yet.
    pub fn read(path: &Path, notes: &mut Notes) -> Result<Self, Error> {
        let root = path.canonicalize().map_err(Error::io(path))?;
        let found = photo::originals(&[path.into()]);
        notes.skipped.extend(found.errors.into_iter().map(Error::from));
        notes.warnings.extend((!found.unread.is_empty()).then_some(Warning::Unread(found.unread)));
        let mut examples = Vec::new();
        let mut loose = Vec::new();
        for photo in found.photos {
            let parts: Vec<_> = photo.relative.iter().map(|part| part.to_string_lossy()).collect();
            match parts.as_slice() {
                [class, _, ..] => {
                    examples.push(Example {
                        class: class.to_string(),
                        name: parts.join("/"),
                        path: photo.path,
                        roi: None,
                    });
                }
                _ => loose.push(Warning::NoClass(photo.path)),
            }
        }
        if examples.is_empty() {
            return Err(Error::NoPhotos(path.into()));
        }
        notes.warnings.extend(loose);
        if let Some(path) = file_in(path, "rois.csv") {
            examples = with_rectangles(examples, &path, notes)?;
        }
        Ok(Self { root, examples })
    }

    /// The rows of `classes.csv`, here or one folder up, by the [`key`] of their class. Others than `classes` are left out.
    pub(super) fn class_rows(&self, classes: &[String], notes: &mut Notes) -> Result<HashMap<String, ClassRow>, Error> {
        let mut rows = HashMap::new();
        let Some(path) = self.root.ancestors().take(2).find_map(|folder| file_in(folder, "classes.csv")) else {
            return Ok(rows);
        };
        let table = Table::read(&path, &[CLASS], "class and any of wordnet30, size and description")?;
        let known: Vec<_> = classes.iter().map(|class| key(class)).collect();
        for (line, cells) in &table.rows {
            let name = table.cell(cells, CLASS);
            let synset = table.cell(cells, SYNSET);
            if !known.contains(&key(name)) {
                notes.warnings.push(Warning::UnusedRow {
                    path: path.clone(),
                    line: *line,
                    what: "class",
                    name: name.into(),
                });
                continue;
            }
            let fault = || table.fault(*line, format!("`{synset}` is not a WordNet noun offset such as n02106030"));
            let synset = (!synset.is_empty()).then(|| wordnet::offset(synset).ok_or_else(fault)).transpose()?;
            let texts = TEXTS.iter().map(|&column| (column.to_owned(), table.cell(cells, &[column]).to_owned()));
            let row = ClassRow { synset, texts: texts.filter(|(_, cell)| !cell.is_empty()).collect() };
            if rows.insert(key(name), row.clone()).is_some_and(|earlier| earlier != row) {
                return Err(table.fault(*line, format!("{name} has an earlier line that differs; keep one")));
            }
        }
        Ok(rows)
    }
}

/// The file of this name in any letter case.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    folder
        .read_dir()
        .ok()?
        .flatten()
        .find(|entry| entry.file_name().eq_ignore_ascii_case(name))
        .map(|entry| entry.path())
}

/// A photo becomes one example for each of its rectangles.
fn with_rectangles(examples: Vec<Example>, path: &Path, notes: &mut Notes) -> Result<Vec<Example>, Error> {
    let table = Table::read(path, &[&[PHOTO], RECTANGLE.as_slice()].concat(), "photo, x, y, width and height")?;
    let spelling = |name: &str| name.replace('\\', "/").trim_start_matches("./").to_lowercase();
    // A photo goes by its path or its file's name, with or without the extension.
    let mut photos: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, example) in examples.iter().enumerate() {
        let path = spelling(&example.name);
        for name in [path.as_str(), path.rsplit('/').next().unwrap_or_default()] {
            for name in std::iter::once(name).chain(name.rsplit_once('.').map(|(stem, _)| stem)) {
                photos.entry(name.into()).or_default().push(index);
            }
        }
    }
    let mut rectangles = vec![Vec::new(); examples.len()];
    for (line, cells) in &table.rows {
        let name = table.cell(cells, PHOTO);
        match photos.get(&spelling(name)).map(Vec::as_slice) {
            None => notes.warnings.push(Warning::UnusedRow {
                path: path.into(),
                line: *line,
                what: "photo",
                name: name.into(),
            }),
            Some(&[index]) => {
                let numbers = RECTANGLE.map(|names| table.cell(cells, names));
                if numbers != [""; 4] {
                    let roi = Some(numbers.join(",").parse::<Roi>().map_err(|error| table.fault(*line, error))?);
                    if !rectangles[index].contains(&roi) {
                        rectangles[index].push(roi);
                    }
                }
            }
            Some(_) => return Err(table.fault(*line, format!("`{name}` fits several photos; write CLASS/FILE"))),
        }
    }
    let each = |(example, rois): (Example, Vec<Option<Roi>>)| {
        (if rois.is_empty() { vec![None] } else { rois }).into_iter().map(move |roi| Example { roi, ..example.clone() })
    };
    Ok(examples.into_iter().zip(rectangles).flat_map(each).collect())
}
