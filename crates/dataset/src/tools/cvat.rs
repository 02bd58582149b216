//! CVAT for images 1.1: one XML file for a task or a project.

use std::collections::HashMap;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::sheet::{Annotation, Sheet, stated_size};
use crate::polygon::{self, Point, Rule};
use crate::shape::Shape;
use crate::{Fault, rle};

/// The deepest nesting of elements, which is also serde_json's limit.
const MAX_DEPTH: usize = 128;

/// Whether the root element is CVAT's.
pub(super) fn recognise(text: &str) -> bool {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => return root.name().as_ref() == b"annotations",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Sheet>, Fault> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut sheets = Vec::new();
    let mut depth = 0;
    let mut image: Option<(Sheet, Vec<(i64, Annotation)>)> = None;
    loop {
        let event = reader
            .read_event()
            .map_err(|error| Fault::malformed(format!("{error}, at byte {}", reader.error_position())))?;
        match event {
            Event::Start(element) => {
                depth += 1;
                match (depth, element.name().as_ref(), &mut image) {
                    (MAX_DEPTH.., ..) => return Err(Fault::malformed(format!("nested over the limit of {MAX_DEPTH}"))),
                    (2, b"track", _) => {
                        return Err(Fault::OtherExport("this is CVAT for video; export as CVAT for images"));
                    }
                    (2, b"image", _) => image = Some((Attributes::of(&element)?.sheet()?, Vec::new())),
                    // A tag labels the whole photo.
                    (3, kind, Some((_, shapes))) if kind != b"tag" => {
                        let kind = String::from_utf8_lossy(kind).to_lowercase();
                        let attributes = Attributes::of(&element)?;
                        let name = format!("{kind} {}", shapes.len() + 1);
                        let label = attributes.text("label").unwrap_or_default().to_owned();
                        let annotation = Annotation { name, label, shape: attributes.shape(&kind) };
                        shapes.push((attributes.number("z_order").unwrap_or(0), annotation));
                    }
                    _ => {}
                }
            }
            Event::End(_) => {
                depth -= 1;
                if let Some((sheet, mut shapes)) = image.take_if(|_| depth == 1) {
                    shapes.sort_by_key(|(z_order, _)| *z_order);
                    sheets.push(Sheet { annotations: shapes.into_iter().map(|(_, shape)| shape).collect(), ..sheet });
                }
            }
            Event::Eof if depth > 0 => return Err(Fault::malformed("the file is truncated")),
            Event::Eof => return Ok(sheets),
            _ => {}
        }
    }
}

struct Attributes(HashMap<Vec<u8>, String>);

impl Attributes {
    fn of(element: &BytesStart) -> Result<Self, Fault> {
        let mut attributes = HashMap::new();
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(Fault::malformed)?;
            let value = attribute.unescape_value().map_err(Fault::malformed)?;
            attributes.insert(attribute.key.as_ref().to_vec(), value.into_owned());
        }
        Ok(Self(attributes))
    }

    fn text(&self, name: &str) -> Result<&str, Fault> {
        self.0.get(name.as_bytes()).map(String::as_str).ok_or_else(|| Fault::malformed(format!("{name} is missing")))
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<T, Fault> {
        self.text(name)?.trim().parse().map_err(|_| Fault::malformed(format!("{name} is not a fitting number")))
    }

    fn point(&self, x: &str, y: &str) -> Result<Point, Fault> {
        Ok([self.number(x)?, self.number(y)?])
    }

    fn sheet(&self) -> Result<Sheet, Fault> {
        Ok(Sheet {
            names: vec![self.text("name")?.to_owned()],
            subset: self.text("subset").ok().filter(|subset| !subset.is_empty()).map(String::from),
            size: stated_size(self.number("width").ok(), self.number("height").ok()),
            ..Sheet::default()
        })
    }

    fn shape(&self, kind: &str) -> Result<Shape, Fault> {
        let degrees = if self.text("rotation").is_ok() { self.number("rotation")? } else { 0.0 };
        let points = match kind {
            "polygon" => {
                let point = |text: &str| {
                    let (x, y) = text.split_once(',')?;
                    Some([x.trim().parse().ok()?, y.trim().parse().ok()?])
                };
                let points = self.text("points")?.split(';').filter(|text| !text.trim().is_empty()).map(point);
                points.collect::<Option<_>>().ok_or_else(|| Fault::malformed("points are not x,y;x,y"))?
            }
            "box" => {
                let (from, to) = (self.point("xtl", "ytl")?, self.point("xbr", "ybr")?);
                polygon::rotated(
                    polygon::rectangle(from, to),
                    [0, 1].map(|axis| from[axis].midpoint(to[axis])),
                    degrees,
                )
            }
            "ellipse" => {
                let centre = self.point("cx", "cy")?;
                polygon::rotated(polygon::ellipse(centre, self.point("rx", "ry")?), centre, degrees)
            }
            "mask" => {
                let corner = self.point("left", "top")?;
                let size = self.point("width", "height")?;
                polygon::check(&[corner, size])?;
                let runs = rle::parse_cvat(self.text("rle")?)?;
                return Ok(Shape::Rows {
                    corner: corner.map(|at| at as i64),
                    size: (size[0] as u32, size[1] as u32),
                    runs,
                });
            }
            // Points, polylines, skeletons and cuboids.
            _ => return Ok(Shape::NoArea),
        };
        Ok(Shape::polygon(points, Rule::Centre))
    }
}
