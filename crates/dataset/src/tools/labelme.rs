//! labelme: a JSON file for each photo.

use std::path::{Path, PathBuf};

use base64::Engine;
use serde::Deserialize;

use super::sheet::{Annotation, Sheet, stated_size};
use crate::locate::Locator;
use crate::photo::ledger::real;
use crate::polygon::{self, Point, Rule};
use crate::shape::Shape;
use crate::{Fault, text};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    shapes: Vec<Drawn>,
    image_path: Option<String>,
    image_data: Option<String>,
    image_width: Option<f64>,
    image_height: Option<f64>,
    #[serde(default)]
    ontopic_concepts: Vec<String>,
}

#[derive(Deserialize)]
struct Drawn {
    label: Option<String>,
    points: Vec<Point>,
    shape_type: Option<String>,
    mask: Option<String>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Sheet>, Fault> {
    let file: File = serde_json::from_str(text)?;
    let annotation = |(number, drawn): (usize, Drawn)| Annotation {
        name: format!("shape {number}"),
        label: drawn.label.clone().unwrap_or_default(),
        shape: shape(drawn),
    };
    Ok(vec![Sheet {
        names: file.image_path.into_iter().collect(),
        size: stated_size(file.image_width, file.image_height),
        embeds_photo: file.image_data.is_some_and(|data| !data.is_empty()),
        concepts: file.ontopic_concepts,
        annotations: (1..).zip(file.shapes).map(annotation).collect(),
        ..Sheet::default()
    }])
}

/// The photo's path if it was renamed along with its file, which leaves the old path inside.
fn renamed(file: &Path, path: &str) -> Option<String> {
    let path = PathBuf::from(path.replace('\\', "/"));
    let new = file.file_stem()?.to_str()?;
    let old = path.file_stem()?.to_str()?;
    // `a.jpg.json` and `a.2.json` are for `a.jpg` too.
    let is_same = format!("{new}.").to_lowercase().starts_with(&format!("{old}.").to_lowercase());
    let path = path.with_file_name(new).with_added_extension(path.extension()?);
    (!is_same).then(|| path.to_string_lossy().into_owned())
}

/// The files that may be the original of an embedded photo.
pub(super) fn candidates(file: &Path, path: &str, locator: &Locator) -> Vec<PathBuf> {
    renamed(file, path).as_deref().into_iter().chain([path]).filter_map(|path| locator.direct(file, path)).collect()
}

/// The photo of a file that does not embed it.
pub(super) fn photo(file: &Path, path: &str, locator: &Locator) -> Result<PathBuf, Fault> {
    let named = locator.find(file, None, &[path.to_owned()]);
    let renamed = renamed(file, path);
    let photo = match (named, renamed) {
        (Err(Fault::MissingPhoto(_)), Some(renamed)) => locator.find(file, None, &[path.to_owned(), renamed])?,
        (Ok(named), Some(renamed)) => match locator.direct(file, &renamed) {
            Some(namesake) => return Err(Fault::StalePath([named, namesake].into())),
            None => named,
        },
        (named, _) => named?,
    };
    // A photo that was found by its name alone may be another file's.
    let photos_file = photo.with_extension("json");
    let is_borrowed = locator.direct(file, path).is_none() && photos_file.is_file() && real(&photos_file) != real(file);
    if is_borrowed { Err(Fault::MissingPhoto(path.to_owned())) } else { Ok(photo) }
}

/// The photo inside a labelme file. It is read again when needed, so that a dataset does not hold all its photos.
pub(crate) fn embedded_photo(path: &Path) -> Result<Vec<u8>, Fault> {
    from_base64(&serde_json::from_str::<File>(&text::read(path)?)?.image_data.unwrap_or_default())
}

fn from_base64(text: &str) -> Result<Vec<u8>, Fault> {
    let decoded = base64::prelude::BASE64_STANDARD.decode(text.replace(['\n', '\r'], ""));
    decoded.map_err(|error| Fault::malformed(format!("embedded image: {error}")))
}

fn shape(Drawn { points, shape_type, mask, .. }: Drawn) -> Result<Shape, Fault> {
    polygon::check(&points)?;
    Ok(match (shape_type.map(|kind| kind.to_lowercase()).as_deref().unwrap_or("polygon"), &points[..]) {
        ("point" | "points" | "line" | "linestrip", _) | (_, []) | ("rectangle" | "circle", [_]) => Shape::NoArea,
        ("rectangle", &[from, to]) => Shape::polygon(polygon::rectangle(from, to), Rule::Inclusive),
        ("polygon" | "rectangle" | "oriented_rectangle" | "rotation", _) => Shape::polygon(points, Rule::Inclusive),
        ("circle", [centre, rim]) if centre == rim => Shape::NoArea,
        ("circle", &[centre, [x, y]]) => {
            // labelme fills the pixels of the circle's bounding box, first and last included.
            let radius = (x - centre[0]).hypot(y - centre[1]);
            let bounds = centre.map(|at| ((at - radius).trunc(), (at + radius).trunc() + 1.0));
            let centre = bounds.map(|(from, to)| from.midpoint(to));
            let radii = bounds.map(|(from, to)| (to - from) / 2.0);
            Shape::polygon(polygon::ellipse(centre, radii), Rule::Centre)
        }
        ("mask", &[[x0, y0], [x1, y1]]) => {
            let file = from_base64(&mask.ok_or_else(|| Fault::malformed("a mask shape has no mask"))?)?;
            Shape::Png { corner: [x0.min(x1) as i64, y0.min(y1) as i64], file }
        }
        (kind, points) => return Err(Fault::malformed(format!("labelme has no {kind} of {} points", points.len()))),
    })
}
