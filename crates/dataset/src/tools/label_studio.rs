//! Label Studio's JSON export: tasks, each with a photo and its annotations.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::sheet::{Annotation, Sheet, stated_size};
use crate::Fault;
use crate::polygon::{self, Point};
use crate::shape::Shape;

const SHAPES: [&str; 8] = ["polygon", "rectangle", "ellipse", "brush", "magicwand", "keypoint", "vector", "bitmask"];

#[derive(Deserialize)]
struct Task {
    data: Option<serde_json::Map<String, Value>>,
    file_upload: Option<Value>,
    #[serde(default, alias = "completions")]
    annotations: Vec<Work>,
    result: Option<IgnoredAny>,
}

/// One person's annotation of a task.
#[derive(Deserialize)]
struct Work {
    #[serde(default)]
    result: Vec<Region>,
    was_cancelled: Option<bool>,
    ground_truth: Option<bool>,
}

#[derive(Deserialize)]
struct Region {
    id: Option<Value>,
    #[serde(rename = "type")]
    kind: String,
    original_width: Option<f64>,
    original_height: Option<f64>,
    /// The photo's place in a task that has several.
    item_index: Option<u32>,
    to_name: Option<String>,
    #[serde(default)]
    value: Geometry,
}

/// Lengths are in percent of the photo's sides.
#[derive(Default, Deserialize)]
struct Geometry {
    x: Option<f64>,
    y: Option<f64>,
    #[serde(alias = "radiusX")]
    width: Option<f64>,
    #[serde(alias = "radiusY")]
    height: Option<f64>,
    rotation: Option<f64>,
    points: Option<Vec<Point>>,
    rle: Option<Vec<u8>>,
    /// Among these are the labels, under the name of the region's type.
    #[serde(flatten)]
    other: HashMap<String, Value>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Sheet>, Fault> {
    let is_list = text.trim_start().starts_with('[');
    let tasks: Vec<Task> = if is_list { serde_json::from_str(text)? } else { vec![serde_json::from_str(text)?] };
    tasks.into_iter().map(sheet).collect()
}

fn sheet(task: Task) -> Result<Sheet, Fault> {
    let data = task.data.ok_or(Fault::OtherExport(if task.result.is_some() {
        "these are Label Studio's predictions or bare results, which name no photo; export the project's tasks as JSON"
    } else {
        "this is Label Studio's JSON-MIN; export the project as JSON"
    }))?;
    // Annotations of one task are rival opinions, not parts of one.
    let finished =
        task.annotations.into_iter().filter(|work| work.was_cancelled != Some(true) && !work.result.is_empty());
    let mut regions =
        finished.max_by_key(|work| work.ground_truth == Some(true)).map_or(Vec::new(), |work| work.result);
    for region in &mut regions {
        region.kind.make_ascii_lowercase();
    }

    // With plain drawing tools, the label is a result of its own with the same id.
    let labels: HashMap<String, String> =
        regions.iter().filter_map(|region| Some((region.id.as_ref()?.to_string(), region.label()?))).collect();
    // A result of another type repeats the place of the region that it is about, or else is a shape that we do not know.
    let is_known = |region: &Region| SHAPES.contains(&region.tool());
    let drawn: Vec<Value> =
        regions.iter().filter(|region| is_known(region)).filter_map(|region| region.id.clone()).collect();
    let is_shape = |region: &Region| {
        let Geometry { x, points, rle, .. } = &region.value;
        let has_place = x.is_some()
            || points.is_some()
            || rle.is_some()
            || region.original_width.is_some() && region.label().is_some();
        is_known(region) || has_place && region.id.as_ref().is_none_or(|id| !drawn.contains(id))
    };
    let shapes: Vec<Region> = regions.into_iter().filter(is_shape).collect();
    let photos: HashSet<_> = shapes.iter().map(|region| (&region.to_name, region.item_index.unwrap_or(0))).collect();
    if photos.len() > 1 || photos.iter().any(|(_, index)| *index > 0) {
        return Err(Fault::OtherExport("a task has regions on several photos; export a project with one photo a task"));
    }

    let field = photos.iter().find_map(|(name, _)| data.get(name.as_ref()?)).or(data.get("image"));
    let addresses: Vec<&Value> = field.map_or_else(|| data.values().collect(), |field| vec![field]);
    let names = addresses.into_iter().chain(&task.file_upload).filter_map(Value::as_str).map(String::from).collect();
    let size = shapes.iter().find_map(|region| stated_size(region.original_width, region.original_height));
    let annotation = |(number, region): (usize, Region)| {
        let id = region.id.as_ref().map(Value::to_string);
        let label = region.label().or_else(|| labels.get(id.as_ref()?).cloned()).unwrap_or_default();
        Annotation { name: format!("region {}", id.unwrap_or(number.to_string())), label, shape: region.shape() }
    };
    Ok(Sheet { names, size, annotations: (1..).zip(shapes).map(annotation).collect(), ..Sheet::default() })
}

impl Region {
    fn tool(&self) -> &str {
        self.kind.trim_end_matches("labels")
    }

    fn label(&self) -> Option<String> {
        let (_, labels) = self.value.other.iter().find(|(key, _)| key.to_ascii_lowercase().ends_with("labels"))?;
        labels.get(0).unwrap_or(labels).as_str().map(String::from)
    }

    fn shape(self) -> Result<Shape, Fault> {
        let tool = self.tool().to_owned();
        let Geometry { x, y, width, height, rotation, points, rle, .. } = self.value;
        let pivot = [x.unwrap_or(0.0), y.unwrap_or(0.0)];
        let degrees = rotation.unwrap_or(0.0);
        let points = match (tool.as_str(), x.and(y).and(width.zip(height)), points, rle) {
            ("keypoint", ..) => return Ok(Shape::NoArea),
            ("brush" | "magicwand", _, _, Some(packed)) => return Ok(Shape::Brush(packed)),
            ("polygon", _, Some(points), _) => points,
            ("rectangle", Some((width, height)), ..) => {
                polygon::rectangle(pivot, [pivot[0] + width, pivot[1] + height])
            }
            ("ellipse", Some(radii), ..) => polygon::ellipse(pivot, radii.into()),
            ("vector" | "bitmask", ..) => {
                return Err(Fault::OtherExport(
                    "this tool's regions are not read; draw it as a polygon or with the brush",
                ));
            }
            _ if !SHAPES.contains(&tool.as_str()) => {
                return Err(Fault::malformed(format!("regions of the type {} are not read", self.kind)));
            }
            _ => return Err(Fault::malformed(format!("the {tool} lacks its coordinates"))),
        };
        Ok(Shape::Percent { points, pivot, degrees })
    }
}
