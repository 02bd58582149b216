//! COCO: instances and stuff, as polygons, run-length encodings or boxes.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Annotation, Sheet, stated_size};
use crate::polygon::{self, Rule};
use crate::shape::Shape;
use crate::{Fault, rle};

#[derive(Deserialize)]
struct File {
    images: Vec<Image>,
    annotations: Vec<Record>,
    #[serde(default)]
    categories: Vec<Category>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(untagged, expecting = "an id must be a whole number or text")]
enum Id {
    Number(i64),
    Text(String),
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

#[derive(Deserialize)]
struct Image {
    id: Id,
    file_name: String,
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(Deserialize)]
struct Category {
    id: Id,
    name: String,
}

#[derive(Deserialize)]
struct Record {
    id: Option<Id>,
    image_id: Id,
    category_id: Option<Id>,
    segmentation: Option<Segmentation>,
    bbox: Option<Vec<f64>>,
    segments_info: Option<IgnoredAny>,
    caption: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Segmentation {
    Polygons(Vec<Vec<f64>>),
    Polygon(Vec<f64>),
    Compressed { counts: String, size: (u32, u32) },
    Plain { counts: Vec<u32>, size: (u32, u32) },
    Other(IgnoredAny),
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Sheet>, Fault> {
    let file: File = serde_json::from_str(text)?;
    // The photos of instances_train2017.json are in train2017/.
    let subset = path.file_stem().and_then(|stem| stem.to_str()?.rsplit_once('_')).map(|(_, subset)| subset.to_owned());
    let labels: HashMap<_, _> = file.categories.iter().map(|category| (&category.id, &category.name)).collect();
    let mut by_image: HashMap<&Id, Vec<Annotation>> = file.images.iter().map(|image| (&image.id, Vec::new())).collect();
    if by_image.len() < file.images.len() {
        return Err(Fault::malformed("two images have the same id"));
    }

    for (number, record) in (1..).zip(file.annotations).filter(|(_, record)| record.caption.is_none()) {
        if record.segments_info.is_some() {
            return Err(Fault::OtherExport("COCO panoptic is not read; use the instances and stuff files"));
        }
        let name = format!("annotation {}", record.id.unwrap_or(Id::Number(number)));
        let unlisted = |what: &str| Fault::malformed(format!("the {what} of {name} is not listed"));
        let label = record.category_id.and_then(|id| labels.get(&id).copied()).ok_or_else(|| unlisted("category"))?;
        let annotations = by_image.get_mut(&record.image_id).ok_or_else(|| unlisted("image"))?;
        annotations.push(Annotation { name, label: label.clone(), shape: shape(record.segmentation, record.bbox) });
    }
    let sheet = |image: &Image| {
        let mut annotations = by_image.remove(&image.id).unwrap_or_default();
        // COCO has no order of depth. With large shapes below, a boat stays on its sea.
        annotations.sort_by_cached_key(|annotation| std::cmp::Reverse(annotation.shape.as_ref().map_or(0, area)));
        let (names, size) = (vec![image.file_name.clone()], stated_size(image.width, image.height));
        Sheet { names, subset: subset.clone(), size, embeds_photo: false, annotations }
    };
    Ok(file.images.iter().map(sheet).collect())
}

fn shape(segmentation: Option<Segmentation>, bbox: Option<Vec<f64>>) -> Result<Shape, Fault> {
    let polygons = match segmentation {
        Some(Segmentation::Compressed { counts, size: (height, width) }) => {
            return Ok(Shape::Columns { size: (width, height), runs: rle::decompress_coco(&counts)? });
        }
        Some(Segmentation::Plain { counts: runs, size: (height, width) }) => {
            return Ok(Shape::Columns { size: (width, height), runs });
        }
        Some(Segmentation::Other(_)) => {
            return Err(Fault::malformed("the segmentation is neither polygons nor an RLE"));
        }
        Some(Segmentation::Polygons(polygons)) => polygons,
        Some(Segmentation::Polygon(coordinates)) => vec![coordinates],
        None => Vec::new(),
    };
    if let (true, Some(&[x, y, width, height])) = (polygons.iter().all(Vec::is_empty), bbox.as_deref()) {
        return Ok(Shape::polygon(polygon::rectangle([x, y], [x + width, y + height]), Rule::Centre));
    }
    let points = |coordinates: &Vec<f64>| match coordinates.as_chunks::<2>() {
        (points, []) => Ok(points.to_vec()),
        _ => Err(Fault::malformed("a polygon has an odd number of coordinates")),
    };
    Ok(Shape::Polygons(polygons.iter().map(points).collect::<Result<_, _>>()?, Rule::Coco))
}

fn area(shape: &Shape) -> u64 {
    match shape {
        Shape::Polygons(polygons, _) => polygons.iter().map(|points| polygon::area(points)).sum::<f64>() as u64,
        Shape::Columns { runs, .. } => runs.iter().skip(1).step_by(2).map(|&run| u64::from(run)).sum(),
        _ => 0,
    }
}
