//! The photo that an annotation file names, perhaps by its path or URL on another machine.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::Fault;
use crate::photo::{self, ledger::Exports};

/// Finds photos in and below one folder, which is listed only if a path does not lead straight to its photo.
///
/// An exported mask may have its photo's name and size, and is never taken for it.
pub(super) struct Locator {
    root: PathBuf,
    exports: RefCell<Exports>,
    /// By the [`loose`] form of their names.
    photos: OnceCell<HashMap<String, Vec<PathBuf>>>,
}

impl Locator {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), exports: RefCell::default(), photos: OnceCell::new() }
    }

    /// For a lone annotation file. COCO keeps it in `annotations/`, beside the folders of photos.
    pub fn around(file: &Path) -> Self {
        let folder = folder_of(file);
        let is_apart = folder
            .canonicalize()
            .is_ok_and(|folder| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("annotations")));
        Self::new(&if is_apart { folder.join("..") } else { folder.to_owned() })
    }

    /// The file at `name`, taken from the folder of the annotation `file`, if there is one.
    pub fn direct(&self, file: &Path, name: &str) -> Option<PathBuf> {
        let folder = file.parent().unwrap_or(file);
        let is_photo = |path: &PathBuf| path.is_file() && !self.exports.borrow_mut().contains(path);
        [folder.join(name), folder.join(name.replace('\\', "/"))].into_iter().find(is_photo)
    }

    /// The photo with the first of these paths or URLs that leads to any, or else the one that was uploaded as one.
    pub fn find(&self, file: &Path, subset: Option<&str>, names: &[String]) -> Result<PathBuf, Fault> {
        let paths: Vec<String> = names.iter().flat_map(|name| [name.clone(), path_of(name)]).collect();
        let named = paths.iter().map(|path| self.named(file, subset, path));
        let originals = paths.iter().filter_map(|path| self.photos().get(&original(path)?).cloned());
        match named.chain(originals).find(|found| !found.is_empty()).as_deref() {
            Some([path]) => Ok(path.clone()),
            Some([a, b, ..]) => Err(Fault::AmbiguousPhoto([a.clone(), b.clone()].into())),
            _ => Err(Fault::MissingPhoto(names.first().cloned().unwrap_or_default())),
        }
    }

    /// The photos whose paths end most like `subset/name`.
    fn named(&self, file: &Path, subset: Option<&str>, name: &str) -> Vec<PathBuf> {
        let in_subset = subset.map_or(name.to_owned(), |subset| format!("{subset}/{name}"));
        let usual = [format!("images/{in_subset}"), in_subset.clone(), name.to_owned()];
        if let Some(path) = usual.iter().skip(usize::from(subset.is_none())).find_map(|name| self.direct(file, name)) {
            return vec![path];
        }
        let wanted = from_the_end(&in_subset);
        let likeness = |path: &PathBuf| {
            from_the_end(&path.to_string_lossy()).iter().zip(&wanted).take_while(|(a, b)| a == b).count()
        };
        let similar = wanted.first().and_then(|name| self.photos().get(&loose(name))).into_iter().flatten();
        let best = similar.clone().map(likeness).max().filter(|&best| best > 0);
        similar.filter(|path| Some(likeness(path)) == best).cloned().collect()
    }

    fn photos(&self) -> &HashMap<String, Vec<PathBuf>> {
        self.photos.get_or_init(|| {
            let mut photos: HashMap<_, Vec<_>> = HashMap::new();
            for photo in photo::originals(std::slice::from_ref(&self.root)).photos {
                let name = loose(&photo.path.file_name().unwrap_or_default().to_string_lossy());
                photos.entry(name).or_default().push(photo.path);
            }
            photos
        })
    }
}

/// The path in a URL, or in Label Studio's address of a local file.
fn path_of(address: &str) -> String {
    let path = match address.split_once("?d=") {
        Some((_, local)) => local,
        None if address.contains("://") => address.split(['?', '#']).next().unwrap_or(address),
        None => address,
    };
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// The [`loose`] name that a file had before a tool took it in, if its name shows that one did.
///
/// Label Studio stores `a.jpg` as `0a1b2c3d-a.jpg`, and its exports put `0a1b2c3d__` before that. Roboflow makes it
/// `a_jpg.rf.HASH.jpg`.
pub(super) fn original(path: &str) -> Option<String> {
    let name = path.rsplit(['/', '\\']).next()?;
    // `20240601-a.jpg` is another photo than `a.jpg`.
    let is_date = |id: &str| id.parse().is_ok_and(|day: u32| (18_000_101..21_000_101).contains(&day));
    let is_id = |id: &str| {
        let is_hexadecimal = id.bytes().all(|digit| digit.is_ascii_hexdigit());
        id.len() == 8 && is_hexadecimal && (!is_date(id) || path.contains("/upload/"))
    };
    let mut rest = name.rsplit_once(".rf.").map_or(name, |(start, _)| start);
    for separator in ["__", "-"] {
        rest = rest.split_once(separator).filter(|(id, _)| is_id(id)).map_or(rest, |(_, rest)| rest);
    }
    (rest != name).then(|| loose(rest))
}

/// A name less the spaces and punctuation, which tools replace or drop in an upload.
pub(super) fn loose(name: &str) -> String {
    comparable(name).replace(|c: char| !c.is_alphanumeric(), "")
}

/// The folder that holds a file.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn from_the_end(path: &str) -> Vec<String> {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).map(comparable).collect()
}

/// Windows ignores the case of a name, and macOS its Unicode form.
fn comparable(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase()
}
