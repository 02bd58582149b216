//! Where a photo was taken, in degrees. South and west are negative.

use crate::container::Contents;
use crate::container::ifd::{Directory, Tiff, tag};
use crate::xmp::{self, Property, Values};

#[derive(Clone, Copy)]
pub struct Position {
    pub latitude: f64,
    /// The latitude alone still tells the season.
    pub longitude: Option<f64>,
}

/// How one of the two coordinates is written.
struct Axis {
    property: Property,
    tag: u16,
    hemisphere_tag: u16,
    positive: char,
    negative: char,
    max_degrees: f64,
}

const LATITUDE: Axis = Axis {
    property: xmp::LATITUDE,
    tag: tag::GPS_LATITUDE,
    hemisphere_tag: tag::GPS_LATITUDE_REF,
    positive: 'N',
    negative: 'S',
    max_degrees: 90.0,
};
const LONGITUDE: Axis = Axis {
    property: xmp::LONGITUDE,
    tag: tag::GPS_LONGITUDE,
    hemisphere_tag: tag::GPS_LONGITUDE_REF,
    positive: 'E',
    negative: 'W',
    max_degrees: 180.0,
};
/// Degrees, minutes and seconds.
const PARTS_PER_DEGREE: [f64; 3] = [1.0, 60.0, 3600.0];

impl Position {
    pub fn of_exif(contents: &Contents) -> Option<Self> {
        contents.exif.iter().find_map(|block| {
            let first = Tiff::new(block)?.first()?;
            // CR3 keeps the GPS directory in a block of its own.
            let gps = first.child(tag::GPS).unwrap_or(first);
            Self::new(LATITUDE.of_exif(&gps)?, LONGITUDE.of_exif(&gps))
        })
    }

    pub fn of_xmp(values: &Values) -> Option<Self> {
        Self::new(LATITUDE.of_xmp(values)?, LONGITUDE.of_xmp(values))
    }

    /// `geoData` also holds a position that the owner set in Google Photos.
    pub fn of_takeout(json: &serde_json::Value) -> Option<Self> {
        ["geoData", "geoDataExif"].into_iter().find_map(|key| {
            let degrees = |name, axis: &Axis| json[key][name].as_f64().filter(|value| value.abs() <= axis.max_degrees);
            Self::new(degrees("latitude", &LATITUDE)?, degrees("longitude", &LONGITUDE))
        })
    }

    /// Takeout, and cameras without a fix, write zero for both.
    fn new(latitude: f64, longitude: Option<f64>) -> Option<Self> {
        (latitude != 0.0 || longitude != Some(0.0)).then_some(Self { latitude, longitude })
    }
}

impl Axis {
    /// From three fractions, and a letter for the hemisphere.
    fn of_exif(&self, gps: &Directory) -> Option<f64> {
        let numbers: Vec<u64> = gps.numbers(self.tag).take(2 * PARTS_PER_DEGREE.len()).collect();
        // A camera writes 0/0 for a part that it does not use.
        let parts = numbers.as_chunks().0.iter().map(|&[above, below]| above as f64 / below.max(1) as f64);
        self.signed(&Vec::from_iter(parts), char::from(*gps.get(self.hemisphere_tag)?.data.first()?))
    }

    /// From `DDD,MM,SSk` or `DDD,MM.mmk`, where `k` is the hemisphere.
    fn of_xmp(&self, values: &Values) -> Option<f64> {
        let mut letters = values.text(self.property)?.chars();
        let hemisphere = letters.next_back()?;
        let parts: Option<Vec<f64>> = letters.as_str().split(',').map(|part| part.trim().parse().ok()).collect();
        self.signed(&parts?, hemisphere)
    }

    fn signed(&self, parts: &[f64], hemisphere: char) -> Option<f64> {
        let degrees = parts.iter().zip(PARTS_PER_DEGREE).map(|(part, divisor)| part / divisor).reduce(|a, b| a + b)?;
        match hemisphere.to_ascii_uppercase() {
            _ if !(0.0..=self.max_degrees).contains(&degrees) => None,
            letter if letter == self.positive => Some(degrees),
            letter if letter == self.negative => Some(-degrees),
            _ => None,
        }
    }
}
