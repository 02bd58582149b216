//! What EXIF, XMP and IPTC say about a photo. Damaged metadata never makes a photo unreadable.

use exif::{Context, Exif, In, Tag, Value};
use image::metadata::Orientation;

/// The descriptive metadata inside a photo's file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Embedded {
    /// The XMP packet, as stored.
    pub xmp: Option<Vec<u8>>,
    /// The keywords of the older IPTC record, in JPEG and TIFF.
    pub iptc_keywords: Vec<String>,
}

/// How and when the camera was held.
pub(super) struct Capture {
    pub orientation: Orientation,
    pub time: Option<String>,
}

impl Default for Capture {
    fn default() -> Self {
        Self { orientation: Orientation::NoTransforms, time: None }
    }
}

impl Capture {
    /// From an EXIF block, or from a whole TIFF file, which has the same structure.
    pub fn read(block: Option<&[u8]>) -> Self {
        let Some(exif) = block.and_then(parse) else { return Self::default() };
        let orientation = exif.get_field(Tag::Orientation, In::PRIMARY).and_then(|field| field.value.get_uint(0));
        let orientation = orientation.and_then(|code| Orientation::from_exif(code.try_into().ok()?));
        // Plain DateTime is when an editor last saved the file.
        let time = [Tag::DateTimeOriginal, Tag::DateTimeDigitized].into_iter().find_map(|tag| time(&exif, tag));
        Self { orientation: orientation.unwrap_or(Orientation::NoTransforms), time }
    }
}

/// The orientation that an EXIF block states.
pub fn exif_orientation(block: Option<&[u8]>) -> Orientation {
    Capture::read(block).orientation
}

fn parse(block: &[u8]) -> Option<Exif> {
    let block = block.strip_prefix(b"Exif\0\0").unwrap_or(block);
    let exif = exif::Reader::new().continue_on_error(true).read_raw(block.to_vec());
    exif.or_else(|error| error.distill_partial_result(|_| ())).ok()
}

fn time(exif: &Exif, tag: Tag) -> Option<String> {
    let Value::Ascii(texts) = &exif.get_field(tag, In::PRIMARY)?.value else { return None };
    let exif::DateTime { year, month, day, hour, minute, second, .. } =
        exif::DateTime::from_ascii(texts.first()?).ok()?;
    // A camera whose clock was never set writes zeros.
    let valid =
        year > 0 && (1..=12).contains(&month) && (1..=31).contains(&day) && hour < 24 && minute.max(second) < 60;
    valid.then(|| format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"))
}

/// The IPTC record of a TIFF file. Photoshop declares its bytes as 32-bit numbers.
pub(super) fn tiff_iptc(file: &[u8]) -> Option<Vec<u8>> {
    let exif = parse(file)?;
    let bytes_of = if exif.little_endian() { u32::to_le_bytes } else { u32::to_be_bytes };
    match &exif.get_field(Tag(Context::Tiff, 33723), In::PRIMARY)?.value {
        Value::Byte(bytes) | Value::Undefined(bytes, _) => Some(bytes.clone()),
        Value::Long(words) => Some(words.iter().copied().flat_map(bytes_of).collect()),
        _ => None,
    }
}

/// Dataset 2:25 of an IPTC-IIM record.
pub(super) fn iptc_keywords(mut record: &[u8]) -> Vec<String> {
    let mut keywords = Vec::new();
    while let [0x1C, group, dataset, high @ ..0x80, low, rest @ ..] = record {
        let Some((value, rest)) = rest.split_at_checked(u16::from_be_bytes([*high, *low]).into()) else { break };
        if (*group, *dataset) == (2, 25) {
            // Records are Latin-1 or UTF-8, and many writers of UTF-8 do not declare it.
            let encoding = if str::from_utf8(value).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
            keywords.push(encoding.decode(value).0.trim_end_matches('\0').to_owned());
        }
        record = rest;
    }
    keywords
}
