//! Whether two files hold one exposure, by the time and the camera that they state.
//!
//! Every scan asks this of each RAW and JPEG pair, so only the few parts of a file that say it are read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use chrono::{NaiveDateTime, TimeDelta};
use image::metadata::Orientation;

use crate::container::ifd::{Tiff, tag};
use crate::container::items::Items;
use crate::container::{Contents, ciff};
use crate::format::Format;
use crate::metadata::{Embedded, date};
use crate::{MAX_FILE_BYTES, xmp, zeroed};

/// The start of a file holds an EXIF segment, which has 64 KiB at most, and what comes before that.
const HEAD_BYTES: usize = 72 << 10;
/// Enough for a directory that lies elsewhere.
const DIRECTORY_BYTES: usize = 16 << 10;
/// Some cameras read their clock for each file.
const CLOCK_TICK: TimeDelta = TimeDelta::seconds(1);
/// Converters round a time to hundredths of a second. The frames of a burst are further apart.
const SAME_FRACTION: f64 = 0.011;
/// The EXIF fields that are read.
const FIELDS: [u16; 5] =
    [tag::MODEL, tag::SERIAL_NUMBER, tag::DATE_TIME_ORIGINAL, tag::DATE_TIME_DIGITIZED, tag::SUBSECOND_ORIGINAL];

/// What a file says of the moment that it shows.
#[derive(Clone)]
pub struct Exposure {
    /// When it was taken and digitised. A correction of the date in one file mostly leaves one of them.
    times: Vec<NaiveDateTime>,
    /// The fraction of its second.
    fraction: Option<f64>,
    model: Option<String>,
    serial_number: Option<String>,
    /// The turn that the file states.
    pub orientation: Orientation,
    /// Whether a program made the file from another.
    pub is_derived: bool,
}

impl Exposure {
    /// `None` if the file cannot be read, or has no date.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = Excerpt::read(path)?.bytes;
        let contents = Contents::metadata_of(&bytes);
        let embedded = Embedded::of(&contents);
        let original = contents.exif_text(tag::DATE_TIME_ORIGINAL).and_then(|text| date::parse(&text));
        let stated = [original, embedded.taken, embedded.digitised];
        let times: Vec<NaiveDateTime> = stated.iter().flatten().filter_map(|time| time.parse().ok()).collect();
        let fraction = contents.exif_text(tag::SUBSECOND_ORIGINAL);
        (!times.is_empty()).then(|| Self {
            times,
            fraction: fraction.and_then(|digits| format!("0.{digits}").parse().ok()),
            model: contents.exif_text(tag::MODEL).map(|model| model.to_lowercase()),
            serial_number: contents.exif_text(tag::SERIAL_NUMBER),
            orientation: contents.stated_orientation(),
            is_derived: embedded.values.has(xmp::DERIVED_FROM),
        })
    }

    pub fn is(&self, other: &Self) -> bool {
        let fractions = self.fraction.zip(other.fraction);
        let tolerance = if fractions.is_some() { TimeDelta::zero() } else { CLOCK_TICK };
        let is_near = |time: &NaiveDateTime| other.times.iter().any(|other| (*time - *other).abs() <= tolerance);
        // Converters add the maker to a model's name, and zeros to a serial number.
        let agree = |one: &Option<String>, other: &Option<String>| {
            one.as_ref().zip(other.as_ref()).is_none_or(|(one, other)| one.ends_with(other) || other.ends_with(one))
        };
        self.times.iter().any(is_near)
            && fractions.is_none_or(|(one, other)| (one - other).abs() < SAME_FRACTION)
            && agree(&self.model, &other.model)
            && agree(&self.serial_number, &other.serial_number)
    }
}

/// A file's metadata at its offsets, with zeros between. Pages that are never written cost nothing.
struct Excerpt {
    file: File,
    bytes: Vec<u8>,
}

impl Excerpt {
    fn read(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let bytes = zeroed(file.metadata().ok()?.len().min(MAX_FILE_BYTES)).ok()?;
        let mut excerpt = Self { file, bytes };
        excerpt.fill(0..HEAD_BYTES)?;
        match Format::of_content(&excerpt.bytes)? {
            Format::Heif => excerpt.fill_items()?,
            Format::Raw if ciff::is_ciff(&excerpt.bytes) => {
                let length = excerpt.bytes.len();
                excerpt.fill(length.saturating_sub(HEAD_BYTES)..length)?;
            }
            // Not every RAW file has TIFF's directories, and not every one of those has EXIF's.
            Format::Raw | Format::Tiff => _ = excerpt.fill_directories(),
            _ => excerpt.bytes.truncate(HEAD_BYTES),
        }
        Some(excerpt)
    }

    fn fill(&mut self, range: Range<usize>) -> Option<()> {
        let is_in_head = range.start > 0 && range.end <= HEAD_BYTES;
        if !is_in_head {
            let end = range.end.min(self.bytes.len());
            self.file.seek(SeekFrom::Start(range.start as u64)).ok()?;
            self.file.read_exact(self.bytes.get_mut(range.start..end)?).ok()?;
        }
        Some(())
    }

    fn range(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.bytes.as_ptr().addr();
        start..start + part.len()
    }

    fn fill_items(&mut self) -> Option<()> {
        let items = Items::read(&self.bytes)?.items;
        let blocks = items.values().filter(|item| &item.kind == b"Exif").filter_map(|item| item.extents.as_ref());
        let ranges: Vec<_> = blocks.flatten().map(|extent| self.range(extent)).collect();
        ranges.into_iter().try_for_each(|range| self.fill(range))
    }

    /// An editor may have moved the directories to the end.
    fn fill_directories(&mut self) -> Option<()> {
        let around = |offset: u64| offset as usize..(offset as usize).saturating_add(DIRECTORY_BYTES);
        self.fill(around(Tiff::new(&self.bytes)?.first_offset()?))?;
        if let Some(exif) = Tiff::new(&self.bytes)?.first()?.number(tag::EXIF) {
            self.fill(around(exif))?;
        }
        let first = Tiff::new(&self.bytes)?.first()?;
        let fields = FIELDS.iter().filter_map(|&field| first.get(field).or_else(|| first.child(tag::EXIF)?.get(field)));
        let ranges: Vec<_> = fields.map(|field| self.range(field.data)).collect();
        ranges.into_iter().try_for_each(|range| self.fill(range))
    }
}
