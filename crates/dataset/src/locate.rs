//! The photo that an annotation file names, perhaps by its path or URL on another machine.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Fault;
use crate::photo;

/// Finds photos in and below one folder, which is listed only if a path does not lead straight to its photo.
pub(super) struct Locator {
    root: PathBuf,
    by_name: OnceCell<HashMap<String, Vec<PathBuf>>>,
}

impl Locator {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), by_name: OnceCell::new() }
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
    pub fn direct(file: &Path, name: &str) -> Option<PathBuf> {
        let folder = file.parent().unwrap_or(file);
        [folder.join(name), folder.join(name.replace('\\', "/"))].into_iter().find(|path| path.is_file())
    }

    /// The photo whose path ends most like `subset/name`.
    pub fn find(&self, file: &Path, subset: Option<&str>, name: &str) -> Result<PathBuf, Fault> {
        let in_subset = subset.map_or(name.to_owned(), |subset| format!("{subset}/{name}"));
        let usual = [format!("images/{in_subset}"), in_subset.clone(), name.to_owned()];
        if let Some(path) = usual.iter().skip(usize::from(subset.is_none())).find_map(|name| Self::direct(file, name)) {
            return Ok(path);
        }
        let wanted = from_the_end(&in_subset);
        let likeness = |path: &&PathBuf| {
            from_the_end(&path.to_string_lossy()).iter().zip(&wanted).take_while(|(a, b)| a == b).count()
        };
        let namesakes = wanted.first().and_then(|name| self.by_name().get(name)).map_or(&[][..], Vec::as_slice);
        let best = namesakes.iter().map(|path| likeness(&path)).max();
        let mut likeliest = namesakes.iter().filter(|path| Some(likeness(path)) == best).cloned();
        match (likeliest.next(), likeliest.next()) {
            (Some(path), None) => Ok(path),
            (Some(a), Some(b)) => Err(Fault::AmbiguousPhoto([a, b].into())),
            _ => Err(Fault::MissingPhoto(name.to_owned())),
        }
    }

    fn by_name(&self) -> &HashMap<String, Vec<PathBuf>> {
        self.by_name.get_or_init(|| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for photo in photo::find(std::slice::from_ref(&self.root)).photos {
                let name = comparable(&photo.path.file_name().unwrap_or_default().to_string_lossy());
                by_name.entry(name).or_default().push(photo.path);
            }
            by_name
        })
    }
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
