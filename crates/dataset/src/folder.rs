//! A folder of photos, a folder of masks with the same names, and a label list.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::item::{Item, Truth};
use super::label_list::{self, ListError};
use super::locate::{loose, original};
use super::mask_file::Legend;
use super::{Error, Fault, is_void, label_key, text};
use crate::dataset::Dataset;
use crate::photo::{self, FoundPhoto};

// Each in order of preference, and in lower case.
const PHOTO_FOLDERS: &[&str] = &["images", "jpegimages", "image", "imgs", "img", "photos"];
const MASK_FOLDERS: &[&str] = &["masks", "segmentationclasspng", "segmentationclass", "mask", "labels", "annotations"];
/// Beside `class_names.txt`, labelme leaves its input `labels.txt`, which is off by one.
const LISTS: &[&str] = &[
    "class_names.txt",
    "label_names.txt",
    "labelmap.txt",
    "label_colors.txt",
    "colormap.txt",
    "class_dict.csv",
    "labels.txt",
    "labels.csv",
    "classes.txt",
    "classes.csv",
];
/// What a mask's name may add to its photo's.
const MASK_SUFFIXES: [&str; 7] = ["_mask", "-mask", ".mask", "_label", "_gt", "_seg", "_l"];

/// The parts of a mask dataset.
pub(super) struct Layout {
    photos: PathBuf,
    masks: Vec<FoundPhoto>,
    list: Option<PathBuf>,
    root: PathBuf,
}

impl Layout {
    /// The layout of a folder, or of the folder of a label list, if it has photos and masks.
    pub fn recognise(path: &Path) -> Result<Option<Self>, Error> {
        let is_list = path.is_file()
            && path.extension().is_some_and(|end| ["txt", "csv"].iter().any(|known| end.eq_ignore_ascii_case(known)));
        let root = if is_list { super::locate::folder_of(path) } else { path };
        let (Some(photos), Some(folder)) = (child(root, PHOTO_FOLDERS), child(root, MASK_FOLDERS)) else {
            return Ok(None);
        };
        let mut masks = images_in(&folder)?;
        // `--export masks,overlay` fills one folder with both.
        masks.retain(|mask| Path::new(&stem(&mask.relative)).extension().is_none_or(|inner| inner != "overlay"));
        // A list among the masks was written with them.
        let list = is_list.then(|| path.to_owned()).or_else(|| child(&folder, LISTS)).or_else(|| child(root, LISTS));
        Ok((!masks.is_empty()).then(|| Self { photos, masks, list, root: root.to_owned() }))
    }

    fn legend(&self, dataset: &mut Dataset) -> Result<Legend, Error> {
        let list = self.list.as_ref().ok_or_else(|| Fault::NoLabelList.at(&self.root))?;
        let text = text::read(list).map_err(|fault| fault.at(list))?;
        let entries = label_list::parse(&text).map_err(|error| Fault::from(error).at(list))?;
        if label_list::is_ours(&text) {
            let names = entries.iter().map(|entry| entry.name.clone());
            dataset.labels.concepts = names.filter(|name| is_void(name) && label_key(name) != "unknown").collect();
        }
        // A title pushes each name down by one, so that no mask has the value of the last.
        if let [first, second, ..] = &entries[..]
            && !(first.is_numbered || first.color.is_some() || is_void(&first.name))
            && !Legend::is_last_used(&entries, self.masks.iter().map(|mask| mask.path.as_path()))
        {
            let doubt = Fault::from(ListError::Title(first.name.clone(), second.name.clone())).at(list);
            if label_list::starts_oddly(&entries) {
                return Err(doubt);
            }
            dataset.notes.push(format!("no mask has the last label of {doubt}"));
        }
        Legend::new(list, &entries, &mut dataset.labels)
    }

    pub fn read(self) -> Result<Dataset, Error> {
        let mut dataset = Dataset::default();
        let legend = Arc::new(self.legend(&mut dataset)?);
        let photos = images_in(&self.photos)?;
        let mut by_name: HashMap<OsString, Vec<&FoundPhoto>> = HashMap::new();
        for photo in &photos {
            let whole = photo.relative.as_os_str().to_ascii_lowercase();
            let file = Path::new(photo.path.file_name().unwrap_or_default());
            let uploaded = [file, &file.with_extension("")].map(|name| upload_key(&loose(&name.to_string_lossy())));
            for name in HashSet::<OsString>::from_iter([stem(&photo.relative), whole].into_iter().chain(uploaded)) {
                by_name.entry(name).or_default().push(photo);
            }
        }
        let mut paired = HashSet::new();
        for mask in self.masks {
            let name = stem(&mask.relative);
            let shorter =
                MASK_SUFFIXES.iter().filter_map(|suffix| name.to_str()?.strip_suffix(suffix).map(OsString::from));
            let names = [name.clone()].into_iter().chain(shorter);
            let originals = names.clone().filter_map(|name| Some(upload_key(&original(name.to_str()?)?)));
            let mut fitting = names.chain(originals).find_map(|name| by_name.get(&name)).cloned().unwrap_or_default();
            if fitting.len() > 1 && fitting.iter().any(|photo| photo.relative.file_stem() == mask.relative.file_stem())
            {
                fitting.retain(|photo| photo.relative.file_stem() == mask.relative.file_stem());
            }
            let photo = match fitting[..] {
                [photo] => &photo.path,
                [] => return Err(Fault::MaskWithoutPhoto(self.photos).at(&mask.path)),
                [a, b, ..] => return Err(Fault::AmbiguousPhoto([a.path.clone(), b.path.clone()].into()).at(&mask.path)),
            };
            paired.insert(photo);
            dataset.items.push(Item { photos: vec![photo.clone()], truth: Truth::Mask(mask.path, legend.clone()) });
        }
        if let Some(first) = photos.iter().find(|photo| !paired.contains(&photo.path)) {
            let count = photos.len() - paired.len();
            let first = first.path.display();
            dataset.notes.push(format!("photos without a mask, passed over: {count}, starting with {first}"));
        }
        Ok(dataset)
    }
}

/// The entry of `folder` that has the earliest of these names, in any letter case.
fn child(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let rank = |entry: &std::fs::DirEntry| names.iter().position(|name| entry.file_name().eq_ignore_ascii_case(name));
    let ranked = folder.read_dir().ok()?.flatten().filter_map(|entry| Some((rank(&entry)?, entry.path())));
    ranked.min().map(|(_, path)| path)
}

fn images_in(folder: &Path) -> Result<Vec<FoundPhoto>, Error> {
    let found = photo::find(&[folder.to_owned()]);
    found.errors.into_iter().next().map_or(Ok(found.photos), |error| Err(error.into()))
}

/// Keeps a [`loose`] name apart from relative paths.
fn upload_key(name: &str) -> OsString {
    format!("/{name}").into()
}

/// A path without its extension, in lower case.
fn stem(path: &Path) -> OsString {
    path.with_extension("").as_os_str().to_ascii_lowercase()
}
