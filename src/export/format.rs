//! The kinds of export, and their names.

use std::fmt;

/// A kind of export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// NAME.png, a label for each pixel, and labels.txt
    Masks,
    /// NAME.overlay.png, the photo with its regions named
    Overlay,
    /// annotations.ofn, the ontology with the photos' facts and labels
    Owl,
    /// cover.csv, a row for each photo
    Csv,
    /// Keywords in sidecars, for photo managers
    Xmp,
    /// index.html, a contact sheet
    Html,
    /// NAME.json, to correct in labelme
    Labelme,
    /// coco.json, to correct in CVAT and the like
    Coco,
    /// cover.svg, cover and greenness over time
    Chart,
    /// NAME.CLASS.png for each of --classes, and NAME.match.png for a search: soft masks
    Mattes,
    /// cover-long.csv, a row for each photo, plot and class
    LongCsv,
    /// greenness-daily.csv, the 90th percentile for each day and plot
    DailyCsv,
    /// NAME.tif, the mask with its picture's georeferencing, and labels.txt
    Geotiff,
}

/// The formats that have a file for each photo.
pub(super) const NAMED: [Format; 6] =
    [Format::Masks, Format::Geotiff, Format::Mattes, Format::Overlay, Format::Labelme, Format::Xmp];

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LongCsv => out.write_str("long-csv"),
            Self::DailyCsv => out.write_str("daily-csv"),
            _ => out.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
