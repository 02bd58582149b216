//! The steps that a DNG file prescribes for its sensor's values (DNG 1.7, chapter 7), which rawler leaves out.
//!
//! A lossy DNG stores its values on a curve, and only these steps make them linear again. Those that correct the lens or
//! single pixels hardly change what a photo shows, and are passed over.

use rawler::{RawImage, RawImageData};

use crate::Fault;
use crate::container::boxes::Numbers;
use crate::container::ifd::{Tiff, tag};

const MAP_TABLE: u64 = 7;
const MAP_POLYNOMIAL: u64 = 8;
/// The flag of a step that a reader may leave out.
const OPTIONAL: u64 = 1;
const GREATEST_DEGREE: u64 = 8;

/// A curve for some of the sensor's values.
struct Mapping {
    rows: Span,
    columns: Span,
    planes: Span,
    curve: Curve,
}

struct Span {
    start: usize,
    end: usize,
    step: usize,
}

enum Curve {
    Table(Vec<f32>),
    /// Its coefficients, from the constant up.
    Polynomial(Vec<f32>),
}

/// Applies a file's curves to its sensor's values, which have been scaled from 0 to 1.
pub fn apply(bytes: &[u8], sensor: &mut RawImage) -> Result<(), Fault> {
    let directories = Tiff::new(bytes).map(Tiff::directories).unwrap_or_default();
    let Some(main) = directories.iter().find(|directory| directory.is_sensor() && !directory.is_reduced()) else {
        return Ok(());
    };
    // The first list comes before scaling, and the third after demosaicing, which a linear file does not need.
    let is_linear = sensor.cpp > 1;
    for (list, is_in_time) in [(tag::OPCODES_1, false), (tag::OPCODES_2, true), (tag::OPCODES_3, is_linear)] {
        let Some(list) = main.get(list) else { continue };
        for (mapping, is_optional) in mappings(list.data).ok_or_else(|| Fault::damaged("its DNG opcodes are cut"))? {
            if is_in_time {
                mapping.apply(sensor);
            } else if !is_optional {
                return Err(Fault::Unsupported("a DNG with a rare curve for its sensor's values".into()));
            }
        }
    }
    Ok(())
}

/// The curves in a list, and whether each is optional.
fn mappings(list: &[u8]) -> Option<Vec<(Mapping, bool)>> {
    let mut rest = Numbers(list);
    let mut mappings = Vec::new();
    for _ in 0..rest.read(4).unwrap_or(0) {
        let [kind, _version, flags, length] = [rest.read(4)?, rest.read(4)?, rest.read(4)?, rest.read(4)?];
        let parameters = Numbers(rest.0.split_off(..length as usize)?);
        if matches!(kind, MAP_TABLE | MAP_POLYNOMIAL) {
            mappings.push((Mapping::read(kind, parameters)?, flags & OPTIONAL > 0));
        }
    }
    Some(mappings)
}

impl Mapping {
    fn read(kind: u64, mut rest: Numbers) -> Option<Self> {
        let area: Vec<usize> = (0..8).map_while(|_| Some(rest.read(4)? as usize)).collect();
        let [top, left, bottom, right, plane, planes, row_step, column_step] = area.try_into().ok()?;
        let count = rest.read(4)?;
        let curve = if kind == MAP_TABLE {
            let entries = (0..count.max(1)).map(|_| Some(rest.read(2)? as f32 / f32::from(u16::MAX)));
            Curve::Table(entries.collect::<Option<_>>()?)
        } else {
            let coefficients = (0..=count.min(GREATEST_DEGREE)).map(|_| Some(f64::from_bits(rest.read(8)?) as f32));
            Curve::Polynomial(coefficients.collect::<Option<_>>()?)
        };
        Some(Self {
            rows: Span { start: top, end: bottom, step: row_step },
            columns: Span { start: left, end: right, step: column_step },
            planes: Span { start: plane, end: plane.saturating_add(planes), step: 1 },
            curve,
        })
    }

    fn apply(&self, sensor: &mut RawImage) {
        let RawImageData::Float(values) = &mut sensor.data else { return };
        let (left, top) = sensor.active_area.map_or((0, 0), |area| (area.p.x, area.p.y));
        for row in self.rows.places(top, sensor.height) {
            for column in self.columns.places(left, sensor.width) {
                for plane in self.planes.places(0, sensor.cpp) {
                    let value = &mut values[(row * sensor.width + column) * sensor.cpp + plane];
                    *value = self.curve.at(value.clamp(0.0, 1.0)).clamp(0.0, 1.0);
                }
            }
        }
    }
}

impl Span {
    fn places(&self, origin: usize, limit: usize) -> impl Iterator<Item = usize> {
        (origin.saturating_add(self.start)..origin.saturating_add(self.end).min(limit)).step_by(self.step.max(1))
    }
}

impl Curve {
    fn at(&self, value: f32) -> f32 {
        match self {
            Self::Table(table) => table[((value * f32::from(u16::MAX)).round() as usize).min(table.len() - 1)],
            Self::Polynomial(coefficients) => coefficients.iter().rfold(0.0, |sum, next| sum * value + next),
        }
    }
}
