//! COCO: one file, with each region as a compressed run-length encoding.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::folder::{Draft, Folder};
use super::shapes::{self, Shape};
use super::{Error, Subject};
use crate::dataset::rle;
use crate::knowledge::{ConceptId, Knowledge};
use crate::rounding::rounded;

const FILE: &str = "coco.json";

/// One photo's records, still without their ids.
pub(super) struct Entry {
    image: Value,
    annotations: Vec<Value>,
}

/// Annotations are streamed. The short records of the images follow them.
pub(super) struct Coco {
    draft: Draft,
    images: Vec<String>,
    annotations: usize,
}

impl Entry {
    /// CVAT matches a photo by the name under which it was `uploaded`.
    pub fn new(subject: &Subject, uploaded: &Path) -> Result<Self, Error> {
        let (width, height) = (subject.annotation.width, subject.annotation.height);
        let annotation = |Shape { region, bbox, area, runs, .. }: Shape| {
            json!({
                "category_id": region.concept.index(),
                "segmentation": { "size": [height, width], "counts": rle::compress_coco(&runs) },
                "area": area,
                "bbox": bbox,
                // COCO's format pairs run-length encodings with this value.
                "iscrowd": 1,
                "score": rounded(f64::from(region.degree), 4),
                "attributes": { "taught": region.taught.is_some() },
            })
        };
        let shapes = shapes::of(subject)?
            .into_iter()
            .filter(|shape| shape.region.concept != ConceptId::UNKNOWN || subject.domain.names_the_rest());
        let name = subject.in_json(uploaded)?;
        let path = subject.name_in_json(Path::new(FILE))?;
        let image = json!({ "file_name": name, "ontopic_path": path, "width": width, "height": height });
        Ok(Self { image, annotations: shapes.map(annotation).collect() })
    }
}

impl Coco {
    pub fn begin(knowledge: &Knowledge, folder: &Folder) -> Result<Self, Error> {
        let domain = knowledge.domain();
        let category = |concept: ConceptId| {
            let parent = domain.concept(concept).parents.first().map_or("", |&parent| domain.name(parent));
            json!({ "id": concept.index(), "name": domain.name(concept), "supercategory": parent })
        };
        let categories: Value =
            knowledge.shown_labels().skip(usize::from(!domain.names_the_rest())).map(category).collect();
        let mut info = json!({ "description": "Regions labelled by ontopic", "version": knowledge.version() });
        if let Some(names) = shapes::like_void(domain) {
            info["ontopic_concepts"] = names.into();
        }
        let mut draft = folder.begin(Path::new(FILE))?;
        draft
            .write(format!("{{\"info\":{info},\n\"licenses\":[],\n\"categories\":{categories},\n\"annotations\":["))?;
        Ok(Self { draft, images: Vec::new(), annotations: 0 })
    }

    pub fn add(&mut self, Entry { mut image, annotations }: Entry) -> Result<(), Error> {
        image["id"] = (self.images.len() + 1).into();
        for mut annotation in annotations {
            self.annotations += 1;
            annotation["id"] = self.annotations.into();
            annotation["image_id"] = image["id"].clone();
            self.draft.write(format!("{}\n{annotation}", if self.annotations > 1 { "," } else { "" }))?;
        }
        self.images.push(image.to_string());
        Ok(())
    }

    pub fn finish(mut self, folder: &Folder) -> Result<PathBuf, Error> {
        self.draft.write(format!("\n],\n\"images\":[\n{}\n]}}\n", self.images.join(",\n")))?;
        folder.finish(self.draft)
    }
}
