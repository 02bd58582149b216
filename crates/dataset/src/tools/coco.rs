//! COCO: instances and stuff, as polygons, run-length encodings or boxes.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::sheet::{Annotation, Sheet, stated_size};
use crate::polygon::{self, Point, Rule};
use crate::shape::Shape;
use crate::{Fault, rle};

#[derive(Deserialize)]
struct File {
    images: Vec<Image>,
    annotations: Vec<Record>,
    #[serde(default)]
    categories: Vec<Category>,
    #[serde(default)]
    info: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    contributor: Value,
    ontopic_concepts: Vec<String>,
}

/// An id, or a name. `1`, `1.0` and `"1"` are the same.
#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "Scalar")]
struct Id(String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "an id or a name must be a number or text")]
enum Scalar {
    Whole(i64),
    Number(f64),
    Text(String),
}

impl From<Scalar> for Id {
    fn from(scalar: Scalar) -> Self {
        Self(match scalar {
            Scalar::Whole(number) => number.to_string(),
            Scalar::Number(number) => number.to_string(),
            Scalar::Text(text) => text,
        })
    }
}

#[derive(Deserialize)]
struct Image {
    id: Id,
    file_name: String,
    /// In our exports, the way to the photo from this file.
    ontopic_path: Option<String>,
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(Deserialize)]
struct Category {
    id: Id,
    name: Id,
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
    Compressed { counts: String, size: [f64; 2] },
    Plain { counts: Vec<f64>, size: [f64; 2] },
    Other(IgnoredAny),
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Sheet>, Fault> {
    let file: File = serde_json::from_str(text)?;
    // The photos of instances_train2017.json are in train2017/.
    let subset = path.file_stem().and_then(|stem| stem.to_str()?.rsplit_once('_')).map(|(_, subset)| subset.to_owned());
    let labels: HashMap<_, _> = file.categories.iter().map(|category| (&category.id, &category.name.0)).collect();
    if file.categories.iter().any(|category| *labels[&category.id] != category.name.0) {
        return Err(Fault::malformed("two categories have the same id"));
    }
    let info = Info::deserialize(&file.info).unwrap_or_default();
    let is_label_studio = info.contributor == "Label Studio";
    let mut by_image: HashMap<&Id, Vec<Annotation>> = file.images.iter().map(|image| (&image.id, Vec::new())).collect();
    if by_image.len() < file.images.len() {
        return Err(Fault::malformed("two images have the same id"));
    }

    for (number, record) in (1_usize..).zip(file.annotations).filter(|(_, record)| record.caption.is_none()) {
        if record.segments_info.is_some() {
            return Err(Fault::OtherExport("COCO panoptic is not read; use the instances and stuff files"));
        }
        let name = format!("annotation {}", record.id.map_or(number.to_string(), |id| id.0));
        let unlisted = |what: &str| Fault::malformed(format!("the {what} of {name} is not listed"));
        let label = record.category_id.and_then(|id| labels.get(&id).copied()).ok_or_else(|| unlisted("category"))?;
        let annotations = by_image.get_mut(&record.image_id).ok_or_else(|| unlisted("image"))?;
        annotations.push(Annotation { name, label: label.clone(), shape: shape(record.segmentation, record.bbox) });
    }
    let sheet = |image: &Image| {
        let mut annotations = by_image.remove(&image.id).unwrap_or_default();
        // COCO has no order of depth. With large shapes below, a boat stays on its sea.
        annotations.sort_by_cached_key(|annotation| std::cmp::Reverse(annotation.shape.as_ref().map_or(0, area)));
        let size = stated_size(image.width, image.height);
        // Label Studio shows a photo upright, yet states the size of its stored pixels and scales polygons to that.
        if let Some((width, height)) = size.filter(|_| is_label_studio) {
            let percent = |&[x, y]: &Point| [100.0 * x / f64::from(width), 100.0 * y / f64::from(height)];
            for shape in annotations.iter_mut().flat_map(|annotation| &mut annotation.shape) {
                if let Shape::Polygons(polygons, Rule::Coco) = shape
                    && let [points] = &polygons[..]
                {
                    *shape =
                        Shape::Percent { points: points.iter().map(percent).collect(), pivot: [0.0; 2], degrees: 0.0 };
                }
            }
        }
        let names = image.ontopic_path.iter().chain([&image.file_name]).cloned().collect();
        let subset = subset.clone();
        let concepts = info.ontopic_concepts.clone();
        Sheet { names, subset, size, is_upright: is_label_studio, embeds_photo: false, concepts, annotations }
    };
    Ok(file.images.iter().map(sheet).collect())
}

fn shape(segmentation: Option<Segmentation>, bbox: Option<Vec<f64>>) -> Result<Shape, Fault> {
    let whole = |number: f64| {
        let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
        whole.ok_or_else(|| Fault::malformed(format!("{number} is not a count of pixels")))
    };
    let columns = |[height, width]: [f64; 2], runs| Ok(Shape::Columns { size: (whole(width)?, whole(height)?), runs });
    let polygons = match segmentation {
        Some(Segmentation::Compressed { counts, size }) => return columns(size, rle::decompress_coco(&counts)?),
        Some(Segmentation::Plain { counts, size }) => {
            return columns(size, counts.into_iter().map(whole).collect::<Result<_, _>>()?);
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
