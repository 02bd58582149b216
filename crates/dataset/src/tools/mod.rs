//! The files of annotation tools: recognised by content, and gathered photo by photo.

mod coco;
mod cvat;
mod label_studio;
mod labelme;
mod sheet;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use walkdir::WalkDir;

pub(super) use labelme::embedded_photo;

use super::folder::Layout;
use super::item::{Item, Layer, Truth};
use super::locate::Locator;
use super::shape::Shape;
use super::{Error, Fault, label_key, text};
use crate::dataset::Dataset;
use crate::photo;
use sheet::{Annotation, Sheet};

/// In a folder with several, the earliest is read. A labelme dataset can be named only by its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tool {
    Labelme,
    Coco,
    Cvat,
    LabelStudio,
}

impl Tool {
    /// `None` for JSON and XML of other kinds.
    fn recognise(text: &str) -> Result<Option<Self>, Fault> {
        type Keys = HashMap<String, IgnoredAny>;
        let keys: Keys = match text.trim_start().as_bytes() {
            [b'<', ..] => return Ok(cvat::recognise(text).then_some(Self::Cvat)),
            [b'{', ..] => serde_json::from_str(text)?,
            [b'[', ..] => {
                serde_json::from_str::<IgnoredAny>(text)?;
                let first = serde_json::Deserializer::from_str(&text.trim_start()[1..]).into_iter().next();
                first.and_then(Result::ok).unwrap_or_default()
            }
            [] => return Err(Fault::malformed("the file is empty")),
            _ => return Err(Fault::malformed("it is neither JSON nor XML")),
        };
        let has = |key: &str| keys.contains_key(key);
        Ok(if has("shapes") && (has("imagePath") || has("imageData")) {
            Some(Self::Labelme)
        } else if has("images") && has("annotations") {
            Some(Self::Coco)
        } else if has("data") && (has("annotations") || has("completions")) || has("result") || has("annotation_id") {
            Some(Self::LabelStudio)
        } else {
            None
        })
    }

    fn parse(self, text: &str, file: &Path) -> Result<Vec<Sheet>, Fault> {
        match self {
            Self::Labelme => labelme::parse(text),
            Self::Coco => coco::parse(text, file),
            Self::Cvat => cvat::parse(text),
            Self::LabelStudio => label_studio::parse(text),
        }
    }
}

/// One annotation file.
struct Parsed {
    file: PathBuf,
    tool: Tool,
    sheets: Result<Vec<Sheet>, Fault>,
}

impl Parsed {
    fn read(file: &Path) -> Result<Option<Self>, Error> {
        let text = text::read(file).map_err(|fault| fault.at(file))?;
        let tool = Tool::recognise(&text).map_err(|fault| fault.at(file))?;
        Ok(tool.map(|tool| Self { file: file.to_owned(), tool, sheets: tool.parse(&text, file) }))
    }
}

pub(super) fn read_file(file: &Path) -> Result<Dataset, Error> {
    let parsed = Parsed::read(file).or_else(|error| match error.fault {
        Fault::NotText | Fault::Malformed(_) if !may_be_annotations(file) => Ok(None),
        _ => Err(error),
    });
    gather(vec![parsed?.ok_or_else(|| Fault::NotADataset.at(file))?], &Locator::around(file))
}

/// All the annotation files of one tool in a folder and below it.
pub(super) fn read_folder(folder: &Path) -> Result<Dataset, Error> {
    let mut files = Vec::new();
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !photo::is_hidden(entry.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(Fault::Io(error.into_io_error().expect("not a loop")).at(&path));
            }
        };
        if entry.file_type().is_file() && may_be_annotations(entry.path()) {
            files.extend(Parsed::read(entry.path())?);
        } else if entry.depth() == 1 && entry.file_type().is_dir() && Layout::recognise(entry.path())?.is_some() {
            // Reading train/ and test/ as one would spoil the test.
            return Err(Fault::HoldsDatasets(entry.into_path()).at(folder));
        }
    }
    let tool = files.iter().map(|parsed| parsed.tool).min().ok_or_else(|| Fault::NotADataset.at(folder))?;
    let (files, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|parsed| parsed.tool == tool);
    let locator = if let [only] = &files[..]
        && only.file.parent() == Some(folder)
    {
        Locator::around(&only.file)
    } else {
        Locator::new(folder)
    };
    let mut dataset = gather(files, &locator)?;
    let note = |other: &Parsed| {
        format!("{} is from another tool and was passed over; name it to read it", other.file.display())
    };
    dataset.notes.extend(others.iter().map(note));
    Ok(dataset)
}

fn may_be_annotations(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    [".json", ".xml"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end))
}

/// Finds each sheet's photo, and stacks the sheets that share one.
fn gather(files: Vec<Parsed>, locator: &Locator) -> Result<Dataset, Error> {
    let mut dataset = Dataset::default();
    let mut photos: Vec<(Vec<PathBuf>, Vec<Layer>)> = Vec::new();
    let mut places = HashMap::new();
    let mut blank = 0;
    let mut nameless = 0;
    let mut background = 0;
    for Parsed { file, tool, sheets } in files {
        let mut named = HashSet::new();
        let mut taken = HashSet::new();
        for sheet in sheets.map_err(|fault| fault.at(&file))? {
            let Sheet { names, subset, size, is_upright, embeds_photo, concepts, annotations } = sheet;
            if annotations.is_empty() {
                blank += 1;
                continue;
            }
            dataset.labels.concepts = concepts;
            let first_name = names.first().cloned().unwrap_or_default();
            let name =
                format!("image {}{first_name}", subset.as_ref().map_or(String::new(), |subset| format!("({subset}) ")));
            let mut layer = Layer { file: file.clone(), name, size, is_upright, embeds_photo, shapes: Vec::new() };
            for Annotation { name, label, shape } in annotations {
                let name = format!("{name} ({label}) of {}", layer.name);
                let checked = shape.and_then(|shape| {
                    shape.check()?;
                    // A label that only points and lines have is no class of regions.
                    let value = if matches!(shape, Shape::NoArea) { Some(0) } else { dataset.labels.value(&label) };
                    Ok((value.ok_or(Fault::TooManyLabels)?, shape))
                });
                let (value, shape) = checked.map_err(|fault| fault.at_annotation(&file, &name))?;
                background += usize::from(value == 0 && label_key(&label) == "background");
                if label.trim().is_empty() {
                    nameless += 1;
                } else {
                    layer.shapes.push((name, value, shape));
                }
            }
            if embeds_photo {
                photos.push((labelme::candidates(&file, &first_name, locator), vec![layer]));
                continue;
            }

            let fail = |fault: Fault| fault.at_annotation(&file, &layer.name);
            let photo = match tool {
                Tool::Labelme => labelme::photo(&file, &first_name, locator),
                _ => locator.find(&file, subset.as_deref(), &names),
            };
            let photo = photo.map_err(fail)?;
            // A photo that is missing must not borrow a namesake from another folder.
            if named.insert(layer.name.clone()) && !taken.insert(photo.clone()) {
                return Err(fail(Fault::MissingPhoto(first_name)));
            }
            let place = *places.entry(photo.clone()).or_insert(photos.len());
            if place == photos.len() {
                photos.push((vec![photo], Vec::new()));
            }
            photos[place].1.push(layer);
        }
    }
    dataset.items = photos.into_iter().map(|(photos, layers)| Item { photos, truth: Truth::Layers(layers) }).collect();
    let counts = [blank, nameless, background].into_iter();
    for (count, what) in counts.zip(["photos without a shape", "shapes without a label", "shapes of background"]) {
        dataset.notes.extend((count > 0).then(|| format!("{what}, passed over: {count}")));
    }
    Ok(dataset)
}
